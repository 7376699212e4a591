// Rank 0 carries out the command, and alone reads and writes files. The others only run its tasks.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "host/lab/batch_workers.h"
#include "host/lab/network.h"

namespace droves::lab {

/// With the defaults cut down to this rank's share of its machine.
Resources share_of_machine(Resources resources, const Network& network);

/// All that a rank but the first does. Returns when it is dismissed.
void serve(Network& network, const Resources& resources);

/// The other ranks, as the first sees them.
class Ranks {
 public:
  explicit Ranks(Network& network) : network_(network) {}
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  /// Dismisses them, however the command ended.
  ~Ranks();

  /// With the first.
  uint64_t count() const { return static_cast<uint64_t>(network_.ranks()); }
  /// Once, before any task. Returns the appetites of ranks 1, 2 and so on.
  std::vector<BatchLimits> brief(const BaseScenario& base, uint64_t agents);
  void give(size_t rank, const Task& task);
  /// A rank and its news, if any has come.
  std::optional<std::pair<size_t, WorkerResults>> collect();

 private:
  Network& network_;
};

}  // namespace droves::lab
