#pragma once

#include <atomic>
#include <cstdint>

namespace droves::kernels::cpu {

/// Relaxed, since nothing reads a result before the threads have met.
struct Atomics {
  template <class Word>
  static Word add(Word* at, Word amount) {
    return std::atomic_ref(*at).fetch_add(amount, std::memory_order_relaxed);
  }

  static uint64_t lower(uint64_t* at, uint64_t value) {
    const std::atomic_ref cell(*at);
    uint64_t old = cell.load(std::memory_order_relaxed);
    while (value < old && !cell.compare_exchange_weak(old, value, std::memory_order_relaxed)) {
    }
    return old;
  }

  static uint32_t exchange(uint32_t* at, uint32_t value) {
    return std::atomic_ref(*at).exchange(value, std::memory_order_relaxed);
  }
};

}  // namespace droves::kernels::cpu
