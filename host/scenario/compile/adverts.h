// `relief`, a brain's `needs`, and the senses that find the best offer of each advert.
#pragma once

#include "host/scenario/compile/section.h"

namespace droves::loader {

/// Adds the action's `relief` to its finish and its considerations. `section` is its own table.
void add_relief(const Section& section, Action& action);
/// Reports the faults in a brain's `needs`, used or not. `kind` is the kind's own table.
void check_needs(const Section& kind);
/// Gives the senses of the adverts for this kind their filters and scores. After its brain.
void compile_advert_senses(const Section& kind);

}  // namespace droves::loader
