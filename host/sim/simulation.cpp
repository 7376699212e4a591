#include "host/sim/simulation.h"

#include <utility>

#include "host/sim/finish_line.h"
#include "host/sim/hash.h"
#include "host/sim/memory.h"
#include "host/sim/stopwatch.h"
#include "host/sim/system.h"
#include "model/float_mode.h"

namespace droves {

EngineOptions SimulationOptions::for_engine() const {
  return {threads ? *threads : usable_cores(),
          memory_budget ? *memory_budget : default_memory_budget()};
}

Simulation::Simulation(Origin origin, const SimulationOptions& options)
    : setup_(current_setup(origin.model(), origin.inputs)), warnings_(options.strict) {
  const FloatMode mode;
  const EngineOptions engine_options = options.for_engine();
  if (options.backend) {
    choice_.backend = *options.backend;
    choice_.engine = make_engine(choice_.backend, origin.scenario.model, engine_options);
    origin.begin(engine());
  } else {
    choice_ = choose_backend(origin, engine_options);
  }
  threads_ = threads_used(choice_.backend, engine_options.threads);
  scenario_ = std::move(origin.scenario);
  inputs_ = std::move(origin.inputs);
  note_warnings();
}

void Simulation::step() {
  const FloatMode mode;
  require_ticks(engine().clock(0), 1);
  agent_ticks_ += count_actors(model(), engine());
  const Stopwatch stopwatch;
  engine().tick();
  seconds_ += stopwatch.seconds();
  note_warnings();
}

void Simulation::apply(std::span<const Command> commands) {
  const FloatMode mode;
  WorldState world = state();
  apply_commands(model(), commands, inputs_, world);
  setup_ = world.setup;
  engine().load({&world, 1});
}

Clock Simulation::clock() {
  const FloatMode mode;
  return engine().clock(0);
}

MetricRow Simulation::row() {
  const FloatMode mode;
  MetricRow row = {engine().clock(0), {}, engine().metrics(0)};
  for (KindId kind = 0; kind < model().kinds.size(); ++kind) {
    row.counts.push_back(engine().count(0, kind));
  }
  note_warnings();
  return row;
}

Frame Simulation::frame(KindId kind, std::span<const ExprId> exprs) {
  const FloatMode mode;
  return engine().frame(0, kind, exprs);
}

WorldState Simulation::state() {
  const FloatMode mode;
  return engine().state(0);
}

uint64_t Simulation::hash() {
  const FloatMode mode;
  return hash_state(model(), state());
}

Snapshot Simulation::snapshot() { return {scenario_.text, inputs_, name_state(model(), state())}; }

void Simulation::note_warnings() { warnings_.note(model(), engine().warnings(0)); }

}  // namespace droves
