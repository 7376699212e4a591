// Maps to walk on, and plain Dijkstra to judge the walks by.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "model/pathfinding/nav_grid.h"

namespace droves::pathfinding {

struct Map {
  Map(int width, int height, bool wrapping, const std::function<bool(int, int)>& is_blocked);

  bool is_free(int x, int y) const;
  size_t number(Tile tile) const { return static_cast<uint32_t>(tile.y * columns + tile.x); }
  /// The least time from the middle of each tile to the middle of this one, or infinity. A move
  /// goes to one of eight neighbours, and a diagonal one cuts no corner.
  std::vector<double> distances_to(Tile goal) const;

  int columns;
  int rows;
  bool wraps;
  std::vector<float> blocked;
  std::vector<float> pace;  ///< Empty if it is 1 everywhere.
};

/// Passages one tile wide, with one way between any two. `side` is odd.
Map maze(int side, uint32_t seed);

}  // namespace droves::pathfinding
