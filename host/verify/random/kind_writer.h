// Writes one kind of a random scenario.
#pragma once

#include "host/verify/random/cast.h"

namespace droves::grammar {

/// `world` has what can be read with no agent.
void write_kind(ScenarioWriter& writer, const Grammar& world, const KindSpec& spec,
                const KindSpecs& kinds);

}  // namespace droves::grammar
