// Finds the free tile that is nearest to a position: where a walker is put when it is in a wall,
// and where it stands to act on a goal that is in water or across it.
#pragma once

#include "model/pathfinding/sight.h"

namespace droves::pathfinding {

/// Which free tiles count.
struct TileFilter {
  enum Test : uint8_t { kAny, kInRegion, kOutsideRegion };

  Test test = kAny;
  uint32_t avoids =
      0;  ///< If not 0, only those whose line of reach crosses no tile with this flag.
  uint32_t region = 0;

  DROVES_INLINE bool accepts(uint32_t its_region) const {
    return test == kAny || (its_region == region) == (test == kInRegion);
  }
};

struct NearestTile {
  uint32_t tile = 0;  ///< Packed.
  float squared = -1;

  DROVES_INLINE bool is_found() const { return squared >= 0; }
};

/// The point of a tile that is nearest to a position, round the torus if need be. On a wide body's
/// grid it may lie just outside the world.
DROVES_INLINE Vec point_in(const NavGrid& nav, Tile tile, Vec position) {
  const Vec middle = nav.middle(tile);
  return nav.nearest_in(tile, nav.wraps ? middle + nav.offset(middle, position) : position);
}
DROVES_INLINE Vec point_in(const NavGrid& nav, NearestTile found, Vec position) {
  return point_in(nav, unpack(found.tile), position);
}

namespace detail {

/// Looks through ever larger squares, and skips the sectors that have no tile of a wanted region.
class NearestSearch {
 public:
  DROVES_INLINE NearestSearch(const uint32_t* table, Vec position, TileFilter filter)
      : nav_(table), position_(position), filter_(filter) {}

  DROVES_INLINE NearestTile within(float limit) {
    limit = maths::min(limit, nav_.width + nav_.height);
    for (float radius = 2 * nav_.tile_size().x;; radius *= 2) {
      look_within(maths::min(radius, limit));
      if (best_.is_found() || radius >= limit || rays_left_ <= 0) return best_;
    }
  }

 private:
  /// Tiles from `first` to `last`, which may pass the edges of a torus.
  struct Span {
    int32_t first;
    int32_t last;
  };

  DROVES_INLINE Span span_round(float scaled, float radius, int32_t count) const {
    const float most = nav_.wraps ? 0.5F * static_cast<float>(count) : static_cast<float>(count);
    radius = maths::min(radius, most);
    const Span span{static_cast<int32_t>(maths::floor(scaled - radius)),
                    static_cast<int32_t>(maths::floor(scaled + radius))};
    return nav_.wraps ? span : Span{larger(span.first, 0), smaller(span.last, count - 1)};
  }

  /// The part of a span that is in the same sector as its first tile.
  static DROVES_INLINE Span in_one_sector(Span span, int32_t count) {
    const int32_t tile = pathfinding::within(span.first, count);
    const int32_t end = smaller(tile | (table::kSectorSide - 1), count - 1);
    return {span.first, smaller(span.last, span.first + end - tile)};
  }

  DROVES_INLINE void look_within(float radius) {
    bound_ = radius * radius;
    const Vec scaled = nav_.in_tiles(position_);
    const Span across = span_round(scaled.x, radius / nav_.tile_size().x, nav_.columns);
    for (Span down = span_round(scaled.y, radius / nav_.tile_size().y, nav_.rows);
         down.first <= down.last;) {
      const Span rows = in_one_sector(down, nav_.rows);
      for (Span rest = across; rest.first <= rest.last;) {
        const Span columns = in_one_sector(rest, nav_.columns);
        if (is_promising(columns, rows)) look_through(columns, rows);
        rest.first = columns.last + 1;
      }
      down.first = rows.last + 1;
    }
  }

  DROVES_INLINE float squared_to(Vec point) const {
    const Vec by{point.x - position_.x, point.y - position_.y};
    return dot(by, by);
  }

  DROVES_INLINE bool is_promising(Span columns, Span rows) const {
    const uint32_t sector = nav_.sector_of(nav_.folded({columns.first, rows.first}));
    bool has_any = false;
    for (uint32_t i = nav_.sector(sector).components(); i-- > 0 && !has_any;)
      has_any = filter_.accepts(nav_.region_of(i * nav_.sector_count() + sector));
    if (!has_any) return false;
    const Vec low = nav_.nearest_in({columns.first, rows.first}, position_);
    const Vec high = nav_.nearest_in({columns.last, rows.last}, position_);
    return squared_to({maths::clamped(position_.x, low.x, high.x),
                       maths::clamped(position_.y, low.y, high.y)}) <= bound_;
  }

