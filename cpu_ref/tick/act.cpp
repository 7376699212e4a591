// The Act phase: agents that are in reach perform their actions, after lotteries for claims and
// kills.
#include <algorithm>
#include <set>
#include <utility>

#include "cpu_ref/tick/brains.h"
#include "cpu_ref/tick/claims.h"
#include "cpu_ref/tick/phases.h"
#include "cpu_ref/tick/statements.h"
#include "model/pathfinding/steering.h"

namespace droves::ref {
namespace {

struct Performer {
  Scope keys;
  const Action& action;

  AgentKey victim() const { return {keys.target_kind, keys.target->id}; }
  Ticket ticket() const { return keys.world.ticket(keys.kind, "[kill]", keys.id()); }
};

void end_and_cool(const Scope& keys, const Action& action, Status how) {
  Agent& self = *keys.self;
  const uint32_t ticks = action.cooldown ? keys.count_bound(*action.cooldown) : 0;
  if (ticks > 0) {
    self.ready_at[self.current.action.value()] =
        maths::saturating_add(keys.world.clock.tick + 1, ticks);
  }
  self.current.end(how);
}

void wait(const Scope& keys, const Action& action) {
  RunningAction& current = keys.self->current;
  if (action.patience) current.waited += keys.self->skipped + 1;
  const bool is_out_of_patience =
      action.patience && current.waited >= keys.at_choice().duration(*action.patience);
  if (is_out_of_patience || current.lag >= pathfinding::kMostLag) {
    record(keys, ActionCounter::OutOfPatience);
    end_and_cool(keys, action, Status::Idle);
  }
}

/// Performs for one turn. Returns whether the action finishes.
bool perform(const Scope& keys, const Action& action) {
  RunningAction& current = keys.self->current;
  const bool begins = current.status == Status::Chosen;
  current.status = Status::Performing;
  current.waited = 0;
  current.lag = 0;
  current.headway = {};
  current.detour = 0;
  record(keys, ActionCounter::Performing);
  if (fixes_target(action)) keys.fix_target();

  if (begins) run_statements(keys, action.begin);
  run_statements(keys, action.during);
  const uint32_t lasts = keys.at_choice().duration(action.lasts);
  current.performed += keys.self->skipped + 1;
  return current.performed >= lasts || keys.holds(action.until);
}

bool is_still_on(const Performer& performer) { return performer.keys.self->current.running(); }

void fail(const Performer& performer, ActionCounter why) {
  record(performer.keys, why);
  performer.keys.self->current.end();
}

/// Holds a round of claims among those for whom `claims_now` holds, and fails the losers.
template <class Test>
void settle_claims(Claims& claims, const std::vector<Performer>& performers,
                   const std::set<AgentKey>& killed, Test claims_now) {
  std::vector<const Performer*> entrants;
  for (const Performer& performer : performers) {
    if (performer.action.claim.empty() || !claims_now(performer)) continue;
    claims.enter(performer.keys, performer.action.claim, killed);
    entrants.push_back(&performer);
  }
  const std::vector<std::optional<Grant>> grants = claims.settle();
  for (size_t i = 0; i < entrants.size(); ++i) {
    note_refusal(entrants[i]->keys, !grants[i]);
    if (const std::optional<Grant>& grant = grants[i]) {
      grant->apply(*entrants[i]->keys.self);
    } else {
      fail(*entrants[i], ActionCounter::LostClaim);
    }
  }
}

/// Fails the losers of each kill, and returns those who are killed.
std::set<AgentKey> settle_kills(World& world, const std::vector<Performer>& finishers) {
  std::map<AgentKey, Ticket> winners;
  for (const Performer& finisher : finishers) {
    if (!kills(finisher.action)) continue;
    const auto [winner, alone] = winners.try_emplace(finisher.victim(), finisher.ticket());
    winner->second = std::min(winner->second, finisher.ticket());
    if (!alone) ++world.coverage->contested_kills;
  }
  std::set<AgentKey> killed;
  for (const Performer& finisher : finishers) {
    if (!kills(finisher.action)) continue;
    killed.insert(finisher.victim());
    if (winners.at(finisher.victim()) != finisher.ticket()) fail(finisher, ActionCounter::LostKill);
  }
  return killed;
}

}  // namespace

void act(World& world) {
  std::vector<Performer> performers;
  each_running_action(world, [&](const Scope& keys, const Action& action) {
    if (is_in_reach(keys, action)) {
      performers.push_back({keys, action});
    } else {
      wait(keys, action);
    }
  });
  Claims claims(world);
  settle_claims(claims, performers, {}, [](const Performer& performer) {
    return !performer.action.begin.empty() && performer.keys.self->current.status == Status::Chosen;
  });

  std::vector<Performer> finishers;
  for (const Performer& performer : performers) {
    if (is_still_on(performer) && perform(performer.keys, performer.action)) {
      finishers.push_back(performer);
    }
  }
  settle_claims(claims, finishers, settle_kills(world, finishers),
                [](const Performer& finisher) { return finisher.action.begin.empty(); });
  const Status finished = status_at_finish(world.model);
  for (const Performer& finisher : finishers) {
    if (!is_still_on(finisher)) continue;
    run_statements(finisher.keys, finisher.action.finish);
    record(finisher.keys, ActionCounter::Finished);
    if (!finisher.keys.self->current.ordered) advance_tree(finisher.keys);
    end_and_cool(finisher.keys, finisher.action, finished);
  }
  claims.finish();
  settle_writes(world);
}

}  // namespace droves::ref
