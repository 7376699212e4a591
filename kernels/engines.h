// Creates the fast back ends: `cpu`, `cuda` and `cuda-on-host`. This and interop.h are the public
// headers of `kernels`. runtime/tick.h shows what they do on each tick.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "model/engine.h"

namespace droves::kernels {

/// The `cpu` back end, which uses threads, SIMD and a JIT.
std::unique_ptr<Engine> make_cpu_engine(std::shared_ptr<const Model> model,
                                        const EngineOptions& options);
/// The widest instruction set that the `cpu` back end uses here, such as "AVX2".
std::string cpu_instruction_set();

/// The GPU's code, run on the CPU with checks that catch what would fail on a card.
std::unique_ptr<Engine> make_cuda_on_host_engine(std::shared_ptr<const Model> model,
                                                 const EngineOptions& options);

struct GpuProbe {
  bool usable = false;
  std::string description;  ///< The card's name, or why there is none to use.
  int card = 0;
};
/// `card` is as in `EngineOptions`. The first call for a card initialises it, which can take a
/// second.
GpuProbe probe_gpu(std::optional<int> card = {});
/// The part of that answer that needs no card to be initialised.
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
