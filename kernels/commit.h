#pragma once

#include "kernels/machine.h"

namespace droves::kernels {

/// Adds the newborn, removes the dead, and puts the kinds that changed back in order.
void commit(Machine& machine);

/// The last two alone.
void sort_unsorted(Machine& machine);

}  // namespace droves::kernels
