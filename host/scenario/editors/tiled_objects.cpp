#include "host/scenario/editors/tiled_objects.h"

namespace droves::editors {
namespace {

/// XML has a text such as "0,0 16,8", and JSON a list of objects.
std::vector<Point> points_of(const Node& shape, MemoryBudget& budget) {
  std::vector<Point> points;
  if (const Node* text = shape.find("points")) {
    for_each_piece(text->text, ' ', [&](std::string_view piece) {
      if (piece.empty()) return;
      budget.spend(MemoryBudget::kItemBytes, shape.at);
      const Node holder = {.children = {{"points", shape.at, std::string(piece) + ','}}};
      points.push_back(holder.pair("points"));
    });
  } else {
    for (const Node& point : shape.children)
      points.push_back({point.number("x"), point.number("y")});
  }
  if (points.empty()) shape.refuse("the {} has no points", shape.name);
  return points;
}

void read_shape(Object& object, const Node& node, MemoryBudget& budget) {
  using Shape = Object::Shape;
  constexpr std::array<std::pair<std::string_view, Shape>, 5> kShapes = {
      {{"ellipse", Shape::Ellipse},
       {"capsule", Shape::Capsule},
       {"polygon", Shape::Polygon},
       {"polyline", Shape::Polyline},
       {"text", Shape::Text}}};
  for (const auto& [key, shape] : kShapes) {
    if (!node.flag(key, false)) continue;
    object.shape = shape;
    object.points.clear();
    if (key.starts_with("poly")) object.points = points_of(node[key], budget);
  }
}

void fit_box_to_points(Object& object) {
  const auto [left, right] = std::ranges::minmax(object.points, {}, &Point::x);
  const auto [top, bottom] = std::ranges::minmax(object.points, {}, &Point::y);
  object.corner = {left.x, top.y};
  object.size = Point{right.x, bottom.y} - object.corner;
}

void inherit_from_tile(Object& object, const ObjectTile& tile, Metadata inherited) {
  object.tile = tile.index;
  if (object.type.empty()) object.type = tile.type;
  if (object.size.x == 0 && object.size.y == 0) object.size = tile.size;
  object.corner = {-tile.anchor.x * object.size.x, -tile.anchor.y * object.size.y};
  std::ranges::move(object.metadata.properties, std::back_inserter(inherited.properties));
  object.metadata = std::move(inherited);
}

}  // namespace

void TiledObjects::overlay(Draft& draft, const Node& node, TilesetList& list) {
  Object& object = draft.object;
  object.at = node.at;
  object.id = node["id"].text;
  if (node.has("name")) object.name = node["name"].text;
  if (!class_of(node).empty()) object.type = class_of(node);
  object.origin = {node.number("x", 0), node.number("y", 0)};
  object.size = {node.number("width", object.size.x), node.number("height", object.size.y)};
  object.degrees = node.number("rotation", object.degrees);
  object.is_visible = node.flag("visible", object.is_visible);
  read_shape(object, node, reader_.budget);
  add_properties(object.metadata, node);
  if (!node.has("gid")) return;
  draft.tile =
      tilesets_.object_tile(list, static_cast<uint32_t>(node.integer("gid", 0, UINT32_MAX)), node);
}

const TiledObjects::Draft& TiledObjects::template_named(const Node& name) {
  const std::string path = resolve_path(name, "");
  const auto [known, is_new] = templates_.try_emplace(path);
  if (!is_new) return known->second;
  const Node root = reader_.parse_named(path, name.at, "template");
  if (!root.has("object")) root.refuse("this is not a Tiled template");
  TilesetList list = tilesets_.read_list(root, path);
  overlay(known->second, root["object"], list);
  return known->second;
}

Object TiledObjects::read(const Node& node, TilesetList& list) {
  Draft draft = node.has("template") ? template_named(node["template"]) : Draft{};
  overlay(draft, node, list);
  Object object = std::move(draft.object);
  if (draft.tile.index != 0)
    inherit_from_tile(object, draft.tile, reader_.map.tiles[draft.tile.index].metadata);
  if (!object.points.empty()) fit_box_to_points(object);
  add_tag(object.metadata, object.type);
  add_tag(object.metadata, object.name);
  return object;
}

}  // namespace droves::editors
