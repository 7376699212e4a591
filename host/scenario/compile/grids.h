// Kinds whose agents are the fixed cells of a grid.
#pragma once

#include <vector>

#include "host/scenario/compile/section.h"

namespace droves::loader {

/// Gives each grid its size, every kind a link to the cell under it, and cells links to those
/// around them. After the kinds' own links.
void declare_grids(Context& context);
/// The x and y of a cell's middle. `kind` is the grid's own table.
std::vector<Formula> place_cells(const Section& kind);
/// Adds the cells to the world's start, and reports what would move or number them.
void spawn_cells(const Section& kind);

/// `around(v)` and `around(v, 8)`.
ExprId lower_around(const Lowering& lowering, const Syntax& call);
/// Reports a kind that is a grid. `counter` is what its cells never do.
bool refuse_cells(const Lowering& lowering, size_t offset, KindId kind, std::string_view counter);

}  // namespace droves::loader
