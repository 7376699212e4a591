#include "kernels/lower/deferred_writes.h"

#include <ranges>

#include "kernels/bytecode/memory_ops.h"
#include "kernels/lower/turns.h"

namespace droves::kernels {

void DeferredWrites::add_statement(const Scope& scope, const Statement& statement) {
  Builder& code = scope.code;
  const bool to_world = statement.type == Statement::Type::WriteWorld;
  const Owner owner = to_world ? std::nullopt : Owner(statement.whose);
  const Value ref = to_world ? code.world_ref() : scope.reach(statement.whom).ref;
  if (statement.type == Statement::Type::WriteLink) {
    for (const auto& [link, to] : statement.links)
      set(code, owner, links_[statement.whose][link], only_if(scope.used, ref), {scope.ref_of(to)});
    return;
  }
  const Scope writing = scope.where(nonzero(ref) & scope.picks_a_slot(statement));
  const Number value = writing.exact(statement.value.expr);
  writing.if_writable(value.high, statement.value.site)
      .each_slot(statement, [&](uint32_t slot, const Scope& picked) {
        const Value to = only_if(picked.used, ref);
        if (statement.assignment == Assignment::Set)
          return set(code, owner, boxes_[owner][slot], to, value);
        add(code, owner, slot, to,
            statement.assignment == Assignment::Add ? value : extended::negated(value));
      });
}

void DeferredWrites::set(Builder& code, Owner owner, Mailbox& box, Value ref, Number value) {
  Layout& layout = code.lowered.layout;
  if (box.ticket == kNoColumn) {
    box.ticket = layout.add(layout.table_of(owner), kLongWords, 0xff);
    box.winning_value.high = layout.add(layout.table_of(owner));
  }
  if (box.winning_value.low == kNoColumn && !value.low.is_zero())
    box.winning_value.low = layout.add(layout.table_of(owner));
  const Long ticket = Scope{code}.ticket("[write]");
  note_mail(code, owner, ref);
  code.effect(Opcode::Lower, box.ticket, ref, ticket.low, ticket.high);
  box.setters[code.owner.value()].push_back({code.keep(ref), code.hand_over(value)});
}

void DeferredWrites::note_mail(Builder& code, Owner owner, Value ref) {
  Layout& layout = code.lowered.layout;
  const auto [column, fresh] = has_mail_.try_emplace(owner);
  if (fresh) column->second = layout.add(layout.table_of(owner), 1, 0);
  // Many may write to one owner. A GPU counts them, with one atomic for each warp.
  if (layout.options.on_gpu) {
    code.update(Opcode::Reserve, column->second, ref);
  } else {
    code.scatter(column->second, ref, kTrue);
  }
}

void DeferredWrites::empty(Builder& code, const Mailbox& box, Value ref) {
  if (box.ticket != kNoColumn) code.scatter(box.ticket, ref, Long{whole(~0U), whole(~0U)});
  constexpr uint32_t kLimbs = kSumWords / kLongWords;
  for (uint32_t limb = 0; box.sum != kNoColumn && limb < kLimbs; ++limb)
    code.scatter(box.sum, only_if(ref, minus(times(ref, whole(kLimbs)), whole(limb))), Long{});
}

Value DeferredWrites::was_set(Builder& code, const Mailbox& box, Value ref) {
  if (box.ticket == kNoColumn) return kFalse;
  return nonzero(ref) & below(code.follow_long(box.ticket, ref).low, whole(0xffffffffU));
}

void DeferredWrites::add(Builder& code, Owner owner, uint32_t slot, Value ref, Number amount) {
  Layout& layout = code.lowered.layout;
  ColumnId& sum = boxes_[owner][slot].sum;
  if (sum == kNoColumn) sum = layout.add(layout.table_of(owner), kSumWords, 0);
  note_mail(code, owner, ref);
  code.add_to_sum(sum, ref, amount);
}

void DeferredWrites::deliver(LoweredModel& lowered, const Mailbox& box, Stage& stage) {
  for (const auto& [kind, outboxes] : box.setters) {
    Builder code(lowered, kind);
    if (code.kind().every && outboxes.size() == 1) code.only_where(outboxes.front().ref);
    // Only one agent wins a mailbox, so its later write simply replaces its earlier one.
    for (const Outbox& outbox : outboxes) {
      const Value ref = code.get(outbox.ref);
      const Value won = same(code.follow_long(box.ticket, ref), Scope{code}.ticket("[write]"));
      code.scatter(box.winning_value.high, only_if(won, ref), code.get(outbox.value.high));
      code.scatter(box.winning_value.low, only_if(won, ref), code.get(outbox.value.low));
    }
    code.finish_into(stage);
  }
}

void DeferredWrites::apply(Builder& code, const Mailboxes& boxes, Value ref) {
  const LoweredModel& lowered = code.lowered;
  const Owner owner = code.owner;
  const Scope scope{code};
  // All bounds are read before any var changes.
  std::map<ColumnId, Value> settled;
  for (const auto& [slot, box] : boxes) {
    const Long sum = code.follow_sum(box.sum, ref);
    const Value summed = wide_differ(sum, {});
    const Value is_set = was_set(code, box, ref);
    const Long old = owner ? widen(scope.number_field(Role::Slot, slot))
                           : code.get(lowered.layout.world.vars[slot]);
    const Long total =
        compute_long(Opcode::WideAdd, select(is_set, widen(code.get(box.winning_value)), old), sum);

    wake_agent(code, is_set | summed);
    Value cut;
    if (owner) {
      const NumberColumns columns = code.columns().number(Role::Slot, slot);
      const Number rounded = rounded_for(code.kind().slots[slot].type, total);
      const Number fitted = scope.fitted(slot, rounded);
      const Number kept = select(is_set | summed, fitted, code.get(columns));
      cut = !extended::is_equal(fitted, rounded);
      settled[columns.high] = kept.high;
      settled[columns.low] = kept.low;
    } else {
      const Long fitted = scope.fitted_world_var(slot, total);
      const Long kept = select(is_set | summed, fitted, old);
      cut = wide_differ(fitted, total);
      settled[lowered.layout.world.vars[slot].low] = kept.low;
      settled[lowered.layout.world.vars[slot].high] = kept.high;
    }
    code.warn(summed & cut, (owner ? code.kind().slots : lowered.model.world.vars)[slot].site,
              scope.id());
  }
  for (const auto& [column, value] : settled) code.set(column, value);
}

void DeferredWrites::settle(LoweredModel& lowered, Stage& stage) {
  // The world sorts first but must go last: agents' bounds read it as the phase began.
  for (const auto& [owner, has_mail] : std::views::reverse(has_mail_)) {
    Builder code(lowered, owner);
    const Value ref = only_if(code.only_where(has_mail), code.own_ref());
    apply(code, boxes_[owner], ref);
    for (const auto& [link, box] : links_[owner]) {
      code.set_if(was_set(code, box, ref), code.column(Role::Link, link),
                  code.get(box.winning_value.high));
      wake_agent(code, was_set(code, box, ref));
    }
    for (const Mailboxes* boxes : {&boxes_[owner], &links_[owner]}) {
      for (const auto& [index, box] : *boxes) {
        deliver(lowered, box, stage);
        empty(code, box, ref);
      }
    }
    code.set(has_mail, {});
    code.finish_into(stage);
  }
}

}  // namespace droves::kernels
