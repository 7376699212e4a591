// What a run begins from: a scenario at tick 0, or a saved world. Opens scenario files, built-in
// scenarios and snapshots, and validates the snapshots.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>

#include "host/save/snapshot.h"
#include "host/scenario/scenario.h"
#include "model/engine.h"

namespace droves {

struct InitialState {
  Scenario scenario;
  Inputs inputs = {};
  std::optional<WorldState> saved = {};  ///< Checked, with every logged command applied.

  const Model& model() const { return *scenario.model; }
  Clock clock() const { return saved ? saved->clock : Clock{}; }
  /// Starts or loads the engine with this one world. It may have run before.
  void begin(Engine& engine) const;
};

/// Throws an InputError that names `file` unless the snapshot is sound and fits its own scenario.
InitialState resumed_state(Snapshot snapshot, const std::string& file);
/// The same, given what its scenario loads to.
InitialState resumed_state(Snapshot snapshot, const std::string& file, Scenario scenario);

/// The reverse, for an initial state that has a saved world.
Snapshot snapshot_of(InitialState initial);

/// From a snapshot, a scenario file or the name of a built-in scenario. For a snapshot, the seed
/// and the overrides become commands at its tick.
InitialState open_initial_state(const std::string& path_or_name, std::optional<uint64_t> seed = {},
                                const Overrides& overrides = {},
                                uint64_t memory_budget = std::numeric_limits<uint64_t>::max());

/// Why no run of this model could be in this state between ticks, or nothing if one could.
/// The state has the model's vars, kinds and columns, though the columns may be of any length.
std::optional<std::string> first_fault(const Model& model, const WorldState& state);

}  // namespace droves
