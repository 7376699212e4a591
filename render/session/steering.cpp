// Turns the place that a player clicks into an order that moves an agent there.
#include "model/geometry.h"
#include "render/session/controller.h"

namespace droves {
namespace {

/// Null unless the formula is just one of the agent's own vars.
const Slot* plain_var(const Model& model, const Kind& kind, const Formula& formula) {
  const Expr& expr = model.exprs[formula.expr];
  if (expr.form != Form::Slot || expr.subject != Subject{}) return nullptr;
  const Slot& slot = kind.slots[expr.index];
  return slot.role == Slot::Role::Var ? &slot : nullptr;
}

}  // namespace

const Action* steering_action(const Model& model, const Kind& kind) {
  for (const Action& action : kind.actions) {
    if (!action.to || action.move != Move::To) continue;
    const Slot* x = plain_var(model, kind, (*action.to)[0]);
    const Slot* y = plain_var(model, kind, (*action.to)[1]);
    if (x != nullptr && y != nullptr && x != y) return &action;
  }
  return nullptr;
}

std::optional<Order> steering_order(const Model& model, const Setup& world, const AgentId& agent,
                                    float x, float y) {
  const Kind* kind = find_named(model.kinds, agent.kind);
  const Action* action = kind != nullptr ? steering_action(model, *kind) : nullptr;
  if (action == nullptr) return std::nullopt;
  const auto var = [&](size_t axis) {
    return kind->slots[model.exprs[action->to.value()[axis].expr].index].name;
  };
  const auto inside = [&](float position, float side) {
    return model.world.wraps ? geometry::wrapped(position, side) : geometry::walled(position, side);
  };
  return Order{agent.kind,
               agent.id,
               action->name,
               {{var(0), inside(x, world.width)}, {var(1), inside(y, world.height)}}};
}

}  // namespace droves
