#include "host/scenario/compile/terrain.h"

#include <fmt/format.h>

#include "host/scenario/compile/editor_maps.h"
#include "host/scenario/compile/kinds.h"
#include "host/scenario/keys.h"
#include "host/scenario/topological_sort.h"
#include "host/terrain/ground.h"
#include "host/terrain/pictures.h"
#include "model/limits.h"

namespace droves::loader {
namespace {

constexpr auto kLargestSide = static_cast<float>(terrain::kLargestSide);

/// Reads the numbers of a table, and remembers whether all were good.
class NumberReader {
 public:
  explicit NumberReader(const Section& section) : section_(section) {}

  bool good() const { return good_; }
  void read(std::string_view key, float& value, float least, float most) {
    const std::optional<float> written = shaping_number(section_, key, value, least, most);
    good_ = good_ && written;
    value = written.value_or(value);
  }
  void read(std::string_view key, uint32_t& count, float least, float most) {
    auto value = static_cast<float>(count);
    read(key, value, least, most);
    count = maths::to_count(maths::round(value));
  }

 private:
  const Section& section_;
  bool good_ = true;
};

bool evaluate_size(Context& context, TerrainSource& source) {
  const std::optional<float> width = shaping_value(context, context.model.world.width);
  const std::optional<float> height = shaping_value(context, context.model.world.height);
  source.width = width.value_or(0);
  source.height = height.value_or(0);
  return limits::allows_side(source.width) && limits::allows_side(source.height);
}

bool compile_extent(const Section& section, TerrainSource& source, int least) {
  const float longer = std::max(source.width, source.height);
  const auto tile = shaping_number(section, "tile", std::clamp(1.0F, longer / 1024, longer / 64),
                                   1e-6F, limits::kLargestSide);
  if (!tile) return false;
  const float columns = maths::round(source.width / *tile);
  const float rows = maths::round(source.height / *tile);
  if (std::min(columns, rows) < static_cast<float>(least) ||
      std::max(columns, rows) > kLargestSide) {
    section.error("tile",
                  "with a 'tile' of {}, a world of {} by {} has {} by {} "
                  "tiles; a map has from {} to {} along each side",
                  *tile, source.width, source.height, columns, rows, least, terrain::kLargestSide);
    return false;
  }
  source.recipe.extent = {static_cast<int>(columns), static_cast<int>(rows)};
  return true;
}

bool compile_recipe(const Section& terrain, TerrainSource& source) {
  for (const std::string_view key : {"height", "colors", "sea", "legend", "starts"}) {
    if (terrain.table().has(key))
      terrain.error(key, "'{}' belongs to a map from images, and this one has 'generate'", key);
  }
  const Section section = terrain.child("generate");
  section.table().allow(keys::kGenerate);
  terrain::Recipe& recipe = source.recipe;
  recipe.layout = static_cast<terrain::Layout>(
      section.table().choice("layout", terrain::kLayoutNames).value_or(0));
  if (recipe.layout == terrain::Layout::Islands) recipe.land = 0.36F;
  NumberReader numbers(section);
  numbers.read("players", recipe.players, 1, terrain::kMostPlayers);
  numbers.read("land", recipe.land, 0.1F, 0.8F);
  numbers.read("roughness", recipe.roughness, 0, 1);
  numbers.read("ranges", recipe.ranges, 0, 32);
  numbers.read("rivers", recipe.rivers, 0, 32);
  numbers.read("lakes", recipe.lakes, 0, 32);
  numbers.read("ponds", recipe.ponds, 0, 4);
  numbers.read("islets", recipe.islets, 0, 64);
  numbers.read("forest", recipe.forest, 0, 1);
  numbers.read("desert", recipe.desert, 0, 1);
  numbers.read("patches", recipe.patches, 1, 200);
  if (!evaluate_size(section.context(), source) ||
      !compile_extent(terrain, source, terrain::kLeastSide) || !numbers.good())
    return false;
  const uint32_t fit = terrain::players_that_fit(recipe);
  if (recipe.players <= fit) return true;
  section.error("players",
                "a map of {} by {} tiles has land for {} players, not {}: each needs "
                "{} tiles. Make the world larger, or 'tile' smaller",
                recipe.extent.columns, recipe.extent.rows, fit, recipe.players,
                terrain::kLeastPlayerTiles);
  return false;
}

/// False if it is named, but cannot be read.
bool read_picture(const Section& section, std::string_view key,
                  std::optional<terrain::DeepPicture>& picture) {
  const Value* name = section.table().find(key);
  if (name == nullptr) return true;
  Context& context = section.context();
  if (!expect(*name, Value::Type::Text, context.diagnostics)) return false;
  const std::optional<Attachment> file = context.attachments.open(*name, context.diagnostics);
  if (!file) return false;
  // No output may replace a file that has a site.
  add_site(context, {{file->name}, name->path, name->text});
  try {
    picture = terrain::read_png(file->bytes);
  } catch (const terrain::BadImage& error) {
    section.error(key, "'{}' {}", name->text, error.what());
  }
  return picture.has_value();
}

void compile_legend(const Section& terrain, terrain::MapImages& images) {
  const Section legend = terrain.child("legend");
  legend.table().allow(keys::kLegend);
  if (!legend.table().entries().empty() && !terrain.table().has("colors"))
    terrain.error("legend", "a 'legend' needs a 'colors' image");
  for (size_t biome = 0; biome < kBiomeNames.size(); ++biome) {
    if (!legend.table().has(kBiomeNames[biome])) continue;
    images.legend.emplace_back(
        static_cast<Biome>(biome),
        shaping_color(legend.context(), legend.color(kBiomeNames[biome], 0)));
  }
}

void compile_starts(const Section& section, const TerrainSource& source, Terrain& terrain) {
  Context& context = section.context();
  const Value* starts = section.table().find("starts", Value::Type::Array);
  if (starts == nullptr) return;
  if (starts->items.size() > terrain::kMostPlayers)
    return section.error("starts", "there are {} starts; the limit is {}", starts->items.size(),
                         terrain::kMostPlayers);
  for (const Value& start : starts->items) {
    const auto refuse = [&](const std::string& cause) {
      context.diagnostics.error(locate(start.at), cause);
    };
    if (start.type != Value::Type::Array || start.items.size() != 2)
      return refuse(fmt::format("'starts' is a list of places, such as [[10, 20], [90, 80]]{}",
                                start.items.size() > 2 ? kDecimalAdvice : ""));
    RandomStreams none;
    const auto x = shaping_value(context, lower({context, start.items[0], section.scope(), none}));
    const auto y = shaping_value(context, lower({context, start.items[1], section.scope(), none}));
    if (!x || !y) continue;
    const float column = tile_along(*x, source.width, static_cast<float>(terrain.columns));
    const float row = tile_along(*y, source.height, static_cast<float>(terrain.rows));
    const uint32_t tile = maths::to_count(row) * terrain.columns + maths::to_count(column);
    const bool inside = *x >= 0 && *x <= source.width && *y >= 0 && *y <= source.height;
    if (!inside) {
      refuse(fmt::format("the start ({}, {}) is outside the world, which is {} by {}", *x, *y,
                         source.width, source.height));
    } else if (!terrain::is_walkable(terrain.biomes[tile])) {
      refuse(fmt::format("the start ({}, {}) is on {}, where nobody can walk", *x, *y,
                         kBiomeNames[static_cast<size_t>(terrain.biomes[tile])]));
    } else if (std::ranges::count(terrain.starts, tile) != 0) {
      refuse(fmt::format("the start ({}, {}) is on the same tile as an earlier one", *x, *y));
    }
    terrain.starts.push_back(tile);
  }
}

/// A world with no `size` takes the image's. One that has a size must have the image's shape.
bool fit_world(const Section& section, std::string_view key, TerrainSource& source) {
  Context& context = section.context();
  const auto columns = static_cast<float>(source.recipe.extent.columns);
  const auto rows = static_cast<float>(source.recipe.extent.rows);
  if (!context.symbols.world.has("size")) {
    const auto tile = shaping_number(section, "tile", 1, limits::kSmallestSide,
                                     limits::kLargestSide / kLargestSide);
    context.model.world.width = constant(context, columns * tile.value_or(1));
    context.model.world.height = constant(context, rows * tile.value_or(1));
  } else if (section.table().has("tile")) {
    section.error("tile",
                  "an image is stretched over the world's 'size', so give either that or 'tile'");
  }
  if (!evaluate_size(context, source)) return false;
  // Heightmaps for game engines often have one more pixel along each side.
  if (maths::abs(columns * source.height - rows * source.width) <=
      std::max(source.width, source.height))
    return true;
  const bool is_image = key != "rows" && key != "map";
  section.error(key,
                "'{}' is {} by {} {}, which is not the shape of a world of {} by "
                "{}. Without a 'size', the world takes the {}'s",
                key != "rows" ? section.table().text(key) : "rows", columns, rows,
                is_image ? "pixels" : (key == "map" ? "tiles" : "symbols"), source.width,
                source.height, is_image ? "image" : "map");
  return false;
}

void finish_map(const Section& section, TerrainSource& source, Terrain terrain) {
  compile_starts(section, source, terrain);
  source.recipe.players = static_cast<uint32_t>(terrain.starts.size());
  source.drawn = std::make_shared<const Terrain>(std::move(terrain));
}

void refuse_image_keys(const Section& section) {
  for (const std::string_view key : {"sea", "legend"}) {
    if (section.table().has(key))
      section.error(key, "'{}' needs an image as the terrain's 'height' or 'colors'", key);
  }
}

/// Level meadow, in the colour of the world's `ground`, and perhaps a road.
bool compile_flat(const Section& section, TerrainSource& source) {
  Context& context = section.context();
  refuse_image_keys(section);
  if (!evaluate_size(context, source) || !compile_extent(section, source, 1)) return false;
  const Rgb color = shaping_color(context, context.model.world.ground);
  const terrain::Extent extent = source.recipe.extent;
  constexpr uint16_t kHalfHeight = 0x8000;
  std::optional<Terrain> terrain =
      Terrain{static_cast<uint32_t>(extent.columns),    static_cast<uint32_t>(extent.rows),
              std::vector(extent.tiles(), kHalfHeight), std::vector(extent.tiles(), Biome::Meadow),
              std::vector(extent.tiles(), color),       {}};
  if (section.table().has("road")) terrain = compile_road(section, source, std::move(*terrain));
  if (!terrain) return false;
  finish_map(section, source, std::move(*terrain));
  return true;
}

bool compile_rows(const Section& section, TerrainSource& source) {
  refuse_image_keys(section);
  std::optional<Terrain> terrain = compile_text_map(section, source);
  if (!terrain) return false;
  source.recipe.extent = terrain::Extent::of(*terrain);
  if (!fit_world(section, "rows", source)) return false;
  finish_map(section, source, std::move(*terrain));
  return true;
}

bool compile_from_editor(const Section& section, TerrainSource& source) {
  refuse_image_keys(section);
  Terrain terrain = compile_editor_map(section, source);
  source.recipe.extent = terrain::Extent::of(terrain);
  if (!fit_world(section, "map", source)) return false;
  finish_map(section, source, std::move(terrain));
  return true;
}

/// A road, rows or an editor's file is the whole map.
bool has_one_source(const Section& section) {
  const auto has = [&](std::string_view key) { return section.table().has(key); };
  if (has("symbols") && !has("rows"))
    section.error("symbols", "'symbols' needs 'rows' to stand in");
  if (has("level") && !has("map")) section.error("level", "'level' needs an LDtk project as 'map'");
  const std::string_view own = has("map") ? "map" : (has("road") ? "road" : "rows");
  for (const std::string_view other : {"generate", "height", "colors", "rows", "road"}) {
    if (!has(own) || other == own || !has(other)) continue;
    section.error(own, "a map has either '{}' or '{}', not both", own, other);
    return false;
  }
  return true;
}

bool compile_map(const Section& section, TerrainSource& source) {
  if (section.table().has("rows")) return compile_rows(section, source);
  if (section.table().has("map")) return compile_from_editor(section, source);
  terrain::MapImages images;
  const bool heights_read = read_picture(section, "height", images.heights);
  if (!read_picture(section, "colors", images.colors) || !heights_read) return false;
  if (!images.heights && !images.colors) return compile_flat(section, source);
  const terrain::Extent extent = source.recipe.extent =
      (images.heights ? images.heights : images.colors)->extent;
  if (images.colors && (images.colors->extent.columns != extent.columns ||
                        images.colors->extent.rows != extent.rows)) {
    section.error("colors", "'{}' is {} by {} pixels, but '{}' is {} by {}",
                  section.table().text("colors"), images.colors->extent.columns,
                  images.colors->extent.rows, section.table().text("height"), extent.columns,
                  extent.rows);
    return false;
  }
  NumberReader(section).read("sea", images.sea, 0, 1);
  compile_legend(section, images);
  if (!fit_world(section, images.heights ? "height" : "colors", source)) return false;
  if (std::vector<float> alpha = terrain::alpha_of(images); !alpha.empty())
    source.custom_layers.push_back({"alpha", CustomLayer::Type::Tile, std::move(alpha)});
  finish_map(section, source, terrain::terrain_of(images));
  return true;
}

}  // namespace

bool has_terrain(const Context& context) { return context.symbols.top.has("terrain"); }

void compile_terrain(Context& context) {
  if (!has_terrain(context)) return;
  const Section section(context, context.symbols.top.child("terrain"),
                        {.description = "the terrain", .running = false}, "", "terrain.");
  section.table().allow(keys::kTerrain);
  TerrainSource& source = *(context.terrain = std::make_shared<TerrainSource>());
  source.location = section.table().location();
  if (section.table().has("seed"))
    source.seed = maths::to_count(shaping_number(section, "seed", 0, 0, 0x1p24F - 1).value_or(0));
  const bool generated = section.table().has("generate");
  if (!has_one_source(section) ||
      !(generated ? compile_recipe(section, source) : compile_map(section, source)))
    context.terrain = nullptr;
  // Without its map, every ground value that the scenario reads would be one more error.
  if (!context.terrain && section.table().has("map")) context.diagnostics.throw_if_failed();
  context.model.terrain = context.terrain;
  if (!context.terrain) return;
  context.model.tile_columns = static_cast<uint32_t>(source.recipe.extent.columns);
  context.model.tile_rows = static_cast<uint32_t>(source.recipe.extent.rows);
}

std::optional<float> shaping_value(Context& context, ExprId expr) {
  const std::optional<float> value = value_at_load(context, expr);
  if (!value) return value;
  mark_shaping_params(context.model, expr);
  for (const uint32_t param : indices_read(context.model.exprs, {expr}, Form::Param))
    context.terrain->params.emplace_back(param, context.param_values.value()[param]);
  return value;
}

Rgb shaping_color(Context& context, const std::array<ExprId, 3>& channels) {
  Rgb color;
  std::ranges::transform(channels, color.begin(), [&](ExprId channel) {
    return static_cast<uint8_t>(
        std::min(maths::to_count(shaping_value(context, channel).value_or(0)), 255U));
  });
  return color;
}

std::optional<float> shaping_number(const Section& section, std::string_view key, float fallback,
                                    float least, float most) {
  const std::optional<float> value = shaping_value(section.context(), section.expr(key, fallback));
  if (!value || (*value >= least && *value <= most)) return value;
  section.error(key, "'{}' is {}; it must be from {} to {}", key, *value, least, most);
  return std::nullopt;
}

}  // namespace droves::loader
