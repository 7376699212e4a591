// The `[events]` table.
#pragma once

#include "host/scenario/compile/context.h"

namespace droves::loader {

/// Also adds to the world a var for each, which is 1 once it has fired.
void compile_events(Context& context);

}  // namespace droves::loader
