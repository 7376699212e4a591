#include "host/lab/ranks.h"

#include <algorithm>

#include "host/lab/wire.h"
#include "host/platform/cgroups.h"
#include "host/platform/stopwatch.h"
#include "host/platform/system.h"

namespace droves::lab {
namespace {

enum Tag : uint8_t { kInit, kLimits, kTask, kResults, kStop, kStopped };

/// What a rank needs before its first task.
struct WorkerInit {
  std::string bytes;
  bool is_snapshot = false;
  std::string file;
  Overrides fixed;
  uint64_t agents = 0;
};

void serialise(auto& archive, WorkerInit& init) {
  archive(init.bytes, init.is_snapshot, init.file, init.fixed, init.agents);
}

// MPI's own waiting spins, and would take a core from the runs.
constexpr std::chrono::milliseconds kPollInterval{2};
constexpr double kSecondsBetweenProgress = 0.5;

Message await(Communicator& communicator) {
  while (true) {
    if (std::optional<Message> message = communicator.receive()) return std::move(*message);
    std::this_thread::sleep_for(kPollInterval);
  }
}

WorkerResults results_in(const Message& message) {
  auto results = from_bytes<WorkerResults>(message.bytes);
  if (!results.failure.empty())
    results.failure.insert(0, "rank " + std::to_string(message.rank) + ": ");
  return results;
}

void work_until_stopped(Communicator& communicator, const Resources& resources,
                        const WorkerInit& init) {
  const BaseScenario base =
      BaseScenario::from_bytes(init.bytes, init.is_snapshot, init.file, init.fixed);
  BatchWorkers workers(base, resources, init.agents);
  communicator.send({0, kLimits, to_bytes(workers.batch_limits())});
  Stopwatch since_sent;
  while (true) {
    while (const std::optional<Message> message = communicator.receive()) {
      if (message->tag == kStop) return;
      workers.submit(from_bytes<Task>(message->bytes));
    }
    const WorkerResults results = workers.collect(kPollInterval);
    const bool has_progress =
        results.under_way != 0 && since_sent.seconds() > kSecondsBetweenProgress;
    if (results.empty() && !has_progress) continue;
    communicator.send({0, kResults, to_bytes(results)});
    since_sent = {};
  }
}

}  // namespace

Resources share_of_machine(Resources resources, const Communicator& communicator) {
  SimulationOptions& options = resources.simulation;
  const int sharers = communicator.ranks_here();
  const int cores = within_cpu_quota(communicator.cores_here());
  if (!options.threads) options.threads = std::clamp(cores / sharers, 1, usable_cores());
  if (!options.memory_budget)
    options.memory_budget = default_memory_budget() / static_cast<uint64_t>(sharers);
  return resources;
}

void serve(Communicator& communicator, const Resources& resources) {
  const Message first = await(communicator);
  try {
    if (first.tag == kInit)
      work_until_stopped(communicator, resources, from_bytes<WorkerInit>(first.bytes));
  } catch (const std::exception& error) {
    communicator.send({0, kResults, to_bytes(WorkerResults{.failure = error.what()})});
    while (await(communicator).tag != kStop) continue;
  }
  communicator.send({0, kStopped});
}

Ranks::~Ranks() {
  for (int rank = 1; rank < communicator_.ranks(); ++rank) communicator_.send({rank, kStop});
  for (int left = communicator_.ranks() - 1; left > 0;) {
    if (await(communicator_).tag == kStopped) --left;
  }
}

std::vector<BatchLimits> Ranks::initialise(const BaseScenario& base, uint64_t agents) {
  const std::string init = to_bytes(WorkerInit{base.bytes(), base.initial().saved.has_value(),
                                               base.file(), base.fixed(), agents});
  for (int rank = 1; rank < communicator_.ranks(); ++rank) communicator_.send({rank, kInit, init});
  std::vector<BatchLimits> limits(count() - 1);
  for (size_t heard = 0; heard < limits.size(); ++heard) {
    const Message message = await(communicator_);
    if (message.tag == kResults) throw MachineError(results_in(message).failure);
    limits[static_cast<size_t>(message.rank - 1)] = from_bytes<BatchLimits>(message.bytes);
  }
  return limits;
}

void Ranks::submit(size_t rank, const Task& task) {
  communicator_.send({static_cast<int>(rank), kTask, to_bytes(task)});
}

std::optional<std::pair<size_t, WorkerResults>> Ranks::collect() {
  const std::optional<Message> message = communicator_.receive();
  if (!message) return std::nullopt;
  return std::pair(static_cast<size_t>(message->rank), results_in(*message));
}

}  // namespace droves::lab
