#include "cpu_ref/trace.h"

#include <algorithm>

#include "cpu_ref/decide.h"
#include "cpu_ref/exchange.h"
#include "cpu_ref/phases.h"
#include "cpu_ref/planner.h"
#include "cpu_ref/seats.h"
#include "cpu_ref/sense.h"
#include "cpu_ref/tree.h"
#include "cpu_ref/utility.h"

namespace droves::ref {
namespace {

std::optional<Agent> agent_in(const Model& model, const WorldState& state, KindId kind,
                              uint64_t id) {
  const std::vector<uint64_t>& ids = state.kinds[kind].ids;
  const auto found = std::lower_bound(ids.begin(), ids.end(), id);
  if (found == ids.end() || *found != id) return std::nullopt;
  return Rows(model, kind).at(state.kinds[kind], static_cast<size_t>(found - ids.begin()));
}

Body measure(const Scope& scope) {
  const Kind& kind = scope.world.model.kinds[scope.kind];
  const auto shown = [&](ExprId expr) { return maths::storable(scope.value(expr)); };
  Body body;
  body.slots = scope.self->slots;
  for (const Slot& slot : kind.slots) {
    const bool bounded = slot.role == Slot::Role::Gene || slot.role == Slot::Role::Var;
    body.mins.push_back(bounded ? scope.value(slot.min) : -maths::infinity());
    body.maxes.push_back(bounded ? scope.value(slot.max) : maths::infinity());
  }
  for (const Derived& derived : kind.derived) body.derived.push_back(shown(derived.expr));
  body.dna = scope.self->dna;
  body.age = scope.self->age;
  body.generation = scope.self->generation;
  body.size = shown(kind.look.size);
  std::transform(kind.look.color.begin(), kind.look.color.end(), body.color.begin(), shown);
  return body;
}

Occupancy occupancy_in(const Model& model, const WorldState& state) {
  Occupancy occupancy;
  for (KindId kind = 0; kind < model.kinds.size(); ++kind) {
    const Kind& declared = model.kinds[kind];
    if (!takes_seats(declared, Seat::Arrival) && !takes_seats(declared, Seat::Decision)) continue;
    const Rows rows(model, kind);
    Agent agent = blank_agent(declared, 0);
    for (size_t row = 0; row < state.kinds[kind].ids.size(); ++row) {
      rows.read(state.kinds[kind], row, agent);
      add_sitter(declared, agent.activity, occupancy);
    }
  }
  return occupancy;
}

/// Its world holds only the agent and those that it finds, so a large state costs one pass over
/// the places for each sense, and no memory.
class Tracer {
 public:
  Tracer(const Scope& scope, const WorldState& state)
      : scope_(scope),
        world_(scope.world),
        kind_(world_.model.kinds[scope.kind]),
        state_(state),
        occupancy_(occupancy_in(world_.model, state)) {}

  Trace run() {
    Trace trace = {measure(scope_)};
    scope_.self->moved = 0;
    admit(scope_.kind, scope_.id());
    for (size_t i = 0; i < kind_.senses.size(); ++i) trace.senses.push_back(take_sense(i));
    if (kind_.actions.empty()) return trace;

    Activity& activity = scope_.self->activity;
    if (activity.running()) trace.was_running = activity.action;
    admit_fixed_target(activity);
    trace.failure = drop_failed_action(scope_);
    for (uint32_t i = 0; i < kind_.actions.size(); ++i) trace.actions.push_back(weigh_action(i));
    for (const Option& option : candidates()) trace.actions[option.action].candidate = true;
    if (kind_.brain.type == Brain::Type::Goap) note_goals(trace);
    trace.verdict = decide_for(scope_);
    if (activity.running()) note_choice(activity.action.value(), trace);
    return trace;
  }

