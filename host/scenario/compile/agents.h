// Naming an agent: oneself, `other`, `target` or what a sense found, and on from there by links.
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

/// One agent, once for each kind that it can be. Empty after a fault.
using AgentRefs = std::vector<AgentRef>;

/// Whom these words stand for; with none, the scope's own agent. `offset` is where they start.
AgentRefs agents_named(const Lowering& lowering, std::span<const Word> words, size_t offset);
/// The same, but it reports nothing.
AgentRefs agents_if_named(const Lowering& lowering, std::span<const Word> words);
/// The words of a name, the last one included.
std::vector<Word> words_of(const Syntax& name);

/// The place among the model's links of a kind's stored link, or of its link to a grid.
std::optional<uint32_t> link_named(const Context& context, KindId kind, std::string_view name);
/// Null unless the kind has a `from` link of this name.
const Value* from_link_named(const Context& context, KindId kind, std::string_view name);

ExprId agent_exists(Context& context, const AgentRefs& agents);
/// What `read` gives for whichever it is, or `otherwise` (by default 0) for nobody. Each call is
/// given the same draws.
Term read_agents(const Lowering& lowering, const AgentRefs& agents,
                 const std::function<Term(const AgentRef&)>& read,
                 std::optional<ExprId> otherwise = {});
/// The expression with all that it reads of `who` read of this subject instead. Reports, at
/// `offset`, one that then passes through too many links.
ExprId substitute_subject(const Lowering& lowering, size_t offset, ExprId expr, Who who,
                          Subject subject);
std::optional<Subject> joined(Subject first, Subject then);
std::string too_many_links();

}  // namespace droves::loader
