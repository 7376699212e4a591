// Whether a walker in a crowd is getting anywhere, and so whether its action should fail.
//
// Each time that it gets a radius further than ever before, its lag returns to 0. On every other
// tick the lag grows, so an action that gets nowhere always fails. One in a queue takes on the lag
// of the walker ahead, so the news that the front has moved travels back through the queue.
#pragma once

#include "model/pathfinding/steering.h"

namespace droves::pathfinding {

/// One step, in the walker's frame, in which x is the way that it wants to go.
struct Progress {
  Vec step;
  float full_step = 0;
  float goal_distance = 0;
  float outline = 0;  ///< If it is on a detour, the radius at which it goes round. Otherwise 0.
  uint32_t leader_lag = kMostLag;  ///< The least among those that it follows.
  bool is_surrounded = false;
};

DROVES_INLINE bool is_at_goal(const Body& self, float goal_distance) {
  return goal_distance < 20 * self.radius;
}

/// How far it may follow an outline without a record: some 130 bodies, or two laps of its goal.
DROVES_INLINE float longest_detour(const Progress& progress) {
  return maths::min(130 * progress.outline,
                    13 * maths::max(progress.goal_distance, 2 * progress.outline));
}

/// The lag after a step that set no record.
DROVES_INLINE uint32_t lag_after(const Body& self, const Progress& progress) {
  // One that is slow for its size gets longer, since so does the queue that it waits in.
  const float tick = kLagPerTick * maths::min(2.5F * progress.full_step / self.radius, 1);
  // News from the front of a queue takes time to travel, so a tick in a queue counts for less.
  const float queueing = 0.4F * tick;
  const float went = length(progress.step);
  float cost = progress.step.x > 0.2F * progress.full_step ? queueing : tick;
  if (progress.outline > 0 && went > 0.2F * maths::min(progress.full_step, progress.outline))
    cost = kMostLag * went / longest_detour(progress);
  const uint32_t own = maths::saturating_add(self.lag, maths::to_count(cost + 1));
  const uint32_t led = progress.leader_lag + maths::to_count(queueing + 1);
  return led < own ? led : own;
}

/// Whether it is a radius further on than at its last record. `ahead` is the way that it wants to
/// go.
DROVES_INLINE bool is_record(const Body& self, Vec headway, Vec ahead) {
  return dot(headway, ahead) >= self.radius;
}

/// The lag after a step that set a record. In a throng round a goal, walkers only change places, so
/// nothing but an arrival is news there.
DROVES_INLINE uint32_t lag_after_record(const Body& self, const Progress& progress) {
  const bool mills = progress.is_surrounded && is_at_goal(self, progress.goal_distance);
  return mills ? lag_after(self, progress) : 0;
}

}  // namespace droves::pathfinding
