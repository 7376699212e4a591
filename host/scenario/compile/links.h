// Links: declaring them, comparing and setting them, and sums over several agents.
#pragma once

#include "host/scenario/compile/agents.h"

namespace droves::loader {

/// Lists every kind's stored links in the model, so that names can pass through them.
void declare_links(Context& context);
/// Their limits, and the faults in `from` links that nothing reads.
void compile_links(Context& context, KindId kind);

/// Empty unless this is an `==` or `!=` of agents. A sense beside a number is a number.
std::optional<ExprId> compare_agents(const Lowering& lowering, const Syntax& comparison);
/// The agent of this kind that the value names, or `none`. Empty after a fault.
std::optional<Linked> linked_by(const Lowering& lowering, const Syntax& value, KindId of);

/// How many point at the agent by its `from` link.
ExprId count_linked(const Lowering& lowering, const AgentRef& agent, const Word& link);
/// `.count`, `.sum(e)` or `.mean(e)`. Empty unless it follows a sense or a `from` link.
std::optional<ExprId> lower_reduction(const Lowering& lowering, const Syntax& syntax);

}  // namespace droves::loader
