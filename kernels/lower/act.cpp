// Lowers the Act phase. Each kind has two programs, since the kill lottery can be read only once
// every killer has entered. Each program follows a lottery for claims, if there are any.
#include "kernels/bytecode/memory_ops.h"
#include "kernels/lower/brains.h"
#include "kernels/lower/claims.h"
#include "kernels/lower/phases.h"
#include "kernels/lower/running_action.h"
#include "kernels/lower/turns.h"
#include "model/pathfinding/steering.h"

namespace droves::kernels {
namespace {

/// Whether ending the action touches only its own status. It then need not wait for the second
/// program, which leaves that few rows to run on.
bool ends_quietly(const Kind& kind, const Action& action) {
  return action.finish.empty() && !claims_to_finish(action) && !action.cooldown &&
         kind.brain.type != Brain::Type::Tree;
}

class ActLowering {
 public:
  ActLowering(LoweredModel& lowered, Spawners& spawners)
      : lowered_(lowered),
        pending_(lowered, spawners),
        finishing_(lowered.model.kinds.size()),
        claim_entries_(lowered.model.kinds.size()) {}

  Stage lower(const std::vector<Kept>& in_reach) {
    settle_claims(
        [&](Builder& code) { return bid_to_begin(code, code.get(in_reach[code.owner.value()])); });
    each_acting_kind([&](Builder& code) { perform(code, code.get(in_reach[code.owner.value()])); });
    each_acting_kind([&](Builder& code) { enter_kill_lottery(code); });
    each_claiming_killer([&](Builder& code) { bid_to_kill(code); });
    settle_claims([&](Builder& code) { return bid_to_finish(code); });
    each_claiming_killer([&](Builder& code) { take_victims(code); });
    each_acting_kind([&](Builder& code) { finish(code); });
    for (const auto& [kind, tickets] : tickets_) clear_tickets({lowered_, kind}, tickets);
    pending_.settle(stage_);
    return stage_;
  }

 private:
  template <class Lower>
  void each_acting_kind(Lower lower) {
    for_each_turn(lowered_, stage_, [&](Builder& code) {
      if (!code.kind().actions.empty()) lower(code);
    });
  }

  /// The kinds in which a claim and a kill may have to win together.
  template <class Lower>
  void each_claiming_killer(Lower lower) {
    for (const auto& [kind, striking] : striking_) {
      Builder code(lowered_, kind);
      if (std::ranges::none_of(code.kind().actions, claims_to_kill)) continue;
      lower(code.only_on_turn());
      code.finish_into(stage_);
    }
  }

  /// The keys of each action, used where it is about to kill.
  std::vector<Scope> striking_keys(Builder& code) const {
    return RunningAction(code).running_keys(code.only_where(striking_.at(code.owner.value())));
  }

  /// The lowest ticket of those who would kill each agent of a kind.
  ColumnId tickets_on(KindId kind) {
    const auto [found, fresh] = tickets_.try_emplace(kind);
    if (fresh)
      found->second = lowered_.layout.add(lowered_.layout.table_of(kind), kLongWords, 0xff);
    return found->second;
  }

  /// Each lottery had a winner, so only the dead have a ticket on them.
  void clear_tickets(Builder&& code, ColumnId tickets) {
    const Value dead = code.only_where(code.column(Role::Dead));
    code.scatter(tickets, only_if(dead, code.own_ref()), Long{whole(~0U), whole(~0U)});
    code.finish_into(stage_);
  }

  template <class MakeAttempts>
  void settle_claims(MakeAttempts make_attempts) {
    const auto is_dying = [&](const Scope& claimant, AgentRef agent) {
      return is_killed(claimant.code, agent) | is_threatened(claimant.code, agent);
    };
    each_acting_kind([&](Builder& code) {
      claim_entries_[code.owner.value()] =
          pending_.claims.enter(code, make_attempts(code), is_dying);
    });
    pending_.claims.hold(stage_);
  }

  static std::vector<Attempt> bid_to_begin(Builder& code, Value in_reach) {
    const RunningAction current(code);
    const std::vector<Scope> chosen = current.running_keys(current.has(Status::Chosen));
    std::vector<Attempt> attempts;
    for (size_t i = 0; i < chosen.size(); ++i) {
      const Action& action = code.kind().actions[i];
      if (!claims_to_begin(action)) continue;
      attempts.push_back(
          {chosen[i].where(action.move == Move::To ? in_reach : kTrue), &action.claim});
    }
    return attempts;
  }

