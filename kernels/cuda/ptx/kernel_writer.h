// The GPU's just-in-time compiler, up to the driver: writes fused kernels as a module of PTX.
#pragma once

#include <span>
#include <string>

#include "kernels/fusion/kernel.h"

namespace droves::kernels::gpu {

/// False for one whose arguments no launch could take, or that would take too long to compile.
bool can_generate(const Kernel& kernel);

/// A complete module, with an entry for each of these that can be generated, by the kernel's name.
/// An entry's one parameter is the bytes that fusion/arguments.h describes.
std::string ptx_module(std::span<const Kernel> kernels);

}  // namespace droves::kernels::gpu
