// Reads LDtk's entities, and the fields of entities and levels.
#pragma once

#include "host/scenario/editors/tree.h"

namespace droves::editors {

/// The grid of a layer, in whose cells a field of the type Point is given.
struct LdtkGrid {
  Point offset = {};
  double size = 1;
};

/// A point gives the keys NAME_x and NAME_y, and an array gives NAME_0, NAME_1 and so on.
void add_fields(Metadata& metadata, const Node& owner, LdtkGrid grid, MemoryBudget& budget);
Object read_entity(const Node& entity, LdtkGrid grid, MemoryBudget& budget);

}  // namespace droves::editors
