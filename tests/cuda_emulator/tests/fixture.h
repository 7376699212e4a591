// A test with a fresh context, a stream and the test kernels on the first card.
#pragma once

#include <cuda.h>
#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "tests/cuda_emulator/counters.h"

namespace droves::emulator {

/// The test kernels, as `ptx` or `fatbin`.
std::string kernel_image(const std::string& extension);
/// The driver's text for a result, or nothing for success.
std::string failure(CUresult result);
void succeed(CUresult result);
Counters read_counters();

class CardTest : public testing::Test {
 protected:
  struct Shape {
    unsigned blocks = 1, threads = 1, shared_bytes = 0;
  };

  void SetUp() override;
  void TearDown() override;
  /// Starts again with a context that has no fault.
  void restart();
  static void set(const std::string& setting, const char* value);

  CUdeviceptr zeros(std::size_t bytes);
  /// Makes a module the one that kernels are taken from. Returns the log if it is refused.
  std::string load(const std::string& image);
  std::string wait() { return failure(cuStreamSynchronize(stream)); }

  template <class... Args>
  CUresult launch(const char* name, Shape shape, Args... args) {
    CUfunction function = nullptr;
    if (const CUresult result = cuModuleGetFunction(&function, module, name)) return result;
    void* parameters[] = {&args..., nullptr};
    return cuLaunchKernel(function, shape.blocks, 1, 1, shape.threads, 1, 1, shape.shared_bytes,
                          stream, parameters, nullptr);
  }
  /// Launches and waits, and returns the text of any failure.
  template <class... Args>
  std::string run(const char* name, Shape shape, Args... args) {
    const CUresult result = launch(name, shape, args...);
    return result == CUDA_SUCCESS ? wait() : failure(result);
  }
  template <class T = int>
  std::vector<T> download(CUdeviceptr address, std::size_t count) {
    std::vector<T> values(count);
    succeed(cuMemcpyDtoHAsync(values.data(), address, count * sizeof(T), stream));
    return values;
  }

  CUstream stream = nullptr;
  CUmodule module = nullptr;
};

}  // namespace droves::emulator
