// What `=`, `+=`, `-=` and `*=` make of an agent's number, before its bounds apply.
#pragma once

#include "model/model.h"

namespace droves {

template <class Real>
Extended<Real> assigned(Assignment how, uint32_t slot, const NumberType& type, Extended<Real> old,
                        Extended<Real> operand) {
  if (how == Assignment::Set) return operand;
  if (!type.extended) {
    if (how == Assignment::Multiply) return {old.high * operand.high};
    return {how == Assignment::Add ? old.high + operand.high : old.high - operand.high};
  }
  if (how == Assignment::Multiply) return extended::apply(Op::Multiply, old, operand, {});
  if (how == Assignment::Subtract) operand = extended::negated(operand);
  const Extended<Real> total = extended::compensated_sum(old, operand);
  if (slot <= kY) return total;
  // Even a small var keeps its low part after a step that would otherwise lose half of its digits.
  using extended::magnitude;
  return extended::choose(magnitude(operand.high) * kExtendedFrom < magnitude(total.high), total,
                          extended::trimmed(total));
}

}  // namespace droves
