// Pathfinding on the tile grid: finds the next tile to head for, from the start, the goal and the
// `NavGrid` alone. It combines jump point search with hub labels.
//
// Some shortest path begins with a diagonal run and then a straight one, which ends at the goal or
// at a jump point. The rays list the few jump points round the start and round the goal, and the
// hub labels give the cost between them. The answer is a tile on a shortest path that is in line of
// sight, so each tile that an agent enters is nearer its goal than the last.
#pragma once

#include "model/pathfinding/nav_grid.h"

namespace droves::pathfinding {

inline constexpr uint32_t kNoPath = 0x7fffffffU;

/// Line of sight: whether every line from a point of one tile to a point of the tile at `offset` is
/// free.
DROVES_HD inline bool in_view(const NavGrid& nav, Tile from, Tile offset) {
  const Tile along{offset.x < 0 ? -1 : 1, 0};
  const Tile down{0, offset.y < 0 ? -1 : 1};
  const int32_t wide = offset.x * along.x;
  const int32_t tall = offset.y * down.y;
  const bool steep = tall > wide;
  const int32_t run = steep ? tall : wide;
  const int32_t rise = steep ? wide : tall;
  // If the clearances of the two ends cover the run, they cover every line.
  const int32_t first_room = nav.clearance(from);
  if (run < first_room || run + 2 < first_room + nav.clearance(from + offset)) return true;
  const Tile ahead = steep ? down : along;
  const Tile aside = steep ? along : down;
  for (int32_t i = 0; i <= run;) {
    // The lines stay within two tiles of the middle one, so a large clearance allows a jump ahead.
    const int32_t room = nav.clearance(from + ahead * i + aside * (rise * i / run));
    if (room > 2) {
      i += room - 2;
      continue;
    }
    const int32_t last = (rise * (i < run ? i + 1 : run) + run - 1) / run;
    for (int32_t j = rise * (i > 0 ? i - 1 : 0) / run; j <= last; ++j) {
      if (!nav.is_free(from + ahead * i + aside * j)) return false;
    }
    ++i;
  }
  return true;
}

/// Some diagonal moves, and then some in one of the two straight directions beside that diagonal.
struct OctilePath {
  uint32_t diagonal_direction = 0;
  uint32_t straight_direction = 0;
  int32_t diagonals = 0;
  int32_t straights = 0;

  DROVES_INLINE Tile offset() const {
    return diagonal(diagonal_direction) * diagonals + straight(straight_direction) * straights;
  }
  DROVES_INLINE uint32_t cost() const {
    return kDiagonalCost * static_cast<uint32_t>(diagonals) +
           kStraightCost * static_cast<uint32_t>(straights);
  }
  DROVES_INLINE bool comes_before(const OctilePath& other) const {
    if (cost() != other.cost()) return cost() > other.cost();
    if (diagonal_direction != other.diagonal_direction)
      return diagonal_direction < other.diagonal_direction;
    return straight_direction != other.straight_direction
               ? straight_direction < other.straight_direction
               : diagonals < other.diagonals;
  }
};

/// The octile distance, which is a lower bound on the cost of a path.
DROVES_INLINE uint32_t least_cost(const NavGrid& nav, Tile from, Tile to) {
  const auto apart = [&](int32_t offset, int32_t side) {
    const int32_t size = offset < 0 ? -offset : offset;
    return static_cast<uint32_t>(nav.wraps && side - size < size ? side - size : size);
  };
  const uint32_t wide = apart(to.x - from.x, nav.columns);
  const uint32_t tall = apart(to.y - from.y, nav.rows);
  const uint32_t diagonals = wide < tall ? wide : tall;
  return kDiagonalCost * diagonals + kStraightCost * (wide + tall - 2 * diagonals);
}

/// Iterates over the jump points that can be reached from a tile: `for (JumpPoints p(...);
/// p.next(most);)`. It abandons a diagonal once no path along it could reach `aim` at a cost of
/// `most`.
class JumpPoints {
 public:
  DROVES_INLINE JumpPoints(const NavGrid& nav, Tile from, Tile aim)
      : nav_(nav), from_(from), aim_(aim), turn_(from), longest_(nav.longest_ray()) {
    // The diagonal towards the aim comes first, since it soonest lowers the bound.
    leg.diagonal_direction =
        aim.y >= from.y ? (aim.x >= from.x ? 0 : 1) : (aim.x >= from.x ? 3 : 2);
  }

