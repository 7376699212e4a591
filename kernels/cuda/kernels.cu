// The entry points of the built-in kernels. This file becomes a fatbin that the program carries.
#include "kernels/cuda/work.h"

namespace droves::kernels::gpu {

extern __shared__ uint64_t shared_memory[];

#define DROVES_X(name, Work)                                                       \
  extern "C" __global__ void __launch_bounds__(Work::kThreads, kLeastBlocks<Work>) \
      name(const __grid_constant__ Work work) {                                    \
    work(Block{blockIdx.x, blockDim.x, shared_memory});                            \
  }
DROVES_BUILT_IN_KERNELS(DROVES_X)
#undef DROVES_X

}  // namespace droves::kernels::gpu
