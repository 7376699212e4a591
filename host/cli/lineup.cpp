#include "host/cli/lineup.h"

#include <fmt/format.h>

#include "model/float_mode.h"

namespace droves::cli {

Lineup all_that_can_run(std::span<const int> cpu_threads) {
  Lineup lineup;
  for (const BackendInfo& backend : all_backends()) {
    if (const auto reason = why_unavailable(backend.id)) {
      lineup.left_out.push_back(fmt::format("{}: {}", backend.name, *reason));
    } else if (backend.is_threaded) {
      for (const int threads : cpu_threads) lineup.entries.push_back({backend.id, threads});
    } else {
      lineup.entries.push_back({backend.id});
    }
  }
  return lineup;
}

Lineup requested_lineup(std::span<const BackendRequest> requests, int threads) {
  if (requests.empty()) return all_that_can_run({&threads, 1});
  Lineup lineup;
  for (const auto& [backend, own_threads] : requests) {
    lineup.entries.push_back({backend, threads_used(backend, own_threads.value_or(threads))});
  }
  return lineup;
}

void spare_reference(Lineup& lineup, const InitialState& initial, const EngineOptions& options) {
  const FloatMode mode;
  const std::unique_ptr<Engine> engine = make_engine(Backend::Cpu, initial.scenario.model, options);
  initial.begin(*engine);
  const uint64_t agents = count_agents(initial.model(), *engine);
  if (agents <= kMostAgentsForReference) return;
  std::erase_if(lineup.entries,
                [](const EngineSpec& entry) { return entry.backend == Backend::Ref; });
  lineup.left_out.push_back(
      fmt::format("ref: it looks at all pairs, which is slow above {} agents, and there are {}",
                  kMostAgentsForReference, agents));
}

}  // namespace droves::cli
