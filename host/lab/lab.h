// The scheduler that shares runs out between threads and MPI ranks, and skips those in the journal.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "host/lab/batch_workers.h"

namespace droves::lab {

class Journal;
class Ranks;

/// Each is called on the thread that called `Lab::run`, and may throw to end it.
struct LabCallbacks {
  std::function<void(const BatchWorkers&)> on_start = {};
  std::function<void(const Outcome&)> on_outcome = {};
  /// Several times a second, with the share of the work that is done. That is 1 only at the end.
  std::function<void(double)> on_wait = {};
};

/// After an exception from `run`, it can only be destroyed.
class Lab {
 public:
  /// `ranks` is null if this process is alone.
  explicit Lab(const BaseScenario& base, const Resources& resources = {},
               LabCallbacks callbacks = {}, Ranks* ranks = nullptr);

  /// Starts `job(0)`, `job(1)` and so on in that order. Their outcomes come in any order.
  void run(uint64_t count, const std::function<Job(uint64_t)>& job, const JobOptions& job_options,
           const std::function<void(const Outcome&)>& take);

  /// From now on each run goes into the journal, and one that is done there is not run again. It
  /// is known by its seed, its setting, its options and the rules' revision. Null ends this.
  void keep_runs_in(Journal* journal) { journal_ = journal; }

  const BaseScenario& base() const { return base_; }
  /// So far, less those that came from the journal.
  uint64_t runs() const { return runs_; }
  uint64_t agent_ticks() const { return agent_ticks_; }

 private:
  /// The thread pool of one rank.
  struct Worker {
    BatchLimits batch_limits;
    uint64_t busy = 0;
    uint64_t under_way = 0;
  };
  class Dispatcher;

  void run_afresh(uint64_t count, const std::function<Job(uint64_t)>& job,
                  const JobOptions& job_options, const std::function<void(const Outcome&)>& take);
  void start_workers(uint64_t agents);
  uint64_t agents_in(const Job& job) const;

  const BaseScenario& base_;
  Resources resources_;
  LabCallbacks callbacks_;
  Ranks* ranks_;
  Journal* journal_ = nullptr;
  std::unique_ptr<BatchWorkers> workers_;
  std::vector<Worker> pool_;  ///< By rank.
  uint64_t runs_ = 0;
  uint64_t agent_ticks_ = 0;
};

}  // namespace droves::lab
