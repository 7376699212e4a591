// What the commands for agents and vars do to a state between ticks.
#pragma once

#include <cstdint>
#include <string>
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
struct Others {
  ref::Fetch fetch = {};
  uint64_t of_kind = 0;  ///< How many there are of the kind that the command names.
};

/// The caller holds a `FloatMode`.
class StateEditor {
 public:
  StateEditor(const Model& model, WorldState& state, uint64_t memory_budget, Others others = {});

  /// Throws an InputError if it is refused. Settings, a change of scenario and a kill need more
  /// than a state, and are left to the caller.
  void carry_out(const Command& command);

 private:
  size_t row_of(KindId kind, uint64_t id) const;
  void require_place_for(KindId kind, uint64_t more) const;
  Reference linked(const Link& link, double id) const;

  void drop(const DropAgent& command);
  void remove(const RemoveAgent& command);
  void order(const Order& command);
  void populate(const Populate& command);
  void set_var(const SetVar& command);
  void set_value(const SetValue& command);
  void move(const MoveAgent& command);
  void spawn(const Spawn& command);

  const Model& model_;
  WorldState& state_;
  uint64_t memory_budget_;
  Others others_;
};

}  // namespace droves
