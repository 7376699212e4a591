// Which back end `auto` takes.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "host/sim/backend.h"
#include "host/sim/origin.h"
#include "kernels/engines.h"

namespace droves {

/// The fewest agents for which a GPU is expected to repay its launches. An estimate: it has not
/// been measured on a card.
inline constexpr uint64_t kFewestAgentsForGpu = 50'000;

/// The GPU, as `auto` sees it. Tests put a stand-in here.
struct GpuOffer {
  uint64_t fewest_agents = kFewestAgentsForGpu;
  std::function<kernels::GpuProbe()> probe = kernels::probe_gpu;
  std::function<std::unique_ptr<Engine>(std::shared_ptr<const Model>, const EngineOptions&)> make =
      kernels::make_cuda_engine;
};

struct Choice {
  Backend backend = Backend::Cpu;
  std::string reason;
  std::unique_ptr<Engine> engine;  ///< At the origin.
};

/// Takes the GPU if there are agents enough to gain by it, it is usable, and a short run on it
/// ends with the CPU's hash. Otherwise takes the CPU.
Choice choose_backend(const Origin& origin, const EngineOptions& options, const GpuOffer& gpu = {});

}  // namespace droves
