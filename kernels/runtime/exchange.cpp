#include "kernels/runtime/exchange.h"

#include <algorithm>
#include <functional>

#include "kernels/runtime/commit.h"
#include "model/radix_sort.h"

namespace droves::kernels {
namespace {

using Words = std::vector<uint32_t>;

/// With one wait for them all. A missing column stays empty.
std::vector<Words> download(EngineState& state, std::span<const ColumnId> columns, Rows rows) {
  std::vector<Words> values(columns.size());
  std::vector<Download> downloads;
  for (size_t i = 0; i < columns.size(); ++i) {
    if (columns[i] == kNoColumn) continue;
    values[i].resize(rows.size());
    downloads.push_back({state.storage.at(columns[i], rows.begin), values[i]});
  }
  if (!downloads.empty()) state.device->download(downloads);
  return values;
}

/// The ids of one kind's rows in one world.
struct RowIds {
  RowIds(EngineState& state, uint32_t world, KindId kind)
      : RowIds(state, kind, state.rows_of(kind, {world, world + 1})) {}
  RowIds(EngineState& state, KindId kind, Rows some) : rows(some) {
    const LongColumns id = state.layout.kinds[kind].id;
    halves = download(state, std::array{id.low, id.high}, rows);
  }

  uint64_t id(uint32_t nth) const {
    return join_words(halves[0][nth], halves[1].empty() ? 0 : halves[1][nth]);
  }
  Reference reference(uint32_t ref) const { return ref == 0 ? 0 : id(ref - 1 - rows.begin) + 1; }

  /// Downloads columns in id order, and lists the ids.
  std::vector<Words> by_id(EngineState& state, std::span<const ColumnId> columns,
                           std::vector<uint64_t>& ids) const {
    std::vector<uint64_t> by_row(rows.size());
    for (uint32_t nth = 0; nth < by_row.size(); ++nth) by_row[nth] = id(nth);
    RadixSort sort;
    const std::span<const uint32_t> order = sort.order_of(by_row);
    ids.resize(order.size());
    std::ranges::transform(order, ids.begin(), [&](uint32_t nth) { return by_row[nth]; });

    std::vector<Words> values = download(state, columns, rows);
    Words sorted(order.size());
    for (Words& column : values) {
      if (column.empty()) continue;
      std::ranges::transform(order, sorted.begin(), [&](uint32_t nth) { return column[nth]; });
      column.swap(sorted);
    }
    return values;
  }

