// Replaces driver/ and ptx/ in a build that has no nvcc.
#include "kernels/engines.h"
#include "kernels/interop.h"

namespace droves::kernels {
namespace {

constexpr const char* kNoCuda = "this program was built without CUDA";

}  // namespace

GpuProbe probe_gpu(std::optional<int> /*card*/) { return {false, kNoCuda}; }
std::optional<std::string> why_no_driver() { return kNoCuda; }
void prefer_gpu(uint32_t /*nth*/) {}
std::vector<std::string> take_gpu_notices() { return {}; }

std::unique_ptr<Engine> make_cuda_engine(std::shared_ptr<const Model> /*model*/,
                                         const EngineOptions& /*options*/) {
  throw MachineError(std::string("no GPU can be used: ") + kNoCuda);
}

std::vector<PtxModule> generate_ptx(const Model& /*model*/) { throw MachineError(kNoCuda); }

std::shared_ptr<const DeviceFrame> DeviceFrame::take(Engine& /*engine*/, KindId /*kind*/,
                                                     std::span<const ExprId> /*exprs*/) {
  return nullptr;
}

struct GlBuffer::Registration {};
GlBuffer::GlBuffer(unsigned /*name*/, int /*card*/) { throw MachineError(kNoCuda); }
GlBuffer::~GlBuffer() = default;
void GlBuffer::write(const DeviceFrame& /*frame*/, size_t /*first*/, size_t /*stride*/) {
  if (!registration_) throw MachineError(kNoCuda);
}

}  // namespace droves::kernels
