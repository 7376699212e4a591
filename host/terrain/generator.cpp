#include "host/terrain/map_builder.h"
#include "host/terrain/refine.h"

namespace droves::terrain {
namespace {

float tiles_of_land(const Recipe& recipe) {
  return static_cast<float>(recipe.extent.tiles()) *
         (recipe.layout == Layout::Inland ? 1 : recipe.land);
}

struct Tint {
  std::array<float, 3> channels;

  explicit Tint(Rgb color)
      : channels{static_cast<float>(color[0]), static_cast<float>(color[1]),
                 static_cast<float>(color[2])} {}
  explicit Tint(Biome biome) : Tint(color_of(biome)) {}
  Tint towards(const Tint& other, float share) const {
    const auto blend = [&](size_t nth) { return mix(channels[nth], other.channels[nth], share); };
    Tint result = *this;
    result.channels = {blend(0), blend(1), blend(2)};
    return result;
  }
  Rgb times(float factor) const {
    const auto scaled = [&](size_t nth) {
      return static_cast<uint8_t>(std::clamp(channels[nth] * factor, 0.0F, 255.0F));
    };
    return {scaled(0), scaled(1), scaled(2)};
  }
};

/// Gives each tile its biome and its colour.
class Climate {
 public:
  explicit Climate(const MapBuilder& map)
      : map_(map),
        from_fresh_(distance_to(map.extent,
                                [&](uint32_t tile) {
                                  return is_fresh_water(map.biomes[tile]) ||
                                         map.biomes[tile] == Biome::Ford;
                                })),
        wetness_(map.noise("rain", map.span / map.recipe.patches, 0.56F)),
        sand_(map.noise("sand", 0.09F * map.span, 0.4F)) {
    constexpr int kBins = 1024;
    std::vector<uint32_t> counts(kBins + 1);
    const auto bin_of = [&](uint32_t tile) {
      return static_cast<size_t>(kBins * maths::unit(wetness_[tile] / 10 + 0.5F));
    };
    for (uint32_t tile = 0; tile < wetness_.size(); ++tile) {
      if (map.biomes[tile] != Biome::Meadow) continue;  // Water has no climate.
      float& wet = wetness_[tile];
      wet += 0.7F * smoothstep(0.04F * map.span, 0, from_fresh_[tile]) +
             2 * std::min(map.lift[tile], kHillLift);
      // All starts have the same climate.
      wet *= smoothstep(0.8F * map.home, 2.2F * map.home,
                        map.from_start[tile] * (1 + 0.12F * map.detail_noise[tile]));
      if (map.lift[tile] < kHillLift) ++counts[bin_of(tile)];
    }
    // From here on, a tile's wetness is the share of the lowland that is drier.
    for (size_t bin = 1; bin <= kBins; ++bin) counts[bin] += counts[bin - 1];
    for (uint32_t tile = 0; tile < wetness_.size(); ++tile) {
      if (map.biomes[tile] != Biome::Meadow) continue;
      wetness_[tile] =
          static_cast<float>(counts[bin_of(tile)]) / static_cast<float>(counts.back() + 1);
    }
  }

  Biome biome(uint32_t tile) const {
    const Recipe& recipe = map_.recipe;
    const float lift = map_.lift[tile];
    const float wet = wetness_[tile];
    if (map_.biomes[tile] != Biome::Meadow) return map_.biomes[tile];
    if (lift >= kMountainLift)
      return lift + 0.04F * map_.detail_noise[tile] > kSnowLift ? Biome::Snow : Biome::Mountain;
    const float beach = map_.span * (0.0055F + 0.0045F * sand_[tile]);
    if (map_.from_sea[tile] <= std::max(beach, sand_[tile] > -1 ? 1.0F : 0.0F)) return Biome::Beach;
    const float strand = 0.008F * map_.span * std::min(sand_[tile] - 0.5F, 1.0F);
    if (from_fresh_[tile] <= strand && lift < 0.5F * kHillLift) return Biome::Beach;
    if (lift + 0.02F * map_.detail_noise[tile] > kHillLift + (wet > 1 - recipe.forest ? 0.1F : 0))
      return Biome::Hills;
    if (wet < recipe.desert) return Biome::Desert;
    const float fen = 0.012F * map_.span * (0.4F * map_.detail_noise[tile] - sand_[tile] - 0.2F);
    if (from_fresh_[tile] < fen && map_.clear_of_home(tile) == 1) return Biome::Marsh;
    if (wet >= 1 - recipe.forest) return Biome::Forest;
    return wet < steppe() ? Biome::Steppe : Biome::Meadow;
  }

