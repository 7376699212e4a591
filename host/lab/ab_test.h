// An A/B test: runs two settings on the same seeds, and finds the counts and metrics that differ by
// more than chance.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "host/lab/paired_test.h"
#include "host/lab/study.h"

namespace droves::lab {

struct AbOptions {
  std::vector<std::string> only;    ///< The measures to compare. Empty for all that both have.
  bool averages = false;            ///< Of all a run's rows, in place of its last.
  std::optional<double> tolerance;  ///< The largest change that passes, as a share of A's mean.
};

struct AbResult {
  struct Side {
    std::string scenario;
    Overrides params;
    double seconds = 0;
    uint64_t unfinished = 0;  ///< Runs that exploded or had no map. They give no values.
  };

  /// A kind's count, or a metric.
  struct Measure {
    enum class Verdict : uint8_t { Identical, Chance, Differs, TooFewValues };

    std::string name;
    bool is_count = false;
    PairedTest test = {};
    uint64_t one_sided = 0;  ///< Seeds on which only one side has a value.
    std::optional<double> adjusted_p = {};
    Verdict verdict = Verdict::Identical;
    std::optional<bool> is_within_tolerance = {};
  };

  AbOptions options;
  Seeds seeds;
  Length length;
  std::array<Side, 2> sides = {};
  std::vector<Measure> measures = {};
  std::vector<std::string> unmatched = {};  ///< The measures that only one side has.

  /// Always, without a tolerance.
  bool passed() const;
};

/// The studies have the same seeds and length. All of A's runs come before B's, so that each side
/// can be timed.
AbResult run_ab_test(Study& a, Study& b, const AbOptions& options);

}  // namespace droves::lab
