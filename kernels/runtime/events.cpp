// Brings the watched events and births from the device's columns to the host, during a commit.
#include <array>

#include "kernels/bytecode/memory_ops.h"
#include "kernels/runtime/exchange.h"

namespace droves::kernels {
namespace {

/// Downloads the same rows of several columns at once. The list of a missing one is empty.
std::vector<std::vector<uint32_t>> download_rows(EngineState& state,
                                                 std::span<const ColumnId> columns, Rows rows) {
  std::vector<std::vector<uint32_t>> values(columns.size());
  std::vector<Download> downloads;
  for (size_t i = 0; i < columns.size(); ++i) {
    if (columns[i] == kNoColumn) continue;
    values[i].resize(state.storage.words(columns[i], rows.size()));
    downloads.push_back({state.storage.at(columns[i], rows.begin), values[i]});
  }
  state.device->download(downloads);
  return values;
}

void collect_birth_records(EngineState& state, KindId kind, Rows rows, uint64_t first_id) {
  const KindLayout& own = state.layout.kinds[kind];
  const auto parents = own.parents.all();
  std::vector<ColumnId> columns(parents.begin(), parents.end());
  for (const size_t field : birth_fields(state.model.kinds[kind], own.fields))
    columns.push_back(own.columns[field]);
  const std::vector<std::vector<uint32_t>> words = download_rows(state, columns, rows);
  for (uint32_t i = 0; i < rows.size(); ++i) {
    BirthRecord& born = state.birth_records.emplace_back(
        BirthRecord{.id = first_id + i,
                    .tick = state.clocks.front().tick,
                    .kind = kind,
                    .parent_id = join_words(words[1][i], words[2][i]),
                    .parent_kind = words[0][i] - 1,
                    .has_mate = words[3][i] != 0,
                    .mate = join_words(words[4][i], words[5][i])});
    born.values.reserve(words.size() - parents.size());
    for (size_t column = parents.size(); column < words.size(); ++column)
      born.values.push_back(words[column][i]);
  }
}

}  // namespace

void collect_reports(EngineState& state, KindId kind, uint32_t count) {
  if (count == 0) return;
  const ReportLayout& reports = state.layout.kinds[kind].reports;
  const std::vector<std::vector<uint32_t>> words =
      download_rows(state,
                    std::array{reports.tags, reports.ids, reports.positions, reports.other_ids,
                               reports.other_positions, reports.details},
                    {0, count});
  const std::span<const uint32_t> ids = words[1];
  const std::span<const uint32_t> positions = words[2];
  const std::span<const uint32_t> other_ids = words[3];
  const std::span<const uint32_t> other_positions = words[4];
  const std::span<const uint32_t> details = words[5];
  for (size_t i = 0; i < ids.size(); i += kLongWords) {
    const uint32_t tag = words[0][i / kLongWords];
    AgentEvent& event = state.agent_events.emplace_back(AgentEvent{
        .id = join_words(ids[i], ids[i + 1]),
        .tick = state.clocks.front().tick,
        .kind = kind,
        .x = from_bits(positions[i]),
        .y = from_bits(positions[i + 1]),
        .which = tag >> kReportWhichShift,
        .type = static_cast<AgentEvent::Type>(tag % (1U << kReportCounterShift)),
        .counter =
            static_cast<ActionCounter>(tag % (1U << kReportWhichShift) >> kReportCounterShift)});
    if (names_other(event.type, event.counter)) {
      event.other_id = join_words(other_ids[i], other_ids[i + 1]);
      event.other_kind = details[i] - 1;
      event.other_x = from_bits(other_positions[i]);
      event.other_y = from_bits(other_positions[i + 1]);
      event.value = from_bits(details[i + 1]);
    } else if (event.type == AgentEvent::Type::Died && state.layout.options.watch.lineage) {
      event.age = details[i];
      event.generation = details[i + 1];
    }
  }
}

void collect_births(EngineState& state, KindId kind, uint32_t count) {
  if (count == 0) return;
  const KindTable& kind_table = state.kinds[kind];
  const KindLayout& own = state.layout.kinds[kind];
  const Rows rows{kind_table.rows - count, kind_table.rows};
  const uint64_t first_id = kind_table.counters.front().next_id - count;
  if (own.parents.kind != kNoColumn) collect_birth_records(state, kind, rows, first_id);
  if (!state.layout.options.watch.wants(kind, AgentEvent::Type::Born)) return;
  const std::vector<std::vector<uint32_t>> position =
      download_rows(state, std::array{own.columns[kX], own.columns[kY]}, rows);
  for (uint32_t i = 0; i < count; ++i) {
    state.agent_events.push_back({first_id + i, state.clocks.front().tick, kind,
                                  from_bits(position[0][i]), from_bits(position[1][i])});
  }
}

}  // namespace droves::kernels
