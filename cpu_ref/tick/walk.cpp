// Moves the agents that avoid walls or each other, with the code in model/pathfinding/.
#include "cpu_ref/tick/crowds.h"
#include "cpu_ref/tick/phases.h"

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
  request.may_change = kind.nav && kind.nav->is_dynamic;
  request.reviews = request.may_change &&
                    maths::is_multiple(scope.world.clock.tick + scope.id(),
                                       pathfinding::kTicksBetweenReviews, scope.self->skipped);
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
  Crowd crowd(world);
  for (const auto& [scope, request] : walkers) {
    const pathfinding::StepResult step = step_of(scope, request);
    put(scope, step.position, step.low);
    scope.self->slots[kHeading] = {step.heading};
    scope.self->moved = step.moved;
    scope.self->spent = step.spent;
    crowd.set_intent(*scope.self, step.intent);
  }

  for (const Walker& walker : walkers) {
    const Scope& scope = walker.scope;
    Agent& self = *scope.self;
    pathfinding::StepResult step = {self.position(), 0, self.moved, {}, low_parts(self)};
    crowd.steer(walker, step, low_parts(world.before(scope.kind, self.id)));
    put(scope, step.position, step.low);
    self.moved = step.moved;
  }
}

}  // namespace droves::ref
