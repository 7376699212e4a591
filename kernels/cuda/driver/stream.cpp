#include "kernels/cuda/driver/stream.h"

#include <algorithm>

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
  batch_.add(command, parameter);
  if (batch_.size() < kMostInBatch) return;
  const CudaContext::Scope scope(cuda_);
  submit();
}

void Stream::issue_now(const Command& command) {
  submit();
  check(issue(command, nullptr, stream_), "copying memory");
}

void Stream::submit() {
  CUgraphExec graph = graph_for_batch();
  const CUresult result =
      graph != nullptr ? driver().cuGraphLaunch(graph, stream_) : batch_.issue(stream_);
  batch_.clear();
  check(result, "launching");
}

void Stream::wait() {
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
  if (batch_.size() < kFewestForGraph || !cuda_.takes_graphs()) return nullptr;
  ++batches_;
  graphs_allowed_ = std::min(graphs_allowed_ + kEarnedByBatch, kMostAllowed);
  if (const auto known = replays_.find(batch_.bytes()); known != replays_.end()) {
    graphs_allowed_ += kEarnedByReplay;
    known->second.last_used = batches_;
    known->second.was_replayed = true;
    return known->second.graph.get();
  }
  if (seen_.size() >= kMostSeen) seen_.clear();
  const bool is_new = seen_.insert(std::hash<std::string>()(batch_.bytes())).second;
  if (is_new || graphs_allowed_ < 1) return nullptr;

  --graphs_allowed_;
  Replay replay{nullptr, batches_};
  if (const CUresult result = batch_.make_graph(cuda_.context(), replay.graph);
      result != CUDA_SUCCESS) {
    cuda_.give_up_graphs(result);
    return nullptr;
  }
  if (replays_.size() >= kMostGraphs) {
    replays_.erase(std::ranges::min_element(
        replays_, {}, [](const auto& each) { return each.second.last_used; }));
  }
  return replays_.emplace(batch_.bytes(), std::move(replay)).first->second.graph.get();
}

}  // namespace droves::kernels::gpu
