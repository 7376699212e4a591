// `droves selftest` checks that all back ends agree, on built-in and random scenarios.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "host/cli/backend_list.h"
#include "host/cli/built_in.h"
#include "host/cli/commands.h"
#include "host/cli/console.h"
#include "host/cli/progress.h"
#include "host/format/text.h"
#include "host/platform/system.h"
#include "host/platform/terminal.h"
#include "host/save/hash.h"
#include "host/verify/compare.h"
#include "host/verify/random_scenario.h"
#include "kernels/engines.h"

namespace droves::cli {
namespace {

// Seven shares work out unevenly, and is more than some machines have cores.
constexpr std::array kCpuThreads = {1, 2, 7};
/// The built-in scenarios that are too large for the reference, and what makes each small.
const std::map<std::string_view, Overrides> kSmaller = {{kBenchScenario, {{kBenchSize, 500}}},
                                                        {"patchwork", {{"side", 50}}}};

std::string share_text(std::span<const uint64_t> counts) {
  const auto ran = std::ranges::count_if(counts, [](uint64_t count) { return count != 0; });
  return fmt::format("{} of {}", ran, counts.size());
}

std::string coverage_text(const Coverage& coverage) {
  const ref::CoverageCounts& total = coverage.total();
  std::string unused;
  for (const std::string& op : coverage.unused_ops())
    unused += (unused.empty() ? "not " : " ") + op;
  return table_text({{"  operators and functions", share_text(total.ops), unused},
                     {"  other forms of expression", share_text(total.forms)},
                     {"  aggregates", share_text(total.reducers)},
                     {"  statements", share_text(total.statements)},
                     {"  births", std::to_string(total.births)},
                     {"  contested kills", std::to_string(total.contested_kills)},
                     {"  contested writes", std::to_string(total.contested_writes)},
                     {"  contested births", std::to_string(total.contested_births)},
                     {"  contested seats", std::to_string(total.contested_seats)},
                     {"  contested claims", std::to_string(total.contested_claims)},
                     {"  later steps of sequences", std::to_string(total.later_steps)},
                     {"  plans of several steps", std::to_string(total.long_plans)},
                     {"  seam crossings", std::to_string(total.seam_crossings)},
                     {"  steps round walls", std::to_string(total.detours)},
                     {"  changes of the map", std::to_string(total.map_changes)},
                     {"  steps round others", std::to_string(total.bent_steps)},
                     {"  second steps of chasers", std::to_string(total.second_steps)},
                     {"  results beyond float32", std::to_string(total.low_parts)},
                     {"  buffer growths", std::to_string(coverage.buffer_growths())}},
                    "<><");
}

class Selftest {
 public:
  explicit Selftest(const SelftestOptions& options) : options_(options) {}

  Exit run() {
    std::string names;
    for (const EngineSpec& entry : backends_.entries)
      names += (names.empty() ? "" : ", ") + entry.name();
    print(fmt::format("Comparing {} after every phase.\n", names));
    if (const kernels::GpuProbe gpu = kernels::probe_gpu(); gpu.usable) {
      print(fmt::format("The GPU is {}.\n", gpu.description));
    }
    for (const std::string& reason : backends_.left_out) print("Not compared: " + reason + "\n");
    if (options_.built_in_ticks != 0) test_built_ins();
    if (options_.random != 0) test_random_scenarios();
    print("\nWhat ran:\n" + coverage_text(coverage_));
    return conclude();
  }

 private:
  void test_built_ins() {
    print(
        fmt::format("\nBuilt-in scenarios, {} each:\n", counted(options_.built_in_ticks, "tick")));
    for (const BuiltIn& built_in : built_in_scenarios()) {
      if (interrupted()) return;
      test_built_in(built_in.name);
    }
  }

  void test_built_in(std::string_view name) {
    const Overrides smaller = kSmaller.contains(name) ? kSmaller.at(name) : Overrides{};
    const InitialState initial = built_in_initial_state(name, options_.seed, smaller);
    BackendList backends = {backends_.entries, {}};
    drop_reference_if_slow(backends, initial, {1, memory_budget_});
    const Comparison comparison = test(initial, backends, options_.built_in_ticks);
    const std::string verdict = comparison.divergence
                                    ? "DIFFERENT at " + describe(*comparison.divergence)
                                    : "same, hash " + hash_text(comparison.results.front().hash);
    std::string label(name);
    for (const auto& [param, value] : smaller) label += fmt::format(" ({} = {})", param, value);
    if (!interrupted()) print(fmt::format("  {:<24}{}\n", label, verdict));
    for (const std::string& reason : backends.left_out) print("    without " + reason + "\n");
  }

  void test_random_scenarios() {
    print(fmt::format("\nRandom scenarios from seed {}, {} each:\n", options_.seed,
                      counted(options_.ticks, "tick")));
    Progress progress;
    uint64_t done = 0;
    uint64_t same = 0;
    uint64_t alive = 0;
    for (; done < options_.random; ++done) {
      const uint64_t seed = options_.seed + done;
      const std::string name = fmt::format("random scenario {}", seed);
      progress.show(static_cast<double>(done) / static_cast<double>(options_.random),
                    [&] { return std::string(name); });
      const InitialState initial = {parse_scenario(random_scenario(seed), name), {seed}};
      const Comparison comparison = test(initial, backends_, options_.ticks);
      if (comparison.divergence) {
        progress.clear();
        print(fmt::format("  seed {}: DIFFERENT at {}\n", seed, describe(*comparison.divergence)));
      }
      if (interrupted()) break;
      same += comparison.divergence ? 0 : 1;
      alive += comparison.agents == 0 ? 0 : 1;
    }
    progress.clear();
    print(fmt::format("  {} of {} the same; {} still had agents at the end\n", same, done, alive));
  }

  Comparison test(const InitialState& initial, const BackendList& backends, uint64_t ticks) {
    const std::vector<Contender> contenders =
        make_contenders(initial.scenario.model, backends.entries, memory_budget_);
    Comparison comparison = compare(initial, contenders, {ticks, Length::Unit::Ticks},
                                    [](const Clock&) { return !interrupted(); });
    coverage_.add(comparison);
    ++tested_;
    if (comparison.divergence) ++failed_;
    return comparison;
  }

  Exit conclude() const {
    if (failed_ != 0) {
      print(fmt::format("\nFAILED: {} of {} differed.\n", failed_, counted(tested_, "scenario")));
      return Exit::DidNotHold;
    }
    if (interrupted()) {
      print("\nInterrupted, with no difference so far.\n");
      return Exit::Interrupted;
    }
    print(fmt::format("\nPassed: {}, with no difference.\n", counted(tested_, "scenario")));
    return Exit::Done;
  }

  const SelftestOptions& options_;
  BackendList backends_ = available_backends(kCpuThreads);
  uint64_t memory_budget_ = default_memory_budget();
  Coverage coverage_;
  uint64_t tested_ = 0;
  uint64_t failed_ = 0;
};

}  // namespace

Exit selftest_command(const SelftestOptions& options) {
  if (options.show) {
    print(random_scenario(options.seed));
    return Exit::Done;
  }
  if (options.random == 0 && options.built_in_ticks == 0) {
    throw InputError({}, "--random 0 with --built-in-ticks 0 leaves nothing to test");
  }
  catch_interrupts();
  return Selftest(options).run();
}

}  // namespace droves::cli
