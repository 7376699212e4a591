// Reading a value by name: of the world, or of one agent.
#pragma once

#include "host/scenario/compile/agents.h"

namespace droves::loader {

/// Which of a var's slots a name picks.
struct Element {
  uint32_t slot = 0;
  ExprId which = kNoExpr;  ///< If it is not known yet: a label, to be added to `slot`.
};

/// Reports brackets that a var with a `per` lacks, or that any other has.
std::optional<Element> element_of(const Lowering& lowering, const VarSymbol& var,
                                  const Syntax& name);
/// What `read` gives for the slot that the name picks. 0 if it turns out to pick none.
ExprId read_element(const Lowering& lowering, const VarSymbol& var, const Syntax& name,
                    const std::function<ExprId(uint32_t)>& read);
/// With no agent, the world's.
ExprId read_slot(Context& context, const std::optional<AgentRef>& owner, uint32_t slot);

/// Empty if the world has no such var.
std::optional<Term> read_world_var(const Lowering& lowering, const Syntax& name);
/// A var, gene, derived value, link or built-in value. Empty if its kind has none of this name.
std::optional<Term> read_value(const Lowering& lowering, const AgentRef& agent, const Syntax& name);
Words value_names(const KindSymbols& kind);
/// Whether it is one of those.
bool has_value(const KindSymbols& kind, std::string_view name);

/// `total(v)` and `room(v)`.
ExprId lower_var_function(const Lowering& lowering, const Syntax& call);

}  // namespace droves::loader
