#include "cpu_ref/scope.h"

#include <algorithm>

#include "model/draws.h"
#include "model/geometry.h"
#include "model/noise.h"
#include "model/sums.h"

namespace droves::ref {
namespace {

const Agent* first_of(const Scope& scope, Subject subject) {
  switch (subject.who) {
    case Who::Self: return scope.self;
    case Who::Other: return scope.other;
    case Who::Target:
      return scope.target_kind == subject.which && !scope.target_is_blank ? scope.target : nullptr;
    case Who::Find: break;
  }
  const std::optional<uint64_t> id = scope.self->finds[subject.which].id;
  return id ? scope.world.seen(scope.world.model.kinds[scope.kind].senses[subject.which].of, *id)
            : nullptr;
}

Reference cell_by(const Scope& scope, const Link& link, Point place) {
  const Lattice& grid = scope.world.model.kinds[link.of].grid.value();
  const bool wraps = scope.world.model.world.wraps;
  const float side = scope.value(grid.side);
  const int64_t columns = maths::to_count(scope.value(grid.columns));
  const int64_t lines = maths::to_count(scope.value(grid.lines));
  int64_t column = geometry::cell_at(place.x / side, static_cast<uint32_t>(columns));
  int64_t line = geometry::cell_at(place.y / side, static_cast<uint32_t>(lines));
  column += link.step[0];
  line += link.step[1];
  const bool outside = column < 0 || column >= columns || line < 0 || line >= lines;
  if (scope.world.laying_grids || (outside && !wraps)) return 0;
  return static_cast<Reference>((line + lines) % lines * columns + (column + columns) % columns +
                                1);
}

/// A target that a plan has yet to find reads as zeros.
const Agent& agent_of(const Scope& scope, Subject subject) {
  const Agent* agent = scope.agent(subject);
  return agent != nullptr ? *agent : *scope.target;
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

Point offset_to(const Scope& scope, Subject subject) {
  const Agent* to = scope.agent(subject);
  if (to == nullptr) return {};
  const Agent* from = scope.agent(subject.holder());
  if (from == scope.self && scope.world.copied) from = scope.world.seen(scope.kind, scope.id());
  return scope.world.offset(from->place(), to->place());
}

float distance(const Scope& scope, Subject subject) {
  if (subject.who == Who::Find && subject.hops() == 0)
    return scope.self->finds[subject.which].distance;
  const Point offset = offset_to(scope, subject);
  return maths::sqrt(offset.x * offset.x + offset.y * offset.y);
}

bool are_same(const Scope& scope, const Expr& expr) {
  const ExprPool& exprs = scope.world.model.exprs;
  const Reference first = scope.reference(exprs[expr.args[0]].subject);
  return first != 0 && first == scope.reference(exprs[expr.args[1]].subject);
}

float noise(const Scope& scope, const Expr& expr) {
  const uint64_t key = draws::key(draws::spread_seed(scope.world.setup.seed), expr.stream, 0);
  const float x = scope.value(expr.args[0]);
  return draws::noise(x, scope.value(expr.args[1]), low_word(key), high_word(key));
}

uint32_t draw(const Scope& scope, const Expr& expr, uint32_t time) {
  const uint64_t id = expr.subject == Subject{} ? scope.id() : agent_of(scope, expr.subject).id;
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

/// The lowest that at least this share of them do not exceed.
float quantile_of(std::vector<float> terms, float share) {
  const size_t rank = maths::to_count(maths::ceil(share * static_cast<float>(terms.size())));
  std::sort(terms.begin(), terms.end());
  return terms[std::clamp<size_t>(rank, 1, terms.size()) - 1];
}

std::optional<double> reduce(const Scope& scope, const Aggregate& aggregate,
                             const std::vector<float>& terms) {
  const Reducer reducer = aggregate.reducer;
  if (terms.empty() && reducer != Reducer::Count && reducer != Reducer::Sum) return std::nullopt;
  switch (reducer) {
    case Reducer::Count: return static_cast<double>(terms.size());
    case Reducer::Sum: return exact_sum(terms);
    case Reducer::Mean: return exact_mean(terms);
    case Reducer::Deviation: return deviation_of(terms);
    case Reducer::Lowest: return *std::min_element(terms.begin(), terms.end());
    case Reducer::Highest: return *std::max_element(terms.begin(), terms.end());
    case Reducer::Quantile: return quantile_of(terms, scope.value(aggregate.share));
  }
  return std::nullopt;
}

}  // namespace

const Agent* Scope::agent(Subject subject) const {
  const Agent* reached = first_of(*this, subject);
  KindId of = droves::kind_of(world.model, kind, other_kind, {subject.who, subject.which});
  for (uint32_t hop = 0; hop < subject.hops() && reached != nullptr; ++hop) {
    const uint32_t index = subject.via[hop] - 1;
    const Link& link = world.model.kinds[of].links[index];
    const Reference next =
        link.is_stored() ? reached->links[index] : cell_by(*this, link, reached->place());
    of = link.of;
    reached = next != 0 ? world.seen(of, next - 1) : nullptr;
  }
  return reached;
}

Reference Scope::reference(const Linked& linked) const {
  const Agent* found = linked ? agent(*linked) : nullptr;
  return found != nullptr ? found->id + 1 : 0;
}

float Scope::value(ExprId id) const {
  const Expr& expr = world.model.exprs[id];
  const auto whose = [&]() -> const Agent& { return agent_of(*this, expr.subject); };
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
    case Form::Slot: return whose().slots[expr.index];
    case Form::Id: return static_cast<float>(whose().id);
    case Form::Age: return static_cast<float>(whose().age);
    case Form::Generation: return static_cast<float>(whose().generation);
    case Form::Index: return static_cast<float>(whose().index);
    case Form::Moved: return whose().moved;
    case Form::Doing:
      return maths::number(whose().activity.status != Status::Idle &&
                           whose().activity.action == expr.index);
    case Form::Performing: return maths::number(whose().activity.status >= Status::Performing);
    case Form::Dna: return letters(*this, expr);
    case Form::Distance: return distance(*this, expr.subject);
    case Form::Offset: {
      const Point offset = offset_to(*this, expr.subject);
      return expr.index == kX ? offset.x : offset.y;
    }
    case Form::Found: return maths::number(agent(expr.subject) != nullptr);
    case Form::Same: return maths::number(are_same(*this, expr));
    case Form::Noise: return noise(*this, expr);
    case Form::LookUp:
      return table_value(*world.setup.ground->tables[expr.index], value(expr.args[0]));
    case Form::TableSize: return static_cast<float>(world.setup.ground->tables[expr.index]->size());
    case Form::Conceived: return maths::number(whose().sire.present);
    case Form::Tally: return whose().tallies[expr.index];
    case Form::Sum: return self->sums[expr.index];
    case Form::Count: return static_cast<float>(self->finds[expr.subject.which].count);
    case Form::Free: return whose().free;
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
  std::vector<float> terms;
  for (const auto& [of, term, condition] : wanted.members) {
    take_aggregates_in(*this, term.expr, inner);
    take_aggregates_in(*this, condition, inner);
    for (Agent& each : world.herds[of].agents) {
      const Scope member{.world = world, .kind = of, .self = &each, .inner_aggregates = &inner};
      if (!each.dead && member.holds(condition)) terms.push_back(member.checked(term));
    }
  }
  return reduce(*this, wanted, terms);
}

std::optional<Scope> Scope::for_action(uint32_t action) const {
  const Kind& own = world.model.kinds[kind];
  const std::optional<uint32_t> sense = own.actions[action].target;
  if (!sense) return *this;

  const Activity& activity = self->activity;
  const bool fixed = activity.action == action && activity.has_fixed_target(own.actions[action]);
  uint32_t part = fixed ? activity.target_part : 0;
  while (!fixed && part + 1 < own.senses[*sense].parts && !self->finds[*sense + part].id) ++part;
  const std::optional<uint64_t> target_id =
      fixed ? activity.fixed_target : self->finds[*sense + part].id;
  if (!target_id) return std::nullopt;
  Scope scope = *this;
  scope.target_kind = own.senses[*sense + part].of;
  scope.target = &world.before(scope.target_kind, *target_id);
  return scope;
}

Scope Scope::at_choice() const {
  Scope scope = *this;
  scope.draw_clock = self->activity.chosen;
  return scope;
}

void Scope::fix_target() const {
  const Kind& own = world.model.kinds[kind];
  const std::span<const Sense> aims = aims_of(own, own.actions[self->activity.action.value()]);
  self->activity.fixed_target = target->id;
  self->activity.target_part =
      static_cast<uint32_t>(std::ranges::find(aims, target_kind, &Sense::of) - aims.begin());
}

KindId fixed_kind(const Kind& kind, const Activity& activity) {
  return aims_of(kind, kind.actions[activity.action.value()])[activity.target_part].of;
}

}  // namespace droves::ref
