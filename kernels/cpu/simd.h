// The entry points of the SIMD code, which is compiled once for each instruction set. The widest
// set is picked at run time.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <utility>

#include "kernels/bytecode/map_ops.h"
#include "kernels/cpu/jit/jit_program.h"
#include "kernels/device/device.h"

namespace droves::kernels::cpu {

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

/// Where a register's value is for now: in its own lanes, or still in a column.
struct Source {
  const uint32_t* lanes = nullptr;
  size_t step = 0;  ///< From chunk to chunk. 0 keeps a constant to one line of the cache.
};

/// One thread's, with an entry for each of a program's registers.
struct Registers {
  Register* own = nullptr;
  Source* sources = nullptr;
  bool is_alone = false;  ///< No other thread is at work, so no update need be atomic.

  Registers after(size_t count) const { return {own + count, sources + count, is_alone}; }
};

/// A program, and its machine code if it has any.
struct Routine {
  const Program& program;
  const JitProgram* jit = nullptr;

  /// The frame of compiled code follows the interpreter's registers.
  size_t registers() const {
    return jit != nullptr ? jit->rest.registers + jit->frame_bytes / sizeof(Register) + 1
                          : program.registers;
  }
};

/// A pair program, for a `PairQueue` and for a `PairLoop`. The second has registers of its own.
struct PairRoutines {
  Routine queued;
  Routine grouped;
};

void run_rows(const Routine& routine, const Bindings& bindings, Rows rows, Registers registers);

/// A stencil is skipped in tiles of this many cells of one line.
inline constexpr uint32_t kTile = 16;

/// The bitmaps have a bit for each tile, which is set if it is stale: a cell changed in it, or
/// along its line within the radius.
struct StencilPass {
  const StencilJob& job;
  const uint64_t* last = nullptr;  ///< If null, all are stale.
  uint64_t* next = nullptr;
  uint32_t words = 0;  ///< For each line.
};

/// Returns how many tiles of these lines it leaves stale.
uint64_t run_stencil(const Routine& routine, const Bindings& bindings, const StencilPass& pass,
                     Rows lines, Registers registers);

/// How many of these words are not 0.
uint32_t count_marked(const uint32_t* marks, uint32_t count);

/// Runs the neighbour queries of the observers in these strips of cells, which count on from world
/// to world.
void scan_strips(const ScanJob& job, const PairRoutines* pairs, const Bindings& bindings,
                 Rows strips, Registers registers);

/// The same for some rows of observers that are indexed.
void scan_runs(const ScanJob& job, const PairRoutines* pairs, const Bindings& bindings,
               std::span<const Rows> runs, Registers registers);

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

/// The same for a thread that works alone.
struct PlainUpdates {
  template <class Word>
  static Word add(Word* at, Word amount) {
    return std::exchange(*at, *at + amount);
  }
  static uint64_t lower(uint64_t* at, uint64_t value) {
    return std::exchange(*at, std::min(*at, value));
  }
  static uint32_t exchange(uint32_t* at, uint32_t value) { return std::exchange(*at, value); }
};

}  // namespace droves::kernels::cpu
