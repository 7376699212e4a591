#include "kernels/rules/mail.h"

#include <ranges>

#include "kernels/bytecode/memory_ops.h"

namespace droves::kernels {

void Mail::post(const Scope& scope, const Statement& statement, Owner owner, Value ref) {
  Builder& code = scope.code;
  Layout& layout = code.plan.layout;
  const TableId table = layout.table_of(owner);
  Box& box = boxes_[owner][statement.index];
  const Value value = scope.checked(statement.value);
  const Value to = only_if(scope.used, ref);

  if (statement.assignment != Assignment::Set) {
    add(code, owner, statement.index, to, statement.assignment == Assignment::Add ? value : -value);
    return;
  }
  if (box.ticket == kNoColumn) {
    box.ticket = layout.add(table, kLongWords);
    box.winning_value = layout.add(table);
  }
  Outbox& outbox = box.setters[code.owner.value()];
  if (outbox.ref == kNoColumn) outbox = {code.add_column(), code.add_column()};
  const Long ticket = scope.ticket("[write]");
  code.effect(Code::Lower, box.ticket, to, ticket.low, ticket.high);
  // An agent has one target in a phase, so its later word simply replaces its earlier.
  code.set_if(scope.used, outbox.ref, ref);
  code.set_if(scope.used, outbox.value, value);
}

void Mail::add(Builder& code, Owner owner, uint32_t slot, Value ref, Value amount) {
  Layout& layout = code.plan.layout;
  ColumnId& sum = boxes_[owner][slot].sum;
  if (sum == kNoColumn) sum = layout.add(layout.table_of(owner), kSumWords);
  code.effect(Code::Sum, sum, ref, amount);
}

void Mail::deliver(const Model& model, Plan& plan, const Box& box, Stage& stage) {
  for (const auto& [kind, outbox] : box.setters) {
    Builder code(model, plan, kind);
    const Value ref = code.get(outbox.ref);
    const Value won = same(code.follow_long(box.ticket, ref), Scope{code}.ticket("[write]"));
    code.effect(Code::Scatter, box.winning_value, only_if(won, ref), code.get(outbox.value));
    code.finish_into(stage);
  }
}

void Mail::open(const Model& model, Plan& plan, Owner owner, const Boxes& boxes, Stage& stage) {
  Builder code(model, plan, owner);
  const Scope scope{code};
  // All bounds are read before any var changes.
  std::map<ColumnId, Value> settled;
  for (const auto& [slot, box] : boxes) {
    const Long sum = code.follow_sum(box.sum, code.own_ref());
    const Value summed = wide_differ(sum, {});
    const Value set =
        box.ticket == kNoColumn
            ? kFalse
            : below(code.follow_long(box.ticket, code.own_ref()).low, whole(0xffffffffU));
    const Long old = owner ? widen(scope.field(Field::Role::Slot, slot))
                           : code.get(plan.layout.world.vars[slot]);
    const Long total =
        compute_long(Code::WideAdd, select(set, widen(code.get(box.winning_value)), old), sum);

    Value cut;
    if (owner) {
      const ColumnId column = code.columns().column(Field::Role::Slot, slot);
      const Value fitted = scope.fitted(slot, narrow(total));
      cut = !equal(fitted, narrow(total));
      settled[column] = select(set | summed, fitted, code.get(column));
    } else {
      const Long fitted = scope.fitted_world_var(slot, total);
      const Long kept = select(set | summed, fitted, old);
      cut = wide_differ(fitted, total);
      settled[plan.layout.world.vars[slot].low] = kept.low;
      settled[plan.layout.world.vars[slot].high] = kept.high;
    }
    code.warn(summed & cut, (owner ? code.kind().slots : model.world.vars)[slot].site, scope.id());
  }
  for (const auto& [column, value] : settled) code.set(column, value);
  code.finish_into(stage);
}

void Mail::settle(const Model& model, Plan& plan, Stage& stage) const {
  std::vector<Step> fills;
  // The world sorts first but must go last: agents' bounds read it as the phase began.
  for (const auto& [owner, boxes] : std::views::reverse(boxes_)) {
    for (const auto& [slot, box] : boxes) {
      if (box.sum != kNoColumn) fills.emplace_back(Fill{box.sum, 0});
      if (box.ticket != kNoColumn) fills.emplace_back(Fill{box.ticket, 0xff});
      for (const auto& [kind, outbox] : box.setters) fills.emplace_back(Fill{outbox.ref, 0});
      deliver(model, plan, box, stage);
    }
    open(model, plan, owner, boxes, stage);
  }
  stage.steps.insert(stage.steps.begin(), fills.begin(), fills.end());
}

}  // namespace droves::kernels
