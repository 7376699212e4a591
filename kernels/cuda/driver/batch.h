// A list of GPU commands, which can be issued one by one or made into a CUDA graph.
#pragma once

#include <memory>
#include <string>

#include "kernels/cuda/driver/api.h"
#include "kernels/cuda/executor.h"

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

class CommandBatch {
 public:
  void add(const Command& command, Bytes parameter);
  void clear();

  uint32_t size() const { return size_; }
  /// Each command, followed by its parameter. Batches with the same bytes do the same.
  const std::string& bytes() const { return bytes_; }

  CUresult issue(CUstream stream);
  /// It is built node by node. A stream capture would be shorter, but while one is under way some
  /// calls fail on every thread of the process, the host program's among them.
  CUresult make_graph(CUcontext context, ExecutableGraph& made);

 private:
  /// Stops at the first failure.
  template <class Visit>
  CUresult each_command(Visit visit);

  std::string bytes_;
  uint32_t size_ = 0;
};

/// `parameters` is for a launch, as `cuLaunchKernel` takes them.
CUresult issue(const Command& command, void** parameters, CUstream stream);

}  // namespace droves::kernels::gpu
