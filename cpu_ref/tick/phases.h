#pragma once

#include "cpu_ref/tick/scope.h"

namespace droves::ref {

void sense(World& world);
void decide(World& world);
void move(World& world);
void act(World& world);
void commit(World& world);
/// Dawn, tick or dusk: the world's rules, then the agents'.
void run_moment(World& world, Moment moment);
/// Each that fires ends with a commit.
void run_events(World& world);

/// Where a running action's target stood, or its point.
Point goal_of(const Scope& keys, const Action& action);
/// Whether a running action is near enough to perform, once all have moved.
inline bool is_in_reach(const Scope& keys, const Action& action) {
  return action.move != Move::To || keys.self->in_reach;
}
/// Takes the kind's next id, and has run its birth rules. `dna` counts unless it has a heritage.
Agent make_newborn(World& world, KindId kind, const Birth& birth, const std::vector<uint8_t>& dna);

/// Calls `work` with the scope of every agent.
template <class Work>
void each_scope(World& world, Work work) {
  for (KindId kind = 0; kind < world.kinds.size(); ++kind) {
    for (Agent& agent : world.kinds[kind].agents) work(Scope{world, kind, &agent});
  }
}

/// The same, after taking the copies that others will read.
template <class Work>
void each_agent(World& world, Work work) {
  world.begin_phase();
  each_scope(world, work);
}

/// The same for agents with a running action: `work` gets that action, and the scope of its keys.
template <class Work>
void each_running_action(World& world, Work work) {
  each_agent(world, [&](const Scope& scope) {
    if (!scope.self->current.running()) return;
    const uint32_t action = scope.self->current.action.value();
    work(scope.for_action(action).value(), world.model.kinds[scope.kind].actions[action]);
  });
}

}  // namespace droves::ref
