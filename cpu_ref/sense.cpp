#include "cpu_ref/sense.h"

#include "cpu_ref/phases.h"
#include "cpu_ref/seats.h"

namespace droves::ref {
namespace {

Find look(const Scope& scope, const Sense& sense) {
  Search search(scope, sense);
  if (search.is_active()) {
    for (const Agent& other : scope.world.herds[sense.of].before) search.consider(other);
  }
  return search.find();
}

}  // namespace

Search::Search(const Scope& scope, const Sense& sense)
    : scope_(scope),
      sense_(sense),
      within_(scope.checked_bound(sense.within)),
      is_active_(scope.holds(sense.when) && within_ >= 0) {
  const Setup& setup = scope.world.setup;
  find_.distance = maths::is_finite(within_) ? within_ : setup.width + setup.height;
}

float Search::squared_distance_to(Point place) const {
  return scope_.world.squared_distance(scope_.self->place(), place);
}

bool Search::reaches(Point place) const { return squared_distance_to(place) <= within_ * within_; }

void Search::consider(const Agent& other) {
  if (sense_.of == scope_.kind && other.id == scope_.id()) return;
  scope_.other = &other;
  if (!reaches(other.place()) || !scope_.holds(sense_.where)) return;

  ++find_.count;
  const float squared = squared_distance_to(other.place());
  const std::tuple match{sense_.best ? -scope_.checked(*sense_.best) : 0, squared};
  if (find_.id && match >= closest_match_) return;
  closest_match_ = match;
  find_.id = other.id;
  find_.distance = maths::sqrt(squared);
}

void sense(World& world) {
  count_free_seats(world);
  each_agent(world, [&](const Scope& scope) {
    const std::vector<Sense>& senses = world.model.kinds[scope.kind].senses;
    for (size_t i = 0; i < senses.size(); ++i) scope.self->finds[i] = look(scope, senses[i]);
  });
  world.sensed = true;
}

}  // namespace droves::ref
