// Changes to a state between ticks that need the scenario's expressions worked out. They are the
// same for every back end because the reference makes them. The caller holds a `FloatMode`.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <vector>

#include "model/state.h"

namespace droves::ref {

/// For a state that holds only some of its world's agents: finds another, as `Engine::agent` does.
using Fetch = std::function<Population(KindId, uint64_t)>;

struct SpawnRequest {
  KindId kind = 0;
  uint32_t count = 0;
  std::map<uint32_t, double> slots = {};  ///< In place of their start values.
  std::vector<uint8_t> dna = {};          ///< Empty for the kind's start.
  bool from_roster = false;
  std::map<uint32_t, Reference> links = {};
};

/// Adds newborns as `spawn` would, birth rules included, but with no regard to `limit`. In the
/// middle of a day they also get what the dawn rules that they missed would have done to their own
/// values.
void spawn_agents(const Model& model, const SpawnRequest& request, WorldState& state,
                  const Fetch& fetch = {});

/// How many of this kind there may be now, and those that a run that began now would start with.
uint64_t limit_of(const Model& model, const WorldState& state, KindId kind);
SpawnRequest founders_of(const Model& model, const WorldState& state, KindId kind);
/// Gives a kind that has just been founded the links that its roster lists.
void link_founders(const Model& model, KindId kind, WorldState& state);

/// An expression that reads no agent, so that the state needs none. 0 if it is not finite.
float world_value(const Model& model, const WorldState& state, ExprId expr);
/// One that needs no sense or target, likewise.
double agent_value(const Model& model, const WorldState& state, KindId kind, size_t row,
                   ExprId expr, const Fetch& fetch = {});
/// As the agent's own statement would, with a finite value.
void set_slot(const Model& model, KindId kind, size_t row, uint32_t slot, double value,
              WorldState& state, const Fetch& fetch = {});
/// Likewise for its place, which is then taken off any blocked tile.
void set_position(const Model& model, KindId kind, size_t row, float x, float y, WorldState& state);
/// As a world rule would, with a finite value.
void set_world_var(const Model& model, uint32_t var, double value, WorldState& state);

/// These give their start values to some of the world's vars, or of the slots of a whole kind.
void start_world_vars(const Model& model, std::span<const uint32_t> vars, WorldState& state);
void start_slots(const Model& model, KindId kind, std::span<const uint32_t> slots,
                 WorldState& state);

}  // namespace droves::ref
