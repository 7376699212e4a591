// How the reference reads a world's map, and brings it up to date.
#pragma once

#include "cpu_ref/tick/scope.h"
#include "model/pathfinding/route.h"

namespace droves::ref {

/// Takes the values that the map reads. If they differ from the last, the map is made afresh, which
/// checks that the fast engine's patches lead to the same tables.
void update_map(World& world);

/// The agent's own table among these.
const uint32_t* table_of(const Scope& scope, const TableChoice& choice);
/// Open ground, unless walls can block the agent.
pathfinding::NavGrid nav_grid_of(const Scope& scope);
pathfinding::Maps maps_of(const Scope& scope);

/// Whether the action, with these keys, can get within reach of its goal.
bool can_reach(const Scope& keys, const Action& action, bool running);
/// Whether a sense that is walked to may find `other`.
bool is_in_walking_range(const Scope& pair, const Sense& sense);
/// The time on foot to `other`, or `pathfinding::kNoPath`.
float travel_cost_of(const Scope& pair, const Sense& sense);

/// Moves an agent that is on a blocked tile to the nearest free point.
void leave_blocked_tile(const Scope& scope);
/// Where a wall stops the agent's step along an axis, if one does.
std::optional<float> wall_on_step(const Scope& scope, uint32_t axis, float by);

}  // namespace droves::ref
