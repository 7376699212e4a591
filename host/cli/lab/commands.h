// The commands that run a scenario many times. docs/lab.md describes them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "host/cli/commands.h"
#include "host/lab/design.h"

namespace droves::cli {

/// The flags that they all take.
struct StudyOptions {
  RunSetup setup;
  /// Whether the runs are as long as the expectations need, in place of `setup.length`.
  bool fits_expectations = false;
  uint64_t seeds = 1;
  std::optional<uint64_t> every;
  std::optional<uint64_t> most_agents;
  std::optional<uint64_t> batch;
  std::vector<lab::Variation> variations;
  bool resume = false;
  bool json = false;
  std::optional<std::string> report;
};

struct TestOptions {
  StudyOptions study;
  std::optional<std::string> junit;
};
Exit test_command(const TestOptions& options);

struct SweepOptions {
  StudyOptions study;
  lab::Sampling sampling;
  std::string csv;
  std::optional<std::string> series;
};
Exit sweep_command(const SweepOptions& options);

struct StressOptions {
  StudyOptions study;
};
Exit stress_command(const StressOptions& options);

struct TuneOptions {
  StudyOptions study;
  std::string out;
  uint64_t tries = 200;
};
Exit tune_command(const TuneOptions& options);

}  // namespace droves::cli
