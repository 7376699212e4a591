// A CUDA stream that buffers commands until they are submitted, and replays any recurring batch as
// a CUDA graph.
//
// A steady tick is two such batches: its row counts are in device memory, so its launches are the
// same to the byte. Sorts swap columns, but that gives each batch only a few variants.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "kernels/cuda/driver/batch.h"
#include "kernels/cuda/driver/context.h"

namespace droves::kernels::gpu {

/// Each call but `add` needs the context's `Scope`.
class Stream {
 public:
  explicit Stream(CudaContext& cuda);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  CUstream handle() const { return stream_; }

  /// The host's memory must be pinned, and left alone until the next wait.
  void add(const Command& command, Bytes parameter = {});
  /// Hands the driver a copy at once, after the commands before it. The host's memory may be any.
  void issue_now(const Command& command);
  void submit();
  void wait();
  /// They hold addresses, so they must not outlast any memory.
  void forget_graphs();

 private:
  struct Replay {
    ExecutableGraph graph;
    uint64_t last_used = 0;
    bool was_replayed = false;
  };

  /// Null if the batch is to be issued command by command.
  CUgraphExec graph_for_batch();

  CudaContext& cuda_;
  CUstream stream_ = nullptr;
  CommandBatch batch_;
  std::unordered_set<size_t> seen_;                  ///< Hashes of batches.
  std::unordered_map<std::string, Replay> replays_;  ///< By their batches' bytes.
  uint64_t batches_ = 0;
  double graphs_allowed_ = 0;
};

}  // namespace droves::kernels::gpu
