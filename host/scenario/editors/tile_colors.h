// Gives each tile the average colour of its part of a tileset's image.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "host/scenario/editors/reader.h"

namespace droves::editors {

struct TileImage {
  std::string path;  ///< Relative to the map's folder. Empty if there is no image.
  Place at = {};
  std::optional<Rgba> transparent = {};  ///< The colour that stands for no paint.
};

/// A rectangle of an image, in pixels. It is cut off at the image's edges.
struct ImageRegion {
  int64_t left = 0;
  int64_t top = 0;
  int64_t width = 0;
  int64_t height = 0;
};

/// Gathers the tiles first, so that only one image is in memory at a time.
class TileColors {
 public:
  /// `tile` is an index into the map's tiles.
  void add(uint32_t tile, const TileImage& image, ImageRegion region);
  /// An image that cannot be read brings a warning, and its tiles keep the colours that they have.
  void apply(Reader& reader) const;

 private:
  struct Request {
    TileImage image;
    std::vector<std::pair<uint32_t, ImageRegion>> tiles = {};
  };

  std::map<std::string, Request> requests_;  ///< By path.
};

}  // namespace droves::editors
