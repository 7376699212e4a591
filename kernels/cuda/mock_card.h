// The card of `cuda-on-host`. It runs the built-in kernels on this processor, and compiles nothing.
//
// Its memory is unreadable except during a launch or a copy, so host code that follows a device
// address crashes. Fresh memory and registers hold poison, so reading them changes the result.
// Blocks and threads run in a shuffled order, so a result that depends on their order changes too.
// But each thread runs alone up to the next barrier, so a missing atomic goes unseen here.
#pragma once

#include <map>
#include <vector>

#include "kernels/cuda/card.h"

namespace droves::kernels::gpu {

class MockCard final : public Card {
 public:
  static constexpr uint8_t kPoison = 0xcd;

  ~MockCard() override;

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
  /// Opens the memory for as long as it lives.
  class Access {
   public:
    explicit Access(MockCard& card);
    Access(const Access&) = delete;
    Access& operator=(const Access&) = delete;
    ~Access();

   private:
    MockCard& card_;
  };

  /// Pages that are protected together. Small allocations share one, to spare system calls.
  struct Chunk {
    size_t size = 0;
    size_t used = 0;
    size_t allocations = 0;
  };

  void require_inside(const void* memory, size_t bytes) const;
  std::vector<uint32_t> shuffled(uint32_t size);

  std::map<char*, Chunk> chunks_;
  char* filling_ = nullptr;  ///< The chunk that small allocations come from.
  std::map<const char*, size_t> allocations_;
  int accesses_ = 0;
  uint64_t shuffles_ = 0;
};

}  // namespace droves::kernels::gpu
