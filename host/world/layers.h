// What follows from a terrain's heights, biomes and starts.
#pragma once

#include "host/world/fields.h"

namespace droves::world {

inline constexpr float kSeaLevel = 0.2F;  ///< Of a generated map.
inline constexpr float kHeightSteps = 65535;
/// A height of 1 is this share of the map's span.
inline constexpr float kRelief = 0.1F;

inline bool is_walkable(Biome biome) { return !is_water(biome) && biome < Biome::Mountain; }

/// Rise over run, eastward and southward. The sea counts as level with its shore.
Spot gradient_at(const Terrain& terrain, uint32_t tile);
inline float slope_at(const Terrain& terrain, uint32_t tile) {
  return std::min(gradient_at(terrain, tile).length(), 1.0F);
}

/// From the starts, over what is walkable.
Walks walks_from_starts(const Terrain& terrain);

/// One layer, for a world of this size.
Field layer_of(const Terrain& terrain, Layer layer, float width, float height);

/// The colour that a biome has, where nothing varies it.
Rgb color_of(Biome biome);

}  // namespace droves::world
