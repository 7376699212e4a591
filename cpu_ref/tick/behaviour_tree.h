// The tree brain.
#pragma once

#include <vector>

#include "cpu_ref/tick/scope.h"
#include "cpu_ref/trace.h"

namespace droves::ref {

/// The nodes from the root down to where the agent has got.
std::vector<uint32_t> path_of(const Scope& scope);

Verdict think_by_tree(const Scope& scope);
/// Moves on from the action that has just finished. It does nothing for another type of brain.
void advance_tree(const Scope& scope);

}  // namespace droves::ref
