// Events for a game to react to: an agent is born or dies, an action begins or ends, or the
// scenario emits one of its own. An engine reports only those that are watched.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/activity.h"

namespace droves {

/// In place of a kind: nobody, or the world.
inline constexpr KindId kNoKind = UINT32_MAX;

struct AgentEvent {
  /// `Killed` is the killer's event. Its victim's is `Died`.
  enum class Type : uint8_t { Born, Died, Began, Ended, Emitted, Killed };

  uint64_t id = 0;
  uint32_t tick = 0;
  KindId kind = 0;  ///< `kNoKind` if the world emitted it. Its id and position are then 0.
  float x = 0;
  float y = 0;
  uint32_t which = 0;  ///< The cause of a death, the action, or one of `Model::emits`.
  Type type = Type::Born;
  ActionCounter counter = ActionCounter::Chosen;  ///< How an action ended.

  // See `names_other`. The other agent's position is as the phase began.
  uint64_t other_id = 0;
  KindId other_kind = kNoKind;
  float other_x = 0;
  float other_y = 0;
  float value = 0;

  // Of a death, if lineage is watched.
  uint32_t age = 0;
  uint32_t generation = 0;

  bool operator==(const AgentEvent&) const = default;
};

/// The bit that stands for a type of event in a set of them.
constexpr uint8_t event_bit(AgentEvent::Type type) {
  return static_cast<uint8_t>(1U << static_cast<uint32_t>(type));
}

/// A newborn, as its birth rules left it.
struct BirthRecord {
  uint64_t id = 0;
  uint32_t tick = 0;
  KindId kind = 0;
  uint64_t parent_id = 0;  ///< The agent that bred or spawned it.
  KindId parent_kind = kNoKind;
  bool has_mate = false;  ///< It has a second parent, of its own kind.
  uint64_t mate = 0;      ///< That one's id plus 1, or 0 if it was conceived while nobody watched.
  std::vector<uint32_t> values = {};  ///< By `birth_fields`.

  bool operator==(const BirthRecord&) const = default;
};

/// The event that goes with an activity counter, if there is one.
constexpr std::optional<AgentEvent::Type> event_type_of(ActionCounter counter) {
  if (counter == ActionCounter::Chosen) return AgentEvent::Type::Began;
  const bool ends = counter == ActionCounter::Finished || counter == ActionCounter::Interrupted ||
                    counter >= ActionCounter::NoTarget;
  return ends ? std::optional(AgentEvent::Type::Ended) : std::nullopt;
}

/// Whether such an event can have another agent: the target of an action that begins or finishes,
/// a victim, or whoever was given to `emit`.
constexpr bool names_other(AgentEvent::Type type, ActionCounter counter) {
  if (type == AgentEvent::Type::Ended) return counter == ActionCounter::Finished;
  return type != AgentEvent::Type::Born && type != AgentEvent::Type::Died;
}

/// Which events are watched.
struct EventMask {
  std::vector<uint8_t> types = {};  ///< By kind, or empty: the `event_bit` of each type.
  bool world = false;               ///< The events that the world emits.
  bool lineage = false;             ///< A `BirthRecord` for each newborn that is not a cell.

  bool wants(KindId kind) const { return kind < types.size() && types[kind] != 0; }
  bool wants(KindId kind, AgentEvent::Type type) const {
    return wants(kind) && (types[kind] & event_bit(type)) != 0;
  }
  bool operator==(const EventMask&) const = default;
};

/// The cause of death of an agent that the host program has killed.
inline uint32_t outside_cause(const Model& model) {
  return static_cast<uint32_t>(model.causes.size());
}

}  // namespace droves
