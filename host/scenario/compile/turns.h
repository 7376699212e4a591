// Compiles levels of detail: a kind's `every`, and `dt`.
#pragma once

#include "host/scenario/compile/section.h"

namespace droves::loader {

void compile_every(const Section& kind, KindId id);

/// The ticks since an agent's last turn. It is the constant 1 if its kind has no `every`.
ExprId read_dt(Context& context, KindId kind, Subject subject);

/// Makes the steps and the wandering of one turn cover all the ticks that it has. The lints must
/// have seen the speeds as they were written.
void scale_steps_by_dt(Context& context);

}  // namespace droves::loader
