// Tracks one run within a batch from tick to tick: it takes the run's rows, detects its end or
// explosion, and builds its outcome.
#pragma once

#include <optional>

#include "host/lab/base_scenario.h"
#include "host/lab/clock_history.h"
#include "host/lab/expectation_checker.h"

namespace droves::lab {

class World {
 public:
  enum class Stage : uint8_t {
    Running,
    Finished,
    /// It exploded, and has to run again as far as the tick before, whose state is gone.
    Overshot,
  };

  /// `base` and `job_options` must outlive it. Throws a MapError if the run has no map to begin on.
  World(const BaseScenario& base, const JobOptions& job_options, Job job);

  /// Call it after the engine has begun this world, and after each tick. It returns whether
  /// `record` will need the world's metrics, so that those of a whole batch can be taken at once.
  bool observe(Engine& engine, uint32_t index);
  /// Call it next, if the world is still running.
  void record(Engine& engine, uint32_t index, Metrics metrics);
  /// Takes its state out of an engine, for another to go on from.
  void suspend(Engine& engine, uint32_t index);
  /// Its next tick, or its start, does not fit in all the memory that there is.
  void run_out_of_memory();
  /// Forgets all but where it exploded, if it did.
  void restart();

  Stage stage() const { return stage_; }
  bool has_begun() const { return clock_.has_value(); }
  /// From 0 to 1.
  double progress() const {
    return clock_ ? stop_condition_.progress(*clock_, setup_.day_length) : 0;
  }
  const Job& job() const { return job_; }
  const Expectations& variant() const { return *variant_; }
  const Setup& setup() const { return setup_; }
  /// Empty if it begins at tick 0.
  std::optional<WorldState> take_state();
  Outcome take_outcome() { return std::move(outcome_); }

 private:
  void take_row(Engine& engine, uint32_t index, Metrics metrics);
  void note_warnings(Engine& engine, uint32_t index);
  /// Its next tick, or its start, is too large.
  void explode();
  void finish(bool exploded);
  void note_incidents();

  const BaseScenario* base_;
  const JobOptions* job_options_;
  Job job_;
  const Expectations* variant_;
  Setup setup_;
  StopCondition stop_condition_;
  ExpectationChecker checker_;
  Stage stage_ = Stage::Running;
  Outcome outcome_;
  SampledRows sampled_rows_;
  ClockHistory clock_history_;
  std::optional<Clock> clock_;                        ///< Once it has begun.
  std::optional<ExpectationChecker::Moment> moment_;  ///< If this tick is judged.
  bool is_last_ = false;
  bool lacked_memory_ = false;
  uint64_t most_agents_ = 0;
  uint64_t actors_ = 0;
  std::optional<uint32_t> explodes_after_;  ///< A tick.
  std::optional<WorldState> suspended_;
};

/// Of a run that could not begin for this reason.
Outcome outcome_without_map(const BaseScenario& base, const Job& job, const MapError& error);

}  // namespace droves::lab
