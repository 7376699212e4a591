// The last step of a lottery: goes through the sorted queue of bids, and grants each pool's until
// one does not fit. The CPU and a GPU both run this code.
//
// The bids of a joint claim win or lose together, which ties their pools to each other. If such a
// pool has too little for all its bids, they are sorted again by ticket, and take their turns.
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

/// A bid's key for the second sort is its world's ref and then its lot. This bit is set in it once
/// the first pass has settled it.
inline constexpr uint32_t kSettledBit = 63;

/// It is as wide as a pointer, because a GPU's job may have no padding.
enum class GrantPass : uint64_t {  // NOLINT(performance-enum-size)
  Only,                            ///< No claim is joint.
  ByPool,                          ///< It leaves the pools that depend on each other to the next.
  ByTurn,
};

/// What the pass by turn keeps for each bid.
struct BidProgress {
  ExactSum change;         ///< In the first bid for each var: what has been granted.
  float slots_taken = 0;   ///< In the first bid of a pool, as is `is_closed`.
  uint32_t is_closed = 0;  ///< A single bid has not fitted.
  float slots_before = 0;  ///< The pool's, before this bid.
  uint32_t first_of_var = 0;
  uint32_t first_of_pool = 0;
};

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
  GrantPass pass = GrantPass::Only;
  // These are null unless the scenario has joint claims.
  uint64_t* turns = nullptr;
  /// The same for the bids of one claim. The lowest bit is set if there are several.
  const uint64_t* claims = nullptr;
  BidProgress* progress = nullptr;

  /// The thread of a pool's first bid does the whole pool, since each result depends on the bids
  /// before it.
  DROVES_INLINE void operator()(uint32_t first, uint32_t bids) const {
    if (pass == GrantPass::ByTurn) return take_turns(first, bids);
    if (first != 0 && pool_at(first - 1) == pool_at(first)) return;
    if (good_of(order[first] - 1) != 0) {
      fill_bag(first, bids);
    } else {
      fill_var(first, bids);
    }
    if (pass == GrantPass::ByPool) prepare_turns(first, bids);
  }

  DROVES_INLINE uint32_t good_of(uint32_t row) const { return goods != nullptr ? goods[row] : 0; }
  DROVES_INLINE bool is_joint(uint32_t row) const { return (claims[row] & 1U) != 0; }
  DROVES_INLINE uint64_t world_at(uint32_t at) const { return turns[order[at] - 1] >> kLotBits; }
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

  /// Adds a bid to what has been granted from its var and its bag. Returns whether it fits.
  DROVES_INLINE bool take(uint32_t row, ExactSum& change, float& slots_taken) const {
    const auto filled = [&] {
      return maths::ceil(static_cast<float>(total(row, change)) / from_bits(stacks[row]));
    };
    const bool is_in_bag = good_of(row) != 0;
    const float before = is_in_bag ? filled() : 0;
    change += amount(row);
    if (is_in_bag) slots_taken += filled() - before;
    const bool overfills = is_in_bag && slots_taken > from_bits(spares[row]);
    return fits(row, total(row, change)) && !overfills;
  }

  DROVES_INLINE void fill_var(uint32_t first, uint32_t bids) const {
    const uint64_t pool = pool_at(first);
    ExactSum change;
    for (uint32_t at = first; at < bids && pool_at(at) == pool; ++at) {
      const uint32_t row = order[at] - 1;
      change += amount(row);
      if (!fits(row, total(row, change))) return;
      granted[row] = kTrueBits;
    }
  }

  DROVES_INLINE void fill_bag(uint32_t first, uint32_t bids) const {
    ExactSum changes[limits::kGoods];
    float slots_taken = 0;
    for (uint32_t at = first; at < bids && pool_at(at) == pool_at(first); ++at) {
      const uint32_t row = order[at] - 1;
      if (!take(row, changes[goods[row] - 1], slots_taken)) return;
      granted[row] = kTrueBits;
    }
  }

  /// A pool is settled if it has room for all its bids, or if none of them is joint.
  DROVES_INLINE void prepare_turns(uint32_t first, uint32_t bids) const {
    uint32_t end = first;
    bool has_joint_bid = false;
    for (; end < bids && pool_at(end) == pool_at(first); ++end)
      has_joint_bid = has_joint_bid || is_joint(order[end] - 1);
    if (!has_joint_bid || granted[order[end - 1] - 1] != 0) {
      for (uint32_t at = first; at < end; ++at) turns[order[at] - 1] |= uint64_t{1} << kSettledBit;
      return;
    }
    uint32_t first_refs[limits::kGoods + 1] = {};
    for (uint32_t at = first; at < end; ++at) {
      const uint32_t row = order[at] - 1;
      uint32_t& first_ref = first_refs[good_of(row)];
      if (first_ref == 0) first_ref = row + 1;
      progress[row] = {{}, 0, 0, 0, first_ref - 1, order[first] - 1};
      granted[row] = 0;
    }
  }

  /// The thread of a world's first unsettled bid does them all.
  DROVES_INLINE void take_turns(uint32_t first, uint32_t bids) const {
    const uint64_t world = world_at(first);
    if (world >> (kSettledBit - kLotBits) != 0 || (first != 0 && world_at(first - 1) == world))
      return;
    for (uint32_t at = first, end = first; at < bids && world_at(at) == world; at = end) {
      while (end < bids && world_at(end) == world &&
             claims[order[end] - 1] == claims[order[at] - 1])
        ++end;
      take_turn(at, end);
    }
  }

  /// Grants the bids of one claim, or else leaves their pools as they were.
  DROVES_INLINE void take_turn(uint32_t first, uint32_t end) const {
    uint32_t tried = first;
    bool do_all_fit = true;
    for (; tried < end && do_all_fit; ++tried) {
      const uint32_t row = order[tried] - 1;
      BidProgress& bid = progress[row];
      BidProgress& pool = progress[bid.first_of_pool];
      bid.slots_before = pool.slots_taken;
      do_all_fit =
          take(row, progress[bid.first_of_var].change, pool.slots_taken) && pool.is_closed == 0;
      if (!do_all_fit && !is_joint(row)) pool.is_closed = 1;
    }
    while (tried-- > first) {
      const uint32_t row = order[tried] - 1;
      if (do_all_fit) {
        granted[row] = kTrueBits;
        continue;
      }
      const BidProgress& bid = progress[row];
      const ExactSum taken = amount(row);
      progress[bid.first_of_var].change += ExactSum{-taken.low, -taken.middle, -taken.high};
      progress[bid.first_of_pool].slots_taken = bid.slots_before;
    }
  }
};

}  // namespace droves::kernels
