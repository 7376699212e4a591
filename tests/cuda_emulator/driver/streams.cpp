#include "tests/cuda_emulator/driver/streams.h"

#include "tests/cuda_emulator/driver/settings.h"

namespace droves::emulator {

Stream& find_stream(const Card& card, CUstream handle) {
  if (handle == nullptr || handle == CU_STREAM_LEGACY || handle == CU_STREAM_PER_THREAD) {
    violation(CUDA_ERROR_INVALID_HANDLE, "a default stream is used");
  }
  return driver().streams.get(card, handle);
}

void enqueue(Stream& stream, Operation operation) {
  stream.pending.push_back({std::move(operation), ++driver().clock});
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

// A node's handle is its number in its graph, from 1.
void add_node(Card& card, CUgraph graph, std::span<const CUgraphNode> dependencies,
              CUgraphNode* node, Operation operation) {
  Graph& nodes = driver().graphs.get(card, graph);
  const bool follows_last =
      dependencies.size() == 1 && reinterpret_cast<std::uintptr_t>(dependencies[0]) == nodes.size();
  if (nodes.empty() ? !dependencies.empty() : !follows_last)
    violation(CUDA_ERROR_INVALID_VALUE, "a node does not depend on just the one before it");
  nodes.push_back(std::move(operation));
  required(node) = reinterpret_cast<CUgraphNode>(nodes.size());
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
    ++card.counters.waits;
    drain(stream);
  });
}

CUresult cuGraphCreate(CUgraph* phGraph, unsigned) {
  return enter_context(__func__,
                       [&](Card& card) { required(phGraph) = driver().graphs.add(card, {}); });
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* phGraphExec, CUgraph hGraph, unsigned long long) {
  return enter_context(__func__, [&](Card& card) {
    if (settings::refuses("graph")) refuse(CUDA_ERROR_NOT_SUPPORTED, "operation not supported");
    required(phGraphExec) = driver().executable_graphs.add(
        card, std::make_shared<const Graph>(driver().graphs.get(card, hGraph)));
    ++card.counters.graphs_made;
  });
}

CUresult cuGraphLaunch(CUgraphExec hGraphExec, CUstream hStream) {
  return enter_context(__func__, [&](Card& card) {
    const auto& graph = driver().executable_graphs.get(card, hGraphExec);
    Stream& stream = find_stream(card, hStream);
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
