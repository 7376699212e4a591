// The statements that write a value or a link: to oneself, to another agent or to the world.
#pragma once

#include "host/scenario/compile/agents.h"

namespace droves::loader {

/// For a subject such as `bag[each]`, the list whose labels `each` stands for in turn.
ListId iterated_list(const Lowering& lowering, const Syntax& subject);

/// One statement for each kind that it may write to. None if what it writes to is at fault.
Statements lower_assignment(const Lowering& lowering, const Syntax& subject, Assignment assignment,
                            const Syntax& value);

/// The `KEY = e` arguments of `spawn` or `breed`.
void lower_arguments(const Lowering& caller, std::span<const Syntax> args, Statement& statement);

}  // namespace droves::loader
