// One tick's step over ground that has walls, for a walker that is on a free tile.
#pragma once

#include "model/pathfinding/route.h"

namespace droves::pathfinding {

/// A step goes round at most this many bends. It decides results, so it can never change.
inline constexpr uint32_t kLegsPerStep = 64;

struct Swept {
  Vec place;
  float length = 0;
  bool mirrored_x = false;  ///< It bounced off an odd number of walls that run north to south.
  bool mirrored_y = false;
  Vec low = {};  ///< What rounding took off `place`: see model/extended.h.
};

namespace detail {

/// A sweep's progress along one axis.
struct Track {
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

  /// Where it is, with any rounding out of its tile undone.
  DROVES_INLINE float settled() const {
    const float found = tile_along(at, side, static_cast<float>(tiles));
    if (found == static_cast<float>(tile) && at >= 0 && at < side) return at + 0.0F;
    const float margin = side * 0x1p-21F;
    return at < 0.5F * (edge(tile) + edge(tile + 1)) ? edge(tile) + margin
                                                     : edge(tile + 1) - margin;
  }
};

DROVES_HD inline Swept sweep_by_tiles(const Ways& ways, Vec from, Vec by, bool bounces) {
  const Tile start = ways.tile_at(from);
  Track x{from.x, by.x, start.x, ways.columns, ways.width};
  Track y{from.y, by.y, start.y, ways.rows, ways.height};
  float gone = 0;
  for (int32_t turns = 4 * (ways.columns + ways.rows) + 64; turns > 0; --turns) {
    const bool across = x.share() <= y.share();
    const float share = across ? x.share() : y.share();
    gone += length({x.rest, y.rest}) * share;
    x.advance(share);
    y.advance(share);
    if (share == 1) break;
    Track& track = across ? x : y;
    if (ways.is_free(across ? Tile{x.next(), y.tile} : Tile{x.tile, y.next()})) {
      track.cross();
    } else {
      track.meet_wall(bounces);
    }
  }
  return {{x.settled(), y.settled()}, gone, x.mirrored, y.mirrored};
}

}  // namespace detail

/// Goes `distance` in a direction, a tile at a time, bouncing off walls or sliding along them.
/// `low` is what rounding took off `from`. It is dropped at a wall.
DROVES_INLINE Swept sweep(const Ways& ways, Vec from, Vec direction, float distance, bool bounces,
                          Vec low = {}) {
  distance = maths::min(distance, ways.width + ways.height) + 0.0F;
  const Vec by = direction * distance;
  const Tile start = ways.tile_at(from);
  const DoubleFloat x = extended::compensated_sum<float>({from.x, low.x}, {by.x});
  const DoubleFloat y = extended::compensated_sum<float>({from.y, low.y}, {by.y});
  const Vec to{x.high, y.high};
  if (to.x > 0 && to.x < ways.width && to.y > 0 && to.y < ways.height) {
    const Tile end = ways.tile_at(to);
    const int32_t room = ways.clearance(start);
    const auto near = [&](int32_t offset) { return offset < room && -offset < room; };
    if (near(end.x - start.x) && near(end.y - start.y))
      return {to, distance, false, false, {x.low, y.low}};
  }

  return detail::sweep_by_tiles(ways, from, by + low, bounces);
}

/// A straight stretch of a path.
struct Leg {
  Vec offset;
  Vec end;
  bool is_last = false;
};

/// The last answer of `next_tile`, which serves until the walker or its goal is on another tile.
/// Zeros hold none.
struct Memo {
  uint32_t from = 0;
  uint32_t to = 0;
  Tile ahead;
  uint32_t cost = 0;  ///< Of the whole route. It bounds the next search for the same goal.
};

/// From one free place towards another in its region.
DROVES_INLINE Leg leg_towards(const Ways& ways, Vec from, Vec goal, Memo& memo) {
  if (ways.is_open()) return {ways.offset(from, goal), goal, true};
  const Tile here = ways.tile_at(from);
  const Tile there = ways.tile_at(goal);
  Tile tiles{there.x - here.x, there.y - here.y};
  Vec offset{goal.x - from.x, goal.y - from.y};
  const auto go_round = [](int32_t& apart, float& by, int32_t count, float side) {
    const int32_t sign = apart < 0 ? -1 : 1;
    if (2 * apart * sign <= count) return;
    apart -= sign * count;
    by -= static_cast<float>(sign) * side;
  };
  if (ways.wraps) {
    go_round(tiles.x, offset.x, ways.columns, ways.width);
    go_round(tiles.y, offset.y, ways.rows, ways.height);
  }
  if (here.x == there.x && here.y == there.y) return {offset, goal, true};
  if (memo.from != table::pack(here) || memo.to != table::pack(there)) {
    if (in_view(ways, here, tiles)) return {offset, goal, true};
    const Route route =
        route_between(ways, here, there, memo.to == table::pack(there) ? memo.cost : 0);
    memo = {table::pack(here), table::pack(there), next_tile(ways, here, route.first), route.cost};
  }

  const Tile ahead = memo.ahead;
  if (ahead.x == 0 && ahead.y == 0) return {{}, from, true};
  const Vec aim = ways.nearest_in(here + ahead, from);
  const Tile end = ways.folded(here + ahead);
  const Vec laps{static_cast<float>(end.x - here.x - ahead.x) * ways.tile_size.x,
                 static_cast<float>(end.y - here.y - ahead.y) * ways.tile_size.y};
  return {{aim.x - from.x, aim.y - from.y}, ways.nearest_in(end, aim + laps), false};
}

/// What a walker is to do on this tick.
struct Errand {
  enum class Way : uint32_t { Stay, To, Away, Wander };

