// Two corners are joined if every cheapest dogleg between them is free and passes no other corner.
#include "host/terrain/pathfinding/corners.h"

#include <array>

#include "model/pathfinding/route.h"

namespace droves::pathfinding {
namespace {

constexpr uint32_t kNone = 0xffffffffU;

bool is_corner(const FloorPlan& plan, Tile tile) {
  if (!plan.is_free(tile)) return false;
  for (uint32_t way = 0; way < 4; ++way) {
    if (!plan.is_free(tile + diagonal(way)) && plan.is_free(tile + straight(way)) &&
        plan.is_free(tile + straight(way + 1))) {
      return true;
    }
  }
  return false;
}

/// Finds each join once, by looking only east, south and west.
class Joiner {
 public:
  Joiner(const FloorPlan& plan, const std::vector<uint32_t>& tiles)
      : plan_(plan), corner_at_(plan.tiles(), kNone) {
    for (uint32_t corner = 0; corner < tiles.size(); ++corner) corner_at_[tiles[corner]] = corner;
    for (uint32_t way = 0; way < rays_.size(); ++way) {
      rays_[way] = plan.cast_rays(
          straight(way), [&](Tile, Tile next) { return corner_at_[plan.number(next)] != kNone; });
    }
  }

  template <class Found>
  void look_from(Tile start, Found found) const {
    const auto join = [&](const OctilePath& leg) {
      const Tile end = start + leg.offset();
      found(corner_at_[plan_.number({within(end.x, plan_.columns), within(end.y, plan_.rows)})],
            leg.cost());
    };
    for (uint32_t way = 0; way < 2; ++way) {
      std::array<int32_t, 2> widest = {plan_.longest_ray(), plan_.longest_ray()};
      Tile turn = start;
      for (int32_t diagonals = 0; diagonals <= plan_.longest_ray(); ++diagonals) {
        for (uint32_t side = 0; side < 2; ++side) {
          const uint32_t ray = rays_[way + side][plan_.number(turn)];
          const auto straights = static_cast<int32_t>(ray & table::kRayLength);
          const bool stops = (ray & table::kRayStops) != 0;
          if (stops && straights <= widest[side] && (diagonals > 0 || side == 0))
            join({way, way + side, diagonals, straights});
          widest[side] = std::min(widest[side], stops ? straights - 1 : straights);
        }
        if (!plan_.can_move(turn, diagonal(way))) break;
        turn = plan_.folded(turn + diagonal(way));
        if (corner_at_[plan_.number(turn)] == kNone) continue;
        join({way, way, diagonals + 1, 0});
        break;
      }
    }
  }

 private:
  const FloorPlan& plan_;
  std::vector<uint32_t> corner_at_;
  std::array<std::vector<uint16_t>, 3> rays_;
};

}  // namespace

Corners find_corners(const FloorPlan& plan) {
  Corners corners;
  for (int32_t y = 0; y < plan.rows; ++y) {
    for (int32_t x = 0; x < plan.columns; ++x) {
      if (is_corner(plan, {x, y})) corners.tiles.push_back(plan.number({x, y}));
    }
  }
  const Joiner joiner(plan, corners.tiles);
  std::vector<std::pair<uint32_t, Join>> found;
  corners.firsts.resize(corners.tiles.size() + 1);
  for (uint32_t corner = 0; corner < corners.tiles.size(); ++corner) {
    joiner.look_from(plan.tile(corners.tiles[corner]), [&](uint32_t other, uint32_t cost) {
      found.emplace_back(corner, Join{other, cost});
      ++corners.firsts[corner];
      ++corners.firsts[other];
    });
  }
  std::partial_sum(corners.firsts.begin(), corners.firsts.end(), corners.firsts.begin());
  corners.joins.resize(2 * found.size());
  for (const auto& [corner, join] : found) {
    corners.joins[--corners.firsts[corner]] = join;
    corners.joins[--corners.firsts[join.corner]] = {corner, join.cost};
  }
  return corners;
}

}  // namespace droves::pathfinding
