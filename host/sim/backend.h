// The back ends by name.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "model/engine.h"

namespace droves {

enum class Backend : uint8_t { Ref, Cpu, CudaOnHost, Cuda };
inline constexpr std::array kBackends = {Backend::Ref, Backend::Cpu, Backend::CudaOnHost,
                                         Backend::Cuda};

/// The reference looks at all pairs, so above this many agents it is used only when asked for.
inline constexpr uint64_t kMostAgentsForReference = 4000;

std::string_view name_of(Backend backend);
std::optional<Backend> backend_named(std::string_view name);

/// Why the back end cannot run on this machine, or nothing if it can.
std::optional<std::string> why_unavailable(Backend backend);

/// How many threads the back end uses when it is offered this many.
int threads_used(Backend backend, int offered);
/// For `cuda`: notes the card that this thread would get, so that later engines get it on any
/// thread.
void stay_on_card(Backend backend, EngineOptions& options);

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
