// Small kernels for the emulator's tests. Most take a switch that plants a fault.
#include "tests/cuda_emulator/tests/mixture.h"

#define KERNEL extern "C" __global__ void

constexpr unsigned kWholeWarp = 0xffffffff;

__device__ unsigned global_thread() { return blockIdx.x * blockDim.x + threadIdx.x; }

KERNEL __launch_bounds__(128) increment(int* values, int count) {
  if (global_thread() < count) ++values[global_thread()];
}

KERNEL count_threads(int* total, int faulty) {
  if (faulty) {
    ++*total;
  } else {
    atomicAdd(total, 1);
  }
}

KERNEL read_and_write(int* values, int reader, int writer) {
  if (global_thread() == reader) values[1] = values[0];
  if (global_thread() == writer) values[0] = 7;
}

KERNEL reverse_block(int* values, int faulty) {
  extern __shared__ int staged[];
  staged[threadIdx.x] = global_thread();
  if (!faulty) __syncthreads();
  values[global_thread()] = staged[blockDim.x - 1 - threadIdx.x];
}

KERNEL count_under_lock(int* values, int locks) {
  int* lock = values + 1 + global_thread() % locks;
  for (int old = 1; old != 0;)
    asm volatile("atom.acquire.gpu.exch.b32 %0, [%1], 1;" : "=r"(old) : "l"(lock) : "memory");
  ++values[0];
  asm volatile("{ .reg .b32 old; atom.release.gpu.exch.b32 old, [%0], 0; }" ::"l"(lock) : "memory");
}

KERNEL swap_lanes(int* values, unsigned pairing, int distance) {
  __shared__ int staged[32];
  staged[threadIdx.x] = threadIdx.x;
  __syncwarp(pairing << (threadIdx.x & ~1U) | pairing >> 2);
  values[threadIdx.x] = staged[threadIdx.x ^ distance];
}

KERNEL split_barrier(int* values) {
  if (threadIdx.x < 16) {
    __syncwarp();
    values[0] = 1;
  }
  __syncthreads();
}

KERNEL cached_read(int* values, int written) { values[written] = __ldg(values) + 1; }

KERNEL index_local(int* out, int index) {
  volatile int values[8];
  for (int i = 0; i < 8; ++i) values[(i + index) & 7] = i;
  *out = values[index];
}

KERNEL trap_at(int thread) {
  if (global_thread() == thread) __trap();
}

KERNEL exchange_in_warp(unsigned* out) {
  const unsigned lane = threadIdx.x % 32;
  out += 6 * threadIdx.x;
  unsigned sum = lane;
  for (unsigned by = 1; by < 32; by *= 2) {
    const unsigned below = __shfl_up_sync(kWholeWarp, sum, by);
    if (lane >= by) sum += below;
  }
  out[0] = sum;
  out[1] = __ballot_sync(kWholeWarp, lane % 2);
  const unsigned peers = __match_any_sync(kWholeWarp, lane % 4);
  out[2] = peers;
  out[3] = __shfl_sync(peers, lane * 10, __ffs(peers) - 1);
  out[4] = __shfl_down_sync(kWholeWarp, lane, 3, 8);
  out[5] = __syncthreads_count(lane < 5);
}

struct Table {
  int values[8000];
};
__constant__ int kPrimes[4] = {2, 3, 5, 7};
__device__ int squares[4] = {0, 1, 4, 9};
__device__ int* later_squares = &squares[1];

__device__ __noinline__ int read_generic(const int* values, int index) { return values[index]; }

KERNEL read_tables(const __grid_constant__ Table table, int* out) {
  const int i = threadIdx.x;
  out[i] = table.values[i] + read_generic(table.values, 7999 - i) + kPrimes[i] + later_squares[i];
}

KERNEL mix_all(std::uint64_t* out) { out[global_thread()] = mixture::mix(global_thread()); }
