// Working memory for path searches, which the threads of the CPU or of a GPU borrow in turn. No
// result depends on which workspace a search gets.
#pragma once

#include <atomic>

#include "model/pathfinding/nav_table.h"

namespace droves::pathfinding {

/// A search covers at most this many sectors tile by tile. It crosses the others portal to portal.
inline constexpr uint32_t kMostFineSectors = 8;

/// A search's memory, with room for the portals of `sectors` sectors.
struct Workspace {
  uint32_t* words;
  uint32_t sectors;

  DROVES_INLINE uint32_t nodes() const {
    return kMostFineSectors * table::kSectorTiles + sectors * table::kMostPortals;
  }
  /// Of its hash table of sectors.
  DROVES_INLINE uint32_t buckets() const { return 2 * (sectors + kMostFineSectors); }
  DROVES_INLINE uint32_t size() const { return 6 * nodes() + 2 * buckets(); }
};

/// Many small workspaces, and a few that are large enough for any search. Its words are a header,
/// a lock for each workspace, and then the workspaces.
class SearchPool {
 public:
  static constexpr uint32_t kSmallSectors = 120;

  struct Shape {
    uint32_t small = 1;
    uint32_t large = 1;
    uint32_t sectors = 0;  ///< Of the largest map.

    /// These begin as the shape and then zeros. The rest may begin as anything.
    DROVES_INLINE uint32_t first_words() const { return kLine * (1 + small + large); }
    DROVES_INLINE uint64_t words() const {
      return first_words() + uint64_t{small} * Workspace{nullptr, kSmallSectors}.size() +
             uint64_t{large} * Workspace{nullptr, sectors}.size();
    }
  };

  DROVES_INLINE explicit SearchPool(uint32_t* words) : words_(words) {}

  /// Waits until one is free. Give the number that it returns to `release`.
  DROVES_INLINE uint32_t acquire(bool is_large) const {
    const uint32_t first = is_large ? shape().small : 0;
    const uint32_t count = is_large ? shape().large : shape().small;
    for (uint32_t nth = thread_hint() % count;; nth = nth + 1 < count ? nth + 1 : 0) {
      if (exchange<1>(first + nth) == 0) return first + nth;
    }
  }
  DROVES_INLINE void release(uint32_t number) const { exchange<0>(number); }

  DROVES_INLINE Workspace workspace(uint32_t number) const {
    const Shape all = shape();
    const uint32_t small = number < all.small ? number : all.small;
    return {words_ + Shape{small, number - small, all.sectors}.words() +
                size_t{kLine} * (all.small + all.large - number),
            number < all.small ? kSmallSectors : all.sectors};
  }

 private:
  static constexpr uint32_t kLine = 16;  ///< Each lock has a cache line to itself.

  DROVES_INLINE Shape shape() const { return {words_[0], words_[1], words_[2]}; }

  template <uint32_t kValue>
  DROVES_INLINE uint32_t exchange(uint32_t number) const {
    uint32_t& lock = words_[size_t{kLine} * (1 + number)];
#ifdef __CUDA_ARCH__
    uint32_t old = 0;
    if constexpr (kValue != 0) {
      asm volatile("atom.acquire.gpu.exch.b32 %0, [%1], 1;" : "=r"(old) : "l"(&lock) : "memory");
    } else {
      asm volatile("atom.release.gpu.exch.b32 %0, [%1], 0;" : "=r"(old) : "l"(&lock) : "memory");
    }
    return old;
#else
    return std::atomic_ref(lock).exchange(kValue, std::memory_order_acq_rel);
#endif
  }

  /// So that a thread mostly gets the workspace that is in its cache.
  static DROVES_INLINE uint32_t thread_hint() {
#ifdef __CUDA_ARCH__
    return blockIdx.x * blockDim.x + threadIdx.x;
#else
    const char on_stack = 0;
    return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(&on_stack) >> 23U);
#endif
  }

  uint32_t* words_;
};

}  // namespace droves::pathfinding
