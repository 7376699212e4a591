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
  RunReport(Scenario scenario, Simulation& simulation, bool daily);

  /// The row that the simulation has just given. Returns it as bytes for `restore`.
  std::string add(const MetricRow& row);
  /// Takes the rows of an earlier process, as far as they are whole, off the front of `bytes`.
  void restore(std::string& bytes);
  /// Needs at least one row.
  std::string html();

 private:
  void take(const MetricRow& row, const MetricRow& watched);
  MetricRow with_watched_columns(MetricRow row);

  Scenario scenario_;
  Simulation& simulation_;
  bool daily_;
  lab::Judge judge_;
  lab::Sketch sketch_;
  MetricRow last_;
  std::unique_ptr<Engine> watcher_;
};

/// `left_out` says which back ends did not run, and why.
std::string comparison_html(const Origin& origin, const Comparison& comparison,
                            std::span<const std::string> left_out);

}  // namespace droves::cli
