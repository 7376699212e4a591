// What a walker remembers of its route from tick to tick. It is part of the state, and is saved.
#pragma once

#include "model/portable.h"

namespace droves::pathfinding {

/// All zeros is no route. Any words are safe to follow: at worst the walker meets a wall, and plans
/// again.
struct Route {
  static constexpr uint32_t kBends = 4;
  static constexpr uint32_t kVias = 3;
  /// A map that never changes needs no `checksum`, which is the last.
  static constexpr uint32_t kWords = 3 + kBends + kVias;

  static constexpr uint32_t kTileMask = (1U << 28U) - 1;
  static constexpr uint32_t kIsSet = 1U << 31U;
  // In `goal`.
  static constexpr uint32_t kArrives = 1U << 30U;   ///< A straight line from the last bend does.
  static constexpr uint32_t kIsDetour = 1U << 29U;  ///< So the walker keeps its target.
  static constexpr uint32_t kEscapes = 1U
                                       << 28U;  ///< It flees, and its bend leads out of a corner.
  // In a bend.
  static constexpr uint32_t kIsRough = 1U << 30U;  ///< It is dropped within `kRoughTiles`.
  static constexpr int32_t kRoughTiles = 7;

  uint32_t goal = 0;  ///< The tile that it was planned for, packed, as is `last`.
  uint32_t last = 0;  ///< Where its last step ended, which shows if it has been put elsewhere.
  uint32_t bends[kBends] = {};  ///< The next points to go to, packed, in halves of a tile.
  uint32_t vias[kVias] = {};    ///< Likewise portals further on, for later searches to aim at.
  uint32_t checksum = 0;        ///< Of the sectors round it, when it last looked.
};

/// A word of a route, by its number.
template <class AnyRoute>
DROVES_INLINE auto& word_of(AnyRoute& route, uint32_t nth) {
  if (nth < 2) return nth == 0 ? route.goal : route.last;
  if (nth < 2 + Route::kBends) return route.bends[nth - 2];
  return nth + 1 < Route::kWords ? route.vias[nth - 2 - Route::kBends] : route.checksum;
}

// A list of points ends at its first 0.

template <uint32_t kSize>
DROVES_INLINE void clear(uint32_t (&points)[kSize]) {
  for (uint32_t& point : points) point = 0;
}

template <uint32_t kSize>
DROVES_INLINE void pop_front(uint32_t (&points)[kSize]) {
  for (uint32_t i = 0; i < kSize; ++i) points[i] = i + 1 < kSize ? points[i + 1] : 0;
}

/// Does nothing if the list is full.
template <uint32_t kSize>
DROVES_INLINE void append(uint32_t (&points)[kSize], uint32_t added) {
  for (uint32_t& point : points) {
    if (point != 0) continue;
    point = added;
    return;
  }
}

}  // namespace droves::pathfinding
