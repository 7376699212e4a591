#pragma once

#include "cpu_ref/scope.h"

namespace droves::ref {

void run_statements(const Scope& scope, const Statements& statements);

/// Whether the rule would run now, any claim aside. A dead agent's do not.
bool is_due(const Scope& scope, const Rule& rule, Moment moment);
/// Runs the rules of one moment in order: those that are due, and those whose claims were granted.
void run_rules(const Scope& scope, const std::vector<Rule>& rules, Moment moment);

/// What a slot of the agent would hold if it were given this value.
float fitted(const Scope& scope, uint32_t slot, float value);

/// Applies what agents wrote to their targets and to the world during the phase.
void settle_writes(World& world);

}  // namespace droves::ref
