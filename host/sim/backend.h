// The table of back ends: their names, what sets them apart, and how to make an engine of each.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "model/engine.h"

namespace droves {

enum class Backend : uint8_t { Ref, Cpu, CudaOnHost, Cuda };

struct BackendInfo {
  Backend id;
  std::string_view name;
  uint32_t c_number;  ///< Its DROVES_BACKEND_ constant in droves.h.
  std::unique_ptr<Engine> (*make)(std::shared_ptr<const Model>, const EngineOptions&);
  bool is_fast = false;           ///< The others are built for checking these.
  bool is_threaded = false;       ///< It takes a number of threads.
  bool is_gpu = false;            ///< It needs a real GPU.
  bool has_gpu_pipeline = false;  ///< It runs the GPU's code, whether on a GPU or not.
};

/// In the order of `Backend`.
std::span<const BackendInfo> all_backends();
const BackendInfo& info_of(Backend backend);

/// The reference looks at all pairs, so above this many agents it is used only when asked for.
inline constexpr uint64_t kMostAgentsForReference = 4000;

std::string_view name_of(Backend backend);
std::optional<Backend> backend_named(std::string_view name);

/// Why the back end cannot run on this machine, or nothing if it can.
std::optional<std::string> why_unavailable(Backend backend);

/// How many threads the back end uses when it is offered this many.
int threads_used(Backend backend, int offered);
/// For a GPU back end: notes the GPU that this thread would get, so that later engines get it on
/// any thread.
void pin_gpu(Backend backend, EngineOptions& options);

/// Throws a MachineError if the back end cannot run here.
std::unique_ptr<Engine> make_engine(Backend backend, std::shared_ptr<const Model> model,
                                    const EngineOptions& options);

/// The agents of all kinds in the engine's first world.
uint64_t count_agents(const Model& model, Engine& engine);
/// Only those of kinds that have actions or rules. Others, such as plain food, do nothing in a
/// tick.
uint64_t count_active(const Model& model, Engine& engine);
/// Only those of kinds that have actions, by which benchmarks measure a tick.
uint64_t count_actors(const Model& model, Engine& engine);

}  // namespace droves