 private:
  /// Adds an agent to the copies that expressions read. False if it is not alive.
  bool admit(KindId kind, uint64_t id) {
    std::optional<Agent> agent = agent_in(world_.model, state_, kind, id);
    if (!agent) return false;
    agent->moved = 0;
    count_free_seats({world_, kind, &*agent}, occupancy_);
    std::vector<Agent>& copies = world_.herds[kind].before;
    copies.insert(std::ranges::lower_bound(copies, id, {}, &Agent::id), std::move(*agent));
    return true;
  }

  void admit_fixed_target(Activity& activity) {
    if (!activity.fixed_target) return;
    const uint32_t sense = kind_.actions[activity.action.value()].target.value();
    if (!admit(kind_.senses[sense].of, *activity.fixed_target)) activity.fixed_target.reset();
  }

  void show_candidates(KindId of, Search& search) const {
    const Population& others = state_.kinds[of];
    const Rows rows(world_.model, of);
    Agent other = blank_agent(world_.model.kinds[of], 0);
    for (size_t row = 0; row < others.ids.size(); ++row) {
      const Point place = {from_bits(others.columns[kX][row]), from_bits(others.columns[kY][row])};
      if (!search.reaches(place)) continue;
      rows.read(others, row, other);
      other.moved = 0;
      count_free_seats({world_, of, &other}, occupancy_);
      search.consider(other);
    }
  }

  SenseTrace take_sense(size_t index) {
    const Sense& sense = kind_.senses[index];
    Search search(scope_, sense);
    if (search.is_active()) show_candidates(sense.of, search);
    const Find& find = scope_.self->finds[index] = search.find();
    SenseTrace trace = {search.within(), search.is_active(), find.count};
    if (find.id && admit(sense.of, *find.id)) trace.find = seen(world_.before(sense.of, *find.id));
    return trace;
  }

  Seen seen(const Agent& other) const {
    const Point place = other.place();
    return {other.id, place.x, place.y,
            maths::sqrt(world_.squared_distance(scope_.self->place(), place)), other.free};
  }

  ActionTrace weigh_action(uint32_t index) const {
    ActionTrace trace = {obstacle_to(scope_, index), scope_.self->ready_at[index]};
    if (trace.obstacle != Obstacle::None || kind_.brain.type != Brain::Type::Utility) return trace;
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

  std::vector<Option> candidates() const {
    const Brain& brain = kind_.brain;
    if (brain.type != Brain::Type::Utility) return {};
    const float amount = brain.pick == Brain::Pick::Best ? 0 : scope_.checked(brain.pick_amount);
    std::vector<Option> options = ranked_options(scope_);
    if (!options.empty()) keep_candidates(brain, amount, options);
    return options;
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
        kind_.actions[index].seat == Seat::Decision && !scope_.self->activity.seated;
    trace.path = path_of(scope_);
    trace.goal = scope_.self->activity.goal;
    if (keys.target != nullptr) trace.target = seen(*keys.target);
    if (!kind_.actions[index].to) return;
    const Point goal = goal_of(keys, kind_.actions[index]);
    trace.point = {goal.x, goal.y};
  }

  const Scope& scope_;
  World& world_;
  const Kind& kind_;
  const WorldState& state_;
  Occupancy occupancy_;
};

}  // namespace

std::optional<Body> body_of(const Model& model, const WorldState& state, KindId kind, uint64_t id) {
  std::optional<Agent> agent = agent_in(model, state, kind, id);
  if (!agent) return std::nullopt;
  Statistics unread;
  World world = empty_world(model, state, unread);
  return measure({world, kind, &*agent});
}

std::optional<Trace> trace(const Model& model, const WorldState& state, KindId kind, uint64_t id) {
  std::optional<Agent> agent = agent_in(model, state, kind, id);
  if (!agent) return std::nullopt;
  Statistics unread;
  World world = empty_world(model, state, unread);
  const Scope scope = {world, kind, &*agent};
  return Tracer(scope, state).run();
}

}  // namespace droves::ref
