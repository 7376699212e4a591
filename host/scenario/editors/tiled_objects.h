// Reads Tiled's objects, each of which may inherit from a template and from a tile.
#pragma once

#include <map>
#include <string>

#include "host/scenario/editors/tilesets.h"

namespace droves::editors {

class TiledObjects {
 public:
  TiledObjects(Reader& reader, Tilesets& tilesets) : reader_(reader), tilesets_(tilesets) {}

  /// `list` is the map's.
  Object read(const Node& node, TilesetList& list);

 private:
  /// An object as it is written, before it inherits from its tile.
  struct Draft {
    Object object = {};
    ObjectTile tile = {};
  };

  const Draft& template_named(const Node& name);
  /// Replaces whatever the node gives.
  void overlay(Draft& draft, const Node& node, TilesetList& list);

  Reader& reader_;
  Tilesets& tilesets_;
  std::map<std::string, Draft> templates_;  ///< By path.
};

}  // namespace droves::editors
