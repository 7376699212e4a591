// The map generator's last steps, which move the starts until they share the land evenly, and then
// flatten the land round each.
#include "host/terrain/map_builder.h"

namespace droves::terrain {
namespace {

/// Who has how much land, and how that would change if the starts moved a little.
struct Territories {
  std::vector<float> land;
  /// At `one * players + other`: what one gains from the other by a step east, and by one south.
  std::vector<Vec2> gains;

  Territories(Extent extent, const Mask& open, const std::vector<uint32_t>& starts)
      : land(starts.size()), gains(starts.size() * starts.size()) {
    const Tiles<uint32_t> owners = walk(extent, open, starts).source;
    const auto outward = [&](uint32_t player, Vec2 spot) {
      const Vec2 offset = spot - extent.spot(starts[player]);
      return offset * (1 / std::max(offset.length(), 1.0F));
    };
    extent.each([&](uint32_t tile, Vec2 spot) {
      const uint32_t one = owners[tile];
      if (one == WalkDistances::kNever) return;
      land[one] += 1;
      extent.beside(tile, spot, [&](uint32_t next) {
        const uint32_t other = owners[next];
        if (other == one || other == WalkDistances::kNever) return;
        const Vec2 own = outward(one, spot);
        Vec2& gain = gains[one * starts.size() + other];
        gain = gain + own * (0.8F / std::max(distance_between(own, outward(other, spot)), 0.5F));
      });
    });
  }

  float spread() const { return std::ranges::max(land) / std::max(std::ranges::min(land), 1.0F); }

  std::vector<float> after(size_t one, Vec2 step) const {
    std::vector<float> result = land;
    for (size_t other = 0; other < land.size(); ++other) {
      const Vec2 gain = gains[one * land.size() + other];
      result[one] += gain.x * step.x + gain.y * step.y;
      result[other] -= gain.x * step.x + gain.y * step.y;
    }
    return result;
  }
};

float unevenness(const std::vector<float>& land) {
  float total = 0;
  for (const float own : land) total += own;
  float sum = 0;
  for (const float own : land) sum += maths::pow(own - total / static_cast<float>(land.size()), 2);
  return sum;
}

/// Takes the small steps that promise most, wherever `room` is enough for a home.
void shuffle(const MapBuilder& map, const Field& room, Territories& territories,
             std::vector<uint32_t>& starts) {
  const Extent extent = map.extent;
  const float stride = std::max(1.0F, maths::floor(0.08F * map.home));
  for (int round = 0; round < 4; ++round) {
    for (size_t one = 0; one < starts.size(); ++one) {
      const Vec2 from = extent.spot(starts[one]);
      const float needed = std::min(room[starts[one]], map.water_reach());
      // A step must be worth taking, or starts would drift for nothing.
      float least = 0.97F * unevenness(territories.land);
      Vec2 best;
      Extent{3, 3}.each([&](uint32_t, Vec2 way) {
        const Vec2 step = (way - Vec2{1, 1}) * stride;
        const float result = unevenness(territories.after(one, step));
        if (result >= least || room[extent.nearest(from + step)] < needed) return;
        least = result;
        best = step;
      });
      territories.land = territories.after(one, best);
      starts[one] = extent.nearest(from + best);
    }
  }
}

}  // namespace

void balance_starts(MapBuilder& map) {
  constexpr int kRounds = 12;
  constexpr float kEvenEnough = 1.05F;
  if (map.starts.size() == 1 || map.recipe.layout == Layout::Islands) return;
  const Extent extent = map.extent;
  const Mask open = map.walkable();
  Territories territories(extent, open, map.starts);
  float least = territories.spread();
  if (least <= kEvenEnough) return;

  const Field room = distance_to(
      extent,
      [&](uint32_t tile) {
        return map.biomes[tile] != Biome::Meadow || map.lift[tile] > kHillLift ||
               extent.to_edge(extent.spot(tile)) == 0;
      },
      map.water_reach());
  std::vector<uint32_t> starts = map.starts;
  for (int round = 0; round < kRounds && least > kEvenEnough; ++round) {
    const std::vector<uint32_t> before = starts;
    shuffle(map, room, territories, starts);
    if (starts == before) break;
    territories = Territories(extent, open, starts);
    if (territories.spread() >= least) continue;
    least = territories.spread();
    map.starts = starts;
  }
  map.measure_from_starts();
}

void level_homes(MapBuilder& map) {
  const Field from_water = distance_transform(map.extent, map.where_not(Biome::Meadow));
  const float flat = map.home + 1.5F;
  for (const uint32_t start : map.starts) {
    const float level = map.heights[start];
    const Vec2 centre = map.extent.spot(start);
    map.extent.around(centre, 2.2F * flat, [&](uint32_t tile, Vec2 spot) {
      if (map.biomes[tile] != Biome::Meadow) return;
      const float distance = distance_between(spot, centre);
      const float beyond = std::max(distance - flat, 0.0F);
      // The blend ends at any water, and at the foot of a mountain.
      const float shore = from_water[tile] / (from_water[tile] + beyond);
      const float foot =
          1 - smoothstep(0, 0.3F * flat, beyond) * smoothstep(0, kMountainLift, map.lift[tile]);
      const float others = distance <= map.from_start[tile] ? 1 : map.clear_of_home(tile);
      map.heights[tile] = mix(map.heights[tile], level,
                              smoothstep(2.2F * flat, flat, distance) * shore * foot * others);
    });
  }
}

}  // namespace droves::terrain
