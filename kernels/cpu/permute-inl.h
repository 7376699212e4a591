// Puts columns in a new order. simd.cpp includes this once for each instruction set.
#if defined(DROVES_CPU_PERMUTE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef DROVES_CPU_PERMUTE_INL_H
#undef DROVES_CPU_PERMUTE_INL_H
#else
#define DROVES_CPU_PERMUTE_INL_H
#endif

#include <bit>

#include "kernels/cpu/sweep-inl.h"

HWY_BEFORE_NAMESPACE();
namespace droves::kernels::cpu::HWY_NAMESPACE {

/// Rows move too irregularly for the processor to see that the whole column is being read.
inline constexpr size_t kPermuteLookAhead = 16 * kBlock;

#if HWY_TARGET == HWY_AVX3

/// Agents move little between sorts, so a vector's rows mostly come from two or three stretches of
/// the old order. Each stretch is loaded whole and shuffled, which is twice as fast as a gather.
/// Returns how many there were.
HWY_INLINE int permute_vector(const uint32_t* order, uint32_t first, const Permutation& columns) {
  const __m512i old = _mm512_loadu_si512(order + first);
  __m512i values[Permutation::kMost] = {};
  int stretches = 0;
  for (uint32_t left = 0xffff; left != 0; ++stretches) {
    const uint32_t from = std::max(order[first + std::countr_zero(left)], kLanes / 2) - kLanes / 2;
    const __m512i places = _mm512_sub_epi32(old, all(from).raw);
    const __mmask16 inside = _mm512_cmplt_epu32_mask(places, all(2 * kLanes).raw);
    left &= ~uint32_t{inside};
#pragma GCC unroll 4
    for (uint32_t i = 0; i < Permutation::kMost; ++i) {
      const uint32_t* rows = columns.from[i] + from;
      values[i] =
          _mm512_mask_mov_epi32(values[i], inside,
                                _mm512_permutex2var_epi32(_mm512_loadu_si512(rows), places,
                                                          _mm512_loadu_si512(rows + kLanes)));
    }
  }
#pragma GCC unroll 4
  for (uint32_t i = 0; i < Permutation::kMost; ++i)
    _mm512_storeu_si512(columns.to[i] + first, values[i]);
  return stretches;
}

/// Returns the row at which it stopped, which is early if they prove to be too scattered.
HWY_INLINE uint32_t permute_vectors(const uint32_t* order, Rows rows, Permutation four) {
  constexpr int kWorthwhileStretches = 4;
  std::fill(four.from + four.columns, std::end(four.from), four.from[0]);
  std::fill(four.to + four.columns, std::end(four.to), four.to[0]);
  for (int credit = kWorthwhileStretches; rows.size() >= kLanes && credit > 0;
       rows.begin += kLanes) {
    for (const uint32_t* column : four.from) hwy::Prefetch(column + rows.begin + kPermuteLookAhead);
    credit += kWorthwhileStretches - permute_vector(order, rows.begin, four);
  }
  return rows.begin;
}

#else

HWY_INLINE uint32_t permute_vectors(const uint32_t* /*order*/, Rows rows, Permutation /*four*/) {
  return rows.begin;
}

#endif

inline void permute_rows(const uint32_t* order, Rows rows, const Permutation& permutation) {
  for (uint32_t begin = rows.begin; begin < rows.end; begin += 4 * kBlock) {
    const uint32_t end = std::min(begin + 4 * kBlock, rows.end);
    const uint32_t first = permute_vectors(order, {begin, end}, permutation);
    for (uint32_t column = 0; column < permutation.columns; ++column) {
      const uint32_t* HWY_RESTRICT from = permutation.from[column];
      uint32_t* HWY_RESTRICT to = permutation.to[column];
      for (size_t row = first; row < end; row += kChunk)
        hwy::Prefetch(from + row + kPermuteLookAhead);
#pragma GCC unroll 4
      for (size_t row = first; row < end; ++row) to[row] = from[order[row]];
    }
  }
}

}  // namespace droves::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
