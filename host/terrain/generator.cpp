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
    Tint result = *this;
    for (size_t nth = 0; nth < 3; ++nth)
      result.channels[nth] = mix(channels[nth], other.channels[nth], share);
    return result;
  }
  Rgb times(float factor) const {
    Rgb color;
    for (size_t nth = 0; nth < 3; ++nth)
      color[nth] = static_cast<uint8_t>(std::clamp(channels[nth] * factor, 0.0F, 255.0F));
    return color;
  }
};

/// Gives each tile its biome and its colour.
class Climate {
 public:
  explicit Climate(const Draft& draft)
      : draft_(draft),
        from_fresh_(distance_to(draft.extent, mask_of(draft.extent,
                                                      [&](uint32_t tile) {
                                                        return is_fresh_water(draft.biomes[tile]) ||
                                                               draft.biomes[tile] == Biome::Ford;
                                                      }))),
        wetness_(draft.noise("rain", draft.span / draft.recipe.patches, 0.56F)),
        sand_(draft.noise("sand", 0.09F * draft.span, 0.4F)) {
    constexpr int kBins = 1024;
    std::vector<uint32_t> counts(kBins + 1);
    const auto bin_of = [&](uint32_t tile) {
      return static_cast<size_t>(kBins * maths::unit(wetness_[tile] / 10 + 0.5F));
    };
    for (uint32_t tile = 0; tile < wetness_.size(); ++tile) {
      float& wet = wetness_[tile];
      wet += 0.7F * ease(0.04F * draft.span, 0, from_fresh_[tile]) +
             2 * std::min(draft.lift[tile], kHillLift);
      // All starts have the same climate.
      wet *= ease(0.8F * draft.home, 2.2F * draft.home,
                  draft.from_start[tile] * (1 + 0.12F * draft.grain[tile]));
      if (draft.biomes[tile] == Biome::Meadow && draft.lift[tile] < kHillLift)
        ++counts[bin_of(tile)];
    }
    // From here on, a tile's wetness is the share of the lowland that is drier.
    for (size_t bin = 1; bin <= kBins; ++bin) counts[bin] += counts[bin - 1];
    for (uint32_t tile = 0; tile < wetness_.size(); ++tile)
      wetness_[tile] =
          static_cast<float>(counts[bin_of(tile)]) / static_cast<float>(counts.back() + 1);
  }

  Biome biome(uint32_t tile) const {
    const Recipe& recipe = draft_.recipe;
    const float lift = draft_.lift[tile];
    const float wet = wetness_[tile];
    if (draft_.biomes[tile] != Biome::Meadow) return draft_.biomes[tile];
    if (lift >= kMountainLift)
      return lift + 0.04F * draft_.grain[tile] > kSnowLift ? Biome::Snow : Biome::Mountain;
    const float beach = draft_.span * (0.0055F + 0.0045F * sand_[tile]);
    if (draft_.from_sea[tile] <= std::max(beach, sand_[tile] > -1 ? 1.0F : 0.0F))
      return Biome::Beach;
    const float strand = 0.008F * draft_.span * std::min(sand_[tile] - 0.5F, 1.0F);
    if (from_fresh_[tile] <= strand && lift < 0.5F * kHillLift) return Biome::Beach;
    if (lift + 0.02F * draft_.grain[tile] > kHillLift + (wet > 1 - recipe.forest ? 0.1F : 0))
      return Biome::Hills;
    if (wet < recipe.desert) return Biome::Desert;
    const float fen = 0.012F * draft_.span * (0.4F * draft_.grain[tile] - sand_[tile] - 0.2F);
    if (from_fresh_[tile] < fen && draft_.clear_of_home(tile) == 1) return Biome::Marsh;
    if (wet >= 1 - recipe.forest) return Biome::Forest;
    return wet < steppe() ? Biome::Steppe : Biome::Meadow;
  }

