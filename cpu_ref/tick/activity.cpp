// Records the activity counters behind `--activity`, and the events that a game watches.
#include "cpu_ref/tick/exchange.h"
#include "cpu_ref/tick/phases.h"

namespace droves::ref {
namespace {

/// `index_of` picks the counter from the `ActivityIndex`.
template <class IndexOf>
void count(const Scope& scope, IndexOf index_of, uint32_t amount = 1) {
  World& world = scope.world;
  if (!world.activity_options) return;
  const auto& [kind, id] = *world.activity_options;
  if (!kind || (scope.self != nullptr && *kind == scope.kind && id == scope.id()))
    world.activity_counts[index_of(world.activity_index.value())] += amount;
}

/// Returns the new event, or null if it is not watched.
AgentEvent* report(const Scope& scope, AgentEvent::Type type, uint32_t which = 0,
                   ActionCounter counter = ActionCounter::Chosen) {
  World& world = scope.world;
  const bool is_world = scope.self == nullptr;
  if (is_world ? !world.watch.world : !world.watch.wants(scope.kind, type)) return nullptr;
  const Point position = is_world ? Point{} : scope.self->position();
  return &world.agent_events.emplace_back(AgentEvent{scope.id(), world.clock.tick,
                                                     is_world ? kNoKind : scope.kind, position.x,
                                                     position.y, which, type, counter});
}

void name_other(AgentEvent& event, KindId kind, const Agent* other) {
  if (other == nullptr) return;
  event.other_kind = kind;
  event.other_id = other->id;
  event.other_x = other->position().x;
  event.other_y = other->position().y;
}

/// The counters of ticks count all those since the agent's last turn.
uint32_t amount_of(const Scope& scope, ActionCounter counter) {
  const uint32_t ticks = scope.self->skipped + 1;
  if (counter == ActionCounter::Performing) return std::min(ticks, ticks_to_perform(scope));
  return counter == ActionCounter::Running ? ticks : 1;
}

void record_idling(const Scope& scope) {
  const uint32_t ticks = scope.self->skipped + 1;
  count(scope, [&](const ActivityIndex& index) { return index.idle(scope.kind); }, ticks);
  const std::vector<Slot>& slots = scope.own_kind().slots;
  for (uint32_t i = 0; i < slots.size(); ++i) {
    const std::optional<Need>& need = slots[i].need;
    if (!need) continue;
    const float value = scope.self->slots[i].high;
    const float threshold = scope.value(need->threshold);
    if (need->unmet_above ? value > threshold : value < threshold) {
      count(
          scope, [&](const ActivityIndex& index) { return index.idle_in_need(scope.kind, i); },
          ticks);
    }
  }
}

}  // namespace

void record(const Scope& scope, ActionCounter counter, std::optional<uint32_t> action) {
  count(
      scope,
      [&](const ActivityIndex& index) {
        return index.counter(scope.kind, action ? *action : scope.self->current.action.value(),
                             counter);
      },
      amount_of(scope, counter));
  const std::optional<AgentEvent::Type> type = event_type_of(counter);
  if (!type) return;
  AgentEvent* event = report(scope, *type, scope.self->current.action.value(), counter);
  if (event == nullptr || !names_other(*type, counter)) return;
  if (!scope.own_kind().actions[event->which].target) return;
  if (const std::optional<Scope> keys = scope.for_action(event->which))
    name_other(*event, keys->target_kind, keys->target);
}

void record_kill(const Scope& keys, uint32_t cause) {
  if (AgentEvent* event = report(keys, AgentEvent::Type::Killed, cause))
    name_other(*event, keys.target_kind, keys.target);
}

void record_decision(const Scope& scope, std::optional<uint32_t> earlier) {
  if (!scope.world.activity_options) return;
  Agent& self = *scope.self;
  if (!self.current.running()) return record_idling(scope);
  record(scope, ActionCounter::Running);
  if (self.current.action == earlier) return;
  const uint32_t tick = scope.world.clock.tick;
  const Action& action = scope.own_kind().actions[self.current.action.value()];
  if ((earlier || action.move == Move::To) && self.former == self.current.action &&
      tick - self.changed_at <= kFlipTicks) {
    record(scope, ActionCounter::Flipped);
  }
  self.former = earlier;
  self.changed_at = tick;
}

void record_death(const Scope& scope) {
  count(scope,
        [&](const ActivityIndex& index) { return index.deaths(scope.kind, scope.self->cause); });
  AgentEvent* event = report(scope, AgentEvent::Type::Died, scope.self->cause);
  if (event == nullptr || !scope.world.watch.lineage) return;
  event->age = scope.self->age;
  event->generation = scope.self->generation;
}

void record_birth(const Scope& scope, const Birth& birth) {
  report(scope, AgentEvent::Type::Born);
  World& world = scope.world;
  const Kind& kind = scope.own_kind();
  if (!world.watch.lineage || kind.grid) return;
  BirthRecord& born = world.birth_records.emplace_back(
      BirthRecord{scope.id(), world.clock.tick, scope.kind, birth.parent_id,
                  birth.parent_kind.value_or(kNoKind)});
  if (birth.inheritance) {
    born.has_mate = birth.inheritance->parent.mate.present;
    born.mate = birth.inheritance->parent.mate.id;
  }
  const std::vector<Field> fields = fields_of(world.model, kind);
  for (const size_t field : birth_fields(kind, fields))
    born.values.push_back(read_field(*scope.self, fields[field]));
}

void record_emit(const Scope& scope, const Statement& statement) {
  count(scope, [&](const ActivityIndex& index) {
    return index.emitted(scope.self != nullptr ? std::optional(scope.kind) : std::nullopt,
                         statement.index);
  });
  AgentEvent* event = report(scope, AgentEvent::Type::Emitted, statement.index);
  if (event == nullptr) return;
  event->value = maths::storable(scope.value(statement.value.expr));
  for (const Subject subject : statement.others) {
    if (const Agent* other = scope.agent(subject))
      name_other(*event, kind_of(scope.world.model, scope.kind, scope.other_kind, subject), other);
  }
}

}  // namespace droves::ref
