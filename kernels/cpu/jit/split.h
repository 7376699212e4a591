// Reorders a program so that the instructions which a `VectorLoop` can compute come in long
// passages.
#pragma once

#include "kernels/cpu/jit/lanes.h"

namespace droves::kernels::cpu {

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
