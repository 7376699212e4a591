// Deterministic maths functions, which give the same bits on every processor.
//
// Only + - * /, sqrt and floor are used: IEEE 754 fixes those, whereas each platform has its own
// exp, log and sin. Nothing branches, so that loops over these functions vectorise.
#pragma once

#include <cmath>

#include "model/portable.h"

namespace droves::maths {

inline constexpr float kPi = 3.14159265358979323846F;

DROVES_INLINE float infinity() { return from_bits(0x7f800000U); }
DROVES_INLINE float nan() { return from_bits(0x7fc00000U); }
DROVES_INLINE float abs(float v) { return from_bits(to_bits(v) & 0x7fffffffU); }
DROVES_INLINE float floor(float v) { return ::floorf(v); }
DROVES_INLINE float sqrt(float v) { return ::sqrtf(v); }
DROVES_INLINE bool is_nan(float v) { return (to_bits(v) & 0x7fffffffU) > 0x7f800000U; }
DROVES_INLINE bool is_finite(float v) { return (to_bits(v) & 0x7fffffffU) < 0x7f800000U; }
DROVES_INLINE bool is_finite(double v) { return ::fabs(v) <= 0x1.fffffffffffffp1023; }

/// As a condition, zero and NaN are false.
DROVES_INLINE bool holds(float v) { return abs(v) > 0; }
DROVES_INLINE bool both(float a, float b) { return (holds(a) ? abs(b) : 0) > 0; }
DROVES_INLINE bool either(float a, float b) { return (holds(a) ? 1 : abs(b)) > 0; }
DROVES_INLINE float number(bool truth) { return truth ? 1.0F : 0.0F; }

/// A NaN on either side comes through, so that the run can warn of it.
DROVES_INLINE float min(float a, float b) { return is_nan(a) ? a : (a < b ? a : b); }
DROVES_INLINE float max(float a, float b) { return is_nan(a) ? a : (a > b ? a : b); }
DROVES_INLINE float unit(float v) { return v < 0 ? 0 : (v > 1 ? 1 : v); }

/// Makes a value fit to be stored: NaN, infinity and -0 all become 0.
DROVES_INLINE float storable(float v) { return is_finite(v) ? v + 0.0F : 0; }
DROVES_INLINE double storable(double v) { return is_finite(v) ? v + 0.0 : 0; }

/// A var's value within its bounds. A NaN bound is no bound, and `low` beats `high`.
template <class Real>
DROVES_INLINE Real bounded(Real v, Real low, Real high) {
  v = v > high ? high : v;
  return storable(v < low ? low : v);
}

/// Rounds down into 0..2^32-1. NaN is 0.
DROVES_INLINE uint32_t to_count(float v) {
  const auto whole = static_cast<uint32_t>(v >= 1 ? (v < 0x1p32F ? v : 0) : 0);
  return v >= 0x1p32F ? 0xffffffffU : whole;
}

DROVES_INLINE uint32_t saturating_add(uint32_t a, uint32_t b) {
  return a + b < a ? 0xffffffffU : a + b;
}

/// Nothing is a multiple of 0.
DROVES_INLINE bool is_multiple(uint64_t count, uint32_t period) {
  return period != 0 && count % period == 0;
}

DROVES_INLINE float with_sign(float magnitude, float sign) {
  return from_bits(to_bits(magnitude) | (to_bits(sign) & 0x80000000U));
}

/// Halves go away from zero.
DROVES_INLINE float round(float v) {
  const float whole = floor(abs(v));
  return with_sign(abs(v) - whole >= 0.5F ? whole + 1 : whole, v);
}

/// Has the sign of `b`, and is smaller than it. Exact while |a / b| < 2^29.
DROVES_INLINE float modulo(float a, float b) {
  const double x = a;
  const double y = b;
  const auto rest = static_cast<float>(x - y * ::floor(x / y));
  const float along = b < 0 ? -rest : rest;
  return along <= 0 ? 0 : (along >= abs(b) ? 0 : rest);
}

DROVES_INLINE float hypot(float a, float b) {
  const double x = a;
  const double y = b;
  return static_cast<float>(::sqrt(x * x + y * y));
}

namespace detail {

inline constexpr double kLn2 = 0.693147180559945309417;

/// c0 + c1 x + c2 x^2 + ...
template <class Real, class... Rest>
DROVES_INLINE Real polynomial(Real x, Real first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return first;
  } else {
    return first + x * polynomial(x, rest...);
  }
}

/// e^v to ten digits, for a result that is then rounded to float32.
DROVES_INLINE double wide_exp(double v) {
  const double held = v > -200 ? (v < 200 ? v : 200) : -200;
  const double twos = ::floor(held * (1 / kLn2) + 0.5);
  const double series = polynomial(held - twos * kLn2, 1.0, 1.0, 1.0 / 2, 1.0 / 6, 1.0 / 24,
                                   1.0 / 120, 1.0 / 720, 1.0 / 5040, 1.0 / 40320, 1.0 / 362880);
  // Adding 2^52 leaves the biased exponent in the low bits of the mantissa.
  return series * bit_cast<double>(bit_cast<uint64_t>(twos + (0x1p52 + 1023)) << 52U);
}

/// The logarithm of a positive, finite number, by the series of 2 atanh((m - 1) / (m + 1)).
DROVES_INLINE double wide_log(float v) {
  const bool tiny = v < 0x1p-100F;
  constexpr uint32_t kRootHalf = 0x3f3504f3U;
  const uint32_t offset = to_bits(tiny ? v * 0x1p64F : v) - kRootHalf;
  const int32_t twos = (static_cast<int32_t>(offset) >> 23) - (tiny ? 64 : 0);
  const double mantissa = from_bits((offset & 0x007fffffU) + kRootHalf);
  const double s = (mantissa - 1) / (mantissa + 1);
  return twos * kLn2 +
         s * polynomial(s * s, 2.0, 2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9, 2.0 / 11, 2.0 / 13);
}

/// sin(v + quarters * pi / 2). Past 2^30 a float32 is coarser than a turn, and counts as 0.
DROVES_INLINE float sine(float v, uint32_t quarters) {
  const double angle = abs(v) < 0x1p30F ? v : 0;
  const double nearest = ::floor(angle * 0.636619772367581343076 + 0.5);
  // pi / 2 in two parts; the first has few enough bits for its product to be exact.
  const auto r = static_cast<float>(angle - nearest * 1.5707962512969970703125 -
                                    nearest * 7.5497899548918821691e-8);
  const uint32_t quadrant = static_cast<uint32_t>(static_cast<int32_t>(nearest)) + quarters;
  const float r2 = r * r;
  const float odd = r + r * r2 * polynomial(r2, -1.0F / 6, 1.0F / 120, -1.0F / 5040, 1.0F / 362880);
  const float even =
      polynomial(r2, 1.0F, -1.0F / 2, 1.0F / 24, -1.0F / 720, 1.0F / 40320, -1.0F / 3628800);
  const float value = (quadrant & 1U) != 0 ? even : odd;
  return is_finite(v) ? from_bits(to_bits(value) ^ (quadrant & 2U) << 30U) : nan();
}

}  // namespace detail

