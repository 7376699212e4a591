// Loads a built-in scenario by name, even if a file of that name is in the current folder.
#pragma once

#include <cstdint>
#include <string_view>

#include "host/sim/initial_state.h"

namespace droves::cli {

/// The scenario that measures speed, and its param for the number of founders.
inline constexpr std::string_view kBenchScenario = "bench";
inline constexpr const char* kBenchSize = "n";

/// Throws an InputError that lists the built-in scenarios if none has this name.
const BuiltIn& built_in_named(std::string_view name);

InitialState built_in_initial_state(std::string_view name, uint64_t seed = 1,
                                    const Overrides& overrides = {});

}  // namespace droves::cli
