// The HTML report of one run. It judges the expectations as the rows come.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "host/inspect/family_tree.h"
#include "host/lab/expectation_checker.h"
#include "host/sim/simulation.h"

namespace droves::report {

class RunReport {
 public:
  RunReport(Scenario scenario, Simulation& simulation, std::optional<uint64_t> every);

  /// The row that the simulation has just given. Returns it as bytes for `restore`.
  std::string add(const MetricRow& row);
  /// Likewise, after a tick that gave no row. Most give no bytes.
  std::string look_between_rows();
  /// Takes the rows of an earlier process, as far as they are whole, off the front of `bytes`.
  void restore(std::string& bytes);
  /// Has it draw family trees, of a lineage that began on this tick.
  void begin_lineage(uint32_t tick);
  void add(const Kinship& row);
  /// Needs at least one row.
  std::string html();

 private:
  std::string look(const MetricRow& row, lab::ExpectationChecker::Moment moment);
  void take(const MetricRow& row, const MetricRow& watched, lab::ExpectationChecker::Moment moment);
  /// True if these are the first to tell of a value that was not finite.
  bool note_not_finite(std::span<const Warning> warnings);
  MetricRow with_watched_columns(MetricRow row);

  Scenario scenario_;
  Simulation& simulation_;
  std::optional<uint64_t> every_;  ///< Ticks between rows, unless they come daily.
  std::string not_finite_;         ///< The words for the first such value, if there was one.
  lab::ExpectationChecker checker_;
  SampledRows sketch_;
  MetricRow last_;
  std::unique_ptr<Engine> callbacks_;
  std::optional<std::vector<FamilyTree>> trees_;
};

}  // namespace droves::report