  DROVES_INLINE bool next(uint32_t most) {
    while (diagonals_left_ > 0) {
      // From the first tile each diagonal tries one straight direction, so that none is tried
      // twice.
      if (tried_ < (leg.diagonals == 0 ? 1U : 2U)) {
        leg.straight_direction = leg.diagonal_direction + tried_++;
        const Ray ray = nav_.straight_ray(turn_, leg.straight_direction);
        if (!ray.stops) continue;
        leg.straights = ray.length;
        corner = nav_.folded(from_ + leg.offset());
        return true;
      }
      const Ray ray = nav_.diagonal_ray(turn_, leg.diagonal_direction);
      leg.diagonals += ray.length;
      turn_ = nav_.folded(from_ + diagonal(leg.diagonal_direction) * leg.diagonals);
      tried_ = 0;
      const uint32_t spent = kDiagonalCost * static_cast<uint32_t>(leg.diagonals);
      if (ray.stops && leg.diagonals <= longest_ && spent + least_cost(nav_, turn_, aim_) <= most)
        continue;
      leg.diagonals = 0;
      leg.diagonal_direction = (leg.diagonal_direction + 1) % 4;
      turn_ = from_;
      --diagonals_left_;
    }
    return false;
  }

  OctilePath leg;
  Tile corner;

 private:
  const NavGrid& nav_;
  Tile from_;
  Tile aim_;
  Tile turn_;
  int32_t longest_;
  uint32_t diagonals_left_ = 4;
  uint32_t tried_ = 0;
};

/// The cheapest of the first legs offered so far. Ties go to the longest leg, then by its
/// directions, and then to the one that turns first.
struct Route {
  OctilePath first;
  uint32_t cost = kNoPath;

  DROVES_INLINE void offer(const OctilePath& leg, uint32_t rest) {
    const uint32_t total = leg.cost() + rest;
    if (total > cost || (total == cost && !leg.comes_before(first))) return;
    first = leg;
    cost = total;
  }
};

DROVES_HD inline bool diagonal_is_free(const NavGrid& nav, Tile from, uint32_t direction,
                                       int32_t moves) {
  while (moves > 0) {
    const Ray ray = nav.diagonal_ray(from, direction);
    if (ray.length >= moves) break;
    if (!ray.stops) return false;
    moves -= ray.length;
    from = nav.folded(from + diagonal(direction) * ray.length);
  }
  return true;
}

/// How many moves in one direction cover an offset. Negative if none can.
DROVES_INLINE int32_t moves_for(const NavGrid& nav, int32_t offset, int32_t side) {
  return nav.wraps ? within(offset, side) : offset;
}

/// Offers the unblocked octile paths that have these directions and cover `moves` on each axis.
DROVES_INLINE void offer_octile_paths(const NavGrid& nav, Tile from, OctilePath leg, Tile moves,
                                      Route& route) {
  const bool level = straight(leg.straight_direction).y == 0;
  const int32_t along = level ? moves.x : moves.y;
  // On a torus the diagonal may go round any number of times.
  for (leg.diagonals = level ? moves.y : moves.x; leg.diagonals <= nav.longest_ray();
       leg.diagonals += level ? nav.rows : nav.columns) {
    leg.straights = moves_for(nav, along - leg.diagonals, level ? nav.columns : nav.rows);
    if (leg.straights < 0 || !diagonal_is_free(nav, from, leg.diagonal_direction, leg.diagonals))
      return;
    const Tile turn = nav.folded(from + diagonal(leg.diagonal_direction) * leg.diagonals);
    if (leg.straights <= nav.straight_ray(turn, leg.straight_direction).length) route.offer(leg, 0);
    if (!nav.wraps) return;
  }
}

/// The cheapest single octile path between two tiles whose straight part passes no jump point.
DROVES_HD inline Route direct_route(const NavGrid& nav, Tile from, Tile to) {
  Route route;
  for (uint32_t direction = 0; direction < 4; ++direction) {
    const Tile moves{moves_for(nav, (to.x - from.x) * diagonal(direction).x, nav.columns),
                     moves_for(nav, (to.y - from.y) * diagonal(direction).y, nav.rows)};
    if (moves.x < 0 || moves.y < 0) continue;
    for (uint32_t then = direction; then <= direction + 1; ++then)
      offer_octile_paths(nav, from, {direction, then}, moves, route);
  }
  return route;
}

/// A map from hubs to their least known cost to the goal. Call `clear` first. The first hubs are in
/// most labels, so each has its own slot, and the others share a hash table.
// NOLINTNEXTLINE(*-member-init)
class HubCosts {
 public:
  DROVES_INLINE void clear() {
    for (uint32_t& cost : costs_) cost = kNoPath;
    hashed_ = 0;
  }
  DROVES_INLINE bool is_full() const { return hashed_ >= kSlots / 2; }

  DROVES_INLINE void lower(uint32_t hub, uint32_t cost) {
    const uint32_t at = slot_of(hub);
    if (hub >= kFirst) {
      hashed_ += costs_[at] == kNoPath ? 1 : 0;
      hubs_[at - kFirst] = hub;
    }
    costs_[at] = cost < costs_[at] ? cost : costs_[at];
  }

