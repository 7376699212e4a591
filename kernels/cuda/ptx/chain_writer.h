// Writes the PTX of one chain of a fused kernel, by pasting snippets.
#pragma once

#include <string>

#include "kernels/fusion/kernel.h"

namespace droves::kernels::gpu {

/// Each of these is a line by itself, where that sort of pass begins.
inline constexpr std::string_view kProgramMark = "// program\n";
inline constexpr std::string_view kScanMark = "// scan\n";

/// All that a thread does once it knows its chain, up to its `ret`. It expects the block's number
/// in %block, and in %arguments the parameter address of the chain's arguments. So two chains that
/// do the same to different columns have the same text.
std::string ptx_of(const Chain& chain);

}  // namespace droves::kernels::gpu
