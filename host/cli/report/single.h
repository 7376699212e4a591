// The reports of `run` and `compare`, which follow one world.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "host/lab/judge.h"
#include "host/sim/compare.h"
#include "host/sim/simulation.h"

namespace droves::cli {

class RunReport {
 public:
  RunReport(Scenario scenario, Simulation& simulation, std::optional<uint64_t> every);

  /// The row that the simulation has just given.
  void add(const MetricRow& row);
  /// After a tick that gave no row.
  void look_between_rows();
  /// Needs at least one row.
  std::string html();

 private:
  MetricRow with_watched_columns(MetricRow row);

  Scenario scenario_;
  Simulation& simulation_;
  std::optional<uint64_t> every_;  ///< Ticks between rows, unless they come daily.
  lab::Judge judge_;
  lab::Sketch sketch_;
  MetricRow last_;
  std::unique_ptr<Engine> watcher_;
};

/// `left_out` says which back ends did not run, and why.
std::string comparison_html(const Origin& origin, const Comparison& comparison,
                            std::span<const std::string> left_out);

}  // namespace droves::cli
