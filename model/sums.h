// Exact sums in fixed point. Terms are added as integers, in units of 2^-32, so the result does not
// depend on their order.
#pragma once

#include "model/extended.h"

namespace droves {

/// Three limbs, worth 2^-32, 1 and 2^32. A term puts under 2^32 in each, so 2^31 terms can be added
/// limb by limb, by atomic operations too, with no carry.
struct ExactSum {
  static constexpr int64_t kLimb = int64_t{1} << 32;

  int64_t low = 0;
  int64_t middle = 0;
  int64_t high = 0;

  /// Clamps the term to +-2^62 and rounds it, halves to even. It must not be NaN.
  static DROVES_INLINE ExactSum of(float term) {
    if (maths::abs(term) < 0x1p30F) return of_units(::llrintf(term * 0x1p32F));
    const auto whole = static_cast<int64_t>(maths::max(maths::min(term, 0x1p62F), -0x1p62F));
    return {0, whole % kLimb, whole / kLimb};
  }

  /// A number of 2^-32.
  static DROVES_INLINE ExactSum of_units(int64_t units) {
    return {units % kLimb, units / kLimb, 0};
  }

  static DROVES_INLINE ExactSum of(DoubleFloat term) { return of(term.high) += of(term.low); }

  DROVES_INLINE ExactSum& operator+=(const ExactSum& other) {
    low += other.low;
    middle += other.middle;
    high += other.high;
    return *this;
  }

  DROVES_INLINE double value() const {
    const int64_t units = middle + (low >> 32);
    const auto top = static_cast<double>(high + (units >> 32));
    return (top * 0x1p32 + static_cast<double>(units & 0xffffffff)) +
           static_cast<double>(low & 0xffffffff) * 0x1p-32;
  }
};

/// An aggregate's terms may be of any size. So it keeps an `ExactSum` for each band of 32 binary
/// exponents, in which terms are scaled to between 2^-6 and 2^26. There they are exact, and their
/// squares are in range.
namespace bands {

inline constexpr uint32_t kCount = 9;

/// Everyday numbers, from 2^-12 to 2^20, share the middle band.
DROVES_INLINE auto shifted_exponent(Like<float> auto term) {
  return (to_bits(term) >> 23U & 0xffU) + 13;
}
DROVES_INLINE auto band_of(Like<float> auto term) { return shifted_exponent(term) >> 5U; }
/// For any term but 0.
DROVES_INLINE auto scaled(Like<float> auto term) {
  return from_bits((to_bits(term) & 0x807fffffU) | ((shifted_exponent(term) & 31U) + 121) << 23U);
}

/// `sum_of` gives a band's sum of scaled terms, or for a `power` of 2 that of their squares.
template <class SumOf>
DROVES_INLINE double total(uint32_t power, SumOf sum_of) {
  double sum = 0;
  for (uint32_t band = 0; band < kCount; ++band) {
    const uint64_t exponent = 1023 + power * 32 * band - power * 134;
    sum += sum_of(band) * bit_cast<double>(exponent << 52U);
  }
  return sum;
}

}  // namespace bands

/// The standard deviation, from the mean square of the members' offsets from the mean. Those are
/// offsets from the rounded mean, so the rounding's own share is taken off again.
DROVES_INLINE double deviation(double mean_square, double mean) {
  const double rounding = mean - to_double(from_double(mean));
  const double variance = mean_square - rounding * rounding;
  return variance > 0 ? ::sqrt(variance) : 0;
}

}  // namespace droves
