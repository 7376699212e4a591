#include "host/sim/simulation.h"

#include <utility>

#include "host/platform/stopwatch.h"
#include "host/platform/system.h"
#include "host/save/hash.h"
#include "host/save/revisions.h"
#include "host/sim/commands.h"
#include "host/sim/stop_condition.h"
#include "model/float_mode.h"

namespace droves {

uint64_t SimulationOptions::settled_budget() const {
  return memory_budget ? *memory_budget : default_memory_budget();
}

EngineOptions SimulationOptions::for_engine() const {
  return {.threads = threads ? *threads : usable_cores(),
          .memory_budget = settled_budget(),
          .activity_counts = activity_counts,
          .card = card,
          .jobs = jobs};
}

Simulation::Simulation(const InitialState& initial, const SimulationOptions& options,
                       std::unique_ptr<Engine> used)
    : scenario_(initial.scenario),
      setup_(current_setup(initial.model(), initial.inputs)),
      overrides_(current_overrides(initial.inputs)),
      keeps_log_(options.keeps_log),
      engine_options_(options.for_engine()),
      strict_(options.strict),
      warnings_(options.strict) {
  const FloatMode mode;
  if (options.backend) {
    choice_.backend = *options.backend;
    if (used) used->set_memory_budget(engine_options_.memory_budget);
    choice_.engine = used ? std::move(used)
                          : make_engine(choice_.backend, initial.scenario.model, engine_options_);
    initial.begin(engine());
  } else {
    choice_ = choose_backend(initial, engine_options_);
  }
  pin_gpu(choice_.backend, engine_options_);
  threads_ = threads_used(choice_.backend, engine_options_.threads);
  take_inputs(initial.inputs, initial.clock().tick);
  warnings_.note(setup_);
  note_warnings();
  watch(options.watched);
}

Simulation::Simulation(InitialState&& initial, const SimulationOptions& options)
    : Simulation(std::as_const(initial), options) {
  initial.saved.reset();
}

void Simulation::step() {
  const FloatMode mode;
  require_ticks(engine().clock(0), 1);
  totals_.agent_ticks += count_active(model(), engine());
  totals_.actor_ticks += count_actors(model(), engine());
  const Stopwatch stopwatch;
  warnings_lag_ = false;
  engine().tick();
  totals_.seconds += stopwatch.seconds();
  note_warnings(!strict_ && engine().fuses_phases());
  if (engine().clock(0).since_dawn == 0) warnings_.note(scenario_, setup_, engine());
}

std::vector<std::string> Simulation::apply(std::span<const Command> commands) {
  const FloatMode mode;
  if (warnings_lag_) note_warnings();
  if (!engine_options_.activity_counts &&
      apply_in_place({model(), engine(), setup_, overrides_, engine_options_.memory_budget},
                     commands)) {
    log(commands);
    return {};
  }
  const size_t logged = inputs_.log.size();
  EditResult edited = apply_commands(here(), commands, engine_options_.memory_budget);
  const bool has_same_model = edited.initial.scenario.model == scenario_.model;
  go_to(std::move(edited.initial));
  if (!keeps_log_ && has_same_model) {
    inputs_.log.resize(logged);
    log(commands);
  }
  return std::move(edited.resets);
}

void Simulation::log(std::span<const Command> commands) {
  const uint32_t tick = engine().clock(0).tick;
  if (keeps_log_) return log_commands(inputs_.log, tick, commands);
  for (const Command& command : commands) skip_in_log(inputs_.log, tick, command);
}

void Simulation::set_memory_budget(uint64_t bytes) {
  engine_options_.memory_budget = bytes;
  engine().set_memory_budget(bytes);
}

void Simulation::watch(Watched watched) {
  const FloatMode mode;
  if (std::exchange(watched_, watched) != watched) engine().watch(watched.mask_for(model()));
}

void Simulation::go_to(InitialState initial) {
  const FloatMode mode;
  if (warnings_lag_) note_warnings();
  Setup setup = current_setup(initial.model(), initial.inputs);
  if (initial.scenario.model != scenario_.model) {
    choice_.engine = make_engine(choice_.backend, initial.scenario.model, engine_options_);
    scenario_ = initial.scenario;
    engine().watch(watched_.mask_for(model()));
    warnings_ = WarningLog(strict_);
    warnings_.note(setup);
  }
  initial.begin(engine());
  setup_ = std::move(setup);
  overrides_ = current_overrides(initial.inputs);
  take_inputs(std::move(initial.inputs), initial.clock().tick);
}

void Simulation::take_inputs(Inputs inputs, uint32_t tick) {
  inputs_ = std::move(inputs);
  if (auto warning = take_over(inputs_, tick)) revision_warning_ = std::move(warning);
}

Clock Simulation::clock() const {
  const FloatMode mode;
  return engine().clock(0);
}

MetricRow Simulation::row() {
  const FloatMode mode;
  MetricRow row = make_row(model(), engine(), 0, engine().metrics(0));
  note_warnings();
  return row;
}

Frame Simulation::frame(KindId kind, std::span<const ExprId> exprs) const {
  const FloatMode mode;
  return engine().frame(0, kind, exprs);
}

WorldState Simulation::state() const {
  const FloatMode mode;
  return engine().state(0);
}

uint64_t Simulation::hash() const {
  const FloatMode mode;
  return hash_state(model(), state());
}

InitialState Simulation::here() const { return {scenario_, inputs_, state()}; }

Snapshot Simulation::snapshot() const { return snapshot_of(here()); }

std::vector<Diagnostic> Simulation::take_warnings() {
  if (warnings_lag_) note_warnings();
  return take_recent_warnings();
}

std::vector<Diagnostic> Simulation::take_recent_warnings() {
  std::vector<Diagnostic> warnings = warnings_.take();
  if (auto first = take_revision_warning()) warnings.insert(warnings.begin(), *first);
  return warnings;
}

void Simulation::note_warnings(bool only_recent) {
  warnings_lag_ = only_recent;
  warnings_.note(model(), only_recent ? engine().recent_warnings(0) : engine().warnings(0));
  if (info_of(backend()).is_gpu) warnings_.note_gpu();
}

}  // namespace droves
