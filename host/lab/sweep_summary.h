// The statistics of a sweep: a tally and means for each setting, and which settings pass.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "host/lab/study.h"

namespace droves::lab {

/// Whether the run is among those that charts over time are drawn from.
bool is_charted(const Design& design, uint64_t run);

/// To about three figures, since a sampled value has more digits than anyone wants to read.
std::string brief_text(double value);

/// A factor's values in order, in a few groups of about the same size.
struct Bins {
  Bins(const Design::Factor& of, size_t most);
  size_t of_setting(uint64_t setting) const { return by_level[factor->level(setting)]; }

  const Design::Factor* factor;
  std::vector<size_t> by_level;
  std::vector<std::string> labels;
  std::vector<double> middles;
};

/// A measure is whether an expectation held, or else a count or a metric at the end of a run.
class SweepSummary {
 public:
  struct Mean {
    double sum = 0;
    uint64_t count = 0;

    double value() const { return sum / static_cast<double>(count); }
  };

  SweepSummary(const Study& study, const Design& design);

  /// In the order of the runs, so that sums come out the same every time.
  void add(const Outcome& outcome);

  const Design& design() const { return design_; }
  /// By setting, for those that have a run.
  const std::vector<Tally>& tallies() const { return tallies_; }
  const Tally& total() const { return total_; }
  const std::map<uint32_t, uint64_t>& runs_by_revision() const { return runs_by_revision_; }
  /// One for each bin of the first factor.
  const std::vector<NamedHistory>& histories() const { return histories_; }

  /// The measures' names: the expectations, the kinds, then the metrics.
  const std::vector<std::string>& names() const { return names_; }
  size_t measures() const { return names_.size(); }
  size_t first_metric() const { return measures() - study_.base().model().metrics.size(); }
  bool is_share(size_t measure) const { return measure < study_.expectations().list.size(); }
  /// False for an expectation that is switched off, and for a kind that is gone from every run.
  bool is_informative(size_t measure) const;
  const Mean& mean(size_t setting, size_t measure) const {
    return means_[setting * measures() + measure];
  }
  /// The mean in each of so many groups of settings.
  std::vector<Mean> pooled(size_t measure, size_t groups,
                           const std::function<size_t(uint64_t)>& group_of) const;

  /// Whether there are runs, and an expectation to judge them by.
  bool is_judged() const;
  bool passes(size_t setting) const;
  uint64_t passing_settings() const;
  /// The setting whose shares fall least short of those that are needed.
  uint64_t nearest_to_passing() const;

 private:
  const Study& study_;
  const Design& design_;
  std::vector<std::string> names_;
  std::vector<Tally> tallies_;
  std::vector<Mean> means_;  ///< By setting, then measure.
  std::optional<Bins> history_bins_;
  std::vector<NamedHistory> histories_;
  Tally total_;
  std::map<uint32_t, uint64_t> runs_by_revision_;
};

}  // namespace droves::lab
