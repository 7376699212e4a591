// Entries in the books. Each does nothing unless they are kept, and kept for this agent,
// or it is news that is watched for.
#pragma once

#include "cpu_ref/tick/scope.h"

namespace droves::ref {

/// Of this action, or of the last one chosen.
void record(const Scope& scope, ActionCounter counter, std::optional<uint32_t> action = {});
/// How Decide has left the agent, given the action that was running before it.
void record_decision(const Scope& scope, std::optional<uint32_t> earlier);
void record_death(const Scope& scope);
void record_birth(const Scope& scope);

}  // namespace droves::ref
