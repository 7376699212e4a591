// Brings a state that was saved under earlier rules into the shape that today's give it.
#pragma once

#include "model/state.h"

namespace droves {

/// Revision 1 gave a grid one more column or line, of cells with no area, if the world's size was a
/// multiple of the cell's only to within rounding. This drops those cells and renumbers the rest.
/// Links to them are cleared, and an action that aims at one aims at the cell beside it.
void drop_empty_cells(const Model& model, WorldState& state);

}  // namespace droves
