#include "host/lab/lab.h"

#include <algorithm>
#include <utility>

#include "host/lab/journal.h"
#include "host/lab/ranks.h"
#include "host/lab/wire.h"
#include "host/save/hash.h"

namespace droves::lab {
namespace {

constexpr std::chrono::milliseconds kTimeoutAlone{50};
constexpr std::chrono::milliseconds kTimeoutWithRanks{2};

uint64_t divided_up(uint64_t amount, uint64_t parts) { return (amount + parts - 1) / parts; }

uint64_t journal_key(Job job, const JobOptions& job_options) {
  job.run = 0;
  return hash_bytes(to_bytes(kRulesRevision, job_options, job));
}

}  // namespace

/// One call of `run`.
class Lab::Dispatcher {
 public:
  Dispatcher(Lab& lab, uint64_t count, const std::function<Job(uint64_t)>& job,
             const JobOptions& job_options, const std::function<void(const Outcome&)>& take)
      : lab_(lab), count_(count), job_(job), job_options_(job_options), take_(take) {
    for (const Worker& worker : lab_.pool_) slots_ += worker.batch_limits.batches;
  }

  void run() {
    while (given_ < count_ || busy_ != 0) {
      while (dispatch()) continue;
      receive(0,
              lab_.workers_->collect(lab_.ranks_ != nullptr ? kTimeoutWithRanks : kTimeoutAlone));
      while (const auto results = lab_.ranks_ != nullptr ? lab_.ranks_->collect() : std::nullopt)
        receive(results->first, results->second);
      if (lab_.callbacks_.on_wait) lab_.callbacks_.on_wait(share_done());
    }
  }

 private:
  double share_done() const {
    if (done_ == count_ && busy_ == 0) return 1;
    uint64_t parts = done_ * kPartsOfRun;
    for (const Worker& worker : lab_.pool_) parts += worker.under_way;
    const uint64_t all = count_ * kPartsOfRun;
    return static_cast<double>(std::min(parts, all - 1)) / static_cast<double>(all);
  }

  /// One task to each rank that has room. False if there was none to give.
  bool dispatch() {
    const uint64_t before = given_;
    for (size_t rank = 0; rank < lab_.pool_.size() && given_ < count_; ++rank) {
      Worker& worker = lab_.pool_[rank];
      if (worker.busy == worker.batch_limits.batches) continue;
      Task task = next_task(worker.batch_limits);
      ++worker.busy;
      ++busy_;
      if (rank == 0) {
        lab_.workers_->submit(std::move(task));
      } else {
        lab_.ranks_->submit(rank, task);
      }
    }
    return given_ != before;
  }

  // Batches shrink towards the end, so that no thread is left with a long one while the rest idle.
  Task next_task(const BatchLimits& batch_limits) {
    const uint64_t left = count_ - given_;
    const uint64_t fewest = std::min(batch_limits.fewest_worlds, divided_up(count_, slots_));
    const uint64_t worlds = std::clamp(left / (2 * slots_), fewest, batch_limits.most_worlds);
    const uint64_t tasks_each = divided_up(count_, lab_.pool_.size());
    Task task = {job_options_, {}, std::max<uint64_t>(batch_limits.batches / tasks_each, 1)};
    for (uint64_t agents = 0; task.jobs.size() < std::min(worlds, left); ++given_) {
      Job job = job_(given_);
      agents += lab_.agents_in(job);
      if (agents > batch_limits.agents && !task.jobs.empty()) break;
      task.jobs.push_back(std::move(job));
    }
    return task;
  }

  void receive(size_t rank, const WorkerResults& results) {
    for (const Outcome& outcome : results.outcomes) {
      if (lab_.callbacks_.on_outcome) lab_.callbacks_.on_outcome(outcome);
      take_(outcome);
      ++done_;
      ++lab_.runs_;
      lab_.agent_ticks_ += outcome.agent_ticks;
    }
    if (results.is_bad_input) throw InputError({}, results.failure);
    if (!results.failure.empty()) throw MachineError(results.failure);
    lab_.pool_[rank].busy -= results.tasks_done;
    lab_.pool_[rank].under_way = results.under_way;
    busy_ -= results.tasks_done;
  }

  Lab& lab_;
  uint64_t count_;
  const std::function<Job(uint64_t)>& job_;
  const JobOptions& job_options_;
  const std::function<void(const Outcome&)>& take_;
  uint64_t slots_ = 0;
  uint64_t given_ = 0;
  uint64_t done_ = 0;
  uint64_t busy_ = 0;
};

Lab::Lab(const BaseScenario& base, const Resources& resources, LabCallbacks callbacks, Ranks* ranks)
    : base_(base), resources_(resources), callbacks_(std::move(callbacks)), ranks_(ranks) {}

void Lab::run(uint64_t count, const std::function<Job(uint64_t)>& job,
              const JobOptions& job_options, const std::function<void(const Outcome&)>& take) {
  if (journal_ == nullptr) {
    run_afresh(count, job, job_options, take);
    return;
  }
  std::vector<uint64_t> missing;
  for (uint64_t nth = 0; nth < count; ++nth) {
    const Job wanted = job(nth);
    const uint64_t key = journal_key(wanted, job_options);
    if (!journal_->is_done(key)) {
      missing.push_back(nth);
      continue;
    }
    Outcome outcome = journal_->read(key);
    outcome.run = wanted.run;
    if (callbacks_.on_outcome) callbacks_.on_outcome(outcome);
    take(outcome);
  }
  const auto renumbered = [&](uint64_t nth) {
    Job wanted = job(missing[nth]);
    wanted.run = nth;
    return wanted;
  };
  run_afresh(missing.size(), renumbered, job_options, [&](Outcome outcome) {
    const Job wanted = job(missing[outcome.run]);
    outcome.run = journal_key(wanted, job_options);
    journal_->add(outcome);
    outcome.run = wanted.run;
    take(outcome);
  });
}

void Lab::run_afresh(uint64_t count, const std::function<Job(uint64_t)>& job,
                     const JobOptions& job_options,
                     const std::function<void(const Outcome&)>& take) {
  if (count == 0) return;
  require_ticks(base_.initial().clock(), job_options.length.amount);
  if (!workers_) start_workers(count * agents_in(job(0)));
  Dispatcher(*this, count, job, job_options, take).run();
}

void Lab::start_workers(uint64_t agents) {
  const uint64_t agents_each = ranks_ != nullptr ? agents / ranks_->count() : agents;
  workers_ = std::make_unique<BatchWorkers>(base_, resources_, agents_each);
  pool_.push_back({workers_->batch_limits()});
  if (ranks_ != nullptr) {
    for (const BatchLimits& batch_limits : ranks_->initialise(base_, agents_each))
      pool_.push_back({batch_limits});
  }
  if (callbacks_.on_start) callbacks_.on_start(*workers_);
}

uint64_t Lab::agents_in(const Job& job) const {
  return base_.expected_agents(base_.bare_setup(job.seed, job.setting));
}

}  // namespace droves::lab
