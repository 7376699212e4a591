#include "kernels/cuda/mock_executor.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <stdexcept>

#include "kernels/cuda/executor.h"
#include "kernels/engines.h"
#include "kernels/fusion/kernel.h"
#include "kernels/runtime/fast_engine.h"

namespace droves::kernels::gpu {
namespace {

constexpr uint32_t kLargestBlock = 1024;

}  // namespace

void* MockExecutor::allocate(size_t bytes) {
  std::vector<std::byte> memory(bytes, std::byte{kPoison});
  void* address = memory.data();
  allocations_[address] = std::move(memory);
  return address;
}

void MockExecutor::release(void* memory) noexcept { allocations_.erase(memory); }

void MockExecutor::require_inside(const void* memory, size_t bytes) const {
  const auto after = allocations_.upper_bound(memory);
  if (after == allocations_.begin() || static_cast<const std::byte*>(memory) + bytes >
                                           std::to_address(std::prev(after)->second.end())) {
    throw std::logic_error("the GPU pipeline used memory that is not inside a device allocation");
  }
}

void MockExecutor::fill(void* memory, uint8_t byte, size_t bytes) {
  require_inside(memory, bytes);
  std::memset(memory, byte, bytes);
}

void MockExecutor::copy(const void* from, void* to, size_t bytes) {
  require_inside(from, bytes);
  upload({static_cast<const std::byte*>(from), bytes}, to);
}

void MockExecutor::upload(Bytes from, void* to) {
  require_inside(to, from.size());
  std::memcpy(to, from.data(), from.size());
}

void MockExecutor::download(std::span<const Download> downloads) {
  for (const Download& each : downloads) {
    if (each.to.empty()) continue;
    require_inside(each.from, each.to.size_bytes());
    std::copy_n(each.from, each.to.size(), each.to.begin());
  }
}

void MockExecutor::run_blocks(LaunchShape shape, const std::function<void(const Block&)>& work) {
  if (shape.blocks == 0 || shape.threads == 0 || shape.threads > kLargestBlock ||
      shape.shared_bytes > kSharedWords * sizeof(uint32_t)) {
    throw std::logic_error("the GPU pipeline asked for a launch that a card would refuse");
  }
  std::vector<uint64_t> shared(shape.shared_bytes / sizeof(uint64_t) + shape.threads);
  const std::vector<uint32_t> threads = shuffled(shape.threads);
  for (const uint32_t block : shuffled(shape.blocks)) {
    std::memset(shared.data(), kPoison, shape.shared_bytes);
    work({block, shape.threads, shared.data(), threads});
  }
}

void MockExecutor::launch(BuiltInKernel kernel, LaunchShape shape, Bytes parameter) {
  switch (kernel) {
#define DROVES_X(name, Work) \
  case BuiltInKernel::name:  \
    return run_blocks(shape, std::cref(*reinterpret_cast<const Work*>(parameter.data())));
    DROVES_BUILT_IN_KERNELS(DROVES_X)
#undef DROVES_X
  }
}

std::vector<CompiledKernel> MockExecutor::compile(std::span<const Kernel> kernels) {
  return std::vector<CompiledKernel>(kernels.size());
}

void MockExecutor::launch(CompiledKernel /*kernel*/, LaunchShape /*shape*/, Bytes /*parameter*/) {
  throw std::logic_error("the mock card has compiled nothing");
}

std::vector<uint32_t> MockExecutor::shuffled(uint32_t size) {
  std::vector<uint32_t> order(size);
  std::iota(order.begin(), order.end(), 0);
  for (uint32_t left = size; left > 1; --left)
    std::swap(order[left - 1], order[draws::mix(++shuffles_) % left]);
  return order;
}

}  // namespace droves::kernels::gpu

namespace droves::kernels {

std::unique_ptr<Engine> make_cuda_on_host_engine(std::shared_ptr<const Model> model,
                                                 const EngineOptions& options) {
  return make_fast_engine(std::move(model), options,
                          [] { return gpu::make_device(std::make_unique<gpu::MockExecutor>()); });
}

}  // namespace droves::kernels
