#include "kernels/cuda/driver/batch.h"

#include <cstring>

namespace droves::kernels::gpu {
namespace {

CUDA_MEMCPY3D copy_node_of(const Command& command) {
  CUDA_MEMCPY3D copy = {};
  if (command.type == Command::Type::Upload) {
    copy.srcMemoryType = CU_MEMORYTYPE_HOST;
    copy.srcHost = from_card(command.from);
  } else {
    copy.srcMemoryType = CU_MEMORYTYPE_DEVICE;
    copy.srcDevice = command.from;
  }
  if (command.type == Command::Type::Download) {
    copy.dstMemoryType = CU_MEMORYTYPE_HOST;
    copy.dstHost = from_card(command.to);
  } else {
    copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
    copy.dstDevice = command.to;
  }
  copy.WidthInBytes = command.bytes;
  copy.Height = copy.Depth = 1;
  return copy;
}

/// Puts a node after `last`, if there is one, and leaves the new one there.
CUresult add_node(const Command& command, void** parameters, CUgraph graph, CUcontext context,
                  CUgraphNode& last) {
  const CUgraphNode earlier = last;
  const CUgraphNode* needs = earlier != nullptr ? &earlier : nullptr;
  const size_t count = earlier != nullptr ? 1 : 0;
  const auto& [type, shape, function, to, from, bytes] = command;
  if (type == Command::Type::Launch) {
    const CUDA_KERNEL_NODE_PARAMS launch = {
        function, shape.blocks,       1,          1,       shape.threads, 1,
        1,        shape.shared_bytes, parameters, nullptr, nullptr,       nullptr};
    return driver().cuGraphAddKernelNode(&last, graph, needs, count, &launch);
  }
  if (type == Command::Type::Fill) {
    const CUDA_MEMSET_NODE_PARAMS fill = {.dst = to,
                                          .pitch = 0,
                                          .value = static_cast<uint8_t>(from),
                                          .elementSize = 1,
                                          .width = bytes,
                                          .height = 1};
    return driver().cuGraphAddMemsetNode(&last, graph, needs, count, &fill, context);
  }
  const CUDA_MEMCPY3D copy = copy_node_of(command);
  return driver().cuGraphAddMemcpyNode(&last, graph, needs, count, &copy, context);
}

}  // namespace

CUresult issue(const Command& command, void** parameters, CUstream stream) {
  const Driver& cuda = driver();
  const auto& [type, shape, function, to, from, bytes] = command;
  switch (type) {
    case Command::Type::Launch: break;
    case Command::Type::Fill:
      return cuda.cuMemsetD8Async(to, static_cast<uint8_t>(from), bytes, stream);
    case Command::Type::Copy: return cuda.cuMemcpyDtoDAsync(to, from, bytes, stream);
    case Command::Type::Upload: return cuda.cuMemcpyHtoDAsync(to, from_card(from), bytes, stream);
    case Command::Type::Download: return cuda.cuMemcpyDtoHAsync(from_card(to), from, bytes, stream);
  }
  return cuda.cuLaunchKernel(function, shape.blocks, 1, 1, shape.threads, 1, 1, shape.shared_bytes,
                             stream, parameters, nullptr);
}

void CommandBatch::add(const Command& command, Bytes parameter) {
  static_assert(std::has_unique_object_representations_v<Command>);
  bytes_.append(reinterpret_cast<const char*>(&command), sizeof command);
  if (!parameter.empty())
    bytes_.append(reinterpret_cast<const char*>(parameter.data()), parameter.size());
  ++size_;
}

void CommandBatch::clear() {
  bytes_.clear();
  size_ = 0;
}

template <class Visit>
CUresult CommandBatch::each_command(Visit visit) {
  CUresult result = CUDA_SUCCESS;
  for (size_t at = 0; at < bytes_.size() && result == CUDA_SUCCESS;) {
    Command command;
    std::memcpy(&command, &bytes_[at], sizeof command);
    at += sizeof command;
    void* parameter = &bytes_[at];
    result = visit(command, &parameter);
    if (command.type == Command::Type::Launch) at += command.bytes;
  }
  return result;
}

CUresult CommandBatch::issue(CUstream stream) {
  return each_command([&](const Command& command, void** parameters) {
    return gpu::issue(command, parameters, stream);
  });
}

CUresult CommandBatch::make_graph(CUcontext context, ExecutableGraph& made) {
  CUgraph graph = nullptr;
  CUresult result = driver().cuGraphCreate(&graph, 0);
  if (result != CUDA_SUCCESS) return result;
  CUgraphNode last = nullptr;
  result = each_command([&](const Command& command, void** parameters) {
    return add_node(command, parameters, graph, context, last);
  });
  CUgraphExec executable = nullptr;
  if (result == CUDA_SUCCESS) result = driver().cuGraphInstantiateWithFlags(&executable, graph, 0);
  if (result == CUDA_SUCCESS) made.reset(executable);
  driver().cuGraphDestroy(graph);
  return result;
}

}  // namespace droves::kernels::gpu