  Rgb color(uint32_t tile, Biome biome) const {
    const float wet = wetness_[tile];
    const float lift = draft_.lift[tile];
    const float mottle = 1 + 0.018F * draft_.grain[tile];
    const Tint own(biome);
    const Tint grass =
        Tint(Biome::Steppe)
            .towards(Tint(Biome::Meadow), ease(steppe() - 0.08F, steppe() + 0.08F, wet))
            .towards(Tint(Biome::Forest), 0.3F * ease(0.35F, 1, wet));
    switch (biome) {
      case Biome::Sea: {
        const float depth = 1 - draft_.heights[tile] / kSeaLevel;
        return Tint(Rgb{96, 190, 196})
            .towards(Tint(Rgb{48, 128, 172}), ease(0, 0.35F, depth))
            .towards(own, ease(0.2F, 0.8F, depth))
            .times(1);
      }
      case Biome::Lake:
      case Biome::River:
      case Biome::Ford:
      case Biome::Snow: return own.times(1);
      case Biome::Meadow:
      case Biome::Steppe:
      case Biome::Hills:
        return grass.towards(Tint(Biome::Hills), ease(0.4F * kHillLift, 1.3F * kHillLift, lift))
            .towards(Tint(Biome::Mountain), 0.8F * ease(1.3F * kHillLift, kMountainLift, lift))
            .times(mottle);
      case Biome::Desert:
        return own.towards(Tint(Biome::Steppe), 0.6F * ease(0.6F, 1, wet / draft_.recipe.desert))
            .times(mottle);
      case Biome::Mountain:
        return own.towards(Tint(Rgb{158, 154, 154}), ease(kMountainLift, kSnowLift, lift))
            .times(mottle);
      case Biome::Forest:
        return own.times(mottle * (1.1F - 0.2F * ease(1 - draft_.recipe.forest, 1, wet)));
      case Biome::Beach:
      case Biome::Marsh: break;
    }
    return own.times(mottle);
  }

 private:
  /// The wetness below which grass is steppe.
  float steppe() const { return std::min(2 * draft_.recipe.desert, draft_.recipe.desert + 0.12F); }

  const Draft& draft_;
  Field from_fresh_;
  Field wetness_;
  Field sand_;
};

/// Whether everyone can walk to everyone else.
bool is_one_land(const Terrain& terrain) {
  const Extent extent = Extent::of(terrain);
  const Mask open =
      mask_of(extent, [&](uint32_t tile) { return is_walkable(terrain.biomes[tile]); });
  const Mask joined = joined_to(extent, open, {terrain.starts.front()});
  return std::ranges::all_of(terrain.starts, [&](uint32_t start) { return joined[start] != 0; });
}

Generated attempt(const Recipe& recipe, uint64_t seed, uint32_t nth) {
  Draft draft(recipe, draws::mix(draws::spread_seed(seed) + nth));
  place_starts(draft);
  grow_land(draft);
  add_islets(draft);
  raise_heights(draft);
  run_rivers(draft);
  balance_starts(draft);
  level_homes(draft);
  dig_ponds(draft);
  Generated map{finish(draft), std::move(draft.rivers), {}};
  map.fairness = judge(map.terrain, {draft.home, recipe.ponds > 0, recipe.rings}, seed);
  if (recipe.layout != Layout::Islands && !is_one_land(map.terrain)) {
    map.fairness.faults.emplace_back("some starts cannot be reached on foot");
    map.fairness.excess += 10;
  }
  return map;
}

}  // namespace

Draft::Draft(const Recipe& wanted, uint64_t its_seed)
    : recipe(wanted),
      extent(wanted.extent),
      seed(its_seed),
      span(extent.span()),
      realm(maths::sqrt(tiles_of_land(wanted) / static_cast<float>(wanted.players) / maths::kPi)),
      home(home_of(extent, tiles_of_land(wanted) / static_cast<float>(wanted.players))),
      grain(noise("grain", 0.025F * span, 0.6F)),
      biomes(extent.tiles(), Biome::Sea),
      lift(extent.tiles()),
      heights(extent.tiles()) {}

void Draft::measure_from_starts() {
  Mask mask(extent.tiles());
  for (const uint32_t start : starts) mask[start] = 1;
  from_start = distance_to(extent, mask);
}

Terrain finish(const Draft& draft) {
  const Climate climate(draft);
  Terrain terrain;
  terrain.columns = static_cast<uint32_t>(draft.extent.columns);
  terrain.rows = static_cast<uint32_t>(draft.extent.rows);
  terrain.starts = draft.starts;
  for (uint32_t tile = 0; tile < terrain.tiles(); ++tile) {
    terrain.heights.push_back(static_cast<uint16_t>(draft.heights[tile] * kHeightSteps));
    terrain.biomes.push_back(climate.biome(tile));
    terrain.colors.push_back(climate.color(tile, terrain.biomes.back()));
  }
  return terrain;
}

uint32_t players_that_fit(const Recipe& recipe) {
  return std::min(maths::to_count(tiles_of_land(recipe)) / kLeastPlayerTiles, kMostPlayers);
}

Generated generate(const Recipe& recipe, uint64_t seed) {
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
