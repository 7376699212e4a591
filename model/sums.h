// Sums that have no order: terms are added as integers, in units of 2^-32.
#pragma once

#include "model/maths.h"

namespace droves {

/// Three limbs, worth 2^-32, 1 and 2^32. A term puts under 2^32 in each, so 2^31 terms can be added
/// limb by limb, by atomic operations too, with no carry.
struct ExactSum {
  static constexpr int64_t kLimb = int64_t{1} << 32;

  int64_t low = 0;
  int64_t middle = 0;
  int64_t high = 0;

  /// Holds the term to +-2^62 and rounds it, halves away from zero. It must not be NaN.
  static DROVES_INLINE ExactSum of(float term) {
    if (maths::abs(term) < 0x1p30F) {
      // It is counted in halves of the unit, which is exact. The shift rounds down.
      const auto halves = static_cast<int64_t>(term * 0x1p33F);
      const int64_t units = (halves + (halves > 0 ? 1 : 0)) >> 1;
      return {units % kLimb, units / kLimb, 0};
    }
    const auto whole = static_cast<int64_t>(maths::max(maths::min(term, 0x1p62F), -0x1p62F));
    return {0, whole % kLimb, whole / kLimb};
  }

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

/// The standard deviation, from the mean square of the members' offsets from the mean. Those are
/// float32 offsets from the rounded mean, so the rounding's own share is taken off again.
DROVES_INLINE double deviation(double mean_square, double mean) {
  const double rounding = mean - static_cast<float>(mean);
  const double variance = mean_square - rounding * rounding;
  return variance > 0 ? ::sqrt(variance) : 0;
}

}  // namespace droves
