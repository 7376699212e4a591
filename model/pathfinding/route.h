// Plans the next stretch of a walker's route: a straight line if that will do, or else a search
// whose path is smoothed into a few bends.
#pragma once

#include "model/pathfinding/line_cost.h"
#include "model/pathfinding/nearest.h"
#include "model/pathfinding/route_state.h"
#include "model/pathfinding/search.h"
#include "model/pathfinding/wide_bodies.h"

namespace droves::pathfinding {

/// The tables that one walker reads.
struct Maps {
  const uint32_t* ground = nullptr;  ///< What its centre can stand on. Null on open ground.
  const uint32_t* paths = nullptr;   ///< Where its whole body fits. It may be the same table.
  uint32_t* pool = nullptr;          ///< A `SearchPool`.
};

/// A straight line is taken with no search if no path could save more than this.
inline constexpr float kGoodEnough = 1.1F;
/// What `travel_cost` gives if there is no path.
inline constexpr float kNoPath = 0x1p100F;

namespace detail {

/// The room that a body needs beside a corner, in tiles, beyond what its grid leaves it.
DROVES_INLINE float margin_for(const NavGrid& grid, float radius) {
  const float given = 0.5F * static_cast<float>(grid.body_width() - 1);
  return maths::clamped(radius / grid.tile_size().x - given, 0.0625F, 0.4999F);
}

/// The cost of the straight line, or infinity if a search might do better.
DROVES_INLINE float direct_cost(const NavGrid& grid, Place from, Place to, float margin) {
  const Tile tiles = grid.offset(from.tile, to.tile);
  const bool is_beside = magnitude(tiles.x) + magnitude(tiles.y) <= 1;
  const float cost = line_cost(grid.words(), from, to, is_beside ? 0 : margin);
  if (!grid.has_paces() || is_beside || !maths::is_finite(cost)) return cost;
  const float most = kGoodEnough * length(offset_between(grid, from, to));
  return cost <= most * grid.least_slowness() ||
                 cost <= most * least_slowness_round(grid.words(), from.tile, to.tile)
             ? cost
             : maths::infinity();
}

/// A tile's middle, in halves of the terrain's tiles.
DROVES_INLINE uint32_t bend_at(const NavGrid& grid, Tile tile) {
  const int32_t half = grid.shift() != 0 ? 0 : 1;
  return pack(tile * 2 + Tile{half, half}) | Route::kIsSet;
}

/// Replaces runs of a path's tiles by straight lines that are no slower.
class Smoother {
 public:
  DROVES_INLINE Smoother(const NavGrid& grid, Path path, Place from, Place to, float margin)
      : grid_(grid), path_(path), at_(from), to_(to), margin_(margin) {}

  DROVES_INLINE uint32_t reached() const { return reached_; }
  DROVES_INLINE bool is_done() const { return reached_ + 1 == path_.size(); }

  DROVES_INLINE bool has_met_portal() const {
    return path_.is_coarse(reached_) || (reached_ != 0 && path_.is_coarse(reached_ - 1));
  }

  /// Goes to the next bend, and returns how many tiles that is away. 0 if it can go no further.
  DROVES_INLINE int32_t advance() {
    uint32_t seen = reached_ + (path_.is_coarse(reached_) ? 0 : 1);
    uint32_t hidden = reached_ + 1;
    while (hidden < path_.size() && tiles_to(hidden) <= kLongestLeg) ++hidden;
    for (uint32_t nth = hidden - 1; seen + 1 < hidden; nth = (seen + hidden) / 2) {
      (is_no_slower(nth, margin_) ? seen : hidden) = nth;
    }
    if (seen == reached_) return 0;
    // From the side of a tile, a diagonal step may cut across slow ground.
    if (seen == 1 && to_middle(at_) > 0 && !is_no_slower(1, 0)) seen = 0;
    const int32_t tiles = larger(tiles_to(seen), 1);
    at_ = place(reached_ = seen);
    return tiles;
  }

 private:
  static constexpr int32_t kLongestLeg = 96;

