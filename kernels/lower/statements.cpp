#include "kernels/lower/statements.h"

#include "kernels/lower/maps.h"
#include "kernels/lower/phases.h"
#include "kernels/lower/running_action.h"
#include "model/statements.h"

namespace droves::kernels {
namespace {

void assign_slot(const Scope& scope, const Statement& statement, uint32_t slot, Number operand) {
  const NumberColumns columns = scope.code.columns().number(Role::Slot, slot);
  Number result = assigned(statement.assignment, slot, scope.code.kind().slots[slot].type,
                           scope.code.get(columns), operand);
  if (is_step(statement, slot)) {
    const Value stop = wall_on_step(
        scope, slot, statement.assignment == Assignment::Add ? operand.high : -operand.high);
    result = select(nonzero(stop), Number{stop}, result);
  }
  scope.code.set_if(scope.if_writable(result.high, statement.value.site).used, columns,
                    scope.fitted(slot, result));
}

void assign_world_var(const Scope& scope, const Statement& statement, uint32_t var,
                      Number operand) {
  const LongColumns columns = scope.code.layout().world.vars[var];
  const Long old = scope.code.get(columns);
  Long value =
      widen(statement.assignment == Assignment::Subtract ? extended::negated(operand) : operand);
  if (statement.assignment != Assignment::Set) {
    const bool multiplies = statement.assignment == Assignment::Multiply;
    value = compute_long(multiplies ? Opcode::WideMultiply : Opcode::WideAdd, old, value);
  }
  const Value is_bad = compute(Opcode::WideNotFinite, value.low, value.high);
  scope.code.warn(scope.used & is_bad, statement.value.site, {});
  scope.code.set(columns, select(scope.used & !is_bad, scope.fitted_world_var(var, value), old));
}

/// Works out the values of all these assignments, and then stores them.
void assign(const Scope& scope, std::span<const Statement> statements) {
  struct Store {
    Scope scope;
    const Statement& statement;
    uint32_t slot;
    Number operand;
  };
  std::vector<Store> stores;
  for (const Statement& statement : statements) {
    const Scope writing = scope.where(scope.picks_a_slot(statement));
    const Number exact = writing.exact(statement.value.expr);
    const Value rough = scope.code.owner ? writing.value(statement.value.expr) : Value{};
    scope.each_slot(statement, [&](uint32_t slot, const Scope& picked) {
      const bool is_exact = !scope.code.owner || scope.code.kind().slots[slot].type.extended;
      stores.push_back({picked, statement, slot, is_exact ? exact : Number{rough}});
    });
  }
  for (const auto& [picked, statement, slot, operand] : stores)
    (scope.code.owner ? assign_slot : assign_world_var)(picked, statement, slot, operand);
}

void set_links(const Scope& scope, const Statement& statement, Pending& pending) {
  Builder& code = scope.code;
  // One part of a link may be set to what another leads to, so all are read first.
  std::map<uint32_t, Value> refs;
  for (const auto& [link, to] : statement.links) refs[link] = scope.ref_of(to);
  for (const auto& [link, ref] : refs) {
    code.set_if(scope.used, code.column(Role::Link, link), ref);
    if (code.kind().links[link].type == Link::Type::Mutual)
      pending.claims.pairing().may_part(code.owner.value(), link);
  }
}

void conceive(const Scope& scope, const Linked& partner) {
  Builder& code = scope.code;
  const KindLayout& own = code.columns();
  const Value ref = only_if(scope.used, scope.ref_of(partner));
  code.set_if(ref, own.column(Role::Conceived), whole(1));
  const Long id = {code.follow(own.id.low, ref), code.follow(own.id.high, ref)};
  const Long mate = code.layout().options.watch.lineage ? plus(id, whole(1)) : Long{};
  code.set_if(ref, own.column(Role::MateId, 0), mate.low);
  code.set_if(ref, own.column(Role::MateId, 1), mate.high);
  for (const Field& field : own.fields) {
    if (field.role == Role::MateGene) {
      code.set_if(ref, own.number(field.role, field.index),
                  code.follow(own.number(Role::Slot, field.index), ref));
    } else if (field.role == Role::MateDna) {
      code.set_if(ref, own.column(field.role, field.index),
                  code.follow(own.column(Role::Dna, field.index), ref));
    }
  }
}

void shift_dna(const Scope& scope, const Statement& statement) {
  const size_t length = scope.code.kind().dna.start.size();
  const Value at = compute(Opcode::Floor, scope.checked(statement.letter));
  const Value by = scope.checked(statement.value);
  const Value inside = scope.used & (at < static_cast<float>(length));
  for (uint32_t word = 0; word < dna::words_for(length); ++word) {
    const ColumnId column = scope.code.column(Role::Dna, word);
    const Value in_word = at - static_cast<float>(word * dna::kLettersPerWord);
    const Value here = (in_word >= 0.0F) & (in_word < static_cast<float>(dna::kLettersPerWord));
    scope.code.set_if(inside & here, column,
                      compute(Opcode::ShiftLetter, scope.code.get(column), in_word, by));
  }
}

}  // namespace

void mark_dead(Builder& code, KindId kind, Value ref) {
  const KindLayout& dying = code.layout().kinds[kind];
  code.count(dying.deaths,
             only_if(code.update(Opcode::Mark, dying.column(Role::Dead), ref), whole(1)));
}

Value lower_statement(const Scope& scope, const Statement& statement, Pending& pending) {
  Builder& code = scope.code;
  switch (statement.type) {
    case Statement::Type::Assign: assign(scope, {&statement, 1}); break;
    case Statement::Type::WriteAgent:
    case Statement::Type::WriteLink:
    case Statement::Type::WriteWorld: pending.writes.add_statement(scope, statement); break;
    case Statement::Type::SetLink: set_links(scope, statement, pending); break;
    case Statement::Type::Die:
      record_cause(code, {code.owner.value(), only_if(scope.used, code.own_ref())},
                   statement.index);
      return scope.used;
    case Statement::Type::Kill:
      for (const auto& [kind, ref] : scope.targets) {
        mark_dead(code, kind, only_if(scope.used, ref));
        record_cause(code, {kind, only_if(scope.used, ref)}, statement.index);
      }
      record_kill(scope, statement.index);
      break;
    case Statement::Type::Conceive: conceive(scope, statement.to); break;
    case Statement::Type::Breed:
      pending.spawners[code.owner.value()].request_births(scope, statement);
      break;
    case Statement::Type::Spawn:
      pending.spawners[statement.index].request_births(scope, statement);
      break;
    case Statement::Type::ShiftDna: shift_dna(scope, statement); break;
    case Statement::Type::Jump:
      code.set_if(scope.used, code.column(Role::Cell), whole(kJumping));
      break;
    case Statement::Type::Emit: record_emit(scope, statement); break;
    case Statement::Type::EndDay:
      code.set_if(scope.used, code.layout().world.day_ends, kTrue);
      code.lowered.ends_days = true;
      break;
    case Statement::Type::When:
      if (statement.is_simultaneous) {
        assign(scope, statement.body);
        break;
      }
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
  const bool is_by_turn = rule.on == Moment::Tick && scope.code.owner;
  return compute(Opcode::IsMultiple, scope.code.of_world(daily ? world.day : world.tick), {},
                 scope.count(rule.every), is_by_turn ? scope.field(Role::Skipped) : Value{});
}

Scope rule_scope(const Scope& scope, const Rule& rule) {
  // Only Act leaves dead agents for any other phase of rules to meet.
  const Value dead = nonzero(scope.field(Role::Dead));
  const Scope fit =
      scope.where(rule.on == Moment::Death ? dead : (rule.on == Moment::Tick ? !dead : kTrue));
  const Scope due = fit.where(is_due(fit, rule));
  return due.where(due.holds(rule.when));
}

void lower_rules(const Scope& scope, Moment moment, Pending& pending) {
  Value died = kFalse;
  for (const Rule& rule : scope.code.kind().rules) {
    if (rule.on != moment) continue;
    if (rule.claim.empty()) {
      died = died | lower_statements(rule_scope(scope.where(!died), rule), rule.body, pending);
      continue;
    }
    const ClaimEntry& entry = pending.claim_entries.at(&rule);
    const Scope winner = scope.where(entry.won(scope.code));
    pending.claims.apply_grant(winner, rule.claim, entry, pending.writes);
    died = died | lower_statements(winner, rule.body, pending);
  }
  mark_dead(scope.code, scope.code.owner.value(), only_if(died, scope.code.own_ref()));
}

void Pending::settle(Stage& stage) {
  double_buffer(lowered.layout, stage);
  stage.prepend(claims.opening());
  writes.settle(lowered, stage);
  claims.pairing().settle(stage);
}

}  // namespace droves::kernels
