// An occupancy grid, which says which tiles are free. It is padded, so tests of neighbours need no
// bounds checks.
#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "model/pathfinding/nav_grid.h"

namespace droves::pathfinding {

class OccupancyGrid {
 public:
  /// `blocked` has a byte for each tile, row by row.
  OccupancyGrid(uint32_t column_count, uint32_t row_count, bool wrapping,
                std::span<const uint8_t> blocked)
      : columns(static_cast<int32_t>(column_count)),
        rows(static_cast<int32_t>(row_count)),
        wraps(wrapping),
        free_(size_t{column_count + 2} * (row_count + 2)) {
    const int32_t rim = wraps ? 1 : 0;
    for (int32_t y = -rim; y < rows + rim; ++y) {
      for (int32_t x = -rim; x < columns + rim; ++x)
        free_[padded({x, y})] = blocked[number({x, y})] == 0 ? 1 : 0;
    }
  }

  size_t tiles() const { return static_cast<size_t>(columns) * static_cast<size_t>(rows); }
  Tile tile(uint32_t number) const {
    return {static_cast<int32_t>(number) % columns, static_cast<int32_t>(number) / columns};
  }

  // These take a tile that is on the map, or just beyond an edge.
  bool is_free(Tile tile) const { return free_[padded(tile)] != 0; }
  bool exists(Tile tile) const {
    return wraps || (tile.x >= 0 && tile.x < columns && tile.y >= 0 && tile.y < rows);
  }
  Tile folded(Tile tile) const {
    return {tile.x < 0 ? columns - 1 : (tile.x == columns ? 0 : tile.x),
            tile.y < 0 ? rows - 1 : (tile.y == rows ? 0 : tile.y)};
  }
  uint32_t number(Tile tile) const {
    tile = folded(tile);
    return static_cast<uint32_t>(tile.y * columns + tile.x);
  }

  /// For a move to any of the eight tiles round a free one.
  bool can_move(Tile from, Tile by) const {
    return is_free(from + by) && is_free({from.x + by.x, from.y}) &&
           is_free({from.x, from.y + by.y});
  }

  /// A free ray round a torus meets itself after this many moves, or is cut there.
  int32_t longest_ray() const {
    return wraps ? std::min<int32_t>(std::lcm(columns, rows), table::kRayLength)
                 : std::max(columns, rows);
  }

  /// Casts a ray from every free tile. Each comes packed as in the table. `stops_at(from, next)`
  /// says whether one that makes this move ends with it.
  template <class StopsAt>
  std::vector<uint16_t> cast_rays(Tile by, StopsAt stops_at) const {
    const auto longest = static_cast<uint32_t>(longest_ray());
    std::vector<uint16_t> rays(tiles(), static_cast<uint16_t>(longest));
    const auto cast = [&](Tile from) -> uint32_t {
      if (!can_move(from, by)) return 0;
      if (stops_at(from, from + by)) return table::kRayStops | 1U;
      const uint32_t rest = rays[number(from + by)];
      return (rest & table::kRayLength) < longest ? rest + 1 : longest;
    };
    // Against the direction of the rays, so that each builds on the next. A torus takes some laps.
    for (bool again = true; again;) {
      again = false;
      for (int32_t i = 0; i < rows; ++i) {
        for (int32_t j = 0; j < columns; ++j) {
          const Tile from{by.x > 0 ? columns - 1 - j : j, by.y > 0 ? rows - 1 - i : i};
          const auto ray = static_cast<uint16_t>(is_free(from) ? cast(from) : 0);
          uint16_t& known = rays[static_cast<uint32_t>(from.y * columns + from.x)];
          again = again || (wraps && known != ray);
          known = ray;
        }
      }
    }
    return rays;
  }

  const int32_t columns;
  const int32_t rows;
  const bool wraps;

 private:
  size_t padded(Tile tile) const {
    return static_cast<uint32_t>((tile.y + 1) * (columns + 2) + tile.x + 1);
  }

  std::vector<uint8_t> free_;
};

}  // namespace droves::pathfinding
