#include "kernels/cuda/driver/api.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/errors.h"

// cuda.h turns most names into those of their latest versions, which the text must follow.
#define DROVES_TEXT_OF(name) #name

namespace droves::kernels::gpu {
namespace {

/// Machine code loads on any driver of its toolkit's major version. Generated PTX needs 12.1.
constexpr int kLeastVersion = std::max(CUDA_VERSION / 1000 * 1000, 12'010);

std::string version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

template <class Function>
void look_up(Function& function, const char* name) {
  function = reinterpret_cast<Function>(find_in_driver(name));
  if (function == nullptr) throw MachineError(fmt::format("the NVIDIA driver lacks {}", name));
}

}  // namespace

void require_driver() {
  const auto get_version =
      reinterpret_cast<decltype(&cuDriverGetVersion)>(find_in_driver("cuDriverGetVersion"));
  int version = 0;
  if (get_version == nullptr || get_version(&version) != CUDA_SUCCESS || version == 0)
    throw MachineError("there is no NVIDIA driver");
  if (version < kLeastVersion) {
    const char* release = kLeastVersion == 12'010   ? " (driver 530)"
                          : kLeastVersion == 13'000 ? " (driver 580)"
                                                    : "";
    throw MachineError(fmt::format(
        "the NVIDIA driver is too old: it is for CUDA {}, and this build needs {}{} or later",
        version_text(version), version_text(kLeastVersion), release));
  }
}

const Driver& driver() {
  static const Driver kDriver = [] {
    Driver found;
#define DROVES_X(name) look_up(found.name, DROVES_TEXT_OF(name));
    DROVES_DRIVER_FUNCTIONS(DROVES_X)
#undef DROVES_X
    return found;
  }();
  return kDriver;
}

std::string text_of(CUresult result) {
  const char* text = nullptr;
  driver().cuGetErrorString(result, &text);
  return text != nullptr ? text : fmt::format("error {}", static_cast<int>(result));
}

void check(CUresult result, const char* doing) {
  if (result == CUDA_SUCCESS) return;
  if (result == CUDA_ERROR_OUT_OF_MEMORY)
    throw OutOfMemory(fmt::format("not enough memory on the GPU, while {}", doing));
  throw MachineError(fmt::format("the GPU failed while {}: {}", doing, text_of(result)));
}

}  // namespace droves::kernels::gpu
