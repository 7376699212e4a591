#include "cpu_ref/tick/scope.h"

#include <algorithm>
#include <cmath>

#include "cpu_ref/tick/lattice.h"
#include "model/pathfinding/sight.h"
#include "model/random.h"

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
  const std::optional<uint64_t> id = scope.self->hits[subject.which].id;
  return id ? scope.world.seen(scope.own_kind().senses[subject.which].of, *id) : nullptr;
}

/// `from` is of kind `of`.
Reference cell_by(const Scope& scope, const Link& link, KindId of, const Agent& from) {
  if (scope.world.creating_grids) return 0;
  const Cells cells(scope, link.of);
  return of == link.of ? cells.beside(from.id, link.step) : cells.under(from.position()) + 1;
}

DoubleFloat sample(const Scope& scope, const Expr& expr) {
  if (scope.world.creating_grids) return {};
  const KindId grid = expr.subject.which;
  const float x = scope.value(expr.args[0]);
  const Point point = scope.world.confined({x, scope.value(expr.args[1])});
  const Agent* cell = scope.world.seen(grid, Cells(scope, grid).under(point));
  return cell != nullptr ? cell->slots[expr.index] : DoubleFloat{};
}

/// A target that a plan has yet to find reads as zeros.
const Agent& agent_of(const Scope& scope, Subject subject) {
  const Agent* agent = scope.agent(subject);
  return agent != nullptr ? *agent : *scope.target;
}

SubjectKinds subject_kinds(const Scope& scope) { return {scope.kind, scope.other_kind}; }

DoubleFloat extended_operation(const Scope& scope, const Expr& expr) {
  CoverageCounts& coverage = *scope.world.coverage;
  ++coverage.ops[static_cast<size_t>(expr.op)];
  if (expr.op == Op::If) return scope.exact(expr.args[scope.holds(expr.args[0]) ? 1 : 2]);
  std::array<DoubleFloat, 3> args;
  for (size_t i = 0; i < static_cast<size_t>(info(expr.op).arity); ++i)
    args[i] = scope.exact(expr.args[i]);
  const DoubleFloat result = extended::apply(expr.op, args[0], args[1], args[2]);
  if (result.low != 0) ++coverage.low_parts;
  return result;
}

DoubleFloat whole_number(uint64_t whole) {
  const DoubleFloat low = from_double(static_cast<double>(low_word(whole)));
  if (high_word(whole) == 0) return low;
  return extended::sum(low, {static_cast<float>(high_word(whole)) * 0x1p32F});
}

/// An argument that a condition leaves unused is not evaluated, so it raises no warning.
float operation(const Scope& scope, ExprId id) {
  const Expr& expr = scope.world.model.exprs[id];
  if (scope.world.precision.reads_low_parts(id, subject_kinds(scope)))
    return extended_operation(scope, expr).high;
  ++scope.world.coverage->ops[static_cast<size_t>(expr.op)];
  const float a = scope.value(expr.args[0]);
  if (expr.op == Op::If) return scope.value(expr.args[maths::holds(a) ? 1 : 2]);
  if (expr.op == Op::And && !maths::holds(a)) return 0;
  if (expr.op == Op::Or && maths::holds(a)) return 1;
  const float b = info(expr.op).arity > 1 ? scope.value(expr.args[1]) : 0;
  const float c = info(expr.op).arity > 2 ? scope.value(expr.args[2]) : 0;
  return apply(expr.op, a, b, c);
}

float dna_sum(const Scope& scope, const Expr& expr) {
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
  return scope.world.offset(from->position(), to->position());
}

float distance(const Scope& scope, Subject subject) {
  if (subject.who == Who::Find && subject.hops() == 0)
    return scope.self->hits[subject.which].distance;
  return length(offset_to(scope, subject));
}

bool are_same(const Scope& scope, const Expr& expr) {
  const ExprPool& exprs = scope.world.model.exprs;
  const Reference first = scope.reference(Linked{exprs[expr.args[0]].subject});
  return first != 0 && first == scope.reference(Linked{exprs[expr.args[1]].subject});
}

float noise(const Scope& scope, const Expr& expr) {
  const uint64_t key = draws::key(draws::spread_seed(scope.world.setup.seed), expr.stream, 0);
  const float x = scope.value(expr.args[0]);
  return draws::noise(x, scope.value(expr.args[1]), low_word(key), high_word(key));
}

float is_clear(const Scope& scope, const Expr& expr) {
  const pathfinding::NavGrid nav(scope.world.tables(expr.index).data());
  const auto spot = [&](ExprId id) {
    const Expr& point = scope.world.model.exprs[id];
    ++scope.world.coverage->forms[static_cast<size_t>(point.form)];
    return nav.spot_at({scope.value(point.args[0]), scope.value(point.args[1])});
  };
  return maths::number(has_line_of_sight(nav, spot(expr.args[0]), spot(expr.args[1])));
}

