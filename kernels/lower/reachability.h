// What programs need to know of walls: regions, shores, and whether a goal can be reached.
// These lower the functions of the same names in model/pathfinding/nav_grid.h.
#pragma once

#include "kernels/lower/scope.h"

namespace droves::kernels {

/// Where the agents of the builder's kind stand on the ways in this table. Sense leaves it in
/// columns, which hold until Move.
NavColumns store_nav_columns(Builder& code, uint32_t nav, bool with_gap);

/// For a kind that has ways: whether the "to" action with these keys can get within its reach.
Value can_reach(const Scope& keys, const Action& action, Value running);

/// Moves an agent that is on a blocked tile to its shore.
void leave_blocked_tile(Builder& code);

}  // namespace droves::kernels
