#include "kernels/runtime/engine_state.h"

#include <algorithm>
#include <map>
#include <utility>

#include "kernels/runtime/grids.h"
#include "kernels/runtime/steps.h"
#include "model/limits.h"

namespace droves::kernels {
namespace {

/// What a `WorldState` of these agents takes, with the work of putting it in order.
uint64_t bytes_to_export(const KindLayout& kind, uint64_t count) {
  return count * (kind.lasting.size() * sizeof(uint32_t) + 4 * sizeof(uint64_t));
}

Shape completed(Shape shape, size_t worlds, Target& target) {
  shape.many_worlds = worlds > 1;
  shape.on_device = target.as_device() != nullptr;
  return shape;
}

}  // namespace

Machine::Machine(const Model& for_model, std::unique_ptr<Target> on_target,
                 std::vector<Setup> of_worlds, Shape shape, uint64_t budget)
    : model(for_model),
      target(std::move(on_target)),
      setups(std::move(of_worlds)),
      clocks(setups.size()),
      memory_budget(budget),
      plan(model, completed(std::move(shape), setups.size(), *target)),
      storage(plan.layout, *target),
      herds(model.kinds.size()),
      spent(model.events.size()),
      days_end(setups.size()) {
  if (setups.empty() || setups.size() > limits::kWorlds) {
    throw InputError({},
                     "a simulation holds from 1 to " + std::to_string(limits::kWorlds) + " worlds");
  }
  storage.set_capacity(kStatusTable, 1, 0);
  storage.set_capacity(kWorldTable, worlds(), 0);
  storage.adopt_new_columns();
  for (const ColumnId counter : plan.layout.counters)
    storage.fill(counter, {0, storage.capacity(plan.layout.columns[counter].table)});
  storage.fill(plan.layout.world.warnings, all_worlds(), 0xff);
  for (Herd& herd : herds) {
    herd.ledgers.resize(worlds());
    herd.note_edit();
  }
  upload_setups();
  upload_tables();
}

void Machine::upload_setups() {
  const WorldLayout& columns = plan.layout.world;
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

void Machine::upload_tables() {
  if (model.tables.empty()) return;
  std::map<const Table*, uint32_t> firsts;
  uint64_t words = 0;
  for (const Setup& setup : setups) {
    for (const std::shared_ptr<const Table>& table : setup.ground->tables) {
      if (firsts.try_emplace(table.get(), low_word(words)).second) words += table->size();
    }
  }
  // The host keeps its own copy, and SIMD code takes a ref as signed.
  const std::optional<uint64_t> own_memory = target->own_memory();
  const uint64_t bytes = words * sizeof(uint32_t);
  if (words >= 1U << 31U ||
      (own_memory ? bytes > std::min(*own_memory, memory_budget) : 2 * bytes > memory_budget))
    throw OutOfMemory("not enough memory for the terrain, whose tables take " +
                      std::to_string(bytes / 1'000'000) + " MB");
  storage.set_capacity(kGroundTable, low_word(words), 0);
  for (const auto& [table, first] : firsts) storage.upload(plan.layout.ground, first, *table);
  for (size_t i = 0; i < model.tables.size(); ++i) {
    const TableLayout& columns = plan.layout.world.tables[i];
    const auto table = [&](uint32_t w) { return setups[w].ground->tables[i].get(); };
    upload_by_world(columns.first, [&](uint32_t w) { return firsts.at(table(w)) + 1; });
    upload_by_world(columns.size, [&](uint32_t w) { return low_word(table(w)->size()); });
  }
}

void Machine::upload_clocks() {
  const WorldLayout& columns = plan.layout.world;
  upload_by_world(columns.tick, [&](uint32_t w) { return clocks[w].tick; });
  upload_by_world(columns.day, [&](uint32_t w) { return clocks[w].day; });
  upload_by_world(columns.since_dawn, [&](uint32_t w) { return clocks[w].since_dawn; });
}

void Machine::upload_ledgers(KindId kind) {
  const KindLayout& own = plan.layout.kinds[kind];
  const Herd& herd = herds[kind];
  upload_by_world(own.next_id, [&](uint32_t w) { return herd.ledgers[w].next_id; });
  upload_by_world(own.next_rank, [&](uint32_t w) { return herd.ledgers[w].next_rank; });
  upload_by_world(own.end_row, [&](uint32_t w) { return herd.ledgers[w].end_row; });
  for (const ColumnId count : {own.size, own.settled}) storage.upload(count, 0, {&herd.rows, 1});
}

void Machine::upload_rosters() {
  for (KindId kind = 0; kind < herds.size(); ++kind) {
    const Roster& roster = model.kinds[kind].roster;
    const KindLayout& own = plan.layout.kinds[kind];
    make_room(kind, roster.rows, kRosterTable, roster.rows, storage.capacity(kRosterTable));
    for (const auto& [field, values] : roster_columns(model.kinds[kind])) {
      storage.upload(own.roster.at(own.by_role.at(field)), 0, values);
    }
  }
}

Rows Machine::rows_of(KindId kind, Rows in_worlds) const {
  const Herd& herd = herds[kind];
  return {in_worlds.begin == 0 ? 0 : herd.ledgers[in_worlds.begin - 1].end_row,
          in_worlds.end == worlds() ? herd.rows : herd.ledgers[in_worlds.end - 1].end_row};
}

Extent Machine::extent_of(const Domain& domain, Rows in_worlds) const {
  const TableId table = domain.table;
  if (table == kWorldTable) return {in_worlds};
  if (table == kBidTable) return {{0, most_bids}, nullptr, storage[domain.size]};
  if (table < kBidTable) return {{0, storage.capacity(table)}};

  const KindId kind = Layout::kind_of(table);
  const KindLayout& own = plan.layout.kinds[kind];
  const Herd& herd = herds[kind];
  const uint32_t* size = storage[plan.layout.sizes[table]];
  if (table == own.cells) return {{0, herd.grid.cells() * worlds() + 1}};
  if (table == own.requests)
    return {{0, std::min(herd.asked, storage.capacity(table))}, nullptr, size};
  if (table == own.queue) return {{0, herd.asked}, nullptr, size};
  if (table != own.agents) return {{0, storage.capacity(table)}};
  if (domain.part == Domain::Part::Probes) return {{0, kProbes}};
  if (domain.part == Domain::Part::Newborn)
    return {{herd.rows - herd.born, herd.rows}, storage[own.settled], size};
  return {rows_of(kind, in_worlds), nullptr, in_worlds.size() == worlds() ? size : nullptr};
}

Arguments Machine::arguments_for(KindId kind) const {
  const Grid& grid = herds[kind].grid;
  return {{grid.lines, grid.columns, grid.cells() * worlds(), grid.even}};
}

bool Machine::holds(Guard guard) const {
  using enum Guard::If;
  if (guard.condition == Always) return true;
  const Herd& herd = herds[guard.kind];
  switch (guard.condition) {
    case Always:
    case Bearing: break;
    case Eventful: return herd.is_eventful;
    case Rationing: return herd.born != 0 && herd.born != herd.asked;
    case Sorting: return herd.unsorted;
    case SortingEvenly: return herd.unsorted && herd.grid.even;
    case SortingUnevenly: return herd.unsorted && !herd.grid.even;
    case Probing: return herd.unsorted && is_probed(*this, guard.kind);
  }
  return herd.born != 0;
}

void Machine::run(const Stage& stage, Rows in_worlds) {
  if (stage.steps.empty()) return;
  if (HostTarget* host = target->as_host()) {
    run_steps(*this, *host, stage, in_worlds);
  } else {
    run_schedule(*this, *target->as_device(), stage, in_worlds);
  }
  for (const KindId kind : stage.moves) {
    if (plan.commits[kind].spatial) herds[kind].unsorted = true;
  }
}

// Or whether a world fits would depend on the steps by which its tables grew, and one that was
// reached by ticking might not load.
void Machine::give_up_slack() {
  for (const KindLayout& kind : plan.layout.kinds) {
    for (const TableId table : {kind.agents, kind.requests, kind.reports.table}) {
      const uint32_t rows = low_word(rows_wanted_[table]);
      if (rows_wanted_[table] < storage.capacity(table)) storage.set_capacity(table, rows, rows);
    }
  }
}

void Machine::make_room(KindId kind, uint64_t count, TableId table, uint64_t rows, uint32_t keep) {
  rows_wanted_[table] = rows;
  if (rows <= storage.capacity(table)) return;
  uint64_t on_host = 0;
  for (KindId each = 0; each < herds.size(); ++each) {
    on_host += bytes_to_export(plan.layout.kinds[each], each == kind ? count : herds[each].rows);
  }
  const std::string& name = model.kinds[kind].name;
  require_room(name, count, on_host, memory_budget);

  const std::optional<uint64_t> own_memory = target->own_memory();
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
