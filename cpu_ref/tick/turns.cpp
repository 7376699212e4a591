// Levels of detail: which agents take a turn on this tick. The others sit out every phase from
// Sense to Rules.
#include "cpu_ref/tick/phases.h"

namespace droves::ref {

bool is_due_a_turn(const Scope& scope) {
  const std::optional<Formula>& every = scope.own_kind().every;
  if (!every) return true;
  const Agent& self = *scope.self;
  const uint32_t period = scope.count_bound(*every);
  const bool is_woken = !self.is_resting || self.order;
  // An agent whose period changes could otherwise miss every multiple.
  const bool is_overdue = self.skipped + 1 >= period;
  return is_woken || is_overdue || maths::is_multiple(scope.world.clock.tick + scope.id(), period);
}

void give_turns(World& world) {
  each_scope(world, [&](const Scope& scope) {
    if (!scope.own_kind().every) return;
    scope.self->has_turn = is_due_a_turn(scope);
    if (!scope.self->is_resting && scope.self->skipped != 0) ++world.coverage->wakings;
    scope.self->is_resting = true;
  });
}

void count_skipped_ticks(World& world) {
  each_scope(world, [](const Scope& scope) {
    Agent& self = *scope.self;
    self.skipped = self.has_turn ? 0 : std::min(self.skipped + 1, limits::kMostSkipped);
  });
}

}  // namespace droves::ref
