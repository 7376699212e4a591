// The `Executor` of the `cuda` back end: one simulation's memory, staging buffer and stream.
#include <algorithm>
#include <cstring>
#include <unordered_map>
#include <utility>

#include "kernels/cuda/driver/context.h"
#include "kernels/cuda/driver/stream.h"
#include "kernels/cuda/ptx/writer.h"

namespace droves::kernels::gpu {
namespace {

/// Pinned memory, through which transfers can be part of a graph. One that does not fit goes
/// straight to the driver, which is as fast for a large one.
class Staging {
 public:
  explicit Staging(const CudaContext& cuda) : cuda_(cuda) {
    const CudaContext::Scope scope(cuda);
    check(driver().cuMemAllocHost(&memory_, kBytes), "starting");
  }
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging() {
    const CudaContext::Scope scope(cuda_);
    driver().cuMemFreeHost(memory_);
  }

  /// Null if there is no room.
  std::byte* take(size_t bytes) {
    if (bytes > kBytes - used_) return nullptr;
    return static_cast<std::byte*>(memory_) + std::exchange(used_, used_ + bytes);
  }
  void clear() { used_ = 0; }

 private:
  static constexpr size_t kBytes = size_t{2} << 20U;

  const CudaContext& cuda_;
  void* memory_ = nullptr;
  size_t used_ = 0;
};

class CudaExecutor final : public Executor {
 public:
  explicit CudaExecutor(CudaContext& cuda) : cuda_(cuda) {}

  /// Other programs come and go, so the driver is asked each time. Some is left for the sorts'
  /// working space, and for the driver itself.
  std::optional<uint64_t> memory() const override {
    const CudaContext::Scope scope(cuda_);
    size_t free = 0;
    size_t total = 0;
    check(driver().cuMemGetInfo(&free, &total), "measuring its memory");
    return (held_ + free) / 4 * 3;
  }

  void* allocate(size_t bytes) override {
    const CudaContext::Scope scope(cuda_);
    CUdeviceptr memory = 0;
    check(driver().cuMemAlloc(&memory, bytes), "allocating memory");
    held_ += sizes_[memory] = bytes;
    return from_card(memory);
  }

  void release(void* memory) noexcept override {
    const CudaContext::Scope scope(cuda_);
    try {
      finish();
    } catch (...) {
      failure_ = std::current_exception();
    }
    stream_.forget_graphs();
    held_ -= sizes_.extract(on_card(memory)).mapped();
    driver().cuMemFree(on_card(memory));
  }

  void fill(void* memory, uint8_t byte, size_t bytes) override {
    stream_.add(transfer(Command::Type::Fill, from_card(byte), memory, bytes));
  }

  void copy(const void* from, void* to, size_t bytes) override {
    stream_.add(transfer(Command::Type::Copy, from, to, bytes));
  }

  void upload(Bytes from, void* to) override {
    if (std::byte* staged = staging_.take(from.size())) {
      std::ranges::copy(from, staged);
      return stream_.add(transfer(Command::Type::Upload, staged, to, from.size()));
    }
    const CudaContext::Scope scope(cuda_);
    stream_.issue_now(transfer(Command::Type::Upload, from.data(), to, from.size()));
  }

  void download(std::span<const Download> downloads) override {
    if (failure_) std::rethrow_exception(failure_);
    const CudaContext::Scope scope(cuda_);
    std::vector<std::pair<const std::byte*, std::span<uint32_t>>> staged;
    for (const auto& [from, to] : downloads) {
      if (to.empty()) continue;
      if (std::byte* pinned = staging_.take(to.size_bytes())) {
        stream_.add(transfer(Command::Type::Download, from, pinned, to.size_bytes()));
        staged.emplace_back(pinned, to);
      } else {
        stream_.issue_now(transfer(Command::Type::Download, from, to.data(), to.size_bytes()));
      }
    }
    finish();
    for (const auto& [pinned, to] : staged) std::memcpy(to.data(), pinned, to.size_bytes());
  }

  void submit() override {
    const CudaContext::Scope scope(cuda_);
    stream_.submit();
  }

  void launch(BuiltInKernel kernel, LaunchShape shape, Bytes parameter) override {
    launch(cuda_.function(kernel), shape, parameter);
  }

  std::vector<CompiledKernel> compile(std::span<const Kernel> kernels) override {
    std::vector<CompiledKernel> compiled(kernels.size());
    const GeneratedModule generated = ptx_module(kernels);
    if (generated.entries.empty()) return compiled;
    const std::shared_ptr<CUmod_st> module = cuda_.module_of(generated.text);
    if (!module) return compiled;
    modules_.push_back(module);
    const CudaContext::Scope scope(cuda_);
    for (const size_t i : generated.entries) {
      CUfunction function = nullptr;
      check(driver().cuModuleGetFunction(&function, module.get(), kernels[i].name.c_str()),
            "compiling kernels");
      compiled[i] = function;
    }
    return compiled;
  }

  void launch(CompiledKernel kernel, LaunchShape shape, Bytes parameter) override {
    stream_.add(
        {.shape = shape, .function = static_cast<CUfunction>(kernel), .bytes = parameter.size()},
        parameter);
  }

 private:
  static Command transfer(Command::Type type, const void* from, const void* to, size_t bytes) {
    return {.type = type, .to = on_card(to), .from = on_card(from), .bytes = bytes};
  }

  void finish() {
    stream_.wait();
    staging_.clear();
  }

  // The stream comes last, so that it has finished before what it uses goes.
  CudaContext& cuda_;
  std::vector<std::shared_ptr<CUmod_st>> modules_;
  Staging staging_{cuda_};
  Stream stream_{cuda_};
  std::exception_ptr failure_;  ///< One that `release` met, for the next wait to report.
  std::unordered_map<CUdeviceptr, size_t> sizes_;
  size_t held_ = 0;
};

}  // namespace

std::unique_ptr<Executor> make_cuda_executor(CudaContext& cuda) {
  return std::make_unique<CudaExecutor>(cuda);
}

}  // namespace droves::kernels::gpu
