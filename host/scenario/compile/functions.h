// A scenario's own functions, which are inlined wherever they are called.
#pragma once

#include <optional>

#include "host/scenario/compile/expressions.h"

namespace droves::loader {

/// Parses each function into `context.functions`.
void declare_functions(Context& context);
/// Makes a function usable. Call it after those that it calls, and only if it is in no cycle.
void finish_function(Context& context, uint32_t index);

/// The index of the scenario's function that this part of an expression calls, if it does.
std::optional<uint32_t> function_called(const SymbolTable& symbols, const Syntax& part);
Term lower_own_function(const Lowering& lowering, const Syntax& call, uint32_t index,
                        ListId expected);

/// Whether the word names an argument of the function that is being inlined.
bool is_argument(const Scope& scope, std::string_view word);
/// The name must be such a word, and may have brackets.
Term read_argument(const Lowering& lowering, const Syntax& name);

}  // namespace droves::loader
