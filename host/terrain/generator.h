// The procedural map generator. A recipe and a seed give the same bits on every machine and in
// every release, so any change to what a step does needs a new key in the recipe.
#pragma once

#include "host/terrain/fairness.h"

namespace droves::terrain {

enum class Layout : uint8_t { Continent, Islands, Inland };
inline constexpr std::array<std::string_view, 3> kLayoutNames = {"continent", "islands", "inland"};

struct Recipe {
  Extent extent;
  Layout layout = Layout::Continent;
  uint32_t players = 1;
  float land = 0.45F;  ///< The share of the map that the players' land takes.
  float roughness = 0.5F;
  uint32_t ranges = 3;
  uint32_t rivers = 5;
  uint32_t lakes = 2;
  uint32_t ponds = 1;  ///< By each start.
  uint32_t islets = 4;
  float forest = 0.3F;  ///< A share of the lowland, like `desert`.
  float desert = 0.1F;
  float patches = 6;  ///< About how many wet and dry regions there are from side to side.
  std::vector<Rings> rings = {};  ///< A map must have room for these.
};

inline constexpr int kLeastSide = 16;
inline constexpr uint32_t kMostPlayers = 16;
inline constexpr uint32_t kLeastPlayerTiles = 150;
inline constexpr uint32_t kMostAttempts = 12;

/// How many players the recipe has land for.
uint32_t players_that_fit(const Recipe& recipe);

struct Generated {
  Terrain terrain;
  /// Each river's middle, from its source to the first tile of the sea or of another river. On an
  /// inland map it may end at the edge.
  std::vector<std::vector<uint32_t>> rivers;
  Fairness fairness;
  uint32_t attempts = 0;
};

/// The first map that is fair, or else the fairest of `kMostAttempts`. The players must fit.
Generated generate(const Recipe& recipe, uint64_t seed);

}  // namespace droves::terrain
