#include "render/session/playback.h"

#include <algorithm>
#include <utility>

#include "host/sim/commands.h"
#include "host/sim/replay.h"

namespace droves {

Playback::Playback(InitialState initial, const SimulationOptions& options, uint64_t timeline_bytes)
    : options_(options),
      timeline_bytes_(timeline_bytes),
      simulation_(std::move(initial), options),
      timeline_(simulation_.here(), timeline_bytes),
      clock_(simulation_.clock()),
      starts_({clock_}) {
  options_.backend = simulation_.backend();
  options_.memory_budget = options.settled_budget();
  metric_history_.note(simulation_);
}

std::shared_ptr<const History> Playback::history() {
  return metric_history_.history(simulation_.scenario().model);
}

template <class Change>
void Playback::change_world(Change change) {
  ++revision_;
  drag_.reset();
  is_sound_ = false;
  change();
  clock_ = simulation_.clock();
  is_sound_ = true;
}

bool Playback::step() {
  change_world([&] {
    if (clock_.tick == starts_[generation(true)].tick) timeline_.pin(simulation_);
    simulation_.step();
    metric_history_.note(simulation_);
    const Clock now = simulation_.clock();
    const bool is_new = now.tick >= timeline_.last_tick() && now.tick > starts_.back().tick;
    if (is_new && now.since_dawn == 0 && now.day - starts_.back().day >= days_) {
      starts_.push_back(now);
    }
    catch_up(simulation_, timeline_.log());
    timeline_.reach(simulation_);
  });
  return clock_.tick == starts_[generation(true)].tick;
}

void Playback::approach(uint32_t tick) {
  if (is_sound_ && clock_.tick <= tick && clock_.tick >= timeline_.keyframe_tick(tick)) return;
  change_world([&] {
    simulation_.go_to(timeline_.keyframe(tick));
    catch_up(simulation_, timeline_.log());
  });
}

std::vector<std::string> Playback::edit(const Command& command, const std::string& knob) {
  if (knob.empty()) return branch(simulation_.here(), {&command, 1});
  std::optional<Drag> drag = std::exchange(drag_, {});
  if (!drag || drag->knob != knob) drag = Drag{knob, simulation_.here()};
  std::vector<std::string> resets = branch(drag->before, {&command, 1});
  drag_ = std::move(drag);
  return resets;
}

std::vector<std::string> Playback::branch(InitialState initial, std::span<const Command> commands) {
  EditResult edited = apply_commands(std::move(initial), commands, *options_.memory_budget);
  change_world([&] { simulation_.go_to(std::move(edited.initial)); });
  timeline_.rewrite(simulation_.inputs().log, clock_.tick);
  metric_history_.forget_after(clock_.tick);
  starts_.resize(generation(true) + 1);
  return std::move(edited.resets);
}

void Playback::rename_scenario(const Scenario& scenario) {
  change_world([&] { simulation_.go_to({scenario, simulation_.inputs(), simulation_.state()}); });
}

void Playback::begin(InitialState initial) {
  change_world([&] {
    simulation_.go_to(std::move(initial));
    timeline_ = Timeline(simulation_.here(), timeline_bytes_);
  });
  metric_history_ = {};
  metric_history_.note(simulation_);
  starts_ = {clock_};
}

void Playback::begin(Generation generation) {
  begin(std::move(generation.start));
  timeline_.rewrite(generation.end.inputs.log, generation.end.clock().tick);
  change_world([&] { catch_up(simulation_, timeline_.log()); });
}

void Playback::start_generation_here() {
  if (starts_.back().tick < clock_.tick) starts_.push_back(clock_);
}

size_t Playback::generation(bool or_next) const {
  const auto later = std::ranges::partition_point(starts_, [&](const Clock& start) {
    return or_next ? start.tick <= clock_.tick : start.tick < clock_.tick;
  });
  return static_cast<size_t>(std::max<ptrdiff_t>(later - starts_.begin(), 1) - 1);
}

InitialState Playback::start_of(size_t generation) {
  const uint32_t tick = starts_[generation].tick;
  if (tick == clock_.tick) return simulation_.here();
  Simulation again(timeline_.keyframe(tick), options_);
  run_log(again, timeline_.log(), tick);
  return again.here();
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
