// The `[expect]` table.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "host/scenario/compile/expressions.h"
#include "host/scenario/expectation.h"

namespace droves::loader {

/// Appends to the model's metrics.
std::vector<Expectation> compile_expectations(Context& context);

/// A kind's count or a metric, as a condition reads it.
std::optional<ExprId> read_column(Context& context, std::string_view name);

/// Turns a term that only an engine can work out into a column of its own, and reads that.
ExprId through_column(const Lowering& lowering, const Syntax& syntax, ExprId term);

}  // namespace droves::loader
