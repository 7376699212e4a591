// The CPU's JIT compiler, which keeps values in vector registers where the interpreter takes each
// through memory. split.cpp finds the blocks to compile, lanes.cpp lowers them to vector
// operations, and x86.cpp emits AVX2 code.
#pragma once

#include <memory>

#include "kernels/cpu/jit/lanes.h"
#include "kernels/cpu/simd.h"

namespace droves::kernels::cpu {

/// A program as compiled loops, with the `rest` of its instructions for the interpreter.
struct JitProgram {
  Program rest;
  std::vector<JitLoop> loops;
  std::shared_ptr<const void> code;

  Routine routine() const { return {rest, loops}; }
};

/// Null unless this is x86-64 with AVX2, and the system lets a program run code that it wrote.
std::unique_ptr<JitProgram> compile(const Program& program);

/// A run of pure instructions that will become one loop. It has no machine code yet.
struct JitBlock : JitLoop {
  VectorLoop loop;
};

struct Split {
  Program rest;  ///< For the interpreter. Its effects all come last, in their old order.
  std::vector<JitBlock> blocks;
};

/// Empty if the result would need too many registers.
std::optional<Split> split(const Program& program);

/// The bytes to allocate for the blocks' machine code. It is a whole number of pages: on Windows
/// the memory comes from the heap, where the rest of a last page would become read-only too.
size_t code_capacity(const Split& parts);

}  // namespace droves::kernels::cpu
