#include "host/lab/design.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/random/sobol.hpp>
#include <cmath>
#include <ranges>

#include "host/format/text.h"
#include "host/scenario/limits.h"
#include "model/random.h"

namespace droves::lab {
namespace {

using Method = Sampling::Method;

// Boost has direction numbers for as many params as a scenario can have.
static_assert(limits::kNames <= boost::random::default_sobol_table::max_dimension);

bool is_sampled(const Variation& variation) { return !variation.step && variation.list.empty(); }

/// How many steps it takes to reach the high end. The last may be a short one.
double steps_in(const Variation& variation) {
  const auto [low, high] = variation.range.value();
  const double steps = (high - low) / variation.step.value();
  return std::ceil(steps * (1 - 1e-9));
}

std::vector<double> grid_values(const Variation& variation) {
  const auto [low, high] = variation.range.value();
  const double step = variation.step.value();
  std::vector<double> values;
  for (uint64_t i = 0; i < static_cast<uint64_t>(steps_in(variation)); ++i) {
    const double value = low + static_cast<double>(i) * step;
    // -0.3 + 3 * 0.1 is not quite 0.
    values.push_back(i > 0 && std::abs(value) < 1e-9 * step ? 0 : value);
  }
  values.push_back(high);
  return values;
}

std::vector<double> listed_values(const Variation& variation) {
  std::vector<double> values = variation.step ? grid_values(variation) : variation.list;
  std::ranges::transform(values, values.begin(), param_value);
  std::vector<double> sorted = values;
  std::ranges::sort(sorted);
  const auto twin = std::ranges::adjacent_find(sorted);
  if (twin == sorted.end()) return values;
  throw InputError({},
                   fmt::format("--vary {}: {} comes twice{}", variation.param, exact_text(*twin),
                               variation.step ? ", as the step is too fine for a param" : ""));
}

/// Turns coordinates from 0 up to 1 into values in the range.
std::vector<double> sampled_values(Variation::Range range, std::vector<double> values) {
  const double width = range.high - range.low;
  for (double& value : values) {
    // A float32's digits are enough to read, unless the range is narrow and far from zero.
    const double exact = range.low + value * width;
    const double brief = static_cast<float>(exact);
    value = param_value(std::abs(brief - exact) <= 1e-6 * width ? brief : exact);
  }
  return values;
}

void check_sampling(std::span<const Variation> variations, size_t sampled, Sampling sampling) {
  if (sampled != 0 && sampling.method == Method::None) {
    throw InputError({}, fmt::format("--vary {0}: give a step ({0}=LOW:HIGH:STEP) or a list "
                                     "({0}=A,B,C), or sample the range with --lhs N or --sobol N",
                                     std::ranges::find_if(variations, is_sampled)->param));
  }
  if (sampled == 0 && sampling.method != Method::None) {
    throw InputError({}, "--lhs and --sobol need a range to sample: --vary PARAM=LOW:HIGH");
  }
}

void check_size(std::span<const Variation> variations, Sampling sampling, Seeds seeds) {
  auto settings = static_cast<double>(sampling.samples);
  for (const Variation& variation : variations) {
    if (variation.step) settings *= steps_in(variation) + 1;
    if (!variation.list.empty()) settings *= static_cast<double>(variation.list.size());
  }
  const double runs = settings * static_cast<double>(seeds.count);
  if (settings <= kMostSettings && runs <= kMostRuns) return;
  throw InputError(
      {}, fmt::format("the sweep would have {:.15g} runs, of {:.15g} settings; the limits are {} "
                      "runs and {} settings. Take larger steps or fewer seeds, or sample the "
                      "ranges with --sobol N",
                      runs, settings, kMostRuns, kMostSettings));
}

}  // namespace

std::vector<double> latin_hypercube(size_t dimension, uint64_t samples, uint64_t seed) {
  const uint64_t stream = draws::stream_named("", "(lhs)", static_cast<uint32_t>(dimension));
  const uint64_t shuffle = draws::key(draws::spread_seed(seed), stream, 0);
  const uint64_t jitter = draws::key(draws::spread_seed(seed), stream, 1);
  std::vector<double> units(samples);
  for (uint64_t i = 0; i < samples; ++i) {
    units[i] = (static_cast<double>(i) + draws::uniform(draws::bits(jitter, i))) /
               static_cast<double>(samples);
    std::swap(units[i], units[draws::mix(shuffle + i) % (i + 1)]);
  }
  return units;
}

std::vector<std::vector<double>> sobol(size_t dimensions, uint64_t samples) {
  std::vector<std::vector<double>> units(dimensions, std::vector<double>(samples));
  boost::random::sobol sequence(dimensions);
  // Boost leaves out the first point, which is the origin.
  for (uint64_t i = 1; i < samples; ++i) {
    for (std::vector<double>& coordinates : units)
      coordinates[i] = static_cast<double>(sequence()) * 0x1p-64;
  }
  return units;
}

Design::Design(const BaseScenario& base, std::span<const Variation> variations, Sampling sampling,
               Seeds seeds)
    : seeds_(seeds) {
  check_variations(base, variations);
  const auto sampled = static_cast<size_t>(std::ranges::count_if(variations, is_sampled));
  check_sampling(variations, sampled, sampling);
  check_size(variations, sampling, seeds);
  std::vector<std::vector<double>> units;
  if (sampling.method == Method::Sobol) units = sobol(sampled, sampling.samples);
  while (units.size() < sampled)
    units.push_back(latin_hypercube(units.size(), sampling.samples, seeds.first));
  size_t dimension = 0;
  for (const Variation& variation : variations) {
    factors_.push_back({variation.param,
                        is_sampled(variation) ? sampled_values(range_of(base, variation),
                                                               std::move(units[dimension++]))
                                              : listed_values(variation),
                        is_sampled(variation)});
  }
  set_strides(sampling.samples);
  for (uint64_t index = 0; index < settings_; ++index) base.bare_setup(1, setting(index));
}

// The last grid or list changes fastest, and the samples slowest.
void Design::set_strides(uint64_t samples) {
  for (Factor& factor : std::views::reverse(factors_)) {
    if (factor.is_sampled) continue;
    factor.stride = settings_;
    settings_ *= factor.values.size();
  }
  for (Factor& factor : factors_) {
    if (factor.is_sampled) factor.stride = settings_;
  }
  settings_ *= samples;
}

Overrides Design::setting(uint64_t index) const {
  Overrides values;
  for (const Factor& factor : factors_) values[factor.name] = factor.values[factor.level(index)];
  return values;
}

}  // namespace droves::lab
