#include "kernels/lower/running_action.h"

#include <set>

#include "kernels/lower/maps.h"

namespace droves::kernels {
namespace {

/// Up to so many columns, it is quicker to read them all than to look up which one to read.
constexpr size_t kFewSenses = 4;
constexpr size_t kFewKinds = 2;

}  // namespace

Value RunningAction::runs_any(const Filter& counts) const {
  const std::vector<Action>& actions = code_.kind().actions;
  Value any = kFalse;
  for (uint32_t i = 0; i < actions.size(); ++i) {
    if (counts(actions[i])) any = any | runs(i);
  }
  return any;
}

void RunningAction::fix_target(const Scope& keys) const {
  code_.set_if(keys.used, code_.columns().target, keys.target.ref);
  if (keys.targets.size() > 1)
    set_if(keys.used & nonzero(keys.target.ref), Role::TargetPart, keys.target.part);
}

Value RunningAction::has_path(uint32_t action) const {
  const Action& declared = code_.kind().actions[action];
  if (declared.move != Move::To || !code_.kind().nav) return kTrue;
  const Value matters = runs(action) | (is_allowed(action, kFalse) & is_ready(action));
  return can_reach(keys(action), declared, runs(action), matters);
}

Value RunningAction::is_allowed(uint32_t action, Value begun) const {
  const Action& declared = code_.kind().actions[action];
  const Scope scope = keys(action);
  return select(begun, scope.holds(declared.keep), scope.holds(declared.when));
}

Value RunningAction::is_ready(uint32_t action) const {
  if (!code_.kind().actions[action].cooldown) return kTrue;
  return !below(code_.tick(), get(Role::ReadyAt, action));
}

Value RunningAction::is_open(uint32_t action, Value begun) const {
  return is_allowed(action, begun) & has_path(action) & is_ready(action);
}

Value RunningAction::is_held_back(uint32_t action) const {
  const ExprId fits = code_.kind().actions[action].fits;
  if (fits == kNoExpr) return kFalse;
  return nonzero(get(Role::Refused, action)) & !(has_target(action) & keys(action).holds(fits));
}

void RunningAction::note_refusal(uint32_t action, Value won, Value lost) const {
  set_if(runs(action) & (won | lost), Role::Refused, only_if(lost, whole(1)), action);
}

Value RunningAction::has_target(uint32_t action) const {
  return code_.kind().actions[action].target ? nonzero(target_ref(action)) : kTrue;
}

Value RunningAction::lacks_target() const {
  Value ref;
  for (const Scope& keys : running_keys()) ref = ref | keys.target.ref;
  return runs_any([](const Action& action) { return action.target.has_value(); }) &
         same(running_target().value_or(ref), {});
}

Value RunningAction::has_fixed_target(const Action& action) const {
  if (!keeps_target(code_.model, action)) return kFalse;
  // An action that takes a seat has it by the time that it performs.
  return action.seat != Seat::None ? seated() : has(Status::Performing);
}

Value RunningAction::target_part(uint32_t action) const {
  const Action& declared = code_.kind().actions[action];
  if (target_senses(code_.kind(), declared).size() < 2) return {};
  return select(runs(action) & has_fixed_target(declared), get(Role::TargetPart),
                hit_of(code_, declared.target.value()).part);
}

Value RunningAction::target_ref(uint32_t action) const {
  const Action& declared = code_.kind().actions[action];
  if (!declared.target) return {};
  return select(runs(action) & has_fixed_target(declared), code_.get(code_.columns().target),
                hit_of(code_, *declared.target).ref);
}

std::optional<Value> RunningAction::running_target() const {
  std::vector<ColumnId> hits;
  for (const Action& action : code_.kind().actions)
    hits.push_back(action.target ? code_.columns().hits[*action.target].ref : kNoColumn);
  if (std::set(hits.begin(), hits.end()).size() <= kFewSenses) return std::nullopt;
  Value fixed = kFalse;
  for (const Value when : {seated(), has(Status::Performing)}) {
    if (when.is_zero()) continue;
    fixed = fixed |
            (when & runs_any([&](const Action& each) { return has_fixed_target(each).is(when); }));
  }
  return select(fixed, code_.get(code_.columns().target),
                code_.follow_among(hits, minus(action_number(), whole(1)),
                                   only_if(action_number(), code_.own_ref())));
}

Scope RunningAction::scope_of(uint32_t action, Value when, Value target) const {
  const std::span<const Sense> aims = target_senses(code_.kind(), code_.kind().actions[action]);
  Scope scope{code_, when};
  if (aims.empty()) return scope;
  scope.target = {only_if(when, target), target_part(action)};
  for (uint32_t part = 0; part < aims.size(); ++part)
    scope.targets.push_back({aims[part].of, scope.target.ref_in(part)});
  return scope;
}

std::vector<Scope> RunningAction::running_keys(Value when) const {
  const std::optional<Value> target = running_target();
  std::vector<Scope> all;
  for (uint32_t i = 0; i < code_.kind().actions.size(); ++i)
    all.push_back(scope_of(i, when & runs(i), target ? *target : target_ref(i)));
  return all;
}

Point RunningAction::target_position(const Filter& counts) const {
  const std::vector<Action>& actions = code_.kind().actions;
  const std::vector<Scope> keys = running_keys();
  std::map<KindId, Value> by_kind;
  Value ref;
  // A kind is listed for each action and, after those, for each part of a sense that has several.
  std::vector<std::optional<KindId>> listed(actions.size());
  Value which = minus(action_number(), whole(1));
  for (uint32_t i = 0; i < actions.size(); ++i) {
    if (!actions[i].target || !counts(actions[i])) continue;
    const std::vector<AgentRef>& targets = keys[i].targets;
    ref = ref | keys[i].target.ref;
    listed[i] = targets.front().kind;
    if (targets.size() > 1) {
      const auto first = static_cast<uint32_t>(listed.size());
      which = select(runs(i), plus(keys[i].target.part, whole(first)), which);
      for (const AgentRef& target : targets) listed.emplace_back(target.kind);
    }
    for (const AgentRef& target : targets) by_kind[target.kind] = by_kind[target.kind] | target.ref;
  }
  if (const std::optional<Value> target = running_target())
    ref = only_if(runs_any(counts), *target);

  if (by_kind.size() <= kFewKinds) {
    Point any;
    for (const auto& [kind, its] : by_kind) {
      const std::vector<ColumnId>& columns = code_.layout().kinds[kind].columns;
      const Point position{code_.follow(columns[kX], its), code_.follow(columns[kY], its)};
      any = {any.x | position.x, any.y | position.y};
    }
    return any;
  }
  const auto coordinate = [&](uint32_t axis) {
    std::vector<ColumnId> columns;
    for (const std::optional<KindId>& kind : listed)
      columns.push_back(kind ? code_.layout().kinds[*kind].columns[axis] : kNoColumn);
    return code_.follow_among(columns, which, ref);
  };
  return {coordinate(kX), coordinate(kY)};
}

void RunningAction::reset(Value when, Value status) const {
  using enum Field::Role;
  set_if(when, Status, status);
  for (const Role role : {Performed, Waited, Lag, Headway, Detour, ChosenTick, ChosenDay, Leader,
                          Seated, Role::Goal, TargetPart, Ordered})
    set_if(when, role, {});
  set_if(when, Headway, {}, kY);
  code_.set_if(when, code_.columns().target, {});
}

}  // namespace droves::kernels
