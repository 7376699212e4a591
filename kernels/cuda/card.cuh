// All that only nvcc sees: the CUDA runtime behind the interface that mock_card.h imitates.
// Everything goes through the default stream, in order, and every call is checked.
#pragma once

#include <cuda_runtime.h>

#include <string>

#include "kernels/cuda/launch.h"
#include "kernels/target.h"

namespace droves::kernels::on_card {

inline void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // A failed allocation need not fail the next call too.
  throw MachineError(std::string("the GPU failed while ") + doing + ": " +
                     cudaGetErrorString(status));
}

struct Atomics {
  using Long = unsigned long long;
  static_assert(sizeof(Long) == sizeof(uint64_t));

  static __device__ uint64_t add(uint64_t* at, uint64_t amount) {
    return atomicAdd(reinterpret_cast<Long*>(at), Long{amount});
  }
  static __device__ uint64_t lower(uint64_t* at, uint64_t value) {
    return atomicMin(reinterpret_cast<Long*>(at), Long{value});
  }
  static __device__ void store(uint32_t* at, uint32_t value) { atomicExch(at, value); }
};

template <class Work>
__global__ void __launch_bounds__(Launch::kLargestBlock)
    kernel(const __grid_constant__ Launch launch, const __grid_constant__ Work work) {
  extern __shared__ uint32_t shared[];
  launch.run_thread(blockIdx.x, threadIdx.x, shared, work);
}

class Card {
 public:
  Card() {
    size_t total = 0;
    check(cudaMemGetInfo(&free_bytes_, &total), "starting");
  }

  /// Some is left for the sorts' working space.
  std::optional<uint64_t> memory() const { return free_bytes_ / 4 * 3; }

  void* allocate(size_t bytes) {
    void* memory = nullptr;
    check(cudaMalloc(&memory, bytes), "allocating memory");
    return memory;
  }

  /// It can fail only on a card that has failed already, and that was reported.
  void release(void* memory) noexcept { cudaFree(memory); }

  void fill(void* memory, uint8_t byte, size_t bytes) {
    check(cudaMemsetAsync(memory, byte, bytes), "filling memory");
  }

  void copy(const void* from, void* to, size_t bytes) {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice), "copying memory");
  }

  /// The runtime has read pageable memory by the time that it returns.
  void upload(const void* from, void* to, size_t bytes) {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice), "uploading");
  }

  void download(std::span<const Download> downloads) {
    for (const Download& each : downloads) {
      if (each.to.empty()) continue;
      check(
          cudaMemcpyAsync(each.to.data(), each.from, each.to.size_bytes(), cudaMemcpyDeviceToHost),
          "downloading");
    }
    check(cudaStreamSynchronize(nullptr), "running");
  }

  template <class Work>
  static void launch(const Launch& shape, const Work& work) {
    kernel<<<shape.blocks, shape.threads, shape.shared_words * sizeof(uint32_t)>>>(shape, work);
    check(cudaGetLastError(), "launching");
  }

  /// Runs a call into Thrust or CUB.
  template <class Call>
  void library(Call call) {
    call();
    check(cudaGetLastError(), "sorting");
  }

 private:
  size_t free_bytes_ = 0;
};

}  // namespace droves::kernels::on_card
