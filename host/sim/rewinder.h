// Rewind and replay. A run is deterministic, so a few saved worlds (keyframes) and the log of its
// commands can bring back any tick. The viewer scrubs with this, the C library recovers from a
// failed tick, and `droves replay` checks a snapshot.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "host/sim/simulation.h"

namespace droves {

/// Tick 0 of the run that led to this state, with an empty log. Messages name `file`.
InitialState first_initial_state(const InitialState& initial, const std::string& file);

/// The commands at the front of a log, which is not empty, that were applied together.
template <class Log>
std::vector<Command> first_group(const Log& log) {
  std::vector<Command> group = {log[0].command};
  for (size_t i = 1; i < log.size() && log[i].joined && log[i].tick == log[0].tick; ++i)
    group.push_back(log[i].command);
  return group;
}

/// Applies the commands from `log[next]` on that are due on the simulation's tick, in their groups.
/// Returns the index of the first that is left.
size_t catch_up(Simulation& simulation, std::span<const LoggedCommand> log, size_t next);

/// Steps to this tick with every command up to it, its own included. The simulation's own log must
/// be the beginning of `log`.
void run_log(Simulation& simulation, std::span<const LoggedCommand> log, uint32_t tick,
             const std::function<void()>& before_tick = {});

/// A simulation with its timeline. Between calls, every command of its tick has been applied. If a
/// change throws, the timeline and `clock` stay as they were before it.
class Rewinder {
 public:
  using Callback = std::function<void()>;

  /// It takes keyframes as it runs. All but the first and a pinned one fit in `keyframe_budget`.
  /// `used` is as for a `Simulation`.
  Rewinder(InitialState first, const SimulationOptions& options, uint64_t keyframe_budget = 0,
           std::unique_ptr<Engine> used = nullptr);

  /// To read from. All changes to the world go through this class.
  Simulation& simulation() const { return *simulation_; }
  const Clock& clock() const { return clock_; }
  /// Rises whenever the world may have changed.
  uint64_t revision() const { return revision_; }
  /// False after a failure that may have left the engine half-way, until `rewind` or `adopt`.
  bool is_sound() const { return is_sound_; }

  uint32_t first_tick() const { return keyframes_.begin()->first; }
  uint32_t last_tick() const { return last_tick_; }
  std::span<const LoggedCommand> log() const { return log_; }
  size_t commands_since_first() const { return log_.size() - keyframes_.begin()->second.commands; }
  /// What counts against the budget.
  uint64_t keyframe_bytes() const;

  /// Runs a tick, then `after`, and then any commands that the log has for the new tick.
  void step(const Callback& after = {});
  /// As `Simulation::apply`, and then calls `after`. The timeline then ends here.
  std::vector<std::string> apply(std::span<const Command> commands, const Callback& after = {});
  /// Runs any other change to the simulation, which the timeline does not record.
  void change(const Callback& work);

  /// Goes to the best point from which `step` leads to this tick of the timeline.
  void rewind(uint32_t tick);
  /// Another simulation, at this tick of the timeline.
  std::unique_ptr<Simulation> replay_to(uint32_t tick, const SimulationOptions& options) const;
  /// Goes to an edited state of some tick of the timeline, which then ends there.
  void branch(InitialState edited);
  /// Gives a new timeline a log, which goes on from its own, and a last tick.
  void set_future(std::vector<LoggedCommand> log, uint32_t last_tick);

  /// Takes a keyframe here that stays until the next pin.
  void pin();
  /// Begins a new timeline, whose first keyframe is the world as it is now.
  void forget_past() { begin_at(simulation_->here()); }
  /// Frees the simulation. It may not be used until `adopt`.
  void abandon() noexcept;
  /// Goes on with this simulation instead, on a new timeline.
  void adopt(std::unique_ptr<Simulation> simulation);

 private:
  /// The commands of its own tick may be applied in it, or still to come.
  struct Keyframe {
    InitialState initial;  ///< With an empty log, because it would repeat the start of `log_`.
    size_t commands = 0;
    uint64_t bytes = 0;
  };

  void begin_at(InitialState first);
  void end_here();
  void add_keyframe();
  bool is_spare(uint32_t tick) const { return tick != first_tick() && tick != pinned_; }
  /// The tick of the latest keyframe that is not after this one, and that keyframe.
  uint32_t keyframe_tick(uint32_t tick) const;
  InitialState keyframe(uint32_t tick) const;

  std::unique_ptr<Simulation> simulation_;
  Clock clock_;
  uint64_t revision_ = 1;
  bool is_sound_ = true;

  std::vector<LoggedCommand> log_;
  size_t applied_ = 0;  ///< How much of the log the simulation has had.
  uint32_t last_tick_ = 0;
  std::map<uint32_t, Keyframe> keyframes_;
  uint64_t budget_;
  uint64_t spacing_ = 0;  ///< In ticks. It doubles whenever there are too many keyframes.
  uint32_t pinned_ = 0;
};

}  // namespace droves
