#include "cpu_ref/tick/walk.h"

#include "cpu_ref/tick/phases.h"
#include "model/pathfinding/avoidance.h"

namespace droves::ref {
namespace {

pathfinding::Vec low_parts(const Agent& agent) {
  return {agent.slots[kX].low, agent.slots[kY].low};
}

void put(const Scope& scope, pathfinding::Vec place, pathfinding::Vec low) {
  if (!scope.world.model.kinds[scope.kind].slots[kX].type.extended) low = {};
  scope.self->slots[kX] = {place.x, low.x};
  scope.self->slots[kY] = {place.y, low.y};
}

pathfinding::StepResult stride_of(const Scope& scope, pathfinding::MoveRequest request) {
  request.low = low_parts(*scope.self);
  pathfinding::RouteCache memo;
  const pathfinding::StepResult stride =
      walk(nav_grid_of(scope.world, scope.kind), vec(scope.self->place()), request, memo);
  if (memo.from != memo.to) ++scope.world.coverage->detours;
  return stride;
}

}  // namespace

pathfinding::NavGrid nav_grid_of(const World& world, KindId kind) {
  const std::optional<uint32_t>& table = world.model.kinds[kind].nav;
  return {table ? world.setup.ground->tables[*table]->data() : nullptr, world.setup.width,
          world.setup.height, world.model.world.wraps};
}

bool can_reach(const Scope& keys, const Action& action, bool running) {
  if (action.move != Move::To || !keys.world.model.kinds[keys.kind].nav) return true;
  const Point goal = action.to ? (running ? keys.at_choice() : keys).point(*action.to, false)
                               : keys.target->place();
  const float reach = maths::max(maths::storable(keys.value(action.reach.expr)), 0);
  return nav_grid_of(keys.world, keys.kind).can_reach(vec(keys.self->place()), vec(goal), reach);
}

void go_ashore(const Scope& scope) {
  const pathfinding::Vec shore =
      nav_grid_of(scope.world, scope.kind).nearest_free(vec(scope.self->place()));
  std::vector<DoubleFloat>& slots = scope.self->slots;
  if (shore.x != slots[kX].high) slots[kX] = {shore.x};
  if (shore.y != slots[kY].high) slots[kY] = {shore.y};
}

void walk_further(const Scope& scope, const pathfinding::MoveRequest& request) {
  const pathfinding::StepResult stride = stride_of(scope, request);
  put(scope, stride.position, stride.low);
  scope.self->moved += stride.moved;
}

void walk_all(World& world, const std::vector<Walker>& walkers) {
  std::vector<pathfinding::Body> bodies;
  std::map<const Agent*, size_t> body_of;
  each_scope(world, [&](const Scope& scope) {
    if (!world.model.kinds[scope.kind].radius) return;
    body_of[scope.self] = bodies.size();
    bodies.push_back({vec(scope.self->place()), {}, scope.self->radius});
  });

  for (const auto& [scope, request] : walkers) {
    const pathfinding::StepResult stride = stride_of(scope, request);
    put(scope, stride.position, stride.low);
    scope.self->slots[kHeading] = {stride.heading};
    scope.self->moved = stride.moved;
    if (body_of.contains(scope.self)) bodies[body_of[scope.self]].intent = stride.intent;
  }

  for (const auto& [scope, request] : walkers) {
    if (!body_of.contains(scope.self)) continue;
    const pathfinding::Body& own = bodies[body_of[scope.self]];
    if (!avoids_others(own)) continue;
    const pathfinding::NavGrid nav = nav_grid_of(world, scope.kind);
    pathfinding::Avoidance avoidance(nav, own, request.mode == pathfinding::MoveRequest::Mode::To,
                                     request.goal);
    for (const pathfinding::Body& other : bodies) {
      if (&other != &own) avoidance.add_neighbour(other);
    }
    if (avoidance.bends()) ++world.coverage->bent_steps;
    Agent& self = *scope.self;
    pathfinding::StepResult stride = {vec(self.place()), 0, self.moved, {}, low_parts(self)};
    avoidance.bend(stride, low_parts(world.before(scope.kind, self.id)), self.activity.lag,
                   world.draw(scope.kind, "[jostle]", self.id));
    put(scope, stride.position, stride.low);
    self.moved = stride.moved;
  }
}

}  // namespace droves::ref
