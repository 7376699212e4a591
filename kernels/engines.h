// The fast back ends. The host includes only this header of `kernels`, and interop.h.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "model/engine.h"

namespace droves::kernels {

/// OpenMP and SIMD.
std::unique_ptr<Engine> make_cpu_engine(std::shared_ptr<const Model> model,
                                        const EngineOptions& options);
/// The widest instruction set that the `cpu` back end uses here, such as "AVX2".
std::string cpu_instruction_set();

/// The GPU's pipeline, run on this processor with checks that catch what would fail on a card.
std::unique_ptr<Engine> make_cuda_on_host_engine(std::shared_ptr<const Model> model,
                                                 const EngineOptions& options);

struct GpuProbe {
  bool usable = false;
  std::string description;  ///< The card's name, or why there is none to use.
  int card = 0;
};
/// `card` is as in `EngineOptions`. The first call for a card wakes it, which can take a second.
GpuProbe probe_gpu(std::optional<int> card = {});
/// As much of that answer as can be had without waking a card.
std::optional<std::string> why_no_driver();
/// For threads that have no current device: the nth card, counting round those that are visible.
void prefer_gpu(uint32_t nth);
/// What the driver has refused to do since the last call, and what is done instead. Each comes once
/// in a process.
std::vector<std::string> take_gpu_notices();

/// Throws a MachineError if there is no usable GPU.
std::unique_ptr<Engine> make_cuda_engine(std::shared_ptr<const Model> model,
                                         const EngineOptions& options);

struct PtxModule {
  std::string stage;
  std::string text;
};
/// The kernels that the `cuda` back end would compile for one world of this model, with a module
/// for each stage. It needs no GPU, but throws a MachineError in a build without CUDA.
std::vector<PtxModule> generate_ptx(const Model& model);

}  // namespace droves::kernels
