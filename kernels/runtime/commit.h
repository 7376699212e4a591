// A commit applies births and deaths. It runs the death rules, the census and the births, and then
// the sort that drops the dead and rebuilds the spatial hash.
#pragma once

#include "kernels/runtime/engine_state.h"

namespace droves::kernels {

/// It ends by running `tallies`, which is one of the lowered model's two such stages.
void commit(EngineState& state, const Stage& tallies);
/// The part of a commit that comes after the census. It waits for the device once.
void follow_census(EngineState& state, const Stage& tallies);
/// Only removes the dead and puts the kinds in order.
void sort_unsorted(EngineState& state);
/// Makes the tables of requests, reports and bids large enough for whatever the next phases can
/// add.
void make_room_for_requests(EngineState& state);

// The cells of the spatial hash: see grids.cpp.

/// Before a sort: takes a new, even grid if the population has outgrown the old, or shrunk.
void choose_grid(EngineState& state, KindId kind);

/// Whether it is worth asking after a sort how crowded the cells are.
bool is_probed(const EngineState& state, KindId kind);

/// Given how many in all share the cells of the probed rows, fits the grid to where the agents are
/// if that would help. True if the grid has changed.
bool fit_to_crowds(EngineState& state, KindId kind, uint32_t probed);

}  // namespace droves::kernels
