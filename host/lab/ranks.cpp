#include "host/lab/ranks.h"

#include <algorithm>

#include "host/lab/wire.h"
#include "host/platform/cgroups.h"
#include "host/platform/stopwatch.h"
#include "host/platform/system.h"

namespace droves::lab {
namespace {

enum Tag : uint8_t { kBriefing, kAppetite, kTask, kNews, kDismissal, kFarewell };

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
constexpr std::chrono::milliseconds kNap{2};
constexpr double kSecondsBetweenProgress = 0.5;

Letter await(Network& network) {
  while (true) {
    if (std::optional<Letter> letter = network.receive()) return std::move(*letter);
    std::this_thread::sleep_for(kNap);
  }
}

WorkerResults news_in(const Letter& letter) {
  auto results = from_bytes<WorkerResults>(letter.bytes);
  if (!results.failure.empty())
    results.failure.insert(0, "rank " + std::to_string(letter.rank) + ": ");
  return results;
}

void work_until_dismissed(Network& network, const Resources& resources,
                          const WorkerInit& briefing) {
  const BaseScenario base =
      BaseScenario::from_bytes(briefing.bytes, briefing.is_snapshot, briefing.file, briefing.fixed);
  BatchWorkers workers(base, resources, briefing.agents);
  network.send({0, kAppetite, to_bytes(workers.appetite())});
  Stopwatch since_news;
  while (true) {
    while (const std::optional<Letter> letter = network.receive()) {
      if (letter->tag == kDismissal) return;
      workers.give(from_bytes<Task>(letter->bytes));
    }
    const WorkerResults results = workers.collect(kNap);
    const bool has_progress =
        results.under_way != 0 && since_news.seconds() > kSecondsBetweenProgress;
    if (results.empty() && !has_progress) continue;
    network.send({0, kNews, to_bytes(results)});
    since_news = {};
  }
}

}  // namespace

Resources share_of_machine(Resources resources, const Network& network) {
  SimulationOptions& options = resources.simulation;
  const int sharers = network.ranks_here();
  const int cores = within_cpu_quota(network.cores_here());
  if (!options.threads) options.threads = std::clamp(cores / sharers, 1, usable_cores());
  if (!options.memory_budget)
    options.memory_budget = default_memory_budget() / static_cast<uint64_t>(sharers);
  return resources;
}

void serve(Network& network, const Resources& resources) {
  const Letter first = await(network);
  try {
    if (first.tag == kBriefing)
      work_until_dismissed(network, resources, from_bytes<WorkerInit>(first.bytes));
  } catch (const std::exception& error) {
    network.send({0, kNews, to_bytes(WorkerResults{.failure = error.what()})});
    while (await(network).tag != kDismissal) continue;
  }
  network.send({0, kFarewell});
}

Ranks::~Ranks() {
  for (int rank = 1; rank < network_.ranks(); ++rank) network_.send({rank, kDismissal});
  for (int left = network_.ranks() - 1; left > 0;) {
    if (await(network_).tag == kFarewell) --left;
  }
}

std::vector<BatchLimits> Ranks::brief(const BaseScenario& base, uint64_t agents) {
  const std::string briefing = to_bytes(WorkerInit{base.bytes(), base.initial().saved.has_value(),
                                                   base.file(), base.fixed(), agents});
  for (int rank = 1; rank < network_.ranks(); ++rank) network_.send({rank, kBriefing, briefing});
  std::vector<BatchLimits> appetites(count() - 1);
  for (size_t heard = 0; heard < appetites.size(); ++heard) {
    const Letter letter = await(network_);
    if (letter.tag == kNews) throw MachineError(news_in(letter).failure);
    appetites[static_cast<size_t>(letter.rank - 1)] = from_bytes<BatchLimits>(letter.bytes);
  }
  return appetites;
}

void Ranks::give(size_t rank, const Task& task) {
  network_.send({static_cast<int>(rank), kTask, to_bytes(task)});
}

std::optional<std::pair<size_t, WorkerResults>> Ranks::collect() {
  const std::optional<Letter> letter = network_.receive();
  if (!letter) return std::nullopt;
  return std::pair(static_cast<size_t>(letter->rank), news_in(*letter));
}

}  // namespace droves::lab
