#include "render/session/playback.h"

#include <algorithm>
#include <utility>

#include "host/sim/commands.h"

namespace droves {

Playback::Playback(InitialState initial, const SimulationOptions& options, uint64_t timeline_bytes)
    : options_(options), rewinder_(std::move(initial), options, timeline_bytes) {
  options_.backend = simulation().backend();
  options_.memory_budget = options.settled_budget();
  simulation().watch(kEmittedEvents);
  forget_past();
}

std::shared_ptr<const History> Playback::history() {
  return metric_history_.history(simulation().scenario().model);
}

bool Playback::step() {
  drag_.reset();
  if (clock().tick == starts_[generation(true)].tick) rewinder_.pin();
  rewinder_.step([&] {
    metric_history_.note(simulation());
    if (!simulation().model().emits.empty())
      tracers_.note(simulation(), simulation().take_events());
    const Clock now = simulation().clock();
    const bool is_new = now.tick >= rewinder_.last_tick() && now.tick > starts_.back().tick;
    if (is_new && now.since_dawn == 0 && now.day - starts_.back().day >= days_) {
      starts_.push_back(now);
    }
  });
  return clock().tick == starts_[generation(true)].tick;
}

std::vector<std::string> Playback::edit(const Command& command, const std::string& topic) {
  std::optional<Drag> drag = std::exchange(drag_, {});
  std::vector<std::string> resets;
  if (drag && drag->topic == topic && drag->revision == rewinder_.revision()) {
    resets = branch(drag->before, {&command, 1});
  } else {
    drag.reset();
    if (!topic.empty()) drag = Drag{topic, simulation().here()};
    resets = rewinder_.apply({&command, 1});
    forget_future();
  }
  if (drag) drag->revision = rewinder_.revision();
  drag_ = std::move(drag);
  return resets;
}

std::vector<std::string> Playback::branch(InitialState initial, std::span<const Command> commands) {
  EditResult edited = apply_commands(std::move(initial), commands, *options_.memory_budget);
  rewinder_.branch(std::move(edited.initial));
  forget_future();
  return std::move(edited.resets);
}

void Playback::forget_future() {
  metric_history_.forget_after(clock().tick);
  starts_.resize(generation(true) + 1);
}

void Playback::forget_past() {
  rewinder_.forget_past();
  metric_history_ = {};
  tracers_ = {};
  starts_ = {clock()};
  metric_history_.note(simulation());
}

void Playback::rename_scenario(const Scenario& scenario) {
  rewinder_.change(
      [&] { simulation().go_to({scenario, simulation().inputs(), simulation().state()}); });
}

void Playback::begin(InitialState initial) {
  rewinder_.change([&] {
    simulation().go_to(std::move(initial));
    forget_past();
  });
}

void Playback::begin(Generation generation) {
  begin(std::move(generation.start));
  rewinder_.set_future(generation.end.inputs.log, generation.end.clock().tick);
}

void Playback::start_generation_here() {
  if (starts_.back().tick < clock().tick) starts_.push_back(clock());
}

size_t Playback::generation(bool or_next) const {
  const auto later = std::ranges::partition_point(starts_, [&](const Clock& start) {
    return or_next ? start.tick <= clock().tick : start.tick < clock().tick;
  });
  return static_cast<size_t>(std::max<ptrdiff_t>(later - starts_.begin(), 1) - 1);
}

InitialState Playback::start_of(size_t generation) {
  const uint32_t tick = starts_[generation].tick;
  if (tick == clock().tick) return simulation().here();
  return rewinder_.replay_to(tick, options_)->here();
}

void Playback::start_over(size_t generation, const ChangeScenario& scenario, uint64_t seed) {
  InitialState start = start_of(generation);
  std::vector<Command> commands = {Reseed{seed}};
  if (scenario != ChangeScenario{start.scenario.text, current_overrides(start.inputs)}) {
    commands.emplace_back(scenario);
  }
  branch(std::move(start), commands);
}

}  // namespace droves
