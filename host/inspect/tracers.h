// Keeps the events that a scenario has lately emitted, for a renderer to draw as tracers.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "model/agent_events.h"
#include "model/model.h"

namespace droves {

class Simulation;

/// A tracer fades over so many ticks.
inline constexpr uint32_t kTracerTicks = 10;

struct Tracer {
  uint32_t name = 0;  ///< One of `Model::emits`.
  uint32_t tick = 0;  ///< The first at which it can be seen.
  std::array<float, 2> from = {};
  std::optional<std::array<float, 2>> to = {};  ///< Where the other agent stood.
};

class TracerLog {
 public:
  /// After each tick, with its events. The simulation may have gone to another tick or scenario
  /// before that one.
  void note(const Simulation& simulation, std::span<const AgentEvent> events);
  /// Those that can be seen now, oldest first.
  std::vector<Tracer> visible(const Simulation& simulation) const;

 private:
  std::shared_ptr<const Model> model_;
  std::deque<Tracer> tracers_;
};

}  // namespace droves
