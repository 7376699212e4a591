// The thread pool of one process. Each thread takes a task from a queue, and runs it as a batch.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <string>
#include <thread>
#include <vector>

#include "host/lab/batch.h"

namespace droves::lab {

/// What one process may use.
struct Resources {
  SimulationOptions simulation = {};
  std::optional<uint64_t> batch = {};  ///< The most worlds in one batch.
};

/// The number and size of batches that suit one process's threads or GPU.
struct BatchLimits {
  uint64_t batches = 1;        ///< At once.
  uint64_t fewest_worlds = 1;  ///< In a batch, if there are runs enough to go round.
  uint64_t most_worlds = 1;
  uint64_t agents = 0;  ///< That a batch should begin with, at most.
};

struct Task {
  JobOptions job_options;
  std::vector<Job> jobs;
  uint64_t threads = 1;  ///< More than one if there are fewer runs than threads.
};

struct WorkerResults {
  std::vector<Outcome> outcomes = {};
  uint64_t tasks_done = 0;
  std::string failure = {};   ///< Why the machine could not go on.
  bool is_bad_input = false;  ///< The failure is the scenario's instead.
  uint64_t under_way = 0;     ///< How far its unfinished runs have got, in `kPartsOfRun`.

  bool empty() const { return outcomes.empty() && tasks_done == 0 && failure.empty(); }
};

class BatchWorkers {
 public:
  /// `agents` is about how many there are in all the runs to come, for the choice of a back end.
  BatchWorkers(const BaseScenario& base, const Resources& resources, uint64_t agents);
  BatchWorkers(const BatchWorkers&) = delete;
  BatchWorkers& operator=(const BatchWorkers&) = delete;
  /// Abandons the runs in flight.
  ~BatchWorkers();

  Backend backend() const { return backend_; }
  /// Why `auto` took that back end. Empty if it was asked for by name.
  const std::string& backend_reason() const { return reason_; }
  const BatchLimits& batch_limits() const { return limits_; }

  void submit(Task task);
  /// What has happened since the last call. It waits this long for a task to end.
  WorkerResults collect(std::chrono::milliseconds timeout);

 private:
  void work();
  void run_task(const Task& task, EngineCache& engines);

  const BaseScenario& base_;
  EngineOptions engine_options_;
  Backend backend_ = Backend::Cpu;
  std::string reason_;
  BatchLimits limits_;

  std::mutex mutex_;
  std::condition_variable has_task_;
  std::condition_variable has_results_;
  std::deque<Task> tasks_;
  WorkerResults results_;
  uint64_t unfinished_ = 0;
  std::atomic<uint64_t> under_way_ = 0;
  std::atomic<bool> stop_ = false;
  std::shared_mutex memory_;  ///< Held alone by a run that needs all of it.
  std::vector<std::thread> threads_;
};

}  // namespace droves::lab
