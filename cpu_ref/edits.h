// Changes to a state between ticks that need the scenario's expressions worked out. They are the
// same for every back end because the reference makes them. The caller holds a `FloatMode`.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "model/state.h"

namespace droves::ref {

struct Litter {
  KindId kind = 0;
  uint32_t count = 0;
  std::map<uint32_t, float> slots = {};  ///< In place of their start values.
  std::vector<uint8_t> dna = {};         ///< Empty for the kind's start.
};

/// Adds newborns as `spawn` would, birth rules included, but with no regard to `limit`. In the
/// middle of a day they also get what the dawn rules that they missed would have done to their own
/// values.
void add_litter(const Model& model, const Litter& litter, WorldState& state);

/// How many of this kind there may be now, and how many a run that began now would start with.
uint64_t limit_of(const Model& model, const WorldState& state, KindId kind);
uint32_t founders_of(const Model& model, const WorldState& state, KindId kind);

/// These give their start values to some of the world's vars, or of the slots of a whole kind.
void start_world_vars(const Model& model, std::span<const uint32_t> vars, WorldState& state);
void start_slots(const Model& model, KindId kind, std::span<const uint32_t> slots,
                 WorldState& state);

}  // namespace droves::ref
