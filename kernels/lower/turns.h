// Lowers levels of detail: which agents take a turn on this tick. `Builder::only_on_turn` keeps the
// others out of each phase.
#pragma once

#include "kernels/lower/scope.h"

namespace droves::kernels {

Stage lower_turns(LoweredModel& lowered);

/// The ticks since the agent's last turn, as a whole number.
inline Value ticks_of_turn(Builder& code) {
  return plus(code.get(code.column(Role::Skipped)), whole(1));
}
/// Sets its allowance at the end of Decide, given the action that was running before, plus 1.
void allow_ticks(Builder& code, Value earlier);
/// The ticks that its action has on this turn.
inline Value allowance_of(Builder& code) {
  return code.kind().every ? code.get(code.column(Role::Allowance)) : whole(1);
}
/// After a step towards a goal, which has spent so much of its speed. Others have spent 0.
void note_ticks_walked(Builder& code, Value speed, Value spent);
/// On this turn, if it is in reach.
inline Value ticks_to_perform(Builder& code) {
  return minus(allowance_of(code), code.get(code.columns().walked));
}
/// Of this turn, for the next, where the action with these keys has performed for as long as it
/// lasts. Elsewhere it is 0.
Value ticks_left_over(const Scope& keys, const Action& action, Value performed, Value lasts);
/// Gives the agent a turn on the next tick, where `when` holds.
inline void wake_agent(Builder& code, Value when) {
  if (code.owner) code.set_if(when, code.column(Role::Resting), {});
}
/// At the end of a tick.
void count_skipped_ticks(Builder& code);
/// For a program of the commit, which is to go at the end of `stage`: as `Builder::only_where`, for
/// the newborn and those who had a turn on the last tick.
Value only_after_turn(Builder& code, Stage& stage);

/// A program that skips rows has its working columns cleared first, at the cost of a pass over
/// every agent. This drops that wherever only agents with a turn read the column.
void drop_needless_clearing(LoweredModel& lowered);

}  // namespace droves::kernels
