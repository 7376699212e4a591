// Treats a grid's var as a field: reads it at any point, and diffuses it.
#pragma once

#include <optional>
#include <vector>

#include "host/scenario/compile/expressions.h"

namespace droves::loader {

/// `GRID.NAME(x, y)`. Empty unless the call has that form.
std::optional<Term> lower_sample(const Lowering& lowering, const Syntax& call);

/// `diffuse(var, rate)`, as a block of statements that hold only the slot and the rate.
std::optional<Statement> lower_diffuse(const Lowering& lowering, const Syntax& call);
/// Replaces those statements with a rule that comes first in its phase. What a cell gives and what
/// its neighbour takes are then worked out from the same values, so that the total is kept.
void hoist_diffusion(Context& context, KindId grid, std::vector<Rule>& rules);

}  // namespace droves::loader
