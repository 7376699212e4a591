// The rules of a kind or of the world.
#pragma once

#include "host/scenario/compile/context.h"

namespace droves::loader {

/// Those under `rules` in the owner's table. With no `kind`, the owner is the world.
std::vector<Rule> compile_rules(Context& context, const Table& owner, std::optional<KindId> kind);

}  // namespace droves::loader
