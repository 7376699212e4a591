// Positions, distances and angles in a world that wraps round or has walls. Each function works on
// one axis.
#pragma once

#include "model/extended.h"

namespace droves::geometry {

/// Wraps onto a torus. The result is in [0, side), even though -1e-6F + 1024 rounds to 1024.
DROVES_INLINE float wrapped(float v, float side) {
  const float rest = v - side * maths::floor(v / side);
  const float inside = rest < 0 ? rest + side : rest;
  return inside > 0 ? (inside < side ? inside : 0) : 0;
}

/// Clamps to [0, side].
DROVES_INLINE float walled(float v, float side) { return v > 0 ? (v < side ? v : side) : 0; }

/// The low part of a coordinate after its high part has been wrapped or clamped to `confined`. On a
/// torus, a position so little below 0 that it wraps to 0 keeps the difference, or small steps
/// would never cross the edge.
template <class Real>
Real low_part_after(Extended<Real> wanted, Real confined, bool wraps) {
  using namespace extended;  // NOLINT(google-build-using-namespace): the operations on a `Real`.
  const Real below = only_if(wanted.high < 0.0F, only_if(wanted.high > -1.0F, wanted.high));
  return select(equal(confined, wanted.high), wanted.low,
                wraps ? only_if(equal(confined, 0.0F), below) : Real{});
}

/// The shorter way round a torus, given the plain difference of two positions on it.
DROVES_INLINE float shortest(float offset, float side) {
  const float half = 0.5F * side;
  return offset > half ? offset - side : (offset < -half ? offset + side : offset);
}

/// The same direction, in about -pi..pi.
DROVES_INLINE float plain_angle(float angle) {
  constexpr float kTurn = 2 * maths::kPi;
  return maths::storable(angle - kTurn * maths::floor(angle * (1 / kTurn) + 0.5F));
}

/// The index, below `cells`, of the cell that holds a coordinate measured in cell widths.
DROVES_INLINE uint32_t cell_at(float scaled, uint32_t cells) {
  const auto last = static_cast<int32_t>(cells - 1);
  const auto cell = static_cast<int32_t>(scaled > 0 ? (scaled < 0x1p30F ? scaled : 0x1p30F) : 0);
  return static_cast<uint32_t>(cell < last ? cell : last);
}

}  // namespace droves::geometry
