// What a name means where it stands. A scenario's own names come before the built-in ones.
#pragma once

#include "host/scenario/compile/expressions.h"

namespace droves::loader {

Term lower_name(const Lowering& lowering, const Syntax& syntax);

/// Reports `what` if the scope has only params to offer.
bool require_running(const Lowering& lowering, size_t offset, std::string_view what);

// These report an argument that names no such thing.
std::optional<uint32_t> action_named(const Lowering& lowering, const Syntax& argument, KindId kind);
std::vector<KindId> kinds_named(const Lowering& lowering, const Syntax& argument);

}  // namespace droves::loader
