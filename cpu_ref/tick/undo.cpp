// Runs the `undo` of each action that has begun and will never finish.
#include <algorithm>

#include "cpu_ref/tick/phases.h"
#include "cpu_ref/tick/statements.h"

namespace droves::ref {

void undo_actions(World& world, Undoing which) {
  if (std::ranges::none_of(world.model.kinds, has_undo)) return;
  each_agent(world, [&](const Scope& scope) {
    Agent& self = *scope.self;
    const bool is_over =
        which == Undoing::Dead ? self.dead : self.current.status != Status::Performing;
    if (!self.begun || !is_over) return;
    ++world.coverage->undos;
    run_statements(scope, scope.own_kind().actions[*self.begun].undo);
    self.begun.reset();
  });
  settle_writes(world);
}

}  // namespace droves::ref
