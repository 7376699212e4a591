// A simulation inside a game. It records and plays back inputs, collects events, and recovers from
// a failed tick by replaying from a checkpoint.
#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "host/capi/name_table.h"
#include "host/platform/system.h"
#include "host/save/recording.h"
#include "host/sim/rewinder.h"
#include "host/sim/stop_condition.h"

namespace droves::capi {

struct Options {
  std::optional<Backend> backend = Backend::Cpu;
  std::optional<int> threads = 1;
  std::optional<uint64_t> memory_limit = {};
  bool records_inputs = false;
  bool keeps_history = false;
  uint32_t checkpoint_ticks = 1000;
  JobSystem jobs = {};

  uint64_t memory_budget() const { return memory_limit ? *memory_limit : default_memory_budget(); }
};

/// After any exception but an InputError, call `abandon`.
class Game {
 public:
  /// `used` is null, or is what `give_up_engine` gave for these arguments.
  Game(InitialState initial, const Options& options, uint64_t memory_budget,
       std::unique_ptr<Engine> used);

  const NameTable& names() const { return names_; }
  const Model& model() const { return *scenario_.model; }
  const Scenario& scenario() const { return scenario_; }
  /// What that scenario was loaded with.
  const Overrides& overrides() const { return overrides_; }
  uint64_t memory_budget() const { return memory_budget_; }
  /// To read from. All changes go through this class.
  Simulation& simulation();
  /// Rises with every change to the world, or to the order of its rows.
  uint64_t revision() const { return rewinder_.revision(); }
  /// The revision of the rules in its snapshot, or in a recording that it has played, if that was
  /// not this library's. Otherwise 0.
  uint32_t other_rules() const { return other_rules_; }

  /// Takes only the options that can change while it runs.
  void set_options(const Options& options);
  /// Frees an engine that may have stopped half-way. The next use makes another, and runs it
  /// from the checkpoint to the last tick or input that succeeded.
  void abandon() noexcept { rewinder_.abandon(); }
  /// The same, but only if the engine could run the next game without compiling its model again.
  std::unique_ptr<Engine> give_up_engine(const InitialState& next, const Options& options) noexcept;

  void step(Length length, const std::atomic<bool>& stop);
  void apply(std::span<const Command> inputs) { apply(inputs, options_.records_inputs); }
  void play(Recordings recordings);
  /// Takes the inputs that another game has recorded, and those that it has yet to play.
  void take_inputs_of(Game& earlier);
  void watch(const EventMask& wanted);
  const EventMask& watched() const { return watch_; }

  // Each holds what has not been taken yet.
  std::vector<LoggedCommand>& recorded() { return recorded_; }
  std::vector<droves_event>& events() { return events_; }
  std::vector<droves_event_detail>& details() { return details_; }
  std::string& warnings();

 private:
  void apply(std::span<const Command> inputs, bool is_recorded);
  SimulationOptions simulation_options(uint64_t memory_budget) const;
  uint32_t tick() const { return rewinder_.clock().tick; }
  void recover();
  void note_recorded_under(uint32_t rules);
  void apply_due_inputs();
  void collect_events();
  droves_event event_of(const AgentEvent& event) const;

  Options options_;
  uint64_t memory_budget_;
  Scenario scenario_;
  Overrides overrides_;
  NameTable names_;
  uint32_t other_rules_;
  std::set<uint32_t> recorded_under_ = {kRulesRevision};
  EventMask watch_;
  std::optional<int> card_;
  Rewinder rewinder_;  ///< Its first keyframe is the checkpoint.

  std::deque<LoggedCommand> to_play_;
  std::vector<LoggedCommand> recorded_;
  std::vector<droves_event> events_;
  std::vector<droves_event_detail> details_;
  std::string warnings_;
};

}  // namespace droves::capi
