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