  std::vector<Attempt> bid_to_finish(Builder& code) {
    const std::vector<Scope> finishing =
        RunningAction(code).running_keys(code.only_where(finishing_[code.owner.value()]));
    std::vector<Attempt> attempts;
    for (size_t i = 0; i < finishing.size(); ++i) {
      const Action& action = code.kind().actions[i];
      if (claims_to_finish(action) && !kills(action))
        attempts.push_back({finishing[i], &action.claim});
    }
    return attempts;
  }

  /// Whether anyone has yet entered the lottery to kill the agent.
  Value is_killed(Builder& code, AgentRef agent) const {
    const auto tickets = tickets_.find(agent.kind);
    if (tickets == tickets_.end()) return kFalse;
    return below(code.follow_long(tickets->second, agent.ref).low, whole(0xffffffffU));
  }

  /// Whether a killer's claim has entered the lottery for the agent's life.
  Value is_threatened(Builder& code, AgentRef agent) const {
    const auto threats = threats_.find(agent.kind);
    if (threats == threats_.end()) return kFalse;
    return nonzero(code.follow_long(threats->second, agent.ref).low);
  }

  void threaten(Builder& code, AgentRef victim) {
    const auto [threats, fresh] = threats_.try_emplace(victim.kind);
    if (fresh) {
      threats->second = lowered_.layout.add(lowered_.layout.table_of(victim.kind), kLongWords);
      stage_.steps.emplace_back(Fill{threats->second, 0});
    }
    code.effect(Opcode::Count, threats->second, victim.ref, whole(1));
  }

  /// Its target, unless a killer who needs no claim has a better ticket.
  std::vector<AgentRef> open_victims(const Scope& keys) {
    const Long own = keys.ticket("[kill]");
    std::vector<AgentRef> victims;
    for (const auto& [kind, ref] : keys.targets) {
      const Long rival = keys.code.follow_long(tickets_on(kind), ref);
      const Value is_first =
          below(own.high, rival.high) | (same(own.high, rival.high) & below(own.low, rival.low));
      victims.push_back({kind, only_if(is_first, ref)});
    }
    return victims;
  }

  void bid_to_kill(Builder& code) {
    const std::vector<Scope> killers = striking_keys(code);
    std::vector<Attempt> attempts;
    for (size_t i = 0; i < killers.size(); ++i) {
      const Action& action = code.kind().actions[i];
      if (claims_to_kill(action))
        attempts.push_back({killers[i], &action.claim, open_victims(killers[i])});
    }
    const auto is_dying = [&](const Scope& keys, AgentRef agent) {
      const auto victim = std::ranges::find(keys.targets, agent.kind, &AgentRef::kind);
      const Value is_victim = victim != keys.targets.end() ? same(victim->ref, agent.ref) : kFalse;
      return is_killed(code, agent) & !is_victim;
    };
    const ClaimEntry& entry = kill_entries_[code.owner.value()] =
        pending_.claims.enter(code, attempts, is_dying);
    for (const Attempt& attempt : attempts) {
      for (const auto& [kind, ref] : attempt.victims)
        threaten(code, {kind, only_if(entry.could_win, ref)});
    }
  }

  /// Those who have won their claims put their tickets on their victims, where none is lower.
  void take_victims(Builder& code) {
    const std::vector<Scope> killers = striking_keys(code);
    const Value won = kill_entries_.at(code.owner.value()).won(code);
    for (size_t i = 0; i < killers.size(); ++i) {
      if (claims_to_kill(code.kind().actions[i])) put_ticket(killers[i].where(won));
    }
  }

  void put_ticket(const Scope& killer) {
    const Long ticket = killer.ticket("[kill]");
    for (const auto& [kind, ref] : killer.targets) {
      killer.code.effect(Opcode::Lower, tickets_on(kind), only_if(killer.used, ref), ticket.low,
                         ticket.high);
    }
  }

  static void cool_down(const Scope& keys, uint32_t index) {
    const std::optional<Formula>& cooldown = keys.code.kind().actions[index].cooldown;
    if (!cooldown) return;
    const Value ticks = keys.count_bound(*cooldown);
    const Value next = plus(keys.code.tick(), whole(1));
    RunningAction(keys.code).set_if(keys.used & nonzero(ticks), Role::ReadyAt,
                                    compute(Opcode::SaturatingAdd, next, ticks), index);
  }

