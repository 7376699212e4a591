// The Decide phase: drops failed actions, obeys orders, runs each agent's brain, and allots the
// seats that are taken at a decision.
#include <utility>

#include "cpu_ref/tick/brains.h"
#include "cpu_ref/tick/lottery.h"
#include "cpu_ref/tick/phases.h"

namespace droves::ref {
namespace {

Verdict think(const Scope& scope) {
  switch (scope.own_kind().brain.type) {
    case Brain::Type::Utility: return think_by_score(scope);
    case Brain::Type::Goap: return think_by_goal(scope);
    case Brain::Type::Tree: return think_by_tree(scope);
  }
  return Verdict::Idle;
}

void take_order(const Scope& scope, uint32_t action) {
  if (!is_available(scope, action)) return record(scope, ActionCounter::OrderDropped, action);
  start_action(scope, action);
  scope.self->current.ordered = true;
  record(scope, ActionCounter::Ordered);
  ++scope.world.coverage->orders;
  const std::vector<TreeNode>& nodes = scope.own_kind().brain.nodes;
  for (size_t i = 0; i < nodes.size(); ++i) {
    if (!nodes[i].resumes) scope.self->cursors[i] = 0;
  }
}

/// Whether it was refused last time, and would be again.
bool is_held_back(const Scope& scope, uint32_t action) {
  if (!scope.self->refused[action]) return false;
  const std::optional<Scope> keys = scope.for_action(action);
  return !keys || !keys->holds(scope.own_kind().actions[action].fits);
}

/// After thinking, an agent stays in the queue for seats only if it still wants one. Idling because
/// it has nowhere to sit counts as waiting.
void review_queueing(const Scope& scope) {
  const std::vector<Action>& actions = scope.own_kind().actions;
  bool waits = false;
  for (uint32_t i = 0; i < actions.size(); ++i) {
    if (actions[i].seat == Seat::None) continue;
    const bool stands_by = !scope.self->current.running() && !scope.for_action(i);
    if (stands_by && scope.self->queued_at == 0) scope.self->queued_at = scope.world.clock.tick + 1;
    waits = waits || stands_by || is_running(scope, i) ||
            (actions[i].seat == Seat::Decision && is_held_back(scope, i));
  }
  if (!waits) scope.self->queued_at = 0;
}

/// An agent that is waiting for a seat rethinks once one is free, even if it is busy.
bool can_retry_seat(const Scope& scope) {
  const std::vector<Action>& actions = scope.own_kind().actions;
  for (uint32_t i = 0; i < actions.size() && scope.self->queued_at != 0; ++i) {
    if (actions[i].seat == Seat::Decision && scope.self->refused[i] && !is_held_back(scope, i))
      return true;
  }
  return false;
}

bool is_finished_by_game(const Scope& scope) {
  const RunningAction& current = scope.self->current;
  const Kind& kind = scope.own_kind();
  return current.status == Status::Performing && kind.actions[current.action.value()].is_external &&
         to_double(scope.self->slots[kind.external_result.value()]) ==
             static_cast<double>(ExternalResult::Finishing);
}

}  // namespace

void note_refusal(const Scope& scope, bool refused) {
  const uint32_t action = scope.self->current.action.value();
  scope.self->refused[action] = refused && scope.own_kind().actions[action].fits != kNoExpr;
}

bool is_running(const Scope& scope, uint32_t action) {
  return scope.self->current.running() && scope.self->current.action == action;
}

Blocker blocker_of(const Scope& scope, uint32_t index) {
  const Action& action = scope.own_kind().actions[index];
  const bool begun = is_running(scope, index) && scope.self->current.status == Status::Performing;
  const std::optional<Scope> keys = scope.for_action(index);
  const bool fixed = is_running(scope, index) && scope.self->current.has_fixed_target(action);
  if (!keys) return fixed ? Blocker::TargetGone : Blocker::NoTarget;
  if (scope.world.clock.tick < scope.self->ready_at[index]) return Blocker::CoolingDown;
  if (!keys->holds(begun ? action.keep : action.when)) return begun ? Blocker::Keep : Blocker::When;
  if (!is_running(scope, index) && is_held_back(scope, index)) {
    ++scope.world.coverage->held_back;
    return Blocker::Refused;
  }
  return can_reach(*keys, action, is_running(scope, index)) ? Blocker::None : Blocker::NoPath;
}

bool is_available(const Scope& scope, uint32_t action) {
  if (scope.self->lost_seat && scope.own_kind().actions[action].seat == Seat::Decision)
    return false;
  return is_running(scope, action) || blocker_of(scope, action) == Blocker::None;
}

void start_action(const Scope& scope, uint32_t action) {
  if (is_running(scope, action)) return;
  go_idle(scope);
  scope.self->current = {.action = action, .status = Status::Chosen};
  record(scope, ActionCounter::Chosen);
  if (draws_at_choice(scope.world.model, scope.own_kind().actions[action])) {
    scope.self->current.chosen = scope.world.clock;
  }
}

Verdict go_idle(const Scope& scope) {
  if (scope.self->current.running()) record(scope, ActionCounter::Interrupted);
  scope.self->current.end();
  return Verdict::Idle;
}

Blocker drop_failed_action(const Scope& scope) {
  RunningAction& current = scope.self->current;
  if (!current.running()) return Blocker::None;
  const Blocker blocker = blocker_of(scope, current.action.value());
  if (blocker == Blocker::None) return blocker;
  record(scope, blocker == Blocker::When
                    ? ActionCounter::When
                    : (blocker == Blocker::Keep ? ActionCounter::Keep : ActionCounter::NoTarget));
  current.end();
  return blocker;
}

Verdict decide_for(const Scope& scope) {
  if (is_finished_by_game(scope)) return Verdict::NotThinking;
  if (const auto order = std::exchange(scope.self->order, std::nullopt)) take_order(scope, *order);
  if (scope.self->current.ordered) return Verdict::Obeying;
  const auto rethinks = [&] {
    return maths::is_multiple(scope.world.clock.tick + scope.id(),
                              scope.count(scope.own_kind().brain.rethink), scope.self->skipped);
  };
  if (scope.self->current.running() && !rethinks() && !can_retry_seat(scope))
    return Verdict::NotThinking;
  const Verdict verdict = think(scope);
  review_queueing(scope);
  return verdict;
}

void decide(World& world) {
  std::vector<Scope> askers;
  each_agent(world, [&](const Scope& scope) {
    if (scope.own_kind().actions.empty() || !scope.self->has_turn()) return;
    drop_failed_action(scope);
    decide_for(scope);
    const RunningAction& current = scope.self->current;
    if (current.running() && !current.seated &&
        scope.own_kind().actions[current.action.value()].seat == Seat::Decision) {
      askers.push_back(scope.for_action(current.action.value()).value());
    }
  });
  for (const Scope& loser : allot_seats(world, askers)) {
    loser.self->lost_seat = true;
    think(loser);
    loser.self->lost_seat = false;
  }
  each_scope(world, [&](const Scope& scope) {
    if (scope.own_kind().actions.empty() || !scope.self->has_turn()) return;
    const RunningAction& earlier = world.before(scope.kind, scope.id()).current;
    const std::optional<uint32_t> was_running = earlier.running() ? earlier.action : std::nullopt;
    if (scope.own_kind().every) allow_ticks(scope, was_running);
    record_decision(scope, was_running);
  });
}

}  // namespace droves::ref
