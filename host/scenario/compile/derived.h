// Derived values, which are written out wherever they are read.
#pragma once

#include "host/scenario/compile/agents.h"

namespace droves::loader {

/// Fills in the kind's `context.derived`: what each value needs, and whether it is in a cycle.
void analyse_derived(Context& context, KindId kind);

/// Checks all of a kind's derived values, read or not, and lists those that need only the agent.
std::vector<Derived> compile_derived(Context& context, KindId kind);

/// Reports, at `offset`, a value that needs something which is not to be had there.
Term read_derived(const Lowering& lowering, const AgentRef& agent, uint32_t index, size_t offset);

}  // namespace droves::loader
