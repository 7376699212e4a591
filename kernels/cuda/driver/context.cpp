#include "kernels/cuda/driver/context.h"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "kernels/cuda/embedded.h"

namespace droves::kernels::gpu {
namespace {

/// Past this many, the modules that no simulation is using are unloaded.
constexpr size_t kMostKeptModules = 64;

struct Registry {
  std::mutex mutex;
  std::map<int, std::unique_ptr<CudaContext>> contexts;
  uint32_t preferred = 0;
  std::vector<std::string> notices;
};

/// It is never destroyed, since at exit the driver may have gone first.
Registry& registry() {
  static auto* const kRegistry = new Registry;
  return *kRegistry;
}

void give_notice(std::string text) {
  const std::lock_guard lock(registry().mutex);
  registry().notices.push_back(std::move(text));
}

int current_ordinal(uint32_t preferred) {
  int cards = 0;
  check(driver().cuDeviceGetCount(&cards), "starting");
  if (cards == 0) throw MachineError("there is no NVIDIA card");
  CUcontext context = nullptr;
  check(driver().cuCtxGetCurrent(&context), "starting");
  if (context == nullptr) return static_cast<int>(preferred % static_cast<uint32_t>(cards));
  CUdevice current = 0;  // The handle of a GPU is its ordinal.
  check(driver().cuCtxGetDevice(&current), "starting");
  return current;
}

}  // namespace

CudaContext::Scope::Scope(const CudaContext& cuda) noexcept
    : is_pushed_(driver().cuCtxPushCurrent(cuda.context_) == CUDA_SUCCESS) {}

CudaContext::Scope::~Scope() {
  CUcontext popped = nullptr;
  if (is_pushed_) driver().cuCtxPopCurrent(&popped);
}

CudaContext& CudaContext::open(std::optional<int> ordinal) {
  require_driver();
  const CUresult started = driver().cuInit(0);
  if (started == CUDA_ERROR_NO_DEVICE) throw MachineError("there is no NVIDIA card");
  check(started, "starting");
  const std::lock_guard lock(registry().mutex);
  const int chosen = ordinal ? *ordinal : current_ordinal(registry().preferred);
  std::unique_ptr<CudaContext>& cuda = registry().contexts[chosen];
  if (!cuda) cuda.reset(new CudaContext(chosen));
  return *cuda;
}

void CudaContext::prefer(uint32_t nth) {
  const std::lock_guard lock(registry().mutex);
  registry().preferred = nth;
}

CudaContext::CudaContext(int ordinal) : ordinal_(ordinal) {
  std::array<char, 256> name = {};
  check(driver().cuDeviceGet(&handle_, ordinal), "starting");
  check(driver().cuDeviceGetName(name.data(), name.size(), handle_), "starting");
  name_ = name.data();
  // This fails if the card is taken, or if the program holds no code that it can run.
  const auto require = [&](CUresult result) {
    if (result != CUDA_SUCCESS)
      throw MachineError(fmt::format("{} cannot be used: {}", name_, text_of(result)));
  };
  require(driver().cuDevicePrimaryCtxRetain(&context_, handle_));
  const Scope scope(*this);
  CUmodule module = nullptr;
  require(driver().cuModuleLoadDataEx(&module, built_in_kernels_image(), 0, nullptr, nullptr));
#define DROVES_X(kernel, Work) \
  require(driver().cuModuleGetFunction(&built_in_.emplace_back(), module, #kernel));
  DROVES_BUILT_IN_KERNELS(DROVES_X)
#undef DROVES_X
}

std::shared_ptr<CUmod_st> CudaContext::module_of(const std::string& ptx) {
  const std::lock_guard lock(modules_mutex_);
  if (const auto known = modules_.find(ptx); known != modules_.end()) return known->second;
  if (modules_.size() >= kMostKeptModules)
    std::erase_if(modules_, [](const auto& each) { return each.second.use_count() <= 1; });

  const Scope scope(*this);
  std::array<char, 400> log = {};
  std::array options = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  std::array<void*, 2> values = {log.data(), from_card(log.size() - 1)};
  CUmodule module = nullptr;
  const CUresult result = driver().cuModuleLoadDataEx(&module, ptx.c_str(), options.size(),
                                                      options.data(), values.data());
  if (result == CUDA_ERROR_OUT_OF_MEMORY) check(result, "compiling kernels");
  if (result != CUDA_SUCCESS) {
    modules_[ptx] = nullptr;
    if (std::exchange(has_refused_ptx_, true)) return nullptr;
    const std::string said(log.data());
    give_notice(fmt::format(
        "the GPU's driver refused the scenario's kernels, so they are interpreted, which is slower "
        "and gives the same results ({})",
        said.empty() ? text_of(result) : said.substr(0, said.find('\n'))));
    return nullptr;
  }
  return modules_[ptx] = {module, [this](CUmodule loaded) {
                            const Scope unloading(*this);
                            driver().cuModuleUnload(loaded);
                          }};
}

void CudaContext::give_up_graphs(CUresult why) {
  if (!takes_graphs_.exchange(false)) return;
  give_notice(fmt::format(
      "the GPU's driver refused to make a graph of a tick, so its kernels are launched one by "
      "one, which is slower and gives the same results ({})",
      text_of(why)));
}

std::vector<std::string> CudaContext::take_notices() {
  const std::lock_guard lock(registry().mutex);
  return std::exchange(registry().notices, {});
}

}  // namespace droves::kernels::gpu