  /// Returns where the action has run out of patience, or is stuck in a crowd.
  static Value wait(const Scope& keys, uint32_t index) {
    const std::optional<Formula>& patience = keys.code.kind().actions[index].patience;
    const RunningAction current(keys.code);
    Value fails = keys.code.kind().radius
                      ? !below(current.get(Role::Lag), whole(pathfinding::kMostLag))
                      : kFalse;
    if (patience) {
      current.set_if(keys.used, Role::Waited,
                     plus(current.get(Role::Waited), allowance_of(keys.code)));
      fails = fails | !below(current.get(Role::Waited), keys.at_choice().duration(*patience));
    }
    if (fails.is_zero()) return kFalse;
    const Scope failing = keys.where(fails);
    cool_down(failing, index);
    record(keys.code, failing.used, ActionCounter::OutOfPatience);
    return failing.used;
  }

  void perform(Builder& code, Value in_reach) {
    const RunningAction current(code);
    const std::vector<Action>& actions = code.kind().actions;
    const std::vector<Scope> running = current.running_keys();
    const ClaimEntry& entry = claim_entries_[code.owner.value()];
    record(code, entry.lost(code), ActionCounter::LostClaim);
    const Value begins = current.has(Status::Chosen);

    std::vector<Scope> performing;
    Value performs = kFalse;
    Value gives_up = entry.lost(code);
    for (uint32_t i = 0; i < actions.size(); ++i) {
      const Value arrived = actions[i].move == Move::To ? in_reach : kTrue;
      lower_statements(running[i], actions[i].on_turn, pending_);
      if (claims_to_begin(actions[i])) current.note_refusal(i, entry.won(code), entry.lost(code));
      gives_up = gives_up | wait(running[i].where(!arrived), i);
      const Scope& keys = performing.emplace_back(running[i].where(arrived & !entry.lost(code)));
      performs = performs | keys.used;
      if (fixes_target(actions[i])) current.fix_target(keys);
    }
    record(code, performs, ActionCounter::Performing);
    const Value performed = plus(current.get(Role::Performed), ticks_to_perform(code));
    current.set_if(performs, Role::Status, status_word(Status::Performing));
    current.set_if(performs, Role::Waited, {});
    for (const Role role : {Role::Lag, Role::Headway, Role::Detour})
      current.set_if(performs, role, {});
    current.set_if(performs, Role::Headway, {}, kY);
    current.set_if(performs, Role::Performed, performed);

    Value dies = kFalse;
    Value finishes = kFalse;
    Value strikes = kFalse;
    Value is_over = kFalse;
    Value left_over;
    for (uint32_t i = 0; i < actions.size(); ++i) {
      const Scope& keys = performing[i];
      if (claims_to_begin(actions[i])) {
        pending_.claims.apply_grant(keys.where(begins), actions[i].claim, entry, pending_.writes,
                                    true);
      }
      if (!actions[i].undo.empty()) current.set_if(keys.used & begins, Role::Begun, whole(i + 1));
      dies = dies | lower_statements(keys.where(begins), actions[i].begin, pending_);
      dies = dies | lower_statements(keys, actions[i].during, pending_);
      const Value lasts = keys.at_choice().duration(actions[i].lasts);
      const Value over = !below(performed, lasts);
      left_over = left_over | ticks_left_over(keys, actions[i], performed, lasts);
      const Value finishing = keys.used & (over | keys.holds(actions[i].until));
      Value& ends = ends_quietly(code.kind(), actions[i]) ? is_over : finishes;
      ends = ends | finishing;
      if (kills(actions[i])) strikes = strikes | finishing;
    }
    code.set(code.column(Role::Allowance), left_over);
    record(code, is_over, ActionCounter::Finished);
    current.set_if(is_over, Role::Begun, {});
    current.reset(gives_up | is_over,
                  only_if(is_over, status_word(status_at_finish(lowered_.model))));
    mark_dead(code, code.owner.value(), only_if(dies, code.own_ref()));
    // Without a lottery between the two programs, a GPU keeps this in a register.
    const KindId kind = code.owner.value();
    finishing_[kind] = strikes.is_zero() ? code.keep(finishes) : code.keep_sparse(finishes);
    if (!strikes.is_zero()) striking_[kind] = code.keep(strikes);
  }

