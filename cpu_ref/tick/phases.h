// The phases of the reference's tick, which reference.cpp calls in order, and what they share.
#pragma once

#include <map>
#include <tuple>

#include "cpu_ref/tick/maps.h"
#include "model/pathfinding/walk.h"
#include "model/sums.h"

namespace droves::ref {

void sense(World& world);
void decide(World& world);
void move(World& world);
void act(World& world);
void commit(World& world);
/// Runs the dawn, tick or dusk rules: the world's, and then the agents'.
void run_moment(World& world, Moment moment);
/// Runs the scenario's events. Each one that fires ends with a commit.
void run_events(World& world);

/// Whose `undo` is to run: that of an action which has been given up, or of an agent who has died.
enum class Undoing : uint8_t { GivenUp, Dead };
/// A short phase of its own, before and after Act, and before death rules.
void undo_actions(World& world, Undoing which);

/// Where a running action's target stood, or its point.
Point goal_of(const Scope& keys, const Action& action);
/// Whether a running action is near enough to perform, once all have moved.
inline bool is_in_reach(const Scope& keys, const Action& action) {
  return action.move != Move::To || keys.self->in_reach;
}
/// Makes a child with the kind's next id, and runs its birth rules. Unless the child inherits its
/// DNA, it has `dna` or, if that is empty, its kind's starting letters.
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

/// The same for agents with a turn and a running action: `work` gets that action, and the scope of
/// its keys.
template <class Work>
void each_running_action(World& world, Work work) {
  each_agent(world, [&](const Scope& scope) {
    if (!scope.self->has_turn() || !scope.self->current.running()) return;
    const uint32_t action = scope.self->current.action.value();
    work(scope.for_action(action).value(), scope.own_kind().actions[action]);
  });
}

// Levels of detail: see turns.cpp.

/// The agent's turn on the coming tick.
Turn next_turn(const Scope& scope);
void give_turns(World& world);
/// Sets its allowance at the end of Decide, given the action that was running before.
void allow_ticks(const Scope& scope, std::optional<uint32_t> earlier);
/// After a step towards a goal, which has spent so much of its speed.
void note_ticks_walked(const Scope& scope, float spent);
/// On this turn, if it is in reach.
uint32_t ticks_to_perform(const Scope& scope);
/// Of this turn, for the next. Its action has just performed, and finishes after `lasts` ticks.
uint32_t ticks_left_over(const Scope& keys, const Action& action, uint32_t lasts);
/// At the end of a tick.
void count_skipped_ticks(World& world);

// Sensing: see sense.cpp.

/// One agent's use of one sense. The caller offers it every candidate.
class NeighbourQuery {
 public:
  NeighbourQuery(const Scope& scope, uint32_t sense);

  float within() const { return within_; }
  /// An inactive query finds nobody, and must not be offered candidates.
  bool is_active() const { return is_active_; }
  bool reaches(Point position) const;
  /// Candidates must come in order of id, so that the first of equals has the lowest.
  void consider(const Agent& other);
  /// Whether all that keeps `other` from being found is this term of the filter, and maybe a wall.
  bool is_hidden_by(ExprId term, const Agent& other);
  /// Whether `other` passes the filter, but cannot be walked to.
  bool is_cut_off(const Agent& other);
  /// Stores the hit and the sums in the agent.
  void finish() const;

 private:
  float squared_distance_to(Point position) const;

  Scope scope_;
  uint32_t index_;
  const Sense& sense_;
  float within_;
  float reach_;
  bool is_active_;
  SenseHit hit_;
  std::map<uint32_t, ExactSum> sums_;  ///< By the kind's sums.
};

/// Calls `query` with each of the agent's senses, after those that it reads.
void take_senses(const Scope& scope, const std::function<void(uint32_t)>& query);

// One agent to a cell: see occupancy.cpp.

void settle_in_cells(World& world);

// Pathfinding and collision avoidance: see walk.cpp.

struct Walker {
  Scope scope;
  pathfinding::MoveRequest request;
};

/// Moves each walker, avoiding the others at their old positions.
void walk_all(World& world, const std::vector<Walker>& walkers);
/// A second step, which avoids only walls and leaves the heading as it is.
void walk_further(const Scope& scope, const pathfinding::MoveRequest& request);

// Activity counters and events: see activity.cpp. These do nothing unless the agent is being
// counted or watched.

/// Counts for this action, or by default for the last one chosen.
void record(const Scope& scope, ActionCounter counter, std::optional<uint32_t> action = {});
/// Counts the result of Decide, given the action that was running before it.
void record_decision(const Scope& scope, std::optional<uint32_t> earlier);
void record_kill(const Scope& keys, uint32_t cause);
void record_death(const Scope& scope);
void record_birth(const Scope& scope, const Birth& birth = {});
void record_emit(const Scope& scope, const Statement& statement);

}  // namespace droves::ref
