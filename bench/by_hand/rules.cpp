// The tick rules: upkeep, death and breeding for blobs, and rot for food.
#include "bench/by_hand/world.h"

namespace by_hand {
namespace {

constexpr int32_t kDead = 0;
constexpr float kDeathChance = 0.002F;
constexpr float kBreedingChance = 0.25F;
constexpr float kBreedingEnergy = 80;
constexpr float kFoodLife = 50;

Floats upkeep(const Herd& blobs, int row) {
  const Floats size = load(blobs[kSize].from(row));
  const Floats pace = load(blobs[kPace].from(row));
  return 0.3F + 0.4F * size * size * size * pace * pace + 0.03F * load(blobs[kSense].from(row));
}

void live(const World& world, Part part, std::vector<Parent>& parents) {
  const Herd& blobs = world.blobs;
  const Chance death = world.chance(Purpose::Death);
  const Chance birth = world.chance(Purpose::Birth);
  for (int row = part.begin; row < part.end; row += kLanes) {
    const Ints ids = load(blobs.ids().from(row));
    const Floats energy = load(blobs[kEnergy].from(row)) - upkeep(blobs, row);
    const Ints lives = (load(blobs.fates().from(row)) == kAlive) & (energy > 0) &
                       (death.uniform(ids) >= kDeathChance) & (kLaneNumbers + row < part.end);
    const Ints breeds =
        lives & (energy >= kBreedingEnergy) & (birth.uniform(ids) < kBreedingChance);
    store(blobs[kEnergy].from(row), breeds ? energy - kChildEnergy : energy);
    store(blobs.fates().from(row), lives ? all(kAlive) : all(kDead));
    for_each_lane(breeds, [&](int lane) { parents.push_back({ids[lane], row + lane}); });
  }
}

void rot(const Herd& food) {
  for (int row = 0; row < food.count(); row += kLanes) {
    const Floats age = load(food[kAge].from(row));
    store(food.fates().from(row), age >= kFoodLife ? all(kDead) : load(food.fates().from(row)));
    store(food[kAge].from(row), age + 1);
  }
}

}  // namespace

void apply_rules(World& world) {
  world.team.share(world.blobs.count(), kLanes, [&](Part part) {
    std::vector<Parent>& parents = world.lists[part.thread].parents;
    parents.clear();
    live(world, part, parents);
  });
  rot(world.food);
}

}  // namespace by_hand
