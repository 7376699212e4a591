// One level from a map editor, in a form that is the same for Tiled and LDtk. Positions are in the
// editor's pixels, with y downwards.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "host/terrain/grid.h"
#include "model/errors.h"

namespace droves::editors {

/// Where something was written. The name belongs to `Map::files`.
struct Place {
  const std::string* file = nullptr;
  uint32_t line = 0;

  Location location() const { return {file != nullptr ? *file : "", line}; }
};

struct Point {
  double x = 0;
  double y = 0;

  Point operator+(Point other) const { return {x + other.x, y + other.y}; }
  Point operator-(Point other) const { return {x - other.x, y - other.y}; }
  Point operator*(double factor) const { return {x * factor, y * factor}; }
};

using Rgba = std::array<uint8_t, 4>;
inline constexpr Rgba kWhite = {255, 255, 255, 255};

/// A custom property of Tiled's, or a field of LDtk's.
struct Property {
  enum class Type : uint8_t {
    Number,
    Text,
    Reference,  ///< The text is the `id` of an object.
    X,          ///< A coordinate, as is `Y`.
    Y,
  };

  std::string key;  ///< An identifier.
  Type type = Type::Text;
  std::string text = {};
  double number = 0;
  Place at = {};
};

/// What a designer has said about a tile, an object, a layer or the whole map.
struct Metadata {
  std::vector<std::string> tags;     ///< Identifiers that are true of it, such as its class.
  std::vector<Property> properties;  ///< A later one overrides an earlier one with the same key.
};

struct Tile {
  float number = 0;  ///< What the name of a layer reads where it has this tile.
  Rgba color = {};
  Metadata metadata = {};
};

/// A rectangle of cells: a whole layer, a chunk of one, or a single tile.
struct Block {
  Point corner;
  Point cell_size;
  terrain::Extent extent;
  std::vector<uint32_t> cells;  ///< Indices into `Map::tiles`, by rows.
};

struct Object {
  enum class Shape : uint8_t { Rectangle, Ellipse, Capsule, Polygon, Polyline, Text };

  std::string id;
  std::string type;  ///< Its class, or an entity's identifier.
  std::string name;
  Place at;
  Metadata metadata;
  uint32_t tile = 0;  ///< The one that it shows.
  bool is_visible = true;
  bool is_agent = false;  ///< It is then no part of the ground.

  Shape shape = Shape::Rectangle;
  Point origin;
  double degrees = 0;  ///< Clockwise, round the origin.
  // These are relative to the origin, before the rotation. A point is a rectangle of no size.
  Point corner;
  Point size;
  std::vector<Point> points;
};

struct MapLayer {
  std::vector<std::string> names;  ///< Identifiers.
  Metadata metadata;               ///< It applies wherever the layer has a tile or an object.
  Rgba tint = kWhite;              ///< Its alpha is the layer's opacity, and 0 if that is hidden.
  std::vector<Block> blocks;
  std::vector<Object> objects;
};

struct Map {
  std::set<std::string> files;
  Place at;
  terrain::Extent extent;
  Point corner;
  Point tile_size;
  std::optional<Rgba> background;
  Metadata metadata;
  std::vector<Tile> tiles = {Tile{}};  ///< The first stands for an empty cell.
  std::vector<MapLayer> layers;        ///< From the bottom up.
  std::vector<Diagnostic> warnings;

  /// From the top left of the map.
  Point in_tiles(Point pixel) const {
    return {(pixel.x - corner.x) / tile_size.x, (pixel.y - corner.y) / tile_size.y};
  }
};

/// In snake case: "Tall Grass" and "TallGrass" both give "tall_grass". Empty if the name has no
/// ASCII letter or digit.
std::string identifier(std::string_view name);
/// In lower case, and without spaces or punctuation, so that names can be compared loosely.
std::string folded(std::string_view name);
/// A layer's identifier. `position` counts from 1 at the bottom, and names one that has no other.
std::string layer_identifier(std::string_view name, size_t position);

/// Adds the name to the tags, unless it gives no identifier.
void add_tag(Metadata& metadata, std::string_view name);
/// A number if the text is one, or is `true` or `false`.
Property property_of(std::string_view name, std::string_view text, Place at);
/// From "#RRGGBB" or "#AARRGGBB", with or without the "#".
std::optional<Rgba> parse_color(std::string_view text);
/// Each channel of one, scaled by that of the other.
Rgba tinted(Rgba color, Rgba tint);
/// A tint that changes only the opacity.
Rgba faded(double opacity);
/// For a tile that has no picture. Neighbouring numbers get colours that are easy to tell apart.
Rgba stand_in_color(uint32_t number);

}  // namespace droves::editors
