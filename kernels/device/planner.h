// The GOAP search, which the CPU and a GPU both run for one agent at a time, on a fixed stack.
// lower/planner.cpp has already put all of its inputs in columns.
#pragma once

#include "kernels/bytecode/program.h"
#include "model/facts.h"
#include "model/limits.h"

namespace droves::kernels {

struct PlanJob {
  struct Step {
    Facts needs;
    Facts gives;
    /// Its cost from where the agent stands. If `travels`, the cost from each origin follows.
    ColumnId cost = kNoColumn;
    uint8_t origin = 0;  ///< The number of its own position, from 1; 0 if it never has one.
    bool travels = false;
    uint16_t action = 0;
  };
  struct Goal {
    Facts want;
    uint32_t steps = 0;
    ColumnId priority = kNoColumn;  ///< 0 where it is met.
  };

  Step steps[limits::kPlanSteps] = {};
  Goal goals[limits::kGoals] = {};
  uint32_t step_count = 0;
  uint32_t goal_count = 0;
  uint32_t reads_travel = 0;

  ColumnId thinks = kNoColumn;  ///< Where it is 0, the other inputs may hold anything.
  ColumnId beliefs = kNoColumn;
  ColumnId firsts = kNoColumn;  ///< A bit for each step that may come first; `laters` likewise.
  ColumnId laters = kNoColumn;
  ColumnId placed = kNoColumn;  ///< A bit for each step whose position is known.
  ColumnId depth = kNoColumn;
  ColumnId current_goal = kNoColumn;
  // The results. Goals and actions are given plus 1.
  ColumnId new_goal = kNoColumn;  ///< 0 if the agent is to go on as it is.
  ColumnId action = kNoColumn;
  ColumnId cut_short = kNoColumn;
};

class Planner {
 public:
  DROVES_INLINE Planner(const PlanJob& job, uint32_t* const* columns, uint32_t row)
      : job_(job), columns_(columns), row_(row) {}

  DROVES_INLINE void run() {
    uint32_t goal = 0;
    uint32_t action = 0;
    for (uint32_t passed = 0; action == 0 && at(job_.thinks) != 0; passed |= 1U << (goal - 1)) {
      goal = most_urgent(passed);
      if (goal == 0 || goal == at(job_.current_goal)) break;
      const PlanJob::Goal& wanted = job_.goals[goal - 1];
      if (is_within_reach(wanted)) action = search(wanted);
    }
    at(job_.new_goal) = action != 0 ? goal : 0;
    at(job_.action) = action;
    at(job_.cut_short) = words::truth(cut_short_);
  }

 private:
  /// A plan so far.
  struct Level {
    uint32_t beliefs;
    uint32_t untried;  ///< The steps that may yet be put next.
    float cost;
    uint32_t origin;
    uint32_t last_step;
  };

  DROVES_INLINE uint32_t& at(ColumnId column) const { return columns_[column][row_]; }

  DROVES_INLINE uint32_t most_urgent(uint32_t passed) const {
    uint32_t found = 0;
    float highest = 0;
    for (uint32_t i = 0; i < job_.goal_count; ++i) {
      const float priority = from_bits(at(job_.goals[i].priority));
      if ((passed >> i & 1U) != 0 || priority <= highest) continue;
      highest = priority;
      found = i + 1;
    }
    return found;
  }

  /// Those of the steps whose needs are among these facts.
  DROVES_INLINE uint32_t ready(uint32_t steps, Facts facts) const {
    for (uint32_t i = 0; i < job_.step_count; ++i) {
      if (!facts.include(job_.steps[i].needs)) steps &= ~(1U << i);
    }
    return steps;
  }

