// The last step of a lottery: goes through the sorted queue of bids, and grants each pool's until
// one does not fit. The CPU and a GPU both run this code.
#pragma once

#include "kernels/bytecode/operations.h"
#include "model/limits.h"

namespace droves::kernels {

/// A bid's sort key, from the top: which var or whose seats (9 bits), whether it adds, whether the
/// total is rounded to a `DoubleFloat`, the owner's ref (29), and its priority (24), which is by
/// lot or, for a seat, by the wait. All but the last name its pool.
inline constexpr uint32_t kLotBits = 24;
inline constexpr uint32_t kRoundedBit = 53;
inline constexpr uint32_t kAddsBit = 54;
inline constexpr uint32_t kResourceShift = 55;

struct GrantJob {
  const uint32_t* order = nullptr;  ///< The bids' refs, by key.
  const uint64_t* keys = nullptr;
  const uint64_t* amounts = nullptr;  ///< The high part of each is its first word.
  const uint64_t* bases = nullptr;
  const uint64_t* bounds = nullptr;
  // For additions to bags, and otherwise null. A good is given plus 1, and is 0 outside a bag.
  const uint32_t* goods = nullptr;
  const uint32_t* stacks = nullptr;
  const uint32_t* spares = nullptr;  ///< The bag's empty slots.
  uint32_t* granted = nullptr;       ///< All 0 to begin with.

  /// The thread of a pool's first bid does the whole pool, since each result depends on the bids
  /// before it.
  DROVES_INLINE void operator()(uint32_t first, uint32_t bids) const {
    const uint64_t pool = pool_at(first);
    if (first != 0 && pool_at(first - 1) == pool) return;
    if (goods != nullptr && goods[order[first] - 1] != 0) return fill_bag(first, bids);
    ExactSum change;
    for (uint32_t at = first; at < bids && pool_at(at) == pool; ++at) {
      const uint32_t row = order[at] - 1;
      change += amount(row);
      if (!fits(row, total(row, change))) return;
      granted[row] = kTrueBits;
    }
  }

  DROVES_INLINE uint64_t pool_at(uint32_t at) const { return keys[order[at] - 1] >> kLotBits; }

  DROVES_INLINE ExactSum amount(uint32_t row) const {
    return ExactSum::of(words::pair(low_word(amounts[row]), high_word(amounts[row])));
  }

  DROVES_INLINE double total(uint32_t row, const ExactSum& change) const {
    const double sum = bit_cast<double>(bases[row]) + change.value();
    return (keys[row] >> kRoundedBit & 1U) != 0 ? to_double(from_double(sum)) : sum;
  }

  DROVES_INLINE bool fits(uint32_t row, double sum) const {
    const auto bound = bit_cast<double>(bounds[row]);
    const bool passes = (keys[row] >> kAddsBit & 1U) != 0 ? sum > bound : sum < bound;
    return !passes;
  }

  DROVES_INLINE void fill_bag(uint32_t first, uint32_t bids) const {
    ExactSum changes[limits::kGoods];
    float slots_taken = 0;
    for (uint32_t at = first; at < bids && pool_at(at) == pool_at(first); ++at) {
      const uint32_t row = order[at] - 1;
      ExactSum& change = changes[goods[row] - 1];
      const auto filled = [&] {
        return maths::ceil(static_cast<float>(total(row, change)) / from_bits(stacks[row]));
      };
      const float before = filled();
      change += amount(row);
      slots_taken += filled() - before;
      if (!fits(row, total(row, change)) || slots_taken > from_bits(spares[row])) return;
      granted[row] = kTrueBits;
    }
  }
};

}  // namespace droves::kernels
