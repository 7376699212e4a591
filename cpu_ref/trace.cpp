#include "cpu_ref/trace.h"

#include <algorithm>

#include "cpu_ref/tick/brains.h"
#include "cpu_ref/tick/exchange.h"
#include "cpu_ref/tick/lazy_world.h"
#include "cpu_ref/tick/lottery.h"
#include "cpu_ref/tick/phases.h"
#include "model/pathfinding/whole_path.h"

namespace droves::ref {
namespace {

Seen seen(const Scope& scope, KindId kind, const Agent& other) {
  const Point position = other.position();
  const float distance = length(scope.world.offset(scope.self->position(), position));
  return {kind, other.id, position.x, position.y, distance, other.free};
}

Body measure(const Scope& scope) {
  const Kind& kind = scope.own_kind();
  const auto shown = [&](ExprId expr) { return maths::storable(scope.value(expr)); };
  Body body;
  body.slots = scope.self->slots;
  for (const Slot& slot : kind.slots) {
    const bool bounded = slot.role == Slot::Role::Gene || slot.role == Slot::Role::Var;
    body.mins.push_back(bounded ? scope.value(slot.min) : -maths::infinity());
    body.maxes.push_back(bounded ? scope.value(slot.max) : maths::infinity());
    body.thresholds.push_back(slot.need ? shown(slot.need->threshold) : 0);
  }
  for (const Bag& bag : kind.bags) {
    Body::Packing& packing = body.bags.emplace_back(Body::Packing{shown(bag.slots), {}});
    for (const ExprId stack : bag.stacks) packing.stacks.push_back(shown(stack));
  }
  for (uint32_t i = 0; i < kind.links.size(); ++i) {
    const Agent* linked = scope.agent(Subject{}.through(i));
    body.links.push_back(linked != nullptr ? std::optional(seen(scope, kind.links[i].of, *linked))
                                           : std::nullopt);
  }
  body.conceived = scope.self->mate.present;
  for (const Derived& derived : kind.derived) {
    const DoubleFloat value = scope.exact(derived.expr);
    body.derived.push_back({maths::storable(value.high), value.low});
  }
  body.dna = scope.self->dna;
  body.age = scope.self->age;
  body.generation = scope.self->generation;
  body.size = shown(kind.look.size);
  std::ranges::transform(kind.look.color, body.color.begin(), shown);
  if (kind.look.frame != kNoExpr) body.frame = shown(kind.look.frame);
  return body;
}

/// A large state costs one pass over the positions for each sense, and no memory.
class Tracer {
 public:
  Tracer(LazyWorld& lazy, const Scope& scope, const WorldState& state)
      : lazy_(lazy), scope_(scope), world_(scope.world), kind_(scope.own_kind()), state_(state) {}

  Trace run() {
    Trace trace = {measure(scope_)};
    lazy_.begin_tick();
    scope_.self->moved = 0;
    if (next_turn(scope_) == Turn::None) trace.between_turns = scope_.self->skipped + 1;
    take_senses(trace);
    if (kind_.actions.empty()) return trace;

    RunningAction& current = scope_.self->current;
    if (current.running()) trace.was_running = current.action;
    if (current.fixed_target &&
        world_.seen(fixed_kind(kind_, current), *current.fixed_target) == nullptr) {
      current.fixed_target.reset();
    }
    trace.order = scope_.self->order;
    trace.failure = drop_failed_action(scope_);
    for (uint32_t i = 0; i < kind_.actions.size(); ++i) trace.actions.push_back(weigh_action(i));
    if (kind_.brain.type == Brain::Type::Utility) {
      for (const Option& option : candidates_of(scope_))
        trace.actions[option.action].candidate = true;
    }
    if (kind_.brain.type == Brain::Type::Goap) note_goals(trace);
    trace.verdict = decide_for(scope_);
    if (current.running()) note_choice(current.action.value(), trace);
    return trace;
  }

 private:
  void offer_candidates(const Sense& sense, NeighbourQuery& search, SenseTrace& trace) const {
    const KindId of = sense.of;
    const Population& others = state_.kinds[of];
    Agent other = blank_agent(world_.model.kinds[of], 0);
    for (size_t row = 0; row < others.ids.size(); ++row) {
      const Point position = {from_bits(others.columns[kX][row]),
                              from_bits(others.columns[kY][row])};
      if (!search.reaches(position)) continue;
      lazy_.read(of, row, other);
      search.consider(other);
      if (search.is_hidden_by(sense.in_cone, other)) ++trace.outside_cone;
      if (search.is_hidden_by(sense.in_sight, other)) ++trace.behind_walls;
      if (search.is_cut_off(other)) ++trace.cut_off;
    }
  }

