// `blocked`, `pace` and `radius`.
#pragma once

#include "host/scenario/compile/section.h"

namespace droves::loader {

/// The terrain's own `blocked` and `pace`, which kinds have unless they give theirs.
void compile_walls(const Section& terrain);

/// After the kind's slots and actions. Slows its moves, and keeps a random place off the walls.
void compile_walking(const Section& section, KindId id);

}  // namespace droves::loader
