// The target of the `cuda` and `cuda-on-host` back ends.
#pragma once

#include <memory>

#include "kernels/cuda/executor.h"

namespace droves::kernels::gpu {

std::unique_ptr<Device> make_device(std::unique_ptr<Executor> executor);

}  // namespace droves::kernels::gpu
