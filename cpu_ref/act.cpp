#include <algorithm>
#include <utility>

#include "cpu_ref/phases.h"
#include "cpu_ref/statements.h"

namespace droves::ref {
namespace {

struct Finisher {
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

bool is_in_reach(const Scope& keys, const Action& action) {
  if (action.move != Move::To) return true;
  const Agent& self = *keys.self;
  const Point goal = action.to ? self.goal : keys.target->place();
  return keys.world.squared_distance(self.place(), goal) <= self.reach * self.reach;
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

}  // namespace

void act(World& world) {
  std::vector<Finisher> finishers;
  each_running_action(world, [&](const Scope& keys, const Action& action) {
    if (!is_in_reach(keys, action)) {
      wait(keys, action);
    } else if (perform(keys, action)) {
      finishers.push_back({keys, action});
    }
  });

  std::map<std::pair<KindId, uint64_t>, Ticket> winners;
  for (const Finisher& finisher : finishers) {
    if (!kills(finisher.action)) continue;
    const auto [winner, alone] = winners.try_emplace(finisher.victim(), finisher.ticket());
    winner->second = std::min(winner->second, finisher.ticket());
    if (!alone) ++world.statistics.contested_kills;
  }

  for (const Finisher& finisher : finishers) {
    if (kills(finisher.action) && winners.at(finisher.victim()) != finisher.ticket()) {
      finisher.keys.self->activity.end();
      continue;
    }
    run_statements(finisher.keys, finisher.action.finish);
    end_and_cool(finisher.keys, finisher.action, Status::Finished);
  }
  settle_writes(world);
}

}  // namespace droves::ref
