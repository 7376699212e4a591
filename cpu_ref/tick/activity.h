// Entries in the books. Each does nothing unless they are kept, and kept for this agent,
// or it is news that is watched for.
#pragma once

#include "cpu_ref/tick/scope.h"

namespace droves::ref {

/// Of this action, or of the last one chosen.
void note(const Scope& scope, ActionCounter counter, std::optional<uint32_t> action = {});
/// How Decide has left the agent, given the action that was running before it.
void note_decision(const Scope& scope, std::optional<uint32_t> earlier);
void note_death(const Scope& scope);
void note_birth(const Scope& scope);

}  // namespace droves::ref
