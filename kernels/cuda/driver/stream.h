// A CUDA stream that buffers commands until they are submitted, and replays any recurring batch as
// a CUDA graph.
//
// A steady tick is two such batches: its row counts are in device memory, so its launches are the
// same to the byte. Sorts swap columns, but that gives each batch only a few variants.
#pragma once

#include <string>
#include <unordered_map>
#include <unordered_set>

#include "kernels/cuda/driver/context.h"

namespace droves::kernels::gpu {

struct Command {
  enum class Type : uint32_t { Launch, Fill, Copy, Upload, Download };

  Type type = Type::Launch;
  LaunchShape shape = {};
  CUfunction function = nullptr;
  CUdeviceptr to = 0;    ///< For a download, the host's address.
  CUdeviceptr from = 0;  ///< For an upload, the host's address. For a fill, the byte.
  uint64_t bytes = 0;    ///< For a launch, those of its parameter.
};

struct GraphDeleter {
  void operator()(CUgraphExec graph) const { driver().cuGraphExecDestroy(graph); }
};
using ExecutableGraph = std::unique_ptr<CUgraphExec_st, GraphDeleter>;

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
  /// Each command, followed by its parameter. Batches with the same bytes do the same.
  std::string batch_;
  uint32_t commands_ = 0;
  bool is_busy_ = false;             ///< It has been given work since the last wait.
  std::unordered_set<size_t> seen_;  ///< Hashes of batches.
  std::unordered_map<std::string, Replay> replays_;  ///< By their batches' bytes.
  uint64_t batches_ = 0;
  double graphs_allowed_ = 0;
};

}  // namespace droves::kernels::gpu
