// How the interpreter's threads are laid out, and where each keeps the registers of its program.
#pragma once

#include <cstddef>

#include "kernels/cuda/platform.h"

namespace droves::kernels::gpu {

/// What every card gives a block without being asked for more.
inline constexpr uint32_t kSharedWords = 48 * 1024 / 4;

/// One thread's. Neighbouring threads have neighbouring words, which is the fast pattern in both
/// shared and global memory; an array in the thread would land in slow local memory.
struct Registers {
  uint32_t* first = nullptr;
  uint32_t stride = 0;

  DROVES_INLINE uint32_t& operator[](uint32_t number) const {
    return first[size_t{number} * stride];
  }
};

struct ThreadLayout {
  static constexpr uint32_t kWarp = 32;
  static constexpr uint32_t kLargestBlock = 128;
  static constexpr uint32_t kMostSpillingBlocks = 256;

  ThreadLayout() = default;
  /// `item_count` is not 0. If `spill_words` is not 0 either, the caller must set `spill`.
  ThreadLayout(uint32_t item_count, uint32_t registers) : items(item_count) {
    const bool fits = registers * kWarp <= kSharedWords;
    while (fits && registers * threads > kSharedWords) threads /= 2;
    blocks = (items - 1) / threads + 1;
    if (fits) {
      shared_words = registers * threads;
    } else {
      blocks = blocks < kMostSpillingBlocks ? blocks : kMostSpillingBlocks;
      spill_words = size_t{registers} * threads * blocks;
    }
  }

  template <class Work>
  DROVES_DEVICE void each_item(const Block& block, Work work) const {
    block.each_thread([&](uint32_t thread) {
      const uint32_t number = block.index * threads + thread;
      const Registers registers =
          spill != nullptr ? Registers{spill + number, blocks * threads}
                           : Registers{static_cast<uint32_t*>(block.shared) + thread, threads};
      for (uint64_t item = number; item < items; item += uint64_t{blocks} * threads)
        work(static_cast<uint32_t>(item), registers);
    });
  }

  uint32_t items = 0;
  uint32_t threads = kLargestBlock;  ///< In a block.
  uint32_t blocks = 0;
  uint32_t shared_words = 0;
  size_t spill_words = 0;  ///< Of global memory, for registers that shared memory cannot hold.
  uint32_t* spill = nullptr;
};

}  // namespace droves::kernels::gpu
