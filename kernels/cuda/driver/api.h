// The CUDA driver API. It is looked up when it is first needed, so the program starts on a machine
// with no driver, and links to nothing of NVIDIA's.
#pragma once

#include <cuda.h>

#include <string>

// From cudaGL.h, which would make OpenGL's headers a condition of building at all.
extern "C" {
CUresult CUDAAPI cuGLGetDevices_v2(unsigned* count, CUdevice* contexts, unsigned most, int which);
CUresult CUDAAPI cuGraphicsGLRegisterBuffer(CUgraphicsResource* resource, unsigned name,
                                            unsigned flags);
}

// clang-format off
#define DROVES_DRIVER_FUNCTIONS(X)                                                               \
  X(cuInit) X(cuGetErrorString) X(cuDeviceGetCount) X(cuDeviceGet) X(cuDeviceGetName)            \
  X(cuDevicePrimaryCtxRetain) X(cuCtxGetCurrent) X(cuCtxGetDevice) X(cuCtxPushCurrent)           \
  X(cuCtxPopCurrent) X(cuMemGetInfo) X(cuMemAlloc) X(cuMemFree) X(cuMemAllocHost)                \
  X(cuMemFreeHost) X(cuMemsetD8Async) X(cuMemcpyHtoDAsync) X(cuMemcpyDtoHAsync)                  \
  X(cuMemcpyDtoDAsync) X(cuStreamCreate) X(cuStreamDestroy) X(cuStreamSynchronize)               \
  X(cuGraphCreate) X(cuGraphAddKernelNode) X(cuGraphAddMemcpyNode) X(cuGraphAddMemsetNode)       \
  X(cuGraphInstantiateWithFlags) X(cuGraphLaunch)                                                \
  X(cuGraphDestroy) X(cuGraphExecDestroy) X(cuModuleLoadDataEx) X(cuModuleUnload)                \
  X(cuModuleGetFunction) X(cuLaunchKernel) X(cuGLGetDevices_v2) X(cuGraphicsGLRegisterBuffer)    \
  X(cuGraphicsMapResources) X(cuGraphicsResourceGetMappedPointer) X(cuGraphicsUnmapResources)    \
  X(cuGraphicsUnregisterResource)
// clang-format on

namespace droves::kernels::gpu {

struct Driver {
#define DROVES_X(name) decltype(&::name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
  DROVES_DRIVER_FUNCTIONS(DROVES_X)
#undef DROVES_X
};

/// Throws a MachineError that says which it is if there is no driver, or one that is too old.
void require_driver();
/// After `require_driver`.
const Driver& driver();

std::string text_of(CUresult result);
/// Throws an OutOfMemory, or another MachineError, unless the call has succeeded.
void check(CUresult result, const char* doing);

inline CUdeviceptr on_card(const void* memory) { return reinterpret_cast<uintptr_t>(memory); }
inline void* from_card(CUdeviceptr memory) {
  return reinterpret_cast<void*>(static_cast<uintptr_t>(memory));
}

/// Null if the library, or that function of it, is missing. Each system has its own.
void* find_in_driver(const char* function);

}  // namespace droves::kernels::gpu
