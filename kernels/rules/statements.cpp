#include "kernels/rules/statements.h"

namespace droves::kernels {
namespace {

using Role = Field::Role;

void assign_slot(const Scope& scope, const Statement& statement) {
  const ColumnId column = scope.code.columns().column(Role::Slot, statement.index);
  const Value old = scope.code.get(column);
  Value value = scope.checked(statement.value);
  switch (statement.assignment) {
    case Assignment::Set: break;
    case Assignment::Add: value = old + value; break;
    case Assignment::Subtract: value = old - value; break;
    case Assignment::Multiply: value = old * value; break;
  }
  value = scope.checked(value, statement.value.site);
  scope.code.set_if(scope.used, column, scope.fitted(statement.index, value));
}

void assign_world_var(const Scope& scope, const Statement& statement) {
  const LongColumns columns = scope.code.layout().world.vars[statement.index];
  const Long old = scope.code.get(columns);
  const Value operand = scope.checked(statement.value);
  Long value = widen(statement.assignment == Assignment::Subtract ? -operand : operand);
  if (statement.assignment != Assignment::Set) {
    const bool multiplies = statement.assignment == Assignment::Multiply;
    value = compute_long(multiplies ? Code::WideMultiply : Code::WideAdd, old, value);
    scope.code.warn(scope.used & compute(Code::WideNotFinite, value.low, value.high),
                    statement.value.site, {});
    value = compute_long(Code::WideStorable, value);
  }
  scope.code.set(columns, select(scope.used, scope.fitted_world_var(statement.index, value), old));
}

void shift_dna(const Scope& scope, const Statement& statement) {
  const size_t length = scope.code.kind().dna.start.size();
  const Value place = compute(Code::Floor, scope.checked(statement.letter));
  const Value by = scope.checked(statement.value);
  const Value inside = scope.used & (place < static_cast<float>(length));
  for (uint32_t word = 0; word < dna::words_for(length); ++word) {
    const ColumnId column = scope.code.columns().column(Role::Dna, word);
    const Value in_word = place - static_cast<float>(word * dna::kLettersPerWord);
    const Value here = (in_word >= 0.0F) & (in_word < static_cast<float>(dna::kLettersPerWord));
    scope.code.set_if(inside & here, column,
                      compute(Code::ShiftLetter, scope.code.get(column), in_word, by));
  }
}

void count_deaths(Builder& code, KindId kind, Value when) {
  code.effect(Code::Count, kStatusColumn, only_if(when, whole(deaths_counter(kind) + 1)), whole(1));
}

}  // namespace

void mark_dead(Builder& code, KindId kind, Value ref) {
  code.effect(Code::Scatter, code.layout().kinds[kind].column(Role::Dead), ref, whole(1));
  count_deaths(code, kind, ref);
}

Value lower_statement(const Scope& scope, const Statement& statement, Pending& pending) {
  Builder& code = scope.code;
  switch (statement.type) {
    case Statement::Type::Assign:
      (code.owner ? assign_slot : assign_world_var)(scope, statement);
      break;
    case Statement::Type::WriteTarget:
      pending.mail.post(scope, statement, scope.target.kind, scope.target.ref);
      break;
    case Statement::Type::WriteWorld:
      pending.mail.post(scope, statement, std::nullopt, code.world_ref());
      break;
    case Statement::Type::Die: return scope.used;
    case Statement::Type::Kill:
      mark_dead(code, scope.target.kind, only_if(scope.used, scope.target.ref));
      break;
    case Statement::Type::Breed: pending.nurseries[code.owner.value()].ask(scope, statement); break;
    case Statement::Type::Spawn: pending.nurseries[statement.index].ask(scope, statement); break;
    case Statement::Type::ShiftDna: shift_dna(scope, statement); break;
    case Statement::Type::EndDay:
      code.set_if(scope.used, code.layout().world.day_ends, kTrue);
      code.plan.ends_days = true;
      break;
    case Statement::Type::When:
      return lower_statements(scope.where(scope.holds(statement.condition)), statement.body,
                              pending);
  }
  return kFalse;
}

Value lower_statements(const Scope& scope, const Statements& statements, Pending& pending) {
  Value dies = kFalse;
  for (const Statement& statement : statements)
    dies = dies | lower_statement(scope, statement, pending);
  return dies;
}

Value is_due(const Scope& scope, const Rule& rule) {
  const WorldLayout& world = scope.code.layout().world;
  const bool daily = rule.on == Moment::Dawn || rule.on == Moment::Dusk;
  return compute(Code::IsMultiple, scope.code.of_world(daily ? world.day : world.tick), {},
                 scope.checked(rule.every));
}

Scope rule_scope(const Scope& scope, const Rule& rule) {
  // Only Act leaves dead agents for a phase of rules to meet.
  const Scope living =
      scope.where(rule.on == Moment::Tick ? same(scope.field(Role::Dead), {}) : kTrue);
  const Scope due = living.where(is_due(living, rule));
  return due.where(due.holds(rule.when));
}

void lower_rules(const Scope& scope, Moment moment, Pending& pending) {
  Value died = kFalse;
  for (const Rule& rule : scope.code.kind().rules) {
    if (rule.on != moment) continue;
    if (!rule.claim) {
      died = died | lower_statements(rule_scope(scope.where(!died), rule), rule.body, pending);
      continue;
    }
    const Receipt& receipt = pending.receipts.at(&rule);
    const Scope winner = scope.where(receipt.won(scope.code));
    Claims::honour(winner, *rule.claim, receipt, pending.mail);
    died = died | lower_statements(winner, rule.body, pending);
  }
  mark_dead(scope.code, scope.code.owner.value(), only_if(died, scope.code.own_ref()));
}

}  // namespace droves::kernels
