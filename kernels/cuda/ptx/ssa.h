// A program in static single assignment form, which is how PTX wants it: bytecode uses a register
// over and over, but here each result has a name of its own.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "kernels/bytecode/program.h"

namespace droves::kernels::gpu {

/// A literal, or a register. The nth instruction of the bytecode gives %vn. The own ref and a pair
/// program's inputs take no instruction, and are %ref, %candidate and %squared.
using Operand = std::string;

struct SsaInstruction {
  Opcode code = Opcode::OwnRef;
  uint32_t immediate = 0;
  std::array<Operand, 4> in = {};
  Operand out = {};
  uint8_t part = 0;
  bool is_for_each_pair = false;  ///< In a pair program: it cannot be computed before the search.
};

/// In an order that keeps few values live at once.
std::vector<SsaInstruction> ssa_of(const Program& program);

}  // namespace droves::kernels::gpu
