#include "host/lab/paired_test.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>

namespace droves::lab {
namespace {

using StudentsT = boost::math::students_t_distribution<
    double, boost::math::policies::policy<boost::math::policies::promote_double<false>>>;

/// It is exact for values that are all the same.
double sample_mean(std::span<const double> values) {
  double offsets = 0;
  for (const double value : values) offsets += value - values.front();
  return values.front() + offsets / static_cast<double>(values.size());
}

/// The covariance of the means of two samples.
double covariance_of_means(std::span<const double> x, std::span<const double> y) {
  const double mean_x = sample_mean(x);
  const double mean_y = sample_mean(y);
  double sum = 0;
  for (size_t i = 0; i < x.size(); ++i) sum += (x[i] - mean_x) * (y[i] - mean_y);
  const auto count = static_cast<double>(x.size());
  return sum / (count - 1) / count;
}

/// The ratios r for which a t-test would let the mean of `differences - r * |base|` be 0.
std::optional<Interval> fieller_interval(std::span<const double> differences,
                                         std::span<const double> base, double t) {
  const double difference = sample_mean(differences);
  const double mean = sample_mean(base);
  const double a = mean * mean - t * t * covariance_of_means(base, base);
  if (a <= 0) return std::nullopt;
  const double b = difference * mean - t * t * covariance_of_means(differences, base);
  const double c = difference * difference - t * t * covariance_of_means(differences, differences);
  const double middle = (mean < 0 ? -b : b) / a;
  const double half = std::sqrt(std::max(b * b - a * c, 0.0)) / a;
  return Interval{middle - half, middle + half};
}

}  // namespace

PairedTest paired_test(std::span<const double> a, std::span<const double> b) {
  std::vector<double> base;
  std::vector<double> other;
  std::vector<double> differences;
  for (size_t i = 0; i < a.size(); ++i) {
    if (std::isnan(a[i]) || std::isnan(b[i])) continue;
    base.push_back(a[i]);
    other.push_back(b[i]);
    differences.push_back(b[i] - a[i]);
  }
  PairedTest test = {base.size(), base == other};
  if (base.empty()) return test;
  const double mean = sample_mean(base);
  const double difference = sample_mean(differences);
  test.mean_a = mean;
  test.mean_b = sample_mean(other);
  if (difference == 0 || mean != 0) test.change = difference == 0 ? 0 : difference / std::abs(mean);
  if (test.pairs < kFewestPairs) return test;

  const StudentsT distribution(static_cast<double>(test.pairs - 1));
  const double t = quantile(complement(distribution, kSignificance / 2));
  const double error = std::sqrt(covariance_of_means(differences, differences));
  test.difference_interval = {difference - t * error, difference + t * error};
  test.change_interval = fieller_interval(differences, base, t);
  if (error > 0) {
    test.p = 2 * cdf(complement(distribution, std::abs(difference) / error));
  } else {
    test.p = difference == 0 ? 1 : 0;
  }
  return test;
}

std::vector<double> holm_adjusted(std::span<const double> p_values) {
  std::vector<size_t> order(p_values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t i) { return p_values[i]; });
  std::vector<double> adjusted(p_values.size());
  double most = 0;
  for (size_t rank = 0; rank < order.size(); ++rank) {
    most = std::max(most, static_cast<double>(order.size() - rank) * p_values[order[rank]]);
    adjusted[order[rank]] = std::min(most, 1.0);
  }
  return adjusted;
}

}  // namespace droves::lab
