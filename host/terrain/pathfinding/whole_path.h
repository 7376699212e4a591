// Traces an agent's whole path, for the viewer and the inspector to show.
#pragma once

#include <vector>

#include "model/pathfinding/walk.h"

namespace droves::pathfinding {

/// The waypoints from a position to a goal, or to the free tile nearest to it, with both ends.
/// Empty if there is no path. On a torus they run on past the edges. An agent looks ahead afresh on
/// each tile, so it may cut a bend a little finer.
inline std::vector<Vec> whole_path(const NavGrid& nav, Vec from, Vec goal) {
  constexpr size_t kMostBends = 20'000;
  if (nav.region(from) != nav.region(goal)) return {};
  Segment leg{{}, nav.nearest_free(from)};
  std::vector<Vec> bends = {leg.end};
  for (RouteCache memo; !leg.is_last && bends.size() < kMostBends;) {
    leg = segment_towards(nav, leg.end, nav.nearest_free(goal), memo);
    bends.push_back(bends.back() + leg.offset);
  }
  return bends;
}

}  // namespace droves::pathfinding
