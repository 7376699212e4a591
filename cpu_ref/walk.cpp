#include "cpu_ref/walk.h"

#include "cpu_ref/phases.h"
#include "model/paths/crowd.h"

namespace droves::ref {
namespace {

void put(Agent& agent, paths::Vec place) {
  agent.slots[kX] = place.x;
  agent.slots[kY] = place.y;
}

}  // namespace

paths::Ways ways_of(const World& world, KindId kind) {
  const std::optional<uint32_t>& table = world.model.kinds[kind].ways;
  return {table ? world.setup.ground->tables[*table]->data() : nullptr, world.setup.width,
          world.setup.height, world.model.world.wraps};
}

bool can_reach(const Scope& keys, const Action& action, bool running) {
  if (action.move != Move::To || !keys.world.model.kinds[keys.kind].ways) return true;
  const auto coordinate = [&](size_t axis) {
    return maths::storable((running ? keys.at_choice() : keys).value((*action.to)[axis].expr));
  };
  const Point goal =
      action.to ? keys.world.confined({coordinate(0), coordinate(1)}) : keys.target->place();
  const float reach = maths::max(maths::storable(keys.value(action.reach.expr)), 0);
  return ways_of(keys.world, keys.kind).can_reach(vec(keys.self->place()), vec(goal), reach);
}

void go_ashore(const Scope& scope) {
  put(*scope.self, ways_of(scope.world, scope.kind).ashore(vec(scope.self->place())));
}

void walk_all(World& world, const std::vector<Walker>& walkers) {
  std::vector<paths::Body> bodies;
  std::map<const Agent*, size_t> body_of;
  each_scope(world, [&](const Scope& scope) {
    const std::optional<Formula>& radius = world.model.kinds[scope.kind].radius;
    if (!radius) return;
    body_of[scope.self] = bodies.size();
    bodies.push_back({vec(scope.self->place()), {}, maths::max(scope.checked(*radius), 0)});
  });

  for (const auto& [scope, errand] : walkers) {
    paths::Memo memo;
    const paths::Stride stride =
        walk(ways_of(world, scope.kind), vec(scope.self->place()), errand, memo);
    if (memo.from != memo.to) ++world.statistics.detours;
    put(*scope.self, stride.place);
    scope.self->slots[kHeading] = stride.heading;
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
    paths::Vec place = vec(scope.self->place());
    jostle.bend(place, scope.self->moved, scope.self->activity.lag,
                world.draw(scope.kind, "[jostle]", scope.id()));
    put(*scope.self, place);
  }
}

}  // namespace droves::ref
