// Lowers seats. Those that are held are recounted from the sitters whenever the number is needed,
// so none can leak.
#include "kernels/lower/lottery.h"
#include "kernels/lower/running_action.h"

namespace droves::kernels {
namespace {

void count_held(LoweredModel& lowered, Stage& stage) {
  for (const KindLayout& owners : lowered.layout.kinds) {
    if (owners.held != kNoColumn) stage.steps.emplace_back(Fill{owners.held, 0});
  }
  for_each_kind(lowered, stage, [&](Builder& code) {
    const RunningAction current(code);
    const std::vector<Action>& actions = code.kind().actions;
    std::map<KindId, Value> sits_on;
    for (uint32_t i = 0; i < actions.size(); ++i) {
      if (actions[i].seat == Seat::None) continue;
      const std::span<const Sense> aims = target_senses(code.kind(), actions[i]);
      for (uint32_t part = 0; part < aims.size(); ++part) {
        Value& sits = sits_on[aims[part].of];
        sits = sits | (current.seated() & current.runs(i) &
                       same(current.get(Role::TargetPart), whole(part)));
      }
    }
    for (const auto& [owners, sits] : sits_on) {
      code.effect(Opcode::Count, lowered.layout.kinds[owners].held,
                  only_if(sits, code.get(code.columns().target)), whole(1));
    }
  });
}

Value lacks_seat(Builder& code, Seat when) {
  const RunningAction current(code);
  Value takes = kFalse;
  for (uint32_t i = 0; i < code.kind().actions.size(); ++i) {
    if (code.kind().actions[i].seat == when)
      takes = takes | same(current.get(Role::Action), whole(i + 1));
  }
  return takes & current.running() & !current.seated();
}

Bid bid_for_seat(Builder& code, AgentRef target, Value made) {
  const KindLayout& owners = code.layout().kinds[target.kind];
  return {.made = made,
          .resource = whole(target.kind),
          .owner = target.ref,
          .amount = {1.0F},
          .base = code.follow_count(owners.held, target.ref),
          .most = {code.follow(owners.seats, target.ref)}};
}

Value next_tick(Builder& code) { return plus(code.tick(), whole(1)); }

Value ticks_waited(Builder& code) {
  const Value since = RunningAction(code).get(Role::QueuedAt);
  const Value ticks = only_if(since, minus(next_tick(code), since));
  return select(below(ticks, whole(limits::kLongestWait)), ticks, whole(limits::kLongestWait));
}

}  // namespace

void review_queueing(Builder& code, Value has_thought) {
  const RunningAction current(code);
  const std::vector<Action>& actions = code.kind().actions;
  Value waits = current.runs_any([](const Action& action) { return action.seat != Seat::None; });
  Value stands_by = kFalse;
  for (uint32_t i = 0; i < actions.size(); ++i) {
    if (actions[i].seat != Seat::None) stands_by = stands_by | !current.has_target(i);
    if (actions[i].seat == Seat::Decision) waits = waits | current.is_held_back(i);
  }
  stands_by = stands_by & !current.running();
  const Value since = current.get(Role::QueuedAt);
  current.set_if(has_thought, Role::QueuedAt,
                 select(stands_by, select(since, since, next_tick(code)), only_if(waits, since)));
}

Value can_retry_seat(Builder& code) {
  const RunningAction current(code);
  Value sees = kFalse;
  for (uint32_t i = 0; i < code.kind().actions.size(); ++i) {
    if (code.kind().actions[i].seat != Seat::Decision) continue;
    sees = sees | (nonzero(current.get(Role::Refused, i)) & !current.is_held_back(i));
  }
  return sees & nonzero(current.get(Role::QueuedAt));
}

Stage lower_free_seats(LoweredModel& lowered) {
  Stage stage;
  count_held(lowered, stage);
  for_each_kind(lowered, stage, [&](Builder& code) {
    if (!code.kind().offers_seats) return;
    const KindLayout& own = code.columns();
    const Value seats = compute(Opcode::Floor, Scope{code}.checked_bound(code.kind().seats).high);
    const Value held = to_float(code.follow_long(own.held, code.own_ref()).low);
    code.set(own.seats, seats);
    code.set(own.column(Role::Free), at_least_zero(seats - held));
  });
  return stage;
}

Seating::Seating(LoweredModel& lowered, Seat when, const Ready& ready, Stage& stage) : when_(when) {
  Lottery lottery(lowered);
  for (KindId kind = 0; kind < lowered.model.kinds.size(); ++kind) {
    if (!takes_seats(lowered.model.kinds[kind], when)) continue;
    if (results_.empty()) count_held(lowered, stage);
    Builder all(lowered, kind);
    const ColumnId askers = all.keep(lacks_seat(all.only_on_turn(), when));
    all.finish_into(stage);

    Builder code(lowered, kind);
    const std::vector<Scope> keys = RunningAction(code.only_on_turn()).running_keys();
    const Value asks = code.only_where(askers) & ready(code);
    Bid bid;
    for (size_t i = 0; i < keys.size(); ++i) {
      if (code.kind().actions[i].seat != when) continue;
      for (const AgentRef& target : keys[i].targets) {
        bid.merge(bid_for_seat(code, target, asks & nonzero(target.ref)));
      }
    }
    results_[kind] = lottery.enter(code, "[seat]", bid, ticks_waited(code));
    code.finish_into(stage);
  }
  lottery.hold(stage);
}

Value Seating::settle(Builder& code) const {
  const RunningAction current(code);
  const BidResult& result = results_.at(code.owner.value());
  const std::vector<Scope> winners = current.running_keys(result.won(code));
  for (uint32_t i = 0; i < winners.size(); ++i) {
    const Action& action = code.kind().actions[i];
    if (action.seat != when_) continue;
    current.fix_target(winners[i]);
    // If the action has a claim too, only winning the claim clears a refusal.
    if (when_ == Seat::Decision)
      current.note_refusal(i, action.claim.empty() ? result.won(code) : kFalse, result.lost(code));
  }
  const Value since = current.get(Role::QueuedAt);
  current.set_if(result.lost(code), Role::QueuedAt, select(since, since, next_tick(code)));
  current.set_if(result.won(code), Role::QueuedAt, {});
  current.set_if(result.won(code), Role::Seated, whole(1));
  record(code, result.lost(code), ActionCounter::NoSeat);
  current.reset(result.lost(code), status_word(Status::Idle));
  return result.lost(code);
}

}  // namespace droves::kernels
