#include "kernels/rules/activity.h"

namespace droves::kernels {

Value Activity::target_of(uint32_t action) const {
  const Action& declared = code_.kind().actions[action];
  if (!declared.target) return {};
  const Value found = code_.get(code_.columns().finds[*declared.target]);
  if (!fixes_target(declared) || !can_last(code_.model, declared)) return found;
  return select(runs(action) & has(Status::Performing), code_.get(code_.columns().target), found);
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
  for (const Field::Role role : {Performed, Waited, ChosenTick, ChosenDay, Leader})
    set_if(when, role, {});
  code_.set_if(when, code_.columns().target, {});
}

}  // namespace droves::kernels
