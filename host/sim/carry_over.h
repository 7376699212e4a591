// Takes a running world into an edited scenario. docs/snapshots.md says what is kept.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <array>
#include <optional>
#include "model/state.h"

namespace droves {

/// Keeps what the two models have in common by name, and starts the rest afresh. Adds a line to
/// `resets` for each thing that it drops or starts. The caller holds a `FloatMode`.
WorldState carry_over(const Model& from, const Model& to, const Setup& setup, WorldState state,
                      uint64_t memory_budget, std::vector<std::string>& resets);

/// Throws a MachineError if the columns of this many agents would not fit in the budget.
void require_room_in_state(const Model& model, KindId kind, uint64_t count, uint64_t memory_budget);

/// All that decides where a grid's cells are. Empty for any other kind.
std::optional<std::array<float, 3>> grid_shape(const Model& model, const Kind& kind,
                                               const Setup& setup);

}  // namespace droves
