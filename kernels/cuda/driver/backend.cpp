// The parts of engines.h that need CUDA. ../without_cuda.cpp stands in for them in other builds.
#include <utility>

#include "kernels/cuda/driver/cuda_executor.h"
#include "kernels/cuda/gpu.h"
#include "kernels/cuda/ptx/kernel_writer.h"
#include "kernels/engines.h"
#include "kernels/fusion/schedule.h"
#include "kernels/runtime/fast_engine.h"

namespace droves::kernels {
namespace {

/// The start runs once, and only a comparison of back ends takes the tick's phases apart.
bool is_ever_compiled(const Plan& plan, const Stage* stage) {
  if (stage == &plan.start || stage == &plan.founding || stage == &plan.linking) return false;
  const bool is_in_every_commit = stage == &plan.burial || stage == &plan.census;
  return is_in_every_commit || std::ranges::count(plan.parts_of_tick(), stage) == 0;
}

}  // namespace

GpuProbe probe_gpu(std::optional<int> card) {
  try {
    const gpu::Device& device = gpu::Device::open(card);
    return {true, device.name(), device.ordinal()};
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

void prefer_gpu(uint32_t nth) { gpu::Device::prefer(nth); }

std::vector<std::string> take_gpu_notices() { return gpu::Device::take_notices(); }

std::unique_ptr<Engine> make_cuda_engine(std::shared_ptr<const Model> model,
                                         const EngineOptions& options) {
  const GpuProbe probe = probe_gpu(options.card);
  if (!probe.usable) throw MachineError("no GPU can be used: " + probe.description);
  EngineOptions settled = options;
  settled.card = probe.card;
  gpu::Device& device = gpu::Device::open(probe.card);
  return make_pipeline(std::move(model), settled,
                       [&device] { return gpu::make_target(gpu::make_cuda_card(device)); });
}

std::vector<PtxModule> generate_ptx(const Model& model) {
  const Plan plan(model, {.orders = gives_orders(model), .on_device = true});
  std::vector<PtxModule> modules;
  for (const auto& [name, stage] : plan.stages()) {
    if (!is_ever_compiled(plan, stage)) continue;
    gpu::GeneratedModule module = gpu::ptx_module(schedule_of(plan, *stage).kernels);
    if (!module.entries.empty()) modules.push_back({name, std::move(module.text)});
  }
  return modules;
}

}  // namespace droves::kernels
