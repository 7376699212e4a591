// Flattens a map's layers into a value or a colour for each tile. A higher layer covers a lower
// one.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "host/scenario/editors/coverage.h"
#include "host/scenario/editors/map.h"

namespace droves::editors {

struct GroundValue {
  std::string key;  ///< Of a layer, a tag or a property.
  /// If there are any, the value is the place among them of a text property's identifier, from 1.
  std::vector<std::string> texts = {};
};

/// All that the map can give, by name. Throws an InputError if there are too many.
std::map<std::string, GroundValue> ground_values(const Map& map);

/// Its functions throw an InputError once they have done more work, in all, than the limit.
class Rasteriser {
 public:
  explicit Rasteriser(const Map& map) : map_(map), coverage_(map) {}

  /// 0 wherever nothing sets it.
  std::vector<float> values(const GroundValue& wanted);
  /// `base` shows where the map has neither a tile nor a background.
  std::vector<Rgb> colors(Rgb base);

 private:
  std::optional<float> value_in(const Metadata& metadata, const GroundValue& wanted);
  /// `by_tile` has the value, if any, that each of the map's tiles sets.
  void draw_values(const MapLayer& layer, const GroundValue& wanted,
                   const std::vector<std::optional<float>>& by_tile, std::vector<float>& field);

  const Map& map_;
  Coverage coverage_;
};

}  // namespace droves::editors
