#include "kernels/machine.h"

#include <algorithm>
#include <map>
#include <utility>

#include "kernels/bytecode/memory_ops.h"
#include "kernels/sensing.h"
#include "model/limits.h"

namespace droves::kernels {
namespace {

/// What a `WorldState` of these agents takes, with the work of putting it in order.
uint64_t bytes_to_export(const KindLayout& kind, uint64_t count) {
  return count * (kind.lasting.size() * sizeof(uint32_t) + 4 * sizeof(uint64_t));
}

}  // namespace

Machine::Machine(const Model& for_model, std::unique_ptr<Target> on_target,
                 std::vector<Setup> of_worlds, Shape shape, uint64_t budget)
    : model(for_model),
      target(std::move(on_target)),
      setups(std::move(of_worlds)),
      clocks(setups.size()),
      memory_budget(budget),
      plan(model,
           {setups.size() > 1, shape.long_ids, shape.orders, shape.books, std::move(shape.watch)}),
      storage(plan.layout, *target),
      herds(model.kinds.size()),
      spent(model.events.size()) {
  if (setups.empty() || setups.size() > limits::kWorlds) {
    throw InputError({},
                     "a simulation holds from 1 to " + std::to_string(limits::kWorlds) + " worlds");
  }
  storage.set_capacity(kStatusTable, 1, 0);
  storage.set_capacity(kWorldTable, worlds(), 0);
  storage.adopt_new_columns();
  storage.fill(kStatusColumn, {0, 1});
  storage.fill(plan.layout.world.warnings, all_worlds(), 0xff);
  storage.fill(plan.layout.world.day_ends, all_worlds());
  if (shape.books) storage.fill(plan.layout.world.books, all_worlds());
  for (const LongColumns var : plan.layout.world.vars) {
    upload_by_world(var, [](uint32_t) { return uint64_t{0}; });
  }
  for (KindId kind = 0; kind < herds.size(); ++kind) {
    herds[kind].ledgers.resize(worlds());
    herds[kind].unsorted = true;
    storage.fill(plan.layout.kinds[kind].asked, all_worlds());
    storage.fill(plan.layout.kinds[kind].end_row, all_worlds());
    for (const ColumnId toil : plan.layout.kinds[kind].toils) storage.fill(toil, {0, 1});
  }
  upload_setups();
  upload_tables();
  upload_clocks();
}

void Machine::upload_setups() {
  const WorldLayout& columns = plan.layout.world;
  upload_by_world(columns.spread_seed,
                  [&](uint32_t w) { return draws::spread_seed(setups[w].seed); });
  upload_by_world(columns.width, [&](uint32_t w) { return to_bits(setups[w].width); });
  upload_by_world(columns.height, [&](uint32_t w) { return to_bits(setups[w].height); });
  upload_by_world(columns.day_length, [&](uint32_t w) { return setups[w].day_length; });
  for (size_t i = 0; i < columns.params.size(); ++i) {
    upload_by_world(columns.params[i], [&](uint32_t w) { return to_bits(setups[w].params[i]); });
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

void Machine::upload_rosters() {
  for (KindId kind = 0; kind < herds.size(); ++kind) {
    const Roster& roster = model.kinds[kind].roster;
    const KindLayout& own = plan.layout.kinds[kind];
    make_room(kind, roster.rows, kRosterTable, roster.rows, storage.capacity(kRosterTable));
    for (const auto& [field, values] : roster_columns(roster)) {
      storage.upload(own.roster.at(own.by_role.at(field)), 0, values);
    }
  }
}

Rows Machine::rows_of(KindId kind, Rows in_worlds) const {
  const Herd& herd = herds[kind];
  return {in_worlds.begin == 0 ? 0 : herd.ledgers[in_worlds.begin - 1].end_row,
          in_worlds.end == worlds() ? herd.rows : herd.ledgers[in_worlds.end - 1].end_row};
}

Rows Machine::rows_in(TableId table, Rows in_worlds) const {
  return table == kWorldTable ? in_worlds : rows_of(Layout::kind_of(table), in_worlds);
}

void Machine::run(const Stage& stage, Rows in_worlds) {
  const auto rows_of_column = [&](ColumnId column) {
    return rows_in(plan.layout.columns[column].table, in_worlds);
  };
  for (const Step& step : stage.steps) {
    if (const auto* each = std::get_if<Run>(&step)) {
      run(each->program, rows_in(each->table, in_worlds));
    } else if (const auto* fill = std::get_if<Fill>(&step)) {
      storage.fill(fill->column, rows_of_column(fill->column), fill->byte);
    } else if (const auto* copy = std::get_if<Copy>(&step)) {
      if (copy->is_draft && in_worlds.size() == worlds()) {
        storage.swap(copy->from, copy->to);
        continue;
      }
      const Rows rows = rows_of_column(copy->from);
      target->copy(storage.at(copy->from, rows.begin), storage.at(copy->to, rows.begin),
                   rows.size());
    } else if (const auto* planning = std::get_if<Planning>(&step)) {
      target->plan(planning->job, storage.columns(), herds[planning->kind].rows);
    } else if (const auto* walking = std::get_if<Walking>(&step)) {
      WalkJob job = walking->job;
      for (uint32_t i = 0; i < job.body_kinds; ++i)
        job.bodies[i].grid = herds[walking->others[i]].grid;
      target->walk(job, storage.columns(), herds[walking->kind].rows);
    } else if (const auto* lottery = std::get_if<Lottery>(&step)) {
      hold(*lottery);
    } else {
      take_senses(*this, std::get<Scan>(step));
    }
  }
  for (const KindId kind : stage.moves) {
    if (plan.commits[kind].spatial) herds[kind].unsorted = true;
  }
}

void Machine::hold(const Lottery& lottery) {
  static_assert(kBidsCounter == 0);
  const uint32_t bids = storage.download(kStatusColumn, {0, 1}).front();
  if (bids == 0) return;
  target->fill(storage[kStatusColumn], kLongWords, 0);
  const BidLayout& line = plan.layout.bids;
  // By who bids, then by pool and lot: the second sort keeps the order of the first among ties.
  for (const Program* next : {&lottery.key_by_pool, &lottery.fetch_terms}) {
    target->sort_pairs(longs(storage[line.keys]), longs(storage[line.bidders]), bids);
    run(*next, {0, bids});
  }
  target->grant({longs(storage[line.keys]), storage[line.amounts], longs(storage[line.bases]),
                 storage[line.bounds], storage[line.bags[0]], storage[line.bags[1]],
                 storage[line.bags[2]], storage[line.granted], bids});
  run(lottery.answer, {0, bids});
}

void Machine::make_room(KindId kind, uint64_t count, TableId table, uint64_t rows, uint32_t keep) {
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
  constexpr uint64_t kMostRows = 0xffffffffU;
  const uint64_t roomy = std::min(rows + rows / 4 + 16, kMostRows);
  const uint64_t capacity = needed(roomy) <= budget ? roomy : rows;
  require_room(name, rows > kMostRows ? rows : count, needed(rows), budget);
  storage.set_capacity(table, static_cast<uint32_t>(capacity), keep);
  ++growths;
}

}  // namespace droves::kernels