  /// From a corner with this label to the goal, by way of those hubs that are within `most`.
  DROVES_INLINE uint32_t cost_from(const uint32_t* label, uint32_t most) const {
    uint32_t least = kNoPath;
    for (uint32_t i = 0; i < label[0] && label[2 * i + 2] <= most; ++i) {
      const uint32_t cost = costs_[slot_of(label[2 * i + 1])] + label[2 * i + 2];
      least = cost < least ? cost : least;
    }
    return least;
  }

 private:
  static constexpr uint32_t kFirst = 512;
  static constexpr uint32_t kSlots = 256;

  DROVES_INLINE uint32_t slot_of(uint32_t hub) const {
    if (hub < kFirst) return hub;
    uint32_t slot = hub * 0x9e3779b9U / (0xffffffffU / kSlots + 1);
    while (costs_[kFirst + slot] != kNoPath && hubs_[slot] != hub) slot = (slot + 1) % kSlots;
    return kFirst + slot;
  }

  uint32_t costs_[kFirst + kSlots];
  uint32_t hubs_[kSlots];
  uint32_t hashed_ = 0;
};

/// Finds the route between two tiles by way of the jump points round each.
class RouteFinder {
 public:
  DROVES_INLINE RouteFinder(const NavGrid& nav, Tile from, Tile to, const Route& direct)
      : route(direct), nav_(nav), from_(from), to_(to) {}

  /// Finds the cheapest path if it costs no more than `most`.
  DROVES_HD void look_within(uint32_t most) {
    most_ = most < route.cost ? most : route.cost;
    hubs_.clear();
    for (JumpPoints far(nav_, to_, from_); far.next(most_);) {
      const uint32_t last_leg = far.leg.cost();
      if (last_leg + least_cost(nav_, from_, far.corner) > most_) continue;
      const uint32_t* label = nav_.label(far.corner);
      for (uint32_t i = 0; i < label[0] && last_leg + label[2 * i + 2] <= most_; ++i) {
        // The hubs are taken in batches that fit the table. One batch is nearly always enough.
        if (hubs_.is_full()) {
          try_jump_points(false);
          hubs_.clear();
        }
        hubs_.lower(label[2 * i + 1], last_leg + label[2 * i + 2]);
      }
    }
    try_jump_points(true);
  }

  Route route;

 private:
  DROVES_HD void try_jump_points(bool directly_too) {
    for (JumpPoints near(nav_, from_, to_); near.next(most_);) {
      const uint32_t first_leg = near.leg.cost();
      const uint32_t least = least_cost(nav_, near.corner, to_);
      if (first_leg + least > most_) continue;
      uint32_t rest = hubs_.cost_from(nav_.label(near.corner), most_ - first_leg);
      if (directly_too && least < rest) {
        const uint32_t direct = direct_route(nav_, to_, near.corner).cost;
        rest = direct < rest ? direct : rest;
      }
      if (first_leg + rest > most_) continue;
      route.offer(near.leg, rest);
      most_ = route.cost;
    }
  }

  const NavGrid& nav_;
  Tile from_;
  Tile to_;
  uint32_t most_ = 0;
  HubCosts hubs_;
};

/// The entry point of the search: a shortest path between two free tiles. The choice among equal
/// paths depends neither on the labels nor on `guess`, which saves time if it is a little above the
/// true cost.
DROVES_HD inline Route route_between(const NavGrid& nav, Tile from, Tile to, uint32_t guess = 0) {
  const Route direct = direct_route(nav, from, to);
  const uint32_t least = least_cost(nav, from, to);
  if (direct.cost == least) return direct;
  RouteFinder finder(nav, from, to, direct);
  if (guess >= least && guess < kNoPath) {
    finder.look_within(guess);
    if (finder.route.cost <= guess) return finder.route;
  }
  // Most detours are short, and are found without a look at anything far off.
  for (uint32_t detour = least / 16 + 12 * kStraightCost; detour < 200 * kStraightCost;
       detour *= 2) {
    finder.look_within(least + detour);
    if (finder.route.cost <= least + detour) return finder.route;
  }
  finder.look_within(kNoPath - 1);
  return finder.route;
}

/// The offset of the tile to head for, on a route's first leg; none if there is no path.
DROVES_HD inline Tile next_tile(const NavGrid& nav, Tile from, OctilePath leg) {
  if (leg.diagonals == 0 || in_view(nav, from, leg.offset())) return leg.offset();
  // The end of the diagonal is always in view. Look for how far beyond it one can cut across.
  int32_t seen = 0;
  int32_t hidden = leg.straights;
  for (int tries = 0; tries < 4 && hidden - seen > 1; ++tries) {
    leg.straights = (seen + hidden) / 2;
    (in_view(nav, from, leg.offset()) ? seen : hidden) = leg.straights;
  }
  leg.straights = seen;
  return leg.offset();
}

}  // namespace droves::pathfinding
