// What both engines and the loader share about statements: visiting them, and the arithmetic of an
// assignment.
#pragma once

#include "model/model.h"

namespace droves {

/// Calls `visit` on each statement, those in `when` blocks included.
template <class Visit>
void for_each_statement(const Statements& statements, const Visit& visit) {
  for (const Statement& statement : statements) {
    visit(statement);
    for_each_statement(statement.body, visit);
  }
}

template <class Visit>
void for_each_statement(const Kind& kind, const Visit& visit) {
  for (const Rule& rule : kind.rules) for_each_statement(rule.body, visit);
  for (const Action& action : kind.actions) {
    for (const Statements* list :
         {&action.on_turn, &action.begin, &action.during, &action.finish, &action.undo}) {
      for_each_statement(*list, visit);
    }
  }
}

template <class Visit>
void for_each_statement(const World& world, const Visit& visit) {
  for_each_statement(world.start, visit);
  for_each_statement(world.founding, visit);
  for (const Rule& rule : world.rules) for_each_statement(rule.body, visit);
}

template <class Visit>
void for_each_statement(const Model& model, const Visit& visit) {
  for_each_statement(model.world, visit);
  for (const Kind& kind : model.kinds) for_each_statement(kind, visit);
  for (const Event& event : model.events) {
    for_each_statement(event.body, visit);
    for (const Event::Call& call : event.calls) for_each_statement(call.body, visit);
  }
}

/// The `emit` statements that the world runs. Those of one moment come in the order they run in.
template <class Visit>
void for_each_world_emit(const Model& model, const Visit& visit) {
  const auto if_emit = [&](const Statement& statement) {
    if (statement.type == Statement::Type::Emit) visit(statement);
  };
  for_each_statement(model.world, if_emit);
  for (const Event& event : model.events) for_each_statement(event.body, if_emit);
}

/// Whether an agent's assignment to this slot is a step, which walls stop.
inline bool is_step(const Statement& statement, uint32_t slot) {
  return slot <= kY &&
         (statement.assignment == Assignment::Add || statement.assignment == Assignment::Subtract);
}

/// The result of `=`, `+=`, `-=` or `*=` on an agent's number, before its bounds apply.
template <class Real>
Extended<Real> assigned(Assignment how, uint32_t slot, const NumberType& type, Extended<Real> old,
                        Extended<Real> operand) {
  if (how == Assignment::Set) return operand;
  if (!type.extended) {
    if (how == Assignment::Multiply) return {old.high * operand.high};
    return {how == Assignment::Add ? old.high + operand.high : old.high - operand.high};
  }
  if (how == Assignment::Multiply) return extended::apply(Op::Multiply, old, operand, {});
  if (how == Assignment::Subtract) operand = extended::negated(operand);
  const Extended<Real> total = extended::compensated_sum(old, operand);
  if (slot <= kY) return total;
  // Even a small var keeps its low part after a step that would otherwise lose half of its digits.
  using extended::magnitude;
  return extended::choose(magnitude(operand.high) * kExtendedFrom < magnitude(total.high), total,
                          extended::trimmed(total));
}

}  // namespace droves
