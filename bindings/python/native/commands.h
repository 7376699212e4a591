// The commands `run`, `sweep`, `test`, `stress` and `tune`, with results that stay in memory. They
// use the same studies and reports as the command line.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "bindings/python/native/handle.h"
#include "host/lab/study.h"

namespace droves::python {

/// Each command reads the members that it has flags for.
struct Request {
  lab::StudyOptions study;
  SimulationOptions simulation;
  lab::Sampling sampling;
  bool series = false;  ///< Every row of a sweep's runs, in place of the last.
  bool activity = false;
  uint64_t tries = 0;
  std::optional<std::string> report, junit, out, lineage;
  /// It is told how much is done and how much there is, or 0 if that is not known. It is called
  /// several times a second, and may throw to end the command.
  std::function<void(double, uint64_t)> on_progress;
};

/// The columns are those of `run` and `sweep`. Each has a line for each row, in the order of runs.
struct Response {
  std::string text;
  std::string json;
  std::string toml;  ///< The tuned scenario.
  std::vector<Diagnostic> warnings;
  std::vector<std::string> kinds, metrics, expectations;
  std::vector<double> settings;  ///< A line has a number for each variation.
  std::vector<uint64_t>
      runs;  ///< The seed, the hash, the status, and whether each expectation held.
  std::vector<double>
      rows;  ///< The tick, the day, the counts and the metrics. NaN is an empty cell.
};

Response run(const Request& request);
Response sweep(const Request& request);
Response test(const Request& request);
Response stress(const Request& request);
Response tune(const Request& request);

}  // namespace droves::python
