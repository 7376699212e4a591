// Events for a game to react to: an agent is born or dies, or an action begins or ends. An engine
// reports only those that are watched.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/activity.h"

namespace droves {

struct AgentEvent {
  enum class Type : uint8_t { Born, Died, Began, Ended };

  uint64_t id = 0;
  uint32_t tick = 0;
  KindId kind = 0;
  float x = 0;
  float y = 0;
  uint32_t which = 0;  ///< The cause of a death, or the action.
  Type type = Type::Born;
  ActionCounter counter = ActionCounter::Chosen;  ///< How an action ended.

  bool operator==(const AgentEvent&) const = default;
};

/// The event that goes with an activity counter, if there is one.
constexpr std::optional<AgentEvent::Type> event_type_of(ActionCounter counter) {
  if (counter == ActionCounter::Chosen) return AgentEvent::Type::Began;
  const bool ends = counter == ActionCounter::Finished || counter == ActionCounter::Interrupted ||
                    counter >= ActionCounter::NoTarget;
  return ends ? std::optional(AgentEvent::Type::Ended) : std::nullopt;
}

/// Which events are watched.
struct EventMask {
  std::vector<uint8_t> types = {};  ///< By kind, or empty: a bit for each `AgentEvent::Type`.

  bool wants(KindId kind) const { return kind < types.size() && types[kind] != 0; }
  bool wants(KindId kind, AgentEvent::Type type) const {
    return wants(kind) && (types[kind] >> static_cast<uint32_t>(type) & 1U) != 0;
  }
  bool operator==(const EventMask&) const = default;
};

/// The cause of death of an agent that the host program has killed.
inline uint32_t outside_cause(const Model& model) {
  return static_cast<uint32_t>(model.causes.size());
}

}  // namespace droves
