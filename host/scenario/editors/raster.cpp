#include "host/scenario/editors/raster.h"

#include <fmt/format.h>

#include "host/scenario/limits.h"

namespace droves::editors {
namespace {

/// What a comparison of names is taken to cost, beside the drawing of one tile.
constexpr uint64_t kLookUpSteps = 8;
/// A longer one is prose, such as the words on a sign, and names no ground value.
constexpr size_t kLongestText = 40;

class ValueNames {
 public:
  explicit ValueNames(Place at) : at_(at) {}

  void add(const std::string& key) {
    if (!key.empty()) values_[key] = {key};
    check_count();
  }

  void add(const Metadata& metadata) {
    for (const std::string& tag : metadata.tags) add(tag);
    for (const Property& property : metadata.properties) {
      if (property.type == Property::Type::Number) add(property.key);
      if (property.type != Property::Type::Text || property.key.empty()) continue;
      const std::string text = identifier(property.text);
      if (text.empty() || text.size() > kLongestText) continue;
      values_.try_emplace(identifier(property.key + '_' + text), GroundValue{property.key, {text}});
      check_count();
    }
  }

  std::map<std::string, GroundValue> take() { return std::move(values_); }

 private:
  void check_count() const {
    if (values_.size() <= limits::kMapValues) return;
    throw InputError(at_.location(), fmt::format("the map's layers, classes and properties give "
                                                 "more than the limit of {} ground values",
                                                 limits::kMapValues));
  }

  Place at_;
  std::map<std::string, GroundValue> values_;
};

std::optional<float> read_property(const Property& property, const GroundValue& wanted) {
  if (wanted.texts.empty()) {
    if (property.type != Property::Type::Number) return std::nullopt;
    return static_cast<float>(property.number);
  }
  const auto found = std::ranges::find(wanted.texts, identifier(property.text));
  return static_cast<float>(found != wanted.texts.end() ? found - wanted.texts.begin() + 1 : 0);
}

void blend_onto(Rgb& below, Rgba above) {
  for (size_t nth = 0; nth < below.size(); ++nth) {
    below[nth] =
        static_cast<uint8_t>((above[nth] * above[3] + below[nth] * (255 - above[3]) + 127) / 255);
  }
}

}  // namespace

std::map<std::string, GroundValue> ground_values(const Map& map) {
  ValueNames names(map.at);
  names.add(map.metadata);
  for (const Tile& tile : map.tiles) names.add(tile.metadata);
  for (const MapLayer& layer : map.layers) {
    for (const std::string& name : layer.names) names.add(name);
    names.add(layer.metadata);
    for (const Object& object : layer.objects) {
      if (!object.is_agent) names.add(object.metadata);
    }
  }
  return names.take();
}

std::optional<float> Rasteriser::value_in(const Metadata& metadata, const GroundValue& wanted) {
  const std::vector<Property>& properties = metadata.properties;
  coverage_.spend(kLookUpSteps * (1 + metadata.tags.size() + properties.size()));
  const auto last =
      std::ranges::find(properties.rbegin(), properties.rend(), wanted.key, &Property::key);
  if (last != properties.rend()) return read_property(*last, wanted);
  if (wanted.texts.empty() && std::ranges::count(metadata.tags, wanted.key) != 0) return 1.0F;
  return std::nullopt;
}

void Rasteriser::draw_values(const MapLayer& layer, const GroundValue& wanted,
                             const std::vector<std::optional<float>>& by_tile,
                             std::vector<float>& field) {
  const bool is_named = wanted.texts.empty() && std::ranges::count(layer.names, wanted.key) != 0;
  const std::optional<float> of_layer = value_in(layer.metadata, wanted);
  for (const Block& block : layer.blocks) {
    if (by_tile.empty() && !of_layer && !is_named) break;
    coverage_.for_each_tile(block, [&](uint32_t tile, uint32_t cell) {
      const float otherwise = of_layer.value_or(is_named ? map_.tiles[cell].number : field[tile]);
      field[tile] = by_tile.empty() ? otherwise : by_tile[cell].value_or(otherwise);
    });
  }
  for (const Object& object : layer.objects) {
    const std::optional<float> value = value_in(object.metadata, wanted);
    if (object.is_agent || (!value && !of_layer && !is_named)) continue;
    const float drawn = value.value_or(of_layer.value_or(1));
    coverage_.for_each_tile(object, [&](uint32_t tile) { field[tile] = drawn; });
  }
}

std::vector<float> Rasteriser::values(const GroundValue& wanted) {
  std::vector<std::optional<float>> by_tile;
  for (const Tile& tile : map_.tiles) by_tile.push_back(value_in(tile.metadata, wanted));
  if (std::ranges::none_of(by_tile, [](const auto& value) { return value.has_value(); }))
    by_tile.clear();
  coverage_.spend(uint64_t{4} * map_.extent.tiles());
  std::vector<float> field(map_.extent.tiles(), value_in(map_.metadata, wanted).value_or(0));
  for (const MapLayer& layer : map_.layers) draw_values(layer, wanted, by_tile, field);
  return field;
}

std::vector<Rgb> Rasteriser::colors(Rgb base) {
  if (map_.background) blend_onto(base, *map_.background);
  std::vector<Rgb> picture(map_.extent.tiles(), base);
  for (const MapLayer& layer : map_.layers) {
    if (layer.tint[3] == 0) continue;
    const auto paint = [&](uint32_t tile, uint32_t cell) {
      blend_onto(picture[tile], tinted(map_.tiles[cell].color, layer.tint));
    };
    for (const Block& block : layer.blocks) coverage_.for_each_tile(block, paint);
    for (const Object& object : layer.objects) {
      if (object.tile == 0 || object.is_agent || !object.is_visible) continue;
      coverage_.for_each_tile(object, [&](uint32_t tile) { paint(tile, object.tile); });
    }
  }
  return picture;
}

}  // namespace droves::editors
