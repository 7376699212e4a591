// Stands in for the kernels until they are written.
#include "cpu_ref/reference.h"
#include "kernels/engines.h"

namespace droves::kernels {

std::unique_ptr<Engine> make_cpu_engine(std::shared_ptr<const Model> model,
                                        const EngineOptions& options) {
  return ref::make_engine(std::move(model), options);
}
std::string cpu_instruction_set() { return "none"; }
std::unique_ptr<Engine> make_cuda_on_host_engine(std::shared_ptr<const Model> model,
                                                 const EngineOptions& options) {
  return ref::make_engine(std::move(model), options);
}
GpuProbe probe_gpu() { return {false, "this build has no CUDA"}; }
std::unique_ptr<Engine> make_cuda_engine(std::shared_ptr<const Model>, const EngineOptions&) {
  throw MachineError(probe_gpu().description);
}

}  // namespace droves::kernels
