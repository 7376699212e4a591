// A kind's `nodes`, written out as a tree from its brain's `root`.
#pragma once

#include "host/scenario/compile/section.h"

namespace droves::loader {

/// `kind` is the kind's own table, in the scope of its brain. Every node is checked, used or not.
void compile_tree(const Section& kind, Brain& brain);

}  // namespace droves::loader
