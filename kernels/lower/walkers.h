// Move, for the kinds that mind walls or other agents: programs leave errands for
// kernels/device/walking.h.
#pragma once

#include "kernels/lower/scope.h"

namespace droves::kernels {

/// A `pathfinding::MoveRequest`.
struct MoveRequest {
  Value to;
  Value away;
  Value wanders;
  Value speed;
  Value heading;
  Point goal;
  Value reach;
};

class Walkers {
 public:
  /// For each kind that has a radius, whether or not it moves.
  void add_body(Builder& code, Stage& stage);
  /// After the kind's body, if it has one. The length of the step goes to `moved`, which may be
  /// missing, and so may `heading`.
  void add_move_request(Builder& code, const MoveRequest& request, ColumnId heading,
                        ColumnId moved);
  /// Once all programs have read the places as they were.
  void finish_into(Stage& stage) const;

 private:
  std::map<KindId, BodyColumns> bodies_;
  std::map<KindId, WalkJob> jobs_;
};

// What programs need to know of walls: regions, shores, and whether a goal can be reached.
// These lower the functions of the same names in model/pathfinding/nav_grid.h.

/// Where the agents of the builder's kind stand on the ways in this table. Sense leaves it in
/// columns, which hold until Move.
NavColumns store_nav_columns(Builder& code, uint32_t nav, bool with_gap);

/// For a kind that has ways: whether the "to" action with these keys can get within its reach.
Value can_reach(const Scope& keys, const Action& action, Value running);

/// Moves an agent that is on a blocked tile to its shore.
void leave_blocked_tile(Builder& code);

}  // namespace droves::kernels
