// GPU code generation: writes fused kernels as a module of PTX, which the driver then compiles.
// Each bytecode instruction is pasted from a snippet that nvcc made of snippets.cu.
#pragma once

#include <span>
#include <string>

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

}  // namespace droves::kernels::gpu
