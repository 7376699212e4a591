// The Move phase: each agent takes a step, chasers take a second one, and arrivals ask for seats.
// Agents that avoid walls or each other go through walk.cpp.
#include <algorithm>

#include "cpu_ref/tick/crowds.h"
#include "cpu_ref/tick/lottery.h"
#include "cpu_ref/tick/phases.h"
#include "cpu_ref/tick/statements.h"
#include "model/geometry.h"
#include "model/random.h"

namespace droves::ref {
namespace {

/// A position with its low parts, which may be outside the world.
struct Destination {
  DoubleFloat x;
  DoubleFloat y;
};

void arrive(const Scope& scope, Destination wanted, float moved) {
  std::vector<DoubleFloat>& slots = scope.self->slots;
  slots[kX] = fitted(scope, kX, wanted.x);
  slots[kY] = fitted(scope, kY, wanted.y);
  if (scope.world.model.world.wraps &&
      (slots[kX].high != wanted.x.high || slots[kY].high != wanted.y.high)) {
    ++scope.world.coverage->seam_crossings;
  }
  scope.self->moved = maths::storable(scope.self->moved + moved);
}

void turn_to(Agent& agent, float heading) { agent.slots[kHeading] = {maths::storable(heading)}; }

Destination along(const Agent& from, Point direction, float distance) {
  return {extended::compensated_sum(from.slots[kX], {direction.x * distance}),
          extended::compensated_sum(from.slots[kY], {direction.y * distance})};
}

Point offset_to(const Scope& keys, Point goal) {
  const Agent& self = *keys.self;
  const Point offset = keys.world.offset(self.position(), goal);
  if (!self.goal_low) return offset;
  return {offset.x + (self.goal_low->x - self.slots[kX].low),
          offset.y + (self.goal_low->y - self.slots[kY].low)};
}

/// The low part of the goal point. It is 0 on an axis where the point was outside the world.
Point low_part_of_point(const Scope& keys, const Action& action) {
  const Scope chosen = keys.at_choice();
  const auto rest = [&](uint32_t axis, float rounded, float side) {
    const DoubleFloat exact = chosen.exact(action.to.value()[axis].expr);
    const float lack = (exact.high - rounded) + exact.low;
    return exact.high > 0 && exact.high < side && maths::abs(lack) <= 1 ? lack : 0;
  };
  return {rest(kX, keys.self->goal.x, keys.world.setup.width),
          rest(kY, keys.self->goal.y, keys.world.setup.height)};
}

Destination landing_on(const Agent& self, Point goal) {
  if (!self.goal_low) return {{goal.x}, {goal.y}};
  return {extended::compensated_sum<float>({goal.x}, {self.goal_low->x}),
          extended::compensated_sum<float>({goal.y}, {self.goal_low->y})};
}

bool is_within_reach(const Scope& keys, Point goal) {
  const Point offset = offset_to(keys, goal);
  return dot(offset, offset) <= keys.self->reach * keys.self->reach &&
         is_unobstructed(nav_grid_of(keys), keys.self->position(), goal);
}

/// Whether an agent is performing within reach of its goal, and so stays where it is.
bool rests(const Scope& keys) {
  return keys.self->current.status == Status::Performing && is_within_reach(keys, keys.self->goal);
}

void face_goal(const Scope& keys) {
  const Point offset = offset_to(keys, keys.self->goal);
  if (dot(offset, offset) > 0) turn_to(*keys.self, maths::atan2(offset.y, offset.x));
}

/// How far from its goal the first step ends. A step of many ticks ends about where single ones
/// would have come into reach.
float stop_short(const Scope& keys) {
  const Agent& self = *keys.self;
  const Point offset = offset_to(keys, self.goal);
  if (self.allowance <= 1 || !(dot(offset, offset) > self.reach * self.reach))
    return 0.5F * self.reach;
  const float inside =
      maths::max(0.5F * self.speed / static_cast<float>(self.allowance), self.reach * 0x1p-6F);
  return maths::max(self.reach - inside, 0.5F * self.reach);
}

void step_towards(const Scope& keys, Point goal, float speed, float short_by) {
  const Agent& self = *keys.self;
  const Point offset = offset_to(keys, goal);
  const float distance = length(offset);
  const float step = maths::min(speed, distance - short_by);
  if (step <= 0) return;

  // A whole step lands on the goal itself, whatever the rounding, so that a reach of 0 can be met.
  const Point direction{offset.x / distance, offset.y / distance};
  arrive(keys, step >= distance ? landing_on(self, goal) : along(self, direction, step), step);
}

void move_away(const Scope& keys) {
  Agent& self = *keys.self;
  const Point from = self.position();
  const Point offset = offset_to(keys, self.goal);
  if (self.speed <= 0) return;

  const float distance = length(offset);
  const float heading = self.slots[kHeading].high;
  Point direction{maths::cos(heading), maths::sin(heading)};
  if (distance > 0) {
    turn_to(self, maths::atan2(-offset.y, -offset.x));
    direction = {-offset.x / distance, -offset.y / distance};
  }
  const Destination wanted = along(self, direction, self.speed);
  const Point position = keys.world.confined({wanted.x.high, wanted.y.high});
  const bool stopped =
      !keys.world.model.world.wraps && (position.x != wanted.x.high || position.y != wanted.y.high);
  arrive(keys, wanted,
         stopped ? maths::sqrt(keys.world.squared_distance(from, position)) : self.speed);
}

/// Reflects a coordinate in the wall that it has passed, if it has passed one.
bool mirror(DoubleFloat& position, float side) {
  const float v = position.high;
  if (v >= 0 && v <= side) return false;
  position = {v < 0 ? -v : side - (v - side)};
  return true;
}

float turned_heading(const Scope& keys) {
  const World& world = keys.world;
  const float turn = keys.checked(keys.own_kind().turn);
  const float swing = 2 * draws::uniform(world.draw(keys.kind, "[wander]", keys.id())) - 1;
  return geometry::plain_angle(keys.self->slots[kHeading].high + swing * turn);
}

void wander(const Scope& keys) {
  const World& world = keys.world;
  float heading = turned_heading(keys);
  const float speed = keys.self->speed;
  Destination position = along(*keys.self, {maths::cos(heading), maths::sin(heading)}, speed);
  if (!world.model.world.wraps) {
    if (mirror(position.x, world.setup.width))
      heading = (heading < 0 ? -maths::kPi : maths::kPi) - heading;
    if (mirror(position.y, world.setup.height)) heading = -heading;
  }
  turn_to(*keys.self, heading);
  arrive(keys, position, speed);
}

pathfinding::MoveRequest move_request_of(const Scope& keys, const Action& action) {
  using Mode = pathfinding::MoveRequest::Mode;
  const Agent& self = *keys.self;
  const float heading = self.slots[kHeading].high;
  if (action.move == Move::Wander) return {Mode::Wander, self.speed, turned_heading(keys)};
  if (action.move == Move::Away) return {Mode::Away, self.speed, heading, self.goal};
  if (rests(keys)) return {Mode::Stay, 0, heading};
  pathfinding::MoveRequest request = {Mode::To, self.speed, heading, self.goal, self.reach};
  request.stop_short = stop_short(keys);
  return request;
}

void take_first_step(const Scope& keys, const Action& action, std::vector<Walker>& walkers) {
  const Kind& kind = keys.own_kind();
  Agent& self = *keys.self;
  const bool faces = faces_goal(kind, action);
  self.goal_low.reset();
  if (faces || action.move == Move::Away) {
    self.goal = goal_of(keys, action);
    if (has_extended_point(kind, action)) self.goal_low = low_part_of_point(keys, action);
  }
  if (action.move != Move::Stay) self.speed = maths::max(keys.checked(action.speed), 0);
  if (action.move == Move::To) self.reach = maths::max(keys.checked(action.reach), 0);
  if (faces) face_goal(keys);
  if (action.move == Move::Stay) return;
  if (uses_pathfinding(kind)) return walkers.push_back({keys, move_request_of(keys, action)});
  if (action.move == Move::Away) return move_away(keys);
  if (action.move == Move::Wander) return wander(keys);
  if (!rests(keys)) step_towards(keys, self.goal, self.speed, stop_short(keys));
}

/// A chaser whose target has stepped out of reach goes after it, with what is left of its speed.
void catch_up(const Scope& keys, Point target) {
  stop_pressing(*keys.self, target);
  const Agent& self = *keys.self;
  const float left = self.speed - (uses_pathfinding(keys.own_kind()) ? self.spent : self.moved);
  if (!(left > 0) || is_within_reach(keys, target)) return;
  ++keys.world.coverage->second_steps;
  if (!uses_pathfinding(keys.own_kind()))
    return step_towards(keys, target, left, 0.5F * self.reach);
  // An agent that a crowd held back has speed left too, but must not push through the crowd.
  if (is_within_reach(keys, self.goal))
    walk_further(keys, {pathfinding::MoveRequest::Mode::To, left, 0, target, self.reach});
}

/// A walker on a detour keeps its target: see `keep_pursuing` in sense.cpp.
void note_pursuit(const Scope& keys, const Action& action) {
  RunningAction& current = keys.self->current;
  if (!pursues(keys.own_kind(), action) || current.status != Status::Chosen || current.seated)
    return;
  current.fixed_target.reset();
  current.target_part = 0;
  if ((keys.self->route.goal & pathfinding::Route::kIsDetour) != 0) keys.fix_target();
}

void close_in(const Scope& keys, const Action& action) {
  if (action.move != Move::To) return;
  note_pursuit(keys, action);
  note_ticks_walked(keys, uses_pathfinding(keys.own_kind()) ? keys.self->spent : keys.self->moved);
  const Point goal = action.to ? keys.self->goal : keys.target->position();
  if (chases(keys.world.model, keys.own_kind(), action)) catch_up(keys, goal);
  keys.self->in_reach = is_within_reach(keys, goal) && !presses_on(*keys.self);
}

void seat_arrivals(World& world) {
  const auto arrives = [](const Kind& kind) { return takes_seats(kind, Seat::Arrival); };
  if (std::ranges::none_of(world.model.kinds, arrives)) return;
  std::vector<Scope> askers;
  each_running_action(world, [&](const Scope& keys, const Action& action) {
    if (action.seat == Seat::Arrival && !keys.self->current.seated && is_in_reach(keys, action)) {
      askers.push_back(keys);
    }
  });
  allot_seats(world, askers);
}

}  // namespace

Point goal_of(const Scope& keys, const Action& action) {
  return action.to ? keys.at_choice().point(*action.to) : keys.target->position();
}

void move(World& world) {
  each_scope(world, [&](const Scope& scope) {
    if (const std::optional<Formula>& radius = scope.own_kind().radius)
      scope.self->radius = maths::max(scope.checked(*radius), 0);
    if (const std::optional<Formula>& layer = scope.own_kind().layer)
      scope.self->layer = scope.checked(*layer);
  });
  std::vector<Walker> walkers;
  each_running_action(world, [&](const Scope& keys, const Action& action) {
    take_first_step(keys, action, walkers);
  });
  walk_all(world, walkers);
  if (std::ranges::any_of(world.model.kinds, goes_to_goals)) each_running_action(world, close_in);
  seat_arrivals(world);
}

}  // namespace droves::ref
