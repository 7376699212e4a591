#include "host/lab/batch_workers.h"

#include <algorithm>
#include <utility>

#include "host/sim/auto_backend.h"
#include "model/limits.h"

namespace droves::lab {
namespace {

// A core's batch has agents enough to hide the cost of a tick, and few enough to stay in its cache.
constexpr Appetite kCore = {.fewest_worlds = 32, .most_worlds = 256, .agents = 8192};
// An estimate: it has not been measured on a card.
constexpr Appetite kCard = {.fewest_worlds = 8192, .most_worlds = 8192, .agents = 2'000'000};
/// A batch is split when it has grown to this many times the agents that it should begin with.
constexpr uint64_t kGrowthAllowed = 8;

/// As many as a GPU's batch would hold, of runs that have this many agents in all.
uint32_t worlds_for_trial(const Specimen& specimen, uint64_t agents) {
  const Setup setup = specimen.bare_setup(specimen.own_seed(), {});
  const uint64_t each = std::max<uint64_t>(specimen.expected_agents(setup), 1);
  return static_cast<uint32_t>(
      std::clamp<uint64_t>(std::min(agents, kCard.agents) / each, 1, kCard.most_worlds));
}

Choice choose_for_study(const Specimen& specimen, const EngineOptions& machine, uint64_t agents) {
  try {
    return choose_for_batch(specimen.origin(), machine, worlds_for_trial(specimen, agents));
  } catch (const InputError&) {
    return {Backend::Cpu, "the scenario's own seed has no map on which to try a GPU", nullptr};
  }
}

}  // namespace

Crew::Crew(const Specimen& specimen, const Resources& resources, uint64_t agents)
    : specimen_(specimen), machine_(resources.simulation.for_engine()) {
  if (resources.simulation.backend) {
    backend_ = *resources.simulation.backend;
    if (const auto reason = why_unavailable(backend_)) throw MachineError(*reason);
  } else {
    const Choice choice = choose_for_study(specimen, machine_, agents);
    backend_ = choice.backend;
    reason_ = choice.reason;
  }
  stay_on_card(backend_, machine_);
  const bool is_gpu = backend_ == Backend::Cuda || backend_ == Backend::CudaOnHost;
  appetite_ = is_gpu ? kCard : kCore;
  appetite_.batches = is_gpu ? 1 : static_cast<uint64_t>(machine_.threads);
  if (resources.batch) {
    appetite_.fewest_worlds = appetite_.most_worlds =
        std::min<uint64_t>(*resources.batch, limits::kWorlds);
    appetite_.agents = std::max(appetite_.agents, kCard.agents);
  }
}

Crew::~Crew() {
  {
    const std::lock_guard lock(mutex_);
    stop_ = true;
  }
  has_task_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void Crew::give(Task task) {
  const std::lock_guard lock(mutex_);
  tasks_.push_back(std::move(task));
  if (++unfinished_ > threads_.size()) threads_.emplace_back(&Crew::work, this);
  has_task_.notify_one();
}

News Crew::collect(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  has_news_.wait_for(lock, patience, [&] { return news_.tasks_done != 0; });
  news_.under_way = under_way_;
  return std::exchange(news_, {});
}

void Crew::work() {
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
      carry_out(task);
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
      news_.failure = failure;
      news_.is_bad_input = is_bad_input;
    }
    --unfinished_;
    ++news_.tasks_done;
    has_news_.notify_one();
  }
}

void Crew::carry_out(const Task& task) {
  const auto deliver = [this](Outcome outcome) {
    const std::lock_guard lock(mutex_);
    news_.outcomes.push_back(std::move(outcome));
  };
  const uint64_t threads = std::min(task.threads, appetite_.batches);
  const bool is_alone = threads == appetite_.batches;
  const uint64_t share = machine_.memory_budget / appetite_.batches * threads;
  BatchOptions options = {backend_,
                          {static_cast<int>(threads), is_alone ? machine_.memory_budget : share},
                          kGrowthAllowed * appetite_.agents,
                          is_alone,
                          &under_way_};
  options.engine.card = machine_.card;
  std::vector<Job> too_large;
  {
    const std::shared_lock beside_others(memory_);
    too_large = run_batch(specimen_, task.terms, task.jobs, options, stop_, deliver);
  }
  if (too_large.empty()) return;
  // Whether a run explodes must not depend on how many threads share the memory.
  const std::unique_lock alone(memory_);
  options.engine = machine_;
  options.has_all_memory = true;
  for (const Job& job : too_large) run_batch(specimen_, task.terms, {job}, options, stop_, deliver);
}

}  // namespace droves::lab
