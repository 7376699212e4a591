// The square, wrapping world and its grid.
#pragma once

#include "bench/by_hand/lanes.h"

namespace by_hand {

/// The grid has bands about as tall as a blob can see, cut into narrow cells. What a group of
/// neighbours can see is then one run of memory in each of a few bands.
struct Torus {
  static constexpr float kBandHeight = 10;
  static constexpr float kCellWidth = 2;

  explicit Torus(float length)
      : side(length),
        bands(static_cast<int>(side / kBandHeight)),
        cells(static_cast<int>(side / kCellWidth)),
        bands_per_unit(static_cast<float>(bands) / side),
        cells_per_unit(static_cast<float>(cells) / side) {}

  /// For places less than one side outside the world.
  template <class Real>
  Real wrapped(Real place) const {
    const Real raised = place < 0 ? place + side : place;
    return raised < side ? raised : raised - side;
  }

  /// The shorter way round. `Real` is `float` or `Floats`.
  template <class Real>
  Real offset(Real from, Real to) const {
    const Real plain = to - from;
    const float half = side / 2;
    return plain > half ? plain - side : (plain < -half ? plain + side : plain);
  }

  float side;
  int bands;
  int cells;  ///< In one band.
  float bands_per_unit;
  float cells_per_unit;
};

}  // namespace by_hand
