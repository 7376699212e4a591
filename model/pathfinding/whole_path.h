// Traces a walker's whole path on the host, for a game to follow or the viewer to show.
#pragma once

#include <vector>

#include "model/pathfinding/walk.h"

namespace droves::pathfinding {

/// The words of a `SearchPool` for one thread, on a map of so many tiles.
std::vector<uint32_t> make_search_pool(uint32_t columns, uint32_t rows);
/// The shape of a pool for such a map, whatever the width of its walkers.
SearchPool::Shape search_pool_shape(uint32_t columns, uint32_t rows, uint32_t small,
                                    uint32_t large);

/// The bends from a position to a goal, or to the bank nearest to it that is within `reach`, with
/// both ends. Empty if there is no path. On a torus they run on past the edges. It begins with what
/// is left of `route`.
std::vector<Vec> whole_path(const Maps& maps, Vec from, Vec goal, float reach, float radius,
                            Route route = {});

}  // namespace droves::pathfinding
