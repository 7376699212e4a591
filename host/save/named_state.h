// A world's state with names in place of indices, so that it can be saved and then loaded into an
// edited scenario.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "model/state.h"

namespace droves {

struct NamedPopulation {
  uint64_t next_id = 0;
  uint64_t refused = 0;
  std::vector<uint64_t> ids;
  /// What 1, 2, ... stand for in a column of actions.
  std::vector<std::string> actions;
  std::map<std::string, std::vector<uint32_t>> columns;
  std::vector<Reference> targets;
};

struct NamedState {
  Clock clock;
  std::map<std::string, double> vars;
  std::map<std::string, NamedPopulation> kinds;
};

/// The state must have been taken between ticks. Its columns are moved, not copied.
NamedState name_state(const Model& model, WorldState state);

struct Restored {
  WorldState state;
  /// What the model has no place for, and the vars, genes and kinds that it wants but did not get.
  /// The former are dropped, and the latter are zero or empty.
  std::vector<std::string> mismatches;
};

/// Matches names against a model, which need not be the one that the state came from. Neither the
/// values nor the lengths of columns are checked: see `first_fault`.
Restored restore_state(const Model& model, const Setup& setup, NamedState named);

}  // namespace droves
