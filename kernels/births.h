// The host's part in births. The programs that it runs are in rules/nursery.cpp.
#pragma once

#include "kernels/machine.h"

namespace droves::kernels {

/// Appends to a kind's rows the children that its requests ask for, as far as its limit allows.
void bear(Machine& machine, KindId kind, uint32_t requests);

/// Makes sure that every statement can ask on every row before the next commit.
void make_room_for_requests(Machine& machine);

}  // namespace droves::kernels
