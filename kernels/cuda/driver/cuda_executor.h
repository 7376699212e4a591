// The card of the `cuda` back end: a simulation's own stream on a real device.
#pragma once

#include <memory>

#include "kernels/cuda/driver/context.h"

namespace droves::kernels::gpu {

std::unique_ptr<Card> make_cuda_card(Device& device);

}  // namespace droves::kernels::gpu