DROVES_INLINE float exp(float v) {
  const auto value = static_cast<float>(detail::wide_exp(v));
  return is_nan(v) ? v : value;
}

DROVES_INLINE float log(float v) {
  const auto value = static_cast<float>(detail::wide_log(v));
  return v > 0 ? (is_finite(v) ? value : v) : (v == 0 ? -infinity() : nan());
}

/// Whole powers up to this are repeated multiplication, from the left.
inline constexpr int kSmallPower = 8;

DROVES_INLINE float pow(float base, float power) {
  const float times = abs(power);
  const auto factor = [&](float nth) { return times >= nth ? base : 1.0F; };
  static_assert(kSmallPower == 8);
  const float product =
      factor(1) * factor(2) * factor(3) * factor(4) * factor(5) * factor(6) * factor(7) * factor(8);
  const float small = power < 0 ? 1 / product : product;

  const float size = abs(base);
  const float extreme = (size == 0) == (power < 0) ? infinity() : 0;
  const auto ordinary = static_cast<float>(detail::wide_exp(detail::wide_log(size) * power));
  const float magnitude =
      size == 1 ? 1 : (size == 0 ? extreme : (is_finite(size) ? ordinary : extreme));
  const float whole = floor(power);
  const float negative =
      whole != power ? nan() : (floor(power / 2) * 2 == power ? magnitude : -magnitude);
  const float large = is_nan(base) ? base : (base < 0 ? negative : magnitude);
  return is_nan(power) ? power
                       : ((whole == power ? times : infinity()) <= kSmallPower ? small : large);
}

DROVES_INLINE float sin(float v) { return detail::sine(v, 0); }
DROVES_INLINE float cos(float v) { return detail::sine(v, 1); }

/// In -pi..pi. The sign of a zero is ignored, and the angle of (0, 0) is 0.
DROVES_INLINE float atan2(float y, float x) {
  const bool steep = abs(y) > abs(x);
  const float lesser = steep ? abs(x) : abs(y);
  const float greater = steep ? abs(y) : abs(x);
  const float ratio = greater == 0 ? lesser : (lesser == greater ? 1 : lesser / greater);
  // Turning back by an eighth of a circle leaves |t| <= tan(pi / 8), where the series is quick.
  const bool turned = ratio > 0.41421356F;
  const float t = turned ? (ratio - 1) / (ratio + 1) : ratio;
  const float t2 = t * t;
  const float series = t + t * t2 *
                               detail::polynomial(t2, -1.0F / 3, 1.0F / 5, -1.0F / 7, 1.0F / 9,
                                                  -1.0F / 11, 1.0F / 13, -1.0F / 15, 1.0F / 17);
  const float octant = turned ? series + kPi / 4 : series;
  const float quadrant = steep ? kPi / 2 - octant : octant;
  const float half = x < 0 ? kPi - quadrant : quadrant;
  return y < 0 ? -half : half;
}

DROVES_INLINE float ceil(float v) { return -floor(-v); }

}  // namespace droves::maths
