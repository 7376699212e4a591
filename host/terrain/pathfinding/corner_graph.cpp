// Two corners are joined if every cheapest dogleg between them is free and passes no other corner.
#include "host/terrain/pathfinding/corner_graph.h"

#include <array>

#include "model/pathfinding/route.h"

namespace droves::pathfinding {
namespace {

constexpr uint32_t kNone = 0xffffffffU;

bool is_corner(const OccupancyGrid& grid, Tile tile) {
  if (!grid.is_free(tile)) return false;
  for (uint32_t way = 0; way < 4; ++way) {
    if (!grid.is_free(tile + diagonal(way)) && grid.is_free(tile + straight(way)) &&
        grid.is_free(tile + straight(way + 1))) {
      return true;
    }
  }
  return false;
}

/// Finds each edge once, by looking only east, south and west.
class EdgeFinder {
 public:
  EdgeFinder(const OccupancyGrid& grid, const std::vector<uint32_t>& tiles)
      : grid_(grid), corner_at_(grid.tiles(), kNone) {
    for (uint32_t corner = 0; corner < tiles.size(); ++corner) corner_at_[tiles[corner]] = corner;
    for (uint32_t way = 0; way < rays_.size(); ++way) {
      rays_[way] = grid.cast_rays(
          straight(way), [&](Tile, Tile next) { return corner_at_[grid.number(next)] != kNone; });
    }
  }

  template <class Found>
  void look_from(Tile start, Found found) const {
    const auto edge = [&](const OctilePath& leg) {
      const Tile end = start + leg.offset();
      found(corner_at_[grid_.number({within(end.x, grid_.columns), within(end.y, grid_.rows)})],
            leg.cost());
    };
    for (uint32_t way = 0; way < 2; ++way) {
      std::array<int32_t, 2> widest = {grid_.longest_ray(), grid_.longest_ray()};
      Tile turn = start;
      for (int32_t diagonals = 0; diagonals <= grid_.longest_ray(); ++diagonals) {
        for (uint32_t side = 0; side < 2; ++side) {
          const uint32_t ray = rays_[way + side][grid_.number(turn)];
          const auto straights = static_cast<int32_t>(ray & table::kRayLength);
          const bool stops = (ray & table::kRayStops) != 0;
          if (stops && straights <= widest[side] && (diagonals > 0 || side == 0))
            edge({way, way + side, diagonals, straights});
          widest[side] = std::min(widest[side], stops ? straights - 1 : straights);
        }
        if (!grid_.can_move(turn, diagonal(way))) break;
        turn = grid_.folded(turn + diagonal(way));
        if (corner_at_[grid_.number(turn)] == kNone) continue;
        edge({way, way, diagonals + 1, 0});
        break;
      }
    }
  }

 private:
  const OccupancyGrid& grid_;
  std::vector<uint32_t> corner_at_;
  std::array<std::vector<uint16_t>, 3> rays_;
};

}  // namespace

CornerGraph build_corner_graph(const OccupancyGrid& grid) {
  CornerGraph corners;
  for (int32_t y = 0; y < grid.rows; ++y) {
    for (int32_t x = 0; x < grid.columns; ++x) {
      if (is_corner(grid, {x, y})) corners.tiles.push_back(grid.number({x, y}));
    }
  }
  const EdgeFinder finder(grid, corners.tiles);
  std::vector<std::pair<uint32_t, Edge>> found;
  corners.offsets.resize(corners.tiles.size() + 1);
  for (uint32_t corner = 0; corner < corners.tiles.size(); ++corner) {
    finder.look_from(grid.tile(corners.tiles[corner]), [&](uint32_t other, uint32_t cost) {
      found.emplace_back(corner, Edge{other, cost});
      ++corners.offsets[corner];
      ++corners.offsets[other];
    });
  }
  std::partial_sum(corners.offsets.begin(), corners.offsets.end(), corners.offsets.begin());
  corners.edges.resize(2 * found.size());
  for (const auto& [corner, edge] : found) {
    corners.edges[--corners.offsets[corner]] = edge;
    corners.edges[--corners.offsets[edge.corner]] = {corner, edge.cost};
  }
  return corners;
}

}  // namespace droves::pathfinding
