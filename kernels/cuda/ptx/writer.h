// The GPU's just-in-time compiler, up to the driver: writes fused kernels as a module of PTX.
#pragma once

#include <span>
#include <string>

#include "kernels/fusion/kernel.h"

namespace droves::kernels::gpu {

struct GeneratedModule {
  std::string text;
  /// The places of the kernels that it has an entry for, under their names. It leaves out any whose
  /// arguments no launch could take, or that would take many seconds to compile.
  std::vector<size_t> entries;
};

/// An entry's one parameter is the bytes that fusion/arguments.h describes.
GeneratedModule ptx_module(std::span<const Kernel> kernels);

/// Each of these is a line by itself, where that sort of pass begins.
inline constexpr std::string_view kProgramMark = "// program\n";
inline constexpr std::string_view kScanMark = "// scan\n";

/// All that a thread does once it knows its chain, up to its `ret`. It expects the block's number
/// in %block, and in %arguments the parameter address of the chain's arguments. So two chains that
/// do the same to different columns have the same text.
std::string ptx_of(const Chain& chain);

}  // namespace droves::kernels::gpu
