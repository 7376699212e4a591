// Name resolution: which agent or value a name in an expression stands for, through links, senses
// and derived values.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "host/scenario/compile/expressions.h"

namespace droves::loader {

struct AgentRef {
  KindId kind = 0;
  Subject subject = {};
};

/// One reference to an agent, with an entry for each kind that it can be and, through links to
/// traits, for each way to reach that kind. At most one leads to anybody. Empty after an error.
using AgentRefs = std::vector<AgentRef>;

/// Resolves these words to an agent; with no words, it is the scope's own. `offset` is where they
/// start.
AgentRefs agents_named(const Lowering& lowering, std::span<const Word> words, size_t offset);
/// The same, but it reports nothing.
AgentRefs agents_if_named(const Lowering& lowering, std::span<const Word> words);
/// The same for a count or a sum, which does not need the one agent that a sense finds.
AgentRefs agents_to_total(const Lowering& lowering, std::span<const Word> words);
/// The words of a name, the last one included.
std::vector<Word> words_of(const Syntax& name);

/// The ways in which these agents are of this kind.
Linked subjects_of(const AgentRefs& agents, KindId kind);

/// The index in the model of the first part of a kind's stored link, or of its link to a grid.
std::optional<uint32_t> link_named(const Context& context, KindId kind, std::string_view name);
/// Null unless the kind has a `from` link of this name.
const Value* from_link_named(const Context& context, KindId kind, std::string_view name);

ExprId agent_exists(Context& context, const AgentRefs& agents);
/// The value of `read` for whichever kind the agent is, or `otherwise` (by default 0) if there is
/// no agent. Each call of `read` is given the same random streams.
Term read_agents(const Lowering& lowering, const AgentRefs& agents,
                 const std::function<Term(const AgentRef&)>& read,
                 std::optional<ExprId> otherwise = {});
/// Copies the expression, with `subject` in place of `who`. Reports, at `offset`, a read that then
/// passes through too many links.
ExprId substitute_subject(const Lowering& lowering, size_t offset, ExprId expr, Who who,
                          Subject subject);
std::optional<Subject> joined(Subject first, Subject then);
std::string too_many_links();

Term lower_name(const Lowering& lowering, const Syntax& syntax);

/// Reports `what` if the scope has only params to offer.
bool require_running(const Lowering& lowering, size_t offset, std::string_view what);

// These report an argument that names no such thing.
std::optional<uint32_t> action_named(const Lowering& lowering, const Syntax& argument, KindId kind);
std::vector<KindId> kinds_named(const Lowering& lowering, const Syntax& argument);

/// With no agent, the world's.
ExprId read_slot(Context& context, const std::optional<AgentRef>& owner, uint32_t slot);

/// Empty if the world has no such var.
std::optional<Term> read_world_var(const Lowering& lowering, const Syntax& name);
/// A var, gene, derived value, link or built-in value. Empty if its kind has none of this name.
std::optional<Term> read_value(const Lowering& lowering, const AgentRef& agent, const Syntax& name);
Words value_names(const KindSymbols& kind);
/// Whether the name is among `value_names`.
bool has_value(const KindSymbols& kind, std::string_view name);

/// `total(v)` and `room(v)`.
ExprId lower_var_function(const Lowering& lowering, const Syntax& call);

/// Fills in the kind's `context.derived`: what each value needs, and whether it is in a cycle.
void analyse_derived(Context& context, KindId kind);

/// Checks all of a kind's derived values, read or not, and lists those that need only the agent.
std::vector<Derived> compile_derived(Context& context, KindId kind);

/// The index of the kind's derived value that this name reads, with no regard to its owners.
std::optional<uint32_t> derived_named(const KindSymbols& kind, const Syntax& name);
/// Reports a value that reads something which this scope lacks.
Term read_derived(const Lowering& lowering, const AgentRef& agent, uint32_t index,
                  const Syntax& name);

/// Lists every kind's stored links in the model, so that names can pass through them.
void declare_links(Context& context);
/// Compiles the links' limits, and checks the `from` links that nothing reads.
void compile_links(Context& context, KindId kind);

/// Empty unless this is an `==` or `!=` of agents. A sense beside a number is a number.
std::optional<ExprId> compare_agents(const Lowering& lowering, const Syntax& comparison);
/// The agent that the value names, of any kind, or no agent for `none`. Empty after an error.
std::optional<AgentRefs> agents_or_none(const Lowering& lowering, const Syntax& value);
/// The agent of this kind that the value names, or `none`. Empty after an error.
std::optional<Linked> linked_by(const Lowering& lowering, const Syntax& value, KindId of);
/// What each part of a kind's link holds once it is set to the value. Empty after an error.
std::vector<LinkArgument> link_set_to(const Lowering& lowering, const Syntax& value, KindId kind,
                                      uint32_t link);
/// The hidden link in which a kind keeps a target of this kind for `undo`. It is added on first
/// use.
uint32_t kept_target_link(Context& context, KindId kind, KindId of);

/// Sums a call's argument over the agents that a `from` link gathers. With no call, it counts them.
ExprId read_tally(const Lowering& lowering, const AgentRef& agent, const Word& link,
                  const Syntax* call);
/// `.last_x`, `.last_y` or `.remembered`. Empty unless it follows a sense, and is no value of what
/// that finds.
std::optional<ExprId> read_memory(const Lowering& lowering, const AgentRefs& agents,
                                  const Syntax& name);
/// `.count`, `.sum(e)` or `.mean(e)`. Empty unless it follows a sense or a `from` link.
std::optional<ExprId> lower_reduction(const Lowering& lowering, const Syntax& syntax);

}  // namespace droves::loader
