// Derives layers such as slope from a terrain's heights, biomes and starts, and maps biomes to and
// from colours.
#pragma once

#include "host/terrain/fields.h"
#include "host/terrain/grid.h"

#include <utility>
#include <vector>

namespace droves::terrain {

inline constexpr float kSeaLevel = 0.2F;  ///< Of a generated map.
inline constexpr float kHeightSteps = 65535;
/// A height of 1 is this share of the map's span.
inline constexpr float kRelief = 0.1F;

inline bool is_walkable(Biome biome) { return !is_water(biome) && biome < Biome::Mountain; }

/// Rise over run, eastward and southward, which fades out at shores and edges: the sea, and what is
/// beyond the map, count as level with the tile. Maps are shaded by it, and their flats are judged
/// by it, so a change would alter which map a seed gives.
Vec2 gradient_at(const Terrain& terrain, uint32_t tile);
/// How steep the land is for a walker, from 0 to 1. By a shore or a wall it is measured on the side
/// that has land.
float slope_at(const Terrain& terrain, uint32_t tile, bool wraps);

/// Walking distances from the starts.
WalkDistances distances_from_starts(const Terrain& terrain);

/// One layer, for a world of this size.
Field layer_of(const Terrain& terrain, Layer layer, float width, float height, bool wraps);

/// The colour that a biome has, where nothing varies it.
constexpr Rgb color_of(Biome biome) {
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

using Legend = std::vector<std::pair<Biome, Rgb>>;

/// Gives each painted tile the biome whose colour is nearest to its own. A tile whose colour is a
/// blend of the paint round it gets the biome with the largest share in that blend instead.
void apply_legend(const Legend& legend, const Mask& painted, Terrain& terrain);

}  // namespace droves::terrain
