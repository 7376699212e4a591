// Applies commands (set a param, spawn, move, kill and so on) to a world between ticks: in place in
// a running engine where that is possible, and otherwise on a copy of the whole state.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "host/sim/initial_state.h"

namespace droves {

/// An engine with one world, and the settings that it runs with.
struct RunningWorld {
  const Model& model;
  Engine& engine;
  Setup& setup;
  Overrides& overrides;
  uint64_t memory_budget;
};

/// The state of an engine's one world, but with no agents. It borrows the engine's map, and so must
/// not be kept.
WorldState without_agents(const Model& model, const Setup& setup, Engine& engine);

/// Has the effect of `apply_commands`, its log aside, at a cost that a game can pay on every tick.
/// It takes settings that leave the world's size, day and ground alone, one command that adds or
/// changes agents or a var, or a kill. For anything else it returns false with nothing changed.
/// The caller holds a `FloatMode`.
bool apply_in_place(const RunningWorld& world, std::span<const Command> commands);

struct EditResult {
  InitialState initial;
  std::vector<std::string> resets = {};  ///< What a change of scenario could not keep, in words.
};

/// Applies the commands in order to a saved world, and logs them. Params that are set one after
/// another are checked together. Throws an InputError if one is refused.
EditResult apply_commands(InitialState initial, std::span<const Command> commands,
                          uint64_t memory_budget);

/// The work of a `ChangeScenario`, given what it loads to. It logs nothing. The caller holds a
/// `FloatMode`.
void change_scenario(EditResult& edited, Scenario next, const Overrides& overrides,
                     uint64_t memory_budget);

/// Appends commands that were applied together on this tick.
void log_commands(std::vector<LoggedCommand>& log, uint32_t tick,
                  std::span<const Command> commands);

}  // namespace droves
