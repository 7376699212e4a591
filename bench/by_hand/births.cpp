// New agents: the founders, the children and each tick's food.
#include <array>
#include <cmath>
#include <numbers>

#include "bench/by_hand/world.h"

namespace by_hand {
namespace {

struct Gene {
  BlobValue value;
  Purpose purpose;
  float least_start;
  float start_range;
  float step;
  float min;
  float max;
};

constexpr std::array<Gene, 3> kGenes = {{
    {kPace, Purpose::Pace, 0.8F, 0.4F, 0.05F, 0.5F, kTopPace},
    {kSize, Purpose::Size, 0.7F, 0.6F, 0.05F, 0.5F, 2},
    {kSense, Purpose::Sense, 8, 2, 0.5F, 6, 12},
}};
constexpr float kMutationChance = 0.2F;

/// Sets a value evenly within a range, for the agents from row `first` on.
void scatter(const Herd& herd, int first, int value, const Chance& chance, float low, float range) {
  for (int row = first; row < herd.count(); row += kLanes) {
    store(herd[value].from(row), low + range * chance.uniform(load(herd.ids().from(row))));
  }
}

void face_anywhere(const World& world, int first) {
  const Chance heading = world.chance(Purpose::Heading);
  for (int row = first; row < world.blobs.count(); ++row) {
    const float angle = 2 * std::numbers::pi_v<float> * heading.uniform(world.blobs.ids()[row]);
    world.blobs[kFacingX][row] = std::cos(angle);
    world.blobs[kFacingY][row] = std::sin(angle);
  }
}

void add_food(World& world, int count) {
  const int first = world.food.add(count);
  scatter(world.food, first, kX, world.chance(Purpose::FoodX), 0, world.torus.side);
  scatter(world.food, first, kY, world.chance(Purpose::FoodY), 0, world.torus.side);
  std::fill_n(world.food[kAge].from(first), count, 0.0F);
}

void add_founders(World& world) {
  const int first = world.blobs.add(world.founders);
  scatter(world.blobs, first, kX, world.chance(Purpose::BlobX), 0, world.torus.side);
  scatter(world.blobs, first, kY, world.chance(Purpose::BlobY), 0, world.torus.side);
  scatter(world.blobs, first, kEnergy, world.chance(Purpose::Energy), 10, 80);
  for (const Gene& gene : kGenes) {
    scatter(world.blobs, first, gene.value, world.chance(gene.purpose), gene.least_start,
            gene.start_range);
  }
  face_anywhere(world, first);
}

void mutate(const World& world, const Gene& gene, int first) {
  const Chance chance = world.chance(gene.purpose);
  for (int row = first; row < world.blobs.count(); row += kLanes) {
    const Floats drawn = chance.uniform(load(world.blobs.ids().from(row)));
    const Floats step = drawn < kMutationChance / 2 ? all(gene.step) : all(-gene.step);
    const Floats inherited = load(world.blobs[gene.value].from(row));
    const Floats mutated = drawn < kMutationChance ? inherited + step : inherited;
    store(world.blobs[gene.value].from(row), min(max(mutated, all(gene.min)), all(gene.max)));
  }
}

/// Children get their ids in the order of their parents'.
const std::vector<Parent>& parents_by_id(World& world) {
  std::vector<Parent>& parents = world.lists.front().parents;
  for (size_t thread = 1; thread < world.lists.size(); ++thread) {
    const std::vector<Parent>& more = world.lists[thread].parents;
    parents.insert(parents.end(), more.begin(), more.end());
  }
  std::sort(parents.begin(), parents.end(), [](Parent a, Parent b) { return a.id < b.id; });
  return parents;
}

void add_children(World& world) {
  const std::vector<Parent>& parents = parents_by_id(world);
  const int first = world.blobs.add(static_cast<int>(parents.size()));
  int row = first;
  for (const Parent& parent : parents) {
    for (const int value : std::array<int, 5>{kX, kY, kPace, kSize, kSense}) {
      world.blobs[value][row] = world.blobs[value][parent.row];
    }
    world.blobs[kEnergy][row++] = kChildEnergy;
  }
  for (const Gene& gene : kGenes) mutate(world, gene, first);
  face_anywhere(world, first);
}

void sort_herds(World& world) {
  world.blobs.sort(world.team);
  world.food.sort(world.team);
}

}  // namespace

World::World(int n, uint64_t run_seed, int threads)
    : founders(n),
      seed(run_seed),
      team{threads},
      torus(4 * std::sqrt(static_cast<float>(n))),
      capacity(4 * n + 1000),
      lists(threads) {}

void populate(World& world) {
  add_founders(world);
  add_food(world, world.founders / 4);
  sort_herds(world);
}

void commit(World& world) {
  add_children(world);
  add_food(world, world.founders / 20);
  sort_herds(world);
}

}  // namespace by_hand
