#include "cpu_ref/tick/activity.h"

namespace droves::ref {
namespace {

/// `place` is given the index.
template <class Place>
void count(const Scope& scope, Place place) {
  World& world = scope.world;
  if (!world.bookkeeping) return;
  const auto& [kind, id] = *world.bookkeeping;
  if (!kind || (*kind == scope.kind && id == scope.id()))
    ++world.books[place(world.book_index.value())];
}

void report(const Scope& scope, News::Type type, uint32_t which = 0, Deed deed = Deed::Chosen) {
  World& world = scope.world;
  if (!world.watch.wants(scope.kind, type)) return;
  const Point place = scope.self->place();
  world.news.push_back(
      {scope.id(), world.clock.tick, scope.kind, place.x, place.y, which, type, deed});
}

void note_idling(const Scope& scope) {
  count(scope, [&](const BookIndex& index) { return index.idle(scope.kind); });
  const std::vector<Slot>& slots = scope.world.model.kinds[scope.kind].slots;
  for (uint32_t i = 0; i < slots.size(); ++i) {
    const std::optional<Need>& need = slots[i].need;
    if (!need) continue;
    const float value = scope.self->slots[i].high;
    const float threshold = scope.value(need->threshold);
    if (need->unmet_above ? value > threshold : value < threshold) {
      count(scope, [&](const BookIndex& index) { return index.idle_in_need(scope.kind, i); });
    }
  }
}

}  // namespace

void note(const Scope& scope, Deed deed, std::optional<uint32_t> action) {
  count(scope, [&](const BookIndex& index) {
    return index.deed(scope.kind, action ? *action : scope.self->activity.action.value(), deed);
  });
  if (const std::optional<News::Type> type = news_of(deed))
    report(scope, *type, scope.self->activity.action.value(), deed);
}

void note_decision(const Scope& scope, std::optional<uint32_t> earlier) {
  if (!scope.world.bookkeeping) return;
  Agent& self = *scope.self;
  if (!self.activity.running()) return note_idling(scope);
  note(scope, Deed::Running);
  if (self.activity.action == earlier) return;
  const uint32_t tick = scope.world.clock.tick;
  const Action& action = scope.world.model.kinds[scope.kind].actions[self.activity.action.value()];
  if ((earlier || action.move == Move::To) && self.former == self.activity.action &&
      tick - self.changed_at <= kFlipTicks) {
    note(scope, Deed::Flipped);
  }
  self.former = earlier;
  self.changed_at = tick;
}

void note_death(const Scope& scope) {
  count(scope, [&](const BookIndex& index) { return index.deaths(scope.kind, scope.self->cause); });
  report(scope, News::Type::Died, scope.self->cause);
}

void note_birth(const Scope& scope) { report(scope, News::Type::Born); }

}  // namespace droves::ref
