// Runs the `undo` of each action that has begun and will never finish.
#include <algorithm>

#include "cpu_ref/tick/phases.h"
#include "cpu_ref/tick/statements.h"

namespace droves::ref {
namespace {

/// Its action is then sure to fail, and the `undo` can still read the target.
bool is_losing_target(const Scope& scope) {
  const RunningAction& current = scope.self->current;
  if (current.status != Status::Performing || !current.fixed_target) return false;
  const Agent* target =
      scope.world.seen(fixed_kind(scope.own_kind(), current), *current.fixed_target);
  return target != nullptr && target->dead;
}

}  // namespace

void undo_actions(World& world, Undoing which) {
  if (std::ranges::none_of(world.model.kinds, has_undo)) return;
  each_agent(world, [&](const Scope& scope) {
    Agent& self = *scope.self;
    const bool is_over = which == Undoing::Dead ? self.dead || is_losing_target(scope)
                                                : self.current.status != Status::Performing;
    if (!self.begun || !is_over) return;
    ++world.coverage->undos;
    run_statements(scope, scope.own_kind().actions[*self.begun].undo);
    self.begun.reset();
  });
  settle_writes(world);
}

}  // namespace droves::ref
