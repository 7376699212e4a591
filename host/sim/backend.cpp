#include "host/sim/backend.h"

#include <array>
#include <utility>

#include "cpu_ref/reference.h"
#include "kernels/engines.h"
#include "model/float_mode.h"

namespace droves {
namespace {

constexpr std::array<BackendInfo, 4> kBackends = {{
    {.id = Backend::Ref, .name = "ref", .c_number = 3, .make = ref::make_engine},
    {.id = Backend::Cpu,
     .name = "cpu",
     .c_number = 1,
     .make = kernels::make_cpu_engine,
     .is_fast = true,
     .is_threaded = true},
    {.id = Backend::CudaOnHost,
     .name = "cuda-on-host",
     .c_number = 4,
     .make = kernels::make_cuda_on_host_engine,
     .has_gpu_pipeline = true},
    {.id = Backend::Cuda,
     .name = "cuda",
     .c_number = 2,
     .make = kernels::make_cuda_engine,
     .is_fast = true,
     .is_gpu = true,
     .has_gpu_pipeline = true},
}};

uint64_t count_where(const Model& model, Engine& engine, bool (*counts)(const Kind&)) {
  uint64_t total = 0;
  for (KindId kind = 0; kind < model.kinds.size(); ++kind) {
    if (counts(model.kinds[kind])) total += engine.count(0, kind);
  }
  return total;
}

}  // namespace

std::span<const BackendInfo> all_backends() { return kBackends; }
const BackendInfo& info_of(Backend backend) { return kBackends[static_cast<size_t>(backend)]; }
std::string_view name_of(Backend backend) { return info_of(backend).name; }

std::optional<Backend> backend_named(std::string_view name) {
  for (const BackendInfo& backend : kBackends) {
    if (backend.name == name) return backend.id;
  }
  return std::nullopt;
}

std::optional<std::string> why_unavailable(Backend backend) {
  if (!info_of(backend).is_gpu) return std::nullopt;
  const kernels::GpuProbe probe = kernels::probe_gpu();
  if (probe.usable) return std::nullopt;
  return probe.description;
}

int threads_used(Backend backend, int offered) {
  return info_of(backend).is_threaded ? offered : 1;
}

void pin_gpu(Backend backend, EngineOptions& options) {
  if (info_of(backend).is_gpu) options.card = kernels::probe_gpu(options.card).card;
}

std::unique_ptr<Engine> make_engine(Backend backend, std::shared_ptr<const Model> model,
                                    const EngineOptions& options) {
  const FloatMode mode;
  return info_of(backend).make(std::move(model), options);
}

uint64_t count_agents(const Model& model, Engine& engine) {
  return count_where(model, engine, [](const Kind& /*kind*/) { return true; });
}

uint64_t count_active(const Model& model, Engine& engine) {
  return count_where(model, engine,
                     [](const Kind& kind) { return !kind.actions.empty() || !kind.rules.empty(); });
}

uint64_t count_actors(const Model& model, Engine& engine) {
  return count_where(model, engine, [](const Kind& kind) { return !kind.actions.empty(); });
}

}  // namespace droves
