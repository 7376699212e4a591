// Kinds are compiled in two passes, because one kind's expressions read another's values.
#pragma once

#include "host/scenario/compile/context.h"

namespace droves::loader {

/// Settles what a reader must know of each kind: its DNA's length, its derived values and its
/// links.
void declare_kinds(Context& context);

/// Also adds the kind's `start` agents to the world's start.
void compile_kind(Context& context, KindId id);

}  // namespace droves::loader
