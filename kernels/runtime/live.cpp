// Reads and edits agents in place for a game, without copying the world.
#include <algorithm>
#include <array>
#include <bit>
#include <set>

#include "kernels/bytecode/memory_ops.h"
#include "kernels/runtime/commit.h"
#include "kernels/runtime/exchange.h"

namespace droves::kernels {
namespace {

/// A table of ids costs about as much to make as this many searches without one.
constexpr uint32_t kSearchesBeforeTable = 4;

void read_ids(EngineState& state, KindId kind, uint64_t* ids) {
  const LongColumns id = state.layout.kinds[kind].id;
  const uint32_t rows = state.kinds[kind].rows;
  state.device->download_widened(state.storage[id.low], {ids, rows});
  if (id.high == kNoColumn) return;
  for (const uint32_t high : state.storage.download(id.high, {0, rows}))
    *ids++ |= join_words(0, high);
}

void read_links(EngineState& state, KindId kind, ColumnId column, KindId of, uint64_t* to) {
  const std::vector<uint64_t>& ids = ids_of(state, of);
  const std::span links(to, state.kinds[kind].rows);
  state.device->download_widened(state.storage[column], links);
  for (uint64_t& ref : links) ref = ref != 0 ? ids[ref - 1] : UINT64_MAX;
}

/// The hash table's entry for this id, or the empty one where it would go.
uint32_t& entry_for(RowIndex& index, uint64_t id) {
  const size_t mask = index.table.size() - 1;
  size_t place = high_word(id * index.multiplier) & mask;
  while (index.table[place] != 0 && index.ids[index.table[place] - 1] != id)
    place = (place + 1) & mask;
  return index.table[place];
}

/// Ids are handed out in turn, so the living often lie in a range that is short enough for each to
/// be its own hash. Then none collide.
void make_table(RowIndex& index, uint64_t next_id) {
  index.table.assign(std::bit_ceil(2 * index.ids.size() + 2), 0);
  uint64_t lowest = next_id;
  for (const uint64_t id : index.ids) lowest = std::min(lowest, id);
  const uint64_t room_for_spawns = index.table.size() / 2 - index.ids.size();
  const bool is_dense = next_id - lowest + room_for_spawns <= index.table.size();
  index.multiplier = is_dense ? uint64_t{1} << 32U : 0x9e3779b97f4a7c15U;
  for (uint32_t row = 0; row < index.ids.size(); ++row) entry_for(index, index.ids[row]) = row + 1;
}

void put_word(EngineState& state, ColumnId column, uint32_t row, uint32_t word) {
  if (column != kNoColumn) state.storage.upload(column, row, {&word, 1});
}

/// Returns its row.
uint32_t add_blank(EngineState& state, KindId kind) {
  KindTable& kind_table = state.kinds[kind];
  KindCounters& counters = kind_table.counters.front();
  const KindLayout& own = state.layout.kinds[kind];
  const uint32_t row = kind_table.rows;
  state.make_room(kind, row + 1, own.agents, row + 1, row);
  for (const ColumnId column : own.lasting) put_word(state, column, row, 0);
  for (const ColumnId column : own.parents.all()) put_word(state, column, row, 0);
  put_word(state, own.column(Role::Dead), row, 0);
  if (own.cause != kNoColumn) state.storage.fill(own.cause, {row, row + 1}, 0xff);
  put_word(state, own.rank, row, counters.next_rank++);
  put_word(state, own.id.low, row, low_word(counters.next_id));
  put_word(state, own.id.high, row, high_word(counters.next_id));

  RowIndex& index = kind_table.index;
  if (index.is_current) index.ids.push_back(counters.next_id);
  if (index.table.size() < 2 * index.ids.size()) index.table.clear();
  if (!index.table.empty()) entry_for(index, counters.next_id) = row + 1;
  ++counters.next_id;
  counters.end_row = ++kind_table.rows;
  kind_table.note_edit();
  state.upload_counters(kind);
  make_room_for_requests(state);
  return row;
}

}  // namespace

const std::vector<uint64_t>& ids_of(EngineState& state, KindId kind) {
  RowIndex& index = state.kinds[kind].index;
  if (!index.is_current) {
    index.ids.resize(state.kinds[kind].rows);
    read_ids(state, kind, index.ids.data());
    index.is_current = true;
  }
  return index.ids;
}

std::optional<uint32_t> row_of(EngineState& state, uint32_t world, KindId kind, uint64_t id) {
  if (id >= state.kinds[kind].counters[world].next_id) return std::nullopt;
  const std::vector<uint64_t>& ids = ids_of(state, kind);
  RowIndex& index = state.kinds[kind].index;
  const Rows rows = state.rows_of(kind, {world, world + 1});
  const uint32_t last = index.last_found;
  if (last >= rows.begin && last < rows.end && ids[last] == id) return last;

  if (state.worlds() == 1 && ++index.searches > kSearchesBeforeTable) {
    if (index.table.empty()) make_table(index, state.kinds[kind].counters[world].next_id);
    const uint32_t ref = entry_for(index, id);
    return ref != 0 ? std::optional(ref - 1) : std::nullopt;
  }
  const auto end = ids.begin() + rows.end;
  const auto found = std::find(ids.begin() + rows.begin, end, id);
  if (found == end) return std::nullopt;
  return index.last_found = static_cast<uint32_t>(found - ids.begin());
}

void read_columns(EngineState& state, KindId kind, std::span<const Reading> readings,
                  std::span<const ColumnId> columns, std::span<void* const> to) {
  const std::vector<Field>& fields = state.layout.kinds[kind].fields;
  std::vector<Download> downloads;
  for (size_t i = 0; i < readings.size(); ++i) {
    const auto [of, index] = readings[i];
    if (of == Reading::Of::Field && fields[index].role == Role::Age) state.catch_up_ages();
    if (of == Reading::Of::Id) {
      read_ids(state, kind, static_cast<uint64_t*>(to[i]));
    } else if (of == Reading::Of::Field && fields[index].role == Role::Link) {
      read_links(state, kind, columns[i], state.model.kinds[kind].links[fields[index].index].of,
                 static_cast<uint64_t*>(to[i]));
    } else {
      downloads.push_back(
          {state.storage[columns[i]], {static_cast<uint32_t*>(to[i]), state.kinds[kind].rows}});
    }
  }
  state.device->download(downloads);
}

void put_agent(EngineState& state, KindId kind, uint64_t id, std::span<const Change> changes) {
  const KindLayout& own = state.layout.kinds[kind];
  const bool is_new = id == state.kinds[kind].counters.front().next_id;
  const uint32_t row = is_new ? add_blank(state, kind) : row_of(state, 0, kind, id).value();
  for (const auto& [field, value] : changes) {
    if (field == Change::kLosesTarget) {
      put_word(state, own.target, row, 0);
      continue;
    }
    if (own.fields[field].role == Role::Age) state.catch_up_ages();
    uint32_t word = low_word(value);
    if (own.fields[field].role == Role::Link && value != 0) {
      const KindId of = state.model.kinds[kind].links[own.fields[field].index].of;
      word = row_of(state, 0, of, value - 1).value() + 1;
    }
    put_word(state, own.columns[field], row, word);
    for (size_t i = 0; i < state.layout.cell_inputs.size(); ++i) {
      if (state.model.map_inputs.cells[i] != std::pair(kind, static_cast<uint32_t>(field)))
        continue;
      put_word(state, state.layout.cell_inputs[i].seen, row, word);
      state.maps->set_cell(0, i, low_word(id), from_bits(word));
    }
    if (field <= kY && state.lowered.commits[kind].spatial) state.kinds[kind].note_edit();
  }
  if (is_new) collect_births(state, kind, 1);
}

void kill_agents(EngineState& state, KindId kind, std::span<const uint64_t> ids) {
  const KindLayout& own = state.layout.kinds[kind];
  const std::array<uint32_t, kLongWords> cause = {outside_cause(state.model), 0};
  std::set<uint32_t> rows;
  for (const uint64_t id : ids) rows.insert(row_of(state, 0, kind, id).value());
  for (const uint32_t row : rows) {
    put_word(state, own.column(Role::Dead), row, 1);
    if (own.cause != kNoColumn) state.storage.upload(own.cause, row, cause);
  }
  put_word(state, own.deaths, 0, static_cast<uint32_t>(rows.size()));
  commit(state, state.lowered.tallies);
}

}  // namespace droves::kernels
