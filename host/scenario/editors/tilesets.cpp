#include "host/scenario/editors/tilesets.h"

#include "host/scenario/limits.h"

namespace droves::editors {
namespace {

/// The four bits above these say how a tile is flipped and rotated.
constexpr uint32_t kIdBits = 0x0fffffff;
constexpr int64_t kMostPixels = 1'000'000;

void add_members(Metadata& metadata, const Node& members, const std::string& prefix);

/// `node` has a name, a type and a value.
void add_property(Metadata& metadata, const Node& node, const std::string& prefix) {
  const std::string name = prefix + node["name"].text;
  const std::string& type = node["type"].text;
  const Node& value = node.has("value") ? node["value"] : node;
  if (type == "class")
    return add_members(metadata, node.has("value") ? value : node["properties"], name);
  Property property = property_of(name, value.text, node.at);
  const bool is_numeric = type == "int" || type == "float" || type == "bool";
  if (is_numeric && property.type != Property::Type::Number) {
    node.refuse("the {} property '{}' is '{}', which is not a number that a float32 can hold", type,
                excerpt(name), excerpt(value.text));
  }
  if (type == "object") property.type = Property::Type::Reference;
  if (!property.text.empty() && type != "list") metadata.properties.push_back(std::move(property));
}

/// JSON gives the members of a class as plain keys and values, as old files give all properties.
void add_members(Metadata& metadata, const Node& members, const std::string& prefix) {
  const std::string lead = prefix.empty() ? "" : prefix.substr(0, limits::kNameLength) + "_";
  for (const Node& member : members.children) {
    if (member.name.empty() || (member.name == "property" && member.has("name"))) {
      add_property(metadata, member, lead);
    } else if (!member.children.empty()) {
      add_members(metadata, member, lead + member.name);
    } else if (!member.text.empty()) {
      metadata.properties.push_back(property_of(lead + member.name, member.text, member.at));
    }
  }
}

/// XML has an element for an image, where JSON has a few keys of its owner.
TileImage image_of(const Node& owner, const std::string& from) {
  const Node& image = owner["image"];
  const Node& path = image.has("source") ? image["source"] : image;
  if (path.text.empty()) return {};
  return {resolve_path(path, from), path.at,
          parse_color((image.has("trans") ? image["trans"] : owner["transparentcolor"]).text)};
}

/// `side` is "width" or "height".
int64_t image_size(const Node& owner, const std::string& side) {
  return owner["image"].integer(side, 0, kMostPixels,
                                owner.integer("image" + side, 0, kMostPixels, 0));
}

Point anchor_of(std::string_view alignment) {
  if (alignment.empty() || alignment == "unspecified") return {0, 1};
  const double x = alignment.ends_with("left") ? 0 : (alignment.ends_with("right") ? 1 : 0.5);
  const double y = alignment.starts_with("top") ? 0 : (alignment.starts_with("bottom") ? 1 : 0.5);
  return {x, y};
}

TileDefinition define_tile(const Node& node, const std::string& from) {
  const auto pixels = [&](std::string_view key, int64_t fallback) {
    return node.integer(key, 0, kMostPixels, fallback);
  };
  TileDefinition tile = {
      class_of(node),
      {},
      image_of(node, from),
      {pixels("x", 0), pixels("y", 0), pixels("width", image_size(node, "width")),
       pixels("height", image_size(node, "height"))}};
  add_tag(tile.metadata, tile.type);
  if (!node["objectgroup"].list("object", "objects").empty())
    add_tag(tile.metadata, "has_collision");
  add_properties(tile.metadata, node);
  return tile;
}

/// `id` counts from 0 in the tileset.
std::pair<const TileImage*, ImageRegion> picture_of(const Tileset& set, uint32_t id) {
  const auto defined = set.tiles.find(id);
  if (defined != set.tiles.end() && !defined->second.image.path.empty())
    return {&defined->second.image, defined->second.region};
  return {&set.image,
          {set.margin + id % set.columns * (set.tile_width + set.spacing),
           set.margin + id / set.columns * (set.tile_height + set.spacing), set.tile_width,
           set.tile_height}};
}

/// The tileset, and the tile's ID in it.
std::pair<const Tileset*, uint32_t> find_tile(const TilesetList& list, uint32_t global_id,
                                              const Node& user) {
  auto after = list.by_first_id.upper_bound(global_id);
  if (after == list.by_first_id.begin()) user.refuse("no tileset has the tile {}", global_id);
  --after;
  return {after->second, global_id - after->first};
}

}  // namespace

const std::string& class_of(const Node& node) {
  return node[node["class"].text.empty() ? "type" : "class"].text;
}

void add_properties(Metadata& metadata, const Node& node) {
  add_members(metadata, node["properties"], "");
}

const Tileset& Tilesets::add_tileset(const Node& node, const std::string& from) {
  if (!node.has("tilewidth")) node.refuse("this is not a Tiled tileset");
  if (node.has("tileproperties")) {
    node["tileproperties"].refuse(
        "'tileproperties' is not supported: save the file again with Tiled 1.2 or later");
  }
  Tileset& set = all_.emplace_back();
  set.image = image_of(node, from);
  set.tile_width = node.integer("tilewidth", 0, kMostPixels);
  set.tile_height = node.integer("tileheight", 0, kMostPixels);
  set.margin = node.integer("margin", 0, kMostPixels, 0);
  set.spacing = node.integer("spacing", 0, kMostPixels, 0);
  const int64_t fit = (image_size(node, "width") - set.margin + set.spacing) /
                      std::max<int64_t>(set.tile_width + set.spacing, 1);
  set.columns = std::max<int64_t>(node.integer("columns", 0, kMostPixels, fit), 1);
  set.anchor = anchor_of(node["objectalignment"].text);
  for (const Node* tile : node.list("tile", "tiles")) {
    const TileDefinition& defined =
        set.tiles[static_cast<uint32_t>(tile->integer("id", 0, kIdBits))] =
            define_tile(*tile, from);
    reader_.budget.spend(defined.image.path.size(), tile->at);
    // The ground has a tile's names even where this map does not use the tile.
    reader_.add_tile({.metadata = defined.metadata}, tile->at);
  }
  return set;
}

TilesetList Tilesets::read_list(const Node& owner, const std::string& from) {
  TilesetList list;
  for (const Node* entry : owner.list("tileset", "tilesets")) {
    const auto first_id = static_cast<uint32_t>(entry->integer("firstgid", 1, kIdBits));
    if (!entry->has("source")) {
      list.by_first_id[first_id] = &add_tileset(*entry, from);
      continue;
    }
    const std::string path = resolve_path((*entry)["source"], from);
    const Tileset*& known = by_path_[path];
    if (known == nullptr)
      known = &add_tileset(reader_.parse_named(path, entry->at, "tileset"), path);
    list.by_first_id[first_id] = known;
  }
  return list;
}

uint32_t Tilesets::tile_for(TilesetList& list, uint32_t global_id, const Node& user) {
  global_id &= kIdBits;
  if (global_id == 0) return 0;
  uint32_t& index = list.indices[global_id];
  if (index != 0) return index;
  const auto [set, id] = find_tile(list, global_id, user);
  const auto defined = set->tiles.find(id);
  index = reader_.add_tile({static_cast<float>(global_id), stand_in_color(global_id),
                            defined != set->tiles.end() ? defined->second.metadata : Metadata{}},
                           user.at);
  const auto [image, region] = picture_of(*set, id);
  colors_.add(index, *image, region);
  return index;
}

ObjectTile Tilesets::object_tile(TilesetList& list, uint32_t global_id, const Node& user) {
  const uint32_t index = tile_for(list, global_id, user);
  if (index == 0) return {};
  const auto [set, id] = find_tile(list, global_id & kIdBits, user);
  const auto defined = set->tiles.find(id);
  const ImageRegion region = picture_of(*set, id).second;
  return {index,
          defined != set->tiles.end() ? std::string_view(defined->second.type) : "",
          {static_cast<double>(region.width), static_cast<double>(region.height)},
          set->anchor};
}

}  // namespace droves::editors
