// Edits a `WorldState` between ticks: adds, removes and changes agents and vars.
// It uses the reference's code, so every back end gets the same result.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cpu_ref/edits.h"
#include "host/save/inputs.h"
#include "host/scenario/diagnostics.h"

namespace droves {

class UnknownName : public InputError {
 public:
  /// "OWNER has no WHAT 'NAME'", and a close name if it has one.
  UnknownName(const std::string& owner, std::string_view what, std::string_view name,
              const loader::Words& known);
  explicit UnknownName(const std::string& message) : InputError({}, message) {}
};

class NoSuchAgent : public InputError {
 public:
  NoSuchAgent(const Kind& kind, uint64_t id);
};

/// The world's vars that are the scenario's own, and not marks that an event has fired.
bool is_declared_var(const Model& model, uint32_t var);
/// Throws an UnknownName unless it is one of those.
uint32_t world_var_named(const Model& model, std::string_view name);
/// For a command that adds, removes or moves agents. Throws an InputError for a grid.
KindId kind_to_change(const Model& model, const std::string& name);

/// The agents of a world that a state leaves out.
struct OtherAgents {
  ref::Fetch fetch = {};
  uint64_t of_kind = 0;  ///< How many there are of the kind that the command names.
};

/// Throws an InputError if the command is refused. Settings, a change of scenario and a kill need
/// more than a state, and are left to the caller, who holds a `FloatMode`.
void edit_state(const Model& model, WorldState& state, const Command& command,
                uint64_t memory_budget, OtherAgents others = {});

/// Throws a MachineError if the columns of this many agents would not fit in the budget.
void require_room_in_state(const Model& model, KindId kind, uint64_t count, uint64_t memory_budget);

/// All that decides where a grid's cells are. Empty for any other kind.
std::optional<std::array<float, 3>> grid_shape(const Model& model, const Kind& kind,
                                               const Setup& setup);

}  // namespace droves
