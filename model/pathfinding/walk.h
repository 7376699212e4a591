// Path following: one tick's step over terrain that has walls or a pace. Both engines call `walk`.
#pragma once

#include "model/pathfinding/route.h"
#include "model/pathfinding/sweep.h"

namespace droves::pathfinding {

/// A step follows at most this many legs of a route. Changing it would change results.
inline constexpr uint32_t kLegsPerStep = 64;
/// On a map that changes, a walker checks the way ahead once in this many ticks.
inline constexpr uint32_t kTicksBetweenReviews = 8;

/// What a walker is to do on this tick.
struct MoveRequest {
  enum class Mode : uint32_t { Stay, To, Away, Wander };

  Mode mode = Mode::Stay;
  float speed = 0;    ///< At a pace of 1.
  float heading = 0;  ///< For `Wander`, once it has turned.
  Vec goal = {};
  float reach = 0;
  Vec low = {};  ///< The low part of the position that it starts from.
  float radius = 0;
  bool may_change = false;  ///< Its map.
  bool reviews = false;     ///< It is its turn to check the way ahead.
  float stop_short = -1;    ///< How far from the goal it stops. If negative, half of `reach`.
};

struct StepResult {
  Vec position;
  float heading = 0;
  float moved = 0;
  Vec intent = {};  ///< The first straight part of the step, for collision avoidance.
  Vec low = {};
  float spent = 0;           ///< Of its speed.
  bool is_deferred = false;  ///< It needs a plan, which it may not make. The rest means nothing.
};

/// Whether nothing opaque stands between a walker and its goal.
DROVES_INLINE bool is_unobstructed(const NavGrid& nav, Vec walker, Vec goal) {
  return nav.is_open() || has_line_of_reach(nav.words(), nav.spot_at(walker), nav.spot_at(goal));
}

namespace detail {

DROVES_INLINE Vec position_of_bend(const NavGrid& nav, uint32_t bend) {
  const Tile halves = unpack(bend);
  return {maths::min(0.5F * static_cast<float>(halves.x) * nav.tile_size().x, nav.width),
          maths::min(0.5F * static_cast<float>(halves.y) * nav.tile_size().y, nav.height)};
}

/// On a torus, this goes the way that `line_cost` does.
DROVES_INLINE Vec leg_between(const NavGrid& nav, Vec from, Vec to) {
  if (!nav.wraps || nav.is_open()) return nav.offset(from, to);
  const Tile start = nav.tile_at(from);
  const Tile end = nav.tile_at(to);
  const Tile lap = start + nav.offset(start, end) + end * -1;
  const auto with_lap = [](float by, int32_t tiles, float side) {
    return tiles == 0 ? by : (tiles < 0 ? by - side : by + side);
  };
  return {with_lap(to.x - from.x, lap.x, nav.width), with_lap(to.y - from.y, lap.y, nav.height)};
}

/// Sums up the walls of the sectors round one, and of up to three more towards a goal. The top 18
/// bits of the result name that sector, as do those of `anchor`.
DROVES_CALLED uint32_t checksum_round(const uint32_t* words, uint32_t anchor, Tile goal) {
  constexpr int32_t kSide = table::kSectorSide;
  const NavGrid nav(words);
  const Tile first =
      Tile{static_cast<int32_t>(anchor >> 14U & 0x1ffU), static_cast<int32_t>(anchor >> 23U)} *
      kSide;
  const Tile by = nav.offset(first, {goal.x & -kSide, goal.y & -kSide});
  const auto low = [](int32_t offset) { return larger(smaller(offset, 0), -3 * kSide) - kSide; };
  uint32_t sum = 0;
  for (int32_t y = low(by.y); y <= -low(-by.y); y += kSide) {
    for (int32_t x = low(by.x); x <= -low(-by.x); x += kSide) {
      const Tile tile = nav.folded(first + Tile{x, y});
      if (nav.holds(tile)) sum += nav.sector(nav.sector_of(tile)).checksum();
    }
  }
  return anchor >> 14U << 14U | sum >> 18U;
}

DROVES_INLINE uint32_t anchor_at(Tile tile) {
  return static_cast<uint32_t>(tile.y / table::kSectorSide << 9 | tile.x / table::kSectorSide)
         << 14U;
}

/// Drops a route if the map has changed where the walker last looked, or if a wall now crosses its
/// leg.
DROVES_CALLED void review_route(const uint32_t* words, Vec from, Vec goal, Route& route) {
  const NavGrid nav(words);
  const uint32_t anchor = anchor_at(nav.tile_at(from));
  const bool has_changed =
      checksum_round(words, route.checksum, unpack(route.goal)) != route.checksum;
  if (!has_changed && (anchor ^ route.checksum) >> 14U == 0) return;
  route.checksum = checksum_round(words, anchor, unpack(route.goal));
  const Vec aim = route.bends[0] != 0 ? position_of_bend(nav, route.bends[0]) : goal;
  if (has_changed ||
      !maths::is_finite(line_cost(words, place_at(nav, from), place_at(nav, aim), 0)))
    route.goal &= ~Route::kIsSet;
}

/// Follows a route to a free position in the walker's own region.
class Follower {
 public:
  DROVES_INLINE Follower(const NavGrid& nav, const Maps& maps, const MoveRequest& request,
                         Route& route, Vec end)
      : nav_(nav), maps_(maps), request_(request), route_(route), end_(end) {}

