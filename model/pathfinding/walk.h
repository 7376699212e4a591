// Path following: one tick's step over terrain that has walls. Both engines call `walk`.
#pragma once

#include "model/pathfinding/route.h"

namespace droves::pathfinding {

/// A step follows at most this many segments of a path. Changing it would change results.
inline constexpr uint32_t kSegmentsPerStep = 64;

struct SweepResult {
  Vec position;
  float length = 0;
  bool mirrored_x = false;  ///< It bounced off an odd number of walls that run north to south.
  bool mirrored_y = false;
  Vec low = {};  ///< The low part of `position`: see model/extended.h.
};

namespace detail {

/// A sweep's progress along one axis.
struct AxisSweep {
  float at;
  float rest;
  int32_t tile;
  int32_t tiles;
  float side;
  bool mirrored = false;

  DROVES_INLINE float edge(int32_t number) const {
    return static_cast<float>(number) * (side / static_cast<float>(tiles));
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

  DROVES_INLINE void meet_wall(bool bounces) {
    rest = bounces ? -rest : 0;
    mirrored = mirrored != bounces;
  }

  /// Its coordinate, nudged back into its tile if rounding has left it outside.
  DROVES_INLINE float settled() const {
    const float found = tile_along(at, side, static_cast<float>(tiles));
    if (found == static_cast<float>(tile) && at >= 0 && at < side) return at + 0.0F;
    const float margin = side * 0x1p-21F;
    return at < 0.5F * (edge(tile) + edge(tile + 1)) ? edge(tile) + margin
                                                     : edge(tile + 1) - margin;
  }
};

DROVES_HD inline SweepResult sweep_by_tiles(const NavGrid& nav, Vec from, Vec by, bool bounces) {
  const Tile start = nav.tile_at(from);
  AxisSweep x{from.x, by.x, start.x, nav.columns, nav.width};
  AxisSweep y{from.y, by.y, start.y, nav.rows, nav.height};
  float gone = 0;
  for (int32_t turns = 4 * (nav.columns + nav.rows) + 64; turns > 0; --turns) {
    const bool across = x.share() <= y.share();
    const float share = across ? x.share() : y.share();
    gone += length({x.rest, y.rest}) * share;
    x.advance(share);
    y.advance(share);
    if (share == 1) break;
    AxisSweep& track = across ? x : y;
    if (nav.is_free(across ? Tile{x.next(), y.tile} : Tile{x.tile, y.next()})) {
      track.cross();
    } else {
      track.meet_wall(bounces);
    }
  }
  return {{x.settled(), y.settled()}, gone, x.mirrored, y.mirrored};
}

}  // namespace detail

/// Goes `distance` in a direction, a tile at a time, bouncing off walls or sliding along them.
/// `low` is the low part of `from`, and is dropped at a wall.
DROVES_INLINE SweepResult sweep(const NavGrid& nav, Vec from, Vec direction, float distance,
                                bool bounces, Vec low = {}) {
  distance = maths::min(distance, nav.width + nav.height) + 0.0F;
  const Vec by = direction * distance;
  const Tile start = nav.tile_at(from);
  const DoubleFloat x = extended::compensated_sum<float>({from.x, low.x}, {by.x});
  const DoubleFloat y = extended::compensated_sum<float>({from.y, low.y}, {by.y});
  const Vec to{x.high, y.high};
  if (to.x > 0 && to.x < nav.width && to.y > 0 && to.y < nav.height) {
    const Tile end = nav.tile_at(to);
    const int32_t room = nav.clearance(start);
    const auto near = [&](int32_t offset) { return offset < room && -offset < room; };
    if (near(end.x - start.x) && near(end.y - start.y))
      return {to, distance, false, false, {x.low, y.low}};
  }

  return detail::sweep_by_tiles(nav, from, by + low, bounces);
}

/// A straight stretch of a path.
struct Segment {
  Vec offset;
  Vec end;
  bool is_last = false;
};

/// The last result of `next_tile`, which is valid until the agent or its goal moves to another
/// tile. All zeros is an empty cache.
struct RouteCache {
  uint32_t from = 0;
  uint32_t to = 0;
  Tile ahead;
  uint32_t cost = 0;  ///< Of the whole route. It bounds the next search for the same goal.
};

/// The next segment of the path from one free position to another in the same region.
DROVES_INLINE Segment segment_towards(const NavGrid& nav, Vec from, Vec goal, RouteCache& cache) {
  if (nav.is_open()) return {nav.offset(from, goal), goal, true};
  const Tile here = nav.tile_at(from);
  const Tile there = nav.tile_at(goal);
  Tile tiles{there.x - here.x, there.y - here.y};
  Vec offset{goal.x - from.x, goal.y - from.y};
  const auto go_round = [](int32_t& apart, float& by, int32_t count, float side) {
    const int32_t sign = apart < 0 ? -1 : 1;
    if (2 * apart * sign <= count) return;
    apart -= sign * count;
    by -= static_cast<float>(sign) * side;
  };
  if (nav.wraps) {
    go_round(tiles.x, offset.x, nav.columns, nav.width);
    go_round(tiles.y, offset.y, nav.rows, nav.height);
  }
  if (here.x == there.x && here.y == there.y) return {offset, goal, true};
  if (cache.from != table::pack(here) || cache.to != table::pack(there)) {
    if (in_view(nav, here, tiles)) return {offset, goal, true};
    const Route route =
        route_between(nav, here, there, cache.to == table::pack(there) ? cache.cost : 0);
    cache = {table::pack(here), table::pack(there), next_tile(nav, here, route.first), route.cost};
  }

  const Tile ahead = cache.ahead;
  if (ahead.x == 0 && ahead.y == 0) return {{}, from, true};
  const Vec aim = nav.nearest_in(here + ahead, from);
  const Tile end = nav.folded(here + ahead);
  const Vec laps{static_cast<float>(end.x - here.x - ahead.x) * nav.tile_size.x,
                 static_cast<float>(end.y - here.y - ahead.y) * nav.tile_size.y};
  return {{aim.x - from.x, aim.y - from.y}, nav.nearest_in(end, aim + laps), false};
}

/// What a walker is to do on this tick.
struct MoveRequest {
  enum class Mode : uint32_t { Stay, To, Away, Wander };

