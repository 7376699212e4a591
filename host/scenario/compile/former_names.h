// Reads `was`, the earlier names by which an update finds what has been renamed.
#pragma once

#include <vector>

#include "host/scenario/compile/context.h"

namespace droves::loader {

/// The names under the table's `was`.
FormerNames former_names(const Table& table, Diagnostics& diagnostics);

/// Fills in the `was` of all but labels. Call it once every kind is compiled without an error.
void compile_former_names(Context& context);

}  // namespace droves::loader
