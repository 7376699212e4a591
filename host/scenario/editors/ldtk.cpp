// Reads one level of an LDtk project.
#include <fmt/ranges.h>

#include <charconv>
#include <cmath>
#include <map>

#include "host/scenario/diagnostics.h"
#include "host/scenario/editors/cells.h"
#include "host/scenario/editors/ldtk_fields.h"
#include "host/scenario/editors/reader.h"
#include "host/terrain/pictures.h"

namespace droves::editors {
namespace {

constexpr int64_t kLargestGrid = 1'000'000;
constexpr int64_t kLargestValue = (1 << 24) - 1;

struct Level {
  std::string name;  ///< "WORLD/LEVEL" in a project with several worlds.
  const Node* node;
};

std::vector<Level> levels_of(const Node& project) {
  std::vector<Level> levels;
  const auto add = [&](const Node& world, const std::string& prefix) {
    for (const Node& level : world["levels"].children)
      levels.push_back({prefix + level["identifier"].text, &level});
  };
  add(project, "");
  const std::vector<Node>& worlds = project["worlds"].children;
  for (const Node& world : worlds)
    add(world, worlds.size() > 1 ? excerpt(world["identifier"].text) + '/' : "");
  if (levels.empty()) project.refuse("the project has no levels");
  return levels;
}

std::string list_of_levels(const std::vector<Level>& levels) {
  constexpr size_t kMostListed = 8;
  std::vector<std::string> names;
  for (size_t i = 0; i < std::min(levels.size(), kMostListed); ++i)
    names.push_back(excerpt(levels[i].name));
  return fmt::format("'{}'{}", fmt::join(names, "', '"),
                     levels.size() > kMostListed ? " and more" : "");
}

const Node& choose_level(Reader& reader, const Node& project, const loader::Value* wanted) {
  const std::vector<Level> levels = levels_of(project);
  if (wanted == nullptr) {
    if (levels.size() > 1) {
      reader.warn({*project.at.file},
                  fmt::format("the project has {} levels, and the first is used: set the "
                              "terrain's 'level' to one of {}",
                              levels.size(), list_of_levels(levels)));
    }
    return *levels.front().node;
  }
  for (const Level& level : levels) {
    if (level.name == wanted->text || (*level.node)["iid"].text == wanted->text) return *level.node;
  }
  const std::string advice = loader::suggestion(wanted->text, loader::names_of(levels));
  throw InputError(locate(wanted->at),
                   fmt::format("the project has no level '{}'{}", wanted->text,
                               advice.empty() ? "; it has " + list_of_levels(levels) : advice));
}

double grid_size_of(const Node& layer) {
  return static_cast<double>(layer.integer("__gridSize", 1, kLargestGrid));
}

/// The finest grid of the IntGrid layers or, if there are none, of all the layers.
double tile_size_of(const Node& level, const Node& project) {
  for (const bool takes_any : {false, true}) {
    double finest = HUGE_VAL;
    for (const Node& layer : level["layerInstances"].children) {
      if (takes_any || layer["__type"].text == "IntGrid")
        finest = std::min(finest, grid_size_of(layer));
    }
    if (finest != HUGE_VAL) return finest;
  }
  return static_cast<double>(project.integer("defaultGridSize", 1, kLargestGrid, 16));
}

/// LDtk saves the average colour of each tile of a tileset, as four hexadecimal digits of ARGB.
Rgba saved_color(std::string_view colors, uint32_t id) {
  constexpr size_t kDigits = 4;
  if (colors.size() < kDigits * (size_t{id} + 1)) return stand_in_color(id + 1);
  uint32_t bits = 0;
  std::from_chars(&colors[kDigits * id], &colors[kDigits * id] + kDigits, bits, 16);
  const auto channel = [&](uint32_t shift) {
    return static_cast<uint8_t>((bits >> shift & 15) * 17);
  };
  return {channel(8), channel(4), channel(0), channel(12)};
}

class LdtkReader {
 public:
  LdtkReader(Reader& reader, const Node& definitions) : reader_(reader) {
    for (const Node& layer : definitions["layers"].children) define_values(layer);
    for (const Node& tileset : definitions["tilesets"].children) define_tileset(tileset);
    // The ground has the same names in every level, whichever entities are there.
    Tile unused;
    for (const Node& entity : definitions["entities"].children) {
      add_tag(unused.metadata, entity["identifier"].text);
      for (const Node& tag : entity["tags"].children) add_tag(unused.metadata, tag.text);
    }
    reader_.add_tile(std::move(unused), definitions.at);
  }

  void read_layer(const Node& node, size_t position) {
    const LdtkGrid grid = {{node.number("__pxTotalOffsetX", 0), node.number("__pxTotalOffsetY", 0)},
                           grid_size_of(node)};
    MapLayer layer;
    layer.names = {layer_identifier(node["__identifier"].text, position)};
    layer.tint = faded(node.flag("visible", true) ? node.number("__opacity", 1) : 0);
    const std::string& type = node["__type"].text;
    if (type == "Entities") {
      for (const Node& entity : node["entityInstances"].children)
        reader_.add_object(layer, read_entity(entity, grid, reader_.budget));
    } else if (type == "IntGrid") {
      return read_int_grid(node, grid, std::move(layer));
    } else if (type == "Tiles" || type == "AutoLayer") {
      layer.blocks = read_tiles(node, type == "Tiles" ? "gridTiles" : "autoLayerTiles", grid);
    } else {
      node.refuse("layers of the type '{}' are not supported", excerpt(type));
    }
    reader_.map.layers.push_back(std::move(layer));
  }

