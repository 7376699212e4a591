// What the GPU back ends need from a GPU: memory, and one stream of work that runs in order. `cuda`
// implements it with the CUDA driver, and `cuda-on-host` with a mock.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "kernels/cuda/work.h"
#include "kernels/device/device.h"
#include "kernels/fusion/kernel.h"

namespace droves::kernels::gpu {

enum class BuiltInKernel : uint8_t {
#define DROVES_X(name, Work) name,
  DROVES_BUILT_IN_KERNELS(DROVES_X)
#undef DROVES_X
};

/// A generated kernel that a card has compiled.
using CompiledKernel = void*;

struct LaunchShape {
  uint32_t blocks = 0;
  uint32_t threads = 0;
  uint32_t shared_bytes = 0;
};

using Bytes = std::span<const std::byte>;

/// No size may be 0. Every failure is a MachineError.
class Executor {
 public:
  Executor() = default;
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  virtual ~Executor() = default;

  /// As `Device::own_memory`.
  virtual std::optional<uint64_t> memory() const = 0;
  virtual void* allocate(size_t bytes) = 0;
  /// It waits for the work that may still use the memory.
  virtual void release(void* memory) noexcept = 0;

  virtual void fill(void* memory, uint8_t byte, size_t bytes) = 0;
  virtual void copy(const void* from, void* to, size_t bytes) = 0;
  /// It has read `from` by the time that it returns.
  virtual void upload(Bytes from, void* to) = 0;
  /// Waits once, for these and for all earlier work. Empty ones are skipped.
  virtual void download(std::span<const Download> downloads) = 0;

  /// Work may be held back until this, or the next wait.
  virtual void submit() {}
  virtual void launch(BuiltInKernel kernel, LaunchShape shape, Bytes parameter) = 0;
  /// One for each kernel, and null for those that must stay interpreted.
  virtual std::vector<CompiledKernel> compile(std::span<const Kernel> kernels) = 0;
  virtual void launch(CompiledKernel kernel, LaunchShape shape, Bytes parameter) = 0;
};

/// The `Device` of both GPU back ends.
std::unique_ptr<Device> make_device(std::unique_ptr<Executor> executor);

}  // namespace droves::kernels::gpu
