// Each blob scores its four actions, and takes a step for the best.
#include "bench/by_hand/world.h"

namespace by_hand {
namespace {

// In name order, which settles equal scores.
constexpr int32_t kEat = 0;
constexpr int32_t kFlee = 1;
constexpr int32_t kHunt = 2;
constexpr int32_t kWander = 3;

constexpr float kWanderWeight = 0.25F;
constexpr float kTurn = 0.3F;

struct Choice {
  Floats score = {};
  Ints action = all(kWander);
  Ints target = {};

  void consider(int32_t rival, Ints found, Floats first, Floats second) {
    const Floats product = unit(first) * unit(second);
    const Floats compensated = product + (1 - product) * 0.5F * product;
    const Ints wins = (found != kNobody) & (compensated > score);
    score = wins ? compensated : score;
    action = wins ? all(rival) : action;
    target = wins ? found : target;
  }
};

struct Pair {
  Floats x;
  Floats y;
};

/// The curve through (0, 0), (0.6, 0.2) and (1, 1).
Floats urgent(Floats need) {
  const Floats v = unit(need);
  return v < 0.6F ? v * (0.2F / 0.6F) : 0.2F + (v - 0.6F) * 2;
}

Choice decide(const World& world, int row) {
  const Floats energy = load(world.blobs[kEnergy].from(row));
  const Floats within = load(world.blobs[kSense].from(row));
  const Floats hunger = 1 - energy / 150;
  const auto found = [&](const Finds& finds) { return load(finds.row.from(row)); };
  const auto nearness = [&](const Finds& finds) {
    return 1 - sqrt(load(finds.squared_distance.from(row))) / within;
  };
  Choice choice;
  choice.consider(kEat, found(world.meal), hunger, nearness(world.meal));
  choice.consider(kFlee, found(world.threat), urgent(nearness(world.threat)), energy / 20);
  choice.consider(kHunt, found(world.prey), urgent(hunger), nearness(world.prey));
  const Ints exists = kLaneNumbers + row < world.blobs.count();
  choice.action = (exists & (choice.score >= kWanderWeight)) ? choice.action : all(kWander);
  return choice;
}

/// Along one axis. It is 0 for a blob that wanders.
Floats offset_to_target(const World& world, const Choice& choice, int axis, Floats own) {
  const Ints at_blob = (choice.action == kFlee) | (choice.action == kHunt);
  Floats place = gather_where(at_blob, world.blobs[axis].from(0), choice.target, own);
  place = gather_where(choice.action == kEat, world.food[axis].from(0), choice.target, place);
  return world.torus.offset(own, place);
}

/// A short series is enough for an angle within `kTurn`.
Pair turned(Pair facing, Floats angle) {
  const Floats square = angle * angle;
  const Floats sine = angle * (1 + square * (-1.0F / 6 + square * (1.0F / 120)));
  const Floats cosine = 1 + square * (-0.5F + square * (1.0F / 24));
  return {facing.x * cosine - facing.y * sine, facing.x * sine + facing.y * cosine};
}

/// The heading of a blob that has no direction to or from a target.
Pair free_heading(const Herd& blobs, int row, Ints wanders, const Chance& turn) {
  const Floats angle = (2 * turn.uniform(load(blobs.ids().from(row))) - 1) * kTurn;
  return turned({load(blobs[kFacingX].from(row)), load(blobs[kFacingY].from(row))},
                wanders ? angle : all(0.0F));
}

/// `gap` is from where each blob now is to where its target stood, and prey may come closer.
void list_bites(const Choice& choice, Ints chases, Floats gap, Floats speed_left, int row,
                std::vector<Bite>& bites) {
  constexpr float kNear = kReach + 0.01F;
  const Ints eats = choice.action == kEat;
  const Floats near = eats ? all(kNear) : all(kNear + kSpeedPerPace * kTopPace);
  for_each_lane(chases & (gap <= near), [&](int lane) {
    bites.push_back(
        {row + lane, choice.target[lane], choice.action[lane] == kEat, speed_left[lane]});
  });
}

void move(const World& world, int row, const Chance& turn, std::vector<Bite>& bites) {
  const Herd& blobs = world.blobs;
  const Choice choice = decide(world, row);
  const Ints chases = (choice.action == kEat) | (choice.action == kHunt);
  const Pair place = {load(blobs[kX].from(row)), load(blobs[kY].from(row))};
  const Pair offset = {offset_to_target(world, choice, kX, place.x),
                       offset_to_target(world, choice, kY, place.y)};
  const Floats distance = sqrt(offset.x * offset.x + offset.y * offset.y);

  const Floats to_unit = 1 / (chases ? distance : -distance);
  const Pair free = free_heading(blobs, row, choice.action == kWander, turn);
  const Pair facing = {distance > 0 ? offset.x * to_unit : free.x,
                       distance > 0 ? offset.y * to_unit : free.y};
  const Floats speed = kSpeedPerPace * load(blobs[kPace].from(row));
  const Floats step = chases ? min(speed, max(distance - kReach / 2, all(0.0F))) : speed;

  store(blobs[kFacingX].from(row), facing.x);
  store(blobs[kFacingY].from(row), facing.y);
  store(blobs.draft(kX).from(row), world.torus.wrapped(place.x + facing.x * step));
  store(blobs.draft(kY).from(row), world.torus.wrapped(place.y + facing.y * step));
  list_bites(choice, chases, distance - step, speed - step, row, bites);
}

}  // namespace

void decide_and_move(World& world) {
  const Chance turn = world.chance(Purpose::Turn);
  world.team.share(world.blobs.count(), kLanes, [&](Part part) {
    std::vector<Bite>& bites = world.lists[part.thread].bites;
    bites.clear();
    for (int row = part.begin; row < part.end; row += kLanes) move(world, row, turn, bites);
  });
  world.blobs.adopt_draft(kX);
  world.blobs.adopt_draft(kY);
}

}  // namespace by_hand
