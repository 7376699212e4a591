// Deterministic maths functions, which give the same bits on every processor.
//
// Only + - * /, sqrt and floor are used: IEEE 754 fixes those, whereas each platform has its own
// exp, log and sin. Nothing branches, so that loops over these functions vectorise, and so that the
// JIT compiler can trace them.
#pragma once

#include "model/generic.h"

namespace droves::maths {

inline constexpr float kPi = 3.14159265358979323846F;

DROVES_INLINE float infinity() { return from_bits(0x7f800000U); }
DROVES_INLINE float nan() { return from_bits(0x7fc00000U); }

DROVES_INLINE auto abs(Like<float> auto v) { return from_bits(to_bits(v) & 0x7fffffffU); }
DROVES_INLINE auto floor(Like<float> auto v) { return round_down(v); }
DROVES_INLINE auto ceil(Like<float> auto v) { return -floor(-v); }
DROVES_INLINE auto sqrt(Like<float> auto v) { return square_root(v); }
DROVES_INLINE auto is_nan(Like<float> auto v) { return (to_bits(v) & 0x7fffffffU) > 0x7f800000U; }
DROVES_INLINE auto is_finite(Like<float> auto v) {
  return (to_bits(v) & 0x7fffffffU) < 0x7f800000U;
}
DROVES_INLINE auto is_finite(Like<double> auto v) { return absolute(v) <= 0x1.fffffffffffffp1023; }

/// As a condition, zero and NaN are false.
DROVES_INLINE auto holds(Like<float> auto v) { return abs(v) > 0; }
template <Like<float> Float>
DROVES_INLINE auto both(Float a, Float b) {
  return select(holds(a), abs(b), 0) > 0;
}
template <Like<float> Float>
DROVES_INLINE auto either(Float a, Float b) {
  return select(holds(a), 1, abs(b)) > 0;
}
DROVES_INLINE auto number(Like<bool> auto truth) { return select(truth, 1.0F, 0.0F); }

/// A NaN on either side comes through, so that the run can warn of it.
template <Like<float> Float>
DROVES_INLINE Float min(Float a, Same<Float> b) {
  return select(is_nan(a), a, select(a < b, a, b));
}
template <Like<float> Float>
DROVES_INLINE Float max(Float a, Same<Float> b) {
  return select(is_nan(a), a, select(a > b, a, b));
}

/// Clamps to the bounds. A NaN bound is no bound, and `low` beats `high`.
template <class Real>
DROVES_INLINE Real clamped(Real v, Same<Real> low, Same<Real> high) {
  v = select(v > high, high, v);
  return select(v < low, low, v);
}
DROVES_INLINE auto unit(Like<float> auto v) { return clamped(v, 0, 1); }

/// Makes a value fit to be stored: NaN, infinity and -0 all become 0.
template <class Real>
DROVES_INLINE Real storable(Real v) {
  return select(is_finite(v), v + 0, 0);
}

/// A var's value within its bounds.
template <class Real>
DROVES_INLINE Real bounded(Real v, Real low, Real high) {
  return storable(clamped(v, low, high));
}

/// Rounds down into 0..2^32-1. NaN is 0.
DROVES_INLINE auto to_count(Like<float> auto v) {
  const auto whole = convert<uint32_t>(select(v >= 1, select(v < 0x1p32F, v, 0), 0));
  return select(v >= 0x1p32F, 0xffffffffU, whole);
}

template <Like<uint32_t> Word>
DROVES_INLINE Word saturating_add(Word a, Same<Word> b) {
  return select(a + b < a, 0xffffffffU, a + b);
}

/// Whether `count`, or one of the `slack` numbers before it, is a multiple. None is a multiple of
/// 0.
DROVES_INLINE bool is_multiple(uint64_t count, uint32_t period, uint32_t slack = 0) {
  return period != 0 && count % period <= slack;
}

template <Like<float> Float>
DROVES_INLINE Float with_sign(Float magnitude, Float sign) {
  return from_bits(to_bits(magnitude) | (to_bits(sign) & 0x80000000U));
}

/// Halves go away from zero.
template <Like<float> Float>
DROVES_INLINE Float round(Float v) {
  const Float whole = floor(abs(v));
  return with_sign(select(abs(v) - whole >= 0.5F, whole + 1, whole), v);
}

/// Has the sign of `b`, and is smaller than it. Exact while |a / b| < 2^29.
template <Like<float> Float>
DROVES_INLINE Float modulo(Float a, Same<Float> b) {
  const auto x = convert<double>(a);
  const auto y = convert<double>(b);
  const Float rest = convert<float>(x - y * round_down(x / y));
  const Float along = select(b < 0, -rest, rest);
  return select(along <= 0, 0, select(along >= abs(b), 0, rest));
}

template <Like<float> Float>
DROVES_INLINE Float hypot(Float a, Same<Float> b) {
  const auto x = convert<double>(a);
  const auto y = convert<double>(b);
  return convert<float>(square_root(x * x + y * y));
}

namespace detail {

inline constexpr double kLn2 = 0.693147180559945309417;

/// c0 + c1 x + c2 x^2 + ...
template <class Real, class Coefficient, class... Rest>
DROVES_INLINE auto polynomial([[maybe_unused]] Real x, Coefficient first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return first;
  } else {
    return first + x * polynomial(x, rest...);
  }
}

/// e^v to ten digits, for a result that is then rounded to float32.
template <Like<double> Double>
DROVES_INLINE Double wide_exp(Double v) {
  const Double held = select(v > -200, select(v < 200, v, 200), -200);
  const Double twos = round_down(held * (1 / kLn2) + 0.5);
  const Double series = polynomial(held - twos * kLn2, 1.0, 1.0, 1.0 / 2, 1.0 / 6, 1.0 / 24,
                                   1.0 / 120, 1.0 / 720, 1.0 / 5040, 1.0 / 40320, 1.0 / 362880);
  // Adding 2^52 leaves the biased exponent in the low bits of the mantissa.
  return series * bit_cast<double>(bit_cast<uint64_t>(twos + (0x1p52 + 1023)) << 52U);
}

/// The logarithm of a positive, finite number, by the series of 2 atanh((m - 1) / (m + 1)).
DROVES_INLINE auto wide_log(Like<float> auto v) {
  const auto tiny = v < 0x1p-100F;
  constexpr uint32_t kRootHalf = 0x3f3504f3U;
  const auto offset = to_bits(select(tiny, v * 0x1p64F, v)) - kRootHalf;
  const auto twos = (convert<int32_t>(offset) >> 23) - select(tiny, 64, 0);
  const auto mantissa = convert<double>(from_bits((offset & 0x007fffffU) + kRootHalf));
  const auto s = (mantissa - 1) / (mantissa + 1);
  return convert<double>(twos) * kLn2 +
         s * polynomial(s * s, 2.0, 2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9, 2.0 / 11, 2.0 / 13);
}

/// sin(v + quarters * pi / 2). Past 2^30 a float32 is coarser than a turn, and counts as 0.
template <Like<float> Float>
DROVES_INLINE Float sine(Float v, uint32_t quarters) {
  const auto angle = convert<double>(select(abs(v) < 0x1p30F, v, 0));
  const auto nearest = round_down(angle * 0.636619772367581343076 + 0.5);
  // pi / 2 in two parts; the first has few enough bits for its product to be exact.
  const Float r = convert<float>(angle - nearest * 1.5707962512969970703125 -
                                 nearest * 7.5497899548918821691e-8);
  const auto quadrant = convert<uint32_t>(convert<int32_t>(nearest)) + quarters;
  const Float r2 = r * r;
  const Float odd = r + r * r2 * polynomial(r2, -1.0F / 6, 1.0F / 120, -1.0F / 5040, 1.0F / 362880);
  const Float even =
      polynomial(r2, 1.0F, -1.0F / 2, 1.0F / 24, -1.0F / 720, 1.0F / 40320, -1.0F / 3628800);
  const Float value = select((quadrant & 1U) != 0, even, odd);
  return select(is_finite(v), from_bits(to_bits(value) ^ (quadrant & 2U) << 30U), nan());
}

}  // namespace detail

