// How one agent decides: the steps that all brains share, and then each type of brain. They are
// exposed so that a trace runs the same code as a tick.
#pragma once

#include <optional>
#include <vector>

#include "cpu_ref/tick/scope.h"
#include "cpu_ref/trace.h"

namespace droves::ref {

bool is_running(const Scope& scope, uint32_t action);
/// Remembers whether the running action was refused its claim, or its seat at the decision.
void note_refusal(const Scope& scope, bool refused);
Blocker blocker_of(const Scope& scope, uint32_t index);
/// Whether a brain may choose it now.
bool is_available(const Scope& scope, uint32_t action);
/// Makes it the running action, unless it is that already.
void start_action(const Scope& scope, uint32_t action);
/// Ends the running action, if there is one, because there is nothing to choose.
Verdict go_idle(const Scope& scope);

/// A decision is these two calls. The first ends a running action that is no longer available, and
/// returns the reason.
Blocker drop_failed_action(const Scope& scope);
Verdict decide_for(const Scope& scope);

// The utility brain.

struct Option {
  uint32_t action = 0;
  float score = 0;
  float bucket = 0;
  bool running = false;
};

/// Scores an action that is available.
Option weigh(const Scope& scope, uint32_t index);
/// The actions that `pick` names, best first, out of those with a positive score in the highest
/// bucket that has any.
std::vector<Option> candidates_of(const Scope& scope);

Verdict think_by_score(const Scope& scope);

// The tree brain.

/// The nodes from the root down to the current one.
std::vector<uint32_t> path_of(const Scope& scope);

Verdict think_by_tree(const Scope& scope);
/// Moves on from the action that has just finished. It does nothing for another type of brain.
void advance_tree(const Scope& scope);

// The GOAP brain.

/// One agent's view of the world for planning. The constructor evaluates the cost of every step
/// that could serve one of its unmet goals.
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
    std::vector<float> cost_after = {};  ///< By the step whose position it starts from.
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
