// The statistics of two settings that were run on the same seeds.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "host/lab/tally.h"

namespace droves::lab {

/// The chance of a false alarm that tests and intervals allow.
inline constexpr double kSignificance = 0.05;
/// With fewer pairs, whole numbers too often differ by the same amount in each.
inline constexpr size_t kFewestPairs = 5;

/// Student's paired t-test of B against A. Each figure is empty if the pairs do not give it.
struct PairedTest {
  size_t pairs = 0;
  bool is_identical = true;  ///< In every pair.
  std::optional<double> mean_a = {};
  std::optional<double> mean_b = {};
  std::optional<double> change = {};  ///< The difference of the means, over the size of A's.
  /// By Fieller's method, which allows for the error in A's mean. There is none if that could be 0.
  std::optional<Interval> change_interval = {};
  std::optional<Interval> difference_interval = {};
  std::optional<double> p = {};  ///< Two-sided.
};

/// A pair is left out if either of its values is NaN.
PairedTest paired_test(std::span<const double> a, std::span<const double> b);

/// Holm's correction. Rejecting where an adjusted p-value is below some rate raises any false alarm
/// at no more than that rate, however the tests depend on each other.
std::vector<double> holm_adjusted(std::span<const double> p_values);

}  // namespace droves::lab
