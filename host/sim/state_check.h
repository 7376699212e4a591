// The engines trust the state that they load, so one that comes from outside is checked first.
#pragma once

#include <optional>
#include <string>

#include "model/state.h"

namespace droves {

/// Why no run of this model could be in this state between ticks, or nothing if one could.
/// The state has the model's vars, kinds and columns, though the columns may be of any length.
std::optional<std::string> first_fault(const Model& model, const WorldState& state);

}  // namespace droves
