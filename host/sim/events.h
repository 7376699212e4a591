// Choosing the events to watch in a whole world, and putting them in an order that is the same on
// every back end.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/agent_events.h"
#include "model/radix_sort.h"

namespace droves {

/// Events of every kind and of the world, whatever the scenario.
struct Watched {
  uint8_t types = 0;     ///< The `event_bit` of each type.
  bool lineage = false;  ///< See `EventMask::lineage`.

  EventMask mask_for(const Model& model) const;
  bool operator==(const Watched&) const = default;
};

inline constexpr Watched kEmittedEvents = {event_bit(AgentEvent::Type::Emitted)};

/// It keeps its working space from call to call.
class EventSort {
 public:
  /// By tick, kind and id, with the world last. One agent's events stay in order of time.
  std::vector<AgentEvent> sorted(std::span<const AgentEvent> events);

 private:
  std::vector<uint64_t> keys_;
  RadixSort by_id_;
  RadixSort by_tick_and_kind_;
};

}  // namespace droves
