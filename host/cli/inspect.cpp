// `droves explain`, `droves export` and `droves replay`: each runs a world to some tick.
#include "host/cli/inspect.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "host/cli/biography.h"
#include "host/cli/console.h"
#include "host/cli/explanation.h"
#include "host/cli/json.h"
#include "host/cli/progress.h"
#include "host/sim/hash.h"
#include "host/sim/output_file.h"
#include "host/sim/replay.h"
#include "host/sim/text.h"
#include "host/studio/agent_file.h"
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

/// A tick before a snapshot's own is reached by running it again from its start.
Origin world_at_tick(const AgentOptions& options) {
  const RunSetup& setup = options.setup;
  const SimulationOptions settings = with_budget(setup.simulation);
  Origin origin = open_origin(setup.scenario, setup.seed, setup.overrides, *settings.memory_budget);
  const uint32_t tick = options.tick.value_or(origin.clock().tick);
  if (origin.saved && tick == origin.clock().tick) return origin;

  const std::vector<LoggedCommand> log = origin.inputs.log;
  if (tick < origin.clock().tick) {
    origin = first_origin(origin, setup.scenario);
  } else {
    kind_named(origin.model(), options.agent.kind);  // A misspelling need not wait for the run.
  }
  Simulation simulation(std::move(origin), settings);
  run_with_progress(simulation, log, tick);
  return simulation.here();
}

/// Says which agents there are instead.
InputError not_alive(const Origin& world, const AgentId& agent) {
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

FinishLine end_of_life(const AgentOptions& options, const Origin& origin) {
  if (options.days) return {origin.clock(), {*options.days, Length::Unit::Days}};
  if (!options.tick && !origin.saved) return {{}, options.setup.length};
  return {{}, {options.tick.value_or(origin.clock().tick), Length::Unit::Ticks}};
}

Life life_of(const AgentOptions& options) {
  const RunSetup& setup = options.setup;
  const SimulationOptions settings = with_budget(setup.simulation);
  Origin origin = open_origin(setup.scenario, setup.seed, setup.overrides, *settings.memory_budget);
  kind_named(origin.model(), options.agent.kind);
  const FinishLine finish = end_of_life(options, origin);
  const std::vector<LoggedCommand> log = origin.inputs.log;
  if (origin.saved) origin = first_origin(origin, setup.scenario);
  Progress progress;
  return follow_life(
      std::move(origin), settings, log, options.agent, finish, [&](const Simulation& simulation) {
        const Clock now = simulation.clock();
        progress.show(finish.progress(now, simulation.setup().day_length),
                      [&] { return fmt::format("day {}, tick {}", now.day, now.tick); });
      });
}

Exit tell_life(const AgentOptions& options) {
  const Life life = life_of(options);
  if (life.events.empty()) {
    throw InputError({},
                     fmt::format("{} was not seen alive up to tick {}, day {}. --days runs further",
                                 agent_text(options.agent), life.end.tick, life.end.day));
  }
  print(options.json ? biography_json(life) : biography_text(life));
  return Exit::Done;
}

}  // namespace

Exit explain_command(const AgentOptions& options) {
  if (options.life) return tell_life(options);
  const Origin world = world_at_tick(options);
  const std::optional<Explanation> why = explain(world.scenario, *world.saved, options.agent);
  if (!why) throw not_alive(world, options.agent);
  print(options.json ? explanation_json(*why) : explanation_text(*why));
  return Exit::Done;
}

Exit export_command(const AgentOptions& options) {
  OutputFile file(options.out);
  require_replaceable(file, options.out);
  const Origin world = world_at_tick(options);
  const std::optional<Portrait> portrait = portray(world.model(), *world.saved, options.agent);
  if (!portrait) throw not_alive(world, options.agent);
  file.write(agent_text(portrait->genome));
  file.commit();
  if (!file.is_stream()) note("wrote " + options.out);
  return Exit::Done;
}

Exit replay_command(const ReplayOptions& options) {
  const FloatMode mode;
  const SimulationOptions settings = with_budget(options.simulation);
  Origin saved = open_origin(options.snapshot, {}, {}, *settings.memory_budget);
  if (!saved.saved) {
    throw InputError({options.snapshot}, "this is a scenario; `replay` takes what --save writes");
  }
  const Clock end = saved.clock();
  const std::string wanted = hash_text(hash_state(saved.model(), *saved.saved));
  saved.saved.reset();

  const std::vector<LoggedCommand>& log = saved.inputs.log;
  Simulation simulation(first_origin(saved, options.snapshot), settings);
  run_with_progress(simulation, log, end.tick);
  const std::string reached = hash_text(simulation.hash());
  const bool same = reached == wanted;
  if (options.json) {
    print(Json::object({{"same", Json::boolean(same)},
                        {"backend", Json::text(name_of(simulation.backend()))},
                        {"ticks", Json::number(end.tick)},
                        {"days", Json::number(end.day)},
                        {"commands", Json::number(log.size())},
                        {"hash", Json::text(reached)},
                        {"saved_hash", Json::text(wanted)}})
              .line());
  } else {
    print(fmt::format("replayed {} and {} on {}\nhash {}, {}\n", counted(end.tick, "tick"),
                      counted(log.size(), "command"), name_of(simulation.backend()), reached,
                      same ? "the same as the snapshot's" : "but the snapshot's is " + wanted));
  }
  return same ? Exit::Done : Exit::DidNotHold;
}

}  // namespace droves::cli
