// Updates: carries a saved or running world over to a new version of its scenario.
#pragma once

#include <cstdint>
#include <functional>

#include "host/sim/commands.h"

namespace droves {

/// Loads the new scenario with these params. It may be called twice.
using ScenarioLoader = std::function<Scenario(const Overrides&)>;

/// The params that were set stay so, unless they are gone or are among `given`. The change is
/// logged, but one that changes nothing returns the very same scenario. Throws an InputError.
EditResult update_world(InitialState saved, const ScenarioLoader& load, const Overrides& given,
                        uint64_t memory_budget);

}  // namespace droves
