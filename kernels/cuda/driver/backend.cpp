// The parts of engines.h that need CUDA. ../without_cuda.cpp replaces them in other builds.
#include <utility>

#include "kernels/cuda/driver/context.h"
#include "kernels/cuda/executor.h"
#include "kernels/cuda/ptx/writer.h"
#include "kernels/engines.h"
#include "kernels/fusion/schedule.h"
#include "kernels/runtime/fast_engine.h"

namespace droves::kernels {
namespace {

/// The start runs once, and only a comparison of back ends takes the tick's phases apart.
bool is_ever_compiled(const LoweredModel& lowered, const Stage* stage) {
  if (stage == &lowered.start || stage == &lowered.founding || stage == &lowered.linking)
    return false;
  const bool is_in_every_commit = stage == &lowered.deaths || stage == &lowered.census;
  return is_in_every_commit || std::ranges::count(lowered.parts_of_tick(), stage) == 0;
}

}  // namespace

GpuProbe probe_gpu(std::optional<int> card) {
  try {
    const gpu::CudaContext& cuda = gpu::CudaContext::open(card);
    return {true, cuda.name(), cuda.ordinal()};
  } catch (const MachineError& error) {
    return {false, error.what()};
  }
}

std::optional<std::string> why_no_driver() {
  try {
    gpu::require_driver();
    return std::nullopt;
  } catch (const MachineError& error) {
    return error.what();
  }
}

void prefer_gpu(uint32_t nth) { gpu::CudaContext::prefer(nth); }

std::vector<std::string> take_gpu_notices() { return gpu::CudaContext::take_notices(); }

std::unique_ptr<Engine> make_cuda_engine(std::shared_ptr<const Model> model,
                                         const EngineOptions& options) {
  const GpuProbe probe = probe_gpu(options.card);
  if (!probe.usable) throw MachineError("no GPU can be used: " + probe.description);
  EngineOptions settled = options;
  settled.card = probe.card;
  gpu::CudaContext& cuda = gpu::CudaContext::open(probe.card);
  return make_fast_engine(std::move(model), settled,
                          [&cuda] { return gpu::make_device(gpu::make_cuda_executor(cuda)); });
}

std::vector<PtxModule> generate_ptx(const Model& model) {
  const LoweredModel lowered(model, {.on_gpu = true});
  std::vector<PtxModule> modules;
  for (const auto& [name, stage] : lowered.stages()) {
    if (!is_ever_compiled(lowered, stage)) continue;
    gpu::GeneratedModule module = gpu::ptx_module(schedule_of(lowered, *stage).kernels);
    if (!module.entries.empty()) modules.push_back({name, std::move(module.text)});
  }
  return modules;
}

}  // namespace droves::kernels
