// The `Executor` of `cuda-on-host`. It runs the built-in kernels on the CPU, and compiles nothing.
//
// Fresh memory and registers hold poison, so reading them changes the result, and copies must lie
// inside its allocations.
// Blocks and threads run in a shuffled order, so a result that depends on their order changes too.
// But each thread runs alone up to the next barrier, so a missing atomic goes unseen here. That,
// and stray addresses, are for tests/cuda_emulator/ to find.
#pragma once

#include <map>
#include <vector>

#include "kernels/cuda/executor.h"

namespace droves::kernels::gpu {

class MockExecutor final : public Executor {
 public:
  static constexpr uint8_t kPoison = 0xcd;

  /// It has none of its own.
  std::optional<uint64_t> memory() const override { return std::nullopt; }
  void* allocate(size_t bytes) override;
  void release(void* memory) noexcept override;
  void fill(void* memory, uint8_t byte, size_t bytes) override;
  void copy(const void* from, void* to, size_t bytes) override;
  void upload(Bytes from, void* to) override;
  void download(std::span<const Download> downloads) override;

  void launch(BuiltInKernel kernel, LaunchShape shape, Bytes parameter) override;
  std::vector<CompiledKernel> compile(std::span<const Kernel> kernels) override;
  void launch(CompiledKernel kernel, LaunchShape shape, Bytes parameter) override;

  /// Calls `work` for each block.
  void run_blocks(LaunchShape shape, const std::function<void(const Block&)>& work);

 private:
  void require_inside(const void* memory, size_t bytes) const;
  std::vector<uint32_t> shuffled(uint32_t size);

  std::map<const void*, std::vector<std::byte>> allocations_;
  uint64_t shuffles_ = 0;
};

}  // namespace droves::kernels::gpu
