// One GPU's primary CUDA context and its cache of compiled modules, which all the simulations in a
// process share.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "kernels/cuda/driver/api.h"
#include "kernels/cuda/executor.h"

namespace droves::kernels::gpu {

class CudaContext {
 public:
  /// Makes the card the calling thread's current one while it lives, and then puts back the host's.
  class Scope {
   public:
    /// If this fails, so do the calls that follow it.
    explicit Scope(const CudaContext& cuda) noexcept;
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    bool is_pushed_;
  };

  /// The card of this ordinal; or else the calling thread's current one; or else the preferred one.
  /// It lasts as long as the process, since making a context takes longer than many a run.
  static CudaContext& open(std::optional<int> ordinal);
  /// `nth` is taken modulo the number of visible cards.
  static void prefer(uint32_t nth);

  int ordinal() const { return ordinal_; }
  CUcontext context() const { return context_; }
  CUdevice handle() const { return handle_; }
  const std::string& name() const { return name_; }
  CUfunction function(BuiltInKernel kernel) const { return built_in_[static_cast<size_t>(kernel)]; }

  /// Compiles PTX, unless it has lately done so. Null if the driver refuses it.
  std::shared_ptr<CUmod_st> module_of(const std::string& ptx);

  bool takes_graphs() const { return takes_graphs_; }
  void give_up_graphs(CUresult why);
  /// Of all cards: what the driver has refused since the last call.
  static std::vector<std::string> take_notices();

 private:
  explicit CudaContext(int ordinal);

  int ordinal_;
  CUdevice handle_ = 0;
  CUcontext context_ = nullptr;
  std::string name_;
  std::vector<CUfunction> built_in_;
  std::atomic<bool> takes_graphs_ = true;

  std::mutex modules_mutex_;
  bool has_refused_ptx_ = false;
  std::map<std::string, std::shared_ptr<CUmod_st>> modules_;
};

/// One simulation's own stream on this GPU.
std::unique_ptr<Executor> make_cuda_executor(CudaContext& cuda);

}  // namespace droves::kernels::gpu
