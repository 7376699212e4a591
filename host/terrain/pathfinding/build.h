// Precomputes the pathfinding table that model/pathfinding/nav_grid.h reads.
#pragma once

#include <span>

#include "model/errors.h"
#include "model/terrain.h"

namespace droves::pathfinding {

// Limits for one table. A map that needs more is refused.
inline constexpr uint32_t kMostCorners = 500'000;
inline constexpr uint32_t kMostHubEntries = 16'000'000;

/// `blocked` has a byte for each tile, row by row. Throws an InputError, at `where`, if no tile is
/// free or the walls are too intricate.
Table build_nav_grid(uint32_t columns, uint32_t rows, bool wraps, std::span<const uint8_t> blocked,
                     const Location& where);

}  // namespace droves::pathfinding
