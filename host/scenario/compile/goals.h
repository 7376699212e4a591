// What a planner works with: a kind's `goals`, and its actions' `needs`, `gives` and `cost`.
#pragma once

#include <span>

#include "host/scenario/compile/section.h"

namespace droves::loader {

/// `kind` is the kind's own table, in the scope of its brain. `actions` are each in their own.
void compile_goals(const Section& kind, std::span<const Section> actions, Brain& brain);

}  // namespace droves::loader
