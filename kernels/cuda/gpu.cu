#include "kernels/cuda/gpu.cpp"
#include "kernels/engines.h"

namespace droves::kernels {

GpuProbe probe_gpu() {
  // With no driver the count is left unwritten.
  int cards = 0;
  const cudaError_t counted = cudaGetDeviceCount(&cards);
  if (counted == cudaErrorInsufficientDriver) {
    return {false, "there is no NVIDIA driver, or it is too old for CUDA " +
                       std::to_string(CUDART_VERSION / 1000)};
  }
  if (counted != cudaSuccess) return {false, cudaGetErrorString(counted)};
  if (cards == 0) return {false, "there is no NVIDIA card"};

  cudaDeviceProp card = {};
  const cudaError_t described = cudaGetDeviceProperties(&card, 0);
  if (described != cudaSuccess) return {false, cudaGetErrorString(described)};
  // This fails if the program holds no code that the card can run, or if the card is taken.
  cudaFuncAttributes attributes = {};
  const cudaError_t loaded =
      cudaFuncGetAttributes(&attributes, on_card::kernel<on_card::NumberRows>);
  if (loaded == cudaSuccess) return {true, card.name};
  cudaGetLastError();
  return {false, std::string(card.name) + " cannot be used: " + cudaGetErrorString(loaded)};
}

}  // namespace droves::kernels
