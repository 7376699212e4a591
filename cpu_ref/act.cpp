#include <algorithm>
#include <utility>

#include "cpu_ref/claims.h"
#include "cpu_ref/phases.h"
#include "cpu_ref/statements.h"
#include "cpu_ref/tree.h"

namespace droves::ref {
namespace {

struct Performer {
  Scope keys;
  const Action& action;

  std::pair<KindId, uint64_t> victim() const { return {keys.target_kind, keys.target->id}; }
  Ticket ticket() const { return keys.world.ticket(keys.kind, "[kill]", keys.id()); }
};

void end_and_cool(const Scope& keys, const Action& action, Status how) {
  Agent& self = *keys.self;
  const uint32_t ticks =
      action.cooldown ? maths::to_count(keys.checked_bound(*action.cooldown)) : 0;
  if (ticks > 0) {
    self.ready_at[self.activity.action.value()] =
        maths::saturating_add(keys.world.clock.tick + 1, ticks);
  }
  self.activity.end(how);
}

void wait(const Scope& keys, const Action& action) {
  if (!action.patience) return;
  const auto waited = static_cast<float>(++keys.self->activity.waited);
  if (waited >= keys.at_choice().checked_bound(*action.patience)) {
    end_and_cool(keys, action, Status::Idle);
  }
}

/// One performing tick. True if the action finishes on it.
bool perform(const Scope& keys, const Action& action) {
  Activity& activity = keys.self->activity;
  const bool begins = activity.status == Status::Chosen;
  activity.status = Status::Performing;
  activity.waited = 0;
  if (fixes_target(action)) activity.fixed_target = keys.target->id;

  if (begins) run_statements(keys, action.begin);
  run_statements(keys, action.during);
  const float lasts = keys.at_choice().checked_bound(action.lasts);
  return static_cast<float>(++activity.performed) >= lasts || keys.holds(action.until);
}

/// Holds a round of claims among those for whom `claims_now` holds, and fails the losers.
template <class Test>
void settle_claims(Claims& claims, const std::vector<Performer>& performers, Test claims_now) {
  std::vector<Agent*> entrants;
  for (const Performer& performer : performers) {
    if (!performer.action.claim || !claims_now(performer)) continue;
    claims.enter(performer.keys, *performer.action.claim);
    entrants.push_back(performer.keys.self);
  }
  const std::vector<bool> won = claims.settle();
  for (size_t i = 0; i < entrants.size(); ++i) {
    if (!won[i]) entrants[i]->activity.end();
  }
}

bool is_still_on(const Performer& performer) { return performer.keys.self->activity.running(); }

/// Fails the losers of each kill, and those whose claim is on an agent that is killed.
void settle_kills(World& world, const std::vector<Performer>& finishers) {
  std::map<std::pair<KindId, uint64_t>, Ticket> winners;
  for (const Performer& finisher : finishers) {
    if (!kills(finisher.action)) continue;
    const auto [winner, alone] = winners.try_emplace(finisher.victim(), finisher.ticket());
    winner->second = std::min(winner->second, finisher.ticket());
    if (!alone) ++world.statistics.contested_kills;
  }
  for (const Performer& finisher : finishers) {
    const Action& action = finisher.action;
    const bool claims_target =
        action.begin.empty() && action.claim && action.claim->type == Statement::Type::WriteTarget;
    if (kills(action) ? winners.at(finisher.victim()) != finisher.ticket()
                      : claims_target && winners.contains(finisher.victim())) {
      finisher.keys.self->activity.end();
    }
  }
}

}  // namespace

bool is_in_reach(const Scope& keys, const Action& action) {
  if (action.move != Move::To) return true;
  const Agent& self = *keys.self;
  const Point goal = action.to ? self.goal : keys.target->place();
  return keys.world.squared_distance(self.place(), goal) <= self.reach * self.reach;
}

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
  settle_claims(claims, performers, [](const Performer& performer) {
    return !performer.action.begin.empty() &&
           performer.keys.self->activity.status == Status::Chosen;
  });

  std::vector<Performer> finishers;
  for (const Performer& performer : performers) {
    if (is_still_on(performer) && perform(performer.keys, performer.action)) {
      finishers.push_back(performer);
    }
  }
  settle_kills(world, finishers);
  settle_claims(claims, finishers, [](const Performer& finisher) {
    return finisher.action.begin.empty() && is_still_on(finisher);
  });

  for (const Performer& finisher : finishers) {
    if (!is_still_on(finisher)) continue;
    run_statements(finisher.keys, finisher.action.finish);
    end_and_cool(finisher.keys, finisher.action, Status::Finished);
    advance_tree(finisher.keys);
  }
  settle_writes(world);
}

}  // namespace droves::ref
