// Reads and changes that leave a machine's rows where they are. See model/engine.h.
#pragma once

#include "kernels/runtime/engine_state.h"
#include "model/engine.h"

namespace droves::kernels {

/// Of all the kind's rows. They are kept until its next sort.
const std::vector<uint64_t>& ids_of(Machine& machine, KindId kind);
std::optional<uint32_t> row_of(Machine& machine, uint32_t world, KindId kind, uint64_t id);

/// `columns` has one for each reading.
void read_columns(Machine& machine, KindId kind, std::span<const Reading> readings,
                  std::span<const ColumnId> columns, std::span<void* const> to);
void put_agent(Machine& machine, KindId kind, uint64_t id, std::span<const Change> changes);
void kill_agents(Machine& machine, KindId kind, std::span<const uint64_t> ids);

/// Adds to the machine's news what programs have reported of a kind, whose rows have not moved.
void collect_reports(Machine& machine, KindId kind, uint32_t count);
/// Likewise for those in its last rows, who have just been born.
void collect_births(Machine& machine, KindId kind, uint32_t count);

}  // namespace droves::kernels
