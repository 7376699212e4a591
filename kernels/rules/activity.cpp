#include "kernels/rules/activity.h"

namespace droves::kernels {

Value Activity::target_of(uint32_t action) const {
  const Action& declared = code_.kind().actions[action];
  if (!declared.target) return {};
  const Value found = code_.get(code_.columns().finds[*declared.target]);
  if (!keeps_target(code_.model, declared)) return found;
  // An action that takes a seat has it by the time that it performs.
  const Value fixed = declared.seat != Seat::None ? seated() : has(Status::Performing);
  return select(runs(action) & fixed, code_.get(code_.columns().target), found);
}

std::vector<Scope> Activity::running_keys(Value when) const {
  std::vector<Scope> all;
  for (uint32_t i = 0; i < code_.kind().actions.size(); ++i) all.push_back(keys(i, when & runs(i)));
  return all;
}

Value Activity::is_available(uint32_t action, Value begun) const {
  const Action& declared = code_.kind().actions[action];
  const Scope scope = keys(action, kTrue);
  Value available = select(begun, scope.holds(declared.keep), scope.holds(declared.when));
  if (declared.target) available = available & nonzero(scope.target.ref);
  if (!declared.cooldown) return available;
  return available &
         !below(code_.of_world(code_.layout().world.tick), get(Field::Role::ReadyAt, action));
}

Scope Activity::keys(uint32_t action, Value when) const {
  Scope scope{code_, when};
  if (const std::optional<uint32_t> sense = code_.kind().actions[action].target) {
    scope.target = {code_.kind().senses[*sense].of, only_if(when, target_of(action))};
  }
  return scope;
}

void Activity::reset(Value when, Value status) const {
  using enum Field::Role;
  set_if(when, Status, status);
  for (const Field::Role role :
       {Performed, Waited, ChosenTick, ChosenDay, Leader, Seated, Field::Role::Goal})
    set_if(when, role, {});
  code_.set_if(when, code_.columns().target, {});
}

}  // namespace droves::kernels
