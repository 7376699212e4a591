#include "host/inspect/tracers.h"

#include <algorithm>
#include <iterator>

#include "host/sim/simulation.h"

namespace droves {

void TracerLog::note(const Simulation& simulation, std::span<const AgentEvent> events) {
  constexpr size_t kMostTracers = 100'000;
  const uint32_t now = simulation.clock().tick;
  if (model_ != simulation.scenario().model) tracers_.clear();
  model_ = simulation.scenario().model;
  while (!tracers_.empty() && tracers_.back().tick >= now) tracers_.pop_back();
  for (const AgentEvent& event : events) {
    // The world has no position.
    if (event.type != AgentEvent::Type::Emitted || event.kind == kNoKind) continue;
    Tracer& tracer = tracers_.emplace_back(Tracer{event.which, now, {event.x, event.y}});
    const bool is_self = event.other_kind == event.kind && event.other_id == event.id;
    if (event.other_kind != kNoKind && !is_self) tracer.to = {event.other_x, event.other_y};
  }
  while (tracers_.size() > kMostTracers ||
         (!tracers_.empty() && now - tracers_.front().tick >= kTracerTicks)) {
    tracers_.pop_front();
  }
}

std::vector<Tracer> TracerLog::visible(const Simulation& simulation) const {
  std::vector<Tracer> tracers;
  if (model_ != simulation.scenario().model) return tracers;
  const uint32_t now = simulation.clock().tick;
  std::ranges::copy_if(tracers_, std::back_inserter(tracers), [&](const Tracer& tracer) {
    return tracer.tick <= now && now - tracer.tick < kTracerTicks;
  });
  return tracers;
}

}  // namespace droves
