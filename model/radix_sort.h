// A radix sort that lists rows in the order of their keys, such as agents by id.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace droves {

/// It keeps its working space, so that sorting as many rows again allocates nothing.
class RadixSort {
 public:
  /// The rows by ascending key, with equals in their own order. The list lasts until the next call.
  std::span<const uint32_t> order_of(std::span<const uint64_t> keys) {
    order_.resize(keys.size());
    std::iota(order_.begin(), order_.end(), 0);
    if (std::ranges::is_sorted(keys)) return order_;

    // It goes over just the bits in which the keys differ, in passes of equal width.
    uint64_t lowest = UINT64_MAX;
    uint64_t highest = 0;
    for (const uint64_t key : keys) {
      lowest = std::min(lowest, key);
      highest = std::max(highest, key);
    }
    const auto width = static_cast<uint32_t>(std::bit_width(highest - lowest));
    const uint32_t passes = (width + kMostBits - 1) / kMostBits;
    const uint32_t bits = (width + passes - 1) / passes;
    spare_.resize(keys.size());
    for (uint32_t shift = 0; shift < width; shift += bits) {
      const auto digit = [=](uint64_t key) { return (key - lowest) >> shift & ((1U << bits) - 1); };
      next_.assign(size_t{1} << bits, 0);
      for (const uint64_t key : keys) ++next_[digit(key)];
      std::exclusive_scan(next_.begin(), next_.end(), next_.begin(), 0U);
      for (const uint32_t row : order_) spare_[next_[digit(keys[row])]++] = row;
      order_.swap(spare_);
    }
    return order_;
  }

 private:
  static constexpr uint32_t kMostBits = 11;

  std::vector<uint32_t> order_;
  std::vector<uint32_t> spare_;
  std::vector<uint32_t> next_;  ///< By digit: the place of its next row.
};

}  // namespace droves
