// The state of a map that is being generated, and the steps of the generator, in order.
#pragma once

#include "host/terrain/fields.h"
#include "host/terrain/generator.h"

namespace droves::terrain {

/// Where `lift` makes ground into hills, into mountain that cannot be walked on, and into snow.
inline constexpr float kHillLift = 0.15F;
inline constexpr float kMountainLift = 0.34F;
inline constexpr float kSnowLift = 0.74F;

/// Lengths are in tiles.
struct MapBuilder {
  MapBuilder(const Recipe& wanted, uint64_t its_seed);

  const Recipe& recipe;
  Extent extent;
  uint64_t seed;
  float span;
  float territory_radius;  ///< The radius of a disc as large as one player's land.
  float home;              ///< The radius of the flats round a start.
  Field detail_noise;      ///< Fine noise, which frays outlines.

  std::vector<uint32_t> starts;
  Field from_start;     ///< In a straight line, from the nearest.
  Tiles<Biome> biomes;  ///< All land is meadow until the last step.
  Field lift;           ///< What ranges add to the height, in 0..1.
  Field from_sea;
  Field heights;
  std::vector<std::vector<uint32_t>> rivers;

  Rng rng(std::string_view purpose) const { return {seed, purpose}; }
  Field noise(std::string_view purpose, float wavelength, float persistence) const {
    return fractal_noise(extent, rng(purpose), wavelength, persistence);
  }
  Mask where(Biome biome) const {
    return mask_of(extent, [&](size_t tile) { return biomes[tile] == biome; });
  }
  Mask where_not(Biome biome) const {
    return mask_of(extent, [&](size_t tile) { return biomes[tile] != biome; });
  }
  Mask walkable() const {
    return mask_of(extent, [&](size_t tile) {
      const bool is_low = lift[tile] < kMountainLift;
      return !is_water(biomes[tile]) && is_low;
    });
  }
  void measure_from_starts();
  /// The nearest that fresh water may be to a start.
  float water_reach() const { return 1.15F * home + 2; }
  /// 0 on the flats, which later steps must leave level, and 1 well clear of them.
  float clear_of_home(size_t tile) const {
    return smoothstep(home + 1.5F, 1.6F * home + 2, from_start[tile]);
  }
};

void place_starts(MapBuilder& map);
/// Calls `lay_ranges` and `dig_lakes` when most of the land is there, and then evens it out.
void grow_land(MapBuilder& map);
void lay_ranges(MapBuilder& map);
void dig_lakes(MapBuilder& map);
void add_islets(MapBuilder& map);
void raise_heights(MapBuilder& map);
void run_rivers(MapBuilder& map);
void balance_starts(MapBuilder& map);
void level_homes(MapBuilder& map);
void dig_ponds(MapBuilder& map);
Terrain finish(const MapBuilder& map);

/// Levels each of these lakes at the lowest point of its bed, and gives it sloping banks.
void level_lakes(MapBuilder& map, Mask waiting);

/// The tile with the highest `score` among some random ones. It is `WalkDistances::kNever` if none
/// scores above 0.
template <class Score>
uint32_t best_of(Rng& rng, Extent extent, int tries, Score score) {
  uint32_t best = WalkDistances::kNever;
  float highest = 0;
  for (int nth = 0; nth < tries; ++nth) {
    const float x = rng.between(0, static_cast<float>(extent.columns - 1));
    const uint32_t tile = extent.nearest({x, rng.between(0, static_cast<float>(extent.rows - 1))});
    if (const float value = score(tile); value > highest) {
      highest = value;
      best = tile;
    }
  }
  return best;
}

}  // namespace droves::terrain
