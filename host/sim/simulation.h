// One running world on one back end: step it, apply commands to it, and read it. Like all of this
// library, it never prints or exits. It throws an InputError, a MachineError or std::bad_alloc.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "host/sim/auto_backend.h"
#include "host/sim/backend.h"
#include "host/sim/events.h"
#include "host/sim/initial_state.h"
#include "host/sim/metric_rows.h"
#include "host/sim/warnings.h"
#include "model/engine.h"

namespace droves {

struct SimulationOptions {
  std::optional<Backend> backend = {};         ///< Empty for `auto`.
  std::optional<int> threads = {};             ///< Empty for one on each usable core.
  std::optional<uint64_t> memory_budget = {};  ///< In bytes. Empty for most of what is free.
  bool strict = false;                         ///< A NaN or an infinity is an error.
  std::optional<ActivityOptions> activity_counts =
      {};                        ///< They begin afresh at each `apply` and `go_to`.
  std::optional<int> card = {};  ///< Empty for the current device of the thread that makes it.
  bool keeps_log = true;         ///< See `Simulation::keep_log`.
  Watched watched = {};          ///< See `Simulation::watch`.
  JobSystem jobs = {};

  /// With this machine's defaults for whatever is empty.
  EngineOptions for_engine() const;
  /// Its `memory_budget` alone, which saves counting the cores.
  uint64_t settled_budget() const;
};

/// What some ticks took. Agents are counted as each tick begins.
struct TickTotals {
  uint64_t agent_ticks = 0;  ///< See `count_active`.
  uint64_t actor_ticks = 0;  ///< See `count_actors`.
  double seconds = 0;
};

/// After a MachineError from `step`, `apply` or `go_to`, only `go_to` may be called.
class Simulation {
 public:
  /// `used` may be an engine that was made for this very model and these options. It has then
  /// compiled the model already.
  explicit Simulation(const InitialState& initial, const SimulationOptions& options = {},
                      std::unique_ptr<Engine> used = nullptr);
  /// The same, and it frees the saved world.
  explicit Simulation(InitialState&& initial, const SimulationOptions& options = {});

  void step();
  /// Applies the commands together before the next tick, and logs them. After an InputError
  /// nothing has changed, unless `scenario` has, and then only `go_to` may be called. Returns what
  /// a change of scenario has reset, in words. It copies the whole world unless `apply_in_place`
  /// can do the work.
  std::vector<std::string> apply(std::span<const Command> commands);
  /// Leaves this run for another, or for another moment of it, on the same back end.
  void go_to(InitialState initial);
  /// Without its log, a run can be saved and resumed, but not replayed.
  void keep_log(bool keeps) { keeps_log_ = keeps; }
  void set_memory_budget(uint64_t bytes);
  /// From now on it keeps these events until they are taken, even after a change of scenario. A
  /// new choice costs as much as a few ticks.
  void watch(Watched watched);
  /// Since the last call, in the order of `EventSort`. `go_to` drops those that were not taken, as
  /// does an `apply` that copies the world.
  std::vector<AgentEvent> take_events() { return event_sort_.sorted(engine().take_events()); }

  Clock clock() const;
  MetricRow row();
  Frame frame(KindId kind, std::span<const ExprId> exprs) const;
  /// The warnings that have not been taken yet. Each site warns once.
  std::vector<Diagnostic> take_warnings();
  /// The same without stopping a GPU, so one from the end of a tick may come after the next.
  std::vector<Diagnostic> take_recent_warnings();
  /// Only the one that says that another revision of the rules saved this world.
  std::optional<Diagnostic> take_revision_warning() { return std::exchange(revision_warning_, {}); }

  // Each of these copies the whole world.
  WorldState state() const;
  uint64_t hash() const;
  InitialState here() const;
  Snapshot snapshot() const;

  const Model& model() const { return *scenario_.model; }
  const Scenario& scenario() const { return scenario_; }
  const Inputs& inputs() const { return inputs_; }
  const Setup& setup() const { return setup_; }
  Backend backend() const { return choice_.backend; }
  /// Why `auto` took this back end. Empty if it was asked for by name.
  const std::string& backend_reason() const { return choice_.reason; }
  /// Empty unless it runs on a GPU.
  std::optional<int> card() const { return engine_options_.card; }
  int threads() const { return threads_; }
  /// Since this object was made, unless `set_totals` has put in that of an earlier process.
  const TickTotals& totals() const { return totals_; }
  void set_totals(const TickTotals& totals) { totals_ = totals; }
  uint64_t agent_ticks() const { return totals_.agent_ticks; }
  double seconds() const { return totals_.seconds; }
  /// To read what this class does not pass on. The next `apply` or `go_to` may replace it.
  Engine& engine() const { return *choice_.engine; }
  /// Nothing else may be called afterwards.
  std::unique_ptr<Engine> release_engine() noexcept { return std::move(choice_.engine); }

 private:
  void take_inputs(Inputs inputs, uint32_t tick);
  void note_warnings(bool only_recent = false);
  void log(std::span<const Command> commands);

  Scenario scenario_;
  Inputs inputs_;
  Setup setup_;
  Overrides overrides_;  ///< The current ones, which a long log would be slow to give.
  bool keeps_log_;
  EngineOptions engine_options_;
  bool strict_;
  BackendChoice choice_;
  WarningLog warnings_;
  std::optional<Diagnostic> revision_warning_;
  bool warnings_lag_ = false;
  int threads_ = 1;
  TickTotals totals_;
  Watched watched_;
  EventSort event_sort_;
};

}  // namespace droves
