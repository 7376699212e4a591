// The Sense phase: a brute-force neighbour query over all pairs, for each agent and sense.
#include "cpu_ref/tick/lottery.h"
#include "cpu_ref/tick/phases.h"
#include "cpu_ref/tick/statements.h"

namespace droves::ref {
namespace {

void run_query(const Scope& scope, uint32_t sense) {
  NeighbourQuery query(scope, sense);
  if (query.is_active()) {
    const KindId of = scope.own_kind().senses[sense].of;
    for (const Agent& other : scope.world.kinds[of].before) query.consider(other);
  }
  query.finish();
}

bool is_better(const SenseHit& hit, const SenseHit& than) {
  return !than.id || std::tuple(than.score.high, than.score.low, hit.squared) <
                         std::tuple(hit.score.high, hit.score.low, than.squared);
}

/// A sense with several parts keeps only its best hit.
void keep_best_part(const Scope& scope, uint32_t round) {
  const std::vector<Sense>& senses = scope.own_kind().senses;
  for (size_t first = 0; first < senses.size(); first += senses[first].parts) {
    if (senses[first].round != round) continue;
    const std::span parts = std::span(scope.self->hits).subspan(first, senses[first].parts);
    const SenseHit* best = &parts.front();
    for (const SenseHit& part : parts.subspan(1)) {
      if (part.id && best->id) ++scope.world.coverage->rival_finds;
      if (part.id && is_better(part, *best)) best = &part;
    }
    for (SenseHit& part : parts) {
      part.distance = best->distance;
      if (&part != best) part.id.reset();
    }
  }
}

}  // namespace

NeighbourQuery::NeighbourQuery(const Scope& scope, uint32_t sense)
    : scope_(scope),
      index_(sense),
      sense_(scope.own_kind().senses[sense]),
      within_(sense_.link ? maths::infinity() : scope.checked_bound(sense_.within).high),
      reach_(sense_.reach != kNoExpr ? std::max(within_, scope.value(sense_.reach)) : within_),
      is_active_(!sense_.link && scope.holds(sense_.when) && within_ >= 0) {
  const Setup& setup = scope.world.setup;
  scope_.other_kind = sense_.of;
  hit_.distance = maths::is_finite(within_) ? within_ : setup.width + setup.height;
  if (const Agent* linked = sense_.link ? scope.agent(*sense_.link) : nullptr) {
    hit_ = {linked->id, maths::sqrt(squared_distance_to(linked->position())), 1};
  }
  const std::vector<SenseSum>& sums = scope.own_kind().sums;
  for (uint32_t i = 0; i < sums.size(); ++i) {
    if (sums[i].sense == index_) sums_[i] = {};
  }
}

float NeighbourQuery::squared_distance_to(Point position) const {
  return scope_.world.squared_distance(scope_.self->position(), position);
}

bool NeighbourQuery::reaches(Point position) const {
  return squared_distance_to(position) <= reach_ * reach_;
}

void NeighbourQuery::consider(const Agent& other) {
  if (sense_.of == scope_.kind && other.id == scope_.id()) return;
  scope_.other = &other;
  if (!reaches(other.position())) return;
  const pathfinding::NavGrid nav = nav_grid_of(scope_.world, scope_.kind);
  if (nav.region(other.position()) != nav.region(scope_.self->position()) ||
      !scope_.holds(sense_.where))
    return;

  ++hit_.count;
  for (auto& [index, sum] : sums_) {
    const auto& [sense, term, type] = scope_.own_kind().sums[index];
    sum += ExactSum::of(scope_.checked(scope_.value_for(type, term.expr), term.site));
  }
  const float squared = squared_distance_to(other.position());
  const SenseHit offer = {other.id, maths::sqrt(squared), hit_.count, squared,
                          sense_.best ? scope_.checked_exact(*sense_.best) : DoubleFloat{}};
  if (is_better(offer, hit_)) hit_ = offer;
}

void NeighbourQuery::finish() const {
  scope_.self->hits[index_] = hit_;
  for (const auto& [index, sum] : sums_) {
    scope_.self->sums[index] = rounded_for(scope_.own_kind().sums[index].type, sum.value());
  }
}

void take_senses(const Scope& scope, const std::function<void(uint32_t)>& query) {
  const std::vector<Sense>& senses = scope.own_kind().senses;
  for (uint32_t round = 0; round < sense_rounds(scope.own_kind()); ++round) {
    for (uint32_t i = 0; i < senses.size(); ++i) {
      if (senses[i].round == round) query(i);
    }
    keep_best_part(scope, round);
  }
}

void sense(World& world) {
  count_free_seats(world);
  each_agent(world, [&](const Scope& scope) {
    take_senses(scope, [&](uint32_t sense) { run_query(scope, sense); });
  });
  world.sensed = true;
}

}  // namespace droves::ref
