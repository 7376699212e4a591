#include "host/sim/events.h"

#include <algorithm>

#include "model/limits.h"

namespace droves {

EventMask Watched::mask_for(const Model& model) const {
  // A scenario that emits nothing need not be lowered again.
  const auto wanted =
      static_cast<uint8_t>(model.emits.empty() ? types & ~kEmittedEvents.types : types);
  return {std::vector<uint8_t>(model.kinds.size(), wanted), (wanted & kEmittedEvents.types) != 0,
          lineage};
}

std::vector<AgentEvent> EventSort::sorted(std::span<const AgentEvent> events) {
  keys_.resize(events.size());
  std::ranges::transform(events, keys_.begin(), &AgentEvent::id);
  const std::span<const uint32_t> by_id = by_id_.order_of(keys_);
  std::ranges::transform(by_id, keys_.begin(), [&](uint32_t nth) {
    return uint64_t{events[nth].tick} * (limits::kKinds + 1) +
           std::min(events[nth].kind, limits::kKinds);
  });
  std::vector<AgentEvent> all;
  all.reserve(events.size());
  for (const uint32_t nth : by_tick_and_kind_.order_of(keys_)) all.push_back(events[by_id[nth]]);
  return all;
}

}  // namespace droves