  DROVES_INLINE int32_t tiles_to(uint32_t nth) const {
    return chebyshev(grid_.offset(at_.tile, path_.tile(nth)));
  }
  DROVES_INLINE bool is_no_slower(uint32_t nth, float margin) const {
    const float by_path =
        path_.cost(nth) - path_.cost(reached_) + to_middle(at_) + to_middle(place(nth));
    return line_cost(grid_.words(), at_, place(nth), margin) <= 1.001F * by_path;
  }
  DROVES_INLINE float to_middle(Place end) const {
    return length(end.inside + Vec{-0.5F, -0.5F}) * grid_.slowness(end.tile);
  }
  DROVES_INLINE Place place(uint32_t nth) const {
    return nth + 1 == path_.size() ? to_ : Place{path_.tile(nth)};
  }

  const NavGrid& grid_;
  Path path_;
  Place at_;
  Place to_;
  float margin_;
  uint32_t reached_ = 0;
};

/// Notes some portals further on, so that the next searches need not go all the way to the goal.
DROVES_INLINE void note_vias(const NavGrid& grid, Path path, uint32_t nth, Route& route) {
  constexpr uint32_t kPortalsApart = 7;
  uint32_t portals = 0;
  for (; nth + 3 < path.size() && route.vias[Route::kVias - 1] == 0; ++nth) {
    if (!path.is_coarse(nth) || !path.is_coarse(nth + 3) || ++portals % kPortalsApart != 0)
      continue;
    append(route.vias, bend_at(grid, path.tile(nth)));
  }
}

/// The first via that is still worth heading for, or else the goal.
DROVES_INLINE Place next_aim(const NavGrid& grid, Tile from, Place goal, Route& route) {
  for (; route.vias[0] != 0; pop_front(route.vias)) {
    const Tile halves = unpack(route.vias[0]);
    const Tile via{halves.x / 2, halves.y / 2};
    if (grid.holds(via) && grid.region(via) == grid.region(from) &&
        chebyshev(grid.offset(from, via)) > 2 * table::kSectorSide)
      return {via};
  }
  return goal;
}

/// Returns whether a straight line leads from the last bend to `to`.
DROVES_INLINE bool find_bends(const NavGrid& grid, SearchPool pool, Place from, Place to,
                              FarGoal across, float margin, Route& route) {
  const Place aim = next_aim(grid, from.tile, to, route);
  const PathSearch search(grid, pool, from.tile, aim.tile, across);
  const Path path = search.path();
  if (path.size() < 2) return true;
  const Tile last = path.tile(path.size() - 1);
  Smoother smoother(grid, path, from, last == aim.tile ? aim : Place{last}, margin);
  while (route.bends[Route::kBends - 1] == 0 && !smoother.is_done()) {
    const int32_t tiles = smoother.advance();
    if (tiles == 0) break;
    if (smoother.is_done() && last == to.tile) return true;
    // A portal is only roughly on the way, so the walker will plan again before it gets there.
    const bool is_rough = smoother.is_done() || smoother.has_met_portal();
    append(route.bends, bend_at(grid, path.tile(smoother.reached())) |
                            (is_rough && tiles > Route::kRoughTiles + 2 ? Route::kIsRough : 0));
    if (is_rough) break;
  }
  if (route.vias[0] == 0) note_vias(grid, path, smoother.reached(), route);
  return false;
}

/// The next part of a route.
struct Stretch {
  const uint32_t* words;  ///< Of the grid that it is on.
  Vec to;
  bool is_whole = true;  ///< It ends at the route's end.
};

/// A wide body first walks to where it fits. It then keeps to its own grid, until it is as near to
/// the goal as that allows.
DROVES_CALLED Stretch wide_stretch(Maps maps, Vec from, Vec end, Vec goal, float reach) {
  const NavGrid wide(maps.paths);
  const NavGrid ground(maps.ground);
  const NearestTile fit = nearest_fit(wide, from);
  if (!fit.is_found()) return {maps.ground, end};
  const Tile start = unpack(fit.tile);
  const NearestTile found =
      approach(wide, wide.spot_at(goal), reach_in_spots(wide, reach), wide.region(start));
  if (!found.is_found()) return {maps.ground, end};
  const Tile last = unpack(found.tile);
  const bool fits = start == wide.tile_at(from);
  if (fits && last == wide.tile_at(end)) return {maps.paths, end};
  const float least = length(wide.offset(wide.middle(last), end));
  if (start == last || FarGoal{goal, reach}.is_in_reach_from(wide, start) ||
      (length(wide.offset(from, end)) <= least + wide.tile_size().x &&
       maths::is_finite(line_cost(maps.ground, place_at(ground, from), place_at(ground, end), 0))))
    return {maps.ground, end};
  return {fits ? maps.paths : maps.ground, wide.middle(fits ? last : start), false};
}

}  // namespace detail

/// What a route is for. `end` is a free position in the walker's region: the goal, or a bank beside
/// it.
struct Errand {
  Vec end;
  Vec goal;
  float reach = 0;
  float radius = 0;
};

/// Fills in the route's bends and flags.
DROVES_CALLED void plan_route(Maps maps, Vec from, const Errand& errand, Route& route) {
  const detail::Stretch stretch =
      maps.paths != maps.ground
          ? detail::wide_stretch(maps, from, errand.end, errand.goal, errand.reach)
          : detail::Stretch{maps.ground, errand.end};
  const NavGrid grid(stretch.words);
  const Place start = place_at(grid, from);
  const Place end = place_at(grid, stretch.to);
  clear(route.bends);
  const float margin = detail::margin_for(grid, errand.radius);
  const bool is_direct = maths::is_finite(detail::direct_cost(grid, start, end, margin));
  if (is_direct) clear(route.vias);
  const bool arrives =
      is_direct ||
      detail::find_bends(grid, SearchPool(maps.pool), start, end,
                         far_goal(NavGrid(maps.ground), errand.goal, errand.reach), margin, route);
  const NavGrid wide(maps.paths);
  if (arrives && !stretch.is_whole)
    append(route.bends, detail::bend_at(wide, wide.tile_at(stretch.to)));

  // A goal that stands still stays a detour to the end. One that moves is one while it is hidden.
  const uint32_t tile = pack(NavGrid(maps.ground).tile_at(errand.end));
  const bool was_detour =
      (route.goal & (Route::kTileMask | Route::kIsDetour)) == (tile | Route::kIsDetour);
  route.goal = tile | Route::kIsSet | (arrives && stretch.is_whole ? Route::kArrives : 0) |
               (was_detour || !is_direct ? Route::kIsDetour : 0);
}

/// Whether a walker can cut a bend, and go straight to the point after it.
DROVES_CALLED bool can_cut(const uint32_t* paths, Vec from, Vec bend, Vec after, float radius) {
  const NavGrid grid(paths);
  const Place start = place_at(grid, from);
  const Place end = place_at(grid, after);
  const float cost = line_cost(paths, start, end, detail::margin_for(grid, radius));
  if (!grid.has_paces() || !maths::is_finite(cost)) return maths::is_finite(cost);
  const Place turn = place_at(grid, bend);
  return cost <= 1.01F * (line_cost(paths, start, turn, 0) + line_cost(paths, turn, end, 0));
}

/// The time on foot to a goal, in tiles at a pace of 1. If it stops at a bank, what is left counts
/// as the fastest ground. It is `kNoPath` if there is no path, and may be if the time is above
/// `limit`.
DROVES_CALLED float travel_cost(const uint32_t* words, uint32_t* pool, Vec from, Vec goal,
                                float reach, float limit) {
  const NavGrid nav(words);
  constexpr float kFurthestBank = 8;
  const Place start = place_at(nav, nearest_free(nav, from));
  const Place target = place_at(nav, goal);
  const auto beeline = [&](Place place) {
    return length(offset_between(nav, place, target)) * nav.least_slowness();
  };
  const uint32_t region = nav.region(start.tile);
  if (region == 0 || 0.99F * (beeline(start) - 2 * nav.least_slowness()) > limit) return kNoPath;
  Place end = target;
  if (nav.region(end.tile) != region) {
    const float furthest =
        nav.is_free(end.tile) ? reach : maths::max(reach, kFurthestBank * nav.tile_size().x);
    const NearestTile bank =
        nearest_tile(words, goal, furthest, {TileFilter::kInRegion, table::kOpaque, region});
    if (!bank.is_found()) return kNoPath;
    end = place_at(nav, point_in(nav, bank, goal));
  }
  const float direct = detail::direct_cost(nav, start, end, 0.0625F);
  if (maths::is_finite(direct)) return direct + beeline(end);
  const PathSearch search(nav, SearchPool(pool), start.tile, end.tile, far_goal(nav, goal, reach));
  const uint32_t last = search.path().size() - 1;
  return search.path().cost(last) + beeline({search.path().tile(last)});
}

}  // namespace droves::pathfinding
