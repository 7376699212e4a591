#include "render/session/timeline.h"

#include <algorithm>
#include <utility>

namespace droves {
namespace {

// A keyframe costs a few ticks, so closer ones would slow the run.
constexpr uint64_t kLeastSpacing = 64;
constexpr size_t kMostKeyframes = 512;

uint64_t bytes_in(const InitialState& initial) {
  uint64_t bytes =
      sizeof initial + initial.scenario.text.size() + initial.inputs.first_scenario.size();
  for (const Population& agents : initial.saved->kinds) {
    bytes += (agents.ids.capacity() + agents.targets.capacity()) * sizeof(uint64_t);
    for (const auto& column : agents.columns) bytes += column.capacity() * sizeof(uint32_t);
  }
  return bytes;
}

}  // namespace

Timeline::Timeline(InitialState first, uint64_t budget)
    : log_(first.inputs.log),
      budget_(budget),
      spacing_(kLeastSpacing),
      last_tick_(first.clock().tick),
      pinned_(last_tick_) {
  add(std::move(first));
}

TimelineView Timeline::view() const {
  TimelineView view = {first_tick(), last_tick_, {}, spare_bytes()};
  for (const LoggedCommand& entry : log_) {
    const bool is_listed = !view.edits.empty() && view.edits.back() == entry.tick;
    if (entry.tick >= view.first_tick && !is_listed) view.edits.push_back(entry.tick);
  }
  return view;
}

uint32_t Timeline::keyframe_tick(uint32_t tick) const {
  return std::prev(keyframes_.upper_bound(tick))->first;
}

InitialState Timeline::keyframe(uint32_t tick) const {
  const Keyframe& kept = keyframes_.at(keyframe_tick(tick));
  InitialState initial = kept.initial;
  initial.inputs.log.assign(log_.begin(), log_.begin() + static_cast<ptrdiff_t>(kept.commands));
  return initial;
}

void Timeline::reach(Simulation& simulation) {
  const uint32_t tick = simulation.clock().tick;
  last_tick_ = std::max(last_tick_, tick);
  if ((tick - first_tick()) % spacing_ == 0 && !keyframes_.contains(tick)) add(simulation.here());
}

void Timeline::pin(Simulation& simulation) {
  const uint32_t tick = simulation.clock().tick;
  if (tick == pinned_ && keyframes_.contains(tick)) return;
  pinned_ = tick;
  add(simulation.here());
}

void Timeline::rewrite(std::vector<LoggedCommand> log, uint32_t last_tick) {
  log_ = std::move(log);
  last_tick_ = last_tick;
  keyframes_.erase(keyframes_.upper_bound(last_tick), keyframes_.end());
  if (keyframes_.size() == 1) spacing_ = kLeastSpacing;
}

void Timeline::add(InitialState initial) {
  const uint32_t tick = initial.clock().tick;
  const size_t commands = std::exchange(initial.inputs.log, {}).size();
  const uint64_t bytes = bytes_in(initial);
  keyframes_[tick] = {std::move(initial), commands, bytes};
  for (;; spacing_ *= 2) {
    const uint32_t first = first_tick();
    std::erase_if(keyframes_, [&](const auto& entry) {
      return is_spare(entry.first) && (entry.first - first) % spacing_ != 0;
    });
    if (spare_bytes() <= budget_ && keyframes_.size() <= kMostKeyframes) return;
  }
}

uint64_t Timeline::spare_bytes() const {
  uint64_t bytes = 0;
  for (const auto& [tick, keyframe] : keyframes_) bytes += is_spare(tick) ? keyframe.bytes : 0;
  return bytes;
}

}  // namespace droves
