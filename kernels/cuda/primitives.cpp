#include "kernels/cuda/primitives.h"

#include <thrust/copy.h>
#include <thrust/execution_policy.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/system_error.h>

#ifdef __CUDACC__
#include <cub/device/device_radix_sort.cuh>
#endif

namespace droves::kernels::DROVES_GPU_NAMESPACE {
namespace {

template <class Call>
void with_policy(Workspace& workspace, Call call) {
  try {
#ifdef __CUDACC__
    call(thrust::cuda::par_nosync(workspace));
#else
    call(thrust::host(workspace));
#endif
  } catch (const thrust::system_error& error) {
    throw MachineError(std::string("the GPU failed while sorting: ") + error.what());
  }
}

}  // namespace

void sort_by_low_bits(Workspace& workspace, const uint32_t* keys, const uint32_t* values,
                      uint32_t size, int bits, uint32_t* sorted_keys, uint32_t* sorted_values) {
#ifdef __CUDACC__
  size_t bytes = 0;
  const auto sort = [&](void* space) {
    check(cub::DeviceRadixSort::SortPairs(space, bytes, keys, sorted_keys, values, sorted_values,
                                          size, 0, bits),
          "sorting");
  };
  sort(nullptr);  // Only says how much space it needs.
  sort(Workspace::Loan(workspace, bytes / sizeof(uint32_t) + 1).words());
#else
  const auto mask = static_cast<uint32_t>((uint64_t{1} << bits) - 1);
  with_policy(workspace, [&](auto policy) {
    thrust::copy_n(policy, keys, size, sorted_keys);
    thrust::copy_n(policy, values, size, sorted_values);
    thrust::stable_sort_by_key(policy, sorted_keys, sorted_keys + size, sorted_values,
                               [&](uint32_t a, uint32_t b) { return (a & mask) < (b & mask); });
  });
#endif
}

void stable_sort_pairs(Workspace& workspace, uint64_t* keys, uint64_t* values, uint32_t size) {
  with_policy(workspace,
              [&](auto policy) { thrust::stable_sort_by_key(policy, keys, keys + size, values); });
}

void scan_in_place(Workspace& workspace, uint32_t* values, uint32_t size) {
  with_policy(workspace,
              [&](auto policy) { thrust::exclusive_scan(policy, values, values + size, values); });
}

}  // namespace droves::kernels::DROVES_GPU_NAMESPACE
