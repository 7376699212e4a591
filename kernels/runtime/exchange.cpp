#include "kernels/runtime/exchange.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "kernels/runtime/births.h"
#include "kernels/runtime/commit.h"
#include "kernels/runtime/live.h"

namespace droves::kernels {
namespace {

using Words = std::vector<uint32_t>;

/// With one wait for them all. A missing column stays empty.
std::vector<Words> download(Machine& machine, std::span<const ColumnId> columns, Rows rows) {
  std::vector<Words> values(columns.size());
  std::vector<Download> downloads;
  for (size_t i = 0; i < columns.size(); ++i) {
    if (columns[i] == kNoColumn) continue;
    values[i].resize(rows.size());
    downloads.push_back({machine.storage.at(columns[i], rows.begin), values[i]});
  }
  if (!downloads.empty()) machine.target->download(downloads);
  return values;
}

/// The ids of one kind's rows in one world.
struct Roll {
  Roll(Machine& machine, uint32_t world, KindId kind)
      : Roll(machine, kind, machine.rows_of(kind, {world, world + 1})) {}
  Roll(Machine& machine, KindId kind, Rows some) : rows(some) {
    const LongColumns id = machine.plan.layout.kinds[kind].id;
    halves = download(machine, std::array{id.low, id.high}, rows);
  }

  uint64_t id(uint32_t nth) const {
    return join_words(halves[0][nth], halves[1].empty() ? 0 : halves[1][nth]);
  }
  Reference reference(uint32_t ref) const { return ref == 0 ? 0 : id(ref - 1 - rows.begin) + 1; }

  /// Downloads columns in id order, and lists the ids.
  std::vector<Words> by_id(Machine& machine, std::span<const ColumnId> columns,
                           std::vector<uint64_t>& ids) const {
    Words order(rows.size());
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(), [&](uint32_t a, uint32_t b) { return id(a) < id(b); });
    ids.resize(order.size());
    std::transform(order.begin(), order.end(), ids.begin(), [&](uint32_t nth) { return id(nth); });

    std::vector<Words> values = download(machine, columns, rows);
    Words sorted(order.size());
    for (Words& column : values) {
      if (column.empty()) continue;
      std::transform(order.begin(), order.end(), sorted.begin(),
                     [&](uint32_t nth) { return column[nth]; });
      column.swap(sorted);
    }
    return values;
  }

