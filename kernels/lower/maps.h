// Lowers questions about the map: regions, reach, sight and walls. The common cases are a lookup or
// two, and the rest call model/pathfinding/queries.h. They match cpu_ref/tick/maps.h.
#pragma once

#include <deque>

#include "kernels/lower/scope.h"

namespace droves::kernels {

/// The ref of the first word of the agent's own table among these.
Value table_of(const Scope& agent, const TableChoice& choice);

/// Of an agent whose kind has walls.
Value region_of(const Scope& agent);
/// The region from which a position can be acted on, where `when` holds: see `banks_of`.
Value banks_of(Builder& code, Value table, Point position, Value reach, Value when);
/// Stores the regions that `can_reach` will read for a kind. There is a builder for each kind
/// that it may walk to.
void prepare_for_goals(Builder& walker, std::deque<Builder>& builders);
/// For a kind that walls can block: whether the "to" action with these keys can get within its
/// reach.
Value can_reach(const Scope& keys, const Action& action, Value running, Value when);
/// Whether `when` holds, and nothing opaque stands between the agent and a goal.
Value is_unobstructed(const Scope& agent, Point goal, Value when);
/// A `Form::Clear`.
Value is_clear(const Scope& scope, const Expr& expr);
/// The time on foot to `other` where `when` holds: see `pathfinding::travel_cost`.
Value travel_cost(const Scope& agent, const Sense& sense, Value limit, Value when);

/// Moves an agent that is on a blocked tile to the nearest free point, where `when` holds.
void leave_blocked_tile(Builder& code, Value when = kTrue);
/// Where a wall stops the agent's step along an axis, or else 0.
Value wall_on_step(const Scope& agent, uint32_t axis, Value by);

}  // namespace droves::kernels
