#include "cpu_ref/edits.h"

#include <algorithm>

#include "cpu_ref/tick/exchange.h"
#include "cpu_ref/tick/lazy_world.h"
#include "cpu_ref/tick/links.h"
#include "cpu_ref/tick/phases.h"
#include "cpu_ref/tick/statements.h"

namespace droves::ref {
namespace {

bool has(std::span<const uint32_t> list, uint32_t item) {
  return std::ranges::find(list, item) != list.end();
}

}  // namespace

void spawn_agents(const Model& model, const SpawnRequest& request, WorldState& state,
                  const Fetch& fetch) {
  LazyWorld lazy(model, state, fetch);
  World& world = lazy.world();
  world.creating_grids = model.kinds[request.kind].grid.has_value();
  const RowConverter rows(model, request.kind);
  Population& population = state.kinds[request.kind];
  Birth birth = {.parent_kind = {}, .links = request.links, .from_roster = request.from_roster};
  for (const auto& [slot, value] : request.slots) birth.arguments[slot].value = from_double(value);
  for (birth.index = 0; birth.index < request.count; ++birth.index) {
    Agent agent = make_newborn(world, request.kind, birth, request.dna);
    if (state.clock.since_dawn != 0) {
      run_rules({world, request.kind, &agent}, model.kinds[request.kind].rules, Moment::Dawn);
      for (KindTable& table : world.kinds) table.births.clear();
      world.writes.clear();
    }
    rows.append(population, agent);
  }
  population.next_id = world.kinds[request.kind].next_id;
}

uint64_t limit_of(const Model& model, const WorldState& state, KindId kind) {
  const std::optional<Formula>& limit = model.kinds[kind].limit;
  if (!limit) return UINT64_MAX;
  World world = empty_world(model, state);
  return Scope{world}.count_bound(*limit);
}

SpawnRequest founders_of(const Model& model, const WorldState& state, KindId kind) {
  World world = empty_world(model, state);
  for (const Statement& statement :
       model.kinds[kind].grid ? model.world.start : model.world.founding) {
    if (statement.type != Statement::Type::Spawn || statement.index != kind) continue;
    return {.kind = kind,
            .count = Scope{world}.count(statement.value),
            .from_roster = statement.from_roster};
  }
  return {kind};
}

void link_founders(const Model& model, KindId kind, WorldState& state) {
  if (model.kinds[kind].roster.links.empty()) return;
  World world = empty_world(model, state);
  restore(world, state);
  link_founders(world, kind);
  state.kinds[kind] = population_of(world, kind, world.kinds[kind].agents);
}

float world_value(const Model& model, const WorldState& state, ExprId expr) {
  World world = empty_world(model, state);
  return maths::storable(Scope{world}.value(expr));
}

double agent_value(const Model& model, const WorldState& state, KindId kind, size_t row,
                   ExprId expr, const Fetch& fetch) {
  LazyWorld lazy(model, state, fetch);
  Agent agent = RowConverter(model, kind).at(state.kinds[kind], row);
  return maths::storable(to_double(Scope{lazy.world(), kind, &agent}.exact(expr)));
}

void set_slots(const Model& model, KindId kind, std::span<const size_t> rows, uint32_t slot,
               std::span<const double> values, WorldState& state, const Fetch& fetch) {
  LazyWorld lazy(model, state, fetch);
  const RowConverter converter(model, kind);
  Agent agent = blank_agent(model.kinds[kind], 0);
  for (size_t i = 0; i < rows.size(); ++i) {
    converter.read(state.kinds[kind], rows[i], agent);
    set_slot_in(converter.fields(), state.kinds[kind], slot, rows[i],
                fitted({lazy.world(), kind, &agent}, slot, from_double(values[i])));
  }
}

void set_positions(const Model& model, KindId kind, std::span<const size_t> rows,
                   std::span<const std::array<float, 2>> places, WorldState& state) {
  World world = empty_world(model, state);
  const RowConverter converter(model, kind);
  Agent agent = blank_agent(model.kinds[kind], 0);
  for (size_t i = 0; i < rows.size(); ++i) {
    const Point inside = world.confined({places[i][kX], places[i][kY]});
    converter.read(state.kinds[kind], rows[i], agent);
    agent.slots[kX] = {inside.x};
    agent.slots[kY] = {inside.y};
    leave_blocked_tile({world, kind, &agent});
    for (const uint32_t slot : {kX, kY})
      set_slot_in(converter.fields(), state.kinds[kind], slot, rows[i], agent.slots[slot]);
  }
}

void set_world_var(const Model& model, uint32_t var, double value, WorldState& state) {
  World world = empty_world(model, state);
  state.vars[var] = fitted_world_var({world}, var, value);
}

void start_world_vars(const Model& model, std::span<const uint32_t> vars, WorldState& state) {
  std::vector<Argument> values;
  for (const Statement& statement : model.world.start) {
    if (statement.type == Statement::Type::Assign && has(vars, statement.index))
      values.push_back({statement.index, statement.value});
  }
  assign_world_vars(model, values, state);
}

void assign_world_vars(const Model& model, std::span<const Argument> values, WorldState& state) {
  World world = empty_world(model, state);
  for (const auto& [var, value] : values)
    run_statements({world}, {{.type = Statement::Type::Assign, .index = var, .value = value}});
  state.vars = world.vars;
}

void assign_slots(const Model& model, KindId kind, std::span<const Argument> values,
                  WorldState& state) {
  if (values.empty()) return;
  World world = empty_world(model, state);
  const Kind& declared = model.kinds[kind];
  const RowConverter rows(model, kind);
  Population& population = state.kinds[kind];
  Agent agent = blank_agent(declared, 0);
  const Scope scope = {world, kind, &agent};
  for (size_t row = 0; row < population.ids.size(); ++row) {
    rows.read(population, row, agent);
    for (const auto& [slot, value] : values) {
      const DoubleFloat raw = scope.value_for(declared.slots[slot].type, value.expr);
      agent.slots[slot] = fitted(scope, slot, scope.checked(raw, value.site));
      set_slot_in(rows.fields(), population, slot, row, agent.slots[slot]);
    }
  }
}

void recount_tallies(const Model& model, WorldState& state) {
  if (model.tallies.empty()) return;
  World world = empty_world(model, state);
  restore(world, state);
  update_tallies(world);
  for (KindId kind = 0; kind < model.kinds.size(); ++kind) {
    if (model.kinds[kind].tallies.empty()) continue;
    state.kinds[kind] = population_of(world, kind, world.kinds[kind].agents);
  }
}

}  // namespace droves::ref
