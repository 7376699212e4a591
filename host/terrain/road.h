// Makes a closed road along a spline, and rasterises it. A snapshot holds only its points, so the
// same points must give the same bits in every release.
#pragma once

#include <span>

#include "host/terrain/pictures.h"

namespace droves::terrain {

/// Lengths and places are in the world's units.
struct Road {
  float width = 0;
  float length = 0;
  std::vector<Vec2> line;  ///< Its middle, at even steps. The last leads back to the first.
  std::vector<float>
      bends;  ///< At each step: one over the radius, and above 0 where the heading grows.
  std::vector<float>
      marks;  ///< For each point, how far along the stretch that it pulls on most begins.

  float step() const { return length / static_cast<float>(line.size()); }
};

/// The uniform cubic B-spline of three points or more. It begins between the last and the first.
Road trace_road(std::span<const Vec2> points, float width);

struct RoadRaster {
  Picture picture;
  /// How far along the road's middle passes nearest to each tile. -1 over a width away from it.
  std::vector<float> along;
};

/// The road on grass, in tiles of this size.
RoadRaster rasterise_road(const Road& road, Extent extent, Vec2 tile, Rgb grass);

/// A colour that is this share of the way to another.
Rgb blend(Rgb from, Rgb to, float share);

}  // namespace droves::terrain