  /// Keeps as much of the route as still serves.
  DROVES_INLINE void resume(Vec from) const {
    if (nav_.is_open()) return;
    const Tile here = nav_.tile_at(from);
    const Tile there = nav_.tile_at(end_);
    const int32_t drift = chebyshev(nav_.offset(unpack(route_.goal), there));
    const auto strayed = static_cast<float>(chebyshev(nav_.offset(unpack(route_.last), here)) - 1);
    if ((route_.goal & Route::kEscapes) != 0 || 4 * drift > chebyshev(nav_.offset(here, there)) ||
        strayed * nav_.tile_size().x > 2 * request_.speed)
      route_.goal &= ~Route::kIsSet;
    if (drift != 0) route_.goal &= ~Route::kArrives;
    if (request_.reviews && (route_.goal & Route::kIsSet) != 0)
      review_route(maps_.ground, from, end_, route_);
  }

  /// The next point to go to. It is the end if the route has no bend. Its x is negative if that
  /// would take a plan, and it may not make one.
  template <bool kPlans = true>
  DROVES_INLINE Vec aim_from(Vec from) const {
    if (nav_.is_open()) return end_;
    const bool is_fresh = (route_.goal & Route::kIsSet) == 0;
    if (is_fresh) {
      route_ = {.goal = route_.goal & ~Route::kArrives, .checksum = route_.checksum};
    } else if (route_.bends[0] != 0 && is_done_with_bend(from)) {
      pop_front(route_.bends);
    }
    if (route_.bends[0] == 0 && (route_.goal & Route::kArrives) == 0) {
      if (!kPlans) return {-1, -1};
      plan_route(maps_, from, {end_, request_.goal, request_.reach, request_.radius}, route_);
      if (is_fresh && request_.may_change && route_.bends[0] != 0)
        route_.checksum =
            checksum_round(maps_.ground, anchor_at(nav_.tile_at(from)), unpack(route_.goal));
    }
    return route_.bends[0] != 0 ? position_of_bend(nav_, route_.bends[0]) : end_;
  }

 private:
  /// A crowd may carry a walker past a bend, or stand on it, so it need not be touched.
  DROVES_INLINE bool is_done_with_bend(Vec from) const {
    const float tile = nav_.tile_size().x;
    const Vec bend = position_of_bend(nav_, route_.bends[0]);
    const Vec rest = nav_.offset(from, bend);
    const auto is_within = [&](float range) { return dot(rest, rest) <= range * range; };
    if ((route_.bends[0] & Route::kIsRough) != 0) return is_within(Route::kRoughTiles * tile);
    if (route_.bends[1] == 0 && (route_.goal & Route::kArrives) == 0)
      return request_.radius > 0 && is_within(0.5F * tile + request_.radius);
    if (request_.radius <= 0) return false;
    const Vec after = route_.bends[1] != 0 ? position_of_bend(nav_, route_.bends[1]) : end_;
    return (is_within(2 * (tile + request_.radius)) || dot(rest, nav_.offset(bend, after)) < 0) &&
           can_cut(maps_.paths, from, bend, after, request_.radius);
  }