template <Like<float> Float>
DROVES_INLINE Float exp(Float v) {
  return select(is_nan(v), v, convert<float>(detail::wide_exp(convert<double>(v))));
}

template <Like<float> Float>
DROVES_INLINE Float log(Float v) {
  const Float value = convert<float>(detail::wide_log(v));
  return select(v > 0, select(is_finite(v), value, v), select(v == 0, -infinity(), nan()));
}

/// Below 2^-12, the nearest float32 to the result is `v` itself.
template <Like<float> Float>
DROVES_INLINE Float tanh(Float v) {
  const auto grown = detail::wide_exp(convert<double>(abs(v)) * 2.0);
  const Float size = convert<float>((grown - 1) / (grown + 1));
  return select(abs(v) >= 0x1p-12F, with_sign(size, v), v);
}

/// Whole powers up to this are repeated multiplication, from the left.
inline constexpr int kSmallPower = 8;

template <Like<float> Float>
DROVES_INLINE Float pow(Float base, Same<Float> power) {
  const Float times = abs(power);
  const auto factor = [&](float nth) { return select(times >= nth, base, 1); };
  static_assert(kSmallPower == 8);
  const Float product =
      factor(1) * factor(2) * factor(3) * factor(4) * factor(5) * factor(6) * factor(7) * factor(8);
  const Float small = select(power < 0, 1 / product, product);

  const Float size = abs(base);
  const Float extreme = select((size == 0) == (power < 0), infinity(), 0);
  const Float ordinary =
      convert<float>(detail::wide_exp(detail::wide_log(size) * convert<double>(power)));
  const Float magnitude =
      select(size == 1, 1, select(size == 0, extreme, select(is_finite(size), ordinary, extreme)));
  const Float whole = floor(power);
  const Float negative =
      select(whole != power, nan(), select(floor(power / 2) * 2 == power, magnitude, -magnitude));
  const Float large = select(is_nan(base), base, select(base < 0, negative, magnitude));
  return select(is_nan(power), power,
                select(select(whole == power, times, infinity()) <= kSmallPower, small, large));
}

