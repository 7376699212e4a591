#include "cpu_ref/walk.h"

#include "cpu_ref/phases.h"
#include "model/paths/crowd.h"

namespace droves::ref {
namespace {

paths::Vec low_parts(const Agent& agent) { return {agent.slots[kX].low, agent.slots[kY].low}; }

void put(const Scope& scope, paths::Vec place, paths::Vec low) {
  if (!scope.world.model.kinds[scope.kind].slots[kX].type.extended) low = {};
  scope.self->slots[kX] = {place.x, low.x};
  scope.self->slots[kY] = {place.y, low.y};
}

paths::Stride stride_of(const Scope& scope, paths::Errand errand) {
  errand.low = low_parts(*scope.self);
  paths::Memo memo;
  const paths::Stride stride =
      walk(ways_of(scope.world, scope.kind), vec(scope.self->place()), errand, memo);
  if (memo.from != memo.to) ++scope.world.statistics.detours;
  return stride;
}

}  // namespace

paths::Ways ways_of(const World& world, KindId kind) {
  const std::optional<uint32_t>& table = world.model.kinds[kind].ways;
  return {table ? world.setup.ground->tables[*table]->data() : nullptr, world.setup.width,
          world.setup.height, world.model.world.wraps};
}

bool can_reach(const Scope& keys, const Action& action, bool running) {
  if (action.move != Move::To || !keys.world.model.kinds[keys.kind].ways) return true;
  const Point goal = action.to ? (running ? keys.at_choice() : keys).point(*action.to, false)
                               : keys.target->place();
  const float reach = maths::max(maths::storable(keys.value(action.reach.expr)), 0);
  return ways_of(keys.world, keys.kind).can_reach(vec(keys.self->place()), vec(goal), reach);
}

void go_ashore(const Scope& scope) {
  const paths::Vec shore = ways_of(scope.world, scope.kind).ashore(vec(scope.self->place()));
  std::vector<DoubleFloat>& slots = scope.self->slots;
  if (shore.x != slots[kX].high) slots[kX] = {shore.x};
  if (shore.y != slots[kY].high) slots[kY] = {shore.y};
}

void walk_further(const Scope& scope, const paths::Errand& errand) {
  const paths::Stride stride = stride_of(scope, errand);
  put(scope, stride.place, stride.low);
  scope.self->moved += stride.moved;
}

void walk_all(World& world, const std::vector<Walker>& walkers) {
  std::vector<paths::Body> bodies;
  std::map<const Agent*, size_t> body_of;
  each_scope(world, [&](const Scope& scope) {
    if (!world.model.kinds[scope.kind].radius) return;
    body_of[scope.self] = bodies.size();
    bodies.push_back({vec(scope.self->place()), {}, scope.self->radius});
  });

  for (const auto& [scope, errand] : walkers) {
    const paths::Stride stride = stride_of(scope, errand);
    put(scope, stride.place, stride.low);
    scope.self->slots[kHeading] = {stride.heading};
    scope.self->moved = stride.moved;
    if (body_of.contains(scope.self)) bodies[body_of[scope.self]].intent = stride.intent;
  }

  for (const auto& [scope, errand] : walkers) {
    if (!body_of.contains(scope.self)) continue;
    const paths::Body& own = bodies[body_of[scope.self]];
    if (!gives_way(own)) continue;
    const paths::Ways ways = ways_of(world, scope.kind);
    paths::Jostle jostle(ways, own, errand.way == paths::Errand::Way::To, errand.goal);
    for (const paths::Body& other : bodies) {
      if (&other != &own) jostle.heed(other);
    }
    if (jostle.bends()) ++world.statistics.bent_steps;
    Agent& self = *scope.self;
    paths::Stride stride = {vec(self.place()), 0, self.moved, {}, low_parts(self)};
    jostle.bend(stride, low_parts(world.before(scope.kind, self.id)), self.activity.lag,
                world.draw(scope.kind, "[jostle]", self.id));
    put(scope, stride.place, stride.low);
    self.moved = stride.moved;
  }
}

}  // namespace droves::ref
