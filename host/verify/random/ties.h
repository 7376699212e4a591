// The parts of a random scenario that stand outside its kinds' own tables.
#pragma once

#include "host/verify/random/cast.h"

namespace droves::grammar {

/// The trait, the grid and the events. `world` has what can be read with no agent.
void write_shared_tables(ScenarioWriter& writer, const Grammar& world, const KindSpecs& kinds);
/// The files that kinds with a roster name, to end the text with.
std::string attach_rosters(Rng& rng, const KindSpecs& kinds);

}  // namespace droves::grammar
