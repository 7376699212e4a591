// Lowers the Decide phase: failed actions, orders, which agents think on this tick, and the lottery
// for seats that are taken at a decision.
#include "kernels/lower/brains.h"
#include "kernels/lower/lottery.h"
#include "kernels/lower/phases.h"
#include "kernels/lower/running_action.h"
#include "kernels/lower/turns.h"

namespace droves::kernels {
namespace {

void drop_failed_actions(Builder& code) {
  const RunningAction current(code);
  const Value begun = current.has(Status::Performing);
  Value has_no_target = current.lacks_target();
  Value fails = has_no_target;
  for (uint32_t i = 0; i < code.kind().actions.size(); ++i) {
    fails = fails | (current.runs(i) & !current.is_open(i, begun));
    const Value has_no_path = current.is_allowed(i, begun) & !current.has_path(i);
    has_no_target = has_no_target | (current.runs(i) & has_no_path);
  }
  record(code, has_no_target, ActionCounter::NoTarget);
  record(code, fails & (!has_no_target) & begun, ActionCounter::Keep);
  record(code, fails & (!has_no_target) & !begun, ActionCounter::When);
  current.reset(fails, status_word(Status::Idle));
}

Value is_finished_by_game(Builder& code) {
  if (!code.kind().external_result) return kFalse;
  const RunningAction current(code);
  return current.has(Status::Performing) & current.runs_any(&Action::is_external) &
         same(current.get(Role::Slot, *code.kind().external_result),
              whole(to_bits(static_cast<float>(ExternalResult::Finishing))));
}

/// An order is kept for the next turn where the agent `waits`.
void take_orders(Builder& code, Value waits) {
  const RunningAction current(code);
  const Thinker agent{{code}};
  const Value order = only_if(!waits, current.get(Role::Order));
  if (order.is_zero()) return;
  Value obeys = kFalse;
  for (uint32_t i = 0; i < code.kind().actions.size(); ++i) {
    obeys = obeys | (same(order, whole(i + 1)) & agent.may_choose(i));
  }
  agent.start_action(obeys, order);
  current.set_if(obeys, Role::Ordered, whole(1));
  current.set_if(!waits, Role::Order, {});
  record(code, obeys, ActionCounter::Ordered);
  record(code, nonzero(order) & !obeys, ActionCounter::OrderDropped, order);
  const std::vector<TreeNode>& nodes = code.kind().brain.nodes;
  for (uint32_t i = 0; i < nodes.size(); ++i) {
    if (!nodes[i].resumes) current.set_if(obeys, Role::Cursor, {}, i);
  }
}

/// Returns where the agent is to think.
Value wake(Builder& code) {
  drop_failed_actions(code);
  const Value waits = is_finished_by_game(code);
  take_orders(code, waits);
  const RunningAction current(code);
  const Scope agent{code, same(current.get(Role::Ordered), {}) & !waits};
  const Value running = current.running();
  const Long turn = plus(agent.id(), code.tick());
  const Value rethink = agent.where(running).count(code.kind().brain.rethink);
  return agent.used &
         ((!running) | can_retry_seat(code) |
          compute(Opcode::IsMultiple, turn.low, turn.high, rethink, current.get(Role::Skipped)));
}

class DecideLowering {
 public:
  explicit DecideLowering(LoweredModel& lowered) : lowered_(lowered) {}

