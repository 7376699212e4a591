// What `explain` prints, for people or as JSON.
#pragma once

#include <span>
#include <string>

#include "host/inspect/explain.h"

namespace droves {

std::string agent_text(const AgentId& agent);
/// The first few, and how many more there are of `count`.
std::string agents_text(std::span<const AgentId> agents, uint64_t count);
std::string place_text(float x, float y);

std::string explanation_text(const Explanation& explanation);
std::string explanation_json(const Explanation& explanation);

}  // namespace droves
