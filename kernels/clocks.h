// Each world has its own clock, and `end_day` lets their days drift apart.
#pragma once

#include "kernels/machine.h"

namespace droves::kernels {

using Due = std::vector<uint8_t>;  ///< By world.

/// The worlds that are on the first, or the last, tick of a day.
Due first_ticks(const Machine& machine);
Due last_ticks(Machine& machine);

/// Tells the programs which worlds a dawn or dusk is for. False if it is for none.
bool announce(Machine& machine, const Due& due);

/// Has the programs work out which worlds an event is due in. False if it is due in none.
bool fires(Machine& machine, size_t event);

void advance_clocks(Machine& machine, const Due& last);

}  // namespace droves::kernels
