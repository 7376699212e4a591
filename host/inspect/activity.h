// What `run --activity` makes of a run's books: how agents spent their time, failed and died.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "host/format/json_fwd.h"
#include "host/sim/simulation.h"

namespace droves {

class ActivityReport {
 public:
  /// `activity_counts` are as `Engine::activity_counts` gives them. The model must outlive this.
  ActivityReport(const Model& model, std::vector<uint64_t> activity_counts);

  Json json() const;
  std::string text() const;
  /// Of agents that flip between actions, or stand idle with an unmet need.
  std::vector<Diagnostic> warnings() const;

 private:
  class KindReport;

  const Model& model_;
  ActivityIndex index_;
  std::vector<uint64_t> activity_counts_;
};

}  // namespace droves
