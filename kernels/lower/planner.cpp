// Lowers the GOAP brain. It evaluates into columns all the facts, priorities and costs that the
// search in device/planner.h reads.
#include "kernels/lower/brains.h"

namespace droves::kernels {
namespace {

Value bit_if(Value truth, size_t bit) { return only_if(truth, whole(1U << bit)); }

Value hold_in(Facts facts, Value beliefs) {
  return same(beliefs & whole(facts.yes | facts.no), whole(facts.yes));
}

/// Somewhere that a step may set out from.
struct Origin {
  Value known;
  Point position;
};

Origin place_of(const Scope& keys, const Action& action) {
  if (action.target) return {nonzero(keys.target.ref), keys.target_position()};
  if (!action.to) return {};
  return {kTrue, keys.point(*action.to)};
}

void store_costs(const Scope& keys, const PlanStep& declared, const PlanJob::Step& step,
                 const std::vector<Origin>& origins) {
  const std::optional<uint32_t> sense = keys.code.kind().actions[declared.action].target;
  const Value unfound = sense ? keys.field(Role::SenseDistance, *sense) : Value{};
  for (uint32_t i = 0; i < (step.travels ? origins.size() : 1); ++i) {
    Scope leg = keys.where(origins[i].known);
    if (step.travels) {
      const Origin& goal = origins[step.origin];
      leg.travel = select(goal.known,
                          root(squared(keys.offset(origins[i].position, goal.position))), unfound);
    }
    keys.code.set(step.cost + i, at_least_zero(leg.checked(declared.cost)));
  }
}

}  // namespace

PlanJob lay_out_planning(const Model& model, Layout& layout, KindId kind) {
  const Kind& declared = model.kinds[kind];
  const auto add = [&] { return layout.add(layout.table_of(kind)); };
  PlanJob job;
  job.reads_travel = declared.brain.reads_travel;
  uint8_t origins = 0;
  for (const PlanStep& step : declared.brain.steps) {
    const Action& action = declared.actions[step.action];
    const bool has_position = action.target || action.to;
    job.steps[job.step_count++] = {
        .needs = step.needs,
        .gives = step.gives,
        .origin = has_position ? ++origins : uint8_t{0},
        .travels = has_position && (model.exprs.uses(step.cost.expr) & uses::kTravel) != 0,
        .action = static_cast<uint16_t>(step.action)};
  }
  for (PlanJob::Step& step : std::span(job.steps, job.step_count)) {
    step.cost = add();
    for (uint8_t i = 0; step.travels && i < origins; ++i) add();
  }
  for (const Goal& goal : declared.brain.goals) {
    job.goals[job.goal_count++] = {goal.want, goal.steps, add()};
  }
  for (ColumnId* column : {&job.beliefs, &job.firsts, &job.laters, &job.placed, &job.depth,
                           &job.new_goal, &job.action, &job.cut_short}) {
    *column = add();
  }
  job.current_goal = layout.kinds[kind].column(Role::Goal);
  return job;
}

void prepare_planning(const Thinker& thinker, const PlanJob& job) {
  const Scope& scope = thinker.scope;
  Builder& code = scope.code;
  const Brain& brain = code.kind().brain;
  const Value depth = compute(Opcode::Min, scope.checked(brain.depth), float{limits::kPlanDepth});
  code.set(job.depth, compute(Opcode::ToCount, depth));

  Value beliefs;
  for (size_t i = 0; i < brain.facts.size(); ++i) {
    beliefs = beliefs | bit_if(scope.holds(brain.facts[i].expr), i);
  }
  code.set(job.beliefs, beliefs);
  Value useful;
  for (size_t i = 0; i < brain.goals.size(); ++i) {
    const Scope unmet = scope.where(!hold_in(brain.goals[i].want, beliefs));
    const Value priority = only_if(unmet.used, unmet.checked(brain.goals[i].priority));
    code.set(job.goals[i].priority, priority);
    useful = useful | only_if(priority > 0.0F, whole(brain.goals[i].steps));
  }

  std::vector<Origin> origins = {{kTrue, scope.position()}};
  std::vector<Scope> usable;
  Value firsts;
  Value laters;
  Value placed;
  for (size_t i = 0; i < brain.steps.size(); ++i) {
    const PlanStep& step = brain.steps[i];
    const Action& action = code.kind().actions[step.action];
    const Scope keys =
        RunningAction(code).keys(step.action).where(nonzero(useful & whole(1U << i)));
    const Origin origin = place_of(keys, action);
    if (job.steps[i].origin != 0) origins.push_back({origin.known & keys.used, origin.position});
    const Value later = action.target ? origin.known | !hold_in(step.needs, beliefs) : kTrue;
    usable.push_back(keys.where(later));
    firsts = firsts | bit_if(thinker.may_choose(step.action), i);
    laters = laters | bit_if(later, i);
    placed = placed | bit_if(origin.known, i);
  }
  code.set(job.firsts, firsts);
  code.set(job.laters, laters);
  code.set(job.placed, placed);
  for (size_t i = 0; i < usable.size(); ++i) {
    store_costs(usable[i], brain.steps[i], job.steps[i], origins);
  }
}

void adopt_plans(Builder& code, const PlanJob& job) {
  const Thinker agent{{code}};
  const Value goal = code.get(job.new_goal);
  agent.start_action(nonzero(goal), code.get(job.action));
  RunningAction(code).set_if(goal, Role::Goal, goal);
  code.warn(code.get(job.cut_short), code.kind().brain.search_site.value(), agent.scope.id());
}

}  // namespace droves::kernels