  void take_senses(Trace& trace) const {
    trace.senses.resize(kind_.senses.size());
    ref::take_senses(scope_, [&](uint32_t i) {
      NeighbourQuery search(scope_, i);
      SenseTrace& traced =
          trace.senses[i] = {search.within(), search.is_active() || kind_.senses[i].link};
      if (search.is_active()) offer_candidates(kind_.senses[i], search, traced);
      search.finish();
      traced.count = scope_.self->hits[i].count;
      if (kind_.senses[i].cone != kNoExpr)
        traced.cone = maths::max(maths::storable(scope_.value(kind_.senses[i].cone)), 0);
    });
    for (uint32_t i = 0; i < kind_.senses.size(); ++i) {
      const Agent* found = scope_.agent({Who::Find, i});
      if (found != nullptr) trace.senses[i].find = seen(scope_, kind_.senses[i].of, *found);
      const SenseMemory& memory = scope_.self->memories[i];
      if (found == nullptr && world_.clock.tick < memory.forgets_at)
        trace.senses[i].remembered = {memory.last.x, memory.last.y};
    }
  }

  ActionTrace weigh_action(uint32_t index) const {
    ActionTrace trace = {blocker_of(scope_, index), scope_.self->ready_at[index]};
    if (trace.obstacle != Blocker::None || kind_.brain.type != Brain::Type::Utility) return trace;
    const Scope keys = scope_.for_action(index).value();
    for (const Formula& consideration : kind_.actions[index].considerations) {
      trace.considerations.push_back(maths::unit(keys.checked(consideration)));
    }
    const Option option = weigh(scope_, index);
    trace.weight = keys.checked(kind_.actions[index].weight);
    trace.score = option.score;
    trace.bucket = option.bucket;
    return trace;
  }

  void note_goals(Trace& trace) const {
    const Planner planner(scope_);
    trace.beliefs = planner.beliefs();
    for (uint32_t i = 0; i < kind_.brain.goals.size(); ++i) {
      trace.goals.push_back({kind_.brain.goals[i].want.hold_in(planner.beliefs()),
                             planner.priority(i),
                             planner.priority(i) > 0 ? planner.plan_for(i) : PlanSearch{}});
    }
  }

  void note_choice(uint32_t index, Trace& trace) const {
    const Scope keys = scope_.for_action(index).value();
    trace.choice = index;
    trace.asks_for_seat =
        kind_.actions[index].seat == Seat::Decision && !scope_.self->current.seated;
    if (!scope_.self->current.ordered) trace.path = path_of(scope_);
    trace.goal = scope_.self->current.goal;
    if (keys.target != nullptr) trace.target = seen(scope_, keys.target_kind, *keys.target);
    if (kind_.nav && kind_.actions[index].move == Move::To)
      note_route(keys, kind_.actions[index], trace);
    if (!kind_.actions[index].to) return;
    const Point goal = goal_of(keys, kind_.actions[index]);
    trace.point = {goal.x, goal.y};
  }

  void note_route(const Scope& keys, const Action& action, Trace& trace) const {
    const auto length_of = [&](ExprId expr) {
      return maths::max(maths::storable(keys.value(expr)), 0);
    };
    for (const Point bend :
         whole_path(maps_of(keys), keys.self->position(), goal_of(keys, action),
                    length_of(action.reach.expr), kind_.radius ? length_of(kind_.radius->expr) : 0,
                    keys.self->route))
      trace.route.push_back({bend.x, bend.y});
  }

  LazyWorld& lazy_;
  const Scope& scope_;
  World& world_;
  const Kind& kind_;
  const WorldState& state_;
};

}  // namespace

std::optional<Body> body_of(const Model& model, const WorldState& state, KindId kind, uint64_t id) {
  LazyWorld lazy(model, state);
  const Agent* found = lazy.world().seen(kind, id);
  if (found == nullptr) return std::nullopt;
  Agent agent = *found;
  return measure({lazy.world(), kind, &agent});
}

std::optional<Trace> trace(const Model& model, const WorldState& state, KindId kind, uint64_t id) {
  LazyWorld lazy(model, state);
  const Agent* found = lazy.world().seen(kind, id);
  if (found == nullptr) return std::nullopt;
  Agent agent = *found;
  const Scope scope = {lazy.world(), kind, &agent};
  return Tracer(lazy, scope, state).run();
}

}  // namespace droves::ref
