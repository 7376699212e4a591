// Migrates the vars and genes of one kind, or the world's vars, to another version of a scenario.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/state.h"

namespace droves {

/// `state` holds what `to` has in common with `before`, which are the owner's slots in `from`. This
/// renumbers labels, gives new slots their values, and adds to `resets` what is gone or new. With
/// no kind, the owner is the world. Returns whether the labels of a gene have changed.
bool migrate_slots(const Model& from, const std::vector<Slot>& before, const Model& to,
                   std::optional<KindId> kind, WorldState& state, std::vector<std::string>& resets);

}  // namespace droves
