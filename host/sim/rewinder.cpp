#include "host/sim/rewinder.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "host/sim/commands.h"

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

InitialState first_initial_state(const InitialState& initial, const std::string& file) {
  const Inputs& inputs = initial.inputs;
  const std::string& text =
      inputs.first_scenario.empty() ? initial.scenario.text : inputs.first_scenario;
  return {parse_scenario(text, file, inputs.overrides), {inputs.seed, inputs.overrides}};
}

size_t catch_up(Simulation& simulation, std::span<const LoggedCommand> log, size_t next) {
  while (next < log.size() && log[next].tick == simulation.clock().tick) {
    const std::vector<Command> group = first_group(log.subspan(next));
    simulation.apply(group);
    next += group.size();
  }
  return next;
}

void run_log(Simulation& simulation, std::span<const LoggedCommand> log, uint32_t tick,
             const std::function<void()>& before_tick) {
  size_t next = catch_up(simulation, log, simulation.inputs().log.size());
  while (simulation.clock().tick < tick) {
    if (before_tick) before_tick();
    simulation.step();
    next = catch_up(simulation, log, next);
  }
}

Rewinder::Rewinder(InitialState first, const SimulationOptions& options, uint64_t keyframe_budget,
                   std::unique_ptr<Engine> used)
    : simulation_(std::make_unique<Simulation>(first, options, std::move(used))),
      budget_(keyframe_budget) {
  begin_at(std::move(first));
}

void Rewinder::change(const Callback& work) {
  ++revision_;
  try {
    work();
  } catch (...) {
    is_sound_ = false;
    throw;
  }
  clock_ = simulation_->clock();
  is_sound_ = true;
}

void Rewinder::step(const Callback& after) {
  change([&] {
    simulation_->step();
    if (after) after();
    applied_ = catch_up(*simulation_, log_, applied_);
    const uint32_t tick = clock_.tick + 1;
    const bool is_due = budget_ != 0 && (tick - first_tick()) % spacing_ == 0;
    if (is_due && !keyframes_.contains(tick)) add_keyframe();
    last_tick_ = std::max(last_tick_, tick);
  });
}

std::vector<std::string> Rewinder::apply(std::span<const Command> commands, const Callback& after) {
  // The memory is found first, so that logging cannot fail once the world has changed.
  std::vector<LoggedCommand> entries;
  log_commands(entries, clock_.tick, commands);
  if (applied_ + entries.size() > log_.capacity()) log_.reserve(2 * applied_ + entries.size());

  const std::shared_ptr<const Model> model = simulation_->scenario().model;
  std::vector<std::string> resets;
  try {
    resets = simulation_->apply(commands);
    if (after) after();
  } catch (const InputError&) {
    // A refusal has changed nothing, unless it was the engine that refused a new scenario.
    if (simulation_->scenario().model != model) is_sound_ = false;
    throw;
  } catch (...) {
    is_sound_ = false;
    throw;
  }
  ++revision_;
  clock_ = simulation_->clock();
  log_.resize(applied_);
  std::ranges::move(entries, std::back_inserter(log_));
  end_here();
  return resets;
}

void Rewinder::rewind(uint32_t tick) {
  if (is_sound_ && clock_.tick <= tick && clock_.tick >= keyframe_tick(tick)) return;
  change([&] {
    simulation_->go_to(keyframe(tick));
    applied_ = catch_up(*simulation_, log_, simulation_->inputs().log.size());
  });
}

std::unique_ptr<Simulation> Rewinder::replay_to(uint32_t tick,
                                                const SimulationOptions& options) const {
  auto again = std::make_unique<Simulation>(keyframe(tick), options);
  run_log(*again, log_, tick);
  return again;
}

void Rewinder::branch(InitialState edited) {
  std::vector<LoggedCommand> log = edited.inputs.log;
  change([&] { simulation_->go_to(std::move(edited)); });
  log_ = std::move(log);
  end_here();
}

void Rewinder::set_future(std::vector<LoggedCommand> log, uint32_t last_tick) {
  log_ = std::move(log);
  last_tick_ = last_tick;
  change([&] { applied_ = catch_up(*simulation_, log_, simulation_->inputs().log.size()); });
}

void Rewinder::pin() {
  if (clock_.tick == pinned_ && keyframes_.contains(pinned_)) return;
  pinned_ = clock_.tick;
  change([&] { add_keyframe(); });
}

void Rewinder::abandon() noexcept {
  simulation_.reset();
  is_sound_ = false;
}

void Rewinder::adopt(std::unique_ptr<Simulation> simulation) {
  begin_at(simulation->here());
  simulation_ = std::move(simulation);
  is_sound_ = true;
  ++revision_;
}

void Rewinder::begin_at(InitialState first) {
  const Clock clock = first.clock();
  std::vector<LoggedCommand> log = std::exchange(first.inputs.log, {});
  keyframes_[clock.tick] = {std::move(first), log.size()};  // Nothing after this can fail.
  keyframes_.erase(keyframes_.begin(), keyframes_.find(clock.tick));
  log_ = std::move(log);
  clock_ = clock;
  pinned_ = clock.tick;
  end_here();
}

void Rewinder::end_here() {
  applied_ = log_.size();
  last_tick_ = clock_.tick;
  keyframes_.erase(keyframes_.upper_bound(last_tick_), keyframes_.end());
  if (keyframes_.size() == 1) spacing_ = kLeastSpacing;
}

void Rewinder::add_keyframe() {
  InitialState initial = simulation_->here();
  const uint32_t tick = initial.clock().tick;
  const size_t commands = std::exchange(initial.inputs.log, {}).size();
  const uint64_t bytes = bytes_in(initial);
  keyframes_[tick] = {std::move(initial), commands, bytes};
  for (;; spacing_ *= 2) {
    const uint32_t first = first_tick();
    std::erase_if(keyframes_, [&](const auto& entry) {
      return is_spare(entry.first) && (entry.first - first) % spacing_ != 0;
    });
    if (keyframe_bytes() <= budget_ && keyframes_.size() <= kMostKeyframes) return;
  }
}

uint64_t Rewinder::keyframe_bytes() const {
  uint64_t bytes = 0;
  for (const auto& [tick, keyframe] : keyframes_) bytes += is_spare(tick) ? keyframe.bytes : 0;
  return bytes;
}

uint32_t Rewinder::keyframe_tick(uint32_t tick) const {
  return std::prev(keyframes_.upper_bound(tick))->first;
}

InitialState Rewinder::keyframe(uint32_t tick) const {
  const Keyframe& kept = keyframes_.at(keyframe_tick(tick));
  InitialState initial = kept.initial;
  initial.inputs.log.assign(log_.begin(), log_.begin() + static_cast<ptrdiff_t>(kept.commands));
  return initial;
}

}  // namespace droves
