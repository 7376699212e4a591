// Chooses between the CPU and a GPU for `--backend auto`, by timing a short trial on each.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "host/sim/backend.h"
#include "host/sim/initial_state.h"
#include "kernels/engines.h"

namespace droves {

/// The GPU, as `auto` sees it. Tests put a stand-in here.
struct GpuAccess {
  std::function<std::optional<std::string>()> why_no_driver = kernels::why_no_driver;
  std::function<kernels::GpuProbe(std::optional<int>)> probe = kernels::probe_gpu;
  std::function<std::unique_ptr<Engine>(std::shared_ptr<const Model>, const EngineOptions&)> make =
      kernels::make_cuda_engine;
  /// Runs a tick on this back end's engine, and gives the seconds that it took.
  std::function<double(Backend, Engine&)> time_tick = timed_tick;

  static double timed_tick(Backend backend, Engine& engine);
};

struct BackendChoice {
  Backend backend = Backend::Cpu;
  std::string reason;
  std::unique_ptr<Engine> engine;  ///< At the initial state.
};

/// Takes the GPU if it is usable, and a short trial on it is faster than on the CPU and ends with
/// the same hash. Otherwise takes the CPU.
BackendChoice choose_backend(const InitialState& initial, const EngineOptions& options,
                             const GpuAccess& gpu = {});
/// The same by a trial of so many copies of the world, stepped together. It gives no engine.
BackendChoice choose_for_batch(const InitialState& initial, const EngineOptions& options,
                               uint32_t worlds, const GpuAccess& gpu = {});

}  // namespace droves
