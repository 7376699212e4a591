// All that a run takes from outside its scenario. With the scenario, this decides the run.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "host/scenario/scenario.h"

namespace droves {

struct SetParam {
  std::string name;
  float value = 0;
  bool operator==(const SetParam&) const = default;
};

struct Reseed {
  uint64_t seed = 0;
  bool operator==(const Reseed&) const = default;
};

/// A change from outside to a world that is already running.
using Command = std::variant<SetParam, Reseed>;

struct LoggedCommand {
  uint32_t tick = 0;  ///< It took effect as this tick began.
  Command command;
  bool operator==(const LoggedCommand&) const = default;
};

struct Inputs {
  uint64_t seed = 1;  ///< At tick 0, as are the overrides.
  Overrides overrides = {};
  std::vector<LoggedCommand> log = {};  ///< Oldest first.
  bool operator==(const Inputs&) const = default;
};

/// The setup that holds once every command in the log has taken effect.
Setup current_setup(const Model& model, const Inputs& inputs);

/// Carries out the commands together on a state taken between ticks, and logs them. If the world
/// shrinks, its edges bring the agents back inside. After an InputError nothing has changed.
void apply_commands(const Model& model, std::span<const Command> commands, Inputs& inputs,
                    WorldState& state);

/// For `std::visit`: one lambda for each alternative, so that a new one cannot be forgotten.
template <class... Cases>
struct Match : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Match(Cases...) -> Match<Cases...>;

}  // namespace droves
