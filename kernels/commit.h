#pragma once

#include "kernels/machine.h"

namespace droves::kernels {

/// Runs the death rules, adds the newborn, removes the dead, puts the kinds that changed back in
/// order, and then runs `tallies`: one of the plan's two.
void commit(Machine& machine, const Stage& tallies);
/// Only removes the dead and puts the kinds in order.
void sort_unsorted(Machine& machine);

}  // namespace droves::kernels
