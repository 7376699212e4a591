// A sweep whose results stay in memory.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "bindings/python/native/column.h"
#include "host/lab/design.h"
#include "host/lab/lab.h"

namespace droves::python {

struct SweepRequest {
  std::string scenario;
  Overrides params;
  std::vector<lab::Variation> variations;
  lab::Sampling sampling;
  std::optional<uint64_t> first_seed;
  uint64_t seeds = 1;
  lab::JobOptions terms;
  bool series = false;  ///< Every row of a run, in place of its last.
  SimulationOptions simulation;
};

/// Every column has a line for each row that is kept, in the order of the runs.
struct SweepResult {
  std::vector<std::string> kinds;
  std::vector<std::string> metrics;
  std::vector<std::string> expectations;
  std::vector<std::string> warnings;
  Column settings;  ///< A line has a number for each variation.
  Column runs;      ///< The seed, the hash, the status, and whether each expectation held.
  Column rows;      ///< The tick, the day, the counts and the metrics. NaN is an empty cell.
};

/// `on_wait` is told the runs that are done, in fractions, and how many there are. It is called
/// several times a second, and may throw to end the sweep.
SweepResult sweep(const SweepRequest& request,
                  const std::function<void(double, uint64_t)>& on_wait);

}  // namespace droves::python