  DROVES_INLINE void look_through(Span columns, Span rows) {
    for (Tile at{0, rows.first}; at.y <= rows.last; ++at.y) {
      for (at.x = columns.first; at.x <= columns.last; ++at.x) {
        const Tile tile = nav_.folded(at);
        const uint32_t region = nav_.region(tile);
        if (region != 0 && filter_.accepts(region))
          offer(tile, squared_to(nav_.nearest_in(at, position_)));
      }
    }
  }

  DROVES_INLINE void offer(Tile tile, float squared) {
    if (squared > bound_ || (squared == best_.squared && pack(tile) > best_.tile)) return;
    if (filter_.avoids != 0 && !can_reach_from(tile)) return;
    best_ = {pack(tile), squared};
    bound_ = squared;
  }

  DROVES_INLINE bool can_reach_from(Tile tile) {
    return --rays_left_ >= 0 &&
           has_line_of_reach(nav_.words(), nav_.spot_at(point_in(nav_, tile, position_)),
                             nav_.spot_at(position_), filter_.avoids);
  }

  NavGrid nav_;
  Vec position_;
  TileFilter filter_;
  NearestTile best_;
  float bound_ = 0;           ///< Squared.
  int32_t rays_left_ = 4096;  ///< So a goal that is walled in costs little, whatever the reach.
};

}  // namespace detail

/// Of equally near tiles it gives the first in reading order.
DROVES_CALLED NearestTile nearest_tile(const uint32_t* table, Vec position, float limit,
                                       TileFilter filter) {
  return detail::NearestSearch(table, position, filter).within(limit);
}

/// The position itself if it is free, or if no tile is. Otherwise the nearest free point.
DROVES_INLINE Vec nearest_free(const NavGrid& nav, Vec position) {
  if (nav.is_free(nav.tile_at(position))) return position;
  const NearestTile found = nearest_tile(nav.words(), position, maths::infinity(), {});
  return found.is_found() ? point_in(nav, found, position) : position;
}

/// The region of the nearest free tile, or 0 if that is further than `limit`.
DROVES_INLINE uint32_t region_near(const NavGrid& nav, Vec position, float limit) {
  const uint32_t own = nav.region(nav.tile_at(position));
  if (own != 0) return own;
  const NearestTile found = nearest_tile(nav.words(), position, limit, {});
  return found.is_found() ? nav.region(unpack(found.tile)) : 0;
}

/// A reach in the units of a `Spot`.
DROVES_INLINE uint32_t reach_in_spots(const NavGrid& nav, float reach) {
  const float scaled = reach * from_bits(nav.words()[table::kColumnsPerUnit]);
  return geometry::cell_at(scaled * static_cast<float>(1U << nav.fraction_bits()), 1U << 24U);
}

/// The nearest tile from which a goal can be acted on. The goal and the reach are rounded so that
/// one instruction can carry them, and the reach is cut by more than that rounding.
DROVES_INLINE NearestTile standpoint(const NavGrid& nav, Spot goal, uint32_t reach,
                                     TileFilter::Test test, uint32_t region,
                                     uint32_t avoids = table::kOpaque) {
  const float limit =
      reach == 0xffffffU ? maths::infinity() : nav.position_of({reach > 8 ? reach - 8 : 0, 0}).x;
  return nearest_tile(nav.words(), nav.position_of(goal), limit, {test, avoids, region});
}

/// A goal that may be acted on from across water, so that a path to it can end at a bank.
struct FarGoal {
  Vec position;
  float reach = 0;  ///< 0 if only the goal's own tile will do.

  DROVES_INLINE bool is_in_reach_from(const NavGrid& nav, Tile tile) const {
    if (reach == 0) return false;
    const Vec point = point_in(nav, tile, position);
    return length(nav.offset(point, position)) < 0.999F * reach &&
           has_line_of_reach(nav.words(), nav.spot_at(point), nav.spot_at(position));
  }
};

DROVES_INLINE FarGoal far_goal(const NavGrid& nav, Vec goal, float reach) {
  const uint32_t shore = nav.word(nav.tile_at(goal)) >> table::kShoreShift & table::kMostDistance;
  return {goal,
          static_cast<float>(larger(static_cast<int32_t>(shore), 1)) * nav.tile_size().x < reach
              ? reach
              : 0};
}

}  // namespace droves::pathfinding
