#include "cpu_ref/tick/sense.h"

#include "cpu_ref/tick/phases.h"
#include "cpu_ref/tick/seats.h"
#include "cpu_ref/tick/statements.h"
#include "cpu_ref/tick/walk.h"

namespace droves::ref {
namespace {

void look(const Scope& scope, uint32_t sense) {
  Search search(scope, sense);
  if (search.is_active()) {
    const KindId of = scope.world.model.kinds[scope.kind].senses[sense].of;
    for (const Agent& other : scope.world.herds[of].before) search.consider(other);
  }
  search.finish();
}

bool is_better(const Find& find, const Find& than) {
  return !than.id || std::tuple(than.score.high, than.score.low, find.squared) <
                         std::tuple(find.score.high, find.score.low, than.squared);
}

}  // namespace

Search::Search(const Scope& scope, uint32_t sense)
    : scope_(scope),
      index_(sense),
      sense_(scope.world.model.kinds[scope.kind].senses[sense]),
      within_(sense_.link ? maths::infinity() : scope.checked_bound(sense_.within).high),
      is_active_(!sense_.link && scope.holds(sense_.when) && within_ >= 0) {
  const Setup& setup = scope.world.setup;
  scope_.other_kind = sense_.of;
  find_.distance = maths::is_finite(within_) ? within_ : setup.width + setup.height;
  if (const Agent* linked = sense_.link ? scope.agent(*sense_.link) : nullptr) {
    find_ = {linked->id, maths::sqrt(squared_distance_to(linked->place())), 1};
  }
  const std::vector<SenseSum>& sums = scope.world.model.kinds[scope.kind].sums;
  for (uint32_t i = 0; i < sums.size(); ++i) {
    if (sums[i].sense == index_) sums_[i] = {};
  }
}

float Search::squared_distance_to(Point place) const {
  return scope_.world.squared_distance(scope_.self->place(), place);
}

bool Search::reaches(Point place) const { return squared_distance_to(place) <= within_ * within_; }

void Search::consider(const Agent& other) {
  if (sense_.of == scope_.kind && other.id == scope_.id()) return;
  scope_.other = &other;
  if (!reaches(other.place())) return;
  const pathfinding::NavGrid nav = nav_grid_of(scope_.world, scope_.kind);
  if (nav.region(vec(other.place())) != nav.region(vec(scope_.self->place())) ||
      !scope_.holds(sense_.where))
    return;

  ++find_.count;
  for (auto& [index, sum] : sums_) {
    const auto& [sense, term, type] = scope_.world.model.kinds[scope_.kind].sums[index];
    sum += ExactSum::of(scope_.checked(scope_.value_for(type, term.expr), term.site));
  }
  const float squared = squared_distance_to(other.place());
  const Find offer = {other.id, maths::sqrt(squared), find_.count, squared,
                      sense_.best ? scope_.checked_exact(*sense_.best) : DoubleFloat{}};
  if (is_better(offer, find_)) find_ = offer;
}

void Search::finish() const {
  scope_.self->hits[index_] = find_;
  for (const auto& [index, sum] : sums_) {
    scope_.self->sums[index] =
        rounded_for(scope_.world.model.kinds[scope_.kind].sums[index].type, sum.value());
  }
}

void settle_rivals(const Scope& scope) {
  const std::vector<Sense>& senses = scope.world.model.kinds[scope.kind].senses;
  for (size_t first = 0; first < senses.size(); first += senses[first].parts) {
    const std::span parts = std::span(scope.self->hits).subspan(first, senses[first].parts);
    const Find* best = &parts.front();
    for (const Find& part : parts.subspan(1)) {
      if (part.id && best->id) ++scope.world.coverage->rival_finds;
      if (part.id && is_better(part, *best)) best = &part;
    }
    for (Find& part : parts) {
      part.distance = best->distance;
      if (&part != best) part.id.reset();
    }
  }
}

void sense(World& world) {
  count_free_seats(world);
  each_agent(world, [&](const Scope& scope) {
    const std::vector<Sense>& senses = world.model.kinds[scope.kind].senses;
    for (uint32_t i = 0; i < senses.size(); ++i) look(scope, i);
    settle_rivals(scope);
  });
  world.sensed = true;
}

}  // namespace droves::ref
