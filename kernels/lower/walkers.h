// Lowers movement for the kinds that avoid walls or other agents. Programs leave a move request in
// columns, for device/walking.h to carry out.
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
  std::optional<Value> stop_short = {};  ///< By default, half of `reach`.
};

class Walkers {
 public:
  /// For each kind that has a radius, whether or not it moves.
  void add_body(Builder& code, Stage& stage);
  /// After the kind's body, if it has one. The length of the step goes to `moved`, and what it used
  /// of the speed to `spent`. Each of the three columns may be missing.
  void add_move_request(Builder& code, const MoveRequest& request, ColumnId heading, ColumnId moved,
                        ColumnId spent = kNoColumn);
  /// Once all programs have read the positions as they were.
  void finish_into(Stage& stage) const;

 private:
  bool never_meet(KindId one, KindId other) const;

  std::map<KindId, BodyColumns> bodies_;
  std::map<KindId, uint32_t> fixed_layers_;  ///< The bits of each layer that is a constant.
  std::map<KindId, WalkJob> jobs_;
};

/// After the step: whether it is making room for others, and so has not yet arrived.
Value presses_on(Builder& code);
/// Nobody makes room at a target that has moved, or a chase would never end.
void stop_pressing(Builder& code, Point old_goal, Point goal);

}  // namespace droves::kernels
