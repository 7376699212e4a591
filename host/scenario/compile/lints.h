// Warns of what is legal but probably not meant.
#pragma once

#include "host/scenario/compile/context.h"

namespace droves::loader {

/// The model must be whole, and free of faults.
void lint_scenario(const Context& context);

}  // namespace droves::loader
