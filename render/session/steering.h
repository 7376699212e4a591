// How a player moves an agent: by an action whose `to` is two of the agent's own vars.
#pragma once

#include <optional>

#include "host/inspect/render_state.h"
#include "host/save/inputs.h"

namespace droves {

/// The first such action of the kind. Null if it has none.
const Action* steering_action(const Model& model, const Kind& kind);

/// What sends the agent to this place, or to the nearest inside the world. Empty if the model has
/// no such kind, or the kind no such action.
std::optional<Order> steering_order(const Model& model, const Setup& world, const AgentId& agent,
                                    float x, float y);

}  // namespace droves