  Rows rows;
  std::vector<Words> halves;
};

std::vector<Roll> rolls_of(Machine& machine, uint32_t world) {
  std::vector<Roll> rolls;
  rolls.reserve(machine.herds.size());
  for (KindId kind = 0; kind < machine.herds.size(); ++kind)
    rolls.emplace_back(machine, world, kind);
  return rolls;
}

/// The agent that a ref into a kind stands for.
using Resolve = std::function<Reference(KindId, uint32_t)>;

/// Fills in the fields that have no columns, and turns the refs of links into references.
void complete(const Kind& kind, const KindLayout& own, const Resolve& resolve,
              Population& population) {
  for (size_t i = 0; i < own.fields.size(); ++i) {
    if (own.columns[i] == kNoColumn) population.columns[i].resize(population.ids.size());
    if (own.fields[i].role != Field::Role::LinkHigh) continue;
    const KindId of = kind.links[own.fields[i].index].of;
    for (size_t agent = 0; agent < population.ids.size(); ++agent) {
      const Reference linked = resolve(of, population.columns[i - 1][agent]);
      population.columns[i - 1][agent] = low_word(linked);
      population.columns[i][agent] = high_word(linked);
    }
  }
}

/// `columns` are the refs and the finders of each sense, which its parts share.
std::vector<std::vector<Reference>> finds_of(const Kind& kind, const KindLayout& own,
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

Population population_of(Machine& machine, uint32_t world, KindId kind, const Roll& agents,
                         const Resolve& resolve) {
  const Kind& declared = machine.model.kinds[kind];
  const KindLayout& own = machine.plan.layout.kinds[kind];
  std::vector<ColumnId> wanted = own.columns;
  for (size_t i = 0; i < wanted.size(); ++i) {
    if (own.fields[i].span == Field::Span::MidTick && !machine.sensed) wanted[i] = kNoColumn;
  }
  wanted.push_back(own.target);
  for (const FindLayout& find : machine.sensed ? own.hits : std::vector<FindLayout>()) {
    if (find.part == 0) wanted.insert(wanted.end(), {find.ref, find.finder});
  }

  Population population;
  population.next_id = machine.herds[kind].ledgers[world].next_id;
  population.refused = machine.herds[kind].ledgers[world].refused;
  population.columns = agents.by_id(machine, wanted, population.ids);
  complete(declared, own, resolve, population);
  const std::span<const Words> refs = std::span(population.columns).subspan(own.columns.size());
  if (own.target != kNoColumn) {
    const TargetKinds kinds(declared, own.fields, population);
    for (size_t agent = 0; agent < refs[0].size(); ++agent) {
      const std::optional<KindId> of = kinds[agent];
      population.targets.push_back(of ? resolve(*of, refs[0][agent]) : 0);
    }
  }
  if (machine.sensed) population.hits = finds_of(declared, own, resolve, refs.subspan(1));
  population.columns.resize(own.columns.size());
  return population;
}

/// While the rows are still in id order. 0 for one that is gone.
uint32_t ref_to(const Machine& machine, const WorldState& state, uint32_t world, KindId kind,
                Reference agent) {
  const std::optional<size_t> row =
      agent != 0 ? row_in(state.kinds[kind], agent - 1) : std::nullopt;
  return row ? machine.rows_of(kind, {world, world + 1}).begin + static_cast<uint32_t>(*row) + 1
             : 0;
}

void lay_out_rows(Machine& machine, std::span<const WorldState> states, KindId kind) {
  Herd& herd = machine.herds[kind];
  uint64_t rows = 0;
  for (size_t world = 0; world < states.size(); ++world) {
    const Population& population = states[world].kinds[kind];
    const uint64_t next_rank =
        machine.plan.layout.shape.long_ids ? population.ids.size() : population.next_id;
    rows += population.ids.size();
    herd.ledgers[world] = {population.next_id, low_word(next_rank), population.refused,
                           low_word(rows)};
  }
  machine.make_room(kind, rows, machine.plan.layout.kinds[kind].agents, rows, 0);
  herd.rows = low_word(rows);
  machine.upload_ledgers(kind);
}

void upload_population(Machine& machine, const WorldState& state, uint32_t world, KindId kind) {
  const KindLayout& own = machine.plan.layout.kinds[kind];
  const Population& population = state.kinds[kind];
  const Rows rows = machine.rows_of(kind, {world, world + 1});
  const auto upload = [&](ColumnId column, auto value_of) {
    if (column == kNoColumn) return;
    Words values(rows.size());
    for (uint32_t agent = 0; agent < values.size(); ++agent) values[agent] = value_of(agent);
    machine.storage.upload(column, rows.begin, values);
  };
  const Kind& declared = machine.model.kinds[kind];
  for (size_t i = 0; i < own.columns.size(); ++i) {
    if (own.columns[i] == kNoColumn) continue;
    if (own.fields[i].role == Field::Role::Link) {
      const KindId of = declared.links[own.fields[i].index].of;
      upload(own.columns[i], [&](uint32_t agent) {
        return ref_to(machine, state, world, of, linked_in(population, i, agent));
      });
    } else if (population.columns[i].empty()) {
      machine.storage.fill(own.columns[i], rows);
    } else {
      machine.storage.upload(own.columns[i], rows.begin, population.columns[i]);
    }
  }
  for (const ColumnId column : {own.newborn, own.former, own.changed_at, own.memo[0], own.memo[1],
                                own.memo[2], own.memo[3]}) {
    if (column != kNoColumn) machine.storage.fill(column, rows);
  }
  if (own.rank != own.id.low) upload(own.rank, [](uint32_t agent) { return agent; });
  upload(own.id.low, [&](uint32_t agent) { return low_word(population.ids[agent]); });
  upload(own.id.high, [&](uint32_t agent) { return high_word(population.ids[agent]); });
  upload(own.world, [&](uint32_t) { return world + 1; });
  const TargetKinds kinds(declared, own.fields, population);
  upload(own.target, [&](uint32_t agent) {
    const std::optional<KindId> of = kinds[agent];
    return of && !population.targets.empty()
               ? ref_to(machine, state, world, *of, population.targets[agent])
               : 0;
  });
}

}  // namespace

std::vector<double> download_wide(Machine& machine, Rows worlds,
                                  std::span<const LongColumns> columns) {
  std::vector<ColumnId> wanted;
  for (const LongColumns pair : columns) wanted.insert(wanted.end(), {pair.low, pair.high});
  const std::vector<Words> halves = download(machine, wanted, worlds);
  std::vector<double> values;
  values.reserve(worlds.size() * columns.size());
  for (uint32_t world = 0; world < worlds.size(); ++world) {
    for (size_t i = 0; i < columns.size(); ++i)
      values.push_back(words::wide(halves[2 * i][world], halves[2 * i + 1][world]));
  }
  return values;
}

WorldState state_of(Machine& machine, uint32_t world) {
  WorldState state{machine.setups[world],
                   machine.clocks[world],
                   download_wide(machine, {world, world + 1}, machine.plan.layout.world.vars),
                   {}};
  const std::vector<Roll> rolls = rolls_of(machine, world);
  const Resolve resolve = [&](KindId of, uint32_t ref) { return rolls[of].reference(ref); };
  for (KindId kind = 0; kind < machine.herds.size(); ++kind)
    state.kinds.push_back(population_of(machine, world, kind, rolls[kind], resolve));
  return state;
}

Population agent_of(Machine& machine, uint32_t world, KindId kind, uint64_t id) {
  const std::optional<uint32_t> row = row_of(machine, world, kind, id);
  const Roll agent(machine, kind, row ? Rows{*row, *row + 1} : Rows{});
  return population_of(machine, world, kind, agent, [&](KindId of, uint32_t ref) -> Reference {
    return ref != 0 ? Roll(machine, of, Rows{ref - 1, ref}).id(0) + 1 : 0;
  });
}

void restore(Machine& machine, std::span<const WorldState> states) {
  for (size_t world = 0; world < states.size(); ++world)
    machine.clocks[world] = states[world].clock;
  machine.upload_clocks();
  for (size_t var = 0; var < machine.model.world.vars.size(); ++var) {
    machine.upload_by_world(machine.plan.layout.world.vars[var], [&](uint32_t world) {
      return bit_cast<uint64_t>(states[world].vars[var]);
    });
  }
  for (KindId kind = 0; kind < machine.herds.size(); ++kind) lay_out_rows(machine, states, kind);
  for (KindId kind = 0; kind < machine.herds.size(); ++kind) {
    for (uint32_t world = 0; world < states.size(); ++world)
      upload_population(machine, states[world], world, kind);
  }
  sort_unsorted(machine);
  make_room_for_requests(machine);
}

Frame frame_of(Machine& machine, uint32_t world, KindId kind, std::span<const ColumnId> columns) {
  Frame frame;
  for (Words& column : Roll(machine, world, kind).by_id(machine, columns, frame.ids)) {
    std::vector<float>& values = frame.columns.emplace_back(column.size());
    std::transform(column.begin(), column.end(), values.begin(),
                   [](uint32_t bits) { return from_bits(bits); });
    column = Words();
  }
  return frame;
}

}  // namespace droves::kernels
