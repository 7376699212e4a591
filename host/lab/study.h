// A study is one scenario that is run many times, over seeds and settings. This header sets one up,
// and runs the studies behind `test`, `stress` and `tune`, for the command line and for Python.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/lab/design.h"
#include "host/lab/stress.h"
#include "host/lab/tune.h"

namespace droves::lab {

struct StudyOptions {
  std::string scenario;
  Overrides overrides;
  std::optional<uint64_t> first_seed;  ///< Empty for the one that `run` would take.
  uint64_t seeds = 1;
  std::optional<Length> length;  ///< Empty for as long as the expectations need.
  std::optional<uint64_t> every;
  std::optional<uint64_t> most_agents;
  std::vector<Variation> variations;
  bool keeps_histories = false;  ///< Charts over time need them.
};

/// Each is called on the thread that runs the study, and may throw to end it.
struct StudyObserver {
  std::function<void(std::span<const Diagnostic>)> on_warnings;
  /// Several times a second, with the share of the current round of runs that is done. That is 1
  /// only at the end of the round.
  std::function<void(double)> on_progress;
  std::function<void(const BatchWorkers&)> on_start = {};
};

/// The runs that a chart draws in one colour.
struct NamedHistory {
  std::string name;
  History history;
};

class Study {
 public:
  /// `ranks` is null if this process is alone.
  Study(StudyOptions options, const Resources& resources, StudyObserver observer,
        Ranks* ranks = nullptr);

  const StudyOptions& options() const { return options_; }
  const BaseScenario& base() const { return base_; }
  const Scenario& scenario() const { return base_.initial().scenario; }
  const Expectations& expectations() const { return base_.expectations(); }
  /// The scenario's own, with the overrides.
  const std::vector<double>& params() const { return base_.params(); }
  const JobOptions& job_options() const { return job_options_; }
  Seeds seeds() const { return seeds_; }
  Lab& lab() { return lab_; }
  /// Of every outcome so far.
  const Tally& all_runs() const { return all_runs_; }

  /// Throws an InputError if there are none, and warns of those that the runs are too short for.
  void require_expectations() const;
  /// In strict mode, throws an InputError if the run was not finite or overdrew a bound.
  void enforce_strictness(const Outcome& outcome) const;
  /// Sets a search's limit on agents from the runs of the scenario's own setting, unless the
  /// options give one.
  void limit_agents(const Tally& baseline);

  NamedHistory new_history(std::string name) const;
  /// The runs also go into `runs`, if the study keeps histories.
  Tally assess(const Overrides& setting, Seeds seeds, NamedHistory& runs);

 private:
  void note_outcome(const Outcome& outcome);

  StudyOptions options_;
  StudyObserver observer_;
  bool is_strict_;
  BaseScenario base_;
  JobOptions job_options_;
  Seeds seeds_;
  WarningLog warnings_;
  Tally all_runs_;
  Lab lab_;
};

struct TestResult {
  Tally tally;
  NamedHistory runs;
  bool passed = false;
  double seconds = 0;
};

TestResult run_test(Study& study);

struct StressResult {
  /// It has no ranking if the scenario fails as it is, and then its baseline shows how.
  Stress found;
  Tally own;  ///< Of the scenario's own setting.
  Tally all_runs;

  bool passed() const { return !found.ranking.empty(); }
};

/// The params to search. Throws an InputError if the study is not fit for `run_stress`.
std::vector<Axis> stress_axes(const Study& study);
StressResult run_stress(Study& study, std::span<const Axis> axes);

struct TuneResult {
  std::span<const Axis> axes;
  Tuning tuning;
  std::string extends;    ///< The scenario, as the tuned one must name it.
  std::string file = {};  ///< Where the caller has written the tuned scenario, if it has.

  /// The last check on fresh seeds, or else the nearest miss.
  const Trial& last() const { return tuning.checks.empty() ? tuning.best : tuning.checks.back(); }
};

/// The params to search. Throws an InputError if the study is not fit for `run_tune`.
std::vector<Axis> tune_axes(const Study& study);
/// It tries about `tries` settings. The axes must outlive the result.
TuneResult run_tune(Study& study, std::span<const Axis> axes, uint64_t tries);

}  // namespace droves::lab