  Stage lower() {
    std::map<KindId, ColumnId> earlier;  // The action that was running.
    for (KindId kind = 0; kind < lowered_.model.kinds.size(); ++kind) {
      if (lowered_.model.kinds[kind].actions.empty()) continue;
      Builder code(lowered_, kind);
      code.only_on_turn();
      if (lowered_.layout.options.activity_counts || code.kind().every) {
        earlier[kind] = code.keep(
            only_if(RunningAction(code).running(), RunningAction(code).get(Role::Action)));
      }
      const Value thinks = wake(code);
      const Kept thinkers = takes_seats(code.kind()) ? code.hand_over(thinks) : Kept{};
      think_where(code, thinks, false);
      if (!takes_seats(code.kind())) continue;
      Builder review(lowered_, kind);
      review.only_on_turn();
      review_queueing(review, review.get(thinkers));
      review.finish_into(stage_);
    }
    const auto at_once = [](Builder&) { return kTrue; };
    const Seating seating(lowered_, Seat::Decision, at_once, stage_);
    for (KindId kind = 0; kind < lowered_.model.kinds.size(); ++kind) {
      if (!takes_seats(lowered_.model.kinds[kind], Seat::Decision)) continue;
      Builder code(lowered_, kind);
      think_where(code, seating.settle(code.only_on_turn()), true);
    }
    for (const auto& [kind, column] : earlier) {
      Builder code(lowered_, kind);
      code.only_on_turn();
      if (code.kind().every) allow_ticks(code, code.get(column));
      if (lowered_.layout.options.activity_counts) record_decision(code, code.get(column));
      code.finish_into(stage_);
    }
    double_buffer(lowered_.layout, stage_);
    return stage_;
  }

 private:
  /// Finishes the program. Unless everyone thinks, those who do get one of their own.
  void think_where(Builder& code, Value thinks, bool lost_seat) {
    const Brain& brain = code.kind().brain;
    const Expr& rethink = lowered_.model.exprs[brain.rethink.expr];
    if (!lost_seat && rethink.form == Form::Constant && rethink.value == 1)
      return think({{code, thinks}});
    const ColumnId thinkers = code.keep(thinks);
    code.finish_into(stage_);
    Builder few(lowered_, code.owner);
    think({{few, few.only_on_turn().only_where(thinkers)}, lost_seat});
  }

  /// Finishes the thinker's program.
  void think(const Thinker& thinker) {
    switch (thinker.scope.code.kind().brain.type) {
      case Brain::Type::Utility: think_by_score(thinker); break;
      case Brain::Type::Tree: think_by_tree(thinker); break;
      case Brain::Type::Goap: think_by_goal(thinker); return;
    }
    thinker.scope.code.finish_into(stage_);
  }

  void think_by_goal(const Thinker& thinker) {
    const KindId kind = thinker.scope.code.owner.value();
    if (!jobs_.contains(kind))
      jobs_[kind] = lay_out_planning(lowered_.model, lowered_.layout, kind);
    PlanJob job = jobs_[kind];
    prepare_planning(thinker, job);
    job.thinks = thinker.scope.code.keep(thinker.scope.used);
    thinker.scope.code.finish_into(stage_);
    stage_.steps.emplace_back(Planning{kind, job});
    Builder code(lowered_, kind);
    adopt_plans(code.only_on_turn(), job);
    code.finish_into(stage_);
  }

  LoweredModel& lowered_;
  Stage stage_;
  std::map<KindId, PlanJob> jobs_;
};

}  // namespace

Value Thinker::may_choose(uint32_t action) const {
  if (lost_seat && scope.code.kind().actions[action].seat == Seat::Decision) return kFalse;
  const RunningAction current(scope.code);
  // The running action has its target, or it would have been dropped.
  return current.has_target(action) &
         (current.runs(action) | (current.is_open(action, kFalse) & !current.is_held_back(action)));
}

void Thinker::start_action(Value when, Value choice) const {
  Builder& code = scope.code;
  const RunningAction current(code);
  const Value changes = when & !(current.running() & same(choice, current.get(Role::Action)));
  record(code, changes & current.running(), ActionCounter::Interrupted);
  record(code, changes & nonzero(choice), ActionCounter::Chosen, choice);
  current.reset(changes, only_if(choice, status_word(Status::Chosen)));
  current.set_if(changes & nonzero(choice), Role::Action, choice);
  for (uint32_t i = 0; i < code.kind().actions.size(); ++i) {
    if (!draws_at_choice(code.model, code.kind().actions[i])) continue;
    const Value chosen = changes & same(choice, whole(i + 1));
    current.set_if(chosen, Role::ChosenTick, code.tick());
    current.set_if(chosen, Role::ChosenDay, code.of_world(code.layout().world.day));
  }
}

Stage lower_decide(LoweredModel& lowered) { return DecideLowering(lowered).lower(); }

}  // namespace droves::kernels
