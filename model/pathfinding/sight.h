// Line of sight over the opaque tiles of a `NavGrid`, in exact integer arithmetic.
//
// A line is stopped by an opaque tile that it passes through, and by two that meet at a corner
// which it crosses. The tiles at its ends never stop it, so a wall itself can be seen.
#pragma once

#include "model/pathfinding/nav_grid.h"

namespace droves::pathfinding {
namespace detail {

/// A ray's progress along one axis.
struct RayAxis {
  DROVES_INLINE RayAxis(uint32_t from, uint32_t to, int32_t lap, uint32_t bits) {
    const auto start = static_cast<int32_t>(from);
    const int32_t plain = static_cast<int32_t>(to) - start;
    const int32_t by = lap != 0 ? shorter_way(plain, lap << bits) : plain;
    tile = start >> bits;
    step = by < 0 ? -1 : 1;
    left = magnitude(((start + by) >> bits) - tile);
    length = magnitude(by);
    to_edge = by < 0 ? start - (tile << bits) : ((tile + 1) << bits) - start;
  }

  DROVES_INLINE int32_t tile_after(bool moves) const { return tile + (moves ? step : 0); }
  /// Returns how much further the next edge then is.
  DROVES_INLINE int32_t advance(bool moves, uint32_t bits) {
    const int32_t further = moves ? 1 << bits : 0;
    tile = tile_after(moves);
    to_edge += further;
    return further;
  }

  int32_t tile;
  int32_t step;
  int32_t left;  ///< Tiles.
  int32_t length;
  int32_t to_edge;  ///< Of the first tile.
};

}  // namespace detail

/// How far a ray gets.
struct RayHit {
  bool is_stopped = false;
  float share = 1;  ///< Of its length.
};

/// With `from_wall`, a ray that begins in a blocked and opaque tile goes on through the rest of
/// that wall. `flag` is the bit of a tile's word that counts as opaque.
DROVES_INLINE RayHit cast_ray(const NavGrid& nav, Spot from, Spot to, bool from_wall,
                              uint32_t flag = table::kOpaque) {
  const auto stops = [&](Tile tile) { return (nav.word(tile) & flag) != 0; };
  const uint32_t bits = nav.fraction_bits();
  detail::RayAxis x(from.x, to.x, nav.wraps ? nav.columns : 0, bits);
  detail::RayAxis y(from.y, to.y, nav.wraps ? nav.rows : 0, bits);
  if (x.left + y.left <= 1) return {};
  bool in_wall = from_wall && (~nav.word({x.tile, y.tile}) & (table::kBlocked | flag)) == 0;
  // Negative while the next edge that it meets runs north to south.
  int64_t lead = int64_t{x.to_edge} * y.length - int64_t{y.to_edge} * x.length;
  for (;;) {
    const bool across = y.left == 0 || (x.left != 0 && lead <= 0);
    const bool down = x.left == 0 || (y.left != 0 && lead >= 0);
    bool is_stopped = across && down && !in_wall && stops({x.tile + x.step, y.tile}) &&
                      stops({x.tile, y.tile + y.step});
    const Tile next{x.tile_after(across), y.tile_after(down)};
    x.left -= across ? 1 : 0;
    y.left -= down ? 1 : 0;
    if (!is_stopped) {
      if (x.left + y.left == 0) return {};
      const bool is_opaque = stops(next);
      is_stopped = is_opaque && !in_wall;
      in_wall = in_wall && is_opaque;
    }
    if (is_stopped) {
      const detail::RayAxis axis = across ? x : y;
      return {true, static_cast<float>(axis.to_edge) / static_cast<float>(axis.length)};
    }
    lead += int64_t{x.advance(across, bits)} * y.length - int64_t{y.advance(down, bits)} * x.length;
  }
}

/// The ray is always cast from the same end, so the answer is symmetric.
DROVES_INLINE bool has_line_of_sight(const NavGrid& nav, Spot a, Spot b) {
  const bool swaps = b.y < a.y || (b.y == a.y && b.x < a.x);
  return !cast_ray(nav, swaps ? b : a, swaps ? a : b, false).is_stopped;
}

/// Whether nothing opaque keeps a walker from acting on a goal. What stands inside a wall can be
/// reached through that wall.
DROVES_CALLED bool has_line_of_reach(const uint32_t* words, Spot walker, Spot goal,
                                     uint32_t flag = table::kOpaque) {
  return !cast_ray(NavGrid(words), goal, walker, true, flag).is_stopped;
}

}  // namespace droves::pathfinding
