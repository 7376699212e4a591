// Compiles maps that are written in the scenario itself: rows of symbols, or a road.
#include <fmt/format.h>

#include "host/scenario/compile/terrain.h"
#include "host/scenario/keys.h"
#include "host/scenario/text/encoding.h"
#include "host/scenario/text/tokens.h"
#include "host/terrain/ground.h"
#include "host/terrain/road.h"
#include "model/limits.h"

namespace droves::loader {
namespace {

constexpr size_t kMostPoints = 1000;
constexpr size_t kMostCustomLayers = 16;

struct Symbol {
  Rgb color = {};
  uint16_t height = 0;
  Biome biome = Biome::Meadow;
  std::map<std::string, float> values = {};
};

Symbol compile_symbol(const Section& section) {
  Context& context = section.context();
  const Table& table = section.table();
  Symbol symbol;
  symbol.biome = static_cast<Biome>(
      table.choice("biome", kBiomeNames).value_or(static_cast<size_t>(Biome::Meadow)));
  symbol.color = table.has("color") ? shaping_color(context, section.color("color", 0))
                                    : terrain::color_of(symbol.biome);
  symbol.height = static_cast<uint16_t>(
      maths::round(shaping_number(section, "height", 0, 0, 1).value_or(0) * terrain::kHeightSteps));
  for (const Value& entry : table.entries()) {
    if (contains(names_of(keys::kSymbol), entry.key)) continue;
    if (entry.key == "colour") {
      context.diagnostics.error(locate(entry.key_at), "the key is spelt 'color'");
    } else if (!is_word(entry.key) ||
               contains({kLayerNames.begin(), kLayerNames.end()}, entry.key)) {
      context.diagnostics.error(
          locate(entry.key_at), "a symbol cannot set '{}': {}", entry.key,
          is_word(entry.key) ? "the ground has that already" : "it is not a name");
    } else {
      const std::string advice = case_advice(entry.key, names_of(keys::kSymbol));
      if (!advice.empty())
        context.diagnostics.warn(locate(entry.key_at), "'{}' is a value of the symbol's own{}",
                                 entry.key, advice);
      symbol.values[entry.key] = shaping_number(section, entry.key, 0, -1e30F, 1e30F).value_or(0);
    }
  }
  return symbol;
}

std::map<char, Symbol> compile_symbols(const Section& symbols) {
  std::map<char, Symbol> known;
  for (const Value& entry : symbols.table().entries()) {
    if (entry.key.size() == 1) {
      known[entry.key[0]] = compile_symbol(symbols.child(entry.key));
    } else {
      symbols.context().diagnostics.error(locate(entry.key_at),
                                          "a symbol is one ASCII character, not '{}'", entry.key);
    }
  }
  return known;
}

/// Reports only the first error, since a mistake tends to be in every row.
bool check_rows(const Value& rows, const std::map<char, Symbol>& symbols,
                Diagnostics& diagnostics) {
  const auto refuse = [&](const Location& at, const std::string& cause) {
    diagnostics.error(at, cause);
    return false;
  };
  if (rows.type != Value::Type::Array || rows.items.empty())
    return refuse(locate(rows.at), R"('rows' is a list of strings, such as ["..o.", "#.##"])");
  const size_t columns = rows.items[0].text.size();
  for (const Value& row : rows.items) {
    if (!expect(row, Value::Type::Text, diagnostics)) return false;
    for (size_t at = 0; at < row.text.size(); ++at) {
      if (symbols.contains(row.text[at])) continue;
      return refuse(locate(row, at),
                    fmt::format("'{}' is not among the terrain's 'symbols'",
                                first_character(std::string_view(row.text).substr(at))));
    }
    if (row.text.size() != columns) {
      return refuse(locate(row.at), fmt::format("this row is {} long, and the first is {}",
                                                row.text.size(), columns));
    }
  }
  if (columns > 0 && std::max(columns, rows.items.size()) <= terrain::kLargestSide) return true;
  return refuse(locate(rows.at),
                fmt::format("the map is {} by {} symbols; it has from 1 to {} along each side",
                            columns, rows.items.size(), terrain::kLargestSide));
}

/// A point may lie outside the world, but not so far that the road's length could overflow.
bool is_near_enough(float coordinate) {
  return maths::abs(coordinate) <= 100 * limits::kLargestSide;
}

/// Empty if they have an error.
std::vector<terrain::Vec2> compile_points(const Section& road) {
  Context& context = road.context();
  const std::string shape = fmt::format(
      "a road's 'points' are from 3 to {} places, such as [[10, 10], [90, 20], [50, 80]]",
      kMostPoints);
  const std::span<const Value> written = one_or_many(road.table().find("points"));
  if (written.size() < 3 || written.size() > kMostPoints) {
    road.error("points", shape);
    return {};
  }
  std::vector<terrain::Vec2> points;
  for (const Value& point : written) {
    if (point.type != Value::Type::Array || point.items.size() != 2) {
      context.diagnostics.error(locate(point.at), "{}{}", shape,
                                point.items.size() > 2 ? kDecimalAdvice : "");
      return {};
    }
    RandomStreams none;
    const auto x = shaping_value(context, lower({context, point.items[0], road.scope(), none}));
    const auto y = shaping_value(context, lower({context, point.items[1], road.scope(), none}));
    if (!x || !y) return {};
    if (!is_near_enough(*x) || !is_near_enough(*y)) {
      context.diagnostics.error(locate(point.at), "the road leaves the world, towards ({}, {})", *x,
                                *y);
      return {};
    }
    points.push_back({*x, *y});
  }
  return points;
}

}  // namespace

std::optional<Terrain> compile_text_map(const Section& terrain, TerrainSource& source) {
  const std::map<char, Symbol> symbols = compile_symbols(terrain.child("symbols"));
  const Value& rows = *terrain.table().find("rows");
  if (!check_rows(rows, symbols, terrain.context().diagnostics)) return std::nullopt;
  std::set<std::string> names;
  for (const auto& [letter, symbol] : symbols) {
    for (const auto& [name, value] : symbol.values) names.insert(name);
  }
  if (names.size() > kMostCustomLayers) {
    terrain.error("symbols", "the symbols set {} values of their own; the limit is {}",
                  names.size(), kMostCustomLayers);
    return std::nullopt;
  }
  for (const std::string& name : names)
    source.custom_layers.push_back({name, CustomLayer::Type::Tile, {}});

  Terrain map;
  map.columns = static_cast<uint32_t>(rows.items[0].text.size());
  map.rows = static_cast<uint32_t>(rows.items.size());
  for (const Value& row : rows.items) {
    for (const char letter : row.text) {
      const Symbol& symbol = symbols.at(letter);
      map.heights.push_back(symbol.height);
      map.biomes.push_back(symbol.biome);
      map.colors.push_back(symbol.color);
      for (CustomLayer& layer : source.custom_layers) {
        const auto given = symbol.values.find(layer.name);
        layer.values.push_back(given != symbol.values.end() ? given->second + 0.0F : 0);
      }
    }
  }
  return map;
}

std::optional<Terrain> compile_road(const Section& terrain, TerrainSource& source, Terrain level) {
  const Section section = terrain.child("road");
  section.table().allow(keys::kRoad);
  const float side = std::min(source.width, source.height);
  const auto width =
      shaping_number(section, "width", side / 25, side / terrain::kLargestSide, side);
  const std::vector<terrain::Vec2> points = compile_points(section);
  if (!width || points.empty()) return std::nullopt;

  const terrain::Road road = terrain::trace_road(points, *width);
  const auto outside = std::ranges::find_if_not(road.line, [&](terrain::Vec2 spot) {
    return spot.x >= 0 && spot.x <= source.width && spot.y >= 0 && spot.y <= source.height;
  });
  std::string error;
  if (outside != road.line.end()) {
    error = fmt::format("the road leaves the world, which is {} by {}, at ({:.6g}, {:.6g})",
                        source.width, source.height, outside->x, outside->y);
  } else if (road.length < road.width || road.length * road.width > source.width * source.height) {
    error = fmt::format(
        "the road is {:.6g} long and {} wide. It must be longer than it is wide, and have less "
        "area than the world",
        road.length, road.width);
  }
  if (!error.empty()) {
    section.error("points", error);
    return std::nullopt;
  }

  const terrain::Vec2 tile{source.width / static_cast<float>(level.columns),
                           source.height / static_cast<float>(level.rows)};
  terrain::RoadRaster raster =
      terrain::rasterise_road(road, terrain::Extent::of(level), tile, level.colors[0]);
  level.colors = std::move(raster.picture.pixels);
  std::vector<float> xs;
  std::vector<float> ys;
  for (const terrain::Vec2 spot : road.line) {
    xs.push_back(spot.x);
    ys.push_back(spot.y);
  }
  source.custom_layers = {{"road_x", CustomLayer::Type::Road, xs},
                          {"road_y", CustomLayer::Type::Road, ys},
                          {"road_bend", CustomLayer::Type::Road, road.bends},
                          {"road_length", CustomLayer::Type::Number, {road.length}},
                          {"road_width", CustomLayer::Type::Number, {road.width}}};
  source.custom_layers.push_back({"road_along", CustomLayer::Type::Tile, std::move(raster.along)});
  source.road_length = road.length;
  source.road_width = road.width;
  return level;
}

}  // namespace droves::loader
