// A CUDA stream that holds its commands back until someone waits for them, and replays as a graph
// any batch of them that it has seen before.
//
// A steady tick is such a batch: its row counts are in device memory, so its launches are the same
// to the byte. Columns that change places at each sort only make it one of a few.
#pragma once

#include <memory>
#include <string>
#include <unordered_map>

#include "kernels/cuda/driver/device.h"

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

/// Each call but `add` needs the device's `Scope`.
class Stream {
 public:
  explicit Stream(Device& device);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  CUstream handle() const { return stream_; }

  /// The host's memory must be pinned, and left alone until the next wait.
  void add(const Command& command, Bytes parameter = {});
  /// Hands the driver a command at once, after those before it. The host's memory may be any.
  void issue_now(const Command& command);
  void wait();
  /// They hold addresses, so they must not outlast any memory.
  void forget_graphs() { graphs_.clear(); }

 private:
  struct GraphDeleter {
    void operator()(CUgraphExec graph) const { driver().cuGraphExecDestroy(graph); }
  };
  using Graph = std::unique_ptr<CUgraphExec_st, GraphDeleter>;

  void submit();
  CUresult issue(const Command& command, char* parameter) const;
  CUresult issue_all(std::string& batch) const;
  Graph capture(std::string& batch);

  Device& device_;
  CUstream stream_ = nullptr;
  std::string batch_;  ///< Commands, each followed by its parameter.
  uint32_t commands_ = 0;
  std::unordered_map<std::string, Graph> graphs_;  ///< By batch. Null if it was seen only once.
};

}  // namespace droves::kernels::gpu
