#include "host/sim/benchmark.h"

#include <numeric>

#include "host/sim/backend.h"
#include "host/sim/finish_line.h"
#include "host/sim/stopwatch.h"
#include "kernels/engines.h"
#include "model/float_mode.h"
#include "model/live_engine.h"

namespace droves {
namespace {

void timed_tick(const Model& model, Engine& engine, Measurement& measurement) {
  ++measurement.ticks;
  measurement.agent_ticks += count_actors(model, engine);
  for (const Phase phase : kPhases) {
    const Stopwatch stopwatch;
    engine.run(phase);
    kernels::wait_for(engine);
    measurement.phase_seconds[static_cast<size_t>(phase)] += stopwatch.seconds();
  }
}

/// A game's arrays for one kind.
struct Places {
  std::vector<uint64_t> ids;
  std::vector<float> x;
  std::vector<float> y;
};

void timed_read(LiveEngine& engine, std::span<Places> kinds, Measurement& measurement) {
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

}  // namespace

double Measurement::seconds() const {
  return std::accumulate(phase_seconds.begin(), phase_seconds.end(), 0.0);
}

Measurement measure(const Origin& origin, Engine& engine, uint64_t warmup, uint64_t ticks,
                    const std::function<bool(uint64_t)>& go_on) {
  const FloatMode mode;
  require_ticks(origin.clock(), warmup + ticks);
  origin.begin(engine);
  Measurement measurement;
  std::vector<Places> places(origin.model().kinds.size());
  for (uint64_t done = 0; done < warmup + ticks && (!go_on || go_on(done)); ++done) {
    if (done < warmup) {
      engine.tick();
    } else {
      timed_tick(origin.model(), engine, measurement);
      timed_read(dynamic_cast<LiveEngine&>(engine), places, measurement);
    }
  }
  measurement.agents = count_agents(origin.model(), engine);
  measurement.bytes = engine.statistics().bytes;
  return measurement;
}

}  // namespace droves
