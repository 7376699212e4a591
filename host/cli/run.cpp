// `droves run` steps one world, and writes its tables, checkpoints and summary.
#include <fmt/format.h>

#include <utility>

#include "host/cli/checkpoint.h"
#include "host/cli/commands.h"
#include "host/cli/console.h"
#include "host/cli/outputs.h"
#include "host/cli/progress.h"
#include "host/format/json.h"
#include "host/inspect/activity.h"
#include "host/inspect/slow_senses.h"
#include "host/platform/terminal.h"
#include "host/report/run_summary.h"
#include "host/save/agent_file.h"
#include "host/sim/update.h"

namespace droves::cli {
namespace {

/// Steps a simulation, and passes on its rows and warnings as they come.
class Runner {
 public:
  Runner(const RunOptions& options, Simulation& simulation, RunOutputs& outputs,
         report::RunSummary& summary, Checkpoint& checkpoint)
      : every_(options.every.value_or(0)),
        has_lineage_(options.lineage.has_value()),
        simulation_(simulation),
        outputs_(outputs),
        summary_(summary),
        checkpoint_(checkpoint),
        progress_(!(outputs.use_standard_output() && is_terminal(stdout))),
        has_rows_(checkpoint.is_resumed()) {}

  /// False if it was interrupted on the way.
  bool run_to(const StopCondition& finish, RunObserver& observer) {
    Clock clock = simulation_.clock();
    bool row_taken = checkpoint_.is_resumed() && is_row_due(clock, every_);
    pass_on_warnings();
    observer.look(simulation_);
    while (!finish.reached(clock) && !interrupted()) {
      keeping_rows([&] { simulation_.step(); });
      clock = simulation_.clock();
      if (has_lineage_ || observer.wants_emitted_events()) pass_on_events(observer);
      row_taken = is_row_due(clock, every_);
      if (row_taken) take_row();
      if (!row_taken) outputs_.after_tick_without_row();
      if (clock.since_dawn == 0) outputs_.after_dusk(simulation_);
      pass_on_warnings();
      show_warnings(slow_senses_.look(simulation_));
      observer.look(simulation_);
      if (!finish.reached(clock)) checkpoint_.after_tick(simulation_, summary_);
      progress_.show(finish, clock, simulation_.setup().day_length);
    }
    if (!finish.reached(clock)) {
      progress_.clear();
      note(fmt::format("interrupted at tick {}", clock.tick));
      // The row that ends these outputs is no part of a run that goes on.
      if (clock.tick != checkpoint_.first_clock().tick)
        checkpoint_.on_interruption(simulation_, summary_);
    }
    if (!row_taken) take_row();
    pass_on_warnings();
    return finish.reached(clock);
  }

 private:
  /// If the simulation fails, the rows before that are still results.
  template <class Work>
  auto keeping_rows(const Work& work) -> decltype(work()) {
    try {
      return work();
    } catch (...) {
      if (has_rows_) outputs_.keep_rows();
      outputs_.keep_lineage();
      throw;
    }
  }

  void take_row() {
    MetricRow row = keeping_rows([&] { return simulation_.row(); });
    outputs_.add(row);
    has_rows_ = true;
    summary_.add(std::move(row));
  }

  void pass_on_events(RunObserver& observer) {
    const std::vector<AgentEvent> events = simulation_.take_events();
    outputs_.after_tick(events);
    observer.receive(simulation_, events);
  }

  void pass_on_warnings() { show_warnings(simulation_.take_recent_warnings()); }

  void show_warnings(const std::vector<Diagnostic>& warnings) {
    if (!warnings.empty()) progress_.clear();
    warn(warnings);
  }

  uint64_t every_;
  bool has_lineage_;
  Simulation& simulation_;
  RunOutputs& outputs_;
  report::RunSummary& summary_;
  Checkpoint& checkpoint_;
  Progress progress_;
  SlowSenses slow_senses_;
  bool has_rows_;
};

void print_summary(const report::RunSummary& summary, const std::optional<ActivityReport>& activity,
                   const RunOptions& options, const RunOutputs& outputs) {
  if (options.json) {
    Json result = summary.json();
    if (activity) result["activity"] = activity->json();
    print(json_line(result));
  } else {
    const bool aside = outputs.use_standard_output();
    const std::string figures = summary.text(is_terminal(aside ? stderr : stdout));
    (aside ? print_aside : print)(figures + (activity ? activity->text() : ""));
  }
  if (activity) warn(activity->warnings());
}

InitialState first_world(const RunOptions& options, uint64_t memory_budget) {
  const RunSetup& setup = options.setup;
  InitialState initial = open_initial_state(
      setup.scenario, setup.seed, options.update ? Overrides{} : setup.overrides, memory_budget);
  if (!options.update) {
    if (!initial.saved) warn(initial.scenario.warnings);
    return initial;
  }
  if (!initial.saved)
    throw InputError({setup.scenario}, "--scenario updates a snapshot, and this is not one");
  EditResult updated = update_world(
      std::move(initial),
      [&](const Overrides& overrides) { return load_scenario(*options.update, overrides); },
      setup.overrides, memory_budget);
  warn(updated.initial.scenario.warnings);
  for (const std::string& line : updated.resets) note(line);
  return std::move(updated.initial);
}

}  // namespace

Exit run_command(const RunOptions& options) {
  RunObserver nobody;
  return run_command(options, nobody);
}

Exit run_command(const RunOptions& options, RunObserver& observer) {
  const RunSetup& setup = options.setup;
  // Measured once, before a snapshot takes its share of what is free.
  SimulationOptions settings = setup.simulation;
  settings.memory_budget = settings.settled_budget();
  if (options.activity) settings.activity_counts.emplace();
  if (options.lineage) settings.watched = kLineageEvents;

  InitialState initial = first_world(options, *settings.memory_budget);
  std::vector<Command> commands;
  if (options.from_agent) {
    commands.emplace_back(Populate{read_agent(*options.from_agent, &initial.model()),
                                   static_cast<uint32_t>(options.copies)});
  }
  RunOutputs outputs(options, initial);
  observer.prepare(initial.model(), outputs.files());
  if (observer.wants_emitted_events()) settings.watched.types |= kEmittedEvents.types;
  const std::filesystem::path first_file = outputs.files().first_file();
  Checkpoint checkpoint(options, initial, commands, first_file.empty() ? "droves" : first_file);
  const StopCondition finish(checkpoint.first_clock(), setup.length);
  if (checkpoint.restore_world(initial, *settings.memory_budget)) commands.clear();

  catch_interrupts();
  Simulation simulation(std::move(initial), settings);
  if (!settings.backend) {
    note(fmt::format("using {}: {}", name_of(simulation.backend()), simulation.backend_reason()));
  }
  if (!commands.empty()) simulation.apply(commands);
  report::RunSummary summary(simulation);
  checkpoint.catch_up(simulation, summary);
  outputs.begin(simulation, checkpoint);
  const bool finished =
      Runner(options, simulation, outputs, summary, checkpoint).run_to(finish, observer);
  outputs.finish(simulation);
  observer.finish(simulation);
  std::optional<ActivityReport> activity;
  if (options.activity)
    activity.emplace(simulation.model(), checkpoint.activity_counts(simulation));
  print_summary(summary, activity, options, outputs);
  if (finished) checkpoint.remove();
  return finished ? Exit::Done : Exit::Interrupted;
}

}  // namespace droves::cli
