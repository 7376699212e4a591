// Walls and crowds. The paths themselves are in model/pathfinding/.
#pragma once

#include "cpu_ref/tick/scope.h"
#include "model/pathfinding/walk.h"

namespace droves::ref {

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

}  // namespace droves::ref
