// What the lab's commands share: the scenario, the machines, the files and the progress bar.
#pragma once

#include <functional>
#include <string>

#include "host/cli/lab/commands.h"
#include "host/cli/outputs.h"
#include "host/cli/progress.h"
#include "host/cli/report/figures.h"
#include "host/format/json_fwd.h"
#include "host/lab/journal.h"
#include "host/lab/lab.h"

namespace droves::cli {

/// Thrown out of the lab by Ctrl-C, SIGTERM or SIGHUP.
struct Interruption {};

class Study {
 public:
  Study(const StudyOptions& options, const lab::Resources& resources, lab::Ranks* ranks);

  const StudyOptions& options() const { return options_; }
  const lab::BaseScenario& base() const { return base_; }
  const Scenario& scenario() const { return base_.initial().scenario; }
  const Expectations& expectations() const { return base_.expectations(); }
  const lab::JobOptions& terms() const { return terms_; }
  lab::Seeds seeds() const { return seeds_; }
  lab::Lab& lab() { return lab_; }
  OutputSet& files() { return files_; }
  /// Of every outcome that the lab has given so far.
  const lab::Tally& all_runs() const { return all_runs_; }
  /// What decides the outcome of a run, apart from its setting.
  lab::Identity identity() const;
  /// Under `--strict`, throws an InputError if the run was not finite or overdrew a bound.
  void enforce_strictness(const lab::Outcome& outcome) const;
  void end_progress() { progress_.reset(); }

  void require_expectations() const;
  bool wants_report() const { return report_ != nullptr; }
  Trace trace(std::string name) const;
  /// Its runs go into the trace if there is to be a report.
  lab::Tally assess(const Overrides& setting, lab::Seeds seeds, Trace& trace);
  /// For a search, from the runs of the scenario's own setting, unless a flag has set it.
  void limit_agents(const lab::Tally& baseline);

  /// Such as "100 days, on seeds 1 to 40".
  std::string extent_text(lab::Seeds seeds) const;
  /// The flags that have `test` make the same runs of a scenario with this setting.
  std::string test_flags(const Overrides& setting, lab::Seeds seeds) const;
  /// The command that shows one run in the viewer, and pauses it there.
  std::string replay_command(uint64_t seed, const Overrides& setting, const Clock& clock) const;

  Page page(std::string_view command, Tone tone, std::string_view verdict,
            std::string_view detail = {}) const;
  /// Ends the page with the params, of which these had many values.
  void write_report(Page page, std::span<const std::string> varied = {});
  /// The scenario's own, with `--set`.
  const std::vector<double>& params() const { return base_.params(); }
  /// Prints whichever was asked for.
  void conclude(const std::string& text, const Json& members);

 private:
  lab::Watcher watcher();
  void pass_on_warnings(const lab::Outcome& outcome);
  std::string settings_text(const Overrides& setting) const;
  Json json_head() const;

  const StudyOptions& options_;
  lab::BaseScenario base_;
  lab::JobOptions terms_;
  lab::Seeds seeds_;
  OutputSet files_;
  OutputFile* report_ = nullptr;
  WarningLog warnings_;
  lab::Tally all_runs_;
  std::optional<Progress> progress_;
  uint64_t rounds_ = 0;  ///< That have ended.
  Stopwatch stopwatch_;
  std::string machines_;
  lab::Lab lab_;
};

/// Under mpirun, only the first rank carries out `command`, and the others work for it.
Exit conduct(const StudyOptions& options, const std::function<Exit(Study&)>& command);

}  // namespace droves::cli
