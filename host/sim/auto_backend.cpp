#include "host/sim/auto_backend.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "host/platform/stopwatch.h"
#include "host/save/hash.h"
#include "model/float_mode.h"

namespace droves {
namespace {

/// By the last few, both back ends have compiled their code and a GPU has made its graphs.
constexpr size_t kTrialTicks = 12;
constexpr size_t kTimedTicks = 5;
/// Waking a GPU and compiling for it take about a second. Against a shorter tick than this, even
/// one that took no time would need thousands of them to win that back, so it is left asleep.
constexpr double kShortestTickForTrial = 250e-6;
constexpr double kLongTick = 8 * kShortestTickForTrial;

struct TrialResult {
  double seconds = 0;  ///< The median of the timed ticks.
  uint64_t hash = 0;
};

struct BackendTrial {
  const InitialState& initial;
  const EngineOptions& options;
  uint32_t worlds;
  const GpuAccess& gpu;

  /// The engine is left wherever the trial took it.
  BackendChoice choose() const {
    std::unique_ptr<Engine> cpu = make_engine(Backend::Cpu, initial.scenario.model, options);
    std::string reason;
    try {
      std::unique_ptr<Engine> winner = try_gpu(*cpu, reason);
      if (winner) return {Backend::Cuda, std::move(reason), std::move(winner)};
    } catch (const MachineError& error) {
      reason = fmt::format("the trial of a GPU failed: {}", error.what());
    }
    return {Backend::Cpu, std::move(reason), std::move(cpu)};
  }

  /// Returns the GPU's engine if it has won.
  std::unique_ptr<Engine> try_gpu(Engine& cpu, std::string& reason) const {
    if (const std::optional<std::string> missing = gpu.why_no_driver()) {
      reason = *missing;
      return nullptr;
    }
    // A long trial is not finished for a GPU that is not there.
    const TrialResult on_cpu = run(Backend::Cpu, cpu, [&](double seconds) {
      return seconds < kLongTick || gpu.probe(options.card).usable;
    });
    if (on_cpu.seconds < kShortestTickForTrial) {
      reason = fmt::format("a GPU would not gain on a tick of {:.2g} ms", 1000 * on_cpu.seconds);
      return nullptr;
    }
    const kernels::GpuProbe probe = gpu.probe(options.card);
    reason = probe.description;
    if (!probe.usable) return nullptr;

    std::unique_ptr<Engine> engine = gpu.make(initial.scenario.model, options);
    const TrialResult on_gpu = run(Backend::Cuda, *engine, [](double) { return true; });
    if (on_gpu.hash != on_cpu.hash) {
      reason += " did not match the CPU in a short trial; `droves compare` shows where";
      return nullptr;
    }
    reason +=
        fmt::format(" matched the CPU in a short trial, and took {:.3g} ms a tick against {:.3g}",
                    1000 * on_gpu.seconds, 1000 * on_cpu.seconds);
    return on_gpu.seconds < on_cpu.seconds ? std::move(engine) : nullptr;
  }

  /// `go_on` is told how long the second tick took.
  TrialResult run(Backend backend, Engine& engine, const std::function<bool(double)>& go_on) const {
    initial.begin(engine);
    if (worlds > 1) engine.load(std::vector<WorldState>(worlds, engine.state(0)));
    std::array<double, kTrialTicks> seconds = {};
    for (size_t tick = 0; tick < kTrialTicks; ++tick) {
      seconds[tick] = gpu.time_tick(backend, engine);
      if (tick == 1 && !go_on(seconds[tick])) return {seconds[tick]};
    }
    const auto timed = std::span(seconds).last(kTimedTicks);
    std::ranges::sort(timed);
    return {timed[kTimedTicks / 2], hash_state(initial.model(), engine.state(worlds - 1))};
  }
};

}  // namespace

// A GPU finishes each tick while the next begins, so over several ticks none of its work is missed.
double GpuAccess::timed_tick(Backend /*backend*/, Engine& engine) {
  const Stopwatch stopwatch;
  engine.tick();
  return stopwatch.seconds();
}

BackendChoice choose_backend(const InitialState& initial, const EngineOptions& options,
                             const GpuAccess& gpu) {
  const FloatMode mode;
  BackendChoice choice = BackendTrial{initial, options, 1, gpu}.choose();
  initial.begin(*choice.engine);
  return choice;
}

BackendChoice choose_for_batch(const InitialState& initial, const EngineOptions& options,
                               uint32_t worlds, const GpuAccess& gpu) {
  const FloatMode mode;
  BackendChoice choice = BackendTrial{initial, options, worlds, gpu}.choose();
  choice.engine.reset();
  return choice;
}

}  // namespace droves