  Rows rows;
  std::vector<Words> halves;
};

/// The agent that a ref into a kind stands for.
using Resolve = std::function<Reference(KindId, uint32_t)>;

/// Fills in the fields that have no columns, and turns the refs of links into references.
void complete(const Kind& kind, const KindLayout& own, const Resolve& resolve,
              Population& population) {
  for (size_t i = 0; i < own.fields.size(); ++i) {
    if (own.columns[i] == kNoColumn) population.columns[i].resize(population.ids.size());
    if (own.fields[i].role != Role::LinkHigh) continue;
    const KindId of = kind.links[own.fields[i].index].of;
    for (size_t agent = 0; agent < population.ids.size(); ++agent) {
      const Reference linked = resolve(of, population.columns[i - 1][agent]);
      population.columns[i - 1][agent] = low_word(linked);
      population.columns[i][agent] = high_word(linked);
    }
  }
}

/// The senses of an agent without a turn were not taken, so their columns may hold anything.
void blank_unused_senses(const KindLayout& own, Population& population) {
  const Words& turns = population.columns[field_for(own.fields, Role::HasTurn)];
  for (size_t i = 0; i < own.fields.size(); ++i) {
    if (!is_sense_field(own.fields[i].role)) continue;
    for (size_t agent = 0; agent < turns.size(); ++agent)
      population.columns[i][agent] *= turns[agent] != 0 ? 1 : 0;
  }
}

/// `columns` are the refs and the best parts of each sense, which its parts share.
std::vector<std::vector<Reference>> hits_of(const Kind& kind, const KindLayout& own,
                                            const Resolve& resolve,
                                            std::span<const Words> columns) {
  std::vector<std::vector<Reference>> hits(own.hits.size());
  for (size_t sense = 0; sense < hits.size(); ++sense) {
    const uint32_t part = own.hits[sense].part;
    if (sense != 0 && part == 0) columns = columns.subspan(2);
    for (size_t agent = 0; agent < columns[0].size(); ++agent) {
      const bool is_its_own = columns[1].empty() || columns[1][agent] == part;
      hits[sense].push_back(is_its_own ? resolve(kind.senses[sense].of, columns[0][agent]) : 0);
    }
  }
  return hits;
}

Population population_of(EngineState& state, uint32_t world, KindId kind, const RowIds& agents,
                         const Resolve& resolve) {
  const Kind& declared = state.model.kinds[kind];
  const KindLayout& own = state.layout.kinds[kind];
  if (declared.grid) state.catch_up_ages();
  std::vector<ColumnId> wanted = own.columns;
  for (size_t i = 0; i < wanted.size(); ++i) {
    if (own.fields[i].span == Field::Span::MidTick && !state.sensed) wanted[i] = kNoColumn;
  }
  wanted.push_back(own.target);
  for (const HitLayout& hit : state.sensed ? own.hits : std::vector<HitLayout>()) {
    if (hit.part == 0) wanted.insert(wanted.end(), {hit.ref, hit.hit_part});
  }

  Population population;
  population.next_id = state.kinds[kind].counters[world].next_id;
  population.refused = state.kinds[kind].counters[world].refused;
  population.columns = agents.by_id(state, wanted, population.ids);
  complete(declared, own, resolve, population);
  if (declared.every) blank_unused_senses(own, population);
  const std::span<const Words> refs = std::span(population.columns).subspan(own.columns.size());
  if (own.target != kNoColumn) {
    const TargetKinds kinds(declared, own.fields, population);
    for (size_t agent = 0; agent < refs[0].size(); ++agent) {
      const std::optional<KindId> of = kinds[agent];
      population.targets.push_back(of ? resolve(*of, refs[0][agent]) : 0);
    }
  }
  if (state.sensed) population.hits = hits_of(declared, own, resolve, refs.subspan(1));
  population.columns.resize(own.columns.size());
  return population;
}

/// While the rows are still in id order. 0 for one that is gone.
uint32_t ref_to(const EngineState& state, const WorldState& saved, uint32_t world, KindId kind,
                Reference agent) {
  const std::optional<size_t> row =
      agent != 0 ? row_in(saved.kinds[kind], agent - 1) : std::nullopt;
  return row ? state.rows_of(kind, {world, world + 1}).begin + static_cast<uint32_t>(*row) + 1 : 0;
}

void lay_out_rows(EngineState& state, std::span<const WorldState> saved_states, KindId kind) {
  KindTable& kind_table = state.kinds[kind];
  uint64_t rows = 0;
  for (size_t world = 0; world < saved_states.size(); ++world) {
    const Population& population = saved_states[world].kinds[kind];
    const uint64_t next_rank =
        state.layout.options.long_ids ? population.ids.size() : population.next_id;
    rows += population.ids.size();
    kind_table.counters[world] = {population.next_id, low_word(next_rank), population.refused,
                                  low_word(rows)};
  }
  state.make_room(kind, rows, state.layout.kinds[kind].agents, rows, 0);
  kind_table.rows = low_word(rows);
  state.upload_counters(kind);
}

void upload_population(EngineState& state, const WorldState& saved, uint32_t world, KindId kind) {
  const KindLayout& own = state.layout.kinds[kind];
  const Population& population = saved.kinds[kind];
  const Rows rows = state.rows_of(kind, {world, world + 1});
  const auto upload = [&](ColumnId column, auto value_of) {
    if (column == kNoColumn) return;
    Words values(rows.size());
    for (uint32_t agent = 0; agent < values.size(); ++agent) values[agent] = value_of(agent);
    state.storage.upload(column, rows.begin, values);
  };
  const Kind& declared = state.model.kinds[kind];
  for (size_t i = 0; i < own.columns.size(); ++i) {
    if (own.columns[i] == kNoColumn) continue;
    if (own.fields[i].role == Role::Link) {
      const KindId of = declared.links[own.fields[i].index].of;
      upload(own.columns[i], [&](uint32_t agent) {
        return ref_to(state, saved, world, of, linked_in(population, i, agent));
      });
    } else if (population.columns[i].empty()) {
      state.storage.fill(own.columns[i], rows);
    } else {
      state.storage.upload(own.columns[i], rows.begin, population.columns[i]);
    }
  }
  for (const ColumnId column : {own.newborn, own.period, own.former, own.changed_at}) {
    if (column != kNoColumn) state.storage.fill(column, rows);
  }
  if (own.rank != own.id.low) upload(own.rank, [](uint32_t agent) { return agent; });
  upload(own.id.low, [&](uint32_t agent) { return low_word(population.ids[agent]); });
  upload(own.id.high, [&](uint32_t agent) { return high_word(population.ids[agent]); });
  upload(own.world, [&](uint32_t) { return world + 1; });
  const TargetKinds kinds(declared, own.fields, population);
  upload(own.target, [&](uint32_t agent) {
    const std::optional<KindId> of = kinds[agent];
    return of && !population.targets.empty()
               ? ref_to(state, saved, world, *of, population.targets[agent])
               : 0;
  });
}

void mark_cells_seen(EngineState& state) {
  for (size_t i = 0; i < state.layout.cell_inputs.size(); ++i) {
    const auto [grid, slot] = state.model.map_inputs.cells[i];
    if (const ColumnId seen = state.layout.cell_inputs[i].seen; seen != kNoColumn)
      state.device->copy(state.storage[state.layout.kinds[grid].columns[slot]], state.storage[seen],
                         state.kinds[grid].rows);
  }
}

}  // namespace

std::vector<double> download_wide(EngineState& state, Rows worlds,
                                  std::span<const LongColumns> columns) {
  std::vector<ColumnId> wanted;
  for (const LongColumns pair : columns) wanted.insert(wanted.end(), {pair.low, pair.high});
  const std::vector<Words> halves = download(state, wanted, worlds);
  std::vector<double> values;
  values.reserve(worlds.size() * columns.size());
  for (uint32_t world = 0; world < worlds.size(); ++world) {
    for (size_t i = 0; i < columns.size(); ++i)
      values.push_back(words::wide(halves[2 * i][world], halves[2 * i + 1][world]));
  }
  return values;
}

WorldState state_of(EngineState& state, uint32_t world) {
  WorldState saved{state.setups[world],
                   state.clocks[world],
                   download_wide(state, {world, world + 1}, state.layout.world.vars),
                   {}};
  std::vector<RowIds> row_ids;
  for (KindId kind = 0; kind < state.kinds.size(); ++kind) row_ids.emplace_back(state, world, kind);
  const Resolve resolve = [&](KindId of, uint32_t ref) { return row_ids[of].reference(ref); };
  for (KindId kind = 0; kind < state.kinds.size(); ++kind)
    saved.kinds.push_back(population_of(state, world, kind, row_ids[kind], resolve));
  return saved;
}

Population agent_of(EngineState& state, uint32_t world, KindId kind, uint64_t id) {
  const std::optional<uint32_t> row = row_of(state, world, kind, id);
  const RowIds agent(state, kind, row ? Rows{*row, *row + 1} : Rows{});
  return population_of(state, world, kind, agent, [&](KindId of, uint32_t ref) -> Reference {
    return ref != 0 ? RowIds(state, of, Rows{ref - 1, ref}).id(0) + 1 : 0;
  });
}

void restore(EngineState& state, std::span<const WorldState> saved_states) {
  for (size_t world = 0; world < saved_states.size(); ++world)
    state.clocks[world] = saved_states[world].clock;
  const WorldLayout& columns = state.layout.world;
  state.upload_by_world(columns.tick, [&](uint32_t w) { return state.clocks[w].tick; });
  state.upload_by_world(columns.day, [&](uint32_t w) { return state.clocks[w].day; });
  state.upload_by_world(columns.since_dawn, [&](uint32_t w) { return state.clocks[w].since_dawn; });
  for (size_t var = 0; var < state.model.world.vars.size(); ++var) {
    state.upload_by_world(columns.vars[var], [&](uint32_t world) {
      return bit_cast<uint64_t>(saved_states[world].vars[var]);
    });
  }
  for (KindId kind = 0; kind < state.kinds.size(); ++kind) lay_out_rows(state, saved_states, kind);
  for (KindId kind = 0; kind < state.kinds.size(); ++kind) {
    for (uint32_t world = 0; world < saved_states.size(); ++world)
      upload_population(state, saved_states[world], world, kind);
  }
  for (uint32_t world = 0; !state.model.map_inputs.is_empty() && world < saved_states.size();
       ++world)
    state.maps->set(world, map_values_of(state.model, saved_states[world]));
  mark_cells_seen(state);
  sort_unsorted(state);
  make_room_for_requests(state);
}

void read_map_inputs(EngineState& state) {
  const MapInputs& inputs = state.model.map_inputs;
  for (uint32_t world = 0; !inputs.is_empty() && world < state.worlds(); ++world) {
    MapValues values = blank_map_values(state.model, state.setups[world]);
    const std::vector<double> vars =
        download_wide(state, {world, world + 1}, state.layout.world.vars);
    for (size_t i = 0; i < inputs.vars.size(); ++i)
      values.vars[i] = static_cast<float>(vars[inputs.vars[i]]);
    for (size_t i = 0; i < inputs.cells.size(); ++i) {
      const auto [grid, slot] = inputs.cells[i];
      if (state.kinds[grid].rows != 0)
        values.cells[i] = frame_of(state, world, grid, {&state.layout.kinds[grid].columns[slot], 1})
                              .columns.front();
    }
    state.maps->set(world, values);
  }
  mark_cells_seen(state);
}

Frame frame_of(EngineState& state, uint32_t world, KindId kind, std::span<const ColumnId> columns) {
  Frame frame;
  for (Words& column : RowIds(state, world, kind).by_id(state, columns, frame.ids)) {
    std::vector<float>& values = frame.columns.emplace_back(column.size());
    std::ranges::transform(column, values.begin(), [](uint32_t bits) { return from_bits(bits); });
    column = Words();
  }
  return frame;
}

}  // namespace droves::kernels
