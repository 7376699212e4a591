// A commit: death rules, the census, births, and the sort that drops the dead.
#pragma once

#include "kernels/runtime/engine_state.h"

namespace droves::kernels {

/// It ends with `tallies`: one of the plan's two.
void commit(EngineState& state, const Stage& tallies);
/// The part of a commit that comes after the census. It waits for the target once.
void follow_census(EngineState& state, const Stage& tallies);
/// Only removes the dead and puts the kinds in order.
void sort_unsorted(EngineState& state);

}  // namespace droves::kernels
