#include "host/scenario/editors/tile_colors.h"

#include "host/scenario/limits.h"
#include "host/terrain/pictures.h"

namespace droves::editors {
namespace {

ImageRegion clipped(ImageRegion region, terrain::Extent extent) {
  region.width = std::clamp<int64_t>(extent.columns - region.left, 0, region.width);
  region.height = std::clamp<int64_t>(extent.rows - region.top, 0, region.height);
  return region;
}

/// Each pixel counts by its opacity. The region must have some pixels.
Rgba average_color(const terrain::DeepPicture& picture, ImageRegion region,
                   std::optional<Rgba> transparent) {
  std::array<uint64_t, 4> sums = {};
  for (int64_t y = region.top; y < region.top + region.height; ++y) {
    for (int64_t x = region.left; x < region.left + region.width; ++x) {
      const auto& deep = picture.pixels[static_cast<size_t>(y * picture.extent.columns + x)];
      const auto byte = [&](size_t nth) { return static_cast<uint8_t>(deep[nth] >> 8U); };
      if (transparent == Rgba{byte(0), byte(1), byte(2), byte(3)}) continue;
      for (size_t nth = 0; nth < 3; ++nth) sums[nth] += uint64_t{byte(nth)} * byte(3);
      sums[3] += byte(3);
    }
  }
  const auto mean = [](uint64_t sum, uint64_t count) {
    return static_cast<uint8_t>(count == 0 ? 0 : (sum + count / 2) / count);
  };
  return {mean(sums[0], sums[3]), mean(sums[1], sums[3]), mean(sums[2], sums[3]),
          mean(sums[3], static_cast<uint64_t>(region.width * region.height))};
}

/// Throws a BadImage.
terrain::DeepPicture open_picture(Reader& reader, const std::string& path) {
  // Another format is not opened, which keeps it out of snapshots.
  if (!folded(path).ends_with("png")) throw terrain::BadImage("is not a PNG");
  std::string cause;
  const std::optional<loader::Attachment> file = reader.open(path, cause);
  if (!file) throw terrain::BadImage("cannot be read (" + cause + ")");
  return terrain::read_png(file->bytes);
}

}  // namespace

void TileColors::add(uint32_t tile, const TileImage& image, ImageRegion region) {
  if (image.path.empty()) return;
  requests_.try_emplace(image.path, Request{image}).first->second.tiles.emplace_back(tile, region);
}

void TileColors::apply(Reader& reader) const {
  uint64_t pixels = 0;
  const auto count_pixels = [&](uint64_t more) {
    if ((pixels += more) <= limits::kTilesetPixels) return;
    throw terrain::BadImage(
        fmt::format("is past the limit of {} pixels in a map's tilesets", limits::kTilesetPixels));
  };
  for (const auto& [path, request] : requests_) {
    try {
      count_pixels(0);
      const terrain::DeepPicture picture = open_picture(reader, path);
      count_pixels(picture.pixels.size());
      for (const auto& [tile, whole] : request.tiles) {
        const ImageRegion region = clipped(whole, picture.extent);
        if (region.width == 0 || region.height == 0) continue;
        count_pixels(static_cast<uint64_t>(region.width * region.height));
        reader.map.tiles[tile].color = average_color(picture, region, request.image.transparent);
      }
    } catch (const terrain::BadImage& error) {
      reader.warn(
          request.image.at.location(),
          fmt::format("tiles get stand-in colours, as the image '{}' {}", path, error.what()));
    }
  }
}

}  // namespace droves::editors
