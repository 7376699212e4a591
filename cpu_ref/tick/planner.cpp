// The GOAP brain: picks the most urgent goal, and finds its cheapest plan by branch and bound.
#include <algorithm>
#include <numeric>
#include <utility>

#include "cpu_ref/tick/brains.h"
#include "cpu_ref/tick/phases.h"
#include "model/limits.h"

namespace droves::ref {

/// Tries plans depth first, in the order of their steps' names, and gives up on each as soon as it
/// is no better than the best so far.
class Planner::Search {
 public:
  Search(const Planner& planner, const Goal& goal) : planner_(planner), goal_(goal) {}

  std::optional<Plan> run() {
    extend({}, {planner_.beliefs_}, std::nullopt);
    return best_;
  }
  bool was_cut_short() const { return tries_ > limits::kPlanTries; }

 private:
  /// `history` holds the beliefs before the plan, and after each of its steps.
  void extend(const Plan& plan, const std::vector<uint32_t>& history,
              std::optional<uint32_t> last_placed) {
    if (plan.steps.size() == planner_.depth_) return;
    for (uint32_t i = 0; i < planner_.steps_.size() && !was_cut_short(); ++i) {
      const PlanStep& declared = planner_.brain_.steps[i];
      const Step& step = planner_.steps_[i];
      const uint32_t after = declared.gives.applied_to(history.back());
      if ((goal_.steps >> i & 1U) == 0 ||
          !(plan.steps.empty() ? step.may_be_first : step.may_be_later) ||
          !declared.needs.hold_in(history.back()) || std::ranges::count(history, after) != 0 ||
          is_tried_the_other_way_round(plan, history, i)) {
        continue;
      }
      if (++tries_ > limits::kPlanTries) return;

      Plan longer = plan;
      longer.steps.push_back(i);
      longer.cost += last_placed ? step.cost_after[*last_placed] : step.cost_from_here;
      if (best_ && std::pair(longer.cost, longer.steps.size()) >=
                       std::pair(best_->cost, best_->steps.size())) {
        continue;
      }
      if (goal_.want.hold_in(after)) {
        best_ = longer;
        continue;
      }
      std::vector<uint32_t> further = history;
      further.push_back(after);
      extend(longer, further, step.position ? i : last_placed);
    }
  }

  /// Whether the plan's last step and this one, which comes first by name, could be swapped and end
  /// with the same facts at the same cost.
  bool is_tried_the_other_way_round(const Plan& plan, const std::vector<uint32_t>& history,
                                    uint32_t next) const {
    if (plan.steps.empty() || plan.steps.back() <= next) return false;
    const uint32_t last = plan.steps.back();
    const Brain& brain = planner_.brain_;
    const std::vector<Step>& steps = planner_.steps_;
    if (brain.reads_travel && steps[last].position && steps[next].position) return false;
    if (plan.steps.size() == 1 && !steps[next].may_be_first) return false;

    const uint32_t before = history[history.size() - 2];
    const uint32_t between = brain.steps[next].gives.applied_to(before);
    const uint32_t after = brain.steps[next].gives.applied_to(history.back());
    return brain.steps[next].needs.hold_in(before) && brain.steps[last].needs.hold_in(between) &&
           brain.steps[last].gives.applied_to(between) == after && between != after &&
           std::ranges::count(history, between) == 0;
  }

