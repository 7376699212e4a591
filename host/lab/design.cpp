#include "host/lab/design.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <ranges>

#include "host/format/text.h"
#include "model/random.h"

namespace droves::lab {
namespace {

using Method = Sampling::Method;

/// A primitive polynomial, less its two ends, and the first direction numbers (Joe and Kuo, 2008).
struct Directions {
  size_t degree;
  uint32_t polynomial;
  std::array<uint32_t, 6> first;
};

// clang-format off
constexpr std::array<Directions, kMostSobolParams - 1> kDirections = {{
    {1, 0, {1}},                   {2, 1, {1, 3}},                 {3, 1, {1, 3, 1}},
    {3, 2, {1, 1, 1}},             {4, 1, {1, 1, 3, 3}},           {4, 4, {1, 3, 5, 13}},
    {5, 2, {1, 1, 5, 5, 17}},      {5, 4, {1, 1, 5, 5, 5}},        {5, 7, {1, 1, 7, 11, 19}},
    {5, 11, {1, 1, 5, 1, 1}},      {5, 13, {1, 1, 1, 3, 11}},      {5, 14, {1, 3, 5, 5, 31}},
    {6, 1, {1, 3, 3, 9, 7, 49}},   {6, 13, {1, 1, 1, 15, 21, 21}}, {6, 16, {1, 3, 1, 13, 27, 49}},
}};
// clang-format on

std::array<uint32_t, 32> direction_numbers(size_t dimension) {
  std::array<uint32_t, 32> numbers = {};
  for (size_t bit = 0; bit < numbers.size(); ++bit) numbers[bit] = 1U << (31 - bit);
  if (dimension == 0) return numbers;
  const auto& [degree, polynomial, first] = kDirections.at(dimension - 1);
  for (size_t bit = 0; bit < degree; ++bit) numbers[bit] *= first[bit];
  for (size_t bit = degree; bit < numbers.size(); ++bit) {
    numbers[bit] = numbers[bit - degree] ^ numbers[bit - degree] >> degree;
    for (size_t back = 1; back < degree; ++back)
      numbers[bit] ^= (polynomial >> (degree - 1 - back) & 1U) * numbers[bit - back];
  }
  return numbers;
}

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

std::vector<double> sampled_values(Variation::Range range, size_t dimension, Sampling sampling,
                                   uint64_t seed) {
  const std::vector<double> units = sampling.method == Method::Sobol
                                        ? sobol(dimension, sampling.samples)
                                        : latin_hypercube(dimension, sampling.samples, seed);
  std::vector<double> values;
  const double width = range.high - range.low;
  for (const double unit : units) {
    // A float32's digits are enough to read, unless the range is narrow and far from zero.
    const double exact = range.low + unit * width;
    const double brief = static_cast<float>(exact);
    values.push_back(param_value(std::abs(brief - exact) <= 1e-6 * width ? brief : exact));
  }
  return values;
}

void check_sampling(std::span<const Variation> variations, Sampling sampling) {
  const auto sampled = static_cast<size_t>(std::ranges::count_if(variations, is_sampled));
  if (sampled != 0 && sampling.method == Method::None) {
    throw InputError({}, fmt::format("--vary {0}: give a step ({0}=LOW:HIGH:STEP) or a list "
                                     "({0}=A,B,C), or sample the range with --lhs N or --sobol N",
                                     std::ranges::find_if(variations, is_sampled)->param));
  }
  if (sampled == 0 && sampling.method != Method::None) {
    throw InputError({}, "--lhs and --sobol need a range to sample: --vary PARAM=LOW:HIGH");
  }
  if (sampled > kMostSobolParams && sampling.method == Method::Sobol) {
    throw InputError({}, fmt::format("--sobol samples at most {} params; --lhs takes any number",
                                     kMostSobolParams));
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

std::vector<double> sobol(size_t dimension, uint64_t samples) {
  const std::array<uint32_t, 32> numbers = direction_numbers(dimension);
  std::vector<double> units;
  uint32_t point = 0;
  for (uint64_t i = 0; i < samples; ++i) {
    units.push_back(point * 0x1p-32);
    point ^= numbers[static_cast<size_t>(std::countr_one(i))];
  }
  return units;
}

Design::Design(const BaseScenario& base, std::span<const Variation> variations, Sampling sampling,
               Seeds seeds)
    : seeds_(seeds) {
  check_variations(base, variations);
  check_sampling(variations, sampling);
  check_size(variations, sampling, seeds);
  size_t dimension = 0;
  for (const Variation& variation : variations) {
    factors_.push_back({variation.param,
                        is_sampled(variation) ? sampled_values(range_of(base, variation),
                                                               dimension++, sampling, seeds.first)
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
