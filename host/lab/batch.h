// Steps a batch of runs together in one engine. No outcome depends on which runs share a batch.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <tuple>
#include <vector>

#include "host/lab/base_scenario.h"
#include "host/lab/job.h"
#include "host/sim/backend.h"

namespace droves::lab {

/// Progress is counted in these parts of a run.
inline constexpr uint64_t kPartsOfRun = 1000;

/// The engine of a thread's last batch, which saves the next one compiling the model again.
class EngineCache {
 public:
  /// The one that was kept, if it was made in the same way, or else a new one. It must be started
  /// or loaded.
  std::unique_ptr<Engine> take(Backend backend, std::shared_ptr<const Model> model,
                               const EngineOptions& options);
  /// Keeps the engine that was last taken, unless it holds much memory.
  void keep(std::unique_ptr<Engine> engine);

 private:
  std::tuple<Backend, std::shared_ptr<const Model>, int> made_with_;
  std::unique_ptr<Engine> engine_;
};

struct BatchOptions {
  Backend backend = Backend::Cpu;
  EngineOptions engine = {};
  uint64_t most_agents = 0;  ///< A batch that grows past this is split in two.
  /// Whether the budget is all that there is, so that a run which cannot fit in it has exploded.
  bool has_all_memory = true;
  /// If it is set, this holds how far the unfinished runs have got, beside those of other batches.
  std::atomic<uint64_t>* under_way = nullptr;
};

/// Hands over each outcome as its run ends. Returns the jobs that need more memory, even alone.
/// Gives up as soon as `stop` is set.
std::vector<Job> run_batch(const BaseScenario& base, const JobOptions& job_options,
                           const std::vector<Job>& jobs, const BatchOptions& options,
                           EngineCache& engines, const std::atomic<bool>& stop,
                           const std::function<void(Outcome)>& deliver);

}  // namespace droves::lab
