// Between a machine's rows, which are in cell order, and the host's columns, which are in id order.
#pragma once

#include "kernels/runtime/engine_state.h"

namespace droves::kernels {

WorldState state_of(EngineState& state, uint32_t world);
/// As `Engine::agent`.
Population agent_of(EngineState& state, uint32_t world, KindId kind, uint64_t id);
/// The machine must be new, and have a world for each state.
void restore(EngineState& state, std::span<const WorldState> states);

/// These columns of a kind's agents in one world.
Frame frame_of(EngineState& state, uint32_t world, KindId kind, std::span<const ColumnId> columns);
/// The values in columns of float64: by world, and then by column.
std::vector<double> download_wide(EngineState& state, Rows worlds,
                                  std::span<const LongColumns> columns);

}  // namespace droves::kernels