  void enter_kill_lottery(Builder& code) {
    if (!striking_.contains(code.owner.value())) return;
    const std::vector<Scope> killers = striking_keys(code);
    for (size_t i = 0; i < killers.size(); ++i) {
      const Action& action = code.kind().actions[i];
      if (kills(action) && !claims_to_kill(action)) put_ticket(killers[i]);
    }
  }

  /// Returns where the killer has won, and counts why it has lost elsewhere.
  Value settle_kill(const Scope& keys, const Action& action) {
    Builder& code = keys.code;
    Long lowest;
    for (const auto& [kind, ref] : keys.targets) {
      const Long ticket = code.follow_long(tickets_on(kind), ref);
      lowest = {lowest.low | ticket.low, lowest.high | ticket.high};
    }
    const Value wins = same(lowest, keys.ticket("[kill]"));
    const Value survives = claims_to_kill(action) ? same(lowest.low, whole(~0U)) : kFalse;
    record(code, keys.used & (!wins) & !survives, ActionCounter::LostKill);
    if (!survives.is_zero()) record(code, keys.used & survives, ActionCounter::LostClaim);
    return wins;
  }

  void finish(Builder& code) {
    const std::vector<Action>& actions = code.kind().actions;
    const Value finishes = code.only_where(finishing_[code.owner.value()]);
    const std::vector<Scope> finishing = RunningAction(code).running_keys(finishes);
    const ClaimEntry& entry = claim_entries_[code.owner.value()];
    record(code, entry.lost(code), ActionCounter::LostClaim);
    Value dies = kFalse;
    Value succeeds = kFalse;
    for (uint32_t i = 0; i < actions.size(); ++i) {
      if (ends_quietly(code.kind(), actions[i])) continue;
      const Scope& keys = finishing[i];
      Value wins = claims_to_finish(actions[i]) ? entry.won(code) : kTrue;
      if (kills(actions[i])) wins = settle_kill(keys, actions[i]);
      const Scope winner = keys.where(wins);
      // A killer that can never finish has entered nothing.
      const auto killing = kill_entries_.find(code.owner.value());
      if (claims_to_finish(actions[i]) && (!kills(actions[i]) || killing != kill_entries_.end())) {
        const ClaimEntry& own = kills(actions[i]) ? killing->second : entry;
        RunningAction(code).note_refusal(i, own.won(code), own.lost(code));
        pending_.claims.apply_grant(winner, actions[i].claim, own, pending_.writes);
      }
      dies = dies | lower_statements(winner, actions[i].finish, pending_);
      cool_down(winner, i);
      succeeds = succeeds | winner.used;
    }
    record(code, succeeds, ActionCounter::Finished);
    RunningAction(code).set_if(succeeds, Role::Begun, {});
    advance_tree(code, succeeds & same(RunningAction(code).get(Role::Ordered), {}));
    RunningAction(code).reset(finishes,
                              only_if(succeeds, status_word(status_at_finish(lowered_.model))));
    mark_dead(code, code.owner.value(), only_if(dies, code.own_ref()));
    code.clear_sparse(finishing_[code.owner.value()]);
  }

  LoweredModel& lowered_;
  Pending pending_;

  Stage stage_;
  std::map<KindId, ColumnId> tickets_;
  std::map<KindId, ColumnId> striking_;  ///< Who finishes an action that kills.
  std::vector<ColumnId> finishing_;  ///< By kind: who goes on from the first program to the second.
  std::vector<ClaimEntry> claim_entries_;      ///< By kind, of the latest lottery.
  std::map<KindId, ClaimEntry> kill_entries_;  ///< Of the claims that go with a kill.
  std::map<KindId, ColumnId> threats_;         ///< How many such claims are on each agent's life.
};

}  // namespace

Stage lower_act(LoweredModel& lowered, const std::vector<Kept>& in_reach, Spawners& spawners) {
  Stage stage = lower_undo(lowered, Undoing::GivenUp, spawners);
  stage.append(ActLowering(lowered, spawners).lower(in_reach));
  stage.append(lower_undo(lowered, Undoing::GivenUp, spawners));
  return stage;
}

}  // namespace droves::kernels
