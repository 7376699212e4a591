// Lowers statements and rules. Each takes effect only where its scope is `used`. A new statement
// needs a case in `lower_statement`.
#pragma once

#include "kernels/lower/births.h"
#include "kernels/lower/claims.h"

namespace droves::kernels {

/// Collects the effects that are deferred: births, writes to others, and claims.
struct Pending {
  Pending(LoweredModel& into, Spawners& by_kind)
      : lowered(into), spawners(by_kind), claims(lowered) {}

  /// Adds the steps that make the agents of a stage act at once, and that apply their writes.
  void settle(Stage& stage);

  LoweredModel& lowered;
  Spawners& spawners;
  DeferredWrites writes;
  Claims claims;
  std::map<const Rule*, ClaimEntry> claim_entries;  ///< Of the rules that claim.
};

/// Returns where the agent is to die. The caller marks it, since only it knows when that is safe.
Value lower_statements(const Scope& scope, const Statements& statements, Pending& pending);
Value lower_statement(const Scope& scope, const Statement& statement, Pending& pending);

/// Whether a rule's turn has come, by `every`.
Value is_due(const Scope& scope, const Rule& rule);

/// The scope, used only where the rule would run, any claim aside.
Scope rule_scope(const Scope& scope, const Rule& rule);
/// Lowers an agent's rules of one moment, whose claims have been settled.
void lower_rules(const Scope& scope, Moment moment, Pending& pending);

/// Marks the agent at `ref`, unless that is 0, as dead. Any number of agents may do so at once.
void mark_dead(Builder& code, KindId kind, Value ref);

}  // namespace droves::kernels
