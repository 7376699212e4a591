// A map that is being generated, and the steps that make it, in order.
#pragma once

#include "host/terrain/fields.h"
#include "host/terrain/generator.h"

namespace droves::terrain {

/// Where `lift` makes ground into hills, into mountain that cannot be walked on, and into snow.
inline constexpr float kHillLift = 0.15F;
inline constexpr float kMountainLift = 0.34F;
inline constexpr float kSnowLift = 0.74F;

/// Lengths are in tiles.
struct Draft {
  Draft(const Recipe& wanted, uint64_t its_seed);

  const Recipe& recipe;
  Extent extent;
  uint64_t seed;
  float span;
  float realm;  ///< The radius of a disc as large as one player's land.
  float home;   ///< The radius of the flats round a start.
  Field grain;  ///< Fine noise, which frays outlines.

  std::vector<uint32_t> starts;
  Field from_start;           ///< In a straight line, from the nearest.
  std::vector<Biome> biomes;  ///< All land is meadow until the last step.
  Field lift;                 ///< What ranges add to the height, in 0..1.
  Field from_sea;
  Field heights;
  std::vector<std::vector<uint32_t>> rivers;

  Dice dice(std::string_view purpose) const { return {seed, purpose}; }
  Field noise(std::string_view purpose, float wavelength, float persistence) const {
    return fractal(extent, dice(purpose), wavelength, persistence);
  }
  Mask where(Biome biome) const {
    return mask_of(extent, [&](uint32_t tile) { return biomes[tile] == biome; });
  }
  Mask where_not(Biome biome) const {
    return mask_of(extent, [&](uint32_t tile) { return biomes[tile] != biome; });
  }
  Mask walkable() const {
    return mask_of(extent, [&](uint32_t tile) {
      return !is_water(biomes[tile]) && lift[tile] < kMountainLift;
    });
  }
  void measure_from_starts();
  /// The nearest that fresh water may be to a start.
  float water_reach() const { return 1.15F * home + 2; }
  /// 0 on the flats, which later steps must leave level, and 1 well clear of them.
  float clear_of_home(uint32_t tile) const {
    return ease(home + 1.5F, 1.6F * home + 2, from_start[tile]);
  }
};

void place_starts(Draft& draft);
/// Calls `lay_ranges` and `dig_lakes` when most of the land is there, and then evens it out.
void grow_land(Draft& draft);
void lay_ranges(Draft& draft);
void dig_lakes(Draft& draft);
void add_islets(Draft& draft);
void raise_heights(Draft& draft);
void run_rivers(Draft& draft);
void balance_starts(Draft& draft);
void level_homes(Draft& draft);
void dig_ponds(Draft& draft);
Terrain finish(const Draft& draft);

/// Each of these lakes comes to stand as high as the lowest point of its bed, with sloping banks.
void level_lakes(Draft& draft, Mask waiting);

/// The tile that `score` likes best among some drawn by lot. It is `Walks::kNever` if none scores
/// above 0.
template <class Score>
uint32_t best_of(Dice& dice, Extent extent, int tries, Score score) {
  uint32_t best = Walks::kNever;
  float highest = 0;
  for (int nth = 0; nth < tries; ++nth) {
    const float x = dice.between(0, static_cast<float>(extent.columns - 1));
    const uint32_t tile = extent.nearest({x, dice.between(0, static_cast<float>(extent.rows - 1))});
    if (const float value = score(tile); value > highest) {
      highest = value;
      best = tile;
    }
  }
  return best;
}

}  // namespace droves::terrain
