// Which of Highway's instruction sets an x86-64 processor has, by GCC's own test of the processor.
#pragma once

#if defined(__x86_64__) && defined(__GNUC__) && !defined(__clang__)
#define DROVES_FINDS_SIMD_TARGETS

#include <hwy/targets.h>

#include <cstdint>

namespace droves {

/// Of those that kernels/cpu/simd.cpp is compiled for. Plain C++ is left out, as it always runs.
inline int64_t supported_simd_targets() {
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("x86-64-v2") || !__builtin_cpu_supports("aes") ||
      !__builtin_cpu_supports("pclmul")) {
    return 0;
  }
  return HWY_SSE4 | (__builtin_cpu_supports("x86-64-v3") ? HWY_AVX2 : 0) |
         (__builtin_cpu_supports("x86-64-v4") ? HWY_AVX3 : 0);
}

}  // namespace droves

#endif
