// Commands on a running engine, at a cost that a game can pay on every tick.
#pragma once

#include <cstdint>
#include <span>

#include "host/save/inputs.h"
#include "model/engine.h"

namespace droves {

/// One world between ticks.
struct Running {
  const Model& model;
  Engine& engine;
  Setup& setup;
  Overrides& overrides;
  uint64_t memory_budget;
};

/// Has the effect of `apply_commands`, its log aside, or returns false with nothing changed. It
/// takes settings that leave the world's size, day and ground alone, or one command for one agent
/// or var, or a kill. The caller holds a `FloatMode`.
bool apply_in_place(const Running& world, std::span<const Command> commands);

/// Throws an InputError, with nothing changed, unless they are all alive.
void kill_in(const Model& model, Engine& engine, const Kill& command);

}  // namespace droves
