#include "host/lab/axis.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "host/format/text.h"
#include "host/scenario/diagnostics.h"
#include "model/float_mode.h"

namespace droves::lab {
namespace {

[[noreturn]] void refuse(const Variation& variation, const std::string& cause) {
  throw InputError({}, fmt::format("--vary {}: {}", variation.param, cause));
}

size_t index_of(const Model& model, const Variation& variation) {
  const auto found = std::ranges::find(model.params, variation.param, &Param::name);
  if (found != model.params.end()) return static_cast<size_t>(found - model.params.begin());
  loader::Words known;
  for (const Param& param : model.params) known.emplace_back(param.name);
  refuse(variation, known.empty() ? "the scenario has no params"
                                  : fmt::format("unknown param '{}'{}", variation.param,
                                                loader::suggestion(variation.param, known)));
}

Variation::Range declared_range(const BaseScenario& base, const Param& param) {
  const FloatMode mode;
  const std::vector<double>& values = base.params();
  const ExprPool& pool = base.model().exprs;
  return {pool.evaluate(param.min, values), pool.evaluate(param.max, values)};
}

bool is_finite(Variation::Range range) {
  return std::isfinite(range.low) && std::isfinite(range.high);
}

std::vector<Variation> all_that_can_vary(const BaseScenario& base) {
  std::vector<Variation> all;
  const Model& model = base.model();
  for (const Param& param : model.params) {
    const Variation::Range range = declared_range(base, param);
    const bool is_free = model.exprs[param.value].form == Form::Constant &&
                         !base.fixed().contains(param.name) &&
                         !(param.shapes_state && base.initial().saved);
    if (is_free && is_finite(range) && range.low < range.high) all.push_back({param.name});
  }
  if (!all.empty()) return all;
  throw InputError({base.file()},
                   "there is no param to vary: give one a 'min' and a 'max', or use --vary "
                   "PARAM=LOW:HIGH");
}

}  // namespace

double param_value(double value) { return as_given(as_written(value)); }

void check_variations(const BaseScenario& base, std::span<const Variation> variations) {
  std::set<std::string> seen;
  for (const Variation& variation : variations) {
    index_of(base.model(), variation);
    if (!seen.insert(variation.param).second) refuse(variation, "it is varied twice");
    if (base.fixed().contains(variation.param)) refuse(variation, "--set already fixes it");
    if (variation.range && variation.range->low > variation.range->high) {
      refuse(variation, fmt::format("the range runs backwards, from {0} to {1}; write {1}:{0}",
                                    variation.range->low, variation.range->high));
    }
    if (variation.step && *variation.step <= 0) refuse(variation, "the step must be above 0");
  }
}

Variation::Range range_of(const BaseScenario& base, const Variation& variation) {
  const Model& model = base.model();
  const Variation::Range own = declared_range(base, model.params[index_of(model, variation)]);
  if (!variation.range) {
    if (is_finite(own)) return own;
    refuse(variation, fmt::format("it lacks a 'min' or a 'max', so give a range: {}=LOW:HIGH",
                                  variation.param));
  }
  const Variation::Range given = *variation.range;
  if (as_given(given.low) >= own.low && as_given(given.high) <= own.high) return given;
  refuse(variation, fmt::format("{} to {} is outside its bounds, {} to {}", given.low, given.high,
                                exact_text(own.low), exact_text(own.high)));
}

Axis::Axis(std::string name, double value, double low, double high)
    : name_(std::move(name)),
      value_(value),
      low_(low),
      high_(high),
      unit_(value != 0 ? std::abs(value) / 10 : (high - low) / 100) {}

double Axis::coordinate_of(double value) const {
  return std::asinh(value / unit_) - std::asinh(value_ / unit_);
}

double Axis::exactly_at(double coordinate) const {
  return unit_ * std::sinh(coordinate + std::asinh(value_ / unit_));
}

double Axis::value_at(double coordinate, double slack) const {
  if (coordinate - slack <= coordinate_of(low_)) return low_;
  if (coordinate + slack >= coordinate_of(high_)) return high_;
  const double exact = exactly_at(coordinate);
  if (std::abs(coordinate_of(0) - coordinate) <= slack) return 0;
  for (int digits = 1; digits < 15; ++digits) {
    const double scale = std::pow(10.0, digits - 1 - std::floor(std::log10(std::abs(exact))));
    const double rounded = std::round(exact * scale) / scale;
    if (std::abs(coordinate_of(rounded) - coordinate) <= slack) return param_value(rounded);
  }
  return param_value(exact);
}

std::vector<Axis> search_axes(const BaseScenario& base, std::span<const Variation> variations) {
  if (variations.empty()) return search_axes(base, all_that_can_vary(base));
  check_variations(base, variations);
  const std::vector<double>& values = base.params();
  std::vector<Axis> axes;
  for (const Variation& variation : variations) {
    if (variation.step || !variation.list.empty())
      refuse(variation, "a search chooses its own values; give PARAM or PARAM=LOW:HIGH");
    const Variation::Range range = range_of(base, variation);
    const auto low = param_value(range.low);
    const auto high = param_value(range.high);
    const double value = values[index_of(base.model(), variation)];
    if (low == high) refuse(variation, "its range is only one value");
    if (!std::isfinite(value)) refuse(variation, "a search cannot begin from an infinite value");
    axes.emplace_back(variation.param, value, low, high);
  }
  return axes;
}

bool is_allowed(const BaseScenario& base, const Overrides& setting) {
  try {
    base.bare_setup(1, setting);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace droves::lab
