#include "host/terrain/layers.h"

namespace droves::terrain {
namespace {

/// The difference in height between the tiles on either side of one.
struct Rise {
  float steps = 0;
  int run = 0;  ///< In tiles. The tile itself stands in for a side that has no land.
};

Rise rise_across(const Terrain& terrain, uint32_t tile, int dx, int dy, bool wraps) {
  if (terrain.biomes[tile] == Biome::Sea) return {};
  const Extent extent = Extent::of(terrain);
  Rise rise;
  for (const int side : {-1, 1}) {
    const int x = extent.x(tile) + side * dx;
    const int y = extent.y(tile) + side * dy;
    const bool is_inside = extent.holds(x, y);
    const uint32_t other = is_inside ? extent.tile(x, y)
                                     : extent.tile((x + extent.columns) % extent.columns,
                                                   (y + extent.rows) % extent.rows);
    if ((!wraps && !is_inside) || terrain.biomes[other] == Biome::Sea) continue;
    rise.steps += static_cast<float>(side * (terrain.heights[other] - terrain.heights[tile]));
    ++rise.run;
  }
  return rise;
}

/// From the steps of height that are gained in two tiles.
Vec2 as_gradient(const Terrain& terrain, Vec2 steps) {
  return steps * (kRelief * Extent::of(terrain).span() / (2 * kHeightSteps));
}

}  // namespace

Vec2 gradient_at(const Terrain& terrain, uint32_t tile) {
  return as_gradient(terrain, {rise_across(terrain, tile, 1, 0, false).steps,
                               rise_across(terrain, tile, 0, 1, false).steps});
}

float slope_at(const Terrain& terrain, uint32_t tile, bool wraps) {
  const auto in_two_tiles = [&](int dx, int dy) {
    const Rise rise = rise_across(terrain, tile, dx, dy, wraps);
    return rise.run == 1 ? 2 * rise.steps : rise.steps;
  };
  return std::min(as_gradient(terrain, {in_two_tiles(1, 0), in_two_tiles(0, 1)}).length(), 1.0F);
}

WalkDistances distances_from_starts(const Terrain& terrain) {
  const Extent extent = Extent::of(terrain);
  return walk(extent,
              mask_of(extent, [&](size_t tile) { return is_walkable(terrain.biomes[tile]); }),
              terrain.starts);
}

Field layer_of(const Terrain& terrain, Layer layer, float width, float height, bool wraps) {
  const Extent extent = Extent::of(terrain);
  const float unit = width / static_cast<float>(terrain.columns);
  const auto each = [&](auto value) {
    Field field(extent.tiles());
    for (uint32_t tile = 0; tile < field.size(); ++tile)
      field[tile] = static_cast<float>(value(tile));
    return field;
  };
  const auto distance = [&](bool (*test)(Biome)) {
    const Field tiles = distance_to(extent, [&](uint32_t at) { return test(terrain.biomes[at]); });
    return each([&](uint32_t tile) { return std::min(tiles[tile] * unit, width + height); });
  };
  switch (layer) {
    case Layer::Red:
    case Layer::Green:
    case Layer::Blue:
      return each([&](uint32_t tile) { return terrain.colors[tile][static_cast<size_t>(layer)]; });
    case Layer::Height:
      return each(
          [&](uint32_t tile) { return static_cast<float>(terrain.heights[tile]) / kHeightSteps; });
    case Layer::Slope: return each([&](uint32_t tile) { return slope_at(terrain, tile, wraps); });
    case Layer::Water: return each([&](uint32_t tile) { return is_water(terrain.biomes[tile]); });
    case Layer::Biome:
      return each([&](uint32_t tile) { return static_cast<int>(terrain.biomes[tile]); });
    case Layer::WaterDistance: return distance(is_water);
    case Layer::FreshDistance: return distance(is_fresh_water);
    case Layer::Start:
    case Layer::StartDistance: break;
  }
  const WalkDistances walks = distances_from_starts(terrain);
  if (layer == Layer::Start)
    return each([&](uint32_t tile) { return static_cast<int32_t>(walks.source[tile]); });
  return each([&](uint32_t tile) {
    return walks.reaches(tile) ? walks.tiles_to(tile) * unit : width + height;
  });
}

}  // namespace droves::terrain
