// Calls in an expression: curves, pure functions, draws, noise, `doing`, `dna` and aggregates.
#pragma once

#include <limits>

#include "host/scenario/compile/expressions.h"

namespace droves::loader {

Term lower_call(const Lowering& lowering, const Syntax& call, ListId expected);

Words function_names(const SymbolTable& symbols);

inline constexpr size_t kAnyNumber = std::numeric_limits<size_t>::max();

/// Reports a call with too few or too many arguments.
bool check_arity(const Lowering& lowering, const Syntax& call, size_t least, size_t most);

/// Reports a kind with no DNA, and constant letters that are not in it.
bool check_letters(const Lowering& lowering, size_t offset, KindId kind, ExprId first,
                   ExprId count);

}  // namespace droves::loader