  /// False if it could not be met even if no step ever undid another.
  DROVES_INLINE bool is_within_reach(const PlanJob::Goal& goal) const {
    Facts possible = {at(job_.beliefs), ~at(job_.beliefs)};
    uint32_t left = at(job_.laters) & goal.steps;
    while (!possible.include(goal.want)) {
      const uint32_t taken = ready(left, possible);
      if (taken == 0) return false;
      left &= ~taken;
      for (uint32_t i = 0; i < job_.step_count; ++i) {
        if ((taken >> i & 1U) != 0) possible = possible | job_.steps[i].gives;
      }
    }
    return true;
  }

  static DROVES_INLINE uint32_t take_lowest(uint32_t& bits) {
    uint32_t bit = 0;
    while ((bits >> bit & 1U) == 0) ++bit;
    bits &= bits - 1;
    return bit;
  }

  static DROVES_INLINE bool returns_to(const Level* levels, uint32_t count, uint32_t beliefs) {
    for (uint32_t i = 0; i < count; ++i) {
      if (levels[i].beliefs == beliefs) return true;
    }
    return false;
  }

  /// Whether swapping this step with the last gives the same facts at the same cost, in an order
  /// that was tried earlier. So n steps that do not interact take 2^n tries, and not n! of them.
  DROVES_INLINE bool is_a_reordering(const Level* levels, uint32_t length, uint32_t index) const {
    const Level& from = levels[length - 1];
    if (from.last_step <= index) return false;
    const uint32_t both = 1U << from.last_step | 1U << index;
    if (job_.reads_travel && (at(job_.placed) & both) == both) return false;
    if (length == 2 && (at(job_.firsts) >> index & 1U) == 0) return false;

    const PlanJob::Step& last = job_.steps[from.last_step];
    const PlanJob::Step& step = job_.steps[index];
    const uint32_t before = levels[length - 2].beliefs;
    const uint32_t between = step.gives.applied_to(before);
    const uint32_t after = step.gives.applied_to(from.beliefs);
    return step.needs.hold_in(before) && last.needs.hold_in(between) && between != after &&
           last.gives.applied_to(between) == after && !returns_to(levels, length, between);
  }

  /// Branch and bound, depth first and in name order. Gives the best plan's first action, plus 1.
  DROVES_INLINE uint32_t search(const PlanJob::Goal& goal) {
    const uint32_t depth = at(job_.depth);
    const uint32_t laters = at(job_.laters) & goal.steps;
    const uint32_t now = at(job_.beliefs);
    Level levels[limits::kPlanDepth];
    levels[0] = {now, ready(at(job_.firsts) & goal.steps, {now, ~now}), 0, 0, 0};
    uint32_t opening = 0;
    uint32_t best = 0;
    uint32_t best_length = 0;
    float best_cost = 0;
    for (uint32_t length = depth == 0 ? 0 : 1, tries = 0; length != 0;) {
      Level& from = levels[length - 1];
      if (from.untried == 0) {
        --length;
        continue;
      }
      const uint32_t index = take_lowest(from.untried);
      const PlanJob::Step& step = job_.steps[index];
      const uint32_t after = step.gives.applied_to(from.beliefs);
      if (returns_to(levels, length, after) || is_a_reordering(levels, length, index)) continue;
      if (++tries > limits::kPlanTries) {
        cut_short_ = true;
        break;
      }
      if (length == 1) opening = step.action + 1U;
      const float cost = from.cost + from_bits(at(step.cost + (step.travels ? from.origin : 0)));
      if (best != 0 && (cost > best_cost || (cost == best_cost && length >= best_length))) continue;
      if (goal.want.hold_in(after)) {
        best = opening;
        best_length = length;
        best_cost = cost;
      } else if (length < depth) {
        const bool placed = (at(job_.placed) >> index & 1U) != 0;
        levels[length++] = {after, ready(laters, {after, ~after}), cost,
                            placed ? step.origin : from.origin, index};
      }
    }
    return best;
  }

  const PlanJob& job_;
  uint32_t* const* columns_;
  uint32_t row_;
  bool cut_short_ = false;
};

}  // namespace droves::kernels
