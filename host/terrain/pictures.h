// Reads and writes PNG files, makes terrain from images, and draws terrain as shaded relief.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>

#include "host/terrain/layers.h"

namespace droves::terrain {

inline constexpr int kLargestSide = 4096;  ///< In tiles. A float32 then numbers every tile.
inline constexpr uint8_t kOpaque = 255;

template <class Pixel>
struct Image {
  Extent extent;
  std::vector<Pixel> pixels;  ///< By rows, from the top.
};
using Picture = Image<Rgb>;
using DeepPicture = Image<std::array<uint16_t, 4>>;  ///< Red, green, blue and alpha.

/// `what()` is the cause, to follow the file's name.
class BadImage : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Any kind of PNG. Values are taken as they are stored: gamma is ignored.
DeepPicture read_png(std::string_view bytes, int largest_side = kLargestSide);
std::string png_of(const Picture& picture);
/// Grey, with 16 bits.
std::string png_of(const Image<uint16_t>& heights);

/// A designer's map. It has at least one of the two pictures, and they are of one size.
struct MapImages {
  std::optional<DeepPicture> heights;
  std::optional<DeepPicture> colors;
  float sea = kSeaLevel;
  Legend legend;  ///< With none, heights decide the biomes.
};
/// A pixel of `colors` that is less than half opaque counts as unpainted.
Terrain terrain_of(const MapImages& images);
/// Of `colors`, or else of `heights`, from 0 to `kOpaque`. Empty if the picture is wholly opaque.
std::vector<float> alpha_of(const MapImages& images);

/// Lit from the top left, with `zoom` pixels along each side of a tile. A designer's map keeps its
/// square tiles and its plain colours; any other gets smooth outlines and trees.
Picture shaded(const Terrain& terrain, int zoom, bool is_drawn);

/// The same, with the blocked tiles darkened where their biome does not show them to be so.
Picture shaded(const Ground& ground, int zoom, bool is_drawn);
/// That darkening, of a picture of the terrain. `walls` has a float for each tile.
void darken_walls(Picture& picture, const Terrain& terrain, const Table& walls);

/// Draws a disc with a dark rim. `centre` and `radius` are in pixels.
void mark(Picture& picture, Vec2 centre, float radius, Rgb color);

}  // namespace droves::terrain
