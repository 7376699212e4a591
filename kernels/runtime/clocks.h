// Each world has its own clock, and `end_day` lets their days drift apart.
#pragma once

#include "kernels/runtime/engine_state.h"

namespace droves::kernels {

using Due = std::vector<uint8_t>;  ///< By world.

bool is_any_dawn(const EngineState& state);
/// The worlds that are on the last tick of a day.
Due last_ticks(const EngineState& state);

/// Has the programs work out which worlds an event is due in. False if it is due in none.
bool fires(EngineState& state, size_t event);

/// The host's copies. `LoweredModel::end_tick` moves those that programs read.
void advance_clocks(EngineState& state, const Due& last);

}  // namespace droves::kernels
