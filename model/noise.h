// `noise(x, y)`: a draw at each whole point, blended smoothly in between.
#pragma once

#include "model/random.h"

namespace droves::draws {

/// In 0..1. Beyond 2^30, or for NaN, a coordinate counts as 0.
DROVES_INLINE float noise(float x, float y, uint32_t key_low, uint32_t key_high) {
  x = maths::abs(x) < 0x1p30F ? x : 0;
  y = maths::abs(y) < 0x1p30F ? y : 0;
  const float left = maths::floor(x);
  const float top = maths::floor(y);
  const auto column = static_cast<uint32_t>(static_cast<int32_t>(left));
  const auto row = static_cast<uint32_t>(static_cast<int32_t>(top));
  const auto corner = [&](uint32_t right, uint32_t down) {
    return uniform(bits(key_low, key_high, column + right, row + down));
  };
  const auto blend = [](float a, float b, float t) { return a + (b - a) * (t * t * (3 - 2 * t)); };
  return maths::unit(blend(blend(corner(0, 0), corner(1, 0), x - left),
                           blend(corner(0, 1), corner(1, 1), x - left), y - top));
}

}  // namespace droves::draws
