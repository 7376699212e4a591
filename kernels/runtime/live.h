// Reads and changes that leave a machine's rows where they are. See model/engine.h.
#pragma once

#include "kernels/runtime/engine_state.h"
#include "model/engine.h"

namespace droves::kernels {

/// Of all the kind's rows. They are kept until its next sort.
const std::vector<uint64_t>& ids_of(EngineState& state, KindId kind);
std::optional<uint32_t> row_of(EngineState& state, uint32_t world, KindId kind, uint64_t id);

/// `columns` has one for each reading.
void read_columns(EngineState& state, KindId kind, std::span<const Reading> readings,
                  std::span<const ColumnId> columns, std::span<void* const> to);
void put_agent(EngineState& state, KindId kind, uint64_t id, std::span<const Change> changes);
void kill_agents(EngineState& state, KindId kind, std::span<const uint64_t> ids);

/// Adds to the machine's news what programs have reported of a kind, whose rows have not moved.
void collect_reports(EngineState& state, KindId kind, uint32_t count);
/// Likewise for those in its last rows, who have just been born.
void collect_births(EngineState& state, KindId kind, uint32_t count);

}  // namespace droves::kernels
