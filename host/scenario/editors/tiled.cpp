// Reads the layers of a Tiled map, from TMX or JSON.
#include <cmath>

#include "host/scenario/editors/cells.h"
#include "host/scenario/editors/reader.h"
#include "host/scenario/editors/tiled_objects.h"
#include "host/scenario/editors/tilesets.h"
#include "host/terrain/pictures.h"

namespace droves::editors {
namespace {

/// What a layer inherits from the groups that it is in.
struct Inherited {
  std::string prefix = {};  ///< Such as "upstairs_".
  Point offset = {};
  Rgba tint = kWhite;
  Metadata metadata = {};
};

Inherited inherit(Inherited from, const Node& layer) {
  from.offset = from.offset + Point{layer.number("offsetx", 0), layer.number("offsety", 0)};
  from.tint = tinted(tinted(from.tint, parse_color(layer["tintcolor"].text).value_or(kWhite)),
                     faded(layer.flag("visible", true) ? layer.number("opacity", 1) : 0));
  add_tag(from.metadata, layer["class"].text);
  add_properties(from.metadata, layer);
  return from;
}

void require_orthogonal(const Node& root) {
  const Node& orientation = root["orientation"];
  if (orientation.text.empty() || orientation.text == "orthogonal") return;
  orientation.refuse("{} maps are not supported: the orientation must be orthogonal",
                     excerpt(orientation.text));
}

/// Makes an infinite map the smallest rectangle that holds all its tiles, if it has any.
void crop_to_tiles(Reader& reader) {
  Map& map = reader.map;
  Point least = {HUGE_VAL, HUGE_VAL};
  Point most = {-HUGE_VAL, -HUGE_VAL};
  for (const MapLayer& layer : map.layers) {
    for (const Block& block : layer.blocks) {
      const Point first = map.in_tiles(block.corner);
      for (uint32_t cell = 0; cell < block.cells.size(); ++cell) {
        if (block.cells[cell] == 0) continue;
        const Point at = {std::ceil(first.x - 0.5) + block.extent.x(cell),
                          std::ceil(first.y - 0.5) + block.extent.y(cell)};
        least = {std::min(least.x, at.x), std::min(least.y, at.y)};
        most = {std::max(most.x, at.x), std::max(most.y, at.y)};
      }
    }
  }
  if (least.x > most.x) return;
  reader.set_extent(most.x - least.x + 1, most.y - least.y + 1);
  map.corner = {least.x * map.tile_size.x, least.y * map.tile_size.y};
}

class TiledReader {
 public:
  TiledReader(Reader& reader, const Node& root, bool is_infinite)
      : reader_(reader),
        map_(reader.map),
        is_infinite_(is_infinite),
        tilesets_(reader),
        objects_(reader, tilesets_),
        list_(tilesets_.read_list(root, "")) {}

  void read(const Node& root) {
    read_layers(root, {});
    tilesets_.color_tiles();
  }

 private:
  void read_layers(const Node& group, const Inherited& inherited) {
    const Node* array = group.find("layers");
    for (const Node& node : (array != nullptr ? *array : group).children) {
      const std::string& type = array != nullptr ? node["type"].text : node.name;
      if (type == "group") {
        read_group(node, inherit(inherited, node));
      } else if (type == "layer" || type == "tilelayer" || type == "objectgroup") {
        read_layer(node, type == "objectgroup", inherit(inherited, node));
      } else if (array != nullptr && type != "imagelayer") {
        node.refuse("layers of the type '{}' are not supported", excerpt(type));
      }
    }
  }

  void read_group(const Node& node, Inherited own) {
    add_tag(own.metadata, node["name"].text);
    own.prefix = identifier(own.prefix + node["name"].text) + '_';
    reader_.budget.spend_on(own.metadata, node.at);
    read_layers(node, own);
  }

  void read_layer(const Node& node, bool has_objects, const Inherited& own) {
    const std::string name = layer_identifier(node["name"].text, map_.layers.size() + 1);
    MapLayer layer = {{name}, own.metadata, own.tint, {}, {}};
    if (!own.prefix.empty()) layer.names.push_back(identifier(own.prefix + name));
    reader_.budget.spend(4 * MemoryBudget::kItemBytes, node.at);
    reader_.budget.spend_on(layer.metadata, node.at);
    if (has_objects) {
      for (const Node* written : node.list("object", "objects")) {
        Object object = objects_.read(*written, list_);
        object.origin = object.origin + own.offset;
        reader_.add_object(layer, std::move(object));
      }
    } else {
      layer.blocks = read_blocks(node, own.offset);
    }
    map_.layers.push_back(std::move(layer));
  }

  /// XML gives the format and the chunks in the layer's `data`, and JSON in the layer itself.
  std::vector<Block> read_blocks(const Node& layer, Point offset) {
    const Node& holder = layer.name.empty() ? layer : layer["data"];
    const CellFormat format = {holder["encoding"].text, holder["compression"].text};
    std::vector<Block> blocks;
    for (const Node* chunk : holder.list("chunk", "chunks"))
      blocks.push_back(
          read_block(*chunk, chunk->has("data") ? (*chunk)["data"] : *chunk, format, offset));
    if (!blocks.empty() || is_infinite_) return blocks;
    if (!layer.has("data")) layer.refuse("the layer has no 'data'");
    blocks.push_back(read_block(layer, layer["data"], format, offset));
    return blocks;
  }

  Block read_block(const Node& area, const Node& data, CellFormat format, Point offset) {
    const auto side = [&](std::string_view key) {
      return static_cast<int>(area.integer(key, 0, terrain::kLargestSide));
    };
    const Point size = map_.tile_size;
    Block block = {offset + Point{area.number("x", 0) * size.x, area.number("y", 0) * size.y},
                   size,
                   {side("width"), side("height")},
                   {}};
    block.cells = decode_cells(data, format, block.extent, reader_.budget);
    uint32_t last_id = 0;
    uint32_t last_tile = 0;
    for (uint32_t& cell : block.cells) {
      if (cell != last_id) last_tile = tilesets_.tile_for(list_, cell, data);
      last_id = std::exchange(cell, last_tile);
    }
    return block;
  }

  Reader& reader_;
  Map& map_;
  bool is_infinite_;
  Tilesets tilesets_;
  TiledObjects objects_;
  TilesetList list_;
};

}  // namespace

void read_tiled(Reader& reader, const Node& root) {
  constexpr int64_t kLargestTile = 1'000'000;
  require_orthogonal(root);
  Map& map = reader.map;
  const bool is_infinite = root.flag("infinite", false);
  if (!is_infinite) reader.set_extent(root.number("width"), root.number("height"));
  map.tile_size = {static_cast<double>(root.integer("tilewidth", 1, kLargestTile)),
                   static_cast<double>(root.integer("tileheight", 1, kLargestTile))};
  map.background = parse_color(root["backgroundcolor"].text);
  add_properties(map.metadata, root);
  TiledReader(reader, root, is_infinite).read(root);
  if (is_infinite) crop_to_tiles(reader);
  if (map.extent.tiles() == 0) reader.set_extent(root.number("width"), root.number("height"));
}

}  // namespace droves::editors
