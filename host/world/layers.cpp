#include "host/world/layers.h"

namespace droves::world {

Spot gradient_at(const Terrain& terrain, uint32_t tile) {
  if (terrain.biomes[tile] == Biome::Sea) return {};
  const Extent extent = Extent::of(terrain);
  const int x = extent.x(tile);
  const int y = extent.y(tile);
  const auto height = [&](int dx, int dy) -> int {
    const uint32_t at = extent.nearest(x + dx, y + dy);
    return terrain.heights[terrain.biomes[at] == Biome::Sea ? tile : at];
  };
  return Spot{static_cast<float>(height(1, 0) - height(-1, 0)),
              static_cast<float>(height(0, 1) - height(0, -1))} *
         (kRelief * extent.span() / (2 * kHeightSteps));
}

Walks walks_from_starts(const Terrain& terrain) {
  const Extent extent = Extent::of(terrain);
  return walk(extent,
              mask_of(extent, [&](uint32_t tile) { return is_walkable(terrain.biomes[tile]); }),
              terrain.starts);
}

Field layer_of(const Terrain& terrain, Layer layer, float width, float height) {
  const Extent extent = Extent::of(terrain);
  const float unit = width / static_cast<float>(terrain.columns);
  const auto each = [&](auto value) {
    Field field(extent.tiles());
    for (uint32_t tile = 0; tile < field.size(); ++tile)
      field[tile] = static_cast<float>(value(tile));
    return field;
  };
  const auto distance = [&](bool (*test)(Biome)) {
    const Mask mask = mask_of(extent, [&](uint32_t tile) { return test(terrain.biomes[tile]); });
    const Field tiles = distance_to(extent, mask);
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
    case Layer::Slope: return each([&](uint32_t tile) { return slope_at(terrain, tile); });
    case Layer::Water: return each([&](uint32_t tile) { return is_water(terrain.biomes[tile]); });
    case Layer::Biome:
      return each([&](uint32_t tile) { return static_cast<int>(terrain.biomes[tile]); });
    case Layer::WaterDistance: return distance(is_water);
    case Layer::FreshDistance: return distance(is_fresh_water);
    case Layer::Start:
    case Layer::StartDistance: break;
  }
  const Walks walks = walks_from_starts(terrain);
  if (layer == Layer::Start)
    return each([&](uint32_t tile) { return static_cast<int32_t>(walks.source[tile]); });
  return each([&](uint32_t tile) {
    return walks.reaches(tile) ? walks.tiles_to(tile) * unit : width + height;
  });
}

Rgb color_of(Biome biome) {
  switch (biome) {
    case Biome::Sea: return {30, 78, 128};
    case Biome::Lake: return {58, 134, 176};
    case Biome::River: return {66, 146, 186};
    case Biome::Ford: return {160, 184, 168};
    case Biome::Beach: return {232, 216, 164};
    case Biome::Meadow: return {124, 168, 78};
    case Biome::Forest: return {54, 110, 58};
    case Biome::Marsh: return {84, 128, 98};
    case Biome::Steppe: return {182, 180, 100};
    case Biome::Desert: return {222, 184, 118};
    case Biome::Hills: return {140, 146, 88};
    case Biome::Mountain: return {134, 122, 110};
    case Biome::Snow: break;
  }
  return {240, 243, 247};
}

}  // namespace droves::world
