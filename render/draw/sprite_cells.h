// Turns an icon or an image into the two square cells that a sprite sheet holds for it.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "host/terrain/pictures.h"

namespace droves::render {

/// In pixels. The margin holds an icon's outline, and keeps cells apart in the mipmaps.
inline constexpr int kSpritePixels = 128;
inline constexpr int kSpriteMargin = 16;
inline constexpr int kSpriteCell = kSpritePixels + 2 * kSpriteMargin;

/// By rows from the top, with the colours multiplied by alpha.
struct SpriteCells {
  using Pixels = std::vector<std::array<uint8_t, 4>>;

  Pixels colored;
  /// To be tinted. The body's mean shade is the same for all sprites, and the outline is black.
  Pixels grey;
};

SpriteCells cells_of(const terrain::DeepPicture& picture, bool outlined);

}  // namespace droves::render
