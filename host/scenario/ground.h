// Makes a world's terrain, and the tables that its engine reads.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "host/world/generator.h"
#include "model/state.h"

namespace droves {

/// The `[terrain]` table, with every number worked out.
struct TerrainSource {
  Location location;
  world::Recipe recipe;  ///< Of a designer's map, only `extent`, `players` and `rings` count.
  std::shared_ptr<const Terrain> drawn;  ///< A designer's map.
  std::optional<uint64_t> seed;          ///< In place of the run's.
  float width = 0;                       ///< Of the world.
  float height = 0;
  std::optional<uint32_t> walls;  ///< The table of its own `blocked`, for pictures.
                                  /// The params that went into all this, and their values then.
  std::vector<std::pair<uint32_t, float>> params;

  uint64_t seed_for(uint64_t first_seed) const { return seed.value_or(first_seed); }
};

/// The generator's work for a run that began with this seed. Each thread keeps its last.
std::shared_ptr<const world::Generated> generated_map(const Model& model, uint64_t first_seed);

/// Null unless the model has terrain. Throws an InputError if a kind has nowhere to be placed.
std::shared_ptr<const Ground> lay_ground(const Model& model, const Setup& setup,
                                         uint64_t first_seed);

/// Whether `next` can go on with the ground of `earlier`, a setup of the same run.
bool keeps_ground(const Model& model, const Setup& earlier, const Setup& next);

/// Whether an expression reads only params, the ground, `noise`, `x` and `y`.
bool is_fixed_for_tile(const ExprPool& exprs, ExprId expr);

/// Its value in the middle of every tile. `ground` must have the tables that it reads.
std::vector<float> over_tiles(const Model& model, const Setup& setup, const Ground& ground,
                              ExprId expr);

}  // namespace droves
