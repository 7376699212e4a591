#include "tests/cuda_emulator/driver/streams.h"

#include "tests/cuda_emulator/driver/settings.h"

namespace droves::emulator {
namespace {

[[noreturn]] void report_invalidated_capture() {
  refuse(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED,
         "operation failed due to a previous error during capture");
}

}  // namespace

Stream& find_stream(const Card& card, CUstream handle) {
  if (handle == nullptr || handle == CU_STREAM_LEGACY || handle == CU_STREAM_PER_THREAD) {
    violation(CUDA_ERROR_INVALID_HANDLE, "a default stream is used");
  }
  return driver().streams.get(card, handle);
}

void enqueue(Stream& stream, Operation operation) {
  if (!stream.capture) {
    stream.pending.push_back({std::move(operation), ++driver().clock});
    return;
  }
  if (stream.capture->invalidated) report_invalidated_capture();
  stream.capture->operations.push_back(std::move(operation));
}

void drain(Stream& stream) {
  Card& card = driver().cards.at(stream.card);
  for (const auto& [operation, issued] : std::exchange(stream.pending, {})) {
    if (card.fault) break;
    try {
      operation({stream.card, stream.id, issued, ++driver().clock}, ++stream.operations_run);
    } catch (const Error& error) {
      spoil(card, error);
    }
  }
  if (card.fault) refuse(card.fault->code, card.fault->what());
}

void wait_for_card(Card& card) {
  ++card.counters.waits;
  for (auto& [handle, entry] : driver().streams.entries) {
    if (entry.card == card.index) drain(entry.object);
  }
}

void forbid_capture(Stream& stream, const char* action) {
  if (!stream.capture) return;
  stream.capture->invalidated = true;
  refuse(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
         fmt::format("{} is not permitted when a stream is capturing", action));
}

void forbid_any_capture(const char* action) {
  for (auto& [handle, entry] : driver().streams.entries) {
    const std::optional<Capture>& capture = entry.object.capture;
    if (!capture || capture->mode == CU_STREAM_CAPTURE_MODE_RELAXED) continue;
    if (capture->mode == CU_STREAM_CAPTURE_MODE_GLOBAL ||
        capture->thread == std::this_thread::get_id()) {
      forbid_capture(entry.object, action);
    }
  }
}

#pragma GCC visibility push(default)
extern "C" {

CUresult cuStreamCreate(CUstream* phStream, unsigned) {
  return enter_context(__func__, [&](Card& card) {
    Stream stream;
    stream.card = card.index;
    stream.id = ++driver().clock;
    required(phStream) = driver().streams.add(card, std::move(stream));
  });
}

CUresult cuStreamDestroy(CUstream hStream) {
  return enter_context(__func__, [&](Card& card) {
    drain(find_stream(card, hStream));
    driver().streams.remove(card, hStream);
  });
}

CUresult cuStreamSynchronize(CUstream hStream) {
  return enter_context(__func__, [&](Card& card) {
    Stream& stream = find_stream(card, hStream);
    forbid_capture(stream, "synchronising");
    ++card.counters.waits;
    drain(stream);
  });
}

CUresult cuStreamBeginCapture(CUstream hStream, CUstreamCaptureMode mode) {
  return enter_context(__func__, [&](Card& card) {
    Stream& stream = find_stream(card, hStream);
    if (stream.capture) violation(CUDA_ERROR_ILLEGAL_STATE, "the stream is already capturing");
    stream.capture = Capture{mode, std::this_thread::get_id(), false, {}};
  });
}

CUresult cuStreamEndCapture(CUstream hStream, CUgraph* phGraph) {
  return enter_context(__func__, [&](Card& card) {
    required(phGraph) = nullptr;
    std::optional<Capture> capture = std::exchange(find_stream(card, hStream).capture, {});
    if (!capture) violation(CUDA_ERROR_ILLEGAL_STATE, "the stream is not capturing");
    if (capture->mode != CU_STREAM_CAPTURE_MODE_RELAXED &&
        capture->thread != std::this_thread::get_id()) {
      violation(CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD, "another thread began the capture");
    }
    if (capture->invalidated || settings::refuses("capture")) report_invalidated_capture();
    *phGraph = driver().graphs.add(
        card, std::make_shared<std::vector<Operation>>(std::move(capture->operations)));
  });
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* phGraphExec, CUgraph hGraph, unsigned long long) {
  return enter_context(__func__, [&](Card& card) {
    required(phGraphExec) = driver().executable_graphs.add(card, driver().graphs.get(card, hGraph));
    ++card.counters.graphs_made;
  });
}

CUresult cuGraphLaunch(CUgraphExec hGraphExec, CUstream hStream) {
  return enter_context(__func__, [&](Card& card) {
    const Graph& graph = driver().executable_graphs.get(card, hGraphExec);
    Stream& stream = find_stream(card, hStream);
    forbid_capture(stream, "launching a graph");
    for (const Operation& operation : *graph) {
      enqueue(stream, [graph, &operation](const Origin& origin, std::uint32_t seed) {
        operation(origin, seed);
      });
    }
    ++card.counters.graph_launches;
  });
}

CUresult cuGraphDestroy(CUgraph hGraph) {
  return enter_context(__func__, [&](Card& card) { driver().graphs.remove(card, hGraph); });
}

CUresult cuGraphExecDestroy(CUgraphExec hGraphExec) {
  return enter_context(__func__,
                       [&](Card& card) { driver().executable_graphs.remove(card, hGraphExec); });
}

}  // extern "C"
#pragma GCC visibility pop
}  // namespace droves::emulator
