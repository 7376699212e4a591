// Checks the rows of one run against the scenario's expectations, and gives a verdict on each.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "host/lab/job.h"
#include "host/scenario/expectation.h"

namespace droves::lab {

/// The names of the params and columns that the condition reads.
std::vector<std::string> values_read(const Expectations& all, const Expectation& expectation);

/// A number that a condition compares a column with, as in `blob <= 40`.
struct Threshold {
  size_t expectation = 0;
  size_t column = 0;  ///< The kinds' counts, then the metrics.
  double value = 0;
};

/// Of the expectations that are switched on. With no `params`, only those that read none.
std::vector<Threshold> thresholds(const Expectations& all, std::span<const double> params);

/// From this clock up to the last day that any expectation looks at. One with no `until` needs the
/// usual length.
Length length_needed(const Expectations& all, std::span<const double> params, const Clock& start);

class ExpectationChecker {
 public:
  enum class Moment : uint8_t { BetweenRows, Row, End };

  /// `daily` says that no two rows share a day. `all` must outlive the checker.
  ExpectationChecker(const Expectations& all, std::vector<double> params, bool daily);

  /// Whether an expectation with an `every` of its own looks at this tick.
  bool looks_between_rows(const Clock& clock) const;
  /// Whether a row of this day needs its metrics, or will do with its counts.
  bool needs_metrics(uint32_t day) const;
  /// Its metrics are those of `Expectations::model`, or none if they are not needed.
  void check(const MetricRow& row, Moment moment);

  std::vector<Verdict> verdicts() const;
  /// For a run that could not go on from here: whatever was still open fails.
  std::vector<Verdict> verdicts_cut_short(const Clock& clock) const;
  /// It differs between two runs if any value that an expectation read did.
  uint64_t digest() const { return digest_; }

 private:
  struct ExpectationState {
    const Expectation* expectation = nullptr;
    double from = 0;
    double until = 0;
    std::vector<uint32_t> reads = {};  ///< Indices into `values_`.
    Verdict verdict = {.result = Verdict::Result::SawNoRow};
    uint64_t rows = 0;
    double missed = 0;  ///< The shortfalls of all rows.

    bool covers(uint32_t day) const { return day >= from && day <= until; }
    bool is_own_tick(uint32_t tick) const {
      return expectation->every && tick % *expectation->every == 0;
    }
  };

  void evaluate(ExpectationState& item, const Clock& clock);
  bool is_settled(const ExpectationState& item) const;

  const Model* model_;
  bool daily_;
  std::vector<double> values_;
  std::vector<ExpectationState> states_;
  Clock last_ = {};
  uint64_t digest_ = 0;
};

}  // namespace droves::lab
