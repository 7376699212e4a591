// Edits to a `WorldState` between ticks that need the scenario's expressions evaluated, such as
// spawning an agent. Every back end uses these. The caller holds a `FloatMode`.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <vector>

#include "model/state.h"

namespace droves::ref {

/// Looks up an agent that a partial state lacks, as `Engine::agent` does.
using Fetch = std::function<Population(KindId, uint64_t)>;

struct SpawnRequest {
  KindId kind = 0;
  uint32_t count = 0;
  std::map<uint32_t, double> slots = {};  ///< These replace the slots' start values.
  std::vector<uint8_t> dna = {};          ///< Empty for the kind's start.
  bool from_roster = false;
  std::map<uint32_t, Reference> links = {};
};

/// Adds newborns as `spawn` would, with birth rules but ignoring `limit`. In the middle of a day,
/// they also get the changes to their own values that the dawn rules would have made.
void spawn_agents(const Model& model, const SpawnRequest& request, WorldState& state,
                  const Fetch& fetch = {});

/// The kind's limit now, and the agents that a run would start with if it began now.
uint64_t limit_of(const Model& model, const WorldState& state, KindId kind);
SpawnRequest founders_of(const Model& model, const WorldState& state, KindId kind);
/// Gives a kind that has just been founded the links that its roster lists.
void link_founders(const Model& model, KindId kind, WorldState& state);

/// Evaluates an expression that reads no agent. Gives 0 if it is not finite.
float world_value(const Model& model, const WorldState& state, ExprId expr);
/// The same for an agent's expression that needs no sense or target.
double agent_value(const Model& model, const WorldState& state, KindId kind, size_t row,
                   ExprId expr, const Fetch& fetch = {});
/// Sets a slot in each of these rows to a finite value, as the agent's own statement would.
void set_slots(const Model& model, KindId kind, std::span<const size_t> rows, uint32_t slot,
               std::span<const double> values, WorldState& state, const Fetch& fetch = {});
/// The same for their positions, which are then moved off any blocked tile.
void set_positions(const Model& model, KindId kind, std::span<const size_t> rows,
                   std::span<const std::array<float, 2>> places, WorldState& state);
/// Sets a world var to a finite value, as a world rule would.
void set_world_var(const Model& model, uint32_t var, double value, WorldState& state);

/// Gives their start values to some of the world's vars.
void start_world_vars(const Model& model, std::span<const uint32_t> vars, WorldState& state);
/// These assign, in the order given, some of the world's vars or of the slots of a whole kind. The
/// formulas may read what a start value may.
void assign_world_vars(const Model& model, std::span<const Argument> values, WorldState& state);
void assign_slots(const Model& model, KindId kind, std::span<const Argument> values,
                  WorldState& state);
/// Works out the counts and sums of `from` links, as a commit does.
void recount_tallies(const Model& model, WorldState& state);

}  // namespace droves::ref
