// Act, in two programs for each kind: the kill lottery can be read only once everyone has entered.
#include "kernels/bytecode/memory_ops.h"
#include "kernels/rules/activity.h"
#include "kernels/rules/phases.h"

namespace droves::kernels {
namespace {

using Role = Field::Role;

class ActLowering {
 public:
  ActLowering(const Model& model, Plan& plan, std::deque<Nursery>& nurseries)
      : model_(model), plan_(plan), pending_{nurseries}, finishing_(model.kinds.size()) {}

  Stage lower(const std::vector<Handover>& handovers) {
    each_acting_kind([&](Builder& code) { perform(code, handovers[code.owner.value()]); });
    each_acting_kind([&](Builder& code) { finish(code); });
    for (const auto& [kind, tickets] : tickets_)
      stage_.steps.insert(stage_.steps.begin(), Fill{tickets, 0xff});
    read_as_begun(plan_.layout, stage_);
    pending_.mail.settle(model_, plan_, stage_);
    return stage_;
  }

 private:
  template <class Lower>
  void each_acting_kind(Lower lower) {
    for (KindId kind = 0; kind < model_.kinds.size(); ++kind) {
      if (model_.kinds[kind].actions.empty()) continue;
      Builder code(model_, plan_, kind);
      lower(code);
      code.finish_into(stage_);
    }
  }

  /// The lowest ticket of those who would kill each agent of a kind.
  ColumnId tickets_on(KindId kind) {
    const auto [found, fresh] = tickets_.try_emplace(kind);
    if (fresh) found->second = plan_.layout.add(plan_.layout.table_of(kind), kLongWords);
    return found->second;
  }

  /// The scopes of all actions, made before any statement can change what they depend on.
  static std::vector<Scope> running_keys(Builder& code, Value when) {
    const Activity activity(code);
    std::vector<Scope> keys;
    for (uint32_t i = 0; i < code.kind().actions.size(); ++i)
      keys.push_back(activity.keys(i, when & activity.runs(i)));
    return keys;
  }

  static Value is_in_reach(Builder& code, const std::vector<Scope>& keys,
                           const Handover& handover) {
    const auto read = [&](Handover::Kept kept) {
      return kept.column == kNoColumn ? kept.literal : code.get(kept.column);
    };
    Point goal{read(handover.goal_x), read(handover.goal_y)};
    for (size_t i = 0; i < keys.size(); ++i) {
      if (fixes_target(code.kind().actions[i]))
        goal = select(keys[i].used, keys[i].place({Who::Target}), goal);
    }
    const Scope agent{code};
    return squared(agent.offset(agent.place(), goal)) <=
           read(handover.reach) * read(handover.reach);
  }

  static void cool_down(const Scope& keys, uint32_t index) {
    const std::optional<Formula>& cooldown = keys.code.kind().actions[index].cooldown;
    if (!cooldown) return;
    const Value ticks = compute(Code::ToCount, keys.checked_bound(*cooldown));
    const Value next = plus(keys.code.of_world(keys.code.layout().world.tick), whole(1));
    Activity(keys.code).set_if(keys.used & nonzero(ticks), Role::ReadyAt,
                               compute(Code::SaturatingAdd, next, ticks), index);
  }

  /// Returns where the action has run out of patience.
  static Value wait(const Scope& keys, uint32_t index) {
    const std::optional<Formula>& patience = keys.code.kind().actions[index].patience;
    if (!patience) return kFalse;
    const Activity activity(keys.code);
    activity.set_if(keys.used, Role::Waited, plus(activity.get(Role::Waited), whole(1)));
    const Scope failing = keys.where(to_float(activity.get(Role::Waited)) >=
                                     keys.at_choice().checked_bound(*patience));
    cool_down(failing, index);
    return failing.used;
  }

  void perform(Builder& code, const Handover& handover) {
    const Activity activity(code);
    const std::vector<Action>& actions = code.kind().actions;
    const std::vector<Scope> running = running_keys(code, kTrue);
    const Value in_reach = is_in_reach(code, running, handover);
    const Value begins = activity.has(Status::Chosen);

    std::vector<Scope> performing;
    Value performs = kFalse;
    Value gives_up = kFalse;
    for (uint32_t i = 0; i < actions.size(); ++i) {
      const Value arrived = actions[i].move == Move::To ? in_reach : kTrue;
      gives_up = gives_up | wait(running[i].where(!arrived), i);
      const Scope& keys = performing.emplace_back(running[i].where(arrived));
      performs = performs | keys.used;
      if (fixes_target(actions[i])) code.set_if(keys.used, code.columns().target, keys.target.ref);
    }
    const Value performed = plus(activity.get(Role::Performed), whole(1));
    activity.set_if(performs, Role::Status, status_word(Status::Performing));
    activity.set_if(performs, Role::Waited, {});
    activity.set_if(performs, Role::Performed, performed);

    Value dies = kFalse;
    Value finishes = kFalse;
    for (uint32_t i = 0; i < actions.size(); ++i) {
      const Scope& keys = performing[i];
      dies = dies | lower_statements(keys.where(begins), actions[i].begin, pending_);
      dies = dies | lower_statements(keys, actions[i].during, pending_);
      const Value over = to_float(performed) >= keys.at_choice().checked_bound(actions[i].lasts);
      const Value finishing = keys.used & (over | keys.holds(actions[i].until));
      finishes = finishes | finishing;
      if (!kills(actions[i])) continue;
      const Long ticket = keys.ticket("[kill]");
      code.effect(Code::Lower, tickets_on(keys.target.kind), only_if(finishing, keys.target.ref),
                  ticket.low, ticket.high);
    }
    activity.reset(gives_up, status_word(Status::Idle));
    mark_dead(code, code.owner.value(), only_if(dies, code.own_ref()));
    finishing_[code.owner.value()] = code.keep(finishes);
  }

  void finish(Builder& code) {
    const std::vector<Action>& actions = code.kind().actions;
    const Value finishes = nonzero(code.get(finishing_[code.owner.value()]));
    const std::vector<Scope> finishing = running_keys(code, finishes);
    Value dies = kFalse;
    Value succeeds = kFalse;
    for (uint32_t i = 0; i < actions.size(); ++i) {
      const Scope& keys = finishing[i];
      const Scope winner =
          !kills(actions[i])
              ? keys
              : keys.where(same(code.follow_long(tickets_on(keys.target.kind), keys.target.ref),
                                keys.ticket("[kill]")));
      dies = dies | lower_statements(winner, actions[i].finish, pending_);
      cool_down(winner, i);
      succeeds = succeeds | winner.used;
    }
    Activity(code).reset(finishes, only_if(succeeds, status_word(Status::Finished)));
    mark_dead(code, code.owner.value(), only_if(dies, code.own_ref()));
  }

  const Model& model_;
  Plan& plan_;
  Pending pending_;
  Stage stage_;
  std::map<KindId, ColumnId> tickets_;
  std::vector<ColumnId> finishing_;  ///< By kind: who goes on from the first program to the second.
};

}  // namespace

Stage lower_act(const Model& model, Plan& plan, const std::vector<Handover>& handovers,
                std::deque<Nursery>& nurseries) {
  return ActLowering(model, plan, nurseries).lower(handovers);
}

}  // namespace droves::kernels
