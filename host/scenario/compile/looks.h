// Compiles a kind's `look`: its shape, size and colour, and its icons or images.
#pragma once

#include "host/scenario/compile/section.h"

namespace droves::loader {

Look compile_look(const Section& kind, KindId id);

}  // namespace droves::loader