DROVES_INLINE auto sin(Like<float> auto v) { return detail::sine(v, 0); }
DROVES_INLINE auto cos(Like<float> auto v) { return detail::sine(v, 1); }

/// In -pi..pi. The sign of a zero is ignored, and the angle of (0, 0) is 0.
template <Like<float> Float>
DROVES_INLINE Float atan2(Float y, Same<Float> x) {
  const auto steep = abs(y) > abs(x);
  const Float lesser = select(steep, abs(x), abs(y));
  const Float greater = select(steep, abs(y), abs(x));
  const Float ratio = select(greater == 0, lesser, select(lesser == greater, 1, lesser / greater));
  // Turning back by an eighth of a circle leaves |t| <= tan(pi / 8), where the series is quick.
  const auto turned = ratio > 0.41421356F;
  const Float t = select(turned, (ratio - 1) / (ratio + 1), ratio);
  const Float t2 = t * t;
  const Float series = t + t * t2 *
                               detail::polynomial(t2, -1.0F / 3, 1.0F / 5, -1.0F / 7, 1.0F / 9,
                                                  -1.0F / 11, 1.0F / 13, -1.0F / 15, 1.0F / 17);
  const Float octant = select(turned, series + kPi / 4, series);
  const Float quadrant = select(steep, kPi / 2 - octant, octant);
  const Float half = select(x < 0, kPi - quadrant, quadrant);
  return select(y < 0, -half, half);
}

}  // namespace droves::maths
