// What the viewer keeps beside a `Rewinder`: the history for its charts, the tracers, where each
// generation begins, and the slider that is being dragged.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/inspect/tracers.h"
#include "host/sim/rewinder.h"
#include "render/session/library.h"
#include "render/session/metric_history.h"

namespace droves {

class Playback {
 public:
  Playback(InitialState initial, const SimulationOptions& options, uint64_t timeline_bytes);

  /// Steps and edits must go through this class instead.
  Rewinder& rewinder() { return rewinder_; }
  Simulation& simulation() const { return rewinder_.simulation(); }
  const Clock& clock() const { return rewinder_.clock(); }
  std::shared_ptr<const History> history();
  std::vector<Tracer> tracers() { return tracers_.visible(simulation()); }

  /// Runs a tick, and any commands that were logged at its end. True if that ends a generation.
  bool step();
  /// As `Rewinder::apply`. An edit that directly follows one with the same `topic` takes its place,
  /// so that dragging a slider leaves one command, and no trace of the values on the way.
  std::vector<std::string> edit(const Command& command, const std::string& topic);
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
    std::string topic;
    InitialState before;
    uint64_t revision = 0;  ///< Of the world, after its last edit.
  };

  std::vector<std::string> branch(InitialState initial, std::span<const Command> commands);
  void forget_future();
  void forget_past();

  SimulationOptions options_;
  Rewinder rewinder_;
  MetricHistory metric_history_;
  TracerLog tracers_;
  std::vector<Clock> starts_;  ///< Of the generations.
  std::optional<Drag> drag_;
  uint32_t days_ = 1;
};

}  // namespace droves
