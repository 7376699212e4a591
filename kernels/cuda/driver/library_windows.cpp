// Loads NVIDIA's driver library at run time.
#include <windows.h>

#include "kernels/cuda/driver/api.h"

namespace droves::kernels::gpu {

void* find_in_driver(const char* function) {
  static const HMODULE kLibrary =
      LoadLibraryExA("nvcuda.dll", nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32);
  return kLibrary != nullptr ? reinterpret_cast<void*>(GetProcAddress(kLibrary, function))
                             : nullptr;
}

}  // namespace droves::kernels::gpu
