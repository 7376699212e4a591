// Migrates a running world to another version of its scenario. docs/updates.md says what is kept.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/state.h"

namespace droves {

/// Keeps what the two models have in common, by name and by `was`, and starts the rest afresh. Adds
/// a line to `resets` for each thing that it drops or starts. The caller holds a `FloatMode`.
WorldState carry_over(const Model& from, const Model& to, const Setup& setup, WorldState state,
                      uint64_t memory_budget, std::vector<std::string>& resets);

}  // namespace droves
