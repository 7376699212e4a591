// Lowering: compiles each phase of the tick to a `Stage` of bytecode programs. `cpu_ref/tick/` has
// the same phases as plain loops, and is the easier place to learn what each does.
#pragma once

#include "kernels/lower/statements.h"

namespace droves::kernels {

Stage lower_sense(LoweredModel& lowered);
Stage lower_decide(LoweredModel& lowered);

/// Leaves `in_reach` for Act, by kind: whether a running action that goes somewhere is near enough
/// to perform.
Stage lower_move(LoweredModel& lowered, std::vector<Kept>& in_reach);
Stage lower_act(LoweredModel& lowered, const std::vector<Kept>& in_reach, Spawners& spawners);
/// Whose `undo` is to run: that of an action which has been given up, or of an agent who has died.
enum class Undoing : uint8_t { GivenUp, Dead };
/// A short phase of its own, before and after Act, and before death rules.
Stage lower_undo(LoweredModel& lowered, Undoing which, Spawners& spawners);

/// Dawn, tick, dusk or death: the world's rules, then the agents'.
Stage lower_moment(LoweredModel& lowered, Moment moment, Spawners& spawners);
Stage lower_start(LoweredModel& lowered, const Statements& statements, Spawners& spawners);
LoweredEvent lower_event(LoweredModel& lowered, const Event& event, Spawners& spawners);
Stage lower_metrics(LoweredModel& lowered);

Stage lower_clocks(LoweredModel& lowered);
/// Once every statement has been lowered.
Stage lower_census(LoweredModel& lowered);

/// The row, out of `rows`, that this one of the `kProbes` samples.
Value probed_row(Builder& code, Value rows);
/// Drops the dead and puts the rest in cell order, in each kind that needs it.
Stage lower_sorting(LoweredModel& lowered);

/// Lets the agents of a stage read each other as they were when it began: a column that the stage
/// both stores and follows is copied first, or else stored in a back buffer that is swapped in at
/// the end.
void double_buffer(Layout& layout, Stage& stage);

}  // namespace droves::kernels
