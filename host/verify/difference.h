// Finds the first value in which the states, metrics, warnings or events of two back ends differ.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "model/engine.h"

namespace droves {

struct Difference {
  std::string kind;               ///< Empty for the world.
  std::optional<uint64_t> agent;  ///< Empty for a figure of the whole kind.
  std::string field;
  std::array<std::string, 2> values;
};

/// Bit for bit: the clock, the world's vars, then kind by kind the lowest id that differs.
std::optional<Difference> first_difference(const Model& model, const WorldState& a,
                                           const WorldState& b);

std::optional<Difference> first_difference(const Model& model,
                                           std::span<const std::optional<double>> a,
                                           std::span<const std::optional<double>> b);

std::optional<Difference> first_difference(const Model& model, std::span<const Warning> a,
                                           std::span<const Warning> b);

/// Of emitted events, in the order of `EventSort`.
std::optional<Difference> first_difference(const Model& model, std::span<const AgentEvent> a,
                                           std::span<const AgentEvent> b);

}  // namespace droves
