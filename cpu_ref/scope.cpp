#include "cpu_ref/scope.h"

#include <algorithm>

#include "model/draws.h"
#include "model/sums.h"

namespace droves::ref {
namespace {

const Agent& agent_of(const Scope& scope, Subject subject) {
  switch (subject.who) {
    case Who::Self: return *scope.self;
    case Who::Other: return *scope.other;
    case Who::Target: return *scope.target;
    case Who::Find: break;
  }
  const Sense& sense = scope.world.model.kinds[scope.kind].senses[subject.sense];
  return scope.world.before(sense.of, scope.self->finds[subject.sense].id.value());
}

/// What a condition leaves unused is not worked out, and so is not warned of.
float operation(const Scope& scope, const Expr& expr) {
  ++scope.world.statistics.ops[static_cast<size_t>(expr.op)];
  const float a = scope.value(expr.args[0]);
  if (expr.op == Op::If) return scope.value(expr.args[maths::holds(a) ? 1 : 2]);
  if (expr.op == Op::And && !maths::holds(a)) return 0;
  if (expr.op == Op::Or && maths::holds(a)) return 1;
  const float b = info(expr.op).arity > 1 ? scope.value(expr.args[1]) : 0;
  const float c = info(expr.op).arity > 2 ? scope.value(expr.args[2]) : 0;
  return apply(expr.op, a, b, c);
}

float letters(const Scope& scope, const Expr& expr) {
  const std::vector<uint8_t>& dna = agent_of(scope, expr.subject).dna;
  const float from = maths::floor(scope.value(expr.args[0]));
  const float to = from + maths::floor(scope.value(expr.args[1]));
  int sum = 0;
  for (size_t i = 0; i < dna.size(); ++i) {
    if (static_cast<float>(i) >= from && static_cast<float>(i) < to) sum += dna[i];
  }
  return static_cast<float>(sum);
}

float distance(const Scope& scope, Subject subject) {
  if (subject.who == Who::Find) return scope.self->finds[subject.sense].distance;
  if (subject.who == Who::Target && scope.target_is_blank) return 0;
  const Point from = scope.world.before(scope.kind, scope.id()).place();
  return maths::sqrt(scope.world.squared_distance(from, agent_of(scope, subject).place()));
}

uint32_t draw(const Scope& scope, const Expr& expr, uint32_t time) {
  const uint64_t id = expr.subject.who == Who::Self ? scope.id() : agent_of(scope, expr.subject).id;
  const uint64_t key = draws::key(draws::spread_seed(scope.world.setup.seed), expr.stream, time);
  const uint32_t drawn = draws::bits(key, id);
  switch (expr.salt) {
    case Salt::None: break;
    case Salt::OtherId: return draws::salted(drawn, scope.other->id);
    case Salt::ChildIndex: return draws::salted(drawn, scope.child_index);
  }
  return drawn;
}

double aggregate_or_zero(const Scope& scope, uint32_t index) {
  if (scope.inner_aggregates != nullptr) return scope.inner_aggregates->at(index);
  return scope.aggregate(index).value_or(0);
}

void take_aggregates_in(const Scope& scope, ExprId id, std::map<uint32_t, double>& taken) {
  if (id == kNoExpr) return;
  const Expr& expr = scope.world.model.exprs[id];
  if (expr.form == Form::Aggregate) taken[expr.index] = scope.aggregate(expr.index).value_or(0);
  for (const ExprId arg : expr.args) take_aggregates_in(scope, arg, taken);
}

double exact_sum(const std::vector<float>& terms) {
  ExactSum sum;
  for (const float term : terms) sum += ExactSum::of(term);
  return sum.value();
}

double exact_mean(const std::vector<float>& terms) {
  return exact_sum(terms) / static_cast<double>(terms.size());
}

double deviation_of(std::vector<float> terms) {
  const double mean = exact_mean(terms);
  for (float& term : terms) {
    const float offset = term - static_cast<float>(mean);
    term = offset * offset;
  }
  return deviation(exact_mean(terms), mean);
}

std::optional<double> reduce(Reducer reducer, const std::vector<float>& terms) {
  if (terms.empty() && reducer != Reducer::Count && reducer != Reducer::Sum) return std::nullopt;
  switch (reducer) {
    case Reducer::Count: return static_cast<double>(terms.size());
    case Reducer::Sum: return exact_sum(terms);
    case Reducer::Mean: return exact_mean(terms);
    case Reducer::Deviation: return deviation_of(terms);
    case Reducer::Lowest: return *std::min_element(terms.begin(), terms.end());
    case Reducer::Highest: return *std::max_element(terms.begin(), terms.end());
  }
  return std::nullopt;
}

}  // namespace

float Scope::value(ExprId id) const {
  const Expr& expr = world.model.exprs[id];
  const auto agent = [&]() -> const Agent& { return agent_of(*this, expr.subject); };
  ++world.statistics.forms[static_cast<size_t>(expr.form)];
  switch (expr.form) {
    case Form::Constant: return expr.value;
    case Form::Param: return world.setup.params[expr.index];
    case Form::Operation: return operation(*this, expr);
    case Form::Width: return world.setup.width;
    case Form::Height: return world.setup.height;
    case Form::Tick: return static_cast<float>(world.clock.tick);
    case Form::Day: return static_cast<float>(world.clock.day);
    case Form::Time:
      return static_cast<float>(world.clock.since_dawn) /
             static_cast<float>(world.setup.day_length);
    case Form::WorldVar: return static_cast<float>(world.vars[expr.index]);
    case Form::Aggregate: return static_cast<float>(aggregate_or_zero(*this, expr.index));
    case Form::Slot: return agent().slots[expr.index];
    case Form::Id: return static_cast<float>(agent().id);
    case Form::Age: return static_cast<float>(agent().age);
    case Form::Generation: return static_cast<float>(agent().generation);
    case Form::Index: return static_cast<float>(agent().index);
    case Form::Moved: return agent().moved;
    case Form::Doing:
      return maths::number(agent().activity.status != Status::Idle &&
                           agent().activity.action == expr.index);
    case Form::Performing: return maths::number(agent().activity.status >= Status::Performing);
    case Form::Dna: return letters(*this, expr);
    case Form::Distance: return distance(*this, expr.subject);
    case Form::Found: return maths::number(self->finds[expr.subject.sense].id.has_value());
    case Form::Count: return static_cast<float>(self->finds[expr.subject.sense].count);
    case Form::Free: return agent().free;
    case Form::Travel: return travel;
    case Form::Random: return draws::uniform(draw(*this, expr, draw_clock.tick));
    case Form::Luck: return draws::uniform(draw(*this, expr, draw_clock.day));
    case Form::Normal: return draws::normal(draw(*this, expr, draw_clock.tick));
    case Form::ChildIndex: return static_cast<float>(child_index);
  }
  return 0;
}

float Scope::checked(const Formula& formula) const {
  const float result = value(formula.expr);
  if (!maths::is_finite(result)) world.warn(formula.site, id());
  return maths::storable(result);
}

float Scope::checked_bound(const Formula& formula) const {
  const float result = value(formula.expr);
  if (!maths::is_nan(result)) return result + 0.0F;
  world.warn(formula.site, id());
  return 0;
}

std::optional<double> Scope::aggregate(uint32_t index) const {
  const Aggregate& wanted = world.model.aggregates[index];
  ++world.statistics.reducers[static_cast<size_t>(wanted.reducer)];
  std::map<uint32_t, double> inner;
  take_aggregates_in(*this, wanted.value.expr, inner);
  take_aggregates_in(*this, wanted.condition, inner);

  std::vector<float> terms;
  for (Agent& agent : world.herds[wanted.kind].agents) {
    const Scope member{
        .world = world, .kind = wanted.kind, .self = &agent, .inner_aggregates = &inner};
    if (!agent.dead && member.holds(wanted.condition))
      terms.push_back(member.checked(wanted.value));
  }
  return reduce(wanted.reducer, terms);
}

std::optional<Scope> Scope::for_action(uint32_t action) const {
  const Kind& own = world.model.kinds[kind];
  const std::optional<uint32_t> sense = own.actions[action].target;
  if (!sense) return *this;

  const Activity& activity = self->activity;
  const bool fixed = activity.action == action && activity.has_fixed_target(own.actions[action]);
  const std::optional<uint64_t> target_id = fixed ? activity.fixed_target : self->finds[*sense].id;
  if (!target_id) return std::nullopt;

  Scope scope = *this;
  scope.target_kind = own.senses[*sense].of;
  scope.target = &world.before(scope.target_kind, *target_id);
  return scope;
}

Scope Scope::at_choice() const {
  Scope scope = *this;
  scope.draw_clock = self->activity.chosen;
  return scope;
}

}  // namespace droves::ref