 private:
  using TileIndices = std::map<uint32_t, uint32_t>;  ///< Into the map's tiles.

  struct LdtkTileset {
    std::string_view colors;
    TileIndices tiles;
  };

  void define_values(const Node& layer) {
    const std::string own_name = identifier(layer["identifier"].text);
    std::map<std::string_view, std::string_view> groups;
    for (const Node& group : layer["intGridValuesGroups"].children)
      groups[group["uid"].text] = group["identifier"].text;
    TileIndices& values = values_[layer["uid"].text];
    for (const Node& value : layer["intGridValues"].children) {
      const auto number = static_cast<uint32_t>(value.integer("value", 0, kLargestValue));
      Tile tile = {static_cast<float>(number),
                   parse_color(value["color"].text).value_or(stand_in_color(number))};
      add_tag(tile.metadata, value["identifier"].text);
      add_tag(tile.metadata, groups[value["groupUid"].text]);
      std::erase(tile.metadata.tags, own_name);
      values[number] = reader_.add_tile(std::move(tile), value.at);
    }
  }

  void define_tileset(const Node& node) {
    LdtkTileset& tileset = tilesets_[node["uid"].text];
    tileset.colors = node["cachedPixelData"]["averageColors"].text;
    for (const Node& tag : node["enumTags"].children) {
      Metadata named;
      add_tag(named, tag["enumValueId"].text);
      if (named.tags.empty()) continue;
      reader_.add_tile({.metadata = named}, tag.at);
      for_each_piece(tag["tileIds"].text, ',', [&](std::string_view piece) {
        const Node holder = {.children = {{"tileIds", tag.at, std::string(piece)}}};
        const uint32_t tile = tile_for(tileset, holder, "tileIds");
        reader_.budget.spend_on(named, tag.at);
        reader_.map.tiles[tile].metadata.tags.push_back(named.tags.front());
      });
    }
  }

  /// Of the tile whose ID is under this key.
  uint32_t tile_for(LdtkTileset& tileset, const Node& owner, std::string_view key) {
    const auto id = static_cast<uint32_t>(owner.integer(key, 0, kLargestValue));
    uint32_t& index = tileset.tiles[id];
    if (index != 0) return index;
    return index = reader_.add_tile({static_cast<float>(id + 1), saved_color(tileset.colors, id)},
                                    owner[key].at);
  }

  /// Tiles may be stacked, and need not be on the grid, so each is a block of its own.
  std::vector<Block> read_tiles(const Node& layer, std::string_view key, LdtkGrid grid) {
    LdtkTileset& tileset = tilesets_[layer["__tilesetDefUid"].text];
    std::vector<Block> blocks;
    for (const Node& tile : layer[key].children) {
      blocks.push_back({grid.offset + tile.pair("px"),
                        {grid.size, grid.size},
                        {1, 1},
                        {tile_for(tileset, tile, "t")}});
    }
    return blocks;
  }

  /// Where rules have drawn tiles for the layer, they are shown instead of the values' colours.
  void read_int_grid(const Node& node, LdtkGrid grid, MapLayer layer) {
    if (!node.has("intGridCsv"))
      node.refuse("the layer has no 'intGridCsv': save the project again with LDtk 1.0 or later");
    const auto side = [&](std::string_view key) {
      return static_cast<int>(node.integer(key, 0, terrain::kLargestSide));
    };
    Block block = {grid.offset, {grid.size, grid.size}, {side("__cWid"), side("__cHei")}, {}};
    block.cells = decode_cells(node["intGridCsv"], {}, block.extent, reader_.budget);
    TileIndices& values = values_[node["layerDefUid"].text];
    for (uint32_t& cell : block.cells) {
      if (cell == 0) continue;
      uint32_t& index = values[cell];
      if (index == 0)
        index = reader_.add_tile({static_cast<float>(cell), stand_in_color(cell)}, node.at);
      cell = index;
    }
    layer.blocks.push_back(std::move(block));
    MapLayer drawn = {{}, {}, layer.tint, read_tiles(node, "autoLayerTiles", grid), {}};
    if (!drawn.blocks.empty()) layer.tint = faded(0);
    reader_.map.layers.push_back(std::move(layer));
    reader_.map.layers.push_back(std::move(drawn));
  }

  Reader& reader_;
  // By `uid`.
  std::map<std::string_view, TileIndices> values_;
  std::map<std::string_view, LdtkTileset> tilesets_;
};

void read_level(Reader& reader, const Node& project, const Node& level) {
  if (!level.has("layerInstances")) level.refuse("this is not an LDtk level: it has no layers");
  Map& map = reader.map;
  const double size = tile_size_of(level, project);
  map.at = level.at;
  map.tile_size = {size, size};
  reader.set_extent(std::ceil(level.number("pxWid") / size),
                    std::ceil(level.number("pxHei") / size));
  map.background = parse_color(level["__bgColor"].text);
  add_fields(map.metadata, level, {{}, size}, reader.budget);
  LdtkReader layers(reader, project["defs"]);
  // LDtk lists the top layer first.
  const std::vector<Node>& written = level["layerInstances"].children;
  for (size_t position = 1; position <= written.size(); ++position)
    layers.read_layer(written[written.size() - position], position);
}

}  // namespace

void read_ldtk(Reader& reader, const Node& project, const loader::Value* level) {
  const Node& chosen = choose_level(reader, project, level);
  const Node* path = chosen.find("externalRelPath");
  if (path == nullptr || chosen.has("layerInstances")) return read_level(reader, project, chosen);
  read_level(reader, project, reader.parse_named(resolve_path(*path, ""), path->at, "level"));
}

}  // namespace droves::editors
