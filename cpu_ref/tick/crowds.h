// The reference's side of collision avoidance: see model/pathfinding/avoidance.h.
#pragma once

#include <map>

#include "cpu_ref/tick/phases.h"
#include "model/pathfinding/avoidance.h"

namespace droves::ref {

/// All the agents that have a radius, as they were when Move began.
class Crowd {
 public:
  /// Also clears each one's velocity and gait, which last for only one step.
  explicit Crowd(World& world);

  void set_intent(const Agent& agent, Point intent);
  /// Adjusts a step once every intent is known. `low` is the low part of where it started.
  void steer(const Walker& walker, pathfinding::StepResult& step, Point low) const;

 private:
  struct Member {
    pathfinding::Body body;
    float layer = 0;
  };

  std::vector<Member> members_;
  std::map<const Agent*, size_t> index_of_;
};

/// After the step: whether it is making room for others, and so has not yet arrived.
bool presses_on(const Agent& agent);
/// Nobody makes room at a target that has moved, or a chase would never end.
void stop_pressing(Agent& agent, Point target);

}  // namespace droves::ref