  const NavGrid& nav_;
  const Maps& maps_;
  const MoveRequest& request_;
  Route& route_;
  Vec end_;
};

/// Where a walker goes in order to act on a goal. Its x is negative if there is nowhere.
DROVES_INLINE Vec end_for(const NavGrid& nav, Vec from, Vec goal, float reach) {
  if (nav.is_open()) return goal;
  const Tile own = nav.tile_at(from);
  if (far_goal(nav, goal, reach).is_in_reach_from(nav, own) &&
      !maths::is_finite(line_cost(nav.words(), place_at(nav, from), place_at(nav, goal), 0)))
    return point_in(nav, own, goal);
  const uint32_t region = nav.region(own);
  if (region != 0 && nav.region(nav.tile_at(goal)) == region) return goal;
  const NearestTile bank =
      standpoint(nav, nav.spot_at(goal), reach_in_spots(nav, reach), TileFilter::kInRegion, region);
  return bank.is_found() ? point_in(nav, bank, goal) : Vec{-1, -1};
}

/// A straight part of a step.
struct Leg {
  Vec aim;
  Vec offset;   ///< To `aim`.
  float spare;  ///< It ends so far short of `aim`.
  bool is_last;
};

enum class LegEnd : uint8_t { Reached, OutOfSpeed, Wall };

/// Adds as much of a leg to a step as its speed allows.
DROVES_INLINE LegEnd take_leg(const NavGrid& nav, const Leg& leg, float speed, StepResult& step,
                              Vec& bearing) {
  const float distance = length(leg.offset);
  const float wanted = distance - leg.spare;
  if (!(wanted > 0)) return LegEnd::Reached;
  const float left = speed - step.spent;
  const Vec direction{leg.offset.x / distance, leg.offset.y / distance};
  const SweepResult swept =
      sweep(nav, step.position, direction, wanted, AtWall::Stop, step.low, left);
  const bool is_there = swept.length >= wanted * (1 - 0x1p-16F);
  const bool lands = is_there && wanted == distance;
  // A bend is no reason for others to expect the walker to slow down.
  if (step.moved == 0)
    step.intent = direction * (leg.is_last || swept.spent <= 0
                                   ? swept.length
                                   : maths::min(swept.length * left / swept.spent,
                                                swept.length + nav.tile_size().x));
  step.position = lands ? leg.aim : swept.position;
  step.low = lands ? Vec{} : swept.low;
  step.moved += swept.length;
  step.spent = swept.spent < left ? step.spent + swept.spent : speed;
  bearing = leg.offset;
  if (is_there) return LegEnd::Reached;
  return swept.met_x || swept.met_y ? LegEnd::Wall : LegEnd::OutOfSpeed;
}

/// Follows the route, and stops short of the goal if no wall is between them.
template <bool kPlans>
DROVES_INLINE StepResult walk_to(const NavGrid& nav, const Maps& maps, Vec from,
                                 const MoveRequest& request, Route& route) {
  StepResult result{from, request.heading, 0, {}, request.low};
  const float gap = length(nav.offset(from, request.goal));
  const float wanted = request.stop_short < 0 ? 0.5F * request.reach : request.stop_short;
  const float short_by =
      gap <= request.reach && !is_unobstructed(nav, from, request.goal) ? 0 : wanted;
  if (gap <= short_by) return result;
  const Vec end = end_for(nav, from, request.goal, request.reach);
  if (end.x < 0) return result;
  const Follower follower(nav, maps, request, route, end);
  follower.resume(from);
  Vec bearing;
  for (uint32_t legs = 0, bumps = 0;
       legs < kLegsPerStep && bumps < 2 && result.spent < request.speed; ++legs) {
    const Vec aim = follower.aim_from<kPlans>(result.position);
    if (!kPlans && aim.x < 0) return {.position = from, .is_deferred = true};
    const bool is_last = route.bends[0] == 0;
    const float spare =
        is_last ? maths::max(short_by - length(nav.offset(end, request.goal)), 0) : 0;
    const LegEnd ending =
        take_leg(nav, {aim, leg_between(nav, result.position, aim), spare, is_last}, request.speed,
                 result, bearing);
    if (ending == LegEnd::Wall) {
      route.goal &= ~Route::kIsSet;
      ++bumps;
    }
    if (ending != LegEnd::Reached) continue;
    if (is_last) break;
    pop_front(route.bends);
    if (length(nav.offset(result.position, request.goal)) <= short_by &&
        is_unobstructed(nav, result.position, request.goal))
      break;
  }
  if (!nav.is_open()) route.last = pack(nav.tile_at(result.position));
  if (result.moved > 0) result.heading = maths::storable(maths::atan2(bearing.y, bearing.x));
  return result;
}

/// For one that is cornered: the nearest bend along a wall that is further from the threat, or else
/// 0.
DROVES_CALLED uint32_t find_escape(const uint32_t* words, Vec from, Vec threat) {
  const NavGrid nav(words);
  const float least = length(nav.offset(threat, from)) + 2 * nav.tile_size().x;
  int32_t shortest = 32;
  uint32_t escape = 0;
  for (uint32_t way = 0; way < 4; ++way) {
    Tile tile = nav.tile_at(from);
    for (int32_t i = 0; i < shortest && nav.is_free(tile + straight(way)); ++i) {
      tile = nav.folded(tile + straight(way));
      if (length(nav.offset(threat, nav.middle(tile))) <= least) continue;
      shortest = i;
      escape = bend_at(nav, tile);
    }
  }
  return escape;
}

/// Forgets a way out of a corner once it has been taken, or if the walker has been elsewhere since.
DROVES_INLINE bool is_escaping(const NavGrid& nav, Vec from, float speed, Route& route) {
  if (nav.is_open() || (route.goal & Route::kEscapes) == 0) return false;
  const float left = length(nav.offset(from, position_of_bend(nav, route.bends[0])));
  if (left <= maths::max(speed, nav.tile_size().x) ||
      chebyshev(nav.offset(unpack(route.last), nav.tile_at(from))) > 1)
    route = {};
  return route.goal != 0;
}

/// One that flees runs along a wall, and out of a corner. One that wanders bounces.
DROVES_INLINE StepResult flee_or_wander(const NavGrid& nav, Vec from, const MoveRequest& request,
                                        Route& route) {
  const bool wanders = request.mode == MoveRequest::Mode::Wander;
  if (!wanders && request.speed <= 0) return {from, request.heading, 0, {}, request.low};
  const bool escapes = !wanders && is_escaping(nav, from, request.speed, route);
  const Vec offset = wanders ? Vec{}
                             : (escapes ? nav.offset(from, position_of_bend(nav, route.bends[0]))
                                        : nav.offset(request.goal, from));
  const float distance = length(offset);
  float heading = distance > 0 ? maths::atan2(offset.y, offset.x) : request.heading;
  const Vec direction = distance > 0 ? Vec{offset.x / distance, offset.y / distance}
                                     : Vec{maths::cos(heading), maths::sin(heading)};
  const SweepResult swept =
      sweep(nav, from, direction, maths::infinity(), wanders ? AtWall::Bounce : AtWall::Follow,
            request.low, request.speed);
  Vec intent = direction * swept.length;
  if (wanders) {
    if (swept.met_x) heading = (heading < 0 ? -maths::kPi : maths::kPi) - heading;
    if (swept.met_y) heading = -heading;
  } else if (swept.met_x || swept.met_y) {
    intent = nav.offset(from, swept.position);
    if (swept.met_x && swept.met_y && !nav.is_open()) {
      const uint32_t escape = find_escape(nav.words(), swept.position, request.goal);
      route = {.goal = escape != 0 ? Route::kEscapes : 0, .bends = {escape}};
    }
  }
  if (!wanders && (route.goal & Route::kEscapes) != 0)
    route.last = pack(nav.tile_at(swept.position));
  return {swept.position, maths::storable(heading), swept.length, intent, swept.low, swept.spent};
}

/// A wide body that is in a tight spot goes to where it fits before it flees or wanders.
DROVES_INLINE StepResult leave_tight_spot(const NavGrid& nav, Vec from, Vec to,
                                          const MoveRequest& request) {
  const Vec by = nav.offset(from, to);
  const float distance = maths::max(length(by), 0x1p-100F);
  const Vec direction{by.x / distance, by.y / distance};
  const SweepResult swept =
      sweep(nav, from, direction, distance, AtWall::Slide, request.low, request.speed);
  return {swept.position,           request.heading, swept.length,
          direction * swept.length, swept.low,       swept.spent};
}

}  // namespace detail

/// The step that an agent takes before collision avoidance. `nav` is the grid of `maps.ground`.
template <bool kPlans = true>
DROVES_INLINE StepResult walk(const NavGrid& nav, const Maps& maps, Vec from,
                              const MoveRequest& request, Route& route) {
  if (request.mode == MoveRequest::Mode::Stay) return {from, request.heading, 0, {}, request.low};
  from = nearest_free(nav, from);
  if (request.mode == MoveRequest::Mode::To)
    return detail::walk_to<kPlans>(nav, maps, from, request, route);
  NavGrid grid = nav;
  if (maps.paths != maps.ground) {
    const NavGrid wide(maps.paths);
    const NearestTile fit = nearest_fit(wide, from);
    if (fit.squared > 0)
      return detail::leave_tight_spot(nav, from, point_in(wide, fit, from), request);
    if (fit.is_found()) grid = wide;
  }
  return detail::flee_or_wander(grid, from, request, route);
}

}  // namespace droves::pathfinding
