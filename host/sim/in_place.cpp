// A `StateEditor` does the work, on a state that holds just the one agent. What it changed there is
// then put in the engine.
#include "host/sim/in_place.h"

#include <algorithm>
#include <utility>

#include "host/sim/carry_over.h"
#include "host/sim/state_editor.h"
#include "host/terrain/ground.h"

namespace droves {
namespace {

constexpr uint64_t kNewborn = UINT64_MAX;  ///< An id that no living agent has.

bool settle(const Running& world, std::span<const Command> settings) {
  Overrides overrides = world.overrides;
  uint64_t seed = world.setup.seed;
  for (const Command& command : settings) {
    if (const auto* set = std::get_if<SetParam>(&command)) overrides[set->name] = set->value;
    if (const auto* reseed = std::get_if<Reseed>(&command)) seed = reseed->seed;
  }
  const Setup& earlier = world.setup;
  Setup next = bare_setup(world.model, seed, overrides);
  const auto keeps_grid = [&](const Kind& kind) {
    return grid_shape(world.model, kind, earlier) == grid_shape(world.model, kind, next);
  };
  if (next.width != earlier.width || next.height != earlier.height ||
      next.day_length != earlier.day_length ||
      !std::ranges::all_of(world.model.kinds, keeps_grid) ||
      !keeps_ground(world.model, earlier, next)) {
    return false;
  }
  next.ground = earlier.ground;
  world.engine.put_setup(next);
  world.setup = std::move(next);
  world.overrides = std::move(overrides);
  return true;
}

WorldState without_agents(const Running& world) {
  return {world.setup, world.engine.clock(0), world.engine.vars(0),
          std::vector<Population>(world.model.kinds.size())};
}

/// Of one agent. `before` has none if it is new.
std::vector<Change> changes_between(const std::vector<Field>& fields, const Population& before,
                                    const Population& after) {
  std::vector<Change> changes;
  for (size_t field = 0; field < fields.size(); ++field) {
    const Field::Role role = fields[field].role;
    if (role == Field::Role::LinkHigh || fields[field].span == Field::Span::MidTick) continue;
    const auto value_in = [&](const Population& agent) -> uint64_t {
      if (agent.ids.empty()) return 0;
      return role == Field::Role::Link ? linked_in(agent, field, 0) : agent.columns[field][0];
    };
    if (value_in(before) != value_in(after)) changes.push_back({field, value_in(after)});
  }
  return changes;
}

bool edit_agent(const Running& world, const Command& command, const std::string& kind_name,
                uint64_t id) {
  const KindId kind = kind_named(world.model, kind_name);
  const auto fetch = [&](KindId of, uint64_t other) { return world.engine.agent(0, of, other); };
  const Population before = fetch(kind, id);
  WorldState state = without_agents(world);
  state.kinds[kind] = before;
  StateEditor(world.model, state, world.memory_budget,
              {fetch, world.engine.count(0, kind) - before.ids.size()})
      .carry_out(command);
  const Population& after = state.kinds[kind];
  world.engine.put(kind, after.ids.front(),
                   changes_between(fields_of(world.model, world.model.kinds[kind]), before, after));
  return true;
}

bool edit_var(const Running& world, const SetVar& command) {
  WorldState state = without_agents(world);
  StateEditor(world.model, state, world.memory_budget).carry_out(command);
  const uint32_t var = world_var_named(world.model, command.name);
  world.engine.put_var(var, state.vars[var]);
  return true;
}

}  // namespace

bool apply_in_place(const Running& world, std::span<const Command> commands) {
  if (std::ranges::all_of(commands, is_setting)) return settle(world, commands);
  if (commands.size() != 1) return false;
  const Command& command = commands.front();
  return std::visit(
      Match{[&](const SetVar& set) { return edit_var(world, set); },
            [&](const Order& order) { return edit_agent(world, command, order.kind, order.id); },
            [&](const SetValue& set) { return edit_agent(world, command, set.kind, set.id); },
            [&](const MoveAgent& move) { return edit_agent(world, command, move.kind, move.id); },
            [&](const Spawn& spawn) { return edit_agent(world, command, spawn.kind, kNewborn); },
            [&](const Kill& kill) {
              kill_in(world.model, world.engine, kill);
              return true;
            },
            [](const auto&) { return false; }},
      command);
}

void kill_in(const Model& model, Engine& engine, const Kill& command) {
  const KindId kind = kind_to_change(model, command.kind);
  for (const uint64_t id : command.ids) {
    if (engine.agent(0, kind, id).ids.empty()) throw NoSuchAgent(model.kinds[kind], id);
  }
  engine.kill(kind, command.ids);
}

}  // namespace droves