  const Planner& planner_;
  const Goal& goal_;
  std::optional<Plan> best_;
  uint32_t tries_ = 0;
};

Planner::Planner(const Scope& scope)
    : scope_(scope),
      brain_(scope.own_kind().brain),
      depth_(std::min(maths::to_count(scope.checked(brain_.depth)), limits::kPlanDepth)) {
  for (size_t i = 0; i < brain_.facts.size(); ++i) {
    if (scope.holds(brain_.facts[i].expr)) beliefs_ |= 1U << i;
  }
  uint32_t useful = 0;
  for (const Goal& goal : brain_.goals) {
    priorities_.push_back(goal.want.hold_in(beliefs_) ? 0 : scope.checked(goal.priority));
    if (priorities_.back() > 0) useful |= goal.steps;
  }
  for (size_t i = 0; i < brain_.steps.size(); ++i) {
    steps_.push_back((useful >> i & 1U) != 0 ? examine(brain_.steps[i]) : Step{});
  }
  for (uint32_t i = 0; i < steps_.size(); ++i) {
    Step& step = steps_[i];
    if (!step.may_be_later) continue;
    step.cost_from_here = cost_of(i, scope.self->position());
    for (const Step& earlier : steps_) {
      step.cost_after.push_back(earlier.position ? cost_of(i, *earlier.position) : 0);
    }
  }
}

Planner::Step Planner::examine(const PlanStep& step) const {
  const Action& action = scope_.own_kind().actions[step.action];
  const std::optional<Scope> keys = scope_.for_action(step.action);
  Step known = {.may_be_first = is_available(scope_, step.action),
                .may_be_later = keys || !step.needs.hold_in(beliefs_)};
  if (action.to) {
    known.position = scope_.point(*action.to);
  } else if (action.target && keys) {
    known.position = keys->target->position();
  }
  return known;
}

float Planner::cost_of(uint32_t step, Point from) const {
  const PlanStep& declared = brain_.steps[step];
  const std::optional<Scope> found = scope_.for_action(declared.action);
  Scope keys = found.value_or(scope_);
  Agent nobody;
  if (const std::optional<Point>& position = steps_[step].position) {
    keys.travel = maths::sqrt(scope_.world.squared_distance(from, *position));
  } else if (!found) {
    const uint32_t sense = scope_.own_kind().actions[declared.action].target.value();
    keys.target_kind = scope_.own_kind().senses[sense].of;
    nobody = blank_agent(scope_.world.model.kinds[keys.target_kind], 0);
    keys.target = &nobody;
    keys.target_is_blank = true;
    keys.travel = scope_.self->hits[sense].distance;
  }
  return maths::max(keys.checked(declared.cost), 0);
}

/// Whether it could not be met even if no step ever undid another.
bool Planner::is_out_of_reach(const Goal& goal) const {
  Facts possible = {beliefs_, ~beliefs_};
  for (size_t round = 0; round < steps_.size(); ++round) {
    for (size_t i = 0; i < steps_.size(); ++i) {
      const PlanStep& step = brain_.steps[i];
      if (steps_[i].may_be_later && possible.include(step.needs)) possible = possible | step.gives;
    }
  }
  return !possible.include(goal.want);
}

PlanSearch Planner::plan_for(uint32_t goal) const {
  if (is_out_of_reach(brain_.goals[goal])) return {};
  Search search(*this, brain_.goals[goal]);
  std::optional<Plan> plan = search.run();
  if (search.was_cut_short()) scope_.world.warn(brain_.search_site.value(), scope_.id());
  return {std::move(plan), search.was_cut_short()};
}

Verdict think_by_goal(const Scope& scope) {
  const Brain& brain = scope.own_kind().brain;
  const Planner planner(scope);
  std::vector<uint32_t> goals(brain.goals.size());
  std::iota(goals.begin(), goals.end(), 0);
  std::ranges::stable_sort(goals, std::greater(), [&](uint32_t i) { return planner.priority(i); });

  RunningAction& current = scope.self->current;
  for (const uint32_t goal : goals) {
    if (planner.priority(goal) <= 0 || current.goal == goal) break;
    const std::optional<Plan> plan = planner.plan_for(goal).best;
    if (!plan) continue;
    if (plan->steps.size() > 1) ++scope.world.coverage->long_plans;
    start_action(scope, brain.steps[plan->steps.front()].action);
    current.goal = goal;
    return Verdict::Picked;
  }
  return current.running() ? Verdict::Held : Verdict::Idle;
}

}  // namespace droves::ref
