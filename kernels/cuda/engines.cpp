#include "kernels/engines.h"

#include <utility>

#include "kernels/cuda/gpu.h"
#include "kernels/interop.h"
#include "kernels/pipeline.h"

namespace droves::kernels {

#ifndef DROVES_HAS_CUDA
GpuProbe probe_gpu() { return {false, "this program was built without CUDA"}; }

std::unique_ptr<Target> on_card::make_target() { throw MachineError(probe_gpu().description); }

std::shared_ptr<const DeviceFrame> DeviceFrame::take(Engine& /*engine*/, uint32_t /*world*/,
                                                     KindId /*kind*/,
                                                     std::span<const ExprId> /*exprs*/) {
  return nullptr;
}
DeviceFrame::~DeviceFrame() = default;

GlBuffer::GlBuffer(unsigned /*name*/) { throw MachineError(probe_gpu().description); }
GlBuffer::~GlBuffer() = default;
void GlBuffer::write(const DeviceFrame& /*frame*/, size_t /*first*/, size_t /*stride*/) {
  throw MachineError(probe_gpu().description);
}
#endif

std::unique_ptr<Engine> make_cuda_engine(std::shared_ptr<const Model> model,
                                         const EngineOptions& options) {
  const GpuProbe gpu = probe_gpu();
  if (!gpu.usable) throw MachineError("no GPU can be used: " + gpu.description);
  return make_pipeline(std::move(model), options, on_card::make_target);
}

std::unique_ptr<Engine> make_cuda_on_host_engine(std::shared_ptr<const Model> model,
                                                 const EngineOptions& options) {
  return make_pipeline(std::move(model), options, on_host::make_target);
}

}  // namespace droves::kernels
