// Makes and caches a world's terrain, and the lookup tables of tiles that its engine reads.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "host/terrain/generator.h"
#include "model/state.h"

namespace droves {

/// What `ground.NAME` reads on some maps only: a road's shape, or a value that symbols give.
struct CustomLayer {
  enum class Type : uint8_t {
    Tile,    ///< A value for each tile.
    Road,    ///< One for each even step along the road.
    Number,  ///< Just one.
  };

  std::string name;
  Type type = Type::Tile;
  std::vector<float> values;
};

/// The `[terrain]` table, with every number worked out.
struct TerrainSource {
  Location location;
  terrain::Recipe recipe;  ///< Of a designer's map, only `extent`, `players` and `rings` count.
  std::shared_ptr<const Terrain> drawn;  ///< A designer's map.
  std::optional<uint64_t> seed;          ///< In place of the run's.
  float width = 0;                       ///< Of the world.
  float height = 0;
  /// The table of its own `blocked`, for pictures.
  std::optional<uint32_t> walls;
  /// Its own navigation table, for a game's questions. Empty if it has no walls and no pace.
  std::optional<uint32_t> nav;
  /// A grid and a slot: the first cell's var that is a whole term of an `or` in its `blocked`.
  std::optional<std::pair<KindId, uint32_t>> wall_var;
  /// The params that went into all this, and their values then.
  std::vector<std::pair<uint32_t, double>> params;
  /// As layers, these are numbered on from the last `Layer`.
  std::vector<CustomLayer> custom_layers;
  float road_length = 0;  ///< 0 without a road, as is `road_width`.
  float road_width = 0;

  uint64_t seed_for(uint64_t first_seed) const { return seed.value_or(first_seed); }
};

/// The last map and tables that were made, which are likely to be needed again. Each thread has
/// one, unless a `ScopedGroundCache` replaces it.
struct GroundCache {
  std::shared_ptr<const TerrainSource> source;
  uint64_t seed = 0;
  std::shared_ptr<const terrain::Generated> map;
  std::shared_ptr<const Ground> ground;
  std::vector<std::vector<uint64_t>> table_inputs;

  // The last terrain that was loaded, and all that it was compiled from.
  std::shared_ptr<const TerrainSource> loaded;
  std::string loaded_text;
  std::map<std::string, double> loaded_overrides;
};

/// Makes this thread use the given cache for as long as this object lives.
class ScopedGroundCache {
 public:
  explicit ScopedGroundCache(GroundCache& cache);
  ScopedGroundCache(const ScopedGroundCache&) = delete;
  ScopedGroundCache& operator=(const ScopedGroundCache&) = delete;
  ~ScopedGroundCache();

 private:
  GroundCache* earlier_;
};

/// Call it with each model that is loaded. If the last one with a terrain had the same text and
/// overrides, its map and tables pass to this one.
void inherit_cached_ground(const Model& model, const std::string& text,
                           const std::map<std::string, double>& overrides);

/// The generated map of a run that began with this seed.
std::shared_ptr<const terrain::Generated> generated_map(const Model& model, uint64_t first_seed);

/// Null unless the model has terrain. Throws an InputError if a kind has nowhere to be placed.
std::shared_ptr<const Ground> make_ground(const Model& model, const Setup& setup,
                                          uint64_t first_seed);

/// How evenly this ground treats its players, whether the map was generated or drawn.
terrain::Fairness fairness_of(const Model& model, const Ground& ground);

/// Whether `next` can go on with the ground of `earlier`, a setup of the same run.
bool keeps_ground(const Model& model, const Setup& earlier, const Setup& next);

/// An expression's value in the middle of every tile. `ground` must have the tables that it reads.
terrain::Field over_tiles(const Model& model, const Setup& setup, const Ground& ground,
                          ExprId expr);

}  // namespace droves
