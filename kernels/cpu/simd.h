// The entry points of the SIMD code, which is compiled once for each instruction set. The widest
// set is picked at run time.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "kernels/device/device.h"

namespace droves::kernels::cpu {

/// The interpreter runs each instruction over this many rows. Dispatch then costs little, and a
/// typical program's registers still fit the first cache.
inline constexpr uint32_t kBlock = 256;

/// For each byte, the indices of its set bits, lowest first.
inline constexpr auto kSetBits = [] {
  std::array<std::array<uint8_t, 8>, 256> indices = {};
  for (uint32_t byte = 0; byte < indices.size(); ++byte) {
    size_t found = 0;
    for (uint8_t bit = 0; bit < 8; ++bit) {
      if ((byte >> bit & 1U) != 0) indices[byte][found++] = bit;
    }
  }
  return indices;
}();

struct alignas(64) Register {
  uint32_t lanes[kBlock];
};

/// Where a register's value is for now: in its own lanes, or still in a column.
struct Source {
  const uint32_t* lanes = nullptr;
  size_t step = 0;  ///< From chunk to chunk. 0 keeps a constant to one line of the cache.
};

/// One thread's, with an entry for each of a program's registers.
struct Registers {
  Register* own = nullptr;
  Source* sources = nullptr;
};

/// Machine code for a stretch of pure instructions.
struct JitLoop {
  /// `bytes` is how much of each register is in use.
  using Function = void (*)(Register* own, const Source* sources, size_t bytes);

  uint32_t before = 0;  ///< The instruction that it comes before.
  std::vector<uint16_t> outputs;
  /// Outputs that it writes wherever their `Source` says, and the columns that they are bound for.
  std::vector<std::pair<uint16_t, ColumnId>> stores;
  Function run = nullptr;
};

/// A program, and the loops that stand in for any parts that were taken out of it.
struct Routine {
  const Program& program;
  std::span<const JitLoop> loops = {};
};

void run_rows(const Routine& routine, const Bindings& bindings, Rows rows, Registers registers);

/// Runs the neighbour queries of the observers in these strips of cells, which count on from world
/// to world.
void scan_strips(const ScanJob& job, const Routine* pairs, const Bindings& bindings, Rows strips,
                 Registers registers);

void permute_rows(const uint32_t* order, Rows rows, const Permutation& permutation);

const char* instruction_set();

/// Relaxed, since nothing reads a result before the threads have synchronised.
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
