// The CPU's JIT compiler, which keeps values in vector registers where the interpreter takes each
// through memory. translate.cpp turns a program into the steps of lanes.h, order.cpp schedules them,
// and x86.cpp emits AVX-512 or AVX2 code.
#pragma once

#include <memory>

#include "kernels/cpu/jit/jit_program.h"
#include "kernels/cpu/jit/lanes.h"

namespace droves::kernels::cpu {

/// Which rows the lanes hold.
enum class JitMode : uint8_t {
  Consecutive,
  Picked,       ///< Their refs are listed, in place of a pair's observers.
  ListedPairs,  ///< Any pairs.
  // Each vector has the same consecutive observers, and one candidate. See `PairLoop`.
  PairTotals,
  PairTotalsAndScores,
};

/// A program as steps, with what is left of it for the interpreter.
struct Translation {
  VectorLoop loop;
  JitProgram jit;  ///< It has no machine code yet.
};

Translation translate(const Program& program, JitMode mode, uint32_t lanes);

/// Null unless this is x86-64 with AVX2, and the system lets a program run code that it wrote.
std::unique_ptr<JitProgram> compile(const Program& program, JitMode mode);

/// The bytes to allocate for the machine code. It is a whole number of pages: on Windows the memory
/// comes from the heap, where the rest of a last page would become read-only too.
constexpr size_t code_capacity(size_t steps) {
  constexpr size_t kMostBytesPerStep = 192;
  constexpr size_t kPageBytes = 4096;
  return (steps * kMostBytesPerStep / kPageBytes + 2) * kPageBytes;
}

}  // namespace droves::kernels::cpu
