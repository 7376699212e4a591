#include "kernels/rules/activity.h"
#include "kernels/rules/footing.h"

namespace droves::kernels {

void Activity::fix_target(const Scope& keys) const {
  code_.set_if(keys.used, code_.columns().target, keys.target_ref());
  for (uint32_t part = 1; part < keys.targets.size(); ++part) {
    set_if(keys.used & nonzero(keys.targets[part].ref), Field::Role::TargetPart, whole(part));
  }
}

std::vector<Scope> Activity::running_keys(Value when) const {
  std::vector<Scope> all;
  for (uint32_t i = 0; i < code_.kind().actions.size(); ++i) all.push_back(keys(i, when & runs(i)));
  return all;
}

Value Activity::has_way(uint32_t action) const {
  const Action& declared = code_.kind().actions[action];
  if (declared.move != Move::To || !code_.kind().ways) return kTrue;
  return can_reach(keys(action, kTrue), declared, runs(action));
}

Value Activity::is_available(uint32_t action, Value begun) const {
  const Action& declared = code_.kind().actions[action];
  const Scope scope = keys(action, kTrue);
  Value available = select(begun, scope.holds(declared.keep), scope.holds(declared.when));
  if (declared.target) available = available & nonzero(scope.target_ref());
  available = available & has_way(action);
  if (!declared.cooldown) return available;
  return available &
         !below(code_.of_world(code_.layout().world.tick), get(Field::Role::ReadyAt, action));
}

Scope Activity::keys(uint32_t action, Value when) const {
  Scope scope{code_, when};
  const Action& declared = code_.kind().actions[action];
  const std::span<const Sense> aims = aims_of(code_.kind(), declared);
  for (uint32_t part = 0; part < aims.size(); ++part) {
    Value ref = code_.get(code_.columns().finds[declared.target.value() + part]);
    if (keeps_target(code_.model, declared)) {
      // An action that takes a seat has it by the time that it performs.
      const Value fixed = declared.seat != Seat::None ? seated() : has(Status::Performing);
      const Value here = aims.size() > 1 ? same(get(Field::Role::TargetPart), whole(part)) : kTrue;
      ref = select(runs(action) & fixed, only_if(here, code_.get(code_.columns().target)), ref);
    }
    scope.targets.push_back({aims[part].of, only_if(when, ref)});
  }
  return scope;
}

void Activity::reset(Value when, Value status) const {
  using enum Field::Role;
  set_if(when, Status, status);
  for (const Field::Role role : {Performed, Waited, Lag, ChosenTick, ChosenDay, Leader, Seated,
                                 Field::Role::Goal, TargetPart, Ordered})
    set_if(when, role, {});
  code_.set_if(when, code_.columns().target, {});
}

}  // namespace droves::kernels
