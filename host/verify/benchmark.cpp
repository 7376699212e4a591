#include "host/verify/benchmark.h"

#include <numeric>

#include "host/platform/stopwatch.h"
#include "host/sim/backend.h"
#include "host/sim/stop_condition.h"
#include "model/float_mode.h"

namespace droves {
namespace {

void timed_tick(const Model& model, Engine& engine, Measurement& measurement) {
  ++measurement.ticks;
  measurement.agent_ticks += count_actors(model, engine);
  for (const Phase phase : kPhases) {
    const Stopwatch stopwatch;
    engine.run(phase);
    engine.wait();
    measurement.phase_seconds[static_cast<size_t>(phase)] += stopwatch.seconds();
  }
}

/// A game's arrays for one kind.
struct PositionBuffers {
  std::vector<uint64_t> ids;
  std::vector<float> x;
  std::vector<float> y;
};

void timed_read(Engine& engine, std::span<PositionBuffers> kinds, Measurement& measurement) {
  constexpr std::array<Reading, 3> kReadings = {
      {{}, {Reading::Of::Field, kX}, {Reading::Of::Field, kY}}};
  for (KindId kind = 0; kind < kinds.size(); ++kind) {
    auto& [ids, x, y] = kinds[kind];
    const size_t count = engine.count(0, kind);
    ids.resize(count);
    x.resize(count);
    y.resize(count);
    const Stopwatch stopwatch;
    engine.read(kind, kReadings, std::array<void*, 3>{ids.data(), x.data(), y.data()});
    measurement.read_seconds += stopwatch.seconds();
  }
}

/// Stages are compiled on their third run.
constexpr uint64_t kPhaseWarmup = 3;
constexpr uint64_t kPhaseTicks = 2;

/// `more` is asked before each tick.
Measurement by_phases(const Model& model, Engine& engine, const std::function<bool()>& more) {
  Measurement measurement;
  std::vector<PositionBuffers> places(model.kinds.size());
  while (more()) {
    timed_tick(model, engine, measurement);
    timed_read(engine, places, measurement);
  }
  return measurement;
}

Measurement by_whole_ticks(const Model& model, Engine& engine, const std::function<bool()>& more) {
  uint64_t ticks = 0;
  uint64_t agent_ticks = 0;
  engine.wait();
  const Statistics before = engine.statistics();
  const Stopwatch stopwatch;
  for (; more(); ++ticks) {
    agent_ticks += count_actors(model, engine);
    engine.tick();
  }
  const Statistics after = engine.statistics();
  engine.wait();
  const double seconds = stopwatch.seconds();

  Measurement measurement;
  for (const uint64_t extra : {kPhaseWarmup, kPhaseTicks})
    measurement = by_phases(model, engine, [left = extra]() mutable { return left-- != 0; });
  const double scale = seconds / measurement.seconds();
  for (double& phase : measurement.phase_seconds) phase *= scale;
  measurement.read_seconds *= static_cast<double>(ticks) / kPhaseTicks;
  measurement.ticks = ticks;
  measurement.agent_ticks = agent_ticks;
  measurement.device = {after.device_ops - before.device_ops, after.waits - before.waits,
                        after.uploads - before.uploads, after.bytes_moved - before.bytes_moved};
  return measurement;
}

}  // namespace

double Measurement::seconds() const {
  return std::accumulate(phase_seconds.begin(), phase_seconds.end(), 0.0);
}

Measurement measure(const InitialState& initial, Engine& engine, uint64_t warmup, uint64_t ticks,
                    const std::function<bool(uint64_t)>& should_continue) {
  const FloatMode mode;
  require_ticks(initial.clock(), warmup + ticks + kPhaseWarmup + kPhaseTicks);
  initial.begin(engine);
  uint64_t done = 0;
  const auto more = [&] {
    return done < warmup + ticks && (!should_continue || should_continue(done)) && ++done != 0;
  };
  while (done < warmup && more()) engine.tick();
  Measurement measurement =
      (engine.fuses_phases() ? by_whole_ticks : by_phases)(initial.model(), engine, more);
  measurement.agents = count_agents(initial.model(), engine);
  measurement.bytes = engine.statistics().bytes;
  return measurement;
}

}  // namespace droves
