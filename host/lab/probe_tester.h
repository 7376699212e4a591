// The statistical tests of `droves stress`. They screen a setting on a few seeds, and confirm it as
// safe or broken by a sequential binomial test on fresh ones.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "host/lab/tally.h"

namespace droves::lab {

/// The chance of at least so many successes, if each trial has this chance of one.
double binomial_tail(uint64_t successes, uint64_t trials, double chance);

enum class Finding : uint8_t {
  // On the seeds of the search, which also chose the setting, so they prove little.
  Held,
  Failed,
  Outgrew,  ///< Too many runs exploded to tell.
  // On fresh seeds. But one failure anywhere breaks an expectation that needs every seed.
  Safe,
  Doubtful,
  Broken,
};

/// A setting that a search has tried, and what its runs showed.
struct Probe {
  Overrides setting;
  double distance = 0;  ///< From the scenario's own setting, along the axes.
  Finding finding = Finding::Held;
  Seeds seeds = {};  ///< Of the finding, as is the tally.
  Tally tally = {};
  /// Whether, on the seeds of the search, any value that an expectation reads differed from the
  /// scenario's own.
  bool changed_results = false;
};

/// All that a search asks of a scenario.
struct Evaluator {
  std::function<std::vector<Tally>(std::span<const Overrides>, Seeds)> assess;
  std::function<bool(const Overrides&)> allows;
};

/// Runs settings and gives each a finding. Those of one call run together, to fill the machine.
class ProbeTester {
 public:
  /// How many settings along one direction may be put to `confirm` in the hope of finding them
  /// safe, if the chance that any is wrongly called so is to stay below 2.5%.
  static constexpr int kMostConfirmations = 8;

  /// Confirms the scenario's own setting, whose tally on these seeds is `baseline`.
  ProbeTester(const Expectations& all, Evaluator evaluator, Seeds seeds, const Tally& baseline);

  /// Safe, doubtful or broken.
  const Probe& baseline() const { return baseline_; }
  bool allows(const Overrides& setting) const { return evaluator_.allows(setting); }
  /// The fewest fresh seeds on which a setting is called safe.
  uint64_t fewest_fresh_seeds() const { return first_stage_; }

  /// On the seeds of the search.
  void screen(std::span<Probe* const> probes);
  /// On seeds that no earlier call has used, by a binomial test in up to three stages.
  void confirm(std::span<Probe* const> probes);
  /// Whether a screened setting failed by more than bad luck is likely to explain.
  bool fails_clearly(const Probe& probe) const;
  /// A rare failure may be found at some setting and yet be the scenario's own. If the seeds that
  /// broke this one break the scenario's own too, the baseline becomes broken.
  void check_baseline_against(const Probe& broken);

 private:
  /// Returns the stages that it took.
  int test_in_stages(std::span<Probe* const> probes, int stages, bool may_give_up);
  /// If the same shares were seen on `scale` times as many runs.
  Finding conclusion(const Tally& tally, uint64_t scale) const;
  bool is_below_share(const Tally& tally, uint64_t scale, double risk) const;
  bool has_counterexample(const Tally& tally) const { return is_below_share(tally, 1, -1); }
  Finding screening(const Tally& tally) const;

  const Expectations& all_;
  Evaluator evaluator_;
  Seeds seeds_;
  uint64_t own_digest_;
  uint64_t next_seed_;
  uint64_t first_stage_;
  int stages_ = 2;
  Probe baseline_;
  std::map<Overrides, Tally> screened_;
};

}  // namespace droves::lab
