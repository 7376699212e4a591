// The protocol between MPI ranks. Rank 0 carries out the command, and alone reads and writes files.
// The others only run its tasks.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "host/lab/batch_workers.h"
#include "host/lab/communicator.h"

namespace droves::lab {

/// With the defaults cut down to this rank's share of its machine.
Resources share_of_machine(Resources resources, const Communicator& communicator);

/// All that a rank but the first does. Returns when it is told to stop.
void serve(Communicator& communicator, const Resources& resources);

/// The other ranks, as the first sees them.
class Ranks {
 public:
  explicit Ranks(Communicator& communicator) : communicator_(communicator) {}
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  /// Stops them, however the command ended.
  ~Ranks();

  /// Including the first.
  uint64_t count() const { return static_cast<uint64_t>(communicator_.ranks()); }
  /// Once, before any task. Returns the batch limits of ranks 1, 2 and so on.
  std::vector<BatchLimits> initialise(const BaseScenario& base, uint64_t agents);
  void submit(size_t rank, const Task& task);
  /// A rank and its results, if any have come.
  std::optional<std::pair<size_t, WorkerResults>> collect();

 private:
  Communicator& communicator_;
};

}  // namespace droves::lab
