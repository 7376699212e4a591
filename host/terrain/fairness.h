// Places resources in rings round the players' starts, and measures how fair a map is to them.
#pragma once

#include <optional>
#include <string>

#include "host/terrain/layers.h"

namespace droves::terrain {

/// How many of one resource go in each ring round each start. Rings are measured by walking
/// distance.
struct Rings {
  std::string name;
  std::vector<uint32_t> counts;
  float width = 1;  ///< In tiles.
};

/// Tiles by player, then by ring. They lie on land that is nearer to that player than to any other.
/// A ring that has no such land gets nothing.
std::vector<uint32_t> place_rings(const Terrain& terrain, const WalkDistances& walks,
                                  const Rings& rings, uint64_t seed);
/// Moves each spot whose tile is taken to a free one nearby, in the same ring and with as nearly
/// the same walk as can be, and marks its tile as taken. A spot stays if there is no room.
void keep_apart(const Terrain& terrain, const WalkDistances& walks, const Rings& rings,
                std::vector<uint32_t>& spots, Mask& taken);

/// What one player has. Lengths and areas are in tiles.
struct PlayerShare {
  struct Resource {
    std::vector<uint32_t> counts;  ///< By ring.
    float mean_walk = 0;
  };

  uint32_t land = 0;                 ///< Walkable, and nearer on foot than to any other start.
  uint32_t flats = 0;                ///< Of that, what is level and within `home_radius`.
  std::optional<float> fresh_water;  ///< The walk to the nearest on that land.
  std::vector<Resource> resources;
};

struct Fairness {
  /// The share by which the best-off player may exceed the worst-off.
  static constexpr float kAreaTolerance = 0.1F;
  static constexpr float kWalkTolerance = 0.25F;

  std::vector<PlayerShare> shares;
  std::vector<std::string> faults;  ///< None if the map is fair.
  float excess = 0;                 ///< How far the map exceeds the tolerances, in total.
};

inline constexpr float kFlatSlope = 0.1F;
/// The radius of the flats round a start, where each player has this many tiles.
float home_radius(Extent extent, float tiles_each);

struct FairnessCriteria {
  float home = 0;
  bool fresh_water = true;  ///< Whether it must be equally near.
  std::vector<Rings> rings;
};

Fairness judge(const Terrain& terrain, const FairnessCriteria& criteria, uint64_t seed);

}  // namespace droves::terrain
