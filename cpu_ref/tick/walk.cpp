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
  pathfinding::RouteCache cache;
  const pathfinding::StepResult step =
      walk(nav_grid_of(scope.world, scope.kind), scope.self->position(), request, cache);
  if (cache.from != cache.to) ++scope.world.coverage->detours;
  return step;
}

}  // namespace

pathfinding::NavGrid nav_grid_of(const World& world, KindId kind) {
  const std::optional<uint32_t>& table = world.model.kinds[kind].nav;
  return {table ? world.setup.ground->tables[*table]->data() : nullptr, world.setup.width,
          world.setup.height, world.model.world.wraps};
}

bool can_reach(const Scope& keys, const Action& action, bool running) {
  if (action.move != Move::To || !keys.own_kind().nav) return true;
  const Point goal = action.to ? (running ? keys.at_choice() : keys).point(*action.to, false)
                               : keys.target->position();
  const float reach = maths::max(maths::storable(keys.value(action.reach.expr)), 0);
  return nav_grid_of(keys.world, keys.kind).can_reach(keys.self->position(), goal, reach);
}

void leave_blocked_tile(const Scope& scope) {
  const Point nearest = nav_grid_of(scope.world, scope.kind).nearest_free(scope.self->position());
  std::vector<DoubleFloat>& slots = scope.self->slots;
  if (nearest.x != slots[kX].high) slots[kX] = {nearest.x};
  if (nearest.y != slots[kY].high) slots[kY] = {nearest.y};
}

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
