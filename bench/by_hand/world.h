// The state of configs/bench.toml, and the phases of its tick.
#pragma once

#include <vector>

#include "bench/by_hand/chance.h"
#include "bench/by_hand/herd.h"

namespace by_hand {

/// The heading is kept as a unit vector, which saves an atan2, a sine and a cosine at each step.
enum BlobValue : uint8_t {
  kFacingX = kY + 1,
  kFacingY,
  kPace,
  kSize,
  kSense,
  kEnergy,
  kBlobValues
};
enum FoodValue : uint8_t { kAge = kY + 1, kFoodValues };

inline constexpr float kReach = 0.5F;
inline constexpr float kSpeedPerPace = 0.5F;
inline constexpr float kTopPace = 2;
inline constexpr float kChildEnergy = 40;
inline constexpr int32_t kNobody = -1;

/// What one sense found for each blob.
struct Finds {
  explicit Finds(int capacity) : row(capacity), squared_distance(capacity) {}
  Column<int32_t> row;  ///< Or `kNobody`.
  Column<float> squared_distance;
};

/// A blob that may be in reach of its target once all have moved.
struct Bite {
  int biter;
  int target;
  bool at_food;
  float speed_left;
  float x = 0;  ///< Where the biter is once it has caught up.
  float y = 0;
  int32_t ticket = kAlive;
};

struct Parent {
  int32_t id;
  int row;
};

/// What one thread has listed in this tick.
struct alignas(64) Lists {
  std::vector<Bite> bites;
  std::vector<Parent> parents;
};

struct World {
  World(int n, uint64_t run_seed, int threads);
  Chance chance(Purpose purpose) const { return {seed, purpose, tick}; }

  int founders;
  uint64_t seed;
  int tick = 0;  ///< 0 at the start, and from 1 in the ticks.
  Team team;
  Torus torus;
  int capacity;
  Herd blobs{torus, kBlobValues, capacity};
  Herd food{torus, kFoodValues, capacity};
  Finds meal{capacity};
  Finds prey{capacity};
  Finds threat{capacity};
  std::vector<Lists> lists;
};

void populate(World& world);

// The tick, in order.
void sense(World& world);
void decide_and_move(World& world);
void act(World& world);
void apply_rules(World& world);
void commit(World& world);

}  // namespace by_hand
