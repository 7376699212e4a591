// Positions, distances and angles in a world that wraps round or has walls. Each function works on
// one axis.
#pragma once

#include "model/extended.h"

namespace droves::geometry {

/// Wraps onto a torus. The result is in [0, side), even though -1e-6F + 1024 rounds to 1024.
template <Like<float> Float>
DROVES_INLINE Float wrapped(Float v, Same<Float> side) {
  const Float rest = v - side * maths::floor(v / side);
  const Float inside = select(rest < 0, rest + side, rest);
  return select(inside > 0, select(inside < side, inside, 0), 0);
}

/// Clamps to [0, side].
template <Like<float> Float>
DROVES_INLINE Float walled(Float v, Same<Float> side) {
  return select(v > 0, select(v < side, v, side), 0);
}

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
template <Like<float> Float>
DROVES_INLINE Float shortest(Float offset, Same<Float> side) {
  const Float half = 0.5F * side;
  return select(offset > half, offset - side, select(offset < -half, offset + side, offset));
}

/// The same direction, in about -pi..pi.
DROVES_INLINE auto plain_angle(Like<float> auto angle) {
  constexpr float kTurn = 2 * maths::kPi;
  return maths::storable(angle - kTurn * maths::floor(angle * (1 / kTurn) + 0.5F));
}

/// The index, below `cells`, of the cell that holds a coordinate measured in cell widths.
DROVES_INLINE auto cell_at(Like<float> auto scaled, Like<uint32_t> auto cells) {
  const auto last = convert<int32_t>(cells - 1);
  const auto cell = convert<int32_t>(walled(scaled, 0x1p30F));
  return convert<uint32_t>(select(cell < last, cell, last));
}

/// The middle of a grid's cell, which is `place` cells along. The last may be cut short by the edge.
template <class Real>
Real cell_centre(Real place, Real side, Real length) {
  const Real from = place * side;
  const Real to = from + side;
  return (from + select(to < length, to, length)) * 0.5F;
}

}  // namespace droves::geometry
