// Whole-map algorithms: fractal noise, a distance transform, flood fill and Dijkstra distance maps.
#pragma once

#include <span>

#include "host/terrain/grid.h"

namespace droves::terrain {

/// Noise by midpoint displacement, with mean 0 and a deviation near 1. Its largest bumps are
/// `wavelength` tiles apart, and each halving has `persistence` times the height.
Field fractal_noise(Extent extent, const Rng& rng, float wavelength, float persistence);

/// In tiles, to the nearest tile of the mask. With none it is more than columns plus rows. A
/// caller that needs only the distances up to `limit` saves time: the rest are only sure to be
/// above it.
Field distance_transform(Extent extent, const Mask& mask, float limit = maths::infinity());
/// The same, to the nearest tile that passes the test.
template <class Test>
Field distance_to(Extent extent, Test test, float limit = maths::infinity()) {
  return distance_transform(extent, mask_of(extent, test), limit);
}

/// The tiles of `open` that are joined, side to side, to one of `from`.
Mask flood_fill(Extent extent, const Mask& open, std::vector<uint32_t> from);

/// The shortest paths to each tile from the nearest of some sources. A step may be diagonal, but
/// never cuts the corner of a closed tile.
struct WalkDistances {
  static constexpr uint32_t kNever = 0xffffffffU;
  static constexpr uint32_t kStraight = 12;  ///< What a step costs, before the tile's multiplier.
  static constexpr uint32_t kDiagonal = 17;

  Tiles<uint32_t> cost;
  Tiles<uint32_t> source;  ///< Its index, the first of equals, or `kNever`.

  bool reaches(uint32_t tile) const { return cost[tile] != kNever; }
  float tiles_to(uint32_t tile) const { return static_cast<float>(cost[tile]) / kStraight; }
};

/// `tile_costs` multiplies the cost of stepping on each tile. 0 closes it.
WalkDistances walk(Extent extent, const Mask& tile_costs, std::span<const uint32_t> sources);

}  // namespace droves::terrain
