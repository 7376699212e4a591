#include "host/cli/backend_list.h"

#include <fmt/format.h>

#include "model/float_mode.h"

namespace droves::cli {

BackendList available_backends(std::span<const int> cpu_threads) {
  BackendList backends;
  for (const BackendInfo& backend : all_backends()) {
    if (const auto reason = why_unavailable(backend.id)) {
      backends.left_out.push_back(fmt::format("{}: {}", backend.name, *reason));
    } else if (backend.is_threaded) {
      for (const int threads : cpu_threads) backends.entries.push_back({backend.id, threads});
    } else {
      backends.entries.push_back({backend.id});
    }
  }
  return backends;
}

BackendList requested_backends(std::span<const BackendRequest> requests, int threads) {
  if (requests.empty()) return available_backends({&threads, 1});
  BackendList backends;
  for (const auto& [backend, own_threads] : requests) {
    backends.entries.push_back({backend, threads_used(backend, own_threads.value_or(threads))});
  }
  return backends;
}

void drop_reference_if_slow(BackendList& backends, const InitialState& initial,
                            const EngineOptions& options) {
  const FloatMode mode;
  const std::unique_ptr<Engine> engine = make_engine(Backend::Cpu, initial.scenario.model, options);
  initial.begin(*engine);
  const uint64_t agents = count_agents(initial.model(), *engine);
  if (agents <= kMostAgentsForReference) return;
  std::erase_if(backends.entries,
                [](const EngineSpec& entry) { return entry.backend == Backend::Ref; });
  backends.left_out.push_back(
      fmt::format("ref: it looks at all pairs, which is slow above {} agents, and there are {}",
                  kMostAgentsForReference, agents));
}

}  // namespace droves::cli