  Mode mode = Mode::Stay;
  float speed = 0;
  float heading = 0;  ///< For `Wander`, once it has turned.
  Vec goal = {};
  float reach = 0;
  Vec low = {};  ///< The low part of the position that it starts from.
};

struct StepResult {
  Vec position;
  float heading = 0;
  float moved = 0;
  Vec intent = {};  ///< The first straight part of the step, for collision avoidance.
  Vec low = {};
};

/// Follows the path to the goal, or to the nearest free point, and stops half of `reach` short of
/// the goal.
DROVES_INLINE StepResult walk_to(const NavGrid& nav, Vec from, const MoveRequest& request,
                                 RouteCache& cache) {
  StepResult result{from, request.heading, 0, {}, request.low};
  if (nav.region(from) != nav.region(request.goal)) return result;
  const Vec free_tile = nav.nearest_free(request.goal);
  const float near = 0.5F * request.reach;
  const float margin = nav.is_free(nav.tile_at(request.goal))
                           ? near
                           : maths::max(near - length(nav.offset(free_tile, request.goal)), 0);
  Vec bearing;
  for (uint32_t segments = 0; segments < kSegmentsPerStep; ++segments) {
    if (length(nav.offset(result.position, request.goal)) <= near) break;
    const Segment segment = segment_towards(nav, result.position, free_tile, cache);
    const float distance = length(segment.offset);
    const float left = request.speed - result.moved;
    const float step = maths::min(left, distance - (segment.is_last ? margin : 0));
    if (!(step > 0)) break;
    const Vec direction{segment.offset.x / distance, segment.offset.y / distance};
    const bool whole = step >= distance;
    const SweepResult swept = whole
                                  ? SweepResult{segment.end}
                                  : sweep(nav, result.position, direction, step, false, result.low);
    result.position = swept.position;
    result.low = swept.low;
    result.moved += step;
    bearing = segment.offset;
    if (segments == 0)
      result.intent =
          direction * (segment.is_last ? step : maths::min(left, step + nav.tile_size.x));
    if (segment.is_last || !whole) break;
  }
  if (result.moved > 0) result.heading = maths::storable(maths::atan2(bearing.y, bearing.x));
  return result;
}

/// The step that an agent takes before collision avoidance.
DROVES_INLINE StepResult walk(const NavGrid& nav, Vec from, const MoveRequest& request,
                              RouteCache& cache) {
  if (request.mode == MoveRequest::Mode::Stay) return {from, request.heading, 0, {}, request.low};
  from = nav.nearest_free(from);
  if (request.mode == MoveRequest::Mode::To) return walk_to(nav, from, request, cache);

  const bool wanders = request.mode == MoveRequest::Mode::Wander;
  if (!wanders && request.speed <= 0) return {from, request.heading, 0, {}, request.low};
  const Vec offset = wanders ? Vec{} : nav.offset(request.goal, from);
  const float distance = length(offset);
  float heading = distance > 0 ? maths::atan2(offset.y, offset.x) : request.heading;
  const Vec direction = distance > 0 ? Vec{offset.x / distance, offset.y / distance}
                                     : Vec{maths::cos(heading), maths::sin(heading)};
  const SweepResult swept = sweep(nav, from, direction, request.speed, wanders, request.low);
  if (swept.mirrored_x) heading = (heading < 0 ? -maths::kPi : maths::kPi) - heading;
  if (swept.mirrored_y) heading = -heading;
  return {swept.position, maths::storable(heading), swept.length,
          direction * maths::min(request.speed, nav.width + nav.height), swept.low};
}

}  // namespace droves::pathfinding
