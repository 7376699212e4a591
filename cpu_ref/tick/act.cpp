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
  if (action.patience) current.waited += keys.own_kind().every ? keys.self->allowance : 1;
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

  if (begins && !action.undo.empty()) keys.self->begun = current.action;
  if (begins) run_statements(keys, action.begin);
  run_statements(keys, action.during);
  const uint32_t lasts = keys.at_choice().duration(action.lasts);
  current.performed += ticks_to_perform(keys);
  keys.self->left_over = ticks_left_over(keys, action, lasts);
  return current.performed >= lasts || keys.holds(action.until);
}

bool is_still_on(const Performer& performer) { return performer.keys.self->current.running(); }

void fail(const Performer& performer, ActionCounter why) {
  record(performer.keys, why);
  performer.keys.self->current.end();
}

using Entrants = std::vector<const Performer*>;

/// Ends a round of claims, and returns the losers.
std::set<const Performer*> settle_claims(Claims& claims, const Entrants& entrants) {
  const std::vector<std::optional<Grant>> grants = claims.settle();
  std::set<const Performer*> losers;
  for (size_t i = 0; i < entrants.size(); ++i) {
    note_refusal(entrants[i]->keys, !grants[i]);
    if (const std::optional<Grant>& grant = grants[i]) {
      grant->apply(*entrants[i]->keys.self);
    } else {
      losers.insert(entrants[i]);
    }
  }
  return losers;
}

/// Fails those who are about to begin, and lose their claims.
void settle_beginnings(Claims& claims, const std::vector<Performer>& performers) {
  Entrants entrants;
  for (const Performer& performer : performers) {
    if (!claims_to_begin(performer.action) || performer.keys.self->current.status != Status::Chosen)
      continue;
    claims.enter(performer.keys, performer.action.claim);
    entrants.push_back(&performer);
  }
  const std::set<const Performer*> losers = settle_claims(claims, entrants);
  for (const Performer* entrant : entrants) {
    if (losers.contains(entrant)) fail(*entrant, ActionCounter::LostClaim);
  }
}

/// The ticket of each victim's killer.
using Killers = std::map<AgentKey, Ticket>;

/// The lottery among the killers who need no claim.
Killers draw_killers(World& world, const std::vector<Performer>& finishers) {
  Killers killers;
  for (const Performer& finisher : finishers) {
    if (!kills(finisher.action) || claims_to_kill(finisher.action)) continue;
    const auto [killer, alone] = killers.try_emplace(finisher.victim(), finisher.ticket());
    killer->second = std::min(killer->second, finisher.ticket());
    if (!alone) ++world.coverage->contested_kills;
  }
  return killers;
}

/// Those who kill enter first, because a claim on an agent that one of them may kill is refused.
Entrants enter_finishers(Claims& claims, const std::vector<Performer>& finishers,
                         const Killers& killers) {
  std::set<AgentKey> killed;
  for (const auto& [victim, ticket] : killers) killed.insert(victim);
  std::set<AgentKey> threatened = killed;
  Entrants entrants;
  for (const Performer& finisher : finishers) {
    if (!claims_to_kill(finisher.action)) continue;
    const auto rival = killers.find(finisher.victim());
    const Victim victim = {finisher.victim(),
                           rival != killers.end() && rival->second < finisher.ticket()};
    if (claims.enter(finisher.keys, finisher.action.claim, killed, victim))
      threatened.insert(victim.agent);
    entrants.push_back(&finisher);
  }
  for (const Performer& finisher : finishers) {
    if (!claims_to_finish(finisher.action) || kills(finisher.action)) continue;
    claims.enter(finisher.keys, finisher.action.claim, threatened);
    entrants.push_back(&finisher);
  }
  return entrants;
}

/// Fails those who are about to finish, and lose their kills or their claims.
void settle_finishes(World& world, Claims& claims, const std::vector<Performer>& finishers) {
  Killers killers = draw_killers(world, finishers);
  const std::set<const Performer*> losers =
      settle_claims(claims, enter_finishers(claims, finishers, killers));
  for (const Performer& finisher : finishers) {
    if (claims_to_kill(finisher.action) && !losers.contains(&finisher))
      killers[finisher.victim()] = finisher.ticket();
  }
  for (const Performer& finisher : finishers) {
    const auto killer = kills(finisher.action) ? killers.find(finisher.victim()) : killers.end();
    if (killer != killers.end() && killer->second != finisher.ticket()) {
      fail(finisher, ActionCounter::LostKill);
    } else if (losers.contains(&finisher)) {
      fail(finisher, ActionCounter::LostClaim);
    }
  }
}

}  // namespace

void act(World& world) {
  undo_actions(world, Undoing::GivenUp);
  std::vector<Performer> performers;
  each_running_action(world, [&](const Scope& keys, const Action& action) {
    run_statements(keys, action.on_turn);
    if (is_in_reach(keys, action)) {
      performers.push_back({keys, action});
    } else {
      wait(keys, action);
    }
  });
  Claims claims(world);
  settle_beginnings(claims, performers);

  std::vector<Performer> finishers;
  for (const Performer& performer : performers) {
    if (is_still_on(performer) && perform(performer.keys, performer.action)) {
      finishers.push_back(performer);
    }
  }
  each_scope(world, [](const Scope& scope) {
    if (scope.self->has_turn()) scope.self->allowance = std::exchange(scope.self->left_over, 0);
  });
  settle_finishes(world, claims, finishers);
  const Status finished = status_at_finish(world.model);
  for (const Performer& finisher : finishers) {
    if (!is_still_on(finisher)) continue;
    run_statements(finisher.keys, finisher.action.finish);
    finisher.keys.self->begun.reset();
    record(finisher.keys, ActionCounter::Finished);
    if (!finisher.keys.self->current.ordered) advance_tree(finisher.keys);
    end_and_cool(finisher.keys, finisher.action, finished);
  }
  claims.finish();
  settle_writes(world);
  undo_actions(world, Undoing::GivenUp);
}

}  // namespace droves::ref
