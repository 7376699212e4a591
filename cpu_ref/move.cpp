#include <algorithm>

#include "cpu_ref/phases.h"
#include "cpu_ref/seats.h"
#include "cpu_ref/walk.h"
#include "model/draws.h"
#include "model/geometry.h"

namespace droves::ref {
namespace {

void arrive(const Scope& scope, Point unconfined, float heading, float moved) {
  const Point place = scope.world.confined(unconfined);
  if (scope.world.model.world.wraps && (place.x != unconfined.x || place.y != unconfined.y)) {
    ++scope.world.statistics.seam_crossings;
  }
  scope.self->slots[kX] = place.x;
  scope.self->slots[kY] = place.y;
  scope.self->slots[kHeading] = maths::storable(heading);
  scope.self->moved = maths::storable(moved);
}

Point along(Point from, Point direction, float length) {
  return {from.x + direction.x * length, from.y + direction.y * length};
}

/// Notes the goal and the reach, for Act too. False if the agent is to rest where it is.
bool sets_out(const Scope& keys, const Action& action) {
  Agent& self = *keys.self;
  self.goal = goal_of(keys, action);
  self.reach = maths::max(keys.checked(action.reach), 0);
  return self.activity.status != Status::Performing ||
         keys.world.squared_distance(self.place(), self.goal) > self.reach * self.reach;
}

void move_to(const Scope& keys, const Action& action, float speed) {
  if (!sets_out(keys, action)) return;
  const Agent& self = *keys.self;
  const Point offset = keys.world.offset(self.place(), self.goal);
  const float distance = maths::sqrt(offset.x * offset.x + offset.y * offset.y);
  const float step = maths::min(speed, distance - 0.5F * self.reach);
  if (step <= 0) return;

  // A whole step lands on the goal itself, whatever the rounding, so that a reach of 0 can be met.
  const Point direction{offset.x / distance, offset.y / distance};
  const Point place = step >= distance ? self.goal : along(self.place(), direction, step);
  arrive(keys, place, maths::atan2(offset.y, offset.x), step);
}

void move_away(const Scope& keys, const Action& action, float speed) {
  const Point from = keys.self->place();
  const Point offset = keys.world.offset(from, goal_of(keys, action));
  if (speed <= 0) return;

  const float distance = maths::sqrt(offset.x * offset.x + offset.y * offset.y);
  float heading = keys.self->slots[kHeading];
  Point direction{maths::cos(heading), maths::sin(heading)};
  if (distance > 0) {
    heading = maths::atan2(-offset.y, -offset.x);
    direction = {-offset.x / distance, -offset.y / distance};
  }
  const Point wanted = along(from, direction, speed);
  const Point place = keys.world.confined(wanted);
  const bool stopped =
      !keys.world.model.world.wraps && (place.x != wanted.x || place.y != wanted.y);
  arrive(keys, wanted, heading,
         stopped ? maths::sqrt(keys.world.squared_distance(from, place)) : speed);
}

/// Reflects a coordinate in the wall that it has passed, if it has passed one.
bool mirror(float& v, float side) {
  if (v >= 0 && v <= side) return false;
  v = v < 0 ? -v : side - (v - side);
  return true;
}

float turned_heading(const Scope& keys) {
  const World& world = keys.world;
  const float turn = keys.checked(world.model.kinds[keys.kind].turn);
  const float swing = 2 * draws::uniform(world.draw(keys.kind, "[wander]", keys.id())) - 1;
  return geometry::plain_angle(keys.self->slots[kHeading] + swing * turn);
}

void wander(const Scope& keys, float speed) {
  const World& world = keys.world;
  float heading = turned_heading(keys);
  Point place = along(keys.self->place(), {maths::cos(heading), maths::sin(heading)}, speed);
  if (!world.model.world.wraps) {
    if (mirror(place.x, world.setup.width))
      heading = (heading < 0 ? -maths::kPi : maths::kPi) - heading;
    if (mirror(place.y, world.setup.height)) heading = -heading;
  }
  arrive(keys, place, heading, speed);
}

paths::Errand errand_of(const Scope& keys, const Action& action, float speed) {
  using Way = paths::Errand::Way;
  const float heading = keys.self->slots[kHeading];
  if (action.move == Move::Wander) return {Way::Wander, speed, turned_heading(keys)};
  if (action.move == Move::Away) return {Way::Away, speed, heading, vec(goal_of(keys, action))};
  if (!sets_out(keys, action)) return {Way::Stay, 0, heading};
  return {Way::To, speed, heading, vec(keys.self->goal), keys.self->reach};
}

void seat_arrivals(World& world) {
  const auto arrives = [](const Kind& kind) { return takes_seats(kind, Seat::Arrival); };
  if (std::ranges::none_of(world.model.kinds, arrives)) return;
  std::vector<Scope> askers;
  each_running_action(world, [&](const Scope& keys, const Action& action) {
    if (action.seat == Seat::Arrival && !keys.self->activity.seated && is_in_reach(keys, action)) {
      askers.push_back(keys);
    }
  });
  share_out_seats(world, askers);
}

}  // namespace

Point goal_of(const Scope& keys, const Action& action) {
  if (!action.to) return keys.target->place();
  const Scope chosen = keys.at_choice();
  const float x = chosen.checked((*action.to)[0]);
  const float y = chosen.checked((*action.to)[1]);
  return keys.world.confined({x, y});
}

void move(World& world) {
  std::vector<Walker> walkers;
  each_running_action(world, [&](const Scope& keys, const Action& action) {
    const auto speed = [&] { return maths::max(keys.checked(action.speed), 0); };
    if (action.move != Move::Stay && picks_its_way(world.model.kinds[keys.kind]))
      return walkers.push_back({keys, errand_of(keys, action, speed())});
    switch (action.move) {
      case Move::Stay: break;
      case Move::To: move_to(keys, action, speed()); break;
      case Move::Away: move_away(keys, action, speed()); break;
      case Move::Wander: wander(keys, speed()); break;
    }
  });
  walk_all(world, walkers);
  seat_arrivals(world);
}

}  // namespace droves::ref
