// The card of the `cuda` back end: a simulation's own stream on a real device.
#pragma once

#include <memory>

#include "kernels/cuda/driver/context.h"

namespace droves::kernels::gpu {

std::unique_ptr<Executor> make_cuda_executor(CudaContext& cuda);

}  // namespace droves::kernels::gpu
