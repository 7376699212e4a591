// The state and the inputs of collision avoidance. avoidance.h says how they are used.
#pragma once

#include "model/pathfinding/nav_grid.h"

namespace droves::pathfinding {

/// Where an agent's last step left it, with regard to its goal.
enum class Gait : uint32_t {
  None,         ///< It took no step, or had no goal.
  Approaching,  ///< It was out of reach.
  Pressing,     ///< It was within reach, and making room for others. It had not yet arrived.
  Arrived,      ///< It had just arrived.
  Settled,      ///< It had arrived before that step.
};

/// What a walker remembers from one step to the next. The first two are cleared on every tick
/// before it steps, and the rest when its action performs or ends.
struct Steering {
  Vec velocity;  ///< Its last step.
  Gait gait = Gait::None;
  uint32_t lag = 0;     ///< How long it has been held up: see `kMostLag`.
  uint32_t detour = 0;  ///< The word of a `Detour`.
  Vec headway = {};     ///< Its offset from where it last set a record.
};

/// An agent at the start of Move.
struct Body {
  Vec position;
  Vec intent;  ///< The step that it would take if it were alone.
  float radius = 0;
  Vec velocity = {};  ///< This and the rest are as the last tick left its `Steering`.
  Gait gait = Gait::None;
  uint32_t lag = 0;
  uint32_t detour = 0;
};

/// Where a walker is going, if anywhere.
struct Goal {
  bool exists = false;
  Vec position = {};
  float reach = 0;
};

/// A tick on which a walker gets nowhere adds at most this much to its lag.
inline constexpr uint32_t kLagPerTick = 10'000;
/// With so much lag, its action fails.
inline constexpr uint32_t kMostLag = 100 * kLagPerTick;

DROVES_INLINE bool avoids_others(const Body& body) {
  return body.radius > 0 && length(body.intent) > 0;
}

}  // namespace droves::pathfinding
