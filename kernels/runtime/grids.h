// Chooses the cells that a kind's rows are sorted by. No result depends on the choice.
#pragma once

#include "kernels/runtime/engine_state.h"

namespace droves::kernels {

/// Before a sort: takes a new, even grid if the population has outgrown the old, or shrunk.
void choose_grid(EngineState& state, KindId kind);

/// Whether it is worth asking after a sort how crowded the cells are.
bool is_probed(const EngineState& state, KindId kind);

/// Given how many in all share the cells of the probed rows, fits the grid to where the agents are
/// if that would help. True if the grid has changed.
bool fit_to_crowds(EngineState& state, KindId kind, uint32_t probed);

}  // namespace droves::kernels
