// Work on a stream is put off until something waits for it.
#pragma once

#include <span>

#include "tests/cuda_emulator/driver/driver.h"

namespace droves::emulator {

/// Refuses the default streams.
Stream& find_stream(const Card& card, CUstream handle);
void enqueue(Stream& stream, Operation operation);
/// Runs all the stream's work, and fails if that or anything earlier was at fault.
void drain(Stream& stream);
/// Does the same for every stream of the card, and counts a wait.
void wait_for_card(Card& card);

/// Adds a node, which must depend on just the last one, to a graph.
void add_node(Card& card, CUgraph graph, std::span<const CUgraphNode> dependencies,
              CUgraphNode* node, Operation operation);

}  // namespace droves::emulator
