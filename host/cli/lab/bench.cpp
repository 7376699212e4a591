#include "host/cli/lab/bench.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/cli/built_in.h"
#include "host/cli/lab/study.h"
#include "host/format/json.h"
#include "host/platform/terminal.h"

namespace droves::cli {
namespace {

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

}  // namespace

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

Json worlds_json(std::span<const WorldsTrial> trials) {
  std::vector<Json> items;
  for (const WorldsTrial& trial : trials) {
    items.push_back({{"backend", name_of(trial.entry.backend)},
                     {"threads", trial.entry.threads},
                     {"worlds", trial.worlds},
                     {"ticks", trial.ticks},
                     {"ns_many_small", trial.many_ns},
                     {"ns_one_large", trial.one_ns},
                     {"ratio", trial.many_ns / trial.one_ns}});
  }
  return items;
}

}  // namespace droves::cli
