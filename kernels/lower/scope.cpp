#include "kernels/lower/scope.h"

#include <algorithm>

#include "kernels/lower/lattice.h"
#include "kernels/lower/links.h"
#include "kernels/lower/maps.h"

namespace droves::kernels {
namespace {

bool is_self(const Scope& scope, Subject subject) {
  return subject.hops() == 0 &&
         (subject.who == Who::Self || (subject.who == Who::Other && scope.other_is_self));
}

/// The scope in which the names stand for agents that are really there.
const Scope* naming_scope(const Scope& scope) {
  return scope.caller != nullptr ? scope.caller : &scope;
}

AgentRef first_of(const Scope& scope, Subject subject) {
  if (is_self(scope, {subject.who})) return {scope.code.owner.value(), scope.code.own_ref()};
  if (subject.who == Who::Other) return scope.other;
  if (subject.who == Who::Find) {
    return {
        scope.code.kind().senses[subject.which].of,
        hit_of(scope.code, subject.which).ref_in(scope.code.columns().hits[subject.which].part)};
  }
  const auto target = std::ranges::find(scope.targets, subject.which, &AgentRef::kind);
  return target != scope.targets.end() ? *target : AgentRef{subject.which, {}};
}

KindId kind_of(const Scope& scope, Subject subject) {
  const auto [self, other] = scope.subject_kinds();
  return droves::kind_of(scope.code.model, self, other, subject);
}

/// The step to the subject, if that is a neighbour of a cell in the scope's region.
std::optional<std::array<int32_t, 2>> step_to(const Scope& scope, Subject subject) {
  if (!scope.region || subject.hops() != 1 || !is_self(scope, {subject.who})) return std::nullopt;
  const Link& link = scope.code.kind().links[subject.via[0] - 1];
  return !link.is_stored() && link.of == scope.code.owner ? std::optional(link.step) : std::nullopt;
}

Value is_found(const Scope& scope, Subject subject) {
  const auto step = step_to(scope, subject);
  if (!step) return nonzero(scope.reach(subject).ref);
  return scope.region->is_interior ? kTrue
                                   : Cells(scope.code, *scope.code.owner).has_neighbour(*step);
}

/// Away from the edges every cell has all its neighbours, at fixed distances in memory. SIMD code
/// can skip the rest of this for all but a few vectors. A GPU does as well without that.
Number around(const Scope& scope, const Expr& expr, bool with_low_part) {
  Builder& code = scope.code;
  if (scope.region || scope.caller != nullptr || !code.is_own_row() || !code.owner ||
      !is_in_id_order(code.lowered, *code.owner))
    return scope.number(expr.args[0], with_low_part);
  const auto in = [&](Value region, bool is_interior) {
    Scope there = scope;
    there.region = {region, is_interior};
    return there.number(expr.args[0], with_low_part);
  };
  if (code.layout().options.on_gpu) return in(kTrue, false);
  const Value is_on_edge = code.get_flag(code.columns().rim);
  const Number inside = in(!is_on_edge, true);
  return select(is_on_edge, in(is_on_edge, false), inside);
}

Number sample(const Scope& scope, const Expr& expr) {
  Builder& code = scope.code;
  const KindId grid = expr.subject.which;
  const Value x = scope.value(expr.args[0]);
  const Point point = scope.confined({x, scope.value(expr.args[1])});
  const Cells cells(code, grid);
  return code.follow(code.layout().kinds[grid].number(Role::Slot, expr.index),
                     cells.ref_of(cells.under(point), kTrue));
}

Value read(const Scope& scope, Subject subject, ColumnId column) {
  if (scope.caller != nullptr) return scope.carry(read(*scope.caller, subject, column));
  if (is_self(scope, subject)) return scope.code.get(column);
  if (const auto step = step_to(scope, subject)) {
    return Cells(scope.code, *scope.code.owner)
        .read_neighbour(column, *step, scope.region->holds, scope.region->is_interior);
  }
  return scope.code.follow(column, scope.reach(subject).ref);
}

/// The loader writes a var that is read through a trait as `if(a, a.var, if(b, b.var, ... 0))`,
/// over the kinds that the hit could be. That is one read, however many they are.
std::optional<Number> var_of_any_kind(const Scope& scope, const Expr& chain, bool with_low_part) {
  Builder& code = scope.code;
  const ExprPool& exprs = code.model.exprs;
  const Subject first = exprs[chain.args[0]].subject;
  const bool is_sensed = first.who == Who::Find;
  if (scope.caller != nullptr || (!is_sensed && first.who != Who::Target)) return std::nullopt;
  const uint32_t parts = is_sensed ? code.columns().hits[first.which].part + 1
                                   : static_cast<uint32_t>(scope.targets.size());
  if (parts < 2) return std::nullopt;

  const uint32_t sense = first.which + 1 - parts;
  std::vector<ColumnId> columns(is_sensed ? code.kind().senses[sense].parts : parts, kNoColumn);
  std::vector<ColumnId> lows = columns;
  const Expr* link = &chain;
  for (uint32_t part = parts; part-- > 0; link = &exprs[link->args[2]]) {
    if (link->form != Form::Operation || link->op != Op::If) return std::nullopt;
    const Subject whom{first.who, is_sensed ? sense + part : scope.targets[part].kind};
    const Expr& test = exprs[link->args[0]];
    const Expr& var = exprs[link->args[1]];
    if (test.form != Form::Found || test.subject != whom || var.form != Form::Slot ||
        var.subject != whom)
      return std::nullopt;
    const KindLayout& its = code.layout().kinds[kind_of(scope, whom)];
    columns[part] = its.column(Role::Slot, var.index);
    lows[part] = its.column(Role::SlotLow, var.index);
  }
  if (link->form != Form::Constant || to_bits(link->value) != 0) return std::nullopt;
  const SenseHit hit = is_sensed ? hit_of(code, sense) : scope.target;
  const Value high = code.follow_among(columns, hit.part, hit.ref);
  if (!with_low_part) return Number{high};
  const Number stored = {high, code.follow_among(lows, hit.part, hit.ref)};
  return exprs[chain.args[1]].index <= kY ? extended::trimmed(stored) : stored;
}

/// An argument that is used only where `taken` holds. Only an aggregate is checked inside an
/// expression, and only a ray is costly, so only those need to know that.
Number arm_of(const Scope& scope, ExprId arm, Value taken, bool with_low_part) {
  const Model& model = scope.code.model;
  const bool checks = (model.exprs.uses(arm) & uses::kAggregate) != 0;
  if (!checks &&
      std::ranges::count(model.tables, TableSource::Type::Sight, &TableSource::type) == 0)
    return scope.number(arm, with_low_part);
  Scope inner = checks ? scope.where(taken) : scope;
  inner.needed = inner.needed & taken;
  return inner.number(arm, with_low_part);
}

Number conditional(const Scope& scope, const Expr& expr, bool with_low_part) {
  if (const auto var = var_of_any_kind(scope, expr, with_low_part)) return *var;
  const Value condition = scope.holds(expr.args[0]);
  const Number yes = arm_of(scope, expr.args[1], condition, with_low_part);
  return select(condition, yes, arm_of(scope, expr.args[2], !condition, with_low_part));
}

Number extended_operation(const Scope& scope, const Expr& expr) {
  if (expr.op == Op::If) return conditional(scope, expr, true);
  std::array<Number, 3> args;
  for (size_t i = 0; i < static_cast<size_t>(info(expr.op).arity); ++i)
    args[i] = scope.exact(expr.args[i]);
  return extended::apply(expr.op, args[0], args[1], args[2]);
}

Number long_whole_number(Long whole) {
  const Number low = whole_number(whole.low);
  return select(whole.high, extended::sum(low, {to_float(whole.high) * 0x1p32F}), low);
}

Long aggregate_value(const Scope& scope, uint32_t index) {
  const AggregateValue taken = read_aggregate(scope, index);
  if (scope.met_empty == nullptr) return taken.value;
  *scope.met_empty = *scope.met_empty | (scope.used & taken.empty);
  return select(taken.empty, widen(maths::nan()), taken.value);
}

Value operation(const Scope& scope, ExprId id) {
  const Expr& expr = scope.code.model.exprs[id];
  if (expr.op == Op::If) return conditional(scope, expr, false).high;
  if (scope.code.lowered.precision.reads_low_parts(id, scope.subject_kinds()))
    return extended_operation(scope, expr).high;
  const Value a = scope.value(expr.args[0]);
  const auto arm = [&](Value taken) { return arm_of(scope, expr.args[1], taken, false).high; };
  if (expr.op == Op::Not) return !holds(a);
  if (expr.op == Op::And) return holds(a) & holds(arm(holds(a)));
  if (expr.op == Op::Or) return holds(a) | holds(arm(!holds(a)));
  const Value b = info(expr.op).arity > 1 ? scope.value(expr.args[1]) : Value{};
  const Value c = info(expr.op).arity > 2 ? scope.value(expr.args[2]) : Value{};
  return compute(code_of(expr.op), a, b, c);
}

Value letters(const Scope& scope, const Expr& expr) {
  const Value from = compute(Opcode::Floor, scope.value(expr.args[0]));
  const Value to = from + compute(Opcode::Floor, scope.value(expr.args[1]));
  const size_t length = scope.code.model.kinds[kind_of(scope, expr.subject)].dna.start.size();
  std::optional<Value> total;
  for (uint32_t word = 0; word < dna::words_for(length); ++word) {
    const auto first = static_cast<float>(word * dna::kLettersPerWord);
    const Value wanted =
        compute(Opcode::FirstLetters, to - first) & ~compute(Opcode::FirstLetters, from - first);
    if (wanted.is_zero()) continue;
    const Value part =
        compute(Opcode::LetterTotal, wanted & scope.field(Role::Dna, word, expr.subject));
    total = total ? *total + part : part;
  }
  return total.value_or(0.0F);
}

/// 0 if the subject is nobody.
Point offset_to(const Scope& scope, Subject subject) {
  Builder& code = scope.code;
  const Value ref = scope.reach(subject).ref;
  const Point from = is_self(scope, subject.holder())
                         ? Point{code.at_phase_start(code.columns().columns[kX], ref),
                                 code.at_phase_start(code.columns().columns[kY], ref)}
                         : scope.position(subject.holder());
  const Point offset = scope.offset(from, scope.position(subject));
  return subject == Subject{Who::Other} ? offset : select(ref, offset, Point{});
}

Value distance(const Scope& scope, Subject subject) {
  if (subject.hops() == 0 && subject.who == Who::Find)
    return scope.field(Role::SenseDistance, subject.which);
  if (subject != Subject{Who::Other}) return root(squared(offset_to(scope, subject)));
  return root(scope.squared_to_other ? *scope.squared_to_other
                                     : scope.code.input(kSquaredDistance));
}

Value are_same(const Scope& scope, const Expr& expr) {
  const ExprPool& exprs = scope.code.model.exprs;
  const Value first = scope.reach(exprs[expr.args[0]].subject).ref;
  return nonzero(first) & same(first, scope.reach(exprs[expr.args[1]].subject).ref);
}

Value cooldown_left(const Scope& scope, const Expr& expr) {
  const Value ready_at = scope.field(Role::ReadyAt, expr.index, expr.subject);
  const Value tick = scope.code.tick();
  return only_if(below(tick, ready_at), minus(ready_at, tick));
}

Long draw_key(Builder& code, uint64_t stream, Value time) {
  const Long seed = code.of_world(code.layout().world.spread_seed);
  return compute_long(Opcode::DrawKey, seed.low ^ whole(low_word(stream)),
                      seed.high ^ whole(high_word(stream)), time);
}

Value draw_bits(Builder& code, uint64_t stream, Value time, Long id) {
  const Long key = draw_key(code, stream, time);
  return compute(Opcode::DrawBits, key.low, key.high, id.low, id.high);
}

Value noise(const Scope& scope, const Expr& expr) {
  const Long key = draw_key(scope.code, expr.stream, {});
  const Value x = scope.value(expr.args[0]);
  return compute(Opcode::Noise, x, scope.value(expr.args[1]), key.low, key.high);
}

Value written_draw(const Scope& scope, const Expr& expr) {
  const WorldLayout& world = scope.code.layout().world;
  const bool daily = expr.form == Form::Luck;
  const Value time = scope.draws_at_choice ? scope.field(daily ? Role::ChosenDay : Role::ChosenTick)
                                           : scope.code.of_world(daily ? world.day : world.tick);
  const Value drawn = draw_bits(scope.code, expr.stream, time, scope.id(expr.subject));
  if (expr.salt == Salt::None) return drawn;
  const Long salt =
      expr.salt == Salt::OtherId ? scope.id({Who::Other}) : Long{scope.child_index, {}};
  return compute(Opcode::DrawBits, drawn, drawn, salt.low, salt.high);
}

}  // namespace

SenseHit hit_of(Builder& code, uint32_t sense) {
  const HitLayout& hit = code.columns().hits[sense];
  return {code.get(hit.ref), code.get(hit.hit_part)};
}

Scope Scope::where(Value condition) const {
  Scope scope = *this;
  scope.used = used & condition;
  return scope;
}

Scope Scope::at_choice() const {
  Scope scope = *this;
  scope.draws_at_choice = true;
  return scope;
}

SubjectKinds Scope::subject_kinds() const {
  const Scope& named = *naming_scope(*this);
  const KindId self = named.code.owner.value_or(0);
  return {self, named.other_is_self ? self : named.other.kind};
}

Value Scope::value(ExprId id) const {
  if (elsewhere) {
    if (const std::optional<Number> answer = elsewhere(id, false)) return answer->high;
  }
  const Expr& expr = code.model.exprs[id];
  const WorldLayout& world = code.layout().world;
  const auto read_field = [&](Role role, uint32_t index = 0) {
    return field(role, index, expr.subject);
  };
  switch (expr.form) {
    case Form::Constant: return expr.value;
    case Form::Param: return code.of_world(world.params[expr.index].high);
    case Form::Operation: return operation(*this, id);
    case Form::Width: return code.width();
    case Form::Height: return code.height();
    case Form::Tick: return to_float(code.tick());
    case Form::Day: return to_float(code.of_world(world.day));
    case Form::Time:
      return to_float(code.of_world(world.since_dawn)) / to_float(code.of_world(world.day_length));
    case Form::WorldVar: return narrow(code.of_world(world.vars[expr.index]));
    case Form::Aggregate: return narrow(aggregate_value(*this, expr.index));
    case Form::Slot: return read_field(Role::Slot, expr.index);
    case Form::Id: {
      const Long whose = this->id(expr.subject);
      return compute(Opcode::LongToFloat, whose.low, whose.high);
    }
    case Form::Age: return to_float(read_field(Role::Age));
    case Form::Generation: return to_float(read_field(Role::Generation));
    case Form::Index: return to_float(read_field(Role::Index));
    case Form::Moved: return read_field(Role::Moved);
    case Form::Skipped: return to_float(read_field(Role::Skipped));
    case Form::Allowance: return to_float(read_field(Role::Allowance));
    case Form::Doing:
      return nonzero(read_field(Role::Status)) &
             same(read_field(Role::Action), whole(expr.index + 1));
    case Form::Performing:
      return below(whole(static_cast<uint32_t>(Status::Chosen)), read_field(Role::Status));
    case Form::Dna: return letters(*this, expr);
    case Form::Distance: return distance(*this, expr.subject);
    case Form::Offset: {
      const Point to = offset_to(*this, expr.subject);
      return expr.index == kX ? to.x : to.y;
    }
    case Form::Found: return is_found(*this, expr.subject);
    case Form::Around: return around(*this, expr, false).high;
    case Form::Sample: return sample(*this, expr).high;
    case Form::Same: return are_same(*this, expr);
    case Form::Noise: return noise(*this, expr);
    case Form::LookUp:
      return code.look_up(expr.index, compute(Opcode::ToCount, value(expr.args[0])));
    case Form::Point: return {};
    case Form::Clear: return is_clear(*this, expr);
    case Form::Memory: {
      const Value word = field(Role::Memory, expr.subject.which * kMemoryWords + expr.index);
      return expr.index == kForgetsAt ? below(code.tick(), word) : word;
    }
    case Form::TableSize: return to_float(code.of_world(world.tables[expr.index].size));
    case Form::Refused: return nonzero(read_field(Role::Refused, expr.index));
    case Form::Cooldown: return to_float(cooldown_left(*this, expr));
    case Form::Conceived: return nonzero(read_field(Role::Conceived));
    case Form::Tally: return read_field(Role::Tally, expr.index);
    case Form::Sum: return field(Role::SenseSum, expr.index);
    case Form::Count: return to_float(field(Role::SenseCount, expr.subject.which));
    case Form::Free: return read_field(Role::Free);
    case Form::Travel: return travel;
    case Form::Random:
    case Form::Luck: return compute(Opcode::Uniform, written_draw(*this, expr));
    case Form::Normal: return compute(Opcode::Normal, written_draw(*this, expr));
    case Form::ChildIndex: return to_float(child_index);
  }
  return {};
}

Number Scope::exact(ExprId id) const {
  if (!code.lowered.precision.is_extended(id, subject_kinds())) return {value(id)};
  if (elsewhere) {
    if (const std::optional<Number> answer = elsewhere(id, true)) return *answer;
  }
  const Expr& expr = code.model.exprs[id];
  const WorldLayout& world = code.layout().world;
  switch (expr.form) {
    case Form::Constant: return {expr.value, expr.low};
    case Form::Param: return {value(id), code.of_world(world.params[expr.index].low)};
    case Form::Operation: return extended_operation(*this, expr);
    case Form::Around: return around(*this, expr, true);
    case Form::Sample: return sample(*this, expr);
    case Form::Tick: return whole_number(code.tick());
    case Form::Day: return whole_number(code.of_world(world.day));
    case Form::WorldVar: return split(code.of_world(world.vars[expr.index]));
    case Form::Aggregate: return split(aggregate_value(*this, expr.index));
    case Form::Slot: {
      const Number stored = number_field(Role::Slot, expr.index, expr.subject);
      return expr.index <= kY ? extended::trimmed(stored) : stored;
    }
    case Form::Id: return long_whole_number(this->id(expr.subject));
    case Form::Age: return whole_number(field(Role::Age, 0, expr.subject));
    case Form::Generation: return whole_number(field(Role::Generation, 0, expr.subject));
    case Form::Index: return whole_number(field(Role::Index, 0, expr.subject));
    case Form::Cooldown: return whole_number(cooldown_left(*this, expr));
    case Form::Tally: return number_field(Role::Tally, expr.index, expr.subject);
    case Form::Sum: return number_field(Role::SenseSum, expr.index);
    case Form::ChildIndex: return whole_number(child_index);
    default: return {value(id)};
  }
}

Value Scope::checked(Value raw, SiteId site) const {
  const Value record = compute(Opcode::IfNotFinite, raw, used, code.record_of(site));
  if (!record.is_zero()) code.warn_at(record, id());
  return storable(raw);
}

Scope Scope::if_writable(Value raw, SiteId site) const {
  checked(raw, site);
  return where(is_number(raw));
}

Number Scope::checked_bound(const Formula& formula) const {
  const auto [raw, low] = exact(formula.expr);
  if (storable(raw).is(raw)) return {raw, low};
  const Value is_nan = compute(Opcode::NotEqual, raw, raw);
  code.warn(used & is_nan, formula.site, id());
  return {select(is_nan, 0.0F, raw + 0.0F), low};
}

Value Scope::duration(const Formula& formula) const {
  const Number ticks = checked_bound(formula);
  if (ticks.low.is_zero()) return to_count({ceil(ticks.high)});
  return to_count(extended::negated(in_float64(Op::Floor, extended::negated(ticks), {})));
}

Point Scope::point(const std::array<Formula, 2>& to) const {
  const auto coordinate = [&](uint32_t axis) {
    const Value raw = value(to[axis].expr);
    checked(raw, to[axis].site);
    return select(is_number(raw), raw, field(Role::Slot, axis));
  };
  const Value x = coordinate(kX);
  return confined({x, coordinate(kY)});
}

Number Scope::number_field(Role role, uint32_t index, Subject subject) const {
  return {field(role, index, subject), field(low_role(role), index, subject)};
}

Value Scope::field(Role role, uint32_t index, Subject subject) const {
  const KindId kind = kind_of(*this, subject);
  if (role == Role::Dead && code.model.kinds[kind].grid) return {};
  if (role == Role::Age) code.lowered.commits[kind].reads_age = true;
  return read(*this, subject, code.layout().kinds[kind].column(role, index));
}

Long Scope::id(Subject subject) const {
  if (!naming_scope(*this)->code.owner) return {};
  const LongColumns columns = code.layout().kinds[kind_of(*this, subject)].id;
  return {read(*this, subject, columns.low), read(*this, subject, columns.high)};
}

Point Scope::position(Subject subject) const {
  return {field(Role::Slot, kX, subject), field(Role::Slot, kY, subject)};
}

AgentRef Scope::reach(Subject subject) const {
  AgentRef reached = first_of(*this, subject);
  for (uint32_t hop = 0; hop < subject.hops(); ++hop) {
    const bool is_own = hop == 0 && is_self(*this, {subject.who});
    reached = follow_link(code, reached, is_own, subject.via[hop] - 1);
  }
  return reached;
}

Value Scope::ref_of(const Linked& linked) const {
  Value ref;
  for (const Subject& subject : linked) ref = ref | reach(subject).ref;
  return ref;
}

Value Scope::of_target(const std::function<ColumnId(const KindLayout&)>& column_of) const {
  std::vector<ColumnId> columns;
  for (const AgentRef& each : targets) columns.push_back(column_of(code.layout().kinds[each.kind]));
  return code.follow_among(columns, target.part, target.ref);
}

Point Scope::target_position() const {
  return {of_target([](const KindLayout& kind) { return kind.columns[kX]; }),
          of_target([](const KindLayout& kind) { return kind.columns[kY]; })};
}

void Scope::each_slot(const Statement& statement,
                      const std::function<void(uint32_t, const Scope&)>& visit) const {
  if (statement.which == kNoExpr) return visit(statement.index, *this);
  const Value which = compute(Opcode::Floor, value(statement.which));
  for (uint32_t i = 0; i < statement.span; ++i) {
    visit(statement.slot_at(i), where(equal(which, static_cast<float>(i))));
  }
}

Value Scope::picks_a_slot(const Statement& statement) const {
  if (statement.which == kNoExpr) return kTrue;
  const Value which = value(statement.which);
  return (which >= 0.0F) & (which < static_cast<float>(statement.span));
}

Value Scope::draw_for(std::string_view purpose, Long id) const {
  return draw_bits(code, draws::stream_named(code.kind().name, purpose), code.tick(), id);
}

Long Scope::ticket(std::string_view lottery) const {
  const Value lot = draw(lottery) & whole(draws::lot(0xffffffffU));
  return {code.get(code.columns().rank), lot | whole(code.owner.value())};
}

Point Scope::offset(Point from, Point to) const {
  const Point plain{to.x - from.x, to.y - from.y};
  if (!code.model.world.wraps) return plain;
  return {compute(Opcode::Shortest, plain.x, code.width()),
          compute(Opcode::Shortest, plain.y, code.height())};
}

Point Scope::confined(Point point) const {
  const Opcode confine = code.model.world.wraps ? Opcode::Wrapped : Opcode::Walled;
  return {compute(confine, point.x, code.width()), compute(confine, point.y, code.height())};
}

Number Scope::fitted(uint32_t slot, Number value) const {
  const Slot& declared = code.kind().slots[slot];
  if (slot == kHeading) return {storable(value.high)};
  if (slot <= kY) {
    const Point both = confined({value.high, value.high});
    const Value inside = slot == kX ? both.x : both.y;
    return {inside, geometry::low_part_after(value, inside, code.model.world.wraps)};
  }
  const Number least = number(declared.min, declared.type.extended);
  const Number most = number(declared.max, declared.type.extended);
  if (!declared.type.extended) return {compute(Opcode::Bounded, value.high, least.high, most.high)};
  if (!most.high.is(maths::infinity())) value = select(extended::is_less(most, value), most, value);
  if (!least.high.is(-maths::infinity()))
    value = select(extended::is_less(value, least), least, value);
  return {storable(value.high), value.low};
}

Long Scope::fitted_world_var(uint32_t index, Long value) const {
  const Slot& var = code.model.world.vars[index];
  const Long low = widen(exact(var.min));
  const Long high = widen(exact(var.max));
  value = select(wide_less(high, value), high, value);
  return compute_long(Opcode::WideStorable, select(wide_less(value, low), low, value));
}

}  // namespace droves::kernels
