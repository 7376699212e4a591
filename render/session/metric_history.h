// Keeps the time series behind the live charts. It thins them out as they grow, so its memory is
// bounded however long the run is.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "render/session/view.h"

namespace droves {

class MetricHistory {
 public:
  static constexpr size_t kMostRows = 2048;
  static constexpr size_t kMostBands = 32;  ///< Of one director, in one row.

  /// Takes a row if this is a moment that it wants and does not have.
  void note(Simulation& simulation);
  void forget_after(uint32_t tick);

  /// With the series that this model has. The same pointer, for as long as it is unchanged.
  std::shared_ptr<const History> history(const std::shared_ptr<const Model>& model);

 private:
  struct Row {
    Clock clock;
    std::vector<float> values;  ///< By `columns_`, as it was then.
    std::vector<std::pair<History::Subject, std::array<float, 3>>> bands = {};
  };

  std::map<std::string, size_t> columns_;  ///< By name, so that a series outlives a reload.
  std::vector<Row> rows_;
  uint64_t stride_ = 1;  ///< One row in this many is kept.
  std::shared_ptr<const History> history_;
  std::shared_ptr<const Model> history_model_;
};

}  // namespace droves
