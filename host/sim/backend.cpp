#include "host/sim/backend.h"

#include <utility>

#include "cpu_ref/reference.h"
#include "kernels/engines.h"
#include "model/float_mode.h"

namespace droves {

std::string_view name_of(Backend backend) {
  switch (backend) {
    case Backend::Ref: return "ref";
    case Backend::Cpu: return "cpu";
    case Backend::CudaOnHost: return "cuda-on-host";
    case Backend::Cuda: return "cuda";
  }
  return {};
}

std::optional<Backend> backend_named(std::string_view name) {
  for (const Backend backend : kBackends) {
    if (name_of(backend) == name) return backend;
  }
  return std::nullopt;
}

std::optional<std::string> why_unavailable(Backend backend) {
  if (backend != Backend::Cuda) return std::nullopt;
  const kernels::GpuProbe probe = kernels::probe_gpu();
  if (probe.usable) return std::nullopt;
  return probe.description;
}

int threads_used(Backend backend, int offered) { return backend == Backend::Cpu ? offered : 1; }

void stay_on_card(Backend backend, EngineOptions& options) {
  if (backend == Backend::Cuda) options.card = kernels::probe_gpu(options.card).card;
}

std::unique_ptr<Engine> make_engine(Backend backend, std::shared_ptr<const Model> model,
                                    const EngineOptions& options) {
  const FloatMode mode;
  switch (backend) {
    case Backend::Ref: return ref::make_engine(std::move(model), options);
    case Backend::Cpu: return kernels::make_cpu_engine(std::move(model), options);
    case Backend::CudaOnHost: return kernels::make_cuda_on_host_engine(std::move(model), options);
    case Backend::Cuda: return kernels::make_cuda_engine(std::move(model), options);
  }
  return nullptr;
}

uint64_t count_agents(const Model& model, Engine& engine) {
  uint64_t total = 0;
  for (KindId kind = 0; kind < model.kinds.size(); ++kind) total += engine.count(0, kind);
  return total;
}

uint64_t count_active(const Model& model, Engine& engine) {
  uint64_t total = 0;
  for (KindId id = 0; id < model.kinds.size(); ++id) {
    const Kind& kind = model.kinds[id];
    if (!kind.actions.empty() || !kind.rules.empty()) total += engine.count(0, id);
  }
  return total;
}

uint64_t count_actors(const Model& model, Engine& engine) {
  uint64_t total = 0;
  for (KindId kind = 0; kind < model.kinds.size(); ++kind) {
    if (!model.kinds[kind].actions.empty()) total += engine.count(0, kind);
  }
  return total;
}

}  // namespace droves
