// Generated maps, measured afresh by plain code that shares nothing with the generator's own judge.
#include "host/terrain/generator.h"

#include <gtest/gtest.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <queue>

namespace droves::terrain {
namespace {

/// scripts/studies/maps.py asks for more.
int seeds() {
  const char* asked = std::getenv("DROVES_MAP_SEEDS");
  return asked != nullptr ? std::atoi(asked) : 4;
}

Recipe recipe_for(Layout layout, uint32_t players, int side = 160) {
  return {.extent = {side, side},
          .layout = layout,
          .players = players,
          .land = layout == Layout::Islands ? 0.36F : 0.45F,
          .rings = {{"gold", {1, 2, 4}, 0.04F * static_cast<float>(side)}}};
}

struct Reach {
  int twelfths = -1;
  int player = -1;
};

/// Dijkstra's algorithm. A diagonal step is 17 twelfths long, and needs both tiles beside it.
template <class Open>
std::vector<Reach> reach_from(const Terrain& map, const std::vector<uint32_t>& starts,
                              Open is_open) {
  const Extent extent = Extent::of(map);
  const auto open = [&](int x, int y) {
    return extent.holds(x, y) && is_open(map.biomes[extent.tile(x, y)]);
  };
  std::vector<Reach> reach(map.tiles());
  using Entry = std::tuple<int, int, uint32_t>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  for (size_t player = 0; player < starts.size(); ++player)
    queue.emplace(0, player, starts[player]);
  while (!queue.empty()) {
    const auto [cost, player, tile] = queue.top();
    queue.pop();
    if (reach[tile].player >= 0) continue;
    reach[tile] = {cost, player};
    for (int nth = 0; nth < 9; ++nth) {
      const int x = extent.x(tile) + nth % 3 - 1;
      const int y = extent.y(tile) + nth / 3 - 1;
      if (open(x, y) && reach[extent.tile(x, y)].player < 0 && open(x, extent.y(tile)) &&
          open(extent.x(tile), y))
        queue.emplace(cost + (nth % 2 == 0 ? 17 : 12), player, extent.tile(x, y));
    }
  }
  return reach;
}

bool on_foot(Biome biome) { return biome >= Biome::Ford && biome <= Biome::Hills; }

double spread_of(const std::vector<int>& values) {
  return static_cast<double>(std::ranges::max(values)) / std::ranges::min(values) - 1;
}

void expect_equal_rings(const Terrain& map, const std::vector<Reach>& reach, const Rings& rings,
                        uint64_t seed) {
  std::vector counts(map.starts.size(), std::vector<uint32_t>(rings.counts.size()));
  for (const uint32_t tile : place_rings(map, distances_from_starts(map), rings, seed)) {
    ASSERT_GE(reach[tile].player, 0) << "a resource cannot be reached on foot";
    ++counts[reach[tile].player].at(
        static_cast<size_t>(static_cast<float>(reach[tile].twelfths) / 12 / rings.width));
  }
  for (const std::vector<uint32_t>& own : counts) EXPECT_EQ(own, rings.counts);
}

/// No land of one player is within two tiles of another's.
void expect_islands_apart(const Terrain& map) {
  const Extent extent = Extent::of(map);
  const std::vector<Reach> land =
      reach_from(map, map.starts, [](Biome biome) { return biome != Biome::Sea; });
  int touching = 0;
  extent.each([&](uint32_t tile, Vec2 spot) {
    if (land[tile].player < 0) return;
    extent.around(spot, 2, [&](uint32_t near, Vec2 other) {
      touching += distance_between(spot, other) < 3 && land[near].player >= 0 &&
                  land[near].player != land[tile].player;
    });
  });
  EXPECT_EQ(touching, 0);
}

void expect_rivers_to_fall_to_the_sea(const Generated& made, Layout layout) {
  const Terrain& map = made.terrain;
  const Extent extent = Extent::of(map);
  std::vector<uint32_t> outlets;
  extent.each([&](uint32_t tile, Vec2 spot) {
    if (extent.to_edge(spot) == 0 && map.biomes[tile] <= Biome::Ford) outlets.push_back(tile);
  });
  const std::vector<Reach> wet =
      reach_from(map, outlets, [](Biome biome) { return biome <= Biome::Ford; });
  int stranded = 0;
  for (uint32_t tile = 0; tile < map.tiles(); ++tile)
    stranded += map.biomes[tile] == Biome::River && wet[tile].player < 0;
  EXPECT_EQ(stranded, 0);
  for (const std::vector<uint32_t>& course : made.rivers) {
    for (size_t nth = 1; nth < course.size(); ++nth) {
      ASSERT_LE(map.biomes[course[nth]], Biome::Ford);
      ASSERT_EQ(distance_between(extent.spot(course[nth]), extent.spot(course[nth - 1])), 1);
      ASSERT_LE(map.heights[course[nth]], map.heights[course[nth - 1]]);
    }
    const Biome end = map.biomes[course.back()];
    EXPECT_TRUE(end == Biome::River || end == Biome::Ford ||
                (end == Biome::Sea && layout != Layout::Inland));
  }
}

struct Worst {
  double land = 0;
  double flats = 0;
  size_t rivers = 0;
  uint32_t attempts = 0;
};

void examine(const Recipe& recipe, uint64_t seed, Worst& worst) {
  SCOPED_TRACE(testing::Message() << recipe.players << " players, seed " << seed);
  const Generated made = generate(recipe, seed);
  const Terrain& map = made.terrain;
  ASSERT_EQ(map.starts.size(), recipe.players);
  EXPECT_EQ(made.fairness.faults, std::vector<std::string>{});
  const std::vector<Reach> reach = reach_from(map, map.starts, on_foot);
  const float share = recipe.layout == Layout::Inland ? 1 : recipe.land;
  const float home = home_radius(
      recipe.extent, share * static_cast<float>(map.tiles()) / static_cast<float>(recipe.players));
  std::vector<int> land(recipe.players);
  std::vector<int> flats(recipe.players);
  for (uint32_t tile = 0; tile < map.tiles(); ++tile) {
    if (reach[tile].player < 0) continue;
    ++land[reach[tile].player];
    flats[reach[tile].player] += static_cast<float>(reach[tile].twelfths) <= 12 * home &&
                                 gradient_at(map, tile).length() < kFlatSlope;
  }
  worst = {std::max(worst.land, spread_of(land)), std::max(worst.flats, spread_of(flats)),
           worst.rivers + made.rivers.size(), worst.attempts + made.attempts};
  EXPECT_LE(spread_of(land), 0.1);
  EXPECT_LE(spread_of(flats), 0.1);
  EXPECT_GT(flats[0], 2 * home * home);
  EXPECT_FALSE(made.rivers.empty());
  expect_equal_rings(map, reach, recipe.rings[0], seed);
  expect_rivers_to_fall_to_the_sea(made, recipe.layout);
  if (recipe.layout == Layout::Islands) expect_islands_apart(map);
}

class EveryLayout : public testing::TestWithParam<Layout> {};

TEST_P(EveryLayout, IsFairForTwoToEightPlayers) {
  Worst worst;
  for (uint32_t players = 2; players <= 8; ++players) {
    for (int seed = 1; seed <= seeds(); ++seed)
      examine(recipe_for(GetParam(), players), seed, worst);
  }
  std::printf(
      "%s: %d maps from %u attempts, %zu rivers; land differs by at most %.1f%%, flats by %.1f%%\n",
      kLayoutNames[static_cast<size_t>(GetParam())].data(), 7 * seeds(), worst.attempts,
      worst.rivers, 100 * worst.land, 100 * worst.flats);
}

TEST_P(EveryLayout, KeepsItsRulesAtTheEndsOfEveryKnob) {
  Rng rng(1, "knobs");
  const auto either = [&](auto low, auto high) { return rng.below(2) == 0 ? low : high; };
  for (int seed = 1; seed <= 10 * seeds(); ++seed) {
    Recipe recipe{.extent = {either(kLeastSide, 70), either(kLeastSide, 45)},
                  .layout = GetParam(),
                  .land = either(0.1F, 0.8F),
                  .roughness = either(0.0F, 1.0F),
                  .ranges = either(0U, 12U),
                  .rivers = either(0U, 12U),
                  .lakes = either(0U, 12U),
                  .ponds = either(0U, 4U),
                  .islets = either(0U, 12U),
                  .forest = either(0.0F, 1.0F),
                  .desert = either(0.0F, 1.0F),
                  .patches = either(1.0F, 200.0F)};
    if (players_that_fit(recipe) == 0) continue;
    recipe.players = either(1U, players_that_fit(recipe));
    SCOPED_TRACE(seed);
    const Generated made = generate(recipe, seed);
    for (const uint32_t start : made.terrain.starts)
      EXPECT_TRUE(on_foot(made.terrain.biomes[start]));
    expect_rivers_to_fall_to_the_sea(made, recipe.layout);
    if (recipe.layout == Layout::Islands) expect_islands_apart(made.terrain);
  }
}

INSTANTIATE_TEST_SUITE_P(Generator, EveryLayout,
                         testing::Values(Layout::Continent, Layout::Islands, Layout::Inland));

// Snapshots hold a recipe and a seed, so these can never change.
TEST(Generator, GivesTheSameBitsInEveryRelease) {
  const auto hash = [](Layout layout, uint32_t players, Extent extent) {
    Recipe recipe = recipe_for(layout, players, extent.rows);
    recipe.extent = extent;
    uint64_t sum = 0;
    for (uint64_t seed = 1; seed <= 3; ++seed) {
      const Terrain map = generate(recipe, seed).terrain;
      const auto add = [&](uint64_t value) { sum = draws::mix(sum + value + 1); };
      for (uint32_t tile = 0; tile < map.tiles(); ++tile) {
        add(map.heights[tile]);
        add(static_cast<uint64_t>(map.biomes[tile]));
        for (const uint8_t channel : map.colors[tile]) add(channel);
      }
      for (const uint32_t tile : map.starts) add(tile);
      for (const uint32_t tile :
           place_rings(map, distances_from_starts(map), recipe.rings[0], seed))
        add(tile);
    }
    return sum;
  };
  EXPECT_EQ(hash(Layout::Continent, 7, {200, 150}), 3539598018783682507U);
  EXPECT_EQ(hash(Layout::Islands, 3, {128, 128}), 6806318409047949533U);
  EXPECT_EQ(hash(Layout::Inland, 5, {90, 120}), 5862091103613548090U);
}

TEST(Generator, MakesEveryBiomeInTheSharesAskedFor) {
  Recipe recipe = recipe_for(Layout::Continent, 2, 256);
  recipe.desert = 0.25F;
  std::map<Biome, double> tiles;
  for (const Biome biome : generate(recipe, 1).terrain.biomes) ++tiles[biome];
  EXPECT_EQ(tiles.size(), kBiomeNames.size());
  EXPECT_NEAR(1 - tiles[Biome::Sea] / recipe.extent.tiles(), recipe.land, 0.04);
  const double lowland =
      tiles[Biome::Meadow] + tiles[Biome::Forest] + tiles[Biome::Steppe] + tiles[Biome::Desert];
  EXPECT_NEAR(tiles[Biome::Desert] / lowland, 0.25, 0.05);
  EXPECT_NEAR(tiles[Biome::Forest] / lowland, 0.3, 0.08);
}

TEST(Generator, RoughnessSteepensTheLand) {
  const auto total_slope = [](float roughness) {
    const Terrain map =
        generate(
            {.extent = {96, 96}, .layout = Layout::Inland, .roughness = roughness, .ranges = 0}, 1)
            .terrain;
    double total = 0;
    for (uint32_t tile = 0; tile < map.tiles(); ++tile) total += slope_at(map, tile, false);
    return total;
  };
  EXPECT_GT(total_slope(1), 3 * total_slope(0));
}

TEST(Generator, SaysSoIfNoMapIsFair) {
  Recipe recipe = recipe_for(Layout::Islands, 4, 64);
  recipe.rings[0].width = 40;
  const Generated made = generate(recipe, 1);
  EXPECT_EQ(made.attempts, kMostAttempts);
  EXPECT_EQ(std::ranges::count(made.fairness.faults, "a ring of gold has no land"), 1);
}

// On these maps much land is equally far from two starts.
TEST(Generator, GivesDisputedLandToTheFirstStart) {
  Worst worst;
  examine(recipe_for(Layout::Continent, 5), 172, worst);
  examine(recipe_for(Layout::Continent, 8), 189, worst);
}

TEST(Fields, DistancesAreExact) {
  const Extent extent{37, 23};
  const Mask mask = mask_of(extent, [](uint32_t tile) { return draws::bits(1, tile) % 60 == 0; });
  const Field distances = distance_transform(extent, mask);
  extent.each([&](uint32_t tile, Vec2 spot) {
    float nearest = 1e9F;
    extent.each([&](uint32_t other, Vec2 its) {
      nearest = mask[other] ? std::min(nearest, distance_between(spot, its)) : nearest;
    });
    EXPECT_EQ(distances[tile], nearest);
  });
}

TEST(Fields, DistancesAreExactUpToALimitAndAboveItBeyond) {
  const Extent extent{61, 47};
  const Mask mask = mask_of(extent, [](uint32_t tile) { return draws::bits(2, tile) % 200 == 0; });
  const Field exact = distance_transform(extent, mask);
  for (const float limit : {0.5F, 3.0F, 7.7F}) {
    const Field near = distance_transform(extent, mask, limit);
    for (uint32_t tile = 0; tile < extent.tiles(); ++tile) {
      ASSERT_TRUE(exact[tile] <= limit ? near[tile] == exact[tile] : near[tile] > limit) << tile;
    }
  }
}

TEST(Fields, AFloodReachesJustWhatAWalkDoes) {
  const Extent extent{61, 47};
  const Mask open = mask_of(extent, [](uint32_t tile) { return draws::bits(3, tile) % 100 < 62; });
  const auto first = static_cast<uint32_t>(std::find(&open[1400], &open.back(), 1) - open.data());
  const Mask joined = flood_fill(extent, open, {first});
  const WalkDistances walks = walk(extent, open, {&first, 1});
  EXPECT_EQ(joined, mask_of(extent, [&](uint32_t tile) { return walks.reaches(tile); }));
  EXPECT_GT(std::ranges::count(joined, 1), 100);
  EXPECT_NE(joined, open);
}

TEST(TilePool, UsesAFreedListAgainAndLetsAnotherOutliveIt) {
  constexpr size_t kTiles = 1U << 20U;
  Field kept;
  {
    const TilePool pool;
    const auto address = [](const Field& field) {
      return reinterpret_cast<uintptr_t>(field.data());
    };
    const uintptr_t freed = address(Field(kTiles, 1));
    const std::vector<float> other(kTiles, 2);  // It would get that memory, if the system had it.
    kept = Field(kTiles);
    EXPECT_EQ(address(kept), freed);
    EXPECT_EQ(other.back(), 2);
  }
  EXPECT_EQ(std::ranges::count(kept, 0), kTiles);
}

}  // namespace
}  // namespace droves::terrain
