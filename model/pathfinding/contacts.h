// The limits that nearby bodies and walls put on a step. Each is a half-plane of allowed steps.
#pragma once

#include "model/pathfinding/nav_grid.h"

namespace droves::pathfinding {

// These choose with masks. A compiler would make branches of a chain of `?:`, and could then not
// vectorise it.
DROVES_INLINE uint32_t mask_of(bool holds) { return 0 - static_cast<uint32_t>(holds); }
DROVES_INLINE float pick(bool holds, float yes, float no) {
  return from_bits((to_bits(yes) & mask_of(holds)) | (to_bits(no) & ~mask_of(holds)));
}

/// Keeps the tightest limit in each of eight directions, so its size is fixed and the order in
/// which limits are added does not matter. Lengths are measured in full steps.
class Contacts {
 public:
  /// A step may go at most `room` along the unit vector `normal`. If that is negative, it must go
  /// back.
  DROVES_INLINE void add(Vec normal, float room) { add(octant_of(normal), limit(normal, room)); }

  // The same in two parts, of which the first has no branches.
  static DROVES_INLINE uint32_t octant_of(Vec normal) {
    return (mask_of(normal.x < 0) & 4U) | (mask_of(normal.y < 0) & 2U) |
           (mask_of(maths::abs(normal.x) < maths::abs(normal.y)) & 1U);
  }
  /// A tighter limit is a larger word, and 0 is none.
  static DROVES_INLINE uint32_t limit(Vec normal, float room) {
    const uint32_t word = pack(-room, kRoomBits) << 2 * kNormalBits |
                          pack(normal.x, kNormalBits) << kNormalBits | pack(normal.y, kNormalBits);
    return word & mask_of(room < 1);
  }
  DROVES_INLINE void add(uint32_t octant, uint32_t word) {
    limits_[octant] = word > limits_[octant] ? word : limits_[octant];
    used_ |= static_cast<uint32_t>(word != 0) << octant;
  }

  DROVES_INLINE bool is_empty() const { return used_ == 0; }

  /// A step that is close to the wanted one and within the limits, by repeated projection. Where
  /// limits contradict each other, it still does not close in on any that has no room.
  DROVES_INLINE Vec allowed(Vec step) const {
    for (uint32_t round = 0; round < kRounds; ++round) {
      if (!project(step)) return step;
    }
    float share = 1;
    for (uint32_t rest = used_; rest != 0; rest &= rest - 1) {
      const Limit limit = first_of(rest);
      const float room = maths::max(limit.room + kTolerance, 0);
      const float along = dot(step, limit.normal);
      if (along * share > room) share = room / along;
    }
    return step * share;
  }

 private:
  static constexpr uint32_t kRoomBits = 12;
  static constexpr uint32_t kNormalBits = 10;
  static constexpr uint32_t kRounds = 3;
  static constexpr float kTolerance = 0.02F;

  struct Limit {
    Vec normal;
    float room;
  };

  /// Rounds a number from -1 to 1. Those two and 0 are exact.
  static DROVES_INLINE uint32_t pack(float value, uint32_t bits) {
    const auto half = static_cast<float>((1U << (bits - 1)) - 1);
    const float scaled = pick(value > 1, 1, value) * half + (half + 0.5F);
    return static_cast<uint32_t>(static_cast<int32_t>(pick(scaled > 0, scaled, 0)));
  }
  static DROVES_INLINE float unpack(uint32_t word, uint32_t bits) {
    const int32_t half = (1 << (bits - 1)) - 1;
    return static_cast<float>(static_cast<int32_t>(word & ((1U << bits) - 1)) - half) *
           (1 / static_cast<float>(half));
  }

  /// The limit of the lowest octant in a set.
  DROVES_INLINE Limit first_of(uint32_t octants) const {
    const uint32_t word = limits_[lowest_bit(octants)];
    return {{unpack(word >> kNormalBits, kNormalBits), unpack(word, kNormalBits)},
            -unpack(word >> 2 * kNormalBits, kRoomBits)};
  }

  /// Returns whether the step was well beyond any limit.
  DROVES_INLINE bool project(Vec& step) const {
    float worst = 0;
    for (uint32_t rest = used_; rest != 0; rest &= rest - 1) {
      const Limit limit = first_of(rest);
      const float excess = maths::clamped(dot(step, limit.normal) - limit.room, 0, 4);
      step = step + limit.normal * -excess;
      worst = excess > worst ? excess : worst;
    }
    return worst > kTolerance;
  }

  static DROVES_INLINE uint32_t lowest_bit(uint32_t bits) {
    return (to_bits(static_cast<float>(static_cast<int32_t>(bits & (0 - bits)))) >> 23U) - 127;
  }

  uint32_t limits_[8] = {};
  uint32_t used_ = 0;
};

}  // namespace droves::pathfinding
