// Says when an action that was refused its claim, or its seat, is worth choosing again.
#pragma once

#include "host/scenario/compile/context.h"

namespace droves::loader {

/// Fills in each action's `fits`, and has adverts and sequences heed it, in a model with no faults.
void write_refusal_tests(Context& context);

}  // namespace droves::loader
