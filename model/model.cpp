#include "model/model.h"

#include <algorithm>

namespace droves {

bool kills(const Action& action) {
  return std::any_of(action.finish.begin(), action.finish.end(), [](const Statement& statement) {
    return statement.type == Statement::Type::Kill;
  });
}

bool fixes_target(const Action& action) { return action.target && action.move == Move::To; }

bool can_last(const Model& model, const Action& action) {
  const Expr& lasts = model.exprs[action.lasts.expr];
  return lasts.form != Form::Constant || lasts.value > 1;
}

bool keeps_target(const Model& model, const Action& action) {
  return action.seat != Seat::None || (fixes_target(action) && can_last(model, action));
}

bool takes_seats(const Kind& kind, Seat when) {
  return std::any_of(kind.actions.begin(), kind.actions.end(),
                     [&](const Action& action) { return action.seat == when; });
}

bool draws_at_choice(const Model& model, const Action& action) {
  uint32_t used = model.exprs.uses(action.lasts.expr);
  if (action.patience) used |= model.exprs.uses(action.patience->expr);
  if (action.to) {
    for (const Formula& coordinate : *action.to) used |= model.exprs.uses(coordinate.expr);
  }
  return (used & uses::kDraw) != 0;
}

}  // namespace droves
