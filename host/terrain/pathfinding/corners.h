// The corners of a map, joined so that the cheapest path between any two runs along the joins.
#pragma once

#include "host/terrain/pathfinding/floor_plan.h"

namespace droves::pathfinding {

struct Join {
  uint32_t corner = 0;
  uint32_t cost = 0;
};

struct Corners {
  std::vector<uint32_t> tiles;   ///< By corner, ascending.
  std::vector<uint32_t> firsts;  ///< Where each corner's joins begin, and lastly where they end.
  std::vector<Join> joins;

  std::span<const Join> joins_of(uint32_t corner) const {
    return std::span(joins).subspan(firsts[corner], firsts[corner + 1] - firsts[corner]);
  }
};

Corners find_corners(const FloorPlan& plan);

}  // namespace droves::pathfinding