  Way way = Way::Stay;
  float speed = 0;
  float heading = 0;  ///< For `Wander`, once it has turned.
  Vec goal = {};
  float reach = 0;
  Vec low = {};  ///< Of the place that it sets out from.
};

struct Stride {
  Vec place;
  float heading = 0;
  float moved = 0;
  Vec intent = {};  ///< A straight step that would begin it.
  Vec low = {};
};

/// Follows the path to the goal, or to its shore, and stops half of `reach` short of the goal.
DROVES_INLINE Stride walk_to(const Ways& ways, Vec from, const Errand& errand, Memo& memo) {
  Stride stride{from, errand.heading, 0, {}, errand.low};
  if (ways.region(from) != ways.region(errand.goal)) return stride;
  const Vec shore = ways.ashore(errand.goal);
  const float near = 0.5F * errand.reach;
  const float margin = ways.is_free(ways.tile_at(errand.goal))
                           ? near
                           : maths::max(near - length(ways.offset(shore, errand.goal)), 0);
  Vec bearing;
  for (uint32_t legs = 0; legs < kLegsPerStep; ++legs) {
    if (length(ways.offset(stride.place, errand.goal)) <= near) break;
    const Leg leg = leg_towards(ways, stride.place, shore, memo);
    const float distance = length(leg.offset);
    const float left = errand.speed - stride.moved;
    const float step = maths::min(left, distance - (leg.is_last ? margin : 0));
    if (!(step > 0)) break;
    const Vec direction{leg.offset.x / distance, leg.offset.y / distance};
    const bool whole = step >= distance;
    const Swept swept =
        whole ? Swept{leg.end} : sweep(ways, stride.place, direction, step, false, stride.low);
    stride.place = swept.place;
    stride.low = swept.low;
    stride.moved += step;
    bearing = leg.offset;
    if (legs == 0)
      stride.intent = direction * (leg.is_last ? step : maths::min(left, step + ways.tile_size.x));
    if (leg.is_last || !whole) break;
  }
  if (stride.moved > 0) stride.heading = maths::storable(maths::atan2(bearing.y, bearing.x));
  return stride;
}

/// The step that a walker would take if it were alone.
DROVES_INLINE Stride walk(const Ways& ways, Vec from, const Errand& errand, Memo& memo) {
  if (errand.way == Errand::Way::Stay) return {from, errand.heading, 0, {}, errand.low};
  from = ways.ashore(from);
  if (errand.way == Errand::Way::To) return walk_to(ways, from, errand, memo);

  const bool wanders = errand.way == Errand::Way::Wander;
  if (!wanders && errand.speed <= 0) return {from, errand.heading, 0, {}, errand.low};
  const Vec offset = wanders ? Vec{} : ways.offset(errand.goal, from);
  const float distance = length(offset);
  float heading = distance > 0 ? maths::atan2(offset.y, offset.x) : errand.heading;
  const Vec direction = distance > 0 ? Vec{offset.x / distance, offset.y / distance}
                                     : Vec{maths::cos(heading), maths::sin(heading)};
  const Swept swept = sweep(ways, from, direction, errand.speed, wanders, errand.low);
  if (swept.mirrored_x) heading = (heading < 0 ? -maths::kPi : maths::kPi) - heading;
  if (swept.mirrored_y) heading = -heading;
  return {swept.place, maths::storable(heading), swept.length,
          direction * maths::min(errand.speed, ways.width + ways.height), swept.low};
}

}  // namespace droves::pathfinding
