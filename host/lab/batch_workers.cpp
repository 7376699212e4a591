#include "host/lab/batch_workers.h"

#include <algorithm>
#include <utility>

#include "host/sim/auto_backend.h"
#include "model/limits.h"

namespace droves::lab {
namespace {

// A core's batch has agents enough to hide the cost of a tick, and few enough to stay in its cache.
constexpr BatchLimits kCpuLimits = {.fewest_worlds = 32, .most_worlds = 256, .agents = 8192};
// An estimate: it has not been measured on a GPU.
constexpr BatchLimits kGpuLimits = {
    .fewest_worlds = 8192, .most_worlds = 8192, .agents = 2'000'000};
/// A batch is split when it has grown to this many times the agents that it should begin with.
constexpr uint64_t kGrowthAllowed = 8;

/// As many as a GPU's batch would hold, of runs that have this many agents in all.
uint32_t worlds_for_trial(const BaseScenario& base, uint64_t agents) {
  const Setup setup = base.bare_setup(base.own_seed(), {});
  const uint64_t each = std::max<uint64_t>(base.expected_agents(setup), 1);
  return static_cast<uint32_t>(
      std::clamp<uint64_t>(std::min(agents, kGpuLimits.agents) / each, 1, kGpuLimits.most_worlds));
}

BackendChoice choose_for_study(const BaseScenario& base, const EngineOptions& machine,
                               uint64_t agents) {
  try {
    return choose_for_batch(base.initial(), machine, worlds_for_trial(base, agents));
  } catch (const InputError&) {
    return {Backend::Cpu, "the scenario's own seed has no map on which to try a GPU", nullptr};
  }
}

}  // namespace

BatchWorkers::BatchWorkers(const BaseScenario& base, const Resources& resources, uint64_t agents)
    : base_(base), engine_options_(resources.simulation.for_engine()) {
  if (resources.simulation.backend) {
    backend_ = *resources.simulation.backend;
    if (const auto reason = why_unavailable(backend_)) throw MachineError(*reason);
  } else {
    const BackendChoice choice = choose_for_study(base, engine_options_, agents);
    backend_ = choice.backend;
    reason_ = choice.reason;
  }
  pin_gpu(backend_, engine_options_);
  const bool is_gpu = info_of(backend_).has_gpu_pipeline;
  limits_ = is_gpu ? kGpuLimits : kCpuLimits;
  limits_.batches = is_gpu ? 1 : static_cast<uint64_t>(engine_options_.threads);
  if (resources.batch) {
    limits_.fewest_worlds = limits_.most_worlds =
        std::min<uint64_t>(*resources.batch, limits::kWorlds);
    limits_.agents = std::max(limits_.agents, kGpuLimits.agents);
  }
}

BatchWorkers::~BatchWorkers() {
  {
    const std::lock_guard lock(mutex_);
    stop_ = true;
  }
  has_task_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void BatchWorkers::submit(Task task) {
  const std::lock_guard lock(mutex_);
  tasks_.push_back(std::move(task));
  if (++unfinished_ > threads_.size()) threads_.emplace_back(&BatchWorkers::work, this);
  has_task_.notify_one();
}

WorkerResults BatchWorkers::collect(std::chrono::milliseconds timeout) {
  std::unique_lock lock(mutex_);
  has_results_.wait_for(lock, timeout, [&] { return results_.tasks_done != 0; });
  results_.under_way = under_way_;
  return std::exchange(results_, {});
}

void BatchWorkers::work() {
  EngineCache engines;
  std::unique_lock lock(mutex_);
  while (true) {
    has_task_.wait(lock, [&] { return stop_ || !tasks_.empty(); });
    if (stop_) return;
    const Task task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    std::string failure;
    bool is_bad_input = false;
    try {
      run_task(task, engines);
    } catch (const std::bad_alloc&) {
      failure = "not enough memory";
    } catch (const InputError& error) {
      failure = error.what();
      is_bad_input = true;
    } catch (const std::exception& error) {
      failure = error.what();
    }
    lock.lock();
    if (!failure.empty()) {
      results_.failure = failure;
      results_.is_bad_input = is_bad_input;
    }
    --unfinished_;
    ++results_.tasks_done;
    has_results_.notify_one();
  }
}

void BatchWorkers::run_task(const Task& task, EngineCache& engines) {
  const auto deliver = [this](Outcome outcome) {
    const std::lock_guard lock(mutex_);
    results_.outcomes.push_back(std::move(outcome));
  };
  const uint64_t threads = std::min(task.threads, limits_.batches);
  const bool is_alone = threads == limits_.batches;
  const uint64_t share = engine_options_.memory_budget / limits_.batches * threads;
  BatchOptions options = {
      backend_,
      {static_cast<int>(threads), is_alone ? engine_options_.memory_budget : share},
      kGrowthAllowed * limits_.agents,
      is_alone,
      &under_way_};
  options.engine.card = engine_options_.card;
  std::vector<Job> too_large;
  {
    const std::shared_lock beside_others(memory_);
    too_large = run_batch(base_, task.job_options, task.jobs, options, engines, stop_, deliver);
  }
  if (too_large.empty()) return;
  // Whether a run explodes must not depend on how many threads share the memory.
  const std::unique_lock alone(memory_);
  options.engine = engine_options_;
  options.has_all_memory = true;
  for (const Job& job : too_large)
    run_batch(base_, task.job_options, {job}, options, engines, stop_, deliver);
}

}  // namespace droves::lab
