// Warnings about brains, seats and claims that are legal, but probably not what was meant.
#pragma once

#include "host/scenario/compile/context.h"

namespace droves::loader {

/// For a model with no faults.
void lint_brains(const Context& context);

}  // namespace droves::loader
