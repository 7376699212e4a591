// The code that is compiled once for each instruction set. The widest is picked at run time.
#pragma once

#include <array>

#include "kernels/target.h"

namespace droves::kernels::omp {

/// The interpreter runs each instruction over this many rows. Dispatch then costs little, and a
/// typical program's registers still fit the first cache.
inline constexpr uint32_t kBlock = 256;

/// For each byte, the places of its set bits, lowest first.
inline constexpr auto kSetBits = [] {
  std::array<std::array<uint8_t, 8>, 256> places = {};
  for (uint32_t byte = 0; byte < places.size(); ++byte) {
    size_t found = 0;
    for (uint8_t bit = 0; bit < 8; ++bit) {
      if ((byte >> bit & 1U) != 0) places[byte][found++] = bit;
    }
  }
  return places;
}();

/// `registers` is aligned to 64 bytes, and has `kBlock` words for each of the program's.
void run_rows(const Program& program, const Bindings& bindings, Rows rows, uint32_t* registers);

/// Takes the senses of the observers in these lines of cells, which count on from world to world.
void scan_lines(const ScanJob& job, const Program* pairs, const Bindings& bindings, Rows lines,
                uint32_t* registers);

void permute_rows(const uint32_t* order, Rows rows, const Permutation& permutation);

const char* instruction_set();

}  // namespace droves::kernels::omp
