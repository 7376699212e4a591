// Warns of what is legal but probably not meant.
#pragma once

#include "host/scenario/compile/context.h"

namespace droves::loader {

/// Whether an event orders this action, which then needs no brain to choose it.
bool is_ordered(const Model& model, const Kind& kind, const Action& action);

/// The model must be whole, and free of faults.
void warn_of_suspects(const Context& context);

}  // namespace droves::loader
