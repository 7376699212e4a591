// Macros and bit casts that let one function compile for both the CPU and a GPU.
#pragma once

#include <cstdint>
#include <cstring>

#ifdef __CUDACC__
#define DROVES_HD __host__ __device__
#else
#define DROVES_HD
#endif

// The CPU interpreter's loops vectorise only when what they call is inlined into them.
#ifdef _MSC_VER
#define DROVES_INLINE DROVES_HD __forceinline
#else
#define DROVES_INLINE DROVES_HD inline __attribute__((always_inline))
#endif

// Marks a function that a GPU seldom runs, and so should not inline.
#ifdef __CUDACC__
#define DROVES_CALLED_ON_GPU DROVES_HD __noinline__ inline
#else
#define DROVES_CALLED_ON_GPU DROVES_INLINE
#endif

// Marks a function that is long, and so is inlined on neither.
#ifdef __CUDACC__
#define DROVES_CALLED DROVES_HD __noinline__ inline
#elif defined(_MSC_VER)
#define DROVES_CALLED __declspec(noinline) inline
#else
#define DROVES_CALLED __attribute__((noinline)) inline
#endif

// Before a short loop whose turns simplify once they are apart. A GPU has no registers for that.
#if defined(__CUDACC__)
#define DROVES_UNROLL_ON_CPU _Pragma("unroll 1")
#elif defined(__GNUC__)
#define DROVES_UNROLL_ON_CPU _Pragma("GCC unroll 16")
#else
#define DROVES_UNROLL_ON_CPU
#endif

// Marks a function that only GPU code may call when nvcc compiles it.
#ifdef __CUDACC__
#define DROVES_DEVICE __device__ __forceinline__
#else
#define DROVES_DEVICE DROVES_INLINE
#endif

namespace droves {

/// std::bit_cast, which device code may not call.
template <class To, class From>
DROVES_INLINE To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

DROVES_INLINE uint32_t to_bits(float value) { return bit_cast<uint32_t>(value); }
DROVES_INLINE float from_bits(uint32_t bits) { return bit_cast<float>(bits); }

DROVES_INLINE uint32_t low_word(uint64_t value) { return static_cast<uint32_t>(value); }
DROVES_INLINE uint32_t high_word(uint64_t value) { return static_cast<uint32_t>(value >> 32U); }
DROVES_INLINE uint64_t join_words(uint32_t low, uint32_t high) {
  return static_cast<uint64_t>(high) << 32U | low;
}

}  // namespace droves
