#include "host/terrain/ground.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <set>
#include <utility>

#include "host/platform/per_thread.h"
#include "host/terrain/pathfinding/build.h"
#include "model/float_mode.h"
#include "model/random.h"

namespace droves {
namespace {

/// It chooses the operation once, so that the loop can vectorise.
void apply_to_row(Op op, const float* as, const float* bs, const float* cs, std::span<float> out) {
  const auto each = [&](auto operation) {
    for (size_t i = 0; i < out.size(); ++i) out[i] = operation(as[i], bs[i], cs[i]);
  };
  switch (op) {
#define DROVES_X(name, spelling, arity, formula) \
  case Op::name:                                 \
    return each(                                 \
        [](float a, [[maybe_unused]] float b, [[maybe_unused]] float c) { return formula; });
    DROVES_OPS(DROVES_X)
#undef DROVES_X
  }
}

bool varies_by_row(const Expr& leaf) {
  return leaf.form == Form::LookUp || leaf.form == Form::Noise ||
         (leaf.form == Form::Slot && leaf.index != kX);
}

/// Works an expression out for a row of tiles at a time, from the first row on.
class RowReader {
 public:
  RowReader(const Model& model, const Setup& setup, const Ground& ground, ExprId root)
      : exprs_(model.exprs), setup_(setup), ground_(ground), nodes_(nodes_of(exprs_, {root})) {
    for (const ExprId id : nodes_) values_[id].resize(ground.terrain->columns);
    values_[kNoExpr].resize(ground.terrain->columns);
  }

  const std::vector<float>& read(uint32_t row) {
    for (const ExprId id : nodes_) {
      const Expr& expr = exprs_[id];
      const std::vector<float>& a = values_[expr.args[0]];
      const std::vector<float>& b = values_[expr.args[1]];
      const std::vector<float>& c = values_[expr.args[2]];
      std::vector<float>& out = values_[id];
      if (expr.form == Form::Operation) {
        apply_to_row(expr.op, a.data(), b.data(), c.data(), out);
      } else if (row == 0 || varies_by_row(expr)) {
        for (uint32_t column = 0; column < out.size(); ++column)
          out[column] = leaf(expr, a[column], b[column], column, row);
      }
    }
    return values_[nodes_.back()];
  }

 private:
  float leaf(const Expr& expr, float a, float b, uint32_t column, uint32_t row) const {
    if (expr.form == Form::Constant) return expr.value;
    if (expr.form == Form::Param) return setup_.params[expr.index];
    if (expr.form == Form::Width) return setup_.width;
    if (expr.form == Form::Height) return setup_.height;
    if (expr.form == Form::LookUp) return table_value(*ground_.tables[expr.index], a);
    if (expr.form == Form::Noise) {
      const uint64_t key = draws::key(draws::spread_seed(setup_.seed), expr.stream, 0);
      return draws::noise(a, b, low_word(key), high_word(key));
    }
    const Terrain& terrain = *ground_.terrain;
    return expr.index == kX ? middle_of(static_cast<float>(column), setup_.width,
                                        static_cast<float>(terrain.columns))
                            : middle_of(static_cast<float>(row), setup_.height,
                                        static_cast<float>(terrain.rows));
  }

  const ExprPool& exprs_;
  const Setup& setup_;
  const Ground& ground_;
  std::vector<ExprId> nodes_;
  std::map<ExprId, std::vector<float>> values_;
};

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

Table nav_grid_table(const Model& model, const Setup& setup, const Ground& ground,
                     const TableSource& source) {
  const terrain::Field values = over_tiles(model, setup, ground, source.condition);
  std::vector<uint8_t> blocked(values.size());
  std::ranges::transform(values, blocked.begin(), [](float value) { return maths::holds(value); });
  return pathfinding::build_nav_grid(ground.terrain->columns, ground.terrain->rows,
                                     model.world.wraps, blocked, model.sites[source.site].location);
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
    case TableSource::Type::NavGrid: return nav_grid_table(model, setup, ground, source);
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
  for (const ExprId id : nodes_of(model.exprs, {source.condition})) {
    const Expr& expr = model.exprs[id];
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

std::vector<ExprId> nodes_of(const ExprPool& exprs, std::vector<ExprId> roots) {
  std::set<ExprId> seen;
  while (!roots.empty()) {
    const ExprId id = roots.back();
    roots.pop_back();
    if (id != kNoExpr && seen.insert(id).second)
      roots.insert(roots.end(), exprs[id].args.begin(), exprs[id].args.end());
  }
  return {seen.begin(), seen.end()};
}

bool is_fixed_for_tile(const ExprPool& exprs, ExprId expr) {
  return std::ranges::all_of(nodes_of(exprs, {expr}), [&](ExprId id) {
    const Expr& node = exprs[id];
    if (node.form == Form::Slot) return node.subject == Subject{} && node.index <= kY;
    constexpr std::array kFixed = {Form::Constant, Form::Param,  Form::Operation, Form::Width,
                                   Form::Height,   Form::LookUp, Form::Noise};
    return std::ranges::count(kFixed, node.form) != 0;
  });
}

terrain::Field over_tiles(const Model& model, const Setup& setup, const Ground& ground,
                          ExprId expr) {
  RowReader reader(model, setup, ground, expr);
  terrain::Field values(ground.terrain->tiles());
  for (uint32_t row = 0; row < ground.terrain->rows; ++row)
    std::ranges::copy(reader.read(row), &values[size_t{row} * ground.terrain->columns]);
  return values;
}

}  // namespace droves
