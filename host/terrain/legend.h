// Reads biomes from a painted map, whose edges may be anti-aliased or blurred.
#pragma once

#include <utility>
#include <vector>

#include "host/terrain/grid.h"

namespace droves::terrain {

using Legend = std::vector<std::pair<Biome, Rgb>>;

/// Gives each painted tile the biome whose colour is nearest to its own. A tile whose colour is a
/// blend of the paint round it gets the biome with the largest share in that blend instead.
void apply_legend(const Legend& legend, const Mask& painted, Terrain& terrain);

}  // namespace droves::terrain
