// Walks the sorted line of a contest, and grants bids until one does not fit. Both targets run it.
#pragma once

#include "kernels/bytecode/operations.h"

namespace droves::kernels {

/// A bid's sort key, from the top: which var or whose seats (9 bits), whether it adds, whether the
/// total is a float32, the owner's ref (29), and the lot (24). All but the lot name its pool.
inline constexpr uint32_t kLotBits = 24;
inline constexpr uint32_t kFloat32Bit = 53;
inline constexpr uint32_t kAddsBit = 54;
inline constexpr uint32_t kStockShift = 55;

struct GrantJob {
  const uint64_t* keys = nullptr;
  const uint32_t* amounts = nullptr;
  const uint64_t* bases = nullptr;
  const uint32_t* bounds = nullptr;
  uint32_t* granted = nullptr;  ///< All 0 to begin with.
  uint32_t rows = 0;

  /// The first row of each pool does all of its work: a bid's fate depends on all before it.
  DROVES_INLINE void operator()(uint32_t first) const {
    const uint64_t key = keys[first];
    if (first != 0 && keys[first - 1] >> kLotBits == key >> kLotBits) return;
    const bool adds = (key >> kAddsBit & 1U) != 0;
    const double bound = from_bits(bounds[first]);
    ExactSum change;
    for (uint32_t row = first; row < rows && keys[row] >> kLotBits == key >> kLotBits; ++row) {
      change += ExactSum::of(from_bits(amounts[row]));
      double total = bit_cast<double>(bases[first]) + change.value();
      if ((key >> kFloat32Bit & 1U) != 0) total = static_cast<float>(total);
      if (adds ? total > bound : total < bound) return;
      granted[row] = kTrueBits;
    }
  }
};

}  // namespace droves::kernels
