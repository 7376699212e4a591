// The terrain of one world: a grid of tiles that is generated before the run and never changes.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "model/errors.h"
#include "model/maths.h"

namespace droves {

/// Scenarios compare these numbers and snapshots store them, so a new one goes at the end.
enum class Biome : uint8_t {
  Sea,
  Lake,
  River,
  Ford,  ///< Where a river can be crossed. It counts as land.
  Beach,
  Meadow,
  Forest,
  Marsh,
  Steppe,
  Desert,
  Hills,
  Mountain,
  Snow,
};
inline constexpr std::array<std::string_view, 13> kBiomeNames = {
    "sea",   "lake",   "river",  "ford",  "beach",    "meadow", "forest",
    "marsh", "steppe", "desert", "hills", "mountain", "snow"};

constexpr bool is_water(Biome biome) { return biome <= Biome::River; }
constexpr bool is_fresh_water(Biome biome) { return biome == Biome::Lake || biome == Biome::River; }

/// What `ground.NAME` reads. Each has one value for a whole tile. Distances are in world units.
enum class Layer : uint8_t {
  Red,  ///< 0..255, like `Green` and `Blue`.
  Green,
  Blue,
  Height,  ///< 0..1.
  Slope,   ///< 0..1.
  Water,   ///< 1 or 0.
  Biome,
  WaterDistance,
  FreshDistance,  ///< To a lake or a river.
  Start,          ///< Which start is nearest on foot, from 0; -1 if none can be reached.
  StartDistance,
};
inline constexpr std::array<std::string_view, 11> kLayerNames = {
    "red",   "green",          "blue",           "height", "slope",         "water",
    "biome", "water_distance", "fresh_distance", "start",  "start_distance"};

using Rgb = std::array<uint8_t, 3>;

/// Tiles cover the world exactly. Tile `row * columns + column` has x from `column * width /
/// columns`, and y from `row * height / rows`.
struct Terrain {
  uint32_t columns = 0;
  uint32_t rows = 0;
  // One for each tile.
  std::vector<uint16_t> heights;
  std::vector<Biome> biomes;
  std::vector<Rgb> colors;
  std::vector<uint32_t> starts;  ///< A tile for each player.

  size_t tiles() const { return size_t{columns} * rows; }
};

/// 32-bit words that the host computes for one world and the device only reads: a layer as the bits
/// of floats, a list of positions, or a `NavGrid`.
using Table = std::vector<uint32_t>;

/// The float at an index in a table, rounded down, or 0 past its end.
inline float table_value(const Table& table, float index) {
  const uint32_t nth = maths::to_count(index);
  return nth < table.size() ? from_bits(table[nth]) : 0;
}

/// A terrain, and the tables that one model reads of it, in the order of `Model::tables`. Worlds
/// share whatever is equal, and an engine keeps one copy of that.
struct Ground {
  std::shared_ptr<const Terrain> terrain;
  uint64_t seed = 0;  ///< That made the terrain. A run that is reseeded keeps it.
  /// A dynamic one is as it would be if all the cells and vars that it reads were 0.
  std::vector<std::shared_ptr<const Table>> tables;
  std::vector<Diagnostic> warnings;
  std::shared_ptr<const Table> walls = {};  ///< The terrain's own `blocked`, if it has that key.
};

/// The column under an x, or the row under a y, where `count` tiles cover `side`. A position beyond
/// an edge gives the tile at that edge, and NaN gives the first.
DROVES_INLINE float tile_along(float position, float side, float count) {
  const float tile = maths::floor(position * (count / side));
  return tile > 0 ? (tile < count ? tile : count - 1) : 0;
}

/// The middle of a column or a row.
DROVES_INLINE float middle_of(float tile, float side, float count) {
  return (tile + 0.5F) * (side / count);
}

}  // namespace droves
