// Turns the text of a kernel, and of the functions that it calls, into instructions.
#pragma once

#include <string_view>

#include "tests/cuda_emulator/ptx/module.h"

namespace droves::emulator {

Kernel decode_kernel(const Module& module, std::string_view name);

}  // namespace droves::emulator
