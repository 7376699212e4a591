// The time that a walker takes along a straight line, if it has room to pass.
#pragma once

#include "model/pathfinding/nav_grid.h"

namespace droves::pathfinding {

/// A position on a grid: a tile, and where in it, from 0 to 1 each way.
struct Place {
  Tile tile;
  Vec inside = {0.5F, 0.5F};
};

DROVES_INLINE Place place_at(const NavGrid& nav, Vec position) {
  const Tile tile = nav.tile_at(position);
  const Vec scaled = nav.in_tiles(position);
  const auto inside = [&](float v, int32_t number, int32_t count) {
    // The first tile of a shifted torus is at both of its edges.
    const float part = v - static_cast<float>(number);
    return maths::unit(part > 1 && number == 0 ? v - static_cast<float>(count) : part);
  };
  return {tile, {inside(scaled.x, tile.x, nav.columns), inside(scaled.y, tile.y, nav.rows)}};
}

/// In tiles.
DROVES_INLINE Vec offset_between(const NavGrid& nav, Place from, Place to) {
  const Tile tiles = nav.offset(from.tile, to.tile);
  return {static_cast<float>(tiles.x) + (to.inside.x - from.inside.x),
          static_cast<float>(tiles.y) + (to.inside.y - from.inside.y)};
}

namespace detail {

/// Whether a line that has just stepped into a tile passes within `margin` of a wall's corner.
/// `along` says where it crossed the edge, and `slant` turns distances on the edge into distances
/// from the line.
DROVES_INLINE bool grazes_corner(const NavGrid& nav, Tile tile, Tile step, float along, float slant,
                                 float margin) {
  const int32_t sign = along < 0.5F ? -1 : 1;
  const Tile back{-step.x, -step.y};
  const Tile aside = Tile{magnitude(step.y), magnitude(step.x)} * sign;
  const auto is_corner = [&](Tile beside) {
    return nav.is_free(beside) != nav.is_free(beside + back);
  };
  const float nearer = along < 0.5F ? along : 1 - along;
  return (nearer * slant < margin && is_corner(tile + aside)) ||
         ((1 - nearer) * slant < margin && is_corner(tile + aside * -1));
}

}  // namespace detail

/// In tiles at a pace of 1. It is infinite if the line meets a blocked tile, or passes the corner
/// of one by less than `margin`, which is below half a tile.
DROVES_CALLED float line_cost(const uint32_t* words, Place from, Place to, float margin) {
  const NavGrid nav(words);
  const Tile tiles = nav.offset(from.tile, to.tile);
  const Vec by = offset_between(nav, from, to);
  const float distance = length(by);
  if (!nav.is_free(from.tile)) return maths::infinity();
  if (!nav.has_paces() && chebyshev(tiles) + 1 < nav.clearance(from.tile)) return distance;

  // Shares of the whole line: for a tile's width, and up to the next edge.
  const Vec each{1 / maths::max(maths::abs(by.x), 0x1p-20F),
                 1 / maths::max(maths::abs(by.y), 0x1p-20F)};
  Vec next{(tiles.x > 0 ? 1 - from.inside.x : from.inside.x) * each.x,
           (tiles.y > 0 ? 1 - from.inside.y : from.inside.y) * each.y};
  Tile gone;
  Tile tile = from.tile;
  float share = 0;
  float cost = 0;
  while (!(gone == tiles)) {
    const bool across = gone.y == tiles.y || (gone.x != tiles.x && next.x <= next.y);
    const Tile step = across ? Tile{tiles.x > 0 ? 1 : -1, 0} : Tile{0, tiles.y > 0 ? 1 : -1};
    const float edge = maths::unit(across ? next.x : next.y);
    cost += (edge - share) * nav.slowness(tile);
    share = edge;
    next = next + (across ? Vec{each.x, 0} : Vec{0, each.y});
    gone = gone + step;
    tile = nav.folded(tile + step);
    const uint32_t clearance =
        nav.word_at(nav.index_of(tile)) >> table::kClearanceShift & table::kMostDistance;
    if (clearance > 1) continue;
    const float along = across ? from.inside.y + by.y * share - static_cast<float>(gone.y)
                               : from.inside.x + by.x * share - static_cast<float>(gone.x);
    if (clearance == 0 ||
        detail::grazes_corner(nav, tile, step, along, maths::abs(across ? by.x : by.y),
                              margin * distance))
      return maths::infinity();
  }
  return nav.has_paces() ? distance * (cost + (1 - share) * nav.slowness(tile)) : distance;
}

}  // namespace droves::pathfinding
