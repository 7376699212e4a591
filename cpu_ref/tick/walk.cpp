// Moves the agents that avoid walls or each other, with the code in model/pathfinding/.
#include "cpu_ref/tick/phases.h"
#include "model/pathfinding/avoidance.h"

namespace droves::ref {
namespace {

Point low_parts(const Agent& agent) { return {agent.slots[kX].low, agent.slots[kY].low}; }

void put(const Scope& scope, Point position, Point low) {
  if (!scope.own_kind().slots[kX].type.extended) low = {};
  scope.self->slots[kX] = {position.x, low.x};
  scope.self->slots[kY] = {position.y, low.y};
}

pathfinding::StepResult step_of(const Scope& scope, pathfinding::MoveRequest request) {
  request.low = low_parts(*scope.self);
  const Kind& kind = scope.own_kind();
  if (kind.nav && kind.radius)
    request.radius = maths::max(maths::storable(scope.value(kind.radius->expr)), 0);
  request.reviews = kind.nav && kind.nav->is_dynamic &&
                    (scope.world.clock.tick + scope.id()) % pathfinding::kTicksBetweenReviews == 0;
  Agent& self = *scope.self;
  const pathfinding::StepResult step =
      walk(nav_grid_of(scope), maps_of(scope), self.position(), request, self.route);
  if (self.route.bends[0] != 0) ++scope.world.coverage->detours;
  return step;
}

}  // namespace

void walk_further(const Scope& scope, const pathfinding::MoveRequest& request) {
  const pathfinding::StepResult step = step_of(scope, request);
  put(scope, step.position, step.low);
  scope.self->moved += step.moved;
}

void walk_all(World& world, const std::vector<Walker>& walkers) {
  std::vector<pathfinding::Body> bodies;
  std::map<const Agent*, size_t> body_of;
  each_scope(world, [&](const Scope& scope) {
    if (!scope.own_kind().radius) return;
    body_of[scope.self] = bodies.size();
    bodies.push_back({scope.self->position(), {}, scope.self->radius});
  });

  for (const auto& [scope, request] : walkers) {
    const pathfinding::StepResult step = step_of(scope, request);
    put(scope, step.position, step.low);
    scope.self->slots[kHeading] = {step.heading};
    scope.self->moved = step.moved;
    scope.self->spent = step.spent;
    if (body_of.contains(scope.self)) bodies[body_of[scope.self]].intent = step.intent;
  }

  for (const auto& [scope, request] : walkers) {
    if (!body_of.contains(scope.self)) continue;
    const pathfinding::Body& own = bodies[body_of[scope.self]];
    if (!avoids_others(own)) continue;
    const pathfinding::NavGrid nav = nav_grid_of(scope);
    pathfinding::Avoidance avoidance(nav, own, request.mode == pathfinding::MoveRequest::Mode::To,
                                     request.goal);
    for (const pathfinding::Body& other : bodies) {
      if (&other != &own) avoidance.add_neighbour(other);
    }
    if (avoidance.bends()) ++world.coverage->bent_steps;
    Agent& self = *scope.self;
    pathfinding::StepResult step = {self.position(), 0, self.moved, {}, low_parts(self)};
    avoidance.bend(step, low_parts(world.before(scope.kind, self.id)), self.current.lag,
                   world.draw(scope.kind, "[jostle]", self.id));
    put(scope, step.position, step.low);
    self.moved = step.moved;
  }
}

}  // namespace droves::ref
