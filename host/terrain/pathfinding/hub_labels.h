// For each corner, a few hubs, such that any two share one on a cheapest path between them.
#pragma once

#include <optional>

#include "host/terrain/pathfinding/corners.h"

namespace droves::pathfinding {

struct HubEntry {
  uint32_t hub = 0;
  uint32_t cost = 0;
};

using HubLabels = std::vector<std::vector<HubEntry>>;  ///< By corner, each cheapest first.

/// Empty if the labels would have more than `most_entries` in all.
std::optional<HubLabels> build_hub_labels(const CornerGraph& corners, uint64_t most_entries);

}  // namespace droves::pathfinding
