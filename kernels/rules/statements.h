// Lowers statements. Each takes effect only where its scope is `used`.
#pragma once

#include <deque>

#include "kernels/rules/claims.h"
#include "kernels/rules/nursery.h"

namespace droves::kernels {

/// Where statements leave what does not take effect at once.
struct Pending {
  std::deque<Nursery>& nurseries;  ///< By kind.
  Mail mail = {};
  std::map<const Rule*, Receipt> receipts = {};  ///< Of the rules that claim.
};

/// Returns where the agent is to die. The caller marks it, for only it knows when that is safe.
Value lower_statements(const Scope& scope, const Statements& statements, Pending& pending);
Value lower_statement(const Scope& scope, const Statement& statement, Pending& pending);

/// Whether a rule's turn has come, by `every`.
Value is_due(const Scope& scope, const Rule& rule);

/// The scope, used only where the agent lives and the rule would run, any claim aside.
Scope rule_scope(const Scope& scope, const Rule& rule);
/// Lowers an agent's rules of one moment, whose claims have been settled.
void lower_rules(const Scope& scope, Moment moment, Pending& pending);

/// Marks the agent at `ref`, unless that is 0, as dead. Any number of agents may do so at once.
void mark_dead(Builder& code, KindId kind, Value ref);

}  // namespace droves::kernels
