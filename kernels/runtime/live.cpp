#include "kernels/runtime/live.h"

#include <algorithm>
#include <array>
#include <bit>
#include <set>

#include "kernels/bytecode/memory_ops.h"
#include "kernels/runtime/births.h"
#include "kernels/runtime/commit.h"

namespace droves::kernels {
namespace {

using Role = Field::Role;

/// A table of ids costs about as much to make as this many searches without one.
constexpr uint32_t kSearchesBeforeTable = 8;

void read_ids(Machine& machine, KindId kind, uint64_t* ids) {
  const LongColumns id = machine.plan.layout.kinds[kind].id;
  const uint32_t rows = machine.herds[kind].rows;
  machine.target->download_widened(machine.storage[id.low], {ids, rows});
  if (id.high == kNoColumn) return;
  for (const uint32_t high : machine.storage.download(id.high, {0, rows}))
    *ids++ |= join_words(0, high);
}

void read_links(Machine& machine, KindId kind, ColumnId column, KindId of, uint64_t* to) {
  const std::vector<uint64_t>& ids = ids_of(machine, of);
  const std::span links(to, machine.herds[kind].rows);
  machine.target->download_widened(machine.storage[column], links);
  for (uint64_t& ref : links) ref = ref != 0 ? ids[ref - 1] : UINT64_MAX;
}

/// The place in the table that has this id's ref, or the empty one where it would go.
uint32_t& entry_for(RowIndex& index, uint64_t id) {
  const size_t mask = index.table.size() - 1;
  size_t place = high_word(id * 0x9e3779b97f4a7c15U) & mask;
  while (index.table[place] != 0 && index.ids[index.table[place] - 1] != id)
    place = (place + 1) & mask;
  return index.table[place];
}

void make_table(RowIndex& index) {
  index.table.assign(std::bit_ceil(2 * index.ids.size() + 2), 0);
  for (uint32_t row = 0; row < index.ids.size(); ++row) entry_for(index, index.ids[row]) = row + 1;
}

void put_word(Machine& machine, ColumnId column, uint32_t row, uint32_t word) {
  if (column != kNoColumn) machine.storage.upload(column, row, {&word, 1});
}

/// Returns its row.
uint32_t add_blank(Machine& machine, KindId kind) {
  Herd& herd = machine.herds[kind];
  Ledger& ledger = herd.ledgers.front();
  const KindLayout& own = machine.plan.layout.kinds[kind];
  const uint32_t row = herd.rows;
  machine.make_room(kind, row + 1, own.agents, row + 1, row);
  for (const ColumnId column : own.lasting) put_word(machine, column, row, 0);
  put_word(machine, own.column(Role::Dead), row, 0);
  if (own.cause != kNoColumn) machine.storage.fill(own.cause, {row, row + 1}, 0xff);
  put_word(machine, own.rank, row, ledger.next_rank++);
  put_word(machine, own.id.low, row, low_word(ledger.next_id));
  put_word(machine, own.id.high, row, high_word(ledger.next_id));

  RowIndex& index = herd.index;
  if (index.is_current) index.ids.push_back(ledger.next_id);
  if (index.table.size() < 2 * index.ids.size()) index.table.clear();
  if (!index.table.empty()) entry_for(index, ledger.next_id) = row + 1;
  ++ledger.next_id;
  ledger.end_row = ++herd.rows;
  herd.note_edit();
  machine.upload_ledgers(kind);
  make_room_for_requests(machine);
  return row;
}

}  // namespace

const std::vector<uint64_t>& ids_of(Machine& machine, KindId kind) {
  RowIndex& index = machine.herds[kind].index;
  if (!index.is_current) {
    index.ids.resize(machine.herds[kind].rows);
    read_ids(machine, kind, index.ids.data());
    index.is_current = true;
  }
  return index.ids;
}

std::optional<uint32_t> row_of(Machine& machine, uint32_t world, KindId kind, uint64_t id) {
  if (id >= machine.herds[kind].ledgers[world].next_id) return std::nullopt;
  const std::vector<uint64_t>& ids = ids_of(machine, kind);
  RowIndex& index = machine.herds[kind].index;
  const Rows rows = machine.rows_of(kind, {world, world + 1});
  const uint32_t last = index.last_found;
  if (last >= rows.begin && last < rows.end && ids[last] == id) return last;

  if (machine.worlds() == 1 && ++index.searches > kSearchesBeforeTable) {
    if (index.table.empty()) make_table(index);
    const uint32_t ref = entry_for(index, id);
    return ref != 0 ? std::optional(ref - 1) : std::nullopt;
  }
  const auto end = ids.begin() + rows.end;
  const auto found = std::find(ids.begin() + rows.begin, end, id);
  if (found == end) return std::nullopt;
  return index.last_found = static_cast<uint32_t>(found - ids.begin());
}

void read_columns(Machine& machine, KindId kind, std::span<const Reading> readings,
                  std::span<const ColumnId> columns, std::span<void* const> to) {
  const std::vector<Field>& fields = machine.plan.layout.kinds[kind].fields;
  std::vector<Download> downloads;
  for (size_t i = 0; i < readings.size(); ++i) {
    const auto [of, index] = readings[i];
    if (of == Reading::Of::Id) {
      read_ids(machine, kind, static_cast<uint64_t*>(to[i]));
    } else if (of == Reading::Of::Field && fields[index].role == Role::Link) {
      read_links(machine, kind, columns[i], machine.model.kinds[kind].links[fields[index].index].of,
                 static_cast<uint64_t*>(to[i]));
    } else {
      downloads.push_back(
          {machine.storage[columns[i]], {static_cast<uint32_t*>(to[i]), machine.herds[kind].rows}});
    }
  }
  machine.target->download(downloads);
}

void put_agent(Machine& machine, KindId kind, uint64_t id, std::span<const Change> changes) {
  const KindLayout& own = machine.plan.layout.kinds[kind];
  const bool is_new = id == machine.herds[kind].ledgers.front().next_id;
  const uint32_t row = is_new ? add_blank(machine, kind) : row_of(machine, 0, kind, id).value();
  for (const auto& [field, value] : changes) {
    uint32_t word = low_word(value);
    if (own.fields[field].role == Role::Link && value != 0) {
      const KindId of = machine.model.kinds[kind].links[own.fields[field].index].of;
      word = row_of(machine, 0, of, value - 1).value() + 1;
    }
    put_word(machine, own.columns[field], row, word);
    if (field <= kY && machine.plan.commits[kind].spatial) machine.herds[kind].note_edit();
  }
  if (is_new) collect_births(machine, kind, 1);
}

void kill_agents(Machine& machine, KindId kind, std::span<const uint64_t> ids) {
  const KindLayout& own = machine.plan.layout.kinds[kind];
  const std::array<uint32_t, kLongWords> cause = {outside_cause(machine.model), 0};
  std::set<uint32_t> rows;
  for (const uint64_t id : ids) rows.insert(row_of(machine, 0, kind, id).value());
  for (const uint32_t row : rows) {
    put_word(machine, own.column(Role::Dead), row, 1);
    if (own.cause != kNoColumn) machine.storage.upload(own.cause, row, cause);
  }
  put_word(machine, own.deaths, 0, static_cast<uint32_t>(rows.size()));
  commit(machine, machine.plan.tallies);
}

void collect_reports(Machine& machine, KindId kind, uint32_t count) {
  if (count == 0) return;
  const ReportLayout& reports = machine.plan.layout.kinds[kind].reports;
  std::vector<uint32_t> places(size_t{kLongWords} * count);
  std::vector<uint32_t> tidings(count);
  std::vector<uint32_t> ids(size_t{kLongWords} * count);
  const Storage& storage = machine.storage;
  machine.target->download(std::array{Download{storage[reports.places], places},
                                      Download{storage[reports.tidings], tidings},
                                      Download{storage[reports.ids], ids}});
  for (size_t i = 0; i < places.size(); i += kLongWords) {
    const uint32_t word = tidings[i / kLongWords];
    machine.agent_events.push_back(
        {.id = join_words(ids[i], ids[i + 1]),
         .tick = machine.clocks.front().tick,
         .kind = kind,
         .x = from_bits(places[i]),
         .y = from_bits(places[i + 1]),
         .which = word >> kReportWhichShift,
         .type = static_cast<AgentEvent::Type>(word & 3U),
         .counter = static_cast<ActionCounter>(word >> kReportCounterShift & 0x3fU)});
  }
}

void collect_births(Machine& machine, KindId kind, uint32_t count) {
  if (count == 0 || !machine.plan.layout.shape.watch.wants(kind, AgentEvent::Type::Born)) return;
  const Herd& herd = machine.herds[kind];
  const KindLayout& own = machine.plan.layout.kinds[kind];
  const Rows rows{herd.rows - count, herd.rows};
  const std::vector<uint32_t> x = machine.storage.download(own.columns[kX], rows);
  const std::vector<uint32_t> y = machine.storage.download(own.columns[kY], rows);
  for (uint32_t i = 0; i < count; ++i) {
    machine.agent_events.push_back({herd.ledgers.front().next_id - count + i,
                                    machine.clocks.front().tick, kind, from_bits(x[i]),
                                    from_bits(y[i])});
  }
}

}  // namespace droves::kernels
