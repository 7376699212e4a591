// Works out which of a map's tiles a block or an object covers: those whose centres are inside it.
#pragma once

#include <functional>

#include "host/scenario/editors/map.h"

namespace droves::editors {

/// The middle of an object, or the first point of a polyline.
Point position_of(const Object& object);

class Coverage {
 public:
  explicit Coverage(const Map& map) : map_(map) {}

  /// Calls `visit` with each tile, and what the block has there, unless that is nothing.
  template <class Visit>
  void for_each_tile(const Block& block, const Visit& visit) {
    const Point first = map_.in_tiles(block.corner);
    const Point scale = {map_.tile_size.x / block.cell_size.x,
                         map_.tile_size.y / block.cell_size.y};
    const terrain::Rectangle area = tiles_round(
        first, first + Point{block.extent.columns / scale.x, block.extent.rows / scale.y}, 1);
    for (int y = area.top; y <= area.bottom; ++y) {
      const double row = (y + 0.5 - first.y) * scale.y;
      if (row < 0 || row >= block.extent.rows) continue;
      for (int x = area.left; x <= area.right; ++x) {
        const double column = (x + 0.5 - first.x) * scale.x;
        if (column < 0 || column >= block.extent.columns) continue;
        const uint32_t cell =
            block.cells[block.extent.tile(static_cast<int>(column), static_cast<int>(row))];
        if (cell != 0) visit(map_.extent.tile(x, y), cell);
      }
    }
  }

  /// A rectangle counts as at least a tile wide and high, and a polyline covers the tiles that it
  /// passes through. Any other shape that holds no tile's centre covers the tile at its middle.
  void for_each_tile(const Object& object, const std::function<void(uint32_t)>& visit);

  /// Counts work before it is done. Throws an InputError past the limit.
  void spend(uint64_t steps);

 private:
  /// The map's tiles that a box, which is given in tiles, touches. Each will cost `steps`.
  terrain::Rectangle tiles_round(Point least, Point most, uint64_t steps);
  void visit_at(Point pixel, const std::function<void(uint32_t)>& visit) const;
  void trace_line(Point from, Point to, const std::function<void(uint32_t)>& visit);

  const Map& map_;
  uint64_t spent_ = 0;
};

}  // namespace droves::editors
