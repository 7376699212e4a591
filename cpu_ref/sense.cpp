#include <tuple>

#include "cpu_ref/phases.h"

namespace droves::ref {
namespace {

Find look(Scope scope, const Sense& sense) {
  const World& world = scope.world;
  const float within = scope.checked_bound(sense.within);
  Find find;
  find.distance = maths::is_finite(within) ? within : world.setup.width + world.setup.height;
  if (!scope.holds(sense.when) || within < 0) return find;

  std::tuple<float, float> closest_match;
  for (const Agent& other : world.herds[sense.of].before) {
    if (sense.of == scope.kind && other.id == scope.id()) continue;
    const float squared = world.squared_distance(scope.self->place(), other.place());
    scope.other = &other;
    if (squared > within * within || !scope.holds(sense.where)) continue;

    ++find.count;
    // Candidates come in order of id, so the first of equals has the lowest.
    const std::tuple match{sense.best ? -scope.checked(*sense.best) : 0, squared};
    if (find.id && match >= closest_match) continue;
    closest_match = match;
    find.id = other.id;
    find.distance = maths::sqrt(squared);
  }
  return find;
}

}  // namespace

void sense(World& world) {
  each_agent(world, [&](const Scope& scope) {
    const std::vector<Sense>& senses = world.model.kinds[scope.kind].senses;
    for (size_t i = 0; i < senses.size(); ++i) scope.self->finds[i] = look(scope, senses[i]);
  });
  world.sensed = true;
}

}  // namespace droves::ref
