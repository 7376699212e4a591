// Several agents at once: sixteen with AVX-512, eight with AVX2. A comparison of two vectors gives
// a mask, which `?:` chooses by.
#pragma once

#include <immintrin.h>

#include <bit>
#include <cstdint>
#include <cstring>

namespace by_hand {

#ifdef __AVX512DQ__
inline constexpr int kLanes = 16;
#else
inline constexpr int kLanes = 8;
#endif

using Floats = float __attribute__((vector_size(4 * kLanes)));
using Ints = int32_t __attribute__((vector_size(4 * kLanes)));
using Words = uint32_t __attribute__((vector_size(4 * kLanes)));

inline Floats all(float value) { return value - Floats{}; }
inline Ints all(int32_t value) { return value - Ints{}; }

#ifdef __AVX512DQ__
inline constexpr Ints kLaneNumbers = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
inline unsigned bits_of(Ints mask) { return _mm512_movepi32_mask(std::bit_cast<__m512i>(mask)); }
// Masked, because GCC 12 warns falsely inside the plain form.
inline Floats sqrt(Floats v) { return _mm512_maskz_sqrt_ps(0xffff, v); }
inline Floats gather_where(Ints mask, const float* column, Ints rows, Floats otherwise) {
  return _mm512_mask_i32gather_ps(otherwise, bits_of(mask), std::bit_cast<__m512i>(rows), column,
                                  sizeof(float));
}
#else
inline constexpr Ints kLaneNumbers = {0, 1, 2, 3, 4, 5, 6, 7};
inline unsigned bits_of(Ints mask) { return _mm256_movemask_ps(std::bit_cast<__m256>(mask)); }
inline Floats sqrt(Floats v) { return _mm256_sqrt_ps(v); }
inline Floats gather_where(Ints mask, const float* column, Ints rows, Floats otherwise) {
  return _mm256_mask_i32gather_ps(otherwise, column, std::bit_cast<__m256i>(rows),
                                  std::bit_cast<__m256>(mask), sizeof(float));
}
#endif

inline Floats load(const float* from) {
  Floats v;
  std::memcpy(&v, from, sizeof v);
  return v;
}

inline Ints load(const int32_t* from) {
  Ints v;
  std::memcpy(&v, from, sizeof v);
  return v;
}

inline void store(float* to, Floats v) { std::memcpy(to, &v, sizeof v); }
inline void store(int32_t* to, Ints v) { std::memcpy(to, &v, sizeof v); }

template <class Vector>
Vector min(Vector a, Vector b) {
  return a < b ? a : b;
}

template <class Vector>
Vector max(Vector a, Vector b) {
  return a > b ? a : b;
}

inline Floats unit(Floats v) { return min(max(v, all(0.0F)), all(1.0F)); }
inline Ints truncate(Floats v) { return __builtin_convertvector(v, Ints); }

/// The least value in the first `count` lanes.
inline float least(Floats v, int count) {
  v = kLaneNumbers < count ? v : all(v[0]);
#ifdef __AVX512DQ__
  const auto half = min(__builtin_shufflevector(v, v, 0, 1, 2, 3, 4, 5, 6, 7),
                        __builtin_shufflevector(v, v, 8, 9, 10, 11, 12, 13, 14, 15));
#else
  const Floats half = v;
#endif
  const auto four = min(__builtin_shufflevector(half, half, 0, 1, 2, 3),
                        __builtin_shufflevector(half, half, 4, 5, 6, 7));
  return min(min(four[0], four[1]), min(four[2], four[3]));
}

template <class Visit>
void for_each_lane(Ints mask, Visit visit) {
  for (unsigned left = bits_of(mask); left != 0; left &= left - 1) visit(std::countr_zero(left));
}

}  // namespace by_hand