float memory(const Scope& scope, const Expr& expr) {
  const SenseMemory& kept = scope.self->memories[expr.subject.which];
  if (expr.index == kForgetsAt) return maths::number(scope.world.clock.tick < kept.forgets_at);
  return expr.index == kLastX ? kept.last.x : kept.last.y;
}

uint32_t cooldown_left(const Scope& scope, const Expr& expr) {
  const uint32_t ready_at = agent_of(scope, expr.subject).ready_at[expr.index];
  return ready_at - std::min(ready_at, scope.world.clock.tick);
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

double read_aggregate(const Scope& scope, uint32_t index) {
  if (scope.inner_aggregates != nullptr) return scope.inner_aggregates->at(index);
  const std::optional<double> taken = evaluate_aggregate(scope.world, index);
  if (taken || scope.met_empty == nullptr) return taken.value_or(0);
  *scope.met_empty = true;
  return maths::nan();
}

}  // namespace

const Agent* Scope::agent(Subject subject) const {
  const Agent* reached = first_of(*this, subject);
  KindId of = droves::kind_of(world.model, kind, other_kind, {subject.who, subject.which});
  for (uint32_t hop = 0; hop < subject.hops() && reached != nullptr; ++hop) {
    const uint32_t index = subject.via[hop] - 1;
    const Link& link = world.model.kinds[of].links[index];
    const Reference next =
        link.is_stored() ? reached->links[index] : cell_by(*this, link, of, *reached);
    of = link.of;
    reached = next != 0 ? world.seen(of, next - 1) : nullptr;
  }
  return reached;
}

const Agent* Scope::linked_agent(const Linked& linked) const {
  for (const Subject& subject : linked) {
    if (const Agent* found = agent(subject)) return found;
  }
  return nullptr;
}

Reference Scope::reference(const Linked& linked) const {
  const Agent* found = linked_agent(linked);
  return found != nullptr ? found->id + 1 : 0;
}

float Scope::value(ExprId id) const {
  const Expr& expr = world.model.exprs[id];
  const auto whose = [&]() -> const Agent& { return agent_of(*this, expr.subject); };
  ++world.coverage->forms[static_cast<size_t>(expr.form)];
  switch (expr.form) {
    case Form::Constant: return expr.value;
    case Form::Param: return static_cast<float>(world.setup.params[expr.index]);
    case Form::Operation: return operation(*this, id);
    case Form::Width: return world.setup.width;
    case Form::Height: return world.setup.height;
    case Form::Tick: return static_cast<float>(world.clock.tick);
    case Form::Day: return static_cast<float>(world.clock.day);
    case Form::Time:
      return static_cast<float>(world.clock.since_dawn) /
             static_cast<float>(world.setup.day_length);
    case Form::WorldVar: return static_cast<float>(world.vars[expr.index]);
    case Form::Aggregate: return static_cast<float>(read_aggregate(*this, expr.index));
    case Form::Slot: return whose().slots[expr.index].high;
    case Form::Id: return static_cast<float>(whose().id);
    case Form::Age: return static_cast<float>(whose().age);
    case Form::Generation: return static_cast<float>(whose().generation);
    case Form::Index: return static_cast<float>(whose().index);
    case Form::Moved: return whose().moved;
    case Form::Skipped: return static_cast<float>(whose().skipped);
    case Form::Allowance: return static_cast<float>(whose().allowance);
    case Form::Doing:
      return maths::number(whose().current.status != Status::Idle &&
                           whose().current.action == expr.index);
    case Form::Performing: return maths::number(whose().current.status >= Status::Performing);
    case Form::Dna: return dna_sum(*this, expr);
    case Form::Distance: return distance(*this, expr.subject);
    case Form::Offset: {
      const Point offset = offset_to(*this, expr.subject);
      return expr.index == kX ? offset.x : offset.y;
    }
    case Form::Found: return maths::number(agent(expr.subject) != nullptr);
    case Form::Same: return maths::number(are_same(*this, expr));
    case Form::Noise: return noise(*this, expr);
    case Form::LookUp: return table_value(world.tables(expr.index), value(expr.args[0]));
    case Form::Point: return 0;
    case Form::Clear: return is_clear(*this, expr);
    case Form::Memory: return memory(*this, expr);
    case Form::TableSize: return static_cast<float>(world.setup.ground->tables[expr.index]->size());
    case Form::Around: return value(expr.args[0]);
    case Form::Sample: return sample(*this, expr).high;
    case Form::Refused: return whose().refused[expr.index];
    case Form::Cooldown: return static_cast<float>(cooldown_left(*this, expr));
    case Form::Conceived: return maths::number(whose().mate.present);
    case Form::Tally: return whose().tallies[expr.index].high;
    case Form::Sum: return self->sums[expr.index].high;
    case Form::Count: return static_cast<float>(self->hits[expr.subject.which].count);
    case Form::Free: return whose().free;
    case Form::Travel: return travel;
    case Form::Random: return draws::uniform(draw(*this, expr, draw_clock.tick));
    case Form::Luck: return draws::uniform(draw(*this, expr, draw_clock.day));
    case Form::Normal: return draws::normal(draw(*this, expr, draw_clock.tick));
    case Form::ChildIndex: return static_cast<float>(child_index);
  }
  return 0;
}

