// Levels of detail: which agents take a turn on this tick. The others sit out every phase from
// Sense to Rules.
#include "cpu_ref/tick/phases.h"

namespace droves::ref {

Turn next_turn(const Scope& scope) {
  const std::optional<Formula>& every = scope.own_kind().every;
  if (!every) return Turn::Due;
  const Agent& self = *scope.self;
  const uint32_t period = scope.count_bound(*every);
  if (!self.is_resting || self.skipped >= period) return Turn::Sudden;
  // An agent whose period changes could otherwise miss every multiple.
  const bool has_waited = self.skipped + 1 == period;
  const bool is_its_tick = maths::is_multiple(scope.world.clock.tick + scope.id(), period);
  return has_waited || is_its_tick ? Turn::Due : Turn::None;
}

void give_turns(World& world) {
  each_scope(world, [&](const Scope& scope) {
    if (!scope.own_kind().every) return;
    scope.self->turn = next_turn(scope);
    if (!scope.self->is_resting && scope.self->skipped != 0) ++world.coverage->wakings;
    scope.self->is_resting = true;
  });
}

void allow_ticks(const Scope& scope, std::optional<uint32_t> earlier) {
  Agent& self = *scope.self;
  const std::optional<uint32_t> action =
      self.current.running() ? self.current.action : std::nullopt;
  // What a sudden turn brings about has only just begun, and can claim none of the time gone by.
  const bool begins_now = self.turn == Turn::Sudden && action != self.last_action;
  self.allowance = begins_now ? 1 : self.allowance + self.skipped + 1;
  self.last_action = action;
  self.goes_on = action == earlier;
  self.walked = 0;
}

void note_ticks_walked(const Scope& scope, float spent) {
  Agent& self = *scope.self;
  if (!scope.own_kind().every || !(spent > 0)) return;
  // The tick of its arrival is also the first on which it performs.
  const float left = static_cast<float>(self.allowance) * ((self.speed - spent) / self.speed);
  self.walked = self.allowance - 1 - std::min(maths::to_count(left), self.allowance - 1);
}

uint32_t ticks_to_perform(const Scope& scope) {
  return scope.own_kind().every ? scope.self->allowance - scope.self->walked : 1;
}

uint32_t ticks_left_over(const Scope& keys, const Action& action, uint32_t lasts) {
  const Agent& self = *keys.self;
  if (self.current.performed < lasts || action.move == Move::Wander || action.move == Move::Away)
    return 0;
  const uint32_t left =
      std::min(self.current.performed - std::max(lasts, 1U), ticks_to_perform(keys) - 1);
  // An action that is shorter than a turn would bank more time with every turn.
  return self.goes_on || self.allowance - left > self.skipped ? left : 0;
}

void count_skipped_ticks(World& world) {
  each_scope(world, [](const Scope& scope) {
    Agent& self = *scope.self;
    self.skipped = self.has_turn() ? 0 : std::min(self.skipped + 1, limits::kMostSkipped);
  });
}

}  // namespace droves::ref
