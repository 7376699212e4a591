// The target of the `cuda` and `cuda-on-host` back ends.
#pragma once

#include <memory>

#include "kernels/cuda/executor.h"

namespace droves::kernels::gpu {

std::unique_ptr<Target> make_target(std::unique_ptr<Card> card);

}  // namespace droves::kernels::gpu
