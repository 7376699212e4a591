// Lowers the activity counters behind `--activity`, and the events that a game watches.
#include <map>

#include "kernels/lower/running_action.h"
#include "kernels/lower/turns.h"

namespace droves::kernels {
namespace {

void count(Builder& code, Value when, Value index, Value amount = whole(1)) {
  const std::optional<ActivityOptions>& activity_counts = code.layout().options.activity_counts;
  if (!activity_counts || (activity_counts->kind && activity_counts->kind != code.owner)) return;
  if (activity_counts->kind) {
    when = when & same(Scope{code}.id(), {whole(low_word(activity_counts->id)),
                                          whole(high_word(activity_counts->id))});
  }
  const Value page =
      times(minus(code.world_ref(), whole(1)), whole(code.layout().activity_index.size()));
  code.effect(Opcode::Count, code.layout().world.activity_counts,
              only_if(when, plus(plus(page, whole(1)), index)), amount);
}

/// Returns the ref of the new report, which is 0 if there is none.
Value report(Builder& code, Value when, AgentEvent::Type type, ActionCounter counter, Value which) {
  const KindId kind = code.owner.value();
  if (!code.layout().options.watch.wants(kind, type)) return {};
  const uint32_t tag = static_cast<uint32_t>(type) | static_cast<uint32_t>(counter)
                                                         << kReportCounterShift;
  const Point position = Scope{code}.position();
  const ReportLayout& reports = code.columns().reports;
  const Value row = code.append(reports.count, when);
  code.scatter(reports.positions, row, Long{position.x, position.y});
  code.scatter(reports.tags, row, which << kReportWhichShift | whole(tag));
  code.scatter(reports.ids, row, Scope{code}.id());
  return row;
}

/// Adds the other agent to a report. At most one of these is anybody. If it is written as `self`,
/// it is where it stands now, and not where others see it.
void name_other(Builder& code, Value row, std::span<const AgentRef> others, Value value = {},
                bool is_self = false) {
  Value kind;
  Long id;
  Point position;
  for (const AgentRef& other : others) {
    const Scope pair{.code = code, .other = other, .other_is_self = is_self};
    const Value is_found = nonzero(other.ref);
    kind = select(is_found, whole(other.kind + 1), kind);
    id = select(is_found, pair.id({Who::Other}), id);
    position = select(is_found, pair.position({Who::Other}), position);
  }
  const ReportLayout& reports = code.columns().reports;
  code.scatter(reports.other_ids, row, id);
  code.scatter(reports.other_positions, row, Long{position.x, position.y});
  code.scatter(reports.details, row, Long{kind, value});
}

/// The target of the action that has this index, for each kind that it can be.
std::vector<AgentRef> targets_of_action(Builder& code, Value when, Value index) {
  std::map<KindId, Value> by_kind;
  for (uint32_t i = 0; i < code.kind().actions.size(); ++i) {
    const Scope keys = RunningAction(code).keys(i);
    for (const auto& [kind, ref] : keys.targets)
      by_kind[kind] = by_kind[kind] | only_if(when & same(index, whole(i)), ref);
  }
  std::vector<AgentRef> targets;
  targets.reserve(by_kind.size());
  for (const auto& [kind, ref] : by_kind) targets.push_back({kind, ref});
  return targets;
}

void report_world_emit(const Scope& scope, const Statement& statement) {
  for (const WorldEmitLayout& emit : scope.code.layout().world.emits) {
    if (emit.statement != &statement) continue;
    scope.code.set_if(scope.used, emit.has_run, whole(1));
    scope.code.set(emit.value, storable(scope.value(statement.value.expr)));
  }
}

/// The counters of ticks count all those since the agent's last turn.
Value amount_of(Builder& code, ActionCounter counter) {
  const Value ticks = ticks_of_turn(code);
  if (counter != ActionCounter::Performing)
    return counter == ActionCounter::Running ? ticks : whole(1);
  return select(below(ticks, ticks_to_perform(code)), ticks, ticks_to_perform(code));
}

void record_idling(Builder& code, Value idle) {
  const ActivityIndex& index = code.layout().activity_index;
  const KindId kind = code.owner.value();
  count(code, idle, whole(index.idle(kind)), ticks_of_turn(code));
  const Scope agent{code};
  for (uint32_t i = 0; i < code.kind().slots.size(); ++i) {
    const std::optional<Need>& need = code.kind().slots[i].need;
    if (!need) continue;
    const Value value = agent.field(Role::Slot, i);
    const Value threshold = agent.value(need->threshold);
    count(code, idle & (need->unmet_above ? value > threshold : value < threshold),
          whole(index.idle_in_need(kind, i)), ticks_of_turn(code));
  }
}

}  // namespace

void record(Builder& code, Value when, ActionCounter counter, std::optional<Value> action) {
  const Value number = minus(action ? *action : RunningAction(code).get(Role::Action), whole(1));
  const uint32_t first = code.layout().activity_index.counter(code.owner.value(), 0, counter);
  count(code, when, plus(times(number, whole(kActionCounterCount)), whole(first)),
        amount_of(code, counter));
  if (const std::optional<AgentEvent::Type> type = event_type_of(counter)) {
    const Value row = report(code, when, *type, counter, number);
    if (!row.is_zero() && names_other(*type, counter))
      name_other(code, row, targets_of_action(code, when, number));
  }
  // Each choice can begin an action, which ends at most once.
  if (counter == ActionCounter::Chosen) code.lowered.commits[code.owner.value()].most_reports += 2;
}

void record_decision(Builder& code, Value earlier) {
  const RunningAction current(code);
  const KindLayout& own = code.columns();
  record_idling(code, !current.running());
  record(code, current.running(), ActionCounter::Running);
  const Value action = current.get(Role::Action);
  const Value changed = current.running() & !same(action, earlier);
  const Value tick = code.tick();
  const Value soon = below(minus(tick, code.get(own.changed_at)), whole(kFlipTicks + 1));
  Value counts = nonzero(earlier);
  for (uint32_t i = 0; i < code.kind().actions.size(); ++i) {
    if (code.kind().actions[i].move == Move::To) counts = counts | same(action, whole(i + 1));
  }
  record(code, changed & counts & same(action, code.get(own.former)) & soon,
         ActionCounter::Flipped);
  code.set_if(changed, own.former, earlier);
  code.set_if(changed, own.changed_at, tick);
}

void record_cause(Builder& code, AgentRef dying, uint32_t cause) {
  const ColumnId column = code.layout().kinds[dying.kind].cause;
  if (column != kNoColumn) code.effect(Opcode::Lower, column, dying.ref, whole(cause));
}

void record_emit(const Scope& scope, const Statement& statement) {
  Builder& code = scope.code;
  count(code, scope.used, whole(code.layout().activity_index.emitted(code.owner, statement.index)));
  if (!code.owner) return report_world_emit(scope, statement);
  const Value row = report(code, scope.used, AgentEvent::Type::Emitted, ActionCounter::Chosen,
                           whole(statement.index));
  if (row.is_zero()) return;
  ++code.lowered.commits[*code.owner].most_emits;
  std::vector<AgentRef> others;
  others.reserve(statement.others.size());
  for (const Subject subject : statement.others) others.push_back(scope.reach(subject));
  name_other(code, row, others, storable(scope.value(statement.value.expr)),
             std::ranges::any_of(statement.others, [](Subject subject) {
               return subject.who == Who::Self && subject.hops() == 0;
             }));
}

void record_kill(const Scope& keys, uint32_t cause) {
  Builder& code = keys.code;
  const Value row =
      report(code, keys.used, AgentEvent::Type::Killed, ActionCounter::Chosen, whole(cause));
  if (row.is_zero()) return;
  ++code.lowered.commits[code.owner.value()].most_emits;
  name_other(code, row, keys.targets);
}

Stage lower_death_records(LoweredModel& lowered) {
  Stage stage;
  for_each_kind(lowered, stage, [&](Builder& code) {
    const Value dead = nonzero(Scope{code}.field(Role::Dead));
    const Value cause = code.follow_long(code.columns().cause, only_if(dead, code.own_ref())).low;
    count(code, dead,
          plus(cause, whole(lowered.layout.activity_index.deaths(code.owner.value(), 0))));
    const Value row = report(code, dead, AgentEvent::Type::Died, ActionCounter::Chosen, cause);
    if (row.is_zero() || !lowered.layout.options.watch.lineage) return;
    code.scatter(code.columns().reports.details, row,
                 Long{code.get(code.column(Role::Age)), code.get(code.column(Role::Generation))});
  });
  return stage;
}

void limit_reports(LoweredModel& lowered, KindId kind) {
  const EventMask& watch = lowered.layout.options.watch;
  CommitInfo& commit = lowered.commits[kind];
  // The action that was running before can end too.
  const bool acts =
      watch.wants(kind, AgentEvent::Type::Began) || watch.wants(kind, AgentEvent::Type::Ended);
  commit.most_reports = (acts ? commit.most_reports + 1 : 0) +
                        (watch.wants(kind, AgentEvent::Type::Died) ? 1 : 0) + commit.most_emits;
}

}  // namespace droves::kernels
