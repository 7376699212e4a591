#include "kernels/rules/books.h"

#include "kernels/rules/activity.h"

namespace droves::kernels {
namespace {

using Role = Field::Role;

void count(Builder& code, Value when, Value place) {
  const std::optional<Bookkeeping>& books = code.layout().shape.books;
  if (!books || books->kind.value_or(code.owner.value()) != code.owner) return;
  if (books->kind) {
    when = when & same(Scope{code}.id(), {whole(low_word(books->id)), whole(high_word(books->id))});
  }
  const Value page =
      times(minus(code.world_ref(), whole(1)), whole(code.layout().book_index.size()));
  code.effect(Code::Count, code.layout().world.books,
              only_if(when, plus(plus(page, whole(1)), place)), whole(1));
}

void note_idling(Builder& code, Value idle) {
  const BookIndex& index = code.layout().book_index;
  const KindId kind = code.owner.value();
  count(code, idle, whole(index.idle(kind)));
  const Scope agent{code};
  for (uint32_t i = 0; i < code.kind().slots.size(); ++i) {
    const std::optional<Need>& need = code.kind().slots[i].need;
    if (!need) continue;
    const Value value = agent.field(Role::Slot, i);
    const Value threshold = agent.value(need->threshold);
    count(code, idle & (need->unmet_above ? value > threshold : value < threshold),
          whole(index.idle_in_need(kind, i)));
  }
}

}  // namespace

void note(Builder& code, Value when, Deed deed, std::optional<Value> action) {
  const Value number = minus(action ? *action : Activity(code).get(Role::Action), whole(1));
  const uint32_t first = code.layout().book_index.deed(code.owner.value(), 0, deed);
  count(code, when, plus(times(number, whole(kDeedCount)), whole(first)));
}

void note_decision(Builder& code, Value earlier) {
  const Activity activity(code);
  const KindLayout& own = code.columns();
  note_idling(code, !activity.running());
  note(code, activity.running(), Deed::Running);
  const Value action = activity.get(Role::Action);
  const Value changed = activity.running() & !same(action, earlier);
  const Value tick = code.of_world(code.layout().world.tick);
  const Value soon = below(minus(tick, code.get(own.changed_at)), whole(kFlipTicks + 1));
  Value counts = nonzero(earlier);
  for (uint32_t i = 0; i < code.kind().actions.size(); ++i) {
    if (code.kind().actions[i].move == Move::To) counts = counts | same(action, whole(i + 1));
  }
  note(code, changed & counts & same(action, code.get(own.former)) & soon, Deed::Flipped);
  code.set_if(changed, own.former, earlier);
  code.set_if(changed, own.changed_at, tick);
}

void note_cause(Builder& code, Remote dying, uint32_t cause) {
  const ColumnId column = code.layout().kinds[dying.kind].cause;
  if (column != kNoColumn) code.effect(Code::Lower, column, dying.ref, whole(cause));
}

Stage lower_death_notes(const Model& model, Plan& plan) {
  Stage stage;
  for (KindId kind = 0; kind < model.kinds.size(); ++kind) {
    Builder code(model, plan, kind);
    const Value dead = nonzero(Scope{code}.field(Role::Dead));
    const Value cause = code.follow_long(code.columns().cause, only_if(dead, code.own_ref())).low;
    count(code, dead, plus(cause, whole(plan.layout.book_index.deaths(kind, 0))));
    code.finish_into(stage);
  }
  return stage;
}

}  // namespace droves::kernels
