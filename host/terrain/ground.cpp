#include "host/terrain/ground.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <utility>

#include "host/platform/per_thread.h"
#include "model/float_mode.h"
#include "model/pathfinding/nearest.h"
#include "model/tile_reader.h"

namespace droves {
namespace {

Table as_table(const auto& numbers) {
  Table table(numbers.size());
  std::ranges::transform(numbers, table.begin(),
                         [](auto number) { return to_bits(static_cast<float>(number)); });
  return table;
}

Table tiles_where(const Model& model, const Setup& setup, const Ground& ground,
                  const TableSource& source) {
  const terrain::Field values = over_tiles(model, setup, ground, source.condition);
  std::vector<uint32_t> tiles;
  for (uint32_t tile = 0; tile < values.size(); ++tile) {
    if (maths::holds(values[tile])) tiles.push_back(tile);
  }
  if (!tiles.empty()) return as_table(tiles);
  const Site& site = model.sites[source.site];
  throw InputError(site.location, fmt::format("{}: no tile of the map meets \"{}\" (seed {})",
                                              site.key, site.text, ground.seed));
}

Table tiles_in_rings(const Model& model, const Ground& ground, const TableSource& source) {
  const Terrain& terrain = *ground.terrain;
  const terrain::Rings& rings = model.terrain->recipe.rings[source.index];
  const terrain::WalkDistances walks = terrain::distances_from_starts(terrain);
  std::vector<uint32_t> tiles = terrain::place_rings(terrain, walks, rings, ground.seed);
  terrain::Mask taken(terrain.tiles());
  for (size_t earlier = 0; earlier < ground.tables.size(); ++earlier) {
    if (model.tables[earlier].type != TableSource::Type::Rings) continue;
    for (const uint32_t spot : *ground.tables[earlier]) taken[maths::to_count(from_bits(spot))] = 1;
  }
  terrain::keep_apart(terrain, walks, rings, tiles, taken);
  size_t wanted = 0;
  for (const uint32_t count : rings.counts) wanted += count * terrain.starts.size();
  if (tiles.size() == wanted) return as_table(tiles);
  throw InputError(
      model.sites[source.site].location,
      fmt::format(
          "the rings of '{}' reach beyond the land that some start has (seed {}): make them "
          "narrower or fewer, or the map larger",
          rings.name, ground.seed));
}

pathfinding::TileRect row_of_map(const Model& model, uint32_t row) {
  return {{0, static_cast<int32_t>(row)},
          {static_cast<int32_t>(model.tile_columns), static_cast<int32_t>(row + 1)}};
}

pathfinding::NavShape shape_of(const Model& model, const Setup& setup, const TableSource& source) {
  return {model.tile_columns,
          model.tile_rows,
          setup.width,
          setup.height,
          model.world.wraps,
          source.pace != kNoExpr,
          source.type != TableSource::Type::Sight};
}

bool is_walked_on(const Model& model, size_t table) {
  return std::ranges::any_of(model.kinds, [&](const Kind& kind) {
    return kind.nav && std::ranges::count(kind.nav->ground.tables, table) != 0;
  });
}

Table nav_table(const Model& model, const Setup& setup, const Ground& ground,
                const TableSource& source) {
  pathfinding::NavEditor editor(shape_of(model, setup, source));
  TileReader reader(model, setup, {source.condition, source.opaque, source.pace}, ground);
  for (uint32_t row = 0; row < model.tile_rows; ++row) {
    reader.read(row_of_map(model, row));
    editor.set(row_of_map(model, row), {reader.values(source.condition),
                                        reader.values(source.opaque), reader.values(source.pace)});
  }
  editor.finish();
  Table table = editor.table().release();
  if (source.type == TableSource::Type::Sight || source.is_dynamic ||
      !is_walked_on(model, ground.tables.size()) ||
      pathfinding::nearest_tile(table.data(), {}, maths::infinity(), {}).is_found())
    return table;
  throw InputError(model.sites[source.site].location,
                   "every tile is blocked or has no pace, so there is nowhere to walk");
}

uint32_t body_width_of(const Model& model, const Setup& setup, const TableSource& source) {
  return pathfinding::body_width(
      static_cast<float>(model.exprs.evaluate(source.condition, setup.params)),
      setup.width / static_cast<float>(model.tile_columns));
}

Table wide_table(const Model& model, const Setup& setup, const Ground& ground,
                 const TableSource& source) {
  pathfinding::NavShape shape = shape_of(model, setup, model.tables[source.index]);
  shape.body_width = body_width_of(model, setup, source);
  pathfinding::NavEditor editor(shape);
  const pathfinding::NavGrid narrow(ground.tables[source.index]->data());
  for (uint32_t sector = 0; sector < narrow.sector_count(); ++sector) editor.follow(narrow, sector);
  editor.finish();
  return editor.table().release();
}

Table make_table(const Model& model, const Setup& setup, const Ground& ground,
                 const TableSource& source) {
  switch (source.type) {
    case TableSource::Type::Layer:
      if (source.index >= kLayerNames.size())
        return as_table(model.terrain->custom_layers[source.index - kLayerNames.size()].values);
      return as_table(terrain::layer_of(*ground.terrain, static_cast<Layer>(source.index),
                                        setup.width, setup.height, model.world.wraps));
    case TableSource::Type::Values:
      return as_table(over_tiles(model, setup, ground, source.condition));
    case TableSource::Type::NavGrid:
    case TableSource::Type::Sight: return nav_table(model, setup, ground, source);
    case TableSource::Type::WideGrid: return wide_table(model, setup, ground, source);
    case TableSource::Type::Starts: return as_table(ground.terrain->starts);
    case TableSource::Type::Rings: return tiles_in_rings(model, ground, source);
    case TableSource::Type::Where: break;
  }
  return tiles_where(model, setup, ground, source);
}

/// All that a table depends on besides the terrain.
std::vector<uint64_t> inputs_of(const Model& model, const Setup& setup, const Ground& ground,
                                const TableSource& source) {
  std::vector<uint64_t> inputs;
  if (source.type == TableSource::Type::Rings) inputs.push_back(ground.seed);
  const auto add_inputs_of = [&](uint32_t table) {
    std::ranges::copy(inputs_of(model, setup, ground, model.tables[table]),
                      std::back_inserter(inputs));
  };
  if (source.type == TableSource::Type::WideGrid) {
    add_inputs_of(source.index);
    inputs.push_back(body_width_of(model, setup, source));
    return inputs;
  }
  for (const ExprId id : model.exprs.nodes_of({source.condition, source.pace, source.opaque})) {
    const Expr& expr = model.exprs[id];
    if (expr.form == Form::LookUp) add_inputs_of(expr.index);
    if (expr.form == Form::Param) inputs.push_back(to_bits(setup.params[expr.index]));
    if (expr.form == Form::Noise) inputs.push_back(setup.seed);
  }
  return inputs;
}

GroundCache*& scoped_cache() { return per_thread<GroundCache*>(); }

GroundCache& cache_in_use() {
  return scoped_cache() != nullptr ? *scoped_cache() : per_thread<GroundCache>();
}

}  // namespace

ScopedGroundCache::ScopedGroundCache(GroundCache& cache)
    : earlier_(std::exchange(scoped_cache(), &cache)) {}

ScopedGroundCache::~ScopedGroundCache() { scoped_cache() = earlier_; }

void inherit_cached_ground(const Model& model, const std::string& text,
                           const std::map<std::string, double>& overrides) {
  if (!model.terrain) return;
  GroundCache& cache = cache_in_use();
  const std::shared_ptr<const TerrainSource> earlier = std::exchange(cache.loaded, nullptr);
  if (!earlier || text != cache.loaded_text || overrides != cache.loaded_overrides) {
    cache.loaded_text = text;
    cache.loaded_overrides = overrides;
  } else if (cache.source == earlier) {
    cache.source = model.terrain;
  } else if (cache.ground && cache.ground->terrain == earlier->drawn) {
    Ground ground = *cache.ground;
    ground.terrain = model.terrain->drawn;
    cache.ground = std::make_shared<const Ground>(std::move(ground));
  }
  cache.loaded = model.terrain;
}

std::shared_ptr<const terrain::Generated> generated_map(const Model& model, uint64_t first_seed) {
  GroundCache& last = cache_in_use();
  const uint64_t seed = model.terrain->seed_for(first_seed);
  if (last.source != model.terrain || last.seed != seed) {
    last.map =
        std::make_shared<const terrain::Generated>(terrain::generate(model.terrain->recipe, seed));
    last.source = model.terrain;
    last.seed = seed;
  }
  return last.map;
}

std::shared_ptr<const Ground> make_ground(const Model& model, const Setup& setup,
                                          uint64_t first_seed) {
  if (!model.terrain) return nullptr;
  const FloatMode mode;
  const terrain::TilePool pool;
  const TerrainSource& source = *model.terrain;
  Ground ground{source.drawn, source.seed_for(first_seed), {}, {}};
  if (!source.drawn) {
    const std::shared_ptr<const terrain::Generated> map = generated_map(model, first_seed);
    ground.terrain = {map, &map->terrain};
    if (!map->fairness.faults.empty()) {
      ground.warnings.push_back(
          {source.location, fmt::format("none of {} maps was fair. In the fairest, {}",
                                        map->attempts, fmt::join(map->fairness.faults, ", and "))});
    }
  }

  // A slider, or the next run of a sweep, mostly leaves the tables as they were. A terrain belongs
  // to models of one text, so the same terrain means the same list of tables.
  std::shared_ptr<const Ground>& last = cache_in_use().ground;
  std::vector<std::vector<uint64_t>>& last_inputs = cache_in_use().table_inputs;
  std::vector<std::vector<uint64_t>> inputs;
  for (const TableSource& table : model.tables) {
    const size_t nth = inputs.size();
    inputs.push_back(inputs_of(model, setup, ground, table));
    const bool known = last && last->terrain == ground.terrain && last_inputs[nth] == inputs[nth];
    if (table.type == TableSource::Type::WideGrid && body_width_of(model, setup, table) == 1) {
      ground.tables.push_back(ground.tables[table.index]);
      continue;
    }
    ground.tables.push_back(
        known ? last->tables[nth]
              : std::make_shared<const Table>(make_table(model, setup, ground, table)));
  }
  if (source.walls) ground.walls = ground.tables[*source.walls];
  last = std::make_shared<const Ground>(std::move(ground));
  last_inputs = std::move(inputs);
  return last;
}

terrain::Fairness fairness_of(const Model& model, const Ground& ground) {
  const TerrainSource& source = *model.terrain;
  if (!source.drawn) return generated_map(model, ground.seed)->fairness;
  const Terrain& terrain = *ground.terrain;
  const auto land = static_cast<float>(std::ranges::count_if(terrain.biomes, terrain::is_walkable));
  const float home = terrain::home_radius(
      source.recipe.extent, land / static_cast<float>(std::max<size_t>(terrain.starts.size(), 1)));
  return terrain::judge(terrain, {home, true, source.recipe.rings}, ground.seed);
}

bool keeps_ground(const Model& model, const Setup& earlier, const Setup& next) {
  return std::ranges::all_of(model.tables, [&](const TableSource& table) {
    return inputs_of(model, earlier, *earlier.ground, table) ==
           inputs_of(model, next, *earlier.ground, table);
  });
}

terrain::Field over_tiles(const Model& model, const Setup& setup, const Ground& ground,
                          ExprId expr) {
  TileReader reader(model, setup, {expr}, ground);
  terrain::Field values(ground.terrain->tiles());
  for (uint32_t row = 0; row < model.tile_rows; ++row) {
    reader.read(row_of_map(model, row));
    std::ranges::copy(reader.values(expr), &values[size_t{row} * model.tile_columns]);
  }
  return values;
}

}  // namespace droves
