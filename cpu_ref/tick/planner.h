// The GOAP brain.
#pragma once

#include <optional>
#include <vector>

#include "cpu_ref/tick/scope.h"
#include "cpu_ref/trace.h"

namespace droves::ref {

/// What one agent knows when it plans. It works out first the costs of all steps that could serve a
/// goal that it wants.
class Planner {
 public:
  explicit Planner(const Scope& scope);

  uint32_t beliefs() const { return beliefs_; }
  /// 0 for a goal that is met.
  float priority(uint32_t goal) const { return priorities_[goal]; }
  PlanSearch plan_for(uint32_t goal) const;

 private:
  struct Step {
    bool may_be_first = false;
    bool may_be_later = false;
    std::optional<Point> position = {};
    float cost_from_here = 0;
    std::vector<float> cost_after = {};  ///< By the step at whose place it sets out.
  };
  class Search;

  Step examine(const PlanStep& step) const;
  float cost_of(uint32_t step, Point from) const;
  bool is_out_of_reach(const Goal& goal) const;

  const Scope& scope_;
  const Brain& brain_;
  uint32_t beliefs_ = 0;
  uint32_t depth_;
  std::vector<float> priorities_;
  std::vector<Step> steps_;
};

Verdict think_by_goal(const Scope& scope);

}  // namespace droves::ref
