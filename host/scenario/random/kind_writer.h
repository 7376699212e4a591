// Writes one kind of a random scenario.
#pragma once

#include "host/scenario/random/cast.h"

namespace droves::generator {

/// `world` has what can be read with no agent.
void write_kind(Script& script, const Grammar& world, const Role& role, const Cast& cast);

}  // namespace droves::generator
