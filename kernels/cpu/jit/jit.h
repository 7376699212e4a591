// Turns most of a program into machine code. The interpreter takes each value through memory, and
// this keeps it in the processor's registers.
#pragma once

#include <memory>

#include "kernels/cpu/jit/lanes.h"
#include "kernels/cpu/simd.h"

namespace droves::kernels::cpu {

struct JitProgram {
  Program rest;
  std::vector<JitLoop> loops;
  std::shared_ptr<const void> code;
  size_t read_only_bytes = 0;  ///< Those set aside for the code.

  Routine routine() const { return {rest, loops}; }
};

/// Null unless this is x86-64 with AVX2, and the system lets a program run code that it wrote.
std::unique_ptr<JitProgram> compile(const Program& program);

struct JitBlock {
  uint32_t before = 0;  ///< The instruction of the rest that it comes before.
  std::vector<uint16_t> outputs;
  std::vector<std::pair<uint16_t, ColumnId>> stores;
  VectorLoop loop;
};

struct Split {
  Program rest;  ///< For the interpreter. Its effects all come last, in their old order.
  std::vector<JitBlock> blocks;
};

/// Empty if it would need too many registers.
std::optional<Split> split(const Program& program);

}  // namespace droves::kernels::cpu
