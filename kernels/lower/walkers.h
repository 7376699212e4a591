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
  std::map<KindId, BodyColumns> bodies_;
  std::map<KindId, WalkJob> jobs_;
};

}  // namespace droves::kernels
