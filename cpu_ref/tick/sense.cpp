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

/// The sense finds the target that the agent is pursuing, however far off, while that passes the
/// rest of its filter.
void keep_pursuing(const Scope& scope, uint32_t round) {
  const Kind& kind = scope.own_kind();
  const RunningAction& current = scope.self->current;
  if (current.status != Status::Chosen || current.seated || !current.fixed_target) return;
  const Action& action = kind.actions[current.action.value()];
  if (!pursues(kind, action) || kind.senses[action.target.value()].round != round) return;
  const uint32_t first = action.target.value();
  const Sense& sense = kind.senses[first + current.target_part];
  Scope pair = scope;
  pair.other_kind = sense.of;
  pair.other = scope.world.seen(sense.of, *current.fixed_target);
  const auto holds = [&](ExprId term) { return pair.holds(term); };
  if (pair.other == nullptr || !holds(sense.when) ||
      !std::ranges::all_of(terms_for_pursuit(scope.world.model.exprs, sense), holds))
    return;
  const std::span parts = std::span(scope.self->hits).subspan(first, kind.senses[first].parts);
  if (parts[current.target_part].id != current.fixed_target) ++scope.world.coverage->pursuits;
  for (SenseHit& part : parts) {
    part.id.reset();
    part.distance =
        maths::sqrt(scope.world.squared_distance(scope.self->position(), pair.other->position()));
  }
  parts[current.target_part].id = current.fixed_target;
}

void remember(const Scope& scope, uint32_t round) {
  const std::vector<Sense>& senses = scope.own_kind().senses;
  for (uint32_t first = 0; first < senses.size(); first += senses[first].parts) {
    const std::optional<Formula>& ticks = senses[first].remembers;
    for (uint32_t part = 0; ticks && senses[first].round == round && part < senses[first].parts;
         ++part) {
      if (const Agent* found = scope.agent({Who::Find, first + part}))
        scope.self->memories[first] = {
            found->position(),
            maths::saturating_add(scope.world.clock.tick + 1, scope.count_bound(*ticks))};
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
  if (const Agent* linked = sense_.link ? scope.linked_agent(*sense_.link) : nullptr) {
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
  if (!scope_.holds(sense_.where) || !is_in_walking_range(scope_, sense_)) return;
  const float walk = sense_.on_foot ? travel_cost_of(scope_, sense_) : 0;
  if (walk == pathfinding::kNoPath) return;

  ++hit_.count;
  for (auto& [index, sum] : sums_) {
    const auto& [sense, term, type] = scope_.own_kind().sums[index];
    sum += ExactSum::of(scope_.checked(scope_.value_for(type, term.expr), term.site));
  }
  const float squared = squared_distance_to(other.position());
  SenseHit offer = {other.id, maths::sqrt(squared), hit_.count, squared};
  if (sense_.best)
    offer.score = sense_.on_foot ? DoubleFloat{0 - walk} : scope_.checked_exact(*sense_.best);
  if (is_better(offer, hit_)) hit_ = offer;
}

bool NeighbourQuery::is_hidden_by(ExprId term, const Agent& other) {
  if (term == kNoExpr || (sense_.of == scope_.kind && other.id == scope_.id())) return false;
  scope_.other = &other;
  return std::ranges::all_of(scope_.world.model.exprs.terms(sense_.where), [&](ExprId each) {
    return each == term ? !scope_.holds(each) : each == sense_.in_sight || scope_.holds(each);
  });
}

bool NeighbourQuery::is_cut_off(const Agent& other) {
  if (sense_.of == scope_.kind && other.id == scope_.id()) return false;
  scope_.other = &other;
  return scope_.holds(sense_.where) &&
         (!is_in_walking_range(scope_, sense_) ||
          (sense_.on_foot && travel_cost_of(scope_, sense_) == pathfinding::kNoPath));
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
    keep_pursuing(scope, round);
    remember(scope, round);
  }
}

void sense(World& world) {
  give_turns(world);
  count_free_seats(world);
  each_agent(world, [&](const Scope& scope) {
    std::ranges::fill(scope.self->hits, SenseHit{});
    std::ranges::fill(scope.self->sums, DoubleFloat{});
    if (!scope.self->has_turn()) return;
    take_senses(scope, [&](uint32_t sense) { run_query(scope, sense); });
  });
  world.sensed = true;
}

}  // namespace droves::ref
