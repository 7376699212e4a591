// Running a log of commands again.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "host/sim/simulation.h"

namespace droves {

/// Tick 0 of the run that led to this origin, with an empty log. Messages name `file`.
InitialState first_initial_state(const InitialState& initial, const std::string& file);

/// Carries out the commands of `log` that are due on the simulation's tick, in the groups in which
/// they were given. The simulation's own log must be the beginning of `log`.
void catch_up(Simulation& simulation, std::span<const LoggedCommand> log);

/// Steps to this tick with every command up to it, its own included.
void run_log(Simulation& simulation, std::span<const LoggedCommand> log, uint32_t tick,
             const std::function<void()>& before_tick = {});

}  // namespace droves