  Rgb color(uint32_t tile, Biome biome) const {
    const float wet = wetness_[tile];
    const float lift = map_.lift[tile];
    const float mottle = 1 + 0.018F * map_.detail_noise[tile];
    const Tint own(biome);
    switch (biome) {
      case Biome::Sea: {
        const float depth = 1 - map_.heights[tile] / kSeaLevel;
        return Tint(Rgb{96, 190, 196})
            .towards(Tint(Rgb{48, 128, 172}), smoothstep(0, 0.35F, depth))
            .towards(own, smoothstep(0.2F, 0.8F, depth))
            .times(1);
      }
      case Biome::Lake:
      case Biome::River:
      case Biome::Ford:
      case Biome::Snow: return own.times(1);
      case Biome::Meadow:
      case Biome::Steppe:
      case Biome::Hills:
        return Tint(Biome::Steppe)
            .towards(Tint(Biome::Meadow), smoothstep(steppe() - 0.08F, steppe() + 0.08F, wet))
            .towards(Tint(Biome::Forest), 0.3F * smoothstep(0.35F, 1, wet))
            .towards(Tint(Biome::Hills), smoothstep(0.4F * kHillLift, 1.3F * kHillLift, lift))
            .towards(Tint(Biome::Mountain),
                     0.8F * smoothstep(1.3F * kHillLift, kMountainLift, lift))
            .times(mottle);
      case Biome::Desert:
        return own
            .towards(Tint(Biome::Steppe), 0.6F * smoothstep(0.6F, 1, wet / map_.recipe.desert))
            .times(mottle);
      case Biome::Mountain:
        return own.towards(Tint(Rgb{158, 154, 154}), smoothstep(kMountainLift, kSnowLift, lift))
            .times(mottle);
      case Biome::Forest:
        return own.times(mottle * (1.1F - 0.2F * smoothstep(1 - map_.recipe.forest, 1, wet)));
      case Biome::Beach:
      case Biome::Marsh: break;
    }
    return own.times(mottle);
  }

 private:
  /// The wetness below which grass is steppe.
  float steppe() const { return std::min(2 * map_.recipe.desert, map_.recipe.desert + 0.12F); }

  const MapBuilder& map_;
  Field from_fresh_;
  Field wetness_;
  Field sand_;
};

/// Whether everyone can walk to everyone else.
bool is_one_land(const Terrain& terrain) {
  const Extent extent = Extent::of(terrain);
  const Mask open = mask_of(extent, [&](size_t tile) { return is_walkable(terrain.biomes[tile]); });
  const Mask joined = flood_fill(extent, open, {terrain.starts.front()});
  return std::ranges::all_of(terrain.starts, [&](uint32_t start) { return joined[start] != 0; });
}

Generated attempt(const Recipe& recipe, uint64_t seed, uint32_t nth) {
  MapBuilder map(recipe, draws::mix(draws::spread_seed(seed) + nth));
  place_starts(map);
  grow_land(map);
  add_islets(map);
  raise_heights(map);
  run_rivers(map);
  balance_starts(map);
  level_homes(map);
  dig_ponds(map);
  Generated result{finish(map), std::move(map.rivers), {}};
  result.fairness = judge(result.terrain, {map.home, recipe.ponds > 0, recipe.rings}, seed);
  if (recipe.layout != Layout::Islands && !is_one_land(result.terrain)) {
    result.fairness.faults.emplace_back("some starts cannot be reached on foot");
    result.fairness.excess += 10;
  }
  return result;
}

}  // namespace

MapBuilder::MapBuilder(const Recipe& wanted, uint64_t its_seed)
    : recipe(wanted),
      extent(wanted.extent),
      seed(its_seed),
      span(extent.span()),
      territory_radius(
          maths::sqrt(tiles_of_land(wanted) / static_cast<float>(wanted.players) / maths::kPi)),
      home(home_radius(extent, tiles_of_land(wanted) / static_cast<float>(wanted.players))),
      detail_noise(noise("grain", 0.025F * span, 0.6F)),
      biomes(extent.tiles(), Biome::Sea),
      lift(extent.tiles()),
      heights(extent.tiles()) {}

void MapBuilder::measure_from_starts() {
  Mask mask(extent.tiles());
  for (const uint32_t start : starts) mask[start] = 1;
  from_start = distance_transform(extent, mask);
}

Terrain finish(const MapBuilder& map) {
  const Climate climate(map);
  Terrain terrain;
  terrain.columns = static_cast<uint32_t>(map.extent.columns);
  terrain.rows = static_cast<uint32_t>(map.extent.rows);
  terrain.starts = map.starts;
  terrain.heights.resize(terrain.tiles());
  terrain.biomes.resize(terrain.tiles());
  terrain.colors.resize(terrain.tiles());
  for (uint32_t tile = 0; tile < terrain.tiles(); ++tile) {
    const Biome biome = climate.biome(tile);
    terrain.heights[tile] = static_cast<uint16_t>(map.heights[tile] * kHeightSteps);
    terrain.biomes[tile] = biome;
    terrain.colors[tile] = climate.color(tile, biome);
  }
  return terrain;
}

uint32_t players_that_fit(const Recipe& recipe) {
  return std::min(maths::to_count(tiles_of_land(recipe)) / kLeastPlayerTiles, kMostPlayers);
}

Generated generate(const Recipe& recipe, uint64_t seed) {
  const TilePool pool;
  Refined<Generated> map = refine(
      attempt(recipe, seed, 0), kMostAttempts,
      [](const Generated& made) {
        return Grade{made.fairness.faults.empty(), made.fairness.excess};
      },
      [&](const Generated&, uint32_t nth) { return attempt(recipe, seed, nth); });
  map.best.attempts = map.attempts;
  return std::move(map.best);
}

}  // namespace droves::terrain
