// The params that a study varies: their ranges, and the logarithmic scale that searches move along.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/lab/base_scenario.h"

namespace droves::lab {

/// One `--vary`: a name alone, a range, a range in steps, or a list.
struct Variation {
  struct Range {
    double low = 0;
    double high = 0;
  };

  std::string param;
  std::optional<Range> range = {};
  std::optional<double> step = {};
  std::vector<double> list = {};
};

/// The nearest that a param can hold and that `--set` gives back from its printed digits.
double param_value(double value);

/// Throws an InputError for a param that is unknown, fixed or varied twice, or a range that runs
/// backwards.
void check_variations(const BaseScenario& base, std::span<const Variation> variations);

/// The range that was given, or else the param's own, which must be finite.
Variation::Range range_of(const BaseScenario& base, const Variation& variation);

/// A search measures along an axis in ratios, so that halving is as far as doubling whatever the
/// unit. Near zero, where ratios run out, it measures in differences.
class Axis {
 public:
  Axis(std::string name, double value, double low, double high);

  const std::string& name() const { return name_; }
  /// In the scenario, which may be outside the range.
  double value() const { return value_; }
  double low() const { return low_; }
  double high() const { return high_; }

  /// The scenario's own value has the coordinate 0.
  double coordinate_of(double value) const;
  double length() const { return coordinate_of(high_) - coordinate_of(low_); }
  double exactly_at(double coordinate) const;
  /// Within the range, and with the fewest digits that keep it within `slack` of the coordinate.
  double value_at(double coordinate, double slack) const;

 private:
  std::string name_;
  double value_;
  double low_;
  double high_;
  double unit_;
};

/// One for each variation. With none, one for each param that has a plain value and a finite
/// range, and is not fixed. Throws an InputError if that leaves none.
std::vector<Axis> search_axes(const BaseScenario& base, std::span<const Variation> variations);

/// Whether the scenario takes the setting: a param's bounds may depend on the others.
bool is_allowed(const BaseScenario& base, const Overrides& setting);

}  // namespace droves::lab
