// Runs statements and rules. A new statement needs a case in `run_statement`.
#pragma once

#include <functional>

#include "cpu_ref/tick/scope.h"

namespace droves::ref {

void run_statements(const Scope& scope, const Statements& statements);

/// Whether the rule would run now, any claim aside. The dead run only death rules.
bool is_due(const Scope& scope, const Rule& rule, Moment moment);
/// Runs one moment's rules in order. A rule without a claim runs if it is due, and one with a claim
/// runs if `apply_grant` returns true for its index.
void run_rules(const Scope& scope, const std::vector<Rule>& rules, Moment moment,
               const std::function<bool(size_t)>& apply_grant = {});
/// The var that a statement writes. Empty if its `which` picks none.
std::optional<uint32_t> slot_of(const Scope& scope, const Statement& statement);

/// The nearest that a number of this type can hold.
DoubleFloat rounded_for(const NumberType& type, double value);
/// What a slot of the agent would hold if it were given this value.
DoubleFloat fitted(const Scope& scope, uint32_t slot, DoubleFloat value);
/// Likewise for one of the world's vars.
double fitted_world_var(const Scope& scope, uint32_t index, double value);

/// Ends a phase: applies what agents wrote to each other and to the world.
void settle_writes(World& world);

}  // namespace droves::ref
