// Genes and vars: their values at birth, their bounds, and bags.
#pragma once

#include <vector>

#include "host/scenario/compile/section.h"

namespace droves::loader {

/// The table of a kind or, with none, of the world, in the scope of start values and bounds.
Section birth_section(Context& context, std::optional<KindId> owner);

Slot unbounded_slot(Context& context, std::string name, Slot::Role role, Formula start);
/// Appends the slots of the owner's genes and vars, and adds its bags to the model.
void compile_vars(Context& context, std::optional<KindId> owner, std::vector<Slot>& slots);
/// The most that a slot of this var can hold now, read on its owner. Any kind may ask at any time.
ExprId max_of(Context& context, std::optional<KindId> owner, const VarSymbol& var, uint32_t slot);

}  // namespace droves::loader
