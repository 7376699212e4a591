// The summary of one run, with the range of each count and metric, as text or as JSON.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "host/format/json_fwd.h"
#include "host/inspect/trend.h"
#include "host/sim/simulation.h"

namespace droves::report {

class RunSummary {
 public:
  explicit RunSummary(Simulation& simulation);

  void add(MetricRow row);
  /// What it has made of the rows so far, for a checkpoint.
  std::string saved() const;
  void restore(std::string_view bytes);

  // Both need at least one row, and read the simulation as it is now.
  Json json() const;
  std::string text(bool with_sparklines) const;

 private:
  std::string figures_text(bool with_sparklines) const;

  Simulation& simulation_;
  MetricRow last_;
  std::vector<Trend> trends_;  ///< The kinds' counts, then the metrics.
};

}  // namespace droves::report
