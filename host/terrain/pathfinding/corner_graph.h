// The subgoal graph for pathfinding: a map's corners, joined so that the cheapest path between any
// two follows the edges. Its hub labels give each corner a few hubs, such that any two corners
// share one on a cheapest path between them.
#pragma once

#include "host/terrain/pathfinding/occupancy_grid.h"

#include <optional>

namespace droves::pathfinding {

struct Edge {
  uint32_t corner = 0;
  uint32_t cost = 0;
};

struct CornerGraph {
  std::vector<uint32_t> tiles;    ///< By corner, ascending.
  std::vector<uint32_t> offsets;  ///< Where each corner's edges begin, and lastly where they end.
  std::vector<Edge> edges;

  std::span<const Edge> edges_of(uint32_t corner) const {
    return std::span(edges).subspan(offsets[corner], offsets[corner + 1] - offsets[corner]);
  }
};

CornerGraph build_corner_graph(const OccupancyGrid& grid);

struct HubEntry {
  uint32_t hub = 0;
  uint32_t cost = 0;
};

using HubLabels = std::vector<std::vector<HubEntry>>;  ///< By corner, each cheapest first.

/// Empty if the labels would have more than `most_entries` in all.
std::optional<HubLabels> build_hub_labels(const CornerGraph& corners, uint64_t most_entries);

}  // namespace droves::pathfinding
