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

}  // namespace droves::kernels
