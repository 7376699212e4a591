// `droves explain`, `droves export` and `droves replay`: each runs a world to some tick.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "host/cli/commands.h"
#include "host/cli/console.h"
#include "host/cli/progress.h"
#include "host/format/json.h"
#include "host/format/text.h"
#include "host/inspect/explain.h"
#include "host/inspect/life.h"
#include "host/platform/output_file.h"
#include "host/save/agent_file.h"
#include "host/save/hash.h"
#include "host/save/revisions.h"
#include "host/sim/rewinder.h"
#include "model/float_mode.h"

namespace droves::cli {
namespace {

/// Measured once, before a snapshot takes its share of what is free.
SimulationOptions with_budget(SimulationOptions options) {
  options.memory_budget = options.settled_budget();
  return options;
}

void run_with_progress(Simulation& simulation, std::span<const LoggedCommand> log, uint32_t tick) {
  const uint32_t first = simulation.clock().tick;
  Progress progress;
  run_log(simulation, log, tick, [&] {
    const uint32_t now = simulation.clock().tick;
    progress.show(static_cast<double>(now - first) / (tick - first),
                  [&] { return fmt::format("tick {}", now); });
  });
}

struct Replayed {
  std::string hash;
  std::string saved_hash;
  Backend backend;
};

/// Runs a snapshot again from tick 0. If it comes from another revision of the rules, a different
/// end is no fault of the snapshot's, so that is an InputError and not a result.
Replayed replay(InitialState saved, const std::string& file, const SimulationOptions& settings) {
  const FloatMode mode;
  const uint32_t end = saved.clock().tick;
  const std::vector<uint32_t> revisions = revisions_behind(saved.inputs, end);
  const std::string wanted = hash_text(hash_state(saved.model(), saved.saved.value()));
  saved.saved.reset();
  const auto out_of_reach = [&](const std::string& cause) {
    return InputError({file}, fmt::format("its past cannot be replayed: it was run under {}, where "
                                          "{}. It can still be read and carried on from tick {}",
                                          against_current(revisions), cause, end));
  };

  Simulation simulation(first_initial_state(saved, file), settings);
  try {
    run_with_progress(simulation, saved.inputs.log, end);
  } catch (const InputError& error) {
    if (are_current(revisions)) throw;
    throw out_of_reach(error.what());
  }
  const std::string reached = hash_text(simulation.hash());
  if (reached != wanted && !are_current(revisions)) throw out_of_reach("it goes differently");
  return {reached, wanted, simulation.backend()};
}

/// Tick 0 of a snapshot's run. Other rules may have given it another past, so that is checked.
InitialState rewound(const InitialState& saved, const std::string& file,
                     const SimulationOptions& settings) {
  if (!are_current(revisions_behind(saved.inputs, saved.clock().tick)))
    replay(saved, file, settings);
  return first_initial_state(saved, file);
}

/// A tick before a snapshot's own is reached by running it again from its start.
InitialState world_at_tick(const AgentOptions& options) {
  const RunSetup& setup = options.setup;
  const SimulationOptions settings = with_budget(setup.simulation);
  InitialState initial =
      open_initial_state(setup.scenario, setup.seed, setup.overrides, *settings.memory_budget);
  const uint32_t tick = options.tick.value_or(initial.clock().tick);
  if (initial.saved && tick == initial.clock().tick) return initial;

  const std::vector<LoggedCommand> log = initial.inputs.log;
  if (tick < initial.clock().tick) {
    initial = rewound(initial, setup.scenario, settings);
  } else {
    kind_named(initial.model(), options.agent.kind);  // A misspelling need not wait for the run.
  }
  Simulation simulation(std::move(initial), settings);
  if (const auto warning = simulation.take_revision_warning()) warn({&*warning, 1});
  run_with_progress(simulation, log, tick);
  return simulation.here();
}

/// Says which agents there are instead.
InputError not_alive(const InitialState& world, const AgentId& agent) {
  constexpr size_t kNamed = 5;
  const Population& agents = world.saved->kinds[kind_named(world.model(), agent.kind)];
  const std::vector<uint64_t>& ids = agents.ids;
  const bool dies_at_dawn = std::ranges::binary_search(ids, agent.id);
  const char* cause = dies_at_dawn                ? "dies at dawn, before it decides,"
                      : agent.id < agents.next_id ? "is no longer alive"
                                                  : "has not been born";
  std::string message =
      fmt::format("{}:{} {} on tick {}. ", agent.kind, agent.id, cause, world.clock().tick);
  message += ids.empty() ? "None of its kind is alive" : "The living ids are ";
  for (size_t i = 0; i < std::min(ids.size(), kNamed); ++i) {
    message += fmt::format("{}{}", i == 0 ? "" : ", ", ids[i]);
  }
  if (ids.size() > kNamed)
    message += fmt::format(" and {} more, up to {}", ids.size() - kNamed, ids.back());
  return {{}, message};
}

/// `--out` may replace an agent file, but no scenario or snapshot.
void require_replaceable(const OutputFile& file, const std::string& path) {
  std::error_code absent;
  if (file.is_stream() || !std::filesystem::exists(path, absent)) return;
  if (std::filesystem::file_size(path, absent) == 0) return;
  try {
    read_agent(path);
  } catch (const InputError&) {
    throw InputError({}, fmt::format("--out would overwrite '{}', which is no agent file", path));
  }
}

StopCondition end_of_life(const AgentOptions& options, const InitialState& initial) {
  if (options.days) return {initial.clock(), {*options.days, Length::Unit::Days}};
  if (!options.tick && !initial.saved) return {{}, options.setup.length};
  return {{}, {options.tick.value_or(initial.clock().tick), Length::Unit::Ticks}};
}

Life life_of(const AgentOptions& options) {
  const RunSetup& setup = options.setup;
  const SimulationOptions settings = with_budget(setup.simulation);
  InitialState initial =
      open_initial_state(setup.scenario, setup.seed, setup.overrides, *settings.memory_budget);
  kind_named(initial.model(), options.agent.kind);
  const StopCondition finish = end_of_life(options, initial);
  const std::vector<LoggedCommand> log = initial.inputs.log;
  if (initial.saved) initial = rewound(initial, setup.scenario, settings);
  Progress progress;
  return follow_life(std::move(initial), settings, log, options.agent, finish,
                     [&](const Simulation& simulation) {
                       progress.show(finish, simulation.clock(), simulation.setup().day_length);
                     });
}

Exit tell_life(const AgentOptions& options) {
  const Life life = life_of(options);
  if (life.events.empty()) {
    throw InputError({},
                     fmt::format("{} was not seen alive up to tick {}, day {}. --days runs further",
                                 agent_text(options.agent), life.end.tick, life.end.day));
  }
  print(options.json ? life_json(life) : life_text(life));
  return Exit::Done;
}

}  // namespace

Exit explain_command(const AgentOptions& options) {
  if (options.life) return tell_life(options);
  const InitialState world = world_at_tick(options);
  const std::optional<Explanation> why = explain(world.scenario, *world.saved, options.agent);
  if (!why) throw not_alive(world, options.agent);
  print(options.json ? explanation_json(*why) : explanation_text(*why));
  return Exit::Done;
}

Exit export_command(const AgentOptions& options) {
  OutputFile file(options.out);
  require_replaceable(file, options.out);
  const InitialState world = world_at_tick(options);
  const std::optional<AgentInfo> info = agent_info(world.model(), *world.saved, options.agent);
  if (!info) throw not_alive(world, options.agent);
  file.write(agent_text(info->genome));
  file.commit();
  if (!file.is_stream()) note("wrote " + options.out);
  return Exit::Done;
}

Exit replay_command(const ReplayOptions& options) {
  const SimulationOptions settings = with_budget(options.simulation);
  InitialState saved = open_initial_state(options.snapshot, {}, {}, *settings.memory_budget);
  if (!saved.saved) {
    throw InputError({options.snapshot}, "this is a scenario; `replay` takes what --save writes");
  }
  const Clock end = saved.clock();
  const size_t commands = saved.inputs.log.size();
  const std::vector<uint32_t> revisions = revisions_behind(saved.inputs, end.tick);
  const auto [reached, wanted, backend] = replay(std::move(saved), options.snapshot, settings);
  if (!are_current(revisions)) {
    note(fmt::format("the snapshot was run under {}, which gives the same result",
                     against_current(revisions)));
  }
  const bool same = reached == wanted;
  if (options.json) {
    print(json_line({{"same", same},
                     {"backend", name_of(backend)},
                     {"ticks", end.tick},
                     {"days", end.day},
                     {"commands", commands},
                     {"hash", reached},
                     {"saved_hash", wanted},
                     {"revision", kRulesRevision},
                     {"saved_revisions", revisions}}));
  } else {
    print(fmt::format("replayed {} and {} on {}\nhash {}, {}\n", counted(end.tick, "tick"),
                      counted(commands, "command"), name_of(backend), reached,
                      same ? "the same as the snapshot's" : "but the snapshot's is " + wanted));
  }
  return same ? Exit::Done : Exit::DidNotHold;
}

}  // namespace droves::cli
