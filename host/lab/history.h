// The time series of many runs, summarised as quantile bands and survival curves for charts.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include "host/lab/job.h"

namespace droves::lab {

/// Charts over time are drawn from about this many runs at most.
inline constexpr uint64_t kChartedRuns = 2000;

/// A row's columns are the kinds' counts, then the metrics. NaN is an empty cell.
std::vector<double> cells_of(const MetricRow& row);

struct Curve {
  std::vector<double> times = {};
  std::vector<double> values = {};
};

class History {
 public:
  static constexpr std::array kQuantiles = {0.05, 0.25, 0.5, 0.75, 0.95};

  /// Time is in days, or in ticks if rows do not come daily.
  explicit History(bool in_ticks = false) : in_ticks_(in_ticks) {}

  void add(const Outcome& outcome);

  uint64_t runs() const { return ends_.size(); }
  bool in_ticks() const { return in_ticks_; }
  /// One curve for each of `kQuantiles`, over the runs that have a value then.
  std::array<Curve, kQuantiles.size()> bands(size_t column) const;
  /// The share of all runs in which an `always` has not failed yet.
  Curve unbroken(size_t expectation) const;
  /// The share of the runs that have any of this kind.
  Curve alive(KindId kind) const;

 private:
  using Rows = std::vector<std::vector<double>>;

  uint32_t time_of(const Clock& clock) const { return in_ticks_ ? clock.tick : clock.day; }
  /// Runs thin their rows out unevenly, so a time counts only if all that reached it have a row.
  bool is_shared(uint32_t time, const Rows& rows) const;

  bool in_ticks_;
  std::map<uint32_t, Rows> rows_;
  std::vector<uint32_t> ends_;                               ///< The time of each run's last row.
  std::map<size_t, std::map<uint32_t, uint64_t>> failures_;  ///< By expectation and time.
};

}  // namespace droves::lab
