// What a name means where it stands. A scenario's own names come before the built-in ones.
#pragma once

#include "host/scenario/compile/expressions.h"

namespace droves::loader {

ExprId lower_name(const Reading& reading, const Syntax& syntax);

/// Reports `what` if the scope has only params to offer.
bool require_running(const Reading& reading, size_t offset, std::string_view what);

/// Reports an argument that does not name one of the table's entries, each of which is a `what`.
std::optional<uint32_t> entry_named(const Reading& reading, const Syntax& argument,
                                    const Table& table, std::string_view what);

}  // namespace droves::loader
