// The statements that write a value: to oneself, to the target or to the world.
#pragma once

#include <optional>

#include "host/scenario/compile/expressions.h"

namespace droves::loader {

/// Empty if what it writes to is at fault.
std::optional<Statement> lower_assignment(const Reading& reading, const Syntax& subject,
                                          Assignment assignment, const Syntax& value);

/// Reports a name that is not one of the kind's slots, and says why it cannot be set.
std::optional<uint32_t> slot_to_set(const Reading& reading, KindId kind, const Word& name);

}  // namespace droves::loader
