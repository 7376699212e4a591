// Keeps the range and a sparkline of one number over a run of any length, in fixed memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "host/sim/metric_rows.h"

namespace droves {

class Trend {
 public:
  /// An empty value is a gap.
  void add(std::optional<double> value);

  /// For a checkpoint.
  friend void serialise(auto& archive, Trend& trend) {
    auto& [stretches, added, per_stretch] = trend.stretches_;
    archive(added, per_stretch, trend.lowest_, trend.highest_);
    stretches.resize((added + per_stretch - 1) / per_stretch);
    for (Stretch& stretch : stretches) archive(stretch.sum, stretch.values);
  }

  /// One block for each stretch of the run, as high as the stretch's mean.
  std::string sparkline() const;
  /// "LOWEST to HIGHEST", or nothing if there were only gaps.
  std::string range_text() const;

 private:
  struct Stretch {
    double sum = 0;
    uint64_t values = 0;

    double mean() const { return sum / static_cast<double>(values); }
  };

  static void merge(Stretch& stretch, const Stretch& later) {
    stretch.sum += later.sum;
    stretch.values += later.values;
  }

  HalvingSeries<Stretch, 32, merge> stretches_;
  std::optional<double> lowest_;
  std::optional<double> highest_;
};

}  // namespace droves
