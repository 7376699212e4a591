#include "render/draw/sprite_cells.h"

#include <algorithm>
#include <cmath>

namespace droves::render {
namespace {

using Texel = std::array<float, 4>;  ///< From 0 to 1, and multiplied by alpha.

constexpr size_t kCellTexels = size_t{kSpriteCell} * kSpriteCell;

float luminance(const Texel& texel) { return 0.3F * texel[0] + 0.6F * texel[1] + 0.1F * texel[2]; }

void add_sample(const terrain::DeepPicture& picture, float x, float y, float weight, Texel& sum) {
  const auto column = static_cast<int>(std::floor(x));
  const auto row = static_cast<int>(std::floor(y));
  if (column < 0 || row < 0 || column >= picture.extent.columns || row >= picture.extent.rows)
    return;
  const std::array<uint16_t, 4>& pixel = picture.pixels[picture.extent.tile(column, row)];
  const float alpha = weight * static_cast<float>(pixel[3]) / UINT16_MAX;
  for (size_t i = 0; i < 3; ++i) sum[i] += alpha * static_cast<float>(pixel[i]) / UINT16_MAX;
  sum[3] += alpha;
}

/// Centred, with its longer side filling the cell. A box filter keeps pixel art sharp.
std::vector<Texel> fitted_to_cell(const terrain::DeepPicture& picture) {
  const auto width = static_cast<float>(picture.extent.columns);
  const auto height = static_cast<float>(picture.extent.rows);
  const float step = std::max(width, height) / kSpritePixels;
  const int samples = static_cast<int>(step) + 1;
  const float weight = 1 / static_cast<float>(samples * samples);
  const auto source = [&](int texel, int sample, float side) {
    const float within = (static_cast<float>(sample) + 0.5F) / static_cast<float>(samples);
    return side / 2 + (static_cast<float>(texel) + within - kSpriteCell / 2.0F) * step;
  };
  std::vector<Texel> cell(kCellTexels);
  for (int at = 0; at < kSpriteCell * kSpriteCell; ++at) {
    for (int i = 0; i < samples * samples; ++i) {
      add_sample(picture, source(at % kSpriteCell, i % samples, width),
                 source(at / kSpriteCell, i / samples, height), weight, cell[at]);
    }
  }
  return cell;
}

/// From each texel to the nearest that is opaque, by a chamfer distance transform.
std::vector<float> distances_to_body(const std::vector<Texel>& cell) {
  constexpr float kDiagonal = 1.4F;
  std::vector<float> distances(kCellTexels);
  std::ranges::transform(cell, distances.begin(), [](const Texel& texel) {
    return texel[3] >= 0.5F ? 0.0F : float{kSpriteCell};
  });
  for (int pass = 0; pass < 2; ++pass) {
    for (size_t at = kSpriteCell + 1; at < kCellTexels; ++at) {
      const size_t above = at - kSpriteCell;
      distances[at] =
          std::min({distances[at], distances[at - 1] + 1, distances[above] + 1,
                    distances[above - 1] + kDiagonal, distances[above + 1] + kDiagonal});
    }
    std::ranges::reverse(distances);
  }
  return distances;
}

float mean_luminance(const std::vector<Texel>& cell) {
  float light = 0;
  float area = 0;
  for (const Texel& texel : cell) {
    light += luminance(texel);
    area += texel[3];
  }
  return area > 0 ? light / area : 0;
}

std::array<uint8_t, 4> texel_bytes(const Texel& texel) {
  std::array<uint8_t, 4> bytes = {};
  std::ranges::transform(texel, bytes.begin(), [](float channel) {
    return static_cast<uint8_t>(std::lround(255 * std::clamp(channel, 0.0F, 1.0F)));
  });
  return bytes;
}

}  // namespace

// The shader in shaders.h knows the mean shade, and the darkest.
SpriteCells cells_of(const terrain::DeepPicture& picture, bool outlined) {
  constexpr float kOutline = 7;
  constexpr float kMeanShade = 0.75F;
  constexpr float kDarkestShade = 0.25F;
  const std::vector<Texel> cell = fitted_to_cell(picture);
  const std::vector<float> distances = distances_to_body(cell);
  const float mean = mean_luminance(cell);
  const float outline_shade = mean < 0.3F ? 0.9F : 0.06F;
  SpriteCells cells;
  for (size_t at = 0; at < kCellTexels; ++at) {
    const Texel& texel = cell[at];
    const float alpha = texel[3];
    const float behind =
        outlined ? 0.9F * std::clamp(kOutline - distances[at], 0.0F, 1.0F) * (1 - alpha) : 0;
    const float rim = outline_shade * behind;
    cells.colored.push_back(
        texel_bytes({texel[0] + rim, texel[1] + rim, texel[2] + rim, alpha + behind}));
    const float grey =
        std::clamp(luminance(texel) + (kMeanShade - mean) * alpha, kDarkestShade * alpha, alpha);
    cells.grey.push_back(texel_bytes({grey, grey, grey, alpha + behind}));
  }
  return cells;
}

}  // namespace droves::render
