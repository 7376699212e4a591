// Records the events of one agent's life, by running its world again from the start.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/inspect/activity.h"
#include "host/inspect/render_state.h"
#include "host/sim/simulation.h"
#include "host/sim/stop_condition.h"

namespace droves {

/// All the events of one type and name on one day.
struct LifeEvent {
  enum class Type : uint8_t {
    Birth,
    Action,  ///< `times` counts its ticks, as it does for `Idle`.
    Idle,    ///< With a `name`, those idle ticks on which that need was unmet.
    Failure,
    Order,
    OrderDropped,
    LinkMade,
    LinkLost,
    LinkedAgentDied,  ///< Its link emptied because the other agent left the world.
    Conception,
    Newborn,  ///< `others` were born with their link `name` pointing at it. With none, it bred
              ///< them.
    Death,    ///< With no `name`, an edit removed it.
  };

  Type type = Type::Birth;
  std::string name = {};  ///< The action, the need, the link or the cause.
  std::vector<AgentId> others = {};
  const FailureReason* failure = nullptr;
  uint64_t times = 1;
  uint64_t finished = 0;  ///< For `Action`, as is `interrupted`.
  uint64_t interrupted = 0;
  uint32_t day = 0;
  uint32_t first_tick = 0;
  uint32_t last_tick = 0;
};

struct Life {
  AgentId agent;
  uint32_t generation = 0;
  float x = 0, y = 0;  ///< Where it was born.
  /// Parents are those of its own kind that a bred newborn links to or, if there are none, the only
  /// one of the generation before on whose very spot it appears. Children go by the same rule.
  std::vector<AgentId> parents = {};
  std::vector<AgentId> children = {};
  /// By their first ticks. None if it was never seen alive; else the first is its birth.
  std::vector<LifeEvent> events = {};
  Clock end = {};  ///< How far the world was run.

  bool has_died() const { return !events.empty() && events.back().type == LifeEvent::Type::Death; }
};

/// Runs from tick 0, with the commands of `log`, until the agent dies or `finish` is reached.
Life follow_life(InitialState first, const SimulationOptions& options,
                 std::span<const LoggedCommand> log, const AgentId& agent,
                 const StopCondition& finish,
                 const std::function<void(const Simulation&)>& before_tick = {});

// The life must have begun.
std::string life_text(const Life& life);
std::string life_json(const Life& life);

}  // namespace droves
