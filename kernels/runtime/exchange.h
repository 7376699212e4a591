// Moves data between the host and the device's columns: whole states, single agents, events,
// metrics and warnings. Rows are in cell order on the device, and in id order in a `WorldState`.
#pragma once

#include "kernels/runtime/engine_state.h"
#include "model/engine.h"

namespace droves::kernels {

WorldState state_of(EngineState& state, uint32_t world);
/// As `Engine::agent`.
Population agent_of(EngineState& state, uint32_t world, KindId kind, uint64_t id);
/// The `EngineState` must be new, and have a world for each saved state.
void restore(EngineState& state, std::span<const WorldState> states);
/// Gives the maps all the cells and vars that they read. A commit gives them only the changes.
void read_map_inputs(EngineState& state);

/// These columns of a kind's agents in one world.
Frame frame_of(EngineState& state, uint32_t world, KindId kind, std::span<const ColumnId> columns);
/// The values in columns of float64: by world, and then by column.
std::vector<double> download_wide(EngineState& state, Rows worlds,
                                  std::span<const LongColumns> columns);

// Reads and edits in place: see live.cpp.

/// Of all the kind's rows. They are kept until its next sort.
const std::vector<uint64_t>& ids_of(EngineState& state, KindId kind);
std::optional<uint32_t> row_of(EngineState& state, uint32_t world, KindId kind, uint64_t id);

/// `columns` has one for each reading.
void read_columns(EngineState& state, KindId kind, std::span<const Reading> readings,
                  std::span<const ColumnId> columns, std::span<void* const> to);
void put_agent(EngineState& state, KindId kind, uint64_t id, std::span<const Change> changes);
void kill_agents(EngineState& state, KindId kind, std::span<const uint64_t> ids);

// Events: see events.cpp.

/// Collects the events that programs have reported for a kind. Its rows must not have moved.
void collect_reports(EngineState& state, KindId kind, uint32_t count);
/// Likewise for those in its last rows, who have just been born.
void collect_births(EngineState& state, KindId kind, uint32_t count);

// Metrics and warnings: see metrics.cpp.

/// As `Engine::metrics_of`.
std::vector<Metrics> take_metrics(EngineState& state, std::span<const uint32_t> worlds);
/// A GPU is asked only if its records have never been read, or if `afresh`.
std::vector<Warning> read_warnings(EngineState& state, uint32_t world, bool afresh);

}  // namespace droves::kernels
