// What each command does to a world between ticks.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "host/sim/initial_state.h"

namespace droves {

struct Edited {
  InitialState initial;
  std::vector<std::string> resets = {};  ///< What a change of scenario could not keep, in words.
};

/// Carries out the commands in order on an origin that has a saved world, and logs them. Params
/// that are set one after another are checked together. Throws an InputError if one is refused.
Edited apply_commands(InitialState initial, std::span<const Command> commands,
                      uint64_t memory_budget);

}  // namespace droves
