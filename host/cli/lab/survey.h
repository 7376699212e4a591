// What a sweep found, setting by setting.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "host/cli/lab/study.h"
#include "host/lab/design.h"

namespace droves::cli {

/// Whether the run is among those that charts over time are drawn from.
bool is_charted(const lab::Design& design, uint64_t run);

/// A factor's values in order, in a few groups of about the same size.
struct Bins {
  Bins(const lab::Design::Factor& of, size_t most);
  size_t of_setting(uint64_t setting) const { return by_level[factor->level(setting)]; }

  const lab::Design::Factor* factor;
  std::vector<size_t> by_level;
  std::vector<std::string> labels;
  std::vector<double> middles;
};

class SweepSummary {
 public:
  SweepSummary(Study& study, const lab::Design& design);

  /// In the order of the runs, so that sums come out the same every time.
  void add(const lab::Outcome& outcome);

  std::string text() const;
  Json json() const;
  void write_report() const;

 private:
  /// A mean over runs: of whether an expectation held, or of a column of their last rows.
  struct Mean {
    double sum = 0;
    uint64_t count = 0;

    double value() const { return sum / static_cast<double>(count); }
  };

  size_t measures() const { return names_.size(); }
  size_t counts_end() const { return measures() - study_.base().model().metrics.size(); }
  bool is_share(size_t measure) const { return measure < study_.expectations().list.size(); }
  bool is_telling(size_t measure) const;
  std::string title(size_t measure) const;
  template <class Place>
  std::vector<Mean> pooled(size_t measure, size_t places, Place place_of) const;

  bool is_judged() const;
  bool is_balanced(size_t setting) const;
  uint64_t balanced_settings() const;
  std::string verdict() const;
  std::string balance_text() const;
  std::string nearest_text() const;
  std::string detail() const;
  TextTable table() const;
  std::string alignment(const TextTable& rows) const;
  void add_table(Page& page) const;
  void add_heat_maps(Page& page, size_t across, size_t up) const;
  void add_effects(Page& page, const lab::Design::Factor& factor) const;

  Study& study_;
  const lab::Design& design_;
  std::vector<std::string> names_;   ///< Of the measures: expectations, kinds, then metrics.
  std::vector<lab::Tally> tallies_;  ///< By setting, for those that have a run.
  std::vector<Mean> means_;          ///< By setting, then measure.
  std::optional<Bins> trace_bins_;
  std::vector<Trace> traces_;
  lab::Tally total_;
  std::map<uint32_t, uint64_t> runs_by_revision_;
};

}  // namespace droves::cli
