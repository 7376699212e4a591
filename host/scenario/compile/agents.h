// Reading an agent: oneself, `other`, `target` or what a sense found.
#pragma once

#include <optional>

#include "host/scenario/compile/expressions.h"

namespace droves::loader {

struct Agent {
  KindId kind = 0;
  Subject subject = {};
};

/// The agent that the word before a dot stands for; with no word, the scope's own.
/// Reports a word that stands for nobody here. `offset` is where the whole name starts.
std::optional<Agent> agent_named(const Reading& reading, std::string_view word, size_t offset);

/// A var, gene, derived value or built-in value. Empty if its kind has none of this name.
std::optional<ExprId> read_value(const Reading& reading, const Agent& agent, const Word& name);
Words value_names(const KindOutline& kind);

/// A read through a sense is 0 when nobody was found. Any other is left as it is.
ExprId guard_find(Context& context, const Agent& agent, ExprId read);

}  // namespace droves::loader
