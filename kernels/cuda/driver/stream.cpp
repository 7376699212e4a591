#include "kernels/cuda/driver/stream.h"

#include <cstring>
#include <utility>

namespace droves::kernels::gpu {
namespace {

/// A shorter batch is launched as soon without a graph.
constexpr uint32_t kFewestForGraph = 4;
/// A card is not kept waiting for a longer one.
constexpr uint32_t kMostInBatch = 1000;
constexpr size_t kMostKnownBatches = 256;

}  // namespace

Stream::Stream(Device& device) : device_(device) {
  const Device::Scope scope(device);
  check(driver().cuStreamCreate(&stream_, CU_STREAM_NON_BLOCKING), "starting");
}

Stream::~Stream() {
  const Device::Scope scope(device_);
  driver().cuStreamSynchronize(stream_);
  forget_graphs();
  driver().cuStreamDestroy(stream_);
}

void Stream::add(const Command& command, Bytes parameter) {
  static_assert(std::has_unique_object_representations_v<Command>);
  batch_.append(reinterpret_cast<const char*>(&command), sizeof command);
  batch_.append(reinterpret_cast<const char*>(parameter.data()), parameter.size());
  if (++commands_ < kMostInBatch) return;
  const Device::Scope scope(device_);
  submit();
}

void Stream::issue_now(const Command& command) {
  submit();
  check(issue(command, nullptr), "copying memory");
}

void Stream::wait() {
  submit();
  check(driver().cuStreamSynchronize(stream_), "running");
}

void Stream::submit() {
  std::string batch = std::exchange(batch_, {});
  batch_.reserve(batch.size());
  if (std::exchange(commands_, 0) >= kFewestForGraph && device_.takes_graphs()) {
    if (graphs_.size() >= kMostKnownBatches) forget_graphs();
    const auto [known, is_new] = graphs_.try_emplace(batch);
    Graph& graph = known->second;
    if (!is_new && !graph) graph = capture(batch);
    if (graph) return check(driver().cuGraphLaunch(graph.get(), stream_), "launching");
  }
  check(issue_all(batch), "launching");
}

CUresult Stream::issue(const Command& command, char* parameter) const {
  const Driver& cuda = driver();
  const auto& [type, shape, function, to, from, bytes] = command;
  void* parameters = parameter;
  switch (type) {
    case Command::Type::Launch: break;
    case Command::Type::Fill:
      return cuda.cuMemsetD8Async(to, static_cast<uint8_t>(from), bytes, stream_);
    case Command::Type::Copy: return cuda.cuMemcpyDtoDAsync(to, from, bytes, stream_);
    case Command::Type::Upload: return cuda.cuMemcpyHtoDAsync(to, from_card(from), bytes, stream_);
    case Command::Type::Download:
      return cuda.cuMemcpyDtoHAsync(from_card(to), from, bytes, stream_);
  }
  return cuda.cuLaunchKernel(function, shape.blocks, 1, 1, shape.threads, 1, 1, shape.shared_bytes,
                             stream_, &parameters, nullptr);
}

CUresult Stream::issue_all(std::string& batch) const {
  CUresult result = CUDA_SUCCESS;
  for (size_t at = 0; at < batch.size() && result == CUDA_SUCCESS;) {
    Command command;
    std::memcpy(&command, &batch[at], sizeof command);
    at += sizeof command;
    result = issue(command, &batch[at]);
    if (command.type == Command::Type::Launch) at += command.bytes;
  }
  return result;
}

// Nothing runs during a capture, so after a refusal the batch can still be launched directly.
Stream::Graph Stream::capture(std::string& batch) {
  const Driver& cuda = driver();
  CUgraph graph = nullptr;
  CUgraphExec executable = nullptr;
  CUresult result = cuda.cuStreamBeginCapture(stream_, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL);
  if (result == CUDA_SUCCESS) {
    const CUresult issued = issue_all(batch);
    const CUresult ended = cuda.cuStreamEndCapture(stream_, &graph);
    result = issued != CUDA_SUCCESS ? issued : ended;
  }
  if (result == CUDA_SUCCESS) result = cuda.cuGraphInstantiateWithFlags(&executable, graph, 0);
  if (graph != nullptr) cuda.cuGraphDestroy(graph);
  if (result == CUDA_SUCCESS) return Graph(executable);
  device_.give_up_graphs(result);
  return nullptr;
}

}  // namespace droves::kernels::gpu
