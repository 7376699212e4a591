// How a walker gets round bodies that stand still: it follows their outline, as in a bug algorithm.
//
// Directions are in the walker's frame, in which x is the way that it wants to go and y is to its
// right. They are counted in notches, of which 64 make a full turn to the right.
#pragma once

#include "model/pathfinding/nav_grid.h"

namespace droves::pathfinding {

inline constexpr int32_t kQuarterTurn = 16;
inline constexpr int32_t kFullTurn = 4 * kQuarterTurn;

/// From 0 to a full turn. Notches are evenly spaced on a diamond, which needs no trigonometry.
DROVES_INLINE float notch_of(Vec direction) {
  const float across = direction.y / (maths::abs(direction.x) + maths::abs(direction.y));
  const float quarters = direction.x < 0 ? 2 - across : (across < 0 ? 4 + across : across);
  return maths::bounded(quarters, 0.0F, 4.0F) * kQuarterTurn;
}

/// A unit vector.
DROVES_INLINE Vec direction_of(int32_t notch) {
  const int32_t wrapped = notch & (kFullTurn - 1);
  const auto part = static_cast<float>(wrapped % kQuarterTurn);
  Vec direction{kQuarterTurn - part, part};
  if ((wrapped & kQuarterTurn) != 0) direction = {-direction.y, direction.x};
  return direction * ((wrapped < 2 * kQuarterTurn ? 1.0F : -1.0F) / length(direction));
}

/// The directions in which a walker would soon run into a standing body.
class BlockedDirections {
 public:
  /// For a disc whose centre is `distance` away along the unit vector `towards`, if the walker goes
  /// on for `look_ahead`.
  DROVES_INLINE void add_disc(Vec towards, float distance, float radius, float look_ahead) {
    if (distance >= radius + look_ahead) return;
    const float tangent_squared = maths::max(distance * distance - radius * radius, 0);
    const float cosine = tangent_squared <= look_ahead * look_ahead
                             ? maths::sqrt(tangent_squared) / distance
                             : (tangent_squared / look_ahead + look_ahead) / (2 * distance);
    const Vec along = towards * cosine;
    const Vec across = Vec{-towards.y, towards.x} * maths::sqrt(maths::max(1 - cosine * cosine, 0));
    const auto before = static_cast<int32_t>(notch_of(along + across * -1));
    const auto last = static_cast<int32_t>(notch_of(along + across));
    const int32_t count = (last - before) & (kFullTurn - 1);
    if (count > 3 * kQuarterTurn) return;  // Rounding has crossed the edges of a thin cone.
    const uint64_t run = (uint64_t{1} << count) - 1;
    const int32_t first = (before + 1) & (kFullTurn - 1);
    notches_ |= run << first | run >> ((kFullTurn - first) & (kFullTurn - 1));
  }

  DROVES_INLINE bool has(int32_t notch) const {
    return (notches_ >> (notch & (kFullTurn - 1)) & 1U) != 0;
  }
  DROVES_INLINE bool has_all() const { return ~notches_ == 0; }

  /// The least turn to a side, of at least `turn`, that is not blocked. There must be one.
  DROVES_INLINE int32_t first_free(int32_t side, int32_t turn) const {
    while (has(side * turn)) ++turn;
    return turn;
  }

 private:
  uint64_t notches_ = 0;
};

/// How far a walker has turned from the way that it wants to go. The turn changes gradually and is
/// not wrapped, so a walker on its way out of a pocket does not turn back into it.
struct Detour {
  int32_t side = 0;  ///< 1 for the right, -1 for the left, or 0 if it has not chosen.
  int32_t turn = 0;  ///< In notches, to that side.

  static DROVES_INLINE Detour from_word(uint32_t word) {
    const int32_t chosen = (word & 1U) != 0 ? 1 : ((word & 2U) != 0 ? -1 : 0);
    return {chosen, chosen != 0 ? static_cast<int32_t>(word >> 2U & 0xffU) : 0};
  }
  DROVES_INLINE uint32_t word() const {
    return side == 0 ? 0 : static_cast<uint32_t>(turn) << 2U | (side > 0 ? 1U : 2U);
  }

  /// A vector, turned as the walker has turned.
  DROVES_INLINE Vec turned(Vec v) const {
    if (turn == 0) return v;
    const Vec way = direction_of(side * turn);
    return v * way.x + Vec{-v.y, v.x} * way.y;
  }

  /// Turns away from what blocks it, or else back as far as is free. Some direction must be free.
  DROVES_INLINE void follow(const BlockedDirections& blocked) {
    if (side == 0) {
      if (!blocked.has(0)) return;
      side = blocked.first_free(1, 0) <= blocked.first_free(-1, 0) ? 1 : -1;
    }
    // More than a full turn means that it has been all round an enclosure.
    if (turn > kFullTurn + kQuarterTurn) turn -= kFullTurn;
    const int32_t least = turn > kSharpestReturn ? turn - kSharpestReturn : 0;
    turn = blocked.first_free(side, turn);
    while (turn > least && !blocked.has(side * (turn - 1))) --turn;
  }

  /// Goes back along the outline, which is then on its other hand.
  DROVES_INLINE void reverse() {
    *this = {-side, turn < 2 * kQuarterTurn ? 2 * kQuarterTurn - turn : 0};
  }

 private:
  static constexpr int32_t kSharpestReturn = kQuarterTurn;
};

}  // namespace droves::pathfinding
