// Writes one kind of a random scenario.
#pragma once

#include "host/verify/random/cast.h"

namespace droves::grammar {

/// `world` has what can be read with no agent.
void write_kind(Script& script, const Grammar& world, const Role& role, const Cast& cast);

}  // namespace droves::grammar
