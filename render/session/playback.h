// A simulation that can go back: its timeline, its charts and its generations. It has no thread.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "render/session/library.h"
#include "render/session/metric_history.h"
#include "render/session/timeline.h"

namespace droves {

/// Between calls, every command of the simulation's tick has been carried out.
class Playback {
 public:
  Playback(InitialState initial, const SimulationOptions& options, uint64_t timeline_bytes);

  Simulation& simulation() { return simulation_; }
  const Timeline& timeline() const { return timeline_; }
  std::shared_ptr<const History> history();
  const Clock& clock() const { return clock_; }
  /// Rises whenever the world may have changed.
  uint64_t revision() const { return revision_; }
  /// False after a failure that has left the engine unusable, until the next `approach`.
  bool is_sound() const { return is_sound_; }

  /// Runs a tick, and any commands that were logged at its end. True if that ends a generation.
  bool step();
  /// Goes to the best place from which `step` leads to this tick of the timeline.
  void approach(uint32_t tick);
  /// As `Simulation::apply`. The timeline then ends here. An edit that directly follows one of the
  /// same `knob` takes its place, so that a drag leaves one command, and no trace of its way.
  std::vector<std::string> edit(const Command& command, const std::string& knob = {});
  /// Swaps the scenario for one with the same text, whose messages name a better file.
  void rename_scenario(const Scenario& scenario);

  /// Begins a new timeline.
  void begin(InitialState initial);
  /// Begins one that has the whole generation ahead.
  void begin(Generation generation);

  void set_generation_days(uint32_t days) { days_ = days; }
  uint32_t generation_days() const { return days_; }
  void start_generation_here();
  /// From 0. One that starts on this tick counts only if `or_next`, or if it is the first.
  size_t generation(bool or_next) const;
  InitialState start_of(size_t generation);
  /// Goes back to that start, and on from there with this scenario and seed.
  void start_over(size_t generation, const ChangeScenario& scenario, uint64_t seed);

 private:
  struct Drag {
    std::string knob;
    InitialState before;
  };

  template <class Change>
  void change_world(Change change);
  std::vector<std::string> branch(InitialState initial, std::span<const Command> commands);

  SimulationOptions options_;
  uint64_t timeline_bytes_;
  Simulation simulation_;
  Timeline timeline_;
  MetricHistory metric_history_;
  Clock clock_;
  std::vector<Clock> starts_;  ///< Of the generations.
  std::optional<Drag> drag_;
  uint32_t days_ = 1;
  uint64_t revision_ = 0;
  bool is_sound_ = true;
};

}  // namespace droves
