// Where a body that is wider than a tile can get to. It moves on a grid of its own, whose free
// tiles are those where it fits. It leaves that grid only for the last steps to a goal, or if it is
// put in a tight spot.
#pragma once

#include "model/pathfinding/nearest.h"

namespace droves::pathfinding {

/// How far the corner of a room is from the nearest tile where the body fits, at most.
DROVES_INLINE float slack_of(const NavGrid& wide) {
  return 0.75F * static_cast<float>(wide.body_width()) * wide.tile_size().x;
}

/// Its own tile if it fits there, or else the nearest such tile that it can walk straight to. If
/// there is none, it is squeezed in, and moves as if it had no width.
DROVES_INLINE NearestTile nearest_fit(const NavGrid& wide, Vec position) {
  const Tile own = wide.tile_at(position);
  if (wide.is_free(own)) return {pack(own), 0};
  return nearest_tile(wide.words(), position, 3 * slack_of(wide),
                      {TileFilter::kAny, table::kOverWall});
}

/// 0 if it is squeezed in.
DROVES_INLINE uint32_t wide_region(const NavGrid& wide, Vec position) {
  const NearestTile fit = wide.body_width() != 1 ? nearest_fit(wide, position) : NearestTile{};
  return fit.is_found() ? wide.region(unpack(fit.tile)) : 0;
}

/// The tile of a region that it makes for. The goal is within reach of it, or of a short and
/// straight walk from it.
DROVES_INLINE NearestTile approach(const NavGrid& wide, Spot goal, uint32_t reach,
                                   uint32_t region) {
  const Tile own = wide.tile_at(wide.position_of(goal));
  if (wide.region(own) == region) return {pack(own), 0};
  const NearestTile within_reach = standpoint(wide, goal, reach, TileFilter::kInRegion, region);
  if (within_reach.is_found()) return within_reach;
  const uint32_t further = reach + reach_in_spots(wide, slack_of(wide));
  return standpoint(wide, goal, further < 0xffffffU ? further : 0xffffffU, TileFilter::kInRegion,
                    region, table::kOverWall);
}

/// Whether the gaps on the way to a goal are wide enough for it.
DROVES_INLINE bool fits_through(const NavGrid& wide, Vec from, Vec goal, float reach) {
  const uint32_t region = wide_region(wide, from);
  return region == 0 ||
         approach(wide, wide.spot_at(goal), reach_in_spots(wide, reach), region).is_found();
}

}  // namespace droves::pathfinding
