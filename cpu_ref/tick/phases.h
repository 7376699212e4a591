#pragma once

#include <map>
#include <tuple>

#include "cpu_ref/tick/scope.h"
#include "model/pathfinding/walk.h"
#include "model/sums.h"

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

// One agent's use of one sense.

class NeighbourQuery {
 public:
  NeighbourQuery(const Scope& scope, uint32_t sense);

  float within() const { return within_; }
  /// If not, it finds nobody, and must be shown nobody.
  bool is_active() const { return is_active_; }
  bool reaches(Point position) const;
  /// Candidates must come in order of id, so that the first of equals has the lowest.
  void consider(const Agent& other);
  /// Leaves the find and the sums with the agent.
  void finish() const;

 private:
  float squared_distance_to(Point position) const;

  Scope scope_;
  uint32_t index_;
  const Sense& sense_;
  float within_;
  bool is_active_;
  SenseHit hit_;
  std::map<uint32_t, ExactSum> sums_;  ///< By the kind's sums.
};

/// Once all of the agent's senses are taken: leaves a find only with the best part of each.
void keep_best_part(const Scope& scope);

// Walls and crowds. The paths themselves are in model/pathfinding/.

inline pathfinding::Vec vec(Point point) { return {point.x, point.y}; }

/// Open ground, unless the kind has ways.
pathfinding::NavGrid nav_grid_of(const World& world, KindId kind);

/// Whether the action, with these keys, can get within reach of its goal.
bool can_reach(const Scope& keys, const Action& action, bool running);

/// Moves an agent that is on a blocked tile to its shore.
void leave_blocked_tile(const Scope& scope);

struct Walker {
  Scope scope;
  pathfinding::MoveRequest request;
};

/// Each takes its step, bent round the others as they stood.
void walk_all(World& world, const std::vector<Walker>& walkers);
/// A second step, which minds only walls and leaves the heading as it is.
void walk_further(const Scope& scope, const pathfinding::MoveRequest& request);

// Entries in the books. Each does nothing unless they are kept, and kept for this agent,
// or it is news that is watched for.

/// Of this action, or of the last one chosen.
void record(const Scope& scope, ActionCounter counter, std::optional<uint32_t> action = {});
/// How Decide has left the agent, given the action that was running before it.
void record_decision(const Scope& scope, std::optional<uint32_t> earlier);
void record_death(const Scope& scope);
void record_birth(const Scope& scope);

}  // namespace droves::ref
