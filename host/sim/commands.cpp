#include "host/sim/commands.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "host/sim/backend.h"
#include "host/sim/carry_over.h"
#include "host/sim/state_editor.h"
#include "host/terrain/ground.h"
#include "model/float_mode.h"
#include "model/geometry.h"

namespace droves {
namespace {

constexpr const char* kEditedFile = "<edited scenario>";
constexpr uint64_t kNewborn = UINT64_MAX;  ///< An id that no living agent has.

/// Applies `SetParam` and `Reseed` commands to `overrides`, and returns the setup that follows,
/// without its ground.
Setup setup_after(const Model& model, const Setup& earlier, Overrides& overrides,
                  std::span<const Command> settings) {
  uint64_t seed = earlier.seed;
  for (const Command& command : settings) {
    if (const auto* set = std::get_if<SetParam>(&command)) overrides[set->name] = set->value;
    if (const auto* reseed = std::get_if<Reseed>(&command)) seed = reseed->seed;
  }
  Setup next = bare_setup(model, seed, overrides);
  for (const Kind& kind : model.kinds) {
    if (grid_shape(model, kind, earlier) == grid_shape(model, kind, next)) continue;
    throw InputError(
        {}, fmt::format("these params change the grid '{}'; that takes a fresh start", kind.name));
  }
  return next;
}

/// Throws an InputError, with nothing changed, unless they are all alive.
void kill_in(const Model& model, Engine& engine, const Kill& command) {
  const KindId kind = kind_to_change(model, command.kind);
  for (const uint64_t id : command.ids) {
    if (!engine.is_alive(0, kind, id)) throw NoSuchAgent(model.kinds[kind], id);
  }
  engine.kill(kind, command.ids);
}

bool set_in_place(const RunningWorld& world, std::span<const Command> settings) {
  const Setup& earlier = world.setup;
  Overrides overrides = world.overrides;
  Setup next = setup_after(world.model, earlier, overrides, settings);
  if (next.width != earlier.width || next.height != earlier.height ||
      next.day_length != earlier.day_length || !keeps_ground(world.model, earlier, next)) {
    return false;
  }
  next.ground = earlier.ground;
  world.engine.put_setup(next);
  world.setup = std::move(next);
  world.overrides = std::move(overrides);
  return true;
}

/// Of the agent in one row. It is new if `before` has no such row.
void list_changes(const std::vector<Field>& fields, const Population& before,
                  const Population& after, size_t row, std::vector<Change>& changes) {
  changes.clear();
  for (size_t field = 0; field < fields.size(); ++field) {
    const Field::Role role = fields[field].role;
    if (role == Field::Role::LinkHigh || fields[field].span == Field::Span::MidTick) continue;
    const auto value_in = [&](const Population& agents) -> uint64_t {
      if (row >= agents.ids.size()) return 0;
      return role == Field::Role::Link ? linked_in(agents, field, row) : agents.columns[field][row];
    };
    if (value_in(before) != value_in(after)) changes.push_back({field, value_in(after)});
  }
  if (row < before.targets.size() && before.targets[row] != after.targets[row])
    changes.push_back({Change::kLosesTarget});
}

/// Those of these agents that are alive. There is at least one id.
Population fetch_agents(Engine& engine, KindId kind, std::vector<uint64_t> ids) {
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  Population all = engine.agent(0, kind, ids.front());
  const auto append = [](auto& to, const auto& from) {
    to.insert(to.end(), from.begin(), from.end());
  };
  for (const uint64_t id : std::span(ids).subspan(1)) {
    const Population one = engine.agent(0, kind, id);
    append(all.ids, one.ids);
    append(all.targets, one.targets);
    all.columns.resize(std::max(all.columns.size(), one.columns.size()));
    for (size_t i = 0; i < one.columns.size(); ++i) append(all.columns[i], one.columns[i]);
  }
  return all;
}

/// Edits a state that holds just these agents, and then puts what has changed in the engine.
bool edit_agents(const RunningWorld& world, const Command& command, const std::string& kind_name,
                 std::vector<uint64_t> ids) {
  if (ids.empty()) return false;
  const KindId kind = kind_named(world.model, kind_name);
  const auto fetch = [&](KindId of, uint64_t other) { return world.engine.agent(0, of, other); };
  const Population before = fetch_agents(world.engine, kind, std::move(ids));
  WorldState state = without_agents(world.model, world.setup, world.engine);
  state.kinds[kind] = before;
  edit_state(world.model, state, command, world.memory_budget,
             {fetch, world.engine.count(0, kind) - before.ids.size()});
  const Population& after = state.kinds[kind];
  const std::vector<Field> fields = fields_of(world.model, world.model.kinds[kind]);
  std::vector<Change> changes;
  for (size_t row = 0; row < after.ids.size(); ++row) {
    list_changes(fields, before, after, row, changes);
    world.engine.put(kind, after.ids[row], changes);
  }
  return true;
}

bool edit_var(const RunningWorld& world, const SetVar& command) {
  WorldState state = without_agents(world.model, world.setup, world.engine);
  edit_state(world.model, state, command, world.memory_budget);
  const uint32_t var = world_var_named(world.model, command.name);
  world.engine.put_var(var, state.vars[var]);
  return true;
}

void bring_inside(std::vector<uint32_t>& positions, float side, bool wraps) {
  for (uint32_t& bits : positions) {
    const float position = from_bits(bits);
    if (position < side) continue;
    bits = to_bits(wraps ? geometry::wrapped(position, side) : geometry::walled(position, side));
  }
}

/// After a change of setup, the world may be smaller and its day shorter.
void fit_to_setup(const Model& model, WorldState& state) {
  state.clock.since_dawn = std::min(state.clock.since_dawn, state.setup.day_length - 1);
  for (Population& agents : state.kinds) {
    bring_inside(agents.columns[kX], state.setup.width, model.world.wraps);
    bring_inside(agents.columns[kY], state.setup.height, model.world.wraps);
  }
}

void set_in_copy(InitialState& initial, std::span<const Command> settings) {
  WorldState& state = initial.saved.value();
  Overrides overrides = current_overrides(initial.inputs);
  state.setup = setup_after(initial.model(), state.setup, overrides, settings);
  state.setup.ground = make_ground(initial.model(), state.setup, initial.inputs.seed);
  fit_to_setup(initial.model(), state);
}

/// Death rules can do all that a tick can, so this takes an engine.
void kill_in_copy(InitialState& initial, const Kill& command, uint64_t memory_budget) {
  const std::unique_ptr<Engine> engine =
      make_engine(Backend::Cpu, initial.scenario.model, {.memory_budget = memory_budget});
  initial.begin(*engine);
  kill_in(initial.model(), *engine, command);
  initial.saved = engine->state(0);
}

}  // namespace

WorldState without_agents(const Model& model, const Setup& setup, Engine& engine) {
  return {setup, engine.clock(0), engine.vars(0), std::vector<Population>(model.kinds.size()),
          [&engine](uint32_t index) -> const Table& { return engine.table(0, index); }};
}

bool apply_in_place(const RunningWorld& world, std::span<const Command> commands) {
  if (std::ranges::all_of(commands, is_setting)) return set_in_place(world, commands);
  if (commands.size() != 1) return false;
  const Command& command = commands.front();
  return std::visit(
      Overloaded{
          [&](const SetVar& set) { return edit_var(world, set); },
          [&](const Order& order) { return edit_agents(world, command, order.kind, {order.id}); },
          [&](const SetValue& set) { return edit_agents(world, command, set.kind, {set.id}); },
          [&](const SetValues& set) { return edit_agents(world, command, set.kind, set.ids); },
          [&](const MoveAgent& move) { return edit_agents(world, command, move.kind, {move.id}); },
          [&](const Spawn& spawn) { return edit_agents(world, command, spawn.kind, {kNewborn}); },
          [&](const DropAgent& drop) {
            return edit_agents(world, command, drop.genome.kind, {kNewborn});
          },
          [&](const Kill& kill) {
            kill_in(world.model, world.engine, kill);
            return true;
          },
          [](const auto&) { return false; }},
      command);
}

void change_scenario(EditResult& edited, Scenario next, const Overrides& overrides,
                     uint64_t memory_budget) {
  InitialState& initial = edited.initial;
  WorldState& state = initial.saved.value();
  Setup setup = bare_setup(*next.model, state.setup.seed, overrides);
  setup.ground = make_ground(*next.model, setup, initial.inputs.seed);
  state = carry_over(initial.model(), *next.model, setup, std::move(state), memory_budget,
                     edited.resets);
  fit_to_setup(*next.model, state);
  if (initial.inputs.first_scenario.empty()) initial.inputs.first_scenario = initial.scenario.text;
  initial.scenario = std::move(next);
}

EditResult apply_commands(InitialState initial, std::span<const Command> commands,
                          uint64_t memory_budget) {
  const FloatMode mode;
  EditResult edited = {std::move(initial)};
  InitialState& world = edited.initial;
  for (size_t next = 0; next < commands.size();) {
    const Command& command = commands[next];
    size_t end = next + 1;
    if (is_setting(command)) {
      while (end < commands.size() && is_setting(commands[end])) ++end;
      set_in_copy(world, commands.subspan(next, end - next));
    } else if (const auto* change = std::get_if<ChangeScenario>(&command)) {
      change_scenario(edited, parse_scenario(change->text, kEditedFile, change->overrides),
                      change->overrides, memory_budget);
    } else if (const auto* kill = std::get_if<Kill>(&command)) {
      kill_in_copy(world, *kill, memory_budget);
    } else {
      edit_state(world.model(), world.saved.value(), command, memory_budget);
    }
    for (; next < end; ++next)
      world.inputs.log.push_back({world.clock().tick, commands[next], next > 0});
  }
  return edited;
}

void log_commands(std::vector<LoggedCommand>& log, uint32_t tick,
                  std::span<const Command> commands) {
  for (size_t i = 0; i < commands.size(); ++i) log.push_back({tick, commands[i], i > 0});
}

}  // namespace droves
