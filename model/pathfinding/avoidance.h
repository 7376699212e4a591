// Local collision avoidance: how an agent with a radius adjusts its step to keep clear of others.
//
// It dodges agents that it would run into, given their intended steps, and holds back from those
// that it touches, so crowds queue. An agent that comes head-on only turns it aside, mostly to its
// right, so opposing streams keep moving and lanes form.
#pragma once

#include "model/pathfinding/walk.h"
#include "model/random.h"

namespace droves::pathfinding {

/// An agent at the start of Move.
struct Body {
  Vec position;
  Vec intent;  ///< The step that it would take if it were alone.
  float radius = 0;
};

/// Two agents avoid each other within this many times the sum of their radii.
inline constexpr float kAvoidanceRange = 2;

/// An agent with a goal is expected to make a fifth of the progress that it intends. Its lag is how
/// far it has fallen behind that, in hundredths of a step. Its action fails at twenty steps.
inline constexpr uint32_t kMostLag = 2000;

DROVES_INLINE bool avoids_others(const Body& body) {
  return body.radius > 0 && length(body.intent) > 0;
}

/// Sums the pushes from one agent's neighbours, which may be added in any order.
class Avoidance {
 public:
  /// For a body that `avoids_others`. `goal` counts only if it `has_goal`.
  DROVES_INLINE Avoidance(const NavGrid& nav, const Body& self, bool has_goal, Vec goal)
      : nav_(nav),
        self_(self),
        step_(length(self.intent)),
        ahead_{self.intent.x / step_, self.intent.y / step_},
        right_{-ahead_.y, ahead_.x},
        goal_(has_goal ? goal : Vec{-1, -1}),
        goal_distance_(has_goal ? length(nav.offset(self.position, goal)) : maths::infinity()) {}

  /// Takes any agent but the walker itself.
  DROVES_INLINE void add_neighbour(const Body& other) {
    const Vec offset = nav_.offset(self_.position, other.position);
    const float touch = self_.radius + other.radius;
    const float range = kAvoidanceRange * touch;
    if (other.radius <= 0 || dot(offset, offset) >= range * range) return;
    // Whoever stands on the goal itself is what the walker has come for.
    if (other.position.x == goal_.x && other.position.y == goal_.y) return;
    const float distance = length(offset);
    if (distance == 0) {
      ++on_the_spot_;
      return;
    }

    // From here on, x is ahead and y is to the right, and a push is measured in steps.
    const Vec there{dot(offset, ahead_), dot(offset, right_)};
    const Vec going{dot(other.intent, ahead_) / step_, dot(other.intent, right_) / step_};
    const float its_speed = length(going);
    const float head_on = its_speed > 0 ? maths::max(-going.x / its_speed, 0) : 0;
    // Each of two walkers may close half of the gap.
    const float gap = (its_speed > 0 ? 0.5F : 1) * (distance - touch) / step_;
    const float press = -0.5F * maths::max(there.x / distance - gap, 0) / distance;
    Vec push{press * there.x * (1 - head_on), press * there.y};
    if (its_speed > 0 || distance < goal_distance_)
      push = push + dodge(there, {1 - going.x, -going.y}, touch, head_on);
    forward_ += whole(push.x);
    rightward_ += whole(push.y);
  }

  DROVES_INLINE bool bends() const { return forward_ != 0 || rightward_ != 0 || on_the_spot_ != 0; }

  /// Adjusts the step without lengthening it. The random bits in `drawn` separate agents that are
  /// at the same position. `low` is the low part of the position that the step started from.
  DROVES_INLINE void bend(StepResult& result, Vec low, uint32_t& lag, uint32_t drawn) const {
    float headway = 1;
    if (bends()) {
      Vec bent = ahead_ * (1 + static_cast<float>(forward_) / kUnits) +
                 right_ * (static_cast<float>(rightward_) / kUnits);
      if (on_the_spot_ != 0) {
        bent = bent +
               Vec{2 * draws::uniform(drawn) - 1, 2 * draws::uniform(draws::salted(drawn, 1)) - 1};
      }
      const float size = length(bent);
      const Vec direction = size > 0 ? Vec{bent.x / size, bent.y / size} : ahead_;
      const Vec from = nearest_free(nav_, self_.position);
      const SweepResult swept =
          sweep(nav_, from, direction, step_ * maths::min(size, 1), AtWall::Slide, low);
      result.position = swept.position;
      result.low = swept.low;
      result.moved = swept.length;
      const Vec gone =
          nav_.offset(from, swept.position) + Vec{swept.low.x - low.x, swept.low.y - low.y};
      headway = maths::bounded(dot(gone, ahead_) / step_, -1.0F, 1.0F);
    }
    if (!maths::is_finite(goal_distance_)) return;
    const uint32_t behind = maths::saturating_add(lag, maths::to_count(120 - 100 * headway));
    lag = behind > 100 ? behind - 100 : 0;
  }

 private:
  /// Pushes are summed as integers, with this many units to a step, so their order does not matter.
  static constexpr float kUnits = 0x1p16F;

  /// A push across the line of approach, just large enough for a miss. Both agents pick the same
  /// side.
  static DROVES_INLINE Vec dodge(Vec there, Vec closing, float touch, float head_on) {
    const float rate = length(closing);
    const bool closes = rate > 0 && dot(closing, there) > 0;
    if (!closes) return {};
    const Vec across{-closing.y, closing.x};
    const float miss = dot(across, there) / rate;
    const float side = miss > 0.25F * touch * head_on ? -1 : 1;
    const float lack = maths::max(touch + side * miss, 0);
    return across * (0.75F * side * lack / maths::max(dot(closing, there) / rate, touch));
  }

  static DROVES_INLINE int64_t whole(float steps) {
    constexpr float kMost = 0x1p14F;
    return static_cast<int32_t>(maths::bounded(steps, -kMost, kMost) * kUnits);
  }

  const NavGrid& nav_;
  Body self_;
  float step_;
  Vec ahead_;
  Vec right_;
  Vec goal_;
  float goal_distance_;
  int64_t forward_ = 0;
  int64_t rightward_ = 0;
  uint32_t on_the_spot_ = 0;
};

}  // namespace droves::pathfinding
