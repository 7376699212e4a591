// Loads NVIDIA's driver library at run time.
#include <dlfcn.h>

#include "kernels/cuda/driver/api.h"

namespace droves::kernels::gpu {

void* find_in_driver(const char* function) {
  static void* const kLibrary = dlopen("libcuda.so.1", RTLD_NOW);
  return kLibrary != nullptr ? dlsym(kLibrary, function) : nullptr;
}

}  // namespace droves::kernels::gpu
