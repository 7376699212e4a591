// Lowers statements. Each takes effect only where its scope is `used`.
#pragma once

#include <deque>

#include "kernels/lower/births.h"
#include "kernels/lower/claims.h"

namespace droves::kernels {

/// Where statements leave what does not take effect at once.
struct Pending {
  Pending(const Model& for_model, LoweredModel& into, std::deque<Spawner>& by_kind)
      : model(for_model), lowered(into), spawners(by_kind), claims(model, lowered) {}

  /// Makes a stage in which agents have run statements into one in which they act at once.
  void settle(Stage& stage);

  const Model& model;
  LoweredModel& lowered;
  std::deque<Spawner>& spawners;
  DeferredWrites writes;
  Claims claims;
  std::map<const Rule*, ClaimEntry> claim_entries;  ///< Of the rules that claim.
};

/// Returns where the agent is to die. The caller marks it, for only it knows when that is safe.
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
