// The one place where the GPU pipeline's two builds part. nvcc builds it for a card; the C++
// compiler builds the same source as `cuda-on-host`, in another namespace.
#pragma once

#ifdef __CUDACC__
#define DROVES_GPU_NAMESPACE on_card
#include "kernels/cuda/card.cuh"
#else
#define DROVES_GPU_NAMESPACE on_host
#include "kernels/cuda/mock_card.h"
#endif
