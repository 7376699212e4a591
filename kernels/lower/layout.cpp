#include "kernels/lower/layout.h"

#include <algorithm>
#include <utility>

#include "kernels/bytecode/memory_ops.h"
#include "kernels/device/grants.h"
#include "model/statements.h"

namespace droves::kernels {
namespace {

LongColumns add_long(Layout& layout, TableId table) {
  return {layout.add(table), layout.add(table)};
}

LongColumns add_long_counter(Layout& layout, TableId table) {
  return {layout.add_counter(table), layout.add_counter(table)};
}

void add_world(const Model& model, Layout& layout) {
  WorldLayout& world = layout.world;
  for (ColumnId* column :
       {&world.tick, &world.day, &world.since_dawn, &world.due, &world.day_ends}) {
    *column = layout.add_counter(kWorldTable);
  }
  for (ColumnId* column : {&world.width, &world.height, &world.day_length})
    *column = layout.add(kWorldTable);
  world.spread_seed = add_long(layout, kWorldTable);
  world.warnings =
      layout.add(kWorldTable, kWarningWords * static_cast<uint32_t>(model.sites.size()));
  world.vars.resize(model.world.vars.size());
  world.metrics.resize(model.metrics.size());
  for (const Param& param : model.params) {
    world.params.push_back(
        {layout.add(kWorldTable), param.type.extended ? layout.add(kWorldTable) : kNoColumn});
  }
  for (LongColumns& var : world.vars) var = add_long_counter(layout, kWorldTable);
  for (LongColumns& metric : world.metrics) metric = add_long(layout, kWorldTable);
  for (const Aggregate& aggregate : model.aggregates) {
    constexpr uint32_t kBandWords = bands::kCount * kSumWords;
    world.aggregates.push_back(
        {layout.add(kWorldTable, kLongWords),
         layout.add(kWorldTable, is_extreme(aggregate) ? kLongWords : kBandWords),
         aggregate.reducer == Reducer::Deviation ? layout.add(kWorldTable, kBandWords) : kNoColumn,
         layout.add(kWorldTable, kLongWords)});
    if (aggregate.reducer != Reducer::Quantile) continue;
    AggregateLayout& quantile = world.aggregates.back();
    quantile.digits = layout.add(kWorldTable, kLongWords * kQuantileDigits);
    quantile.key = add_long(layout, kWorldTable);
    quantile.rank = layout.add(kWorldTable);
  }
  if (layout.options.activity_counts)
    world.activity_counts =
        layout.add_counter(kWorldTable, kLongWords * layout.activity_index.size());
}

bool is_stored(const Field& field, const LoweringOptions& options) {
  if (field.role == Role::Order || field.role == Role::Ordered) return options.orders;
  if (field.role == Role::MateId) return options.mate_ids || options.watch.lineage;
  return field.role != Role::LinkHigh;
}

void add_hits(const Kind& kind, Layout& layout, KindLayout& own) {
  const auto column_if = [&](bool needed) { return needed ? layout.add(own.agents) : kNoColumn; };
  for (uint32_t first = 0; first < kind.senses.size(); first += kind.senses[first].parts) {
    const Sense& sense = kind.senses[first];
    HitLayout hit{.ref = column_if(sense.picks),
                  .distance = own.column(Role::SenseDistance, first),
                  .hit_part = column_if(sense.parts > 1),
                  .squared = column_if(sense.parts > 1),
                  .score = column_if(sense.parts > 1 && sense.best),
                  .score_low = column_if(sense.parts > 1 && sense.best)};
    for (; hit.part < sense.parts; ++hit.part) own.hits.push_back(hit);
  }
}

void add_state(const Model& model, const Kind& kind, Layout& layout, KindLayout& own) {
  const auto lasting = [&] { return own.lasting.emplace_back(layout.add(own.agents)); };
  own.fields = fields_of(model, kind);
  for (const Field& field : own.fields) {
    if (!is_stored(field, layout.options)) {
      own.columns.push_back(kNoColumn);
      continue;
    }
    own.columns.push_back(field.span == Field::Span::MidTick ? layout.add(own.agents) : lasting());
    own.by_role[{field.role, field.index}] = own.columns.back();
  }
  own.rank = own.id.low = lasting();
  if (layout.options.long_ids) {
    own.id.high = lasting();
    own.rank = lasting();
  }
  if (layout.options.many_worlds) own.world = lasting();
  if (holds_targets(model, kind)) own.target = lasting();
  if (has_links(kind, Link::Type::Limited)) own.newborn = lasting();
  if (layout.options.activity_counts) {
    own.former = lasting();
    own.changed_at = lasting();
  }
  for (const auto& [field, values] : roster_columns(kind)) {
    own.roster[own.by_role.at(field)] = layout.add(kRosterTable);
  }
  add_hits(kind, layout, own);
  if (kind.every && !kind.actions.empty()) own.goes_on = layout.add(own.agents);
  if (kind.every && goes_to_goals(kind)) own.walked = layout.add(own.agents);
  if (!kind.offers_seats) return;
  own.seats = layout.add(own.agents);
  own.held = layout.add(own.agents, kLongWords);
}

bool is_written(const Model& model, KindId grid, uint32_t slot) {
  bool is = false;
  const auto by = [&](std::optional<KindId> writer) {
    return [&, writer](const Statement& each) {
      const bool is_on_grid = each.type == Statement::Type::WriteAgent
                                  ? each.whose == grid
                                  : each.type == Statement::Type::Assign && writer == grid;
      is = is || (is_on_grid && each.may_write(slot));
    };
  };
  for (KindId id = 0; id < model.kinds.size(); ++id) {
    for_each_statement(model.kinds[id], by(id));
    for (const Action& action : model.kinds[id].actions) for_each_statement(action.claim, by(id));
    for (const Rule& rule : model.kinds[id].rules) for_each_statement(rule.claim, by(id));
  }
  for (const Event& event : model.events) {
    for (const Event::Call& call : event.calls) for_each_statement(call.body, by(call.kind));
  }
  return is;
}

void add_cell_inputs(const Model& model, KindId kind, Layout& layout, KindLayout& own) {
  for (size_t i = 0; i < layout.cell_inputs.size(); ++i) {
    const auto [grid, slot] = model.map_inputs.cells[i];
    if (grid != kind || !is_written(model, grid, slot)) continue;
    layout.cell_inputs[i] = {own.lasting.emplace_back(layout.add(own.agents)),
                             layout.add(own.agents, kLongWords), layout.add(own.agents),
                             layout.add_counter(kStatusTable)};
  }
}

/// Collision avoidance and the settling of a grid read the rows of a cell directly, and a batch
/// needs each world's rows together.
void add_index(const Kind& kind, Layout& layout, KindLayout& own) {
  if (!kind.every || kind.radius || kind.occupies || layout.options.on_gpu ||
      layout.options.many_worlds)
    return;
  own.by_cell = layout.add(own.agents);
  own.new_refs = layout.add(own.agents);
  own.period = own.lasting.emplace_back(layout.add(own.agents));
}

void add_sorting(Layout& layout, KindLayout& own) {
  if (!layout.options.on_gpu) own.cell = layout.add(own.agents);
  own.order = layout.add(own.agents);
  own.spares.resize(layout.options.on_gpu ? own.lasting.size() : kColumnsPerPermutation);
  for (ColumnId& spare : own.spares) spare = layout.add(own.agents);
  own.starts = layout.add(own.cells);
  if (layout.options.on_gpu) own.tally = layout.add(own.cells, 1, 0);
  for (ColumnId& edges : own.edges) edges = layout.add(own.strips);
  own.costs.resize(own.hits.size());
  for (ColumnId& cost : own.costs) cost = layout.add_counter(kStatusTable, kLongWords);
  for (ColumnId* column : {&own.size, &own.next_size, &own.crowding})
    *column = layout.add_counter(kStatusTable, kLongWords);
  own.settled = layout.add_counter(kStatusTable);
  layout.sizes[own.agents] = own.size;
  own.end_row = layout.add_counter(kWorldTable);
  own.deaths = layout.add_counter(kWorldTable, kLongWords);
}

void add_births(const Kind& kind, Layout& layout, KindLayout& own) {
  own.request_keys = layout.add(own.requests, kLongWords);
  own.request_values = layout.add(own.requests, kLongWords);
  own.request_order = layout.add(own.requests);
  own.request_firsts = layout.add(own.requests);
  own.requested = layout.add_counter(kStatusTable);
  layout.sizes[own.requests] = layout.add(kStatusTable);
  own.asked = layout.add_counter(kWorldTable, kLongWords);
  own.next_id = add_long_counter(layout, kWorldTable);
  own.next_rank = layout.add_counter(kWorldTable);
  own.first_id = add_long(layout, kWorldTable);
  if (layout.options.long_ids) own.first_rank = layout.add(kWorldTable);
  if (layout.options.many_worlds) own.first_granted = layout.add(kWorldTable);
  if (layout.options.watch.lineage && !kind.grid) {
    own.parents = {layout.add(own.agents), add_long(layout, own.agents), layout.add(own.agents),
                   add_long(layout, own.agents)};
  }
  if (!kind.limit) return;
  own.granted = layout.add(kWorldTable);
  if (layout.options.many_worlds) own.first_asked = layout.add(kWorldTable);
  own.queue_lots = layout.add(own.queue, kLongWords);
  own.queue_order = layout.add(own.queue);
  own.queue_winners = layout.add(own.queue);
  layout.sizes[own.queue] = layout.add(kStatusTable, kLongWords);
}

void add_world_emits(const Model& model, Layout& layout, uint32_t& census_words) {
  for_each_world_emit(model, [&](const Statement& statement) {
    layout.world.emits.push_back({&statement, layout.add_counter(kWorldTable),
                                  layout.add_counter(kWorldTable), census_words});
    census_words += 2;
  });
}

void add_census(const Model& model, Layout& layout) {
  uint32_t words = 1;
  for (KindId kind = 0; kind < model.kinds.size(); ++kind) {
    CensusOffsets& offsets = layout.kinds[kind].census;
    offsets.deaths = words++;
    offsets.asked = std::exchange(words, words + kLongWords);
    offsets.granted = model.kinds[kind].limit ? words++ : offsets.asked;
    if (layout.options.many_worlds) continue;
    offsets.crowding = words++;
    offsets.reports = words++;
  }
  for (CellInputLayout& input : layout.cell_inputs) input.census = words++;
  layout.world.census_of_map_vars = words;
  words += static_cast<uint32_t>(model.map_inputs.vars.size());
  if (layout.options.watch.world) add_world_emits(model, layout, words);
  layout.world.census = layout.add(kWorldTable, words);
}

void add_reports(KindId kind, Layout& layout, KindLayout& own) {
  if (layout.options.activity_counts || layout.options.watch.wants(kind, AgentEvent::Type::Died))
    own.cause = layout.add(own.agents, kLongWords);
  if (!layout.options.watch.wants(kind)) return;
  own.reports.count = layout.add_counter(kStatusTable);
  own.reports.positions = layout.add(own.reports.table, kLongWords);
  own.reports.tags = layout.add(own.reports.table);
  own.reports.ids = layout.add(own.reports.table, kLongWords);
  const bool names_others = (layout.options.watch.types[kind] & ~event_bit(AgentEvent::Type::Born) &
                             ~event_bit(AgentEvent::Type::Died)) != 0;
  if (names_others || layout.options.watch.lineage)
    own.reports.details = layout.add(own.reports.table, kLongWords);
  if (!names_others) return;
  own.reports.other_ids = layout.add(own.reports.table, kLongWords);
  own.reports.other_positions = layout.add(own.reports.table, kLongWords);
}

}  // namespace

RosterColumns roster_columns(const Kind& kind) {
  const Roster& roster = kind.roster;
  RosterColumns columns;
  for (const auto& [slot, values] : roster.slots) {
    std::vector<uint32_t>& highs = columns[{Role::Slot, slot}];
    for (const double value : values) highs.push_back(to_bits(from_double(value).high));
    if (!kind.slots[slot].type.extended) continue;
    std::vector<uint32_t>& lows = columns[{Role::SlotLow, slot}];
    for (const double value : values) lows.push_back(to_bits(from_double(value).low));
  }
  if (!roster.ages.empty()) columns[{Role::Age, 0}] = roster.ages;
  if (!roster.generations.empty()) columns[{Role::Generation, 0}] = roster.generations;
  for (uint32_t i = 0; i < roster.dna.size(); ++i) columns[{Role::Dna, i}] = roster.dna[i];
  for (const auto& [link, listed] : roster.links) columns[{Role::Link, link}] = listed;
  return columns;
}

ColumnId KindLayout::column(Role role, uint32_t index) const {
  const auto found = by_role.find({role, index});
  return found == by_role.end() ? kNoColumn : found->second;
}

Layout::Layout(const Model& model, LoweringOptions for_options)
    : options(std::move(for_options)), activity_index(model) {
  for (const Event& event : model.events) {
    for (const Event::Call& call : event.calls) options.orders = options.orders || call.order;
  }
  for (ColumnId* column :
       {&bids.keys, &bids.ties, &bids.bidders, &bids.amounts, &bids.bases, &bids.bounds})
    *column = add(kBidTable, kLongWords);
  for (ColumnId* column : {&bids.order, &bids.granted}) *column = add(kBidTable);
  if (std::ranges::any_of(model.kinds, [](const Kind& kind) { return !kind.bags.empty(); })) {
    for (ColumnId& column : bids.bags) column = add(kBidTable);
  }
  if (has_joint_claims(model)) {
    for (ColumnId* column : {&bids.turns, &bids.claims}) *column = add(kBidTable, kLongWords);
    bids.progress = add(kBidTable, sizeof(BidProgress) / sizeof(uint32_t));
  }
  add_world(model, *this);
  ticks_to_age = add(kStatusTable);
  if (!model.tables.empty()) ground = add(kGroundTable);
  world.tables.resize(model.tables.size());
  for (TableLayout& table : world.tables) table = {add(kWorldTable), add(kWorldTable)};
  cell_inputs.resize(model.map_inputs.cells.size());
  for (const Kind& kind : model.kinds) {
    KindLayout& own = kinds.emplace_back();
    own.agents = tables++;
    own.cells = tables++;
    own.strips = tables++;
    own.requests = tables++;
    own.queue = tables++;
    own.reports.table = tables++;
    sizes.resize(tables, kNoColumn);
    add_state(model, kind, *this, own);
    add_cell_inputs(model, static_cast<KindId>(kinds.size() - 1), *this, own);
    add_index(kind, *this, own);
    add_sorting(*this, own);
    add_births(kind, *this, own);
    add_reports(static_cast<KindId>(kinds.size() - 1), *this, own);
  }
  sizes.resize(tables, kNoColumn);
  add_census(model, *this);
}

ColumnId Layout::add(TableId table, uint32_t words, std::optional<uint8_t> blank) {
  columns.push_back({table, words, blank});
  return static_cast<ColumnId>(columns.size() - 1);
}

ColumnId Layout::add_counter(TableId table, uint32_t words) {
  return counters.emplace_back(add(table, words));
}

}  // namespace droves::kernels
