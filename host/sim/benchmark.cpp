#include "host/sim/benchmark.h"

#include <numeric>

#include "host/sim/backend.h"
#include "host/sim/finish_line.h"
#include "host/sim/stopwatch.h"
#include "kernels/engines.h"
#include "model/float_mode.h"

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
  for (uint64_t done = 0; done < warmup + ticks && (!go_on || go_on(done)); ++done) {
    if (done < warmup) {
      engine.tick();
    } else {
      timed_tick(origin.model(), engine, measurement);
    }
  }
  measurement.agents = count_agents(origin.model(), engine);
  measurement.bytes = engine.statistics().bytes;
  return measurement;
}

}  // namespace droves
