// Reads Tiled's tilesets and custom properties, and makes the map's tiles from global tile IDs.
#pragma once

#include <deque>
#include <map>
#include <string>

#include "host/scenario/editors/reader.h"
#include "host/scenario/editors/tile_colors.h"

namespace droves::editors {

/// Of a tile, an object or a layer. Tiled has called it both `type` and `class`.
const std::string& class_of(const Node& node);
/// Adds a node's custom properties. A member of a class gets a key such as "stats_speed".
void add_properties(Metadata& metadata, const Node& node);

/// What a tileset says about one of its tiles.
struct TileDefinition {
  std::string type;
  Metadata metadata;
  TileImage image;  ///< Its own, in a collection of images.
  ImageRegion region;
};

struct Tileset {
  TileImage image;
  int64_t tile_width = 0;
  int64_t tile_height = 0;
  int64_t margin = 0;
  int64_t spacing = 0;
  int64_t columns = 1;
  Point anchor;  ///< Where the origin of a tile object is, from (0, 0) at its top left to (1, 1).
  std::map<uint32_t, TileDefinition> tiles;
};

/// What an object takes from the tile that it shows.
struct ObjectTile {
  uint32_t index = 0;  ///< Into the map's tiles.
  std::string_view type = {};
  Point size = {};
  Point anchor = {};
};

/// The tilesets of one map or template, by their first global IDs.
struct TilesetList {
  std::map<uint32_t, const Tileset*> by_first_id;
  std::map<uint32_t, uint32_t> indices;  ///< Into the map's tiles, by global ID.
};

class Tilesets {
 public:
  explicit Tilesets(Reader& reader) : reader_(reader) {}

  /// Those that a map or a template lists. `from` is the path of its file.
  TilesetList read_list(const Node& owner, const std::string& from);
  /// An index into the map's tiles. Flips and rotations are ignored. `user` is for messages.
  uint32_t tile_for(TilesetList& list, uint32_t global_id, const Node& user);
  ObjectTile object_tile(TilesetList& list, uint32_t global_id, const Node& user);
  /// Call it once every tile is made.
  void color_tiles() const { colors_.apply(reader_); }

 private:
  const Tileset& add_tileset(const Node& node, const std::string& from);

  Reader& reader_;
  std::deque<Tileset> all_;
  std::map<std::string, const Tileset*> by_path_;
  TileColors colors_;
};

}  // namespace droves::editors
