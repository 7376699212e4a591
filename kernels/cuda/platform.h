// Atomics, warps and blocks, in the two builds of the GPU's kernels. nvcc builds them for a GPU,
// and the C++ compiler builds the same source for `cuda-on-host`, where threads run one after
// another.
#pragma once

#include <algorithm>
#include <span>
#include <utility>

#include "model/portable.h"

namespace droves::kernels::gpu {

#ifdef __CUDACC__

/// Marks a function that is rare or long, so that generated code calls it and does not repeat it.
#define DROVES_SUBROUTINE __device__ __noinline__ inline
#define DROVES_DO_NOT_UNROLL _Pragma("unroll 1")

struct Atomics {
  using Long = unsigned long long;
  static_assert(sizeof(Long) == sizeof(uint64_t));

  static DROVES_DEVICE uint32_t add(uint32_t* at, uint32_t amount) { return atomicAdd(at, amount); }
  static DROVES_DEVICE uint64_t add(uint64_t* at, uint64_t amount) {
    return atomicAdd(reinterpret_cast<Long*>(at), Long{amount});
  }
  static DROVES_DEVICE uint64_t lower(uint64_t* at, uint64_t value) {
    return atomicMin(reinterpret_cast<Long*>(at), Long{value});
  }
  static DROVES_DEVICE uint32_t exchange(uint32_t* at, uint32_t value) {
    return atomicExch(at, value);
  }
};

/// The threads of a warp that are here together, for the same word. One atomic serves them all.
class Peers {
 public:
  DROVES_DEVICE explicit Peers(const void* word)
      : mask_(__match_any_sync(__activemask(), reinterpret_cast<Atomics::Long>(word))) {}

  DROVES_DEVICE uint32_t size() const { return __popc(mask_); }
  /// The leader's is 0.
  DROVES_DEVICE uint32_t rank() const { return __popc(mask_ & ((1U << lane()) - 1)); }
  DROVES_DEVICE uint32_t from_leader(uint32_t value) const {
    return __shfl_sync(mask_, value, __ffs(mask_) - 1);
  }

  /// Only the leader's result counts. In each round every other thread takes in the next one's.
  template <class T, class Combine>
  DROVES_DEVICE T reduce(T value, Combine combine) const {
    uint32_t above = mask_ & ~((2U << lane()) - 1);
    for (uint32_t step = 1; step < size(); step *= 2) {
      const T next = __shfl_sync(mask_, value, above != 0 ? __ffs(above) - 1 : lane());
      if (above != 0) value = combine(value, next);
      above &= __ballot_sync(mask_, (rank() & (2 * step - 1)) == 0);
    }
    return value;
  }

 private:
  static DROVES_DEVICE uint32_t lane() { return threadIdx.x % 32; }

  uint32_t mask_;
};

/// A block of threads. What a kernel does outside `each_thread` must be the same for all of them.
struct Block {
  uint32_t index;
  uint32_t threads;
  void* shared;

  template <class Work>
  DROVES_DEVICE void each_thread(Work work) const {
    work(threadIdx.x);
  }
  DROVES_DEVICE void sync() const { __syncthreads(); }
};

#else

#define DROVES_SUBROUTINE inline
#define DROVES_DO_NOT_UNROLL

struct Atomics {
  template <class Word>
  static Word add(Word* at, Word amount) {
    return std::exchange(*at, *at + amount);
  }
  static uint64_t lower(uint64_t* at, uint64_t value) {
    return std::exchange(*at, std::min(*at, value));
  }
  static uint32_t exchange(uint32_t* at, uint32_t value) { return std::exchange(*at, value); }
};

class Peers {
 public:
  explicit Peers(const void* /*word*/) {}

  static uint32_t size() { return 1; }
  static uint32_t rank() { return 0; }
  static uint32_t from_leader(uint32_t value) { return value; }
  template <class T, class Combine>
  static T reduce(T value, Combine /*combine*/) {
    return value;
  }
};

struct Block {
  uint32_t index;
  uint32_t threads;
  void* shared;
  std::span<const uint32_t> order;  ///< In which its threads take their turns.

  template <class Work>
  void each_thread(Work work) const {
    for (const uint32_t thread : order) work(thread);
  }
  void sync() const {}
};

#endif

}  // namespace droves::kernels::gpu
