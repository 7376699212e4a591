// The experimental design of a sweep: grids, lists, Latin hypercube and Sobol sampling, and the
// order of its runs.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "host/lab/axis.h"
#include "host/lab/tally.h"

namespace droves::lab {

inline constexpr uint64_t kMostSettings = 1'000'000;
inline constexpr uint64_t kMostRuns = 10'000'000;

struct Sampling {
  enum class Method : uint8_t { None, LatinHypercube, Sobol };

  Method method = Method::None;
  uint64_t samples = 1;
};

/// One coordinate, from 0 up to 1, of so many points.
std::vector<double> latin_hypercube(size_t dimension, uint64_t samples, uint64_t seed);
/// The first points of the Sobol sequence: for each dimension, their coordinates from 0 up to 1.
std::vector<std::vector<double>> sobol(size_t dimensions, uint64_t samples);

/// Every combination of the grids and lists, at each sample of the plain ranges.
class Design {
 public:
  struct Factor {
    std::string name;
    std::vector<double> values;
    bool is_sampled = false;
    uint64_t stride = 1;  ///< Settings from one of its values to the next.

    size_t level(uint64_t setting) const { return setting / stride % values.size(); }
  };

  /// Throws an InputError unless there are few enough runs, and the scenario takes every setting.
  Design(const BaseScenario& base, std::span<const Variation> variations, Sampling sampling,
         Seeds seeds);

  const std::vector<Factor>& factors() const { return factors_; }
  uint64_t settings() const { return settings_; }
  Overrides setting(uint64_t index) const;

  // Seeds are the outer loop, so that a sweep that stops early has tried the settings evenly.
  uint64_t runs() const { return settings_ * seeds_.count; }
  uint64_t setting_of(uint64_t run) const { return run % settings_; }
  uint64_t seed_of(uint64_t run) const { return seeds_.first + run / settings_; }

 private:
  void set_strides(uint64_t samples);

  std::vector<Factor> factors_;
  uint64_t settings_ = 1;
  Seeds seeds_;
};

}  // namespace droves::lab
