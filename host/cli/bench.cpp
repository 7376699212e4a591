// `droves bench` measures the speed and memory of each back end.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "host/cli/backend_list.h"
#include "host/cli/built_in.h"
#include "host/cli/commands.h"
#include "host/cli/console.h"
#include "host/cli/lab/study.h"
#include "host/cli/progress.h"
#include "host/format/json.h"
#include "host/format/text.h"
#include "host/platform/terminal.h"
#include "host/verify/benchmark.h"
#include "kernels/engines.h"

namespace droves::cli {
namespace {

/// How much a back end that is built for checking, not for speed, can do in a few seconds.
struct WorkLimit {
  uint64_t size;
  uint64_t warmup;
  uint64_t ticks;
};

std::optional<WorkLimit> work_limit_of(Backend backend) {
  const BackendInfo& info = info_of(backend);
  if (info.is_fast) return std::nullopt;
  return info.has_gpu_pipeline ? WorkLimit{100'000, 5, 3} : WorkLimit{10'000, 0, 1};
}

struct Trial {
  EngineSpec entry;
  uint64_t size = 0;  ///< For a named scenario: 0 until it has run, then its agents in a tick.
  uint64_t warmup = 0;
  uint64_t ticks = 0;
  Measurement measured = {};

  double nanoseconds_each(double seconds) const {
    return seconds * 1e9 / static_cast<double>(measured.agent_ticks);
  }
  double rate() const { return static_cast<double>(measured.agent_ticks) / measured.seconds(); }
  double read_share() const { return measured.read_seconds / measured.seconds(); }
  double per_tick(uint64_t count) const {
    return static_cast<double>(count) / static_cast<double>(measured.ticks);
  }
  double bytes_moved_each() const {
    return static_cast<double>(measured.device.value().bytes_moved) /
           static_cast<double>(measured.agent_ticks);
  }
  double bytes_each() const {
    return static_cast<double>(measured.bytes) /
           static_cast<double>(std::max<uint64_t>(measured.agents, 1));
  }
};

// Back ends that were asked for by name have no limit.
std::vector<Trial> plan_trials(const BenchOptions& options, BackendList& backends) {
  std::vector<Trial> trials;
  for (const EngineSpec& entry : backends.entries) {
    const auto limit = options.backends.empty() ? work_limit_of(entry.backend) : std::nullopt;
    if (!options.scenario.empty() && limit) {
      backends.left_out.push_back(entry.name() +
                                  ": it is for checking. Name it in --backends to run it anyway");
      continue;
    }
    for (const uint64_t size : options.sizes) {
      if (!limit) {
        trials.push_back({entry, size, options.warmup, options.ticks});
      } else if (size <= limit->size) {
        trials.push_back({entry, size, std::min(options.warmup, limit->warmup),
                          std::min(options.ticks, limit->ticks)});
      } else {
        backends.left_out.push_back(fmt::format(
            "{} at n = {}: it would take too long. Name it in --backends to run it anyway",
            entry.name(), size));
      }
    }
  }
  return trials;
}

/// Leaves only the trials that ran to their end.
void run_trials(std::vector<Trial>& trials, const BenchOptions& options, uint64_t memory_budget) {
  std::map<uint64_t, InitialState>
      initial_states;  // All first, so that a bad size is refused at once.
  for (const uint64_t size : options.sizes) {
    const Overrides overrides = {{kBenchSize, static_cast<double>(size)}};
    initial_states.emplace(
        size,
        options.scenario.empty()
            ? built_in_initial_state(kBenchScenario, options.seed, overrides)
            : open_initial_state(options.scenario, options.seed, options.overrides, memory_budget));
  }
  for (Trial& trial : trials) {
    if (interrupted()) break;
    const InitialState& initial = initial_states.at(trial.size);
    const std::unique_ptr<Engine> engine = make_engine(trial.entry.backend, initial.scenario.model,
                                                       {trial.entry.threads, memory_budget});
    Progress progress;
    trial.measured = measure(initial, *engine, trial.warmup, trial.ticks, [&](uint64_t done) {
      progress.show(static_cast<double>(done) / static_cast<double>(trial.warmup + trial.ticks),
                    [&] { return fmt::format("{} at n = {}", trial.entry.name(), trial.size); });
      return !interrupted();
    });
    if (options.scenario.empty()) continue;
    // Where nobody acts, as on a grid, everyone counts.
    Measurement& measured = trial.measured;
    if (measured.agent_ticks == 0)
      measured.agent_ticks = std::max<uint64_t>(measured.agents, 1) * measured.ticks;
    trial.size = measured.agent_ticks / trial.ticks;
  }
  std::erase_if(trials, [](const Trial& trial) { return trial.measured.ticks < trial.ticks; });
}

/// Many small worlds, timed against one world of their total size.
struct WorldsTrial {
  EngineSpec entry;
  uint64_t worlds = 0;
  uint64_t ticks = 0;
  double many_ns = 0;  ///< For each agent-tick, as is `one_ns`.
  double one_ns = 0;
};

constexpr std::string_view kSmallScenario = "natural_selection";
/// Its day is about a hundred ticks, and the phases of a day differ in cost.
constexpr uint64_t kTicksFactor = 25;
/// The two take turns and the best times count, so that a busy spell does not decide the ratio.
constexpr int kTurns = 3;

/// The same density, with so many times the land, the founders and the food.
Overrides enlarged(const lab::BaseScenario& base, uint64_t times) {
  const auto factor = static_cast<double>(times);
  const std::vector<double>& values = base.params();
  Overrides setting = {{"founders", factor}, {"food_per_day", factor}, {"side", std::sqrt(factor)}};
  for (size_t i = 0; i < values.size(); ++i) {
    const auto found = setting.find(base.model().params[i].name);
    if (found != setting.end()) found->second *= values[i];
  }
  return setting;
}

/// On the wall, from start to finish, as `droves test` would run them.
double nanoseconds_each(const lab::BaseScenario& base, const SimulationOptions& machine,
                        const Overrides& setting, lab::Seeds seeds, uint64_t ticks) {
  const auto stop_if_interrupted = [](double) {
    if (interrupted()) throw Interruption{};
  };
  lab::Lab lab(base, {machine}, {.on_wait = stop_if_interrupted});
  const Stopwatch stopwatch;
  lab::assess(lab, setting, seeds, {{ticks, Length::Unit::Ticks}});
  return 1e9 * stopwatch.seconds() / static_cast<double>(lab.agent_ticks());
}

/// Returns those that ran to their end.
std::vector<WorldsTrial> time_many_worlds(std::span<const EngineSpec> entries,
                                          const BenchOptions& options) {
  const uint64_t worlds = options.worlds.value_or(0);
  std::vector<WorldsTrial> trials;
  if (worlds == 0) return trials;
  const lab::BaseScenario base(built_in_initial_state(kSmallScenario), std::string(kSmallScenario),
                               {});
  const uint64_t ticks = kTicksFactor * options.ticks;
  for (const EngineSpec& entry : entries) {
    if (!info_of(entry.backend).is_fast && options.backends.empty()) continue;
    const SimulationOptions machine = {entry.backend, entry.threads,
                                       options.simulation.memory_budget};
    try {
      // A GPU's driver wakes in the first run, and that must count against neither.
      nanoseconds_each(base, machine, {}, {}, options.warmup);
      WorldsTrial trial = {entry, worlds, ticks, HUGE_VAL, HUGE_VAL};
      const auto time = [&](double& best, const Overrides& setting, uint64_t seeds) {
        best =
            std::min(best, nanoseconds_each(base, machine, setting, {options.seed, seeds}, ticks));
      };
      for (int turn = 0; turn < kTurns; ++turn) {
        time(trial.many_ns, {}, worlds);
        time(trial.one_ns, enlarged(base, worlds), 1);
      }
      trials.push_back(trial);
    } catch (const Interruption&) {
      break;
    }
  }
  return trials;
}

std::string worlds_text(std::span<const WorldsTrial> trials) {
  if (trials.empty()) return "";
  TextTable table = {{"back end", "worlds", "ticks", "many small", "one large", "ratio"}};
  for (const WorldsTrial& trial : trials) {
    table.push_back({trial.entry.name(), std::to_string(trial.worlds), std::to_string(trial.ticks),
                     fmt::format("{:.1f}", trial.many_ns), fmt::format("{:.1f}", trial.one_ns),
                     fmt::format("{:.2f}", trial.many_ns / trial.one_ns)});
  }
  return fmt::format(
      "\nNanoseconds for each agent-tick of many {} worlds, and of one of their total size:\n\n{}",
      kSmallScenario, table_text(table, "<>>>>>"));
}

Json worlds_json(const WorldsTrial& trial) {
  return {{"backend", name_of(trial.entry.backend)},
          {"threads", trial.entry.threads},
          {"worlds", trial.worlds},
          {"ticks", trial.ticks},
          {"ns_many_small", trial.many_ns},
          {"ns_one_large", trial.one_ns},
          {"ratio", trial.many_ns / trial.one_ns}};
}

Json trial_json(const Trial& trial) {
  const Measurement& measured = trial.measured;
  Json phases = Json::object();
  for (size_t i = 0; i < kPhases.size(); ++i) {
    phases[std::string(name_of(kPhases[i]))] = trial.nanoseconds_each(measured.phase_seconds[i]);
  }
  Json members = {{"backend", name_of(trial.entry.backend)},
                  {"threads", trial.entry.threads},
                  {"n", trial.size},
                  {"ticks", measured.ticks},
                  {"agent_ticks", measured.agent_ticks},
                  {"seconds", measured.seconds()},
                  {"agent_ticks_per_second", trial.rate()},
                  {"ns_per_agent_tick", trial.nanoseconds_each(measured.seconds())},
                  {"ns_by_phase", phases},
                  {"read_positions_share", trial.read_share()},
                  {"bytes_per_agent", trial.bytes_each()}};
  if (const std::optional<DeviceWork>& work = measured.device) {
    members.update({{"device_ops_per_tick", trial.per_tick(work->operations)},
                    {"waits_per_tick", trial.per_tick(work->waits)},
                    {"uploads_per_tick", trial.per_tick(work->uploads)},
                    {"bytes_moved_per_agent", trial.bytes_moved_each()}});
  }
  return members;
}

std::string bench_json(const std::vector<Trial>& trials, std::span<const WorldsTrial> worlds,
                       const BackendList& backends) {
  return json_line({{"instruction_set", kernels::cpu_instruction_set()},
                    {"results", json_array(trials, trial_json)},
                    {"many_worlds", json_array(worlds, worlds_json)},
                    {"left_out", backends.left_out}});
}

std::string speeds_text(const std::vector<Trial>& trials) {
  TextTable table = {
      {"back end", "n", "ticks", "agent-ticks/s", "ms/tick", "bytes/agent", "to read positions"}};
  for (const Trial& trial : trials) {
    const double milliseconds = 1000 * trial.measured.seconds() / static_cast<double>(trial.ticks);
    table.push_back({trial.entry.name(), std::to_string(trial.size), std::to_string(trial.ticks),
                     amount_text(trial.rate()), fmt::format("{:.2f}", milliseconds),
                     fmt::format("{:.0f}", trial.bytes_each()),
                     fmt::format("+{:.1f}%", 100 * trial.read_share())});
  }
  return table_text(table, "<>>>>>>");
}

std::string phases_text(const std::vector<Trial>& trials) {
  TextTable table = {{"back end", "n", "all"}};
  for (const Phase phase : kPhases) table[0].emplace_back(name_of(phase));
  for (const Trial& trial : trials) {
    const auto cell = [&](double seconds) {
      return fmt::format("{:.1f}", trial.nanoseconds_each(seconds));
    };
    table.push_back(
        {trial.entry.name(), std::to_string(trial.size), cell(trial.measured.seconds())});
    for (const double seconds : trial.measured.phase_seconds) table.back().push_back(cell(seconds));
  }
  return table_text(table, "<>>" + std::string(kPhases.size(), '>'));
}

std::string device_text(const std::vector<Trial>& trials) {
  TextTable table = {{"back end", "n", "operations", "waits", "uploads", "bytes moved/agent"}};
  for (const Trial& trial : trials) {
    const std::optional<DeviceWork>& work = trial.measured.device;
    if (!work) continue;
    const auto cell = [&](uint64_t count) { return fmt::format("{:.1f}", trial.per_tick(count)); };
    table.push_back({trial.entry.name(), std::to_string(trial.size), cell(work->operations),
                     cell(work->waits), cell(work->uploads),
                     fmt::format("{:.0f}", trial.bytes_moved_each())});
  }
  if (table.size() == 1) return "";
  return "\nWhat the GPU is asked to do in each tick:\n\n" + table_text(table, "<>>>>>");
}

std::string bench_text(const std::string& scenario, const std::vector<Trial>& trials,
                       std::span<const WorldsTrial> worlds, const BackendList& backends) {
  std::string text = fmt::format(
      "{} The cpu back end uses {}.\n\n{}\n"
      "Nanoseconds for each agent-tick, by phase:\n\n{}",
      scenario.empty() ? "The bench scenario with n founders."
                       : scenario + ", in which n agents act.",
      kernels::cpu_instruction_set(), speeds_text(trials), phases_text(trials));
  text += device_text(trials) + worlds_text(worlds);
  if (!backends.left_out.empty()) text += "\nNot measured:\n";
  for (const std::string& reason : backends.left_out) text += "  " + reason + "\n";
  return text;
}

}  // namespace

Exit bench_command(BenchOptions options) {
  if (!options.scenario.empty()) options.sizes = {0};
  if (options.sizes.empty() && !options.worlds) options.worlds = 1000;
  if (options.sizes.empty()) options.sizes = {10'000, 100'000, 1'000'000};
  const EngineOptions machine = options.simulation.for_engine();
  BackendList backends = requested_backends(options.backends, machine.threads);
  std::vector<Trial> trials = plan_trials(options, backends);
  catch_interrupts();
  run_trials(trials, options, machine.memory_budget);
  const std::vector<WorldsTrial> worlds = time_many_worlds(backends.entries, options);
  print(options.json ? bench_json(trials, worlds, backends)
                     : bench_text(options.scenario, trials, worlds, backends));
  return interrupted() ? Exit::Interrupted : Exit::Done;
}

}  // namespace droves::cli