DoubleFloat Scope::exact(ExprId id) const {
  if (!world.precision.is_extended(id, subject_kinds(*this))) return {value(id)};
  const Expr& expr = world.model.exprs[id];
  const auto whose = [&]() -> const Agent& { return agent_of(*this, expr.subject); };
  ++world.coverage->forms[static_cast<size_t>(expr.form)];
  switch (expr.form) {
    case Form::Constant: return {expr.value, expr.low};
    case Form::Param: return from_double(world.setup.params[expr.index]);
    case Form::Operation: return extended_operation(*this, expr);
    case Form::Around: return exact(expr.args[0]);
    case Form::Sample: return sample(*this, expr);
    case Form::Tick: return whole_number(world.clock.tick);
    case Form::Day: return whole_number(world.clock.day);
    case Form::WorldVar: return from_double(world.vars[expr.index]);
    case Form::Aggregate: return from_double(read_aggregate(*this, expr.index));
    case Form::Slot:
      return expr.index <= kY ? extended::trimmed(whose().slots[expr.index])
                              : whose().slots[expr.index];
    case Form::Id: return whole_number(whose().id);
    case Form::Age: return whole_number(whose().age);
    case Form::Generation: return whole_number(whose().generation);
    case Form::Index: return whole_number(whose().index);
    case Form::Cooldown: return whole_number(cooldown_left(*this, expr));
    case Form::Tally: return whose().tallies[expr.index];
    case Form::Sum: return self->sums[expr.index];
    case Form::ChildIndex: return whole_number(child_index);
    default: return {value(id)};
  }
}

float Scope::checked(const Formula& formula) const {
  return checked({value(formula.expr)}, formula.site).high;
}

DoubleFloat Scope::checked(DoubleFloat raw, SiteId site) const {
  if (maths::is_finite(raw.high)) return {raw.high + 0.0F, raw.low};
  world.warn(site, id());
  return {};
}

bool Scope::is_writable(double raw, SiteId site) const {
  if (maths::is_finite(raw)) return true;
  world.warn(site, id());
  ++world.coverage->skipped_writes;
  return false;
}

DoubleFloat Scope::checked_bound(const Formula& formula) const {
  const DoubleFloat result = exact(formula.expr);
  if (!maths::is_nan(result.high)) return {result.high + 0.0F, result.low};
  world.warn(formula.site, id());
  return {};
}

uint32_t Scope::count(const Formula& formula) const {
  return to_count(to_double(checked_exact(formula)));
}

uint32_t Scope::count_bound(const Formula& formula) const {
  return to_count(to_double(checked_bound(formula)));
}

uint32_t Scope::duration(const Formula& formula) const {
  return to_count(std::ceil(to_double(checked_bound(formula))));
}

Point Scope::point(const std::array<Formula, 2>& to, bool warns) const {
  const auto coordinate = [&](uint32_t axis) {
    const float raw = value(to[axis].expr);
    if (maths::is_finite(raw)) return raw;
    if (warns) world.warn(to[axis].site, id());
    return self->slots[axis].high;
  };
  const float x = coordinate(kX);
  return world.confined({x, coordinate(kY)});
}

std::optional<Scope> Scope::for_action(uint32_t action) const {
  const Kind& own = world.model.kinds[kind];
  const std::optional<uint32_t> sense = own.actions[action].target;
  if (!sense) return *this;

  const RunningAction& current = self->current;
  const bool fixed = current.action == action && current.has_fixed_target(own.actions[action]);
  uint32_t part = fixed ? current.target_part : 0;
  while (!fixed && part + 1 < own.senses[*sense].parts && !self->hits[*sense + part].id) ++part;
  const std::optional<uint64_t> target_id =
      fixed ? current.fixed_target : self->hits[*sense + part].id;
  if (!target_id) return std::nullopt;
  Scope scope = *this;
  scope.target_kind = own.senses[*sense + part].of;
  scope.target = &world.before(scope.target_kind, *target_id);
  return scope;
}

Scope Scope::at_choice() const {
  Scope scope = *this;
  scope.draw_clock = self->current.chosen;
  return scope;
}

void Scope::fix_target() const {
  const Kind& own = world.model.kinds[kind];
  const std::span<const Sense> aims = target_senses(own, own.actions[self->current.action.value()]);
  self->current.fixed_target = target->id;
  self->current.target_part =
      static_cast<uint32_t>(std::ranges::find(aims, target_kind, &Sense::of) - aims.begin());
}

KindId fixed_kind(const Kind& kind, const RunningAction& current) {
  return target_senses(kind, kind.actions[current.action.value()])[current.target_part].of;
}

}  // namespace droves::ref
