// GPU code generation: writes fused kernels as a module of PTX, which the driver then compiles.
// Each bytecode instruction is pasted from a snippet that nvcc made of snippets.cu.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "kernels/fusion/kernel.h"

namespace droves::kernels::gpu {

struct GeneratedModule {
  std::string text;
  /// The indices of the kernels that it has an entry for, under their names. It leaves out any
  /// whose arguments are too large for a launch, or that would take many seconds to compile.
  std::vector<size_t> entries;
};

/// An entry's one parameter is the bytes that device/arguments.h describes.
GeneratedModule ptx_module(std::span<const Kernel> kernels);

/// Each of these marks the line where a pass of that type begins.
inline constexpr std::string_view kProgramMark = "// program\n";
inline constexpr std::string_view kScanMark = "// scan\n";

/// The PTX of one chain, up to its `ret`. It expects the block's number in %block, and the
/// parameter address of the chain's arguments in %arguments. So two chains that do the same to
/// different columns have the same text.
std::string ptx_of(const Chain& chain);

// Static single assignment: see ssa.cpp.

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
