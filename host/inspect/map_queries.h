// A game's questions about a running world's map: paths, rays, walls, and steps along them. The
// caller holds a `FloatMode`.
#pragma once

#include <optional>
#include <vector>

#include "host/sim/simulation.h"
#include "model/pathfinding/route.h"

namespace droves {

/// The map as one agent has it, or as the terrain gives it. It is valid until the world changes.
class MapView {
 public:
  using Vec = pathfinding::Vec;

  /// For a point with no radius.
  explicit MapView(const Simulation& simulation);
  /// An agent that never walks, as a player's may not, has the terrain's walls and its own radius.
  /// Throws a NoSuchAgent.
  MapView(const Simulation& simulation, KindId kind, uint64_t id);

  bool is_blocked(Vec position) const;
  /// 1 or 0 for each tile, row by row.
  std::vector<uint8_t> blocked_tiles() const;
  /// The bends, with both ends. Empty if there is no path. `pool` is scratch, kept between calls.
  std::vector<Vec> find_path(Vec from, Vec to, std::vector<uint32_t>& pool) const;
  /// Where the line first meets an opaque tile other than the one that it starts in.
  std::optional<Vec> cast_ray(Vec from, Vec to) const;
  /// Where the agent ends up if it moves by so much, and slides its body along any walls.
  Vec slide(Vec by) const;

 private:
  pathfinding::NavGrid grid() const;
  Vec confined(Vec position) const;
  float room_along(Vec from, bool is_down, float by) const;

  const Simulation& simulation_;
  pathfinding::Maps maps_;
  Vec position_;
  float radius_ = 0;
};

/// The input that builds or removes a wall at a position, by setting `TerrainSource::wall_var`.
/// Throws an InputError if there is no such var.
SetValue wall_input(const Model& model, const Setup& setup, pathfinding::Vec position,
                    bool is_blocked);

}  // namespace droves
