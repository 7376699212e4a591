#include "kernels/cuda/driver/stream.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace droves::kernels::gpu {
namespace {

/// A shorter batch is launched as soon without a graph.
constexpr uint32_t kFewestForGraph = 4;
/// A card is not kept waiting for a longer one.
constexpr uint32_t kMostInBatch = 1000;
constexpr size_t kMostSeen = 4096;
constexpr size_t kMostGraphs = 128;

// Making a graph costs as much as many launches. Where kinds change only now and then, batches come
// in endless variety, and few graphs would be used again. So they must be earned: mostly by
// replays, and a little by any batch, in case the run has settled.
constexpr double kMostAllowed = 16;
constexpr double kEarnedByReplay = 1.0 / 32;
constexpr double kEarnedByBatch = 1.0 / 256;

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

/// `parameters` is for a launch, as `cuLaunchKernel` takes them.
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

/// Stops at the first failure.
template <class Visit>
CUresult each_command(std::string& batch, Visit visit) {
  CUresult result = CUDA_SUCCESS;
  for (size_t at = 0; at < batch.size() && result == CUDA_SUCCESS;) {
    Command command;
    std::memcpy(&command, &batch[at], sizeof command);
    at += sizeof command;
    void* parameter = &batch[at];
    result = visit(command, &parameter);
    if (command.type == Command::Type::Launch) at += command.bytes;
  }
  return result;
}

/// The graph is built node by node. A stream capture would be shorter, but while one is under way
/// some calls fail on every thread of the process, the host program's among them.
CUresult make_graph(std::string& batch, CUcontext context, ExecutableGraph& made) {
  CUgraph graph = nullptr;
  CUresult result = driver().cuGraphCreate(&graph, 0);
  if (result != CUDA_SUCCESS) return result;
  CUgraphNode last = nullptr;
  result = each_command(batch, [&](const Command& command, void** parameters) {
    return add_node(command, parameters, graph, context, last);
  });
  CUgraphExec executable = nullptr;
  if (result == CUDA_SUCCESS) result = driver().cuGraphInstantiateWithFlags(&executable, graph, 0);
  if (result == CUDA_SUCCESS) made.reset(executable);
  driver().cuGraphDestroy(graph);
  return result;
}

}  // namespace

Stream::Stream(CudaContext& cuda) : cuda_(cuda), graphs_allowed_(kMostAllowed) {
  const CudaContext::Scope scope(cuda);
  check(driver().cuStreamCreate(&stream_, CU_STREAM_NON_BLOCKING), "starting");
}

Stream::~Stream() {
  const CudaContext::Scope scope(cuda_);
  driver().cuStreamSynchronize(stream_);
  forget_graphs();
  driver().cuStreamDestroy(stream_);
}

void Stream::add(const Command& command, Bytes parameter) {
  static_assert(std::has_unique_object_representations_v<Command>);
  is_busy_ = true;
  batch_.append(reinterpret_cast<const char*>(&command), sizeof command);
  if (!parameter.empty())
    batch_.append(reinterpret_cast<const char*>(parameter.data()), parameter.size());
  if (++commands_ < kMostInBatch) return;
  const CudaContext::Scope scope(cuda_);
  submit();
}

void Stream::issue_now(const Command& command) {
  is_busy_ = true;
  submit();
  check(issue(command, nullptr, stream_), "copying memory");
}

void Stream::submit() {
  CUgraphExec graph = graph_for_batch();
  const auto issue_one = [&](const Command& command, void** parameters) {
    return issue(command, parameters, stream_);
  };
  const CUresult result =
      graph != nullptr ? driver().cuGraphLaunch(graph, stream_) : each_command(batch_, issue_one);
  batch_.clear();
  commands_ = 0;
  check(result, "launching");
}

void Stream::wait() {
  if (!std::exchange(is_busy_, false)) return;
  submit();
  check(driver().cuStreamSynchronize(stream_), "running");
}

// Those that were of use may be made again. Were all allowed, a caller that frees memory on every
// tick would have graphs made on every tick.
void Stream::forget_graphs() {
  graphs_allowed_ += static_cast<double>(
      std::ranges::count_if(replays_, [](const auto& each) { return each.second.was_replayed; }));
  replays_.clear();
}

CUgraphExec Stream::graph_for_batch() {
  if (commands_ < kFewestForGraph || !cuda_.takes_graphs()) return nullptr;
  ++batches_;
  graphs_allowed_ = std::min(graphs_allowed_ + kEarnedByBatch, kMostAllowed);
  if (const auto known = replays_.find(batch_); known != replays_.end()) {
    graphs_allowed_ += kEarnedByReplay;
    known->second.last_used = batches_;
    known->second.was_replayed = true;
    return known->second.graph.get();
  }
  if (seen_.size() >= kMostSeen) seen_.clear();
  const bool is_new = seen_.insert(std::hash<std::string>()(batch_)).second;
  if (is_new || graphs_allowed_ < 1) return nullptr;

  --graphs_allowed_;
  Replay replay{nullptr, batches_};
  if (const CUresult result = make_graph(batch_, cuda_.context(), replay.graph);
      result != CUDA_SUCCESS) {
    cuda_.give_up_graphs(result);
    return nullptr;
  }
  if (replays_.size() >= kMostGraphs) {
    replays_.erase(std::ranges::min_element(
        replays_, {}, [](const auto& each) { return each.second.last_used; }));
  }
  return replays_.emplace(batch_, std::move(replay)).first->second.graph.get();
}

}  // namespace droves::kernels::gpu
