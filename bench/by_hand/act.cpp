// Those in reach draw lots for their targets, and the winners feed.
#include <algorithm>
#include <atomic>
#include <cmath>

#include "bench/by_hand/world.h"

namespace by_hand {
namespace {

constexpr float kEnergyOfFood = 25;
constexpr float kEnergyPerPreySize = 20;

const Herd& victims_of(const World& world, const Bite& bite) {
  return bite.at_food ? world.food : world.blobs;
}

/// A hunter whose prey has stepped out of reach follows it with what is left of its speed. True if
/// it ends in reach.
bool close_in(const World& world, Bite& bite) {
  const Herd& victims = victims_of(world, bite);
  bite.x = world.blobs[kX][bite.biter];
  bite.y = world.blobs[kY][bite.biter];
  const float dx = world.torus.offset(bite.x, victims[kX][bite.target]);
  const float dy = world.torus.offset(bite.y, victims[kY][bite.target]);
  const float distance = std::sqrt(dx * dx + dy * dy);
  if (distance <= kReach || bite.at_food) return distance <= kReach;
  const float step = std::min(bite.speed_left, distance - kReach / 2);
  bite.x = world.torus.wrapped(bite.x + dx / distance * step);
  bite.y = world.torus.wrapped(bite.y + dy / distance * step);
  return distance - step <= kReach;
}

void enter_lottery(const World& world, const Chance& lottery, Bite& bite) {
  bite.ticket = static_cast<int32_t>(lottery.bits<uint32_t>(world.blobs.ids()[bite.biter]));
  const std::atomic_ref lowest(victims_of(world, bite).fates()[bite.target]);
  int32_t seen = lowest.load(std::memory_order_relaxed);
  while (bite.ticket < seen &&
         !lowest.compare_exchange_weak(seen, bite.ticket, std::memory_order_relaxed)) {
  }
}

void feed_if_won(const World& world, const Bite& bite) {
  if (bite.ticket == kAlive || bite.ticket != victims_of(world, bite).fates()[bite.target]) return;
  world.blobs[kEnergy][bite.biter] +=
      bite.at_food ? kEnergyOfFood : kEnergyPerPreySize * world.blobs[kSize][bite.target];
}

}  // namespace

void act(World& world) {
  const Chance lottery = world.chance(Purpose::Lottery);
  world.team.each_thread([&](int thread) {
    for (Bite& bite : world.lists[thread].bites) {
      if (close_in(world, bite)) enter_lottery(world, lottery, bite);
    }
  });
  world.team.each_thread([&](int thread) {
    for (const Bite& bite : world.lists[thread].bites) {
      world.blobs[kX][bite.biter] = bite.x;
      world.blobs[kY][bite.biter] = bite.y;
      feed_if_won(world, bite);
    }
  });
}

}  // namespace by_hand
