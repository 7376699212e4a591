#include "kernels/runtime/engine_state.h"

#include <algorithm>
#include <utility>

#include "kernels/runtime/commit.h"
#include "kernels/runtime/steps.h"
#include "model/limits.h"

namespace droves::kernels {
namespace {

/// What a `WorldState` of these agents takes, with the work of putting it in order.
uint64_t bytes_to_export(const KindLayout& kind, uint64_t count) {
  return count * (kind.lasting.size() * sizeof(uint32_t) + 4 * sizeof(uint64_t));
}

}  // namespace

EngineState::EngineState(LoweredModel& for_model, Device& on_device, std::vector<Setup> of_worlds,
                         uint64_t budget, DeviceMaps* with_ground)
    : model(for_model.model),
      device(&on_device),
      setups(std::move(of_worlds)),
      clocks(setups.size()),
      memory_budget(budget),
      lowered(for_model),
      storage(layout, *device),
      kinds(model.kinds.size()),
      events_done(model.events.size()),
      days_end(setups.size()) {
  if (setups.empty() || setups.size() > limits::kWorlds) {
    throw InputError({},
                     "a simulation holds from 1 to " + std::to_string(limits::kWorlds) + " worlds");
  }
  storage.set_capacity(kStatusTable, 1, 0);
  storage.set_capacity(kWorldTable, worlds(), 0);
  storage.adopt_new_columns();
  for (const ColumnId counter : layout.counters)
    storage.fill(counter, {0, storage.capacity(layout.columns[counter].table)});
  storage.fill(layout.world.warnings, all_worlds(), 0xff);
  for (KindTable& kind_table : kinds) {
    kind_table.counters.resize(worlds());
    kind_table.note_edit();
  }
  upload_setups();
  maps = std::make_unique<DeviceMaps>(model, setups, layout, storage, *device, memory_budget,
                                      with_ground);
}

void EngineState::upload_setups() {
  const WorldLayout& columns = layout.world;
  upload_by_world(columns.spread_seed,
                  [&](uint32_t w) { return draws::spread_seed(setups[w].seed); });
  upload_by_world(columns.width, [&](uint32_t w) { return to_bits(setups[w].width); });
  upload_by_world(columns.height, [&](uint32_t w) { return to_bits(setups[w].height); });
  upload_by_world(columns.day_length, [&](uint32_t w) { return setups[w].day_length; });
  for (size_t i = 0; i < columns.params.size(); ++i) {
    const auto [high, low] = columns.params[i];
    upload_by_world(high,
                    [&](uint32_t w) { return to_bits(from_double(setups[w].params[i]).high); });
    if (low == kNoColumn) continue;
    upload_by_world(low, [&](uint32_t w) { return to_bits(from_double(setups[w].params[i]).low); });
  }
}

void EngineState::upload_counters(KindId kind) {
  const KindLayout& own = layout.kinds[kind];
  const KindTable& kind_table = kinds[kind];
  upload_by_world(own.next_id, [&](uint32_t w) { return kind_table.counters[w].next_id; });
  upload_by_world(own.next_rank, [&](uint32_t w) { return kind_table.counters[w].next_rank; });
  upload_by_world(own.end_row, [&](uint32_t w) { return kind_table.counters[w].end_row; });
  for (const ColumnId count : {own.size, own.settled})
    storage.upload(count, 0, {&kind_table.rows, 1});
}

void EngineState::upload_rosters() {
  for (KindId kind = 0; kind < kinds.size(); ++kind) {
    const Roster& roster = model.kinds[kind].roster;
    const KindLayout& own = layout.kinds[kind];
    make_room(kind, roster.rows, kRosterTable, roster.rows, storage.capacity(kRosterTable));
    for (const auto& [field, values] : roster_columns(model.kinds[kind])) {
      storage.upload(own.roster.at(own.by_role.at(field)), 0, values);
    }
  }
}

Rows EngineState::rows_of(KindId kind, Rows in_worlds) const {
  const KindTable& kind_table = kinds[kind];
  return {
      in_worlds.begin == 0 ? 0 : kind_table.counters[in_worlds.begin - 1].end_row,
      in_worlds.end == worlds() ? kind_table.rows : kind_table.counters[in_worlds.end - 1].end_row};
}

Extent EngineState::extent_of(const Domain& domain, Rows in_worlds) const {
  const TableId table = domain.table;
  if (table == kWorldTable) return {in_worlds};
  if (table == kBidTable) return {{0, most_bids}, nullptr, storage[domain.size]};
  if (table < kBidTable) return {{0, storage.capacity(table)}};

  const KindId kind = Layout::kind_of(table);
  const KindLayout& own = layout.kinds[kind];
  const KindTable& kind_table = kinds[kind];
  const uint32_t* size = storage[layout.sizes[table]];
  if (table == own.cells) return {{0, kind_table.grid.cells() * worlds() + 1}};
  if (table == own.requests)
    return {{0, std::min(kind_table.asked, storage.capacity(table))}, nullptr, size};
  if (table == own.queue) return {{0, kind_table.asked}, nullptr, size};
  if (table != own.agents) return {{0, storage.capacity(table)}};
  if (domain.part == Domain::Part::Probes) return {{0, kProbes}};
  if (domain.part == Domain::Part::Newborn)
    return {{kind_table.rows - kind_table.born, kind_table.rows}, storage[own.settled], size};
  return {rows_of(kind, in_worlds), nullptr, in_worlds.size() == worlds() ? size : nullptr};
}

Arguments EngineState::arguments_for(KindId kind) const {
  const Grid& grid = kinds[kind].grid;
  return {{grid.strips, grid.columns, grid.cells() * worlds(), grid.even}};
}

bool EngineState::holds(Guard guard) const {
  using enum Guard::If;
  if (guard.condition == Always) return true;
  const KindTable& kind_table = kinds[guard.kind];
  switch (guard.condition) {
    case Always:
    case HasBirths: break;
    case HasChanges: return kind_table.has_changes;
    case BirthLottery: return kind_table.born != 0 && kind_table.born != kind_table.asked;
    case Sorting: return kind_table.unsorted;
    case SortingEvenly: return kind_table.unsorted && kind_table.grid.even;
    case SortingUnevenly: return kind_table.unsorted && !kind_table.grid.even;
    case Probing: return kind_table.unsorted && is_probed(*this, guard.kind);
  }
  return kind_table.born != 0;
}

void EngineState::run(const Stage& stage, Rows in_worlds) {
  if (stage.steps.empty()) return;
  maps->flush();
  if (CpuDevice* cpu = device->as_cpu()) {
    run_steps(*this, *cpu, stage, in_worlds);
  } else {
    run_schedule(*this, *device->as_gpu(), stage, in_worlds);
  }
  for (const KindId kind : stage.moves) {
    if (lowered.commits[kind].spatial) kinds[kind].unsorted = true;
  }
}

void EngineState::catch_up_ages() {
  if (ticks_to_age == 0 || lowered.late_ageing.steps.empty()) return;
  storage.upload(layout.ticks_to_age, 0, {&ticks_to_age, 1});
  run(lowered.late_ageing);
  ticks_to_age = 0;
}

// Shrinks the tables to fit. Otherwise whether a world fits in memory would depend on how its
// tables had grown, and one that was reached by ticking might not load.
void EngineState::give_up_slack() {
  for (const KindLayout& kind : layout.kinds) {
    for (const TableId table : {kind.agents, kind.requests, kind.reports.table}) {
      const uint32_t rows = low_word(rows_wanted_[table]);
      if (rows_wanted_[table] < storage.capacity(table)) storage.set_capacity(table, rows, rows);
    }
  }
}

void EngineState::make_room(KindId kind, uint64_t count, TableId table, uint64_t rows,
                            uint32_t keep) {
  rows_wanted_[table] = rows;
  if (rows <= storage.capacity(table)) return;
  uint64_t on_host = 0;
  for (KindId each = 0; each < kinds.size(); ++each) {
    on_host += bytes_to_export(layout.kinds[each], each == kind ? count : kinds[each].rows);
  }
  const std::string& name = model.kinds[kind].name;
  require_room(name, count, on_host, memory_budget);

  const std::optional<uint64_t> own_memory = device->own_memory();
  const uint64_t budget = own_memory.value_or(memory_budget);
  const auto needed = [&](uint64_t capacity) {
    return storage.bytes_if(table, capacity) + (own_memory ? 0 : on_host);
  };
  if (needed(rows) > budget) give_up_slack();
  constexpr uint64_t kMostRows = 0xffffffffU;
  const uint64_t roomy = std::min(rows + rows / 4 + 16, kMostRows);
  const uint64_t capacity = needed(roomy) <= budget ? roomy : rows;
  require_room(name, rows > kMostRows ? rows : count, needed(rows), budget);
  storage.set_capacity(table, static_cast<uint32_t>(capacity), keep);
  ++growths;
}

}  // namespace droves::kernels
