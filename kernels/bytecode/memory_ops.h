// What the instructions that access other rows do for one row, on the CPU and on a GPU.
//
// `Atomics` supplies `add` and `lower`, which return the old value.
#pragma once

#include "kernels/bytecode/program.h"

namespace droves::kernels {

DROVES_INLINE uint64_t* longs(uint32_t* column) { return reinterpret_cast<uint64_t*>(column); }

inline constexpr uint32_t kLongWords = 2;
inline constexpr uint32_t kSumWords = 6;
inline constexpr uint32_t kWarningWords = 4;

DROVES_INLINE uint32_t load_flag(const uint32_t* column, uint32_t row) {
  return words::truth((column[row / 4] >> 8 * (row % 4) & 0xffU) != 0);
}

DROVES_INLINE uint32_t follow_long(uint32_t* column, uint32_t ref, uint32_t part) {
  return words::half(part, longs(column)[ref - 1]);
}

DROVES_INLINE double sum_at(uint32_t* column, size_t row) {
  const uint64_t* limbs = longs(column) + row * 3;
  return ExactSum{static_cast<int64_t>(limbs[0]), static_cast<int64_t>(limbs[1]),
                  static_cast<int64_t>(limbs[2])}
      .value();
}

DROVES_INLINE uint32_t follow_sum(uint32_t* column, uint32_t ref, uint32_t part) {
  return words::half(part, sum_at(column, ref - 1));
}

DROVES_CALLED_ON_GPU uint32_t follow_bands(uint32_t* column, uint32_t ref, uint32_t power,
                                           uint32_t part) {
  return words::half(part, bands::total(power, [&](uint32_t band) {
                       return sum_at(column, size_t{ref - 1} * bands::kCount + band);
                     }));
}

/// A binary search: how many of the ascending values are at most `value`.
DROVES_CALLED_ON_GPU uint32_t count_up_to(const uint32_t* values, uint32_t size, uint32_t value) {
  uint32_t first = 0;
  for (; size > 1; size -= size / 2) first += values[first + size / 2 - 1] <= value ? size / 2 : 0;
  return first + (size != 0 && values[first] <= value ? 1 : 0);
}

template <class Atomics>
DROVES_DEVICE void add_sum(uint32_t* column, uint32_t ref, const ExactSum& term) {
  uint64_t* limbs = longs(column) + size_t{ref - 1} * 3;
  if (term.low != 0) Atomics::add(limbs, static_cast<uint64_t>(term.low));
  if (term.middle != 0) Atomics::add(limbs + 1, static_cast<uint64_t>(term.middle));
  if (term.high != 0) Atomics::add(limbs + 2, static_cast<uint64_t>(term.high));
}

/// The clock never runs backwards, so the lowest tick is the first.
template <class Atomics>
DROVES_DEVICE void warn(uint32_t* column, uint32_t ref, uint32_t tick, uint64_t id) {
  uint64_t* record = longs(column) + size_t{ref - 1} * 2;
  if (Atomics::lower(record, tick) >= tick) Atomics::lower(record + 1, id);
}

}  // namespace droves::kernels
