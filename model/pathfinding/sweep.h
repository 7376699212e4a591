// Moves a point in a straight line, a tile at a time, so that no speed takes it through a wall and
// it pays for the pace of each tile that it crosses.
#pragma once

#include "model/extended.h"
#include "model/pathfinding/nav_grid.h"

namespace droves::pathfinding {

enum class AtWall : uint8_t {
  Stop,
  Slide,   ///< It keeps the part of its step that is along the wall.
  Follow,  ///< It spends all the rest of its step along the wall.
  Bounce,
};

struct SweepResult {
  Vec position;
  Vec low = {};  ///< The low part of `position`: see model/extended.h.
  float length = 0;
  float spent = 0;  ///< The length, with each tile's part divided by its pace.
  /// It met a wall that runs north to south or, if it bounces, an odd number of them.
  bool met_x = false;
  bool met_y = false;
};

namespace detail {

/// A sweep's progress along one axis.
struct AxisSweep {
  float at;
  float rest;
  int32_t tile;
  int32_t tiles;
  float side;
  float size;   ///< Of a tile.
  float shift;  ///< As in `NavGrid`. The first tile then begins below 0.
  bool wraps;
  bool met = false;

  DROVES_INLINE float edge(int32_t number) const {
    const float place = (static_cast<float>(number) - shift) * size;
    return wraps ? place : maths::clamped(place, 0, side);
  }
  DROVES_INLINE bool straddles_seam() const { return wraps && shift != 0 && tile == 0; }
  DROVES_INLINE float in_world(float place) const {
    return straddles_seam() && place < 0 ? (place + side < side ? place + side : 0) : place;
  }
  DROVES_INLINE int32_t next() const { return rest > 0 ? tile + 1 : tile - 1; }

  /// The share of the rest that is left before the next tile.
  DROVES_INLINE float share() const {
    if (rest == 0) return 1;
    const float share = (edge(rest > 0 ? tile + 1 : tile) - at) / rest;
    return share > 0 ? (share < 1 ? share : 1) : 0;
  }

  DROVES_INLINE void advance(float share) {
    at += rest * share;
    rest -= rest * share;
  }

  DROVES_INLINE void cross() {
    tile = next();
    at += tile < 0 ? side : (tile == tiles ? -side : 0);
    tile = tile < 0 ? tiles - 1 : (tile == tiles ? 0 : tile);
  }

  /// Goes on into the next tile if that is free. `other` is the other axis.
  DROVES_INLINE void meet_edge(bool is_free, AtWall at_wall, AxisSweep& other) {
    if (is_free) return cross();
    if (at_wall == AtWall::Stop) other.rest = 0;
    if (at_wall == AtWall::Follow && !other.met)
      other.rest = (other.rest < 0 ? -1.0F : 1.0F) * length({rest, other.rest});
    rest = at_wall == AtWall::Bounce ? -rest : 0;
    met = !met || at_wall != AtWall::Bounce;
  }

  /// Its coordinate, nudged back into its tile if rounding has left it in the one that was `found`.
  DROVES_INLINE float settled(int32_t found) const {
    if (found == tile && in_world(at) >= 0 && at < side) return in_world(at) + 0.0F;
    const float margin = side * 0x1p-21F;
    return in_world(at < 0.5F * (edge(tile) + edge(tile + 1)) ? edge(tile) + margin
                                                              : edge(tile + 1) - margin);
  }
};

DROVES_INLINE SweepResult sweep_by_tiles(const NavGrid& nav, Vec from, Vec by, AtWall at_wall,
                                         float budget) {
  const Tile start = nav.tile_at(from);
  const float shift = nav.is_open() ? 0 : nav.shift();
  AxisSweep x{from.x, by.x, start.x, nav.columns, nav.width, nav.tile_size().x, shift, nav.wraps};
  AxisSweep y{from.y, by.y, start.y, nav.rows, nav.height, nav.tile_size().y, shift, nav.wraps};
  if (x.straddles_seam() && 2 * x.at > x.side) x.at -= x.side;
  if (y.straddles_seam() && 2 * y.at > y.side) y.at -= y.side;
  float gone = 0;
  float spent = 0;
  for (int32_t turns = 4 * (nav.columns + nav.rows) + 64; turns > 0; --turns) {
    const float share_x = x.share();
    const float share_y = y.share();
    float share = share_x <= share_y ? share_x : share_y;
    const float rest = length({x.rest, y.rest});
    const float cost = nav.has_paces() ? rest * nav.slowness({x.tile, y.tile}) : rest;
    const bool runs_out = spent + cost * share > budget;
    if (runs_out) share = (budget - spent) / cost;
    gone += rest * share;
    spent = runs_out ? budget : spent + cost * share;
    x.advance(share);
    y.advance(share);
    if (share == 1 || runs_out) break;
    if (share_x <= share_y) {
      x.meet_edge(nav.is_free({x.next(), y.tile}), at_wall, y);
    } else {
      y.meet_edge(nav.is_free({x.tile, y.next()}), at_wall, x);
    }
  }
  const Tile found = nav.tile_at({x.in_world(x.at), y.in_world(y.at)});
  return {{x.settled(found.x), y.settled(found.y)}, {}, gone, spent, x.met, y.met};
}

}  // namespace detail

/// Goes `distance` in a direction, or until it has spent `budget`. `low` is the low part of `from`,
/// and is dropped at a wall or a change of pace.
DROVES_INLINE SweepResult sweep(const NavGrid& nav, Vec from, Vec direction, float distance,
                                AtWall at_wall, Vec low = {}, float budget = maths::infinity()) {
  distance = maths::min(distance, nav.width + nav.height) + 0.0F;
  const Tile start = nav.tile_at(from);
  const float slowness = nav.has_paces() ? nav.slowness(start) : 1;
  const bool runs_out = distance * slowness > budget;
  const float step = runs_out ? budget / slowness : distance;
  const DoubleFloat x = extended::compensated_sum<float>({from.x, low.x}, {direction.x * step});
  const DoubleFloat y = extended::compensated_sum<float>({from.y, low.y}, {direction.y * step});
  const Vec to{x.high, y.high};
  if (to.x > 0 && to.x < nav.width && to.y > 0 && to.y < nav.height) {
    const Tile end = nav.tile_at(to);
    const bool pays = nav.has_paces() && maths::is_finite(budget);
    if (chebyshev({end.x - start.x, end.y - start.y}) < (pays ? 1 : nav.clearance(start)))
      return {to, {x.low, y.low}, step, runs_out ? budget : step * slowness};
  }
  const float most = nav.has_paces() ? maths::min(distance, budget / nav.least_slowness()) : step;
  return detail::sweep_by_tiles(nav, from, direction * most + low, at_wall, budget);
}

/// Where a wall stops a step along one axis, or 0 if none does. The edge of the world is no wall.
DROVES_INLINE float wall_along(const NavGrid& nav, Vec from, bool is_down, float by) {
  if (!nav.is_free(nav.tile_at(from)) || !maths::is_finite(by)) return 0;
  const float sign = by < 0 ? -1 : 1;
  const SweepResult swept =
      sweep(nav, from, is_down ? Vec{0, sign} : Vec{sign, 0}, maths::abs(by), AtWall::Stop);
  const Tile next =
      nav.tile_at(swept.position) + straight((is_down ? 1U : 0U) + (by < 0 ? 2U : 0U));
  if (!(swept.met_x || swept.met_y) || !nav.holds(nav.folded(next))) return 0;
  return maths::max(is_down ? swept.position.y : swept.position.x, 0x1p-100F);
}

}  // namespace droves::pathfinding
