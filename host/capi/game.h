// A simulation inside a game: its inputs, its events, and a way back from a tick that failed.
#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "host/capi/catalogue.h"
#include "host/save/recording.h"
#include "host/sim/simulation.h"
#include "host/sim/stop_condition.h"

namespace droves::capi {

struct Options {
  std::optional<Backend> backend = Backend::Cpu;
  std::optional<int> threads = 1;
  std::optional<uint64_t> memory_limit = {};
  bool records_inputs = false;
  bool keeps_history = false;
  uint32_t checkpoint_ticks = 1000;

  uint64_t memory_budget() const;
};

/// After any exception but an InputError, call `abandon`.
class Game {
 public:
  Game(InitialState initial, const Options& options);

  const Catalogue& catalogue() const { return catalogue_; }
  const Model& model() const { return checkpoint_.model(); }
  const Scenario& scenario() const { return checkpoint_.scenario; }
  /// What that scenario was loaded with.
  const Overrides& overrides() const { return loaded_overrides(checkpoint_.inputs); }
  /// To read from. All changes go through this class.
  Simulation& simulation();
  /// Rises with every change to the world, or to the order of its rows.
  uint64_t revision() const { return revision_; }
  /// The revision of the rules in its snapshot, or in a recording that it has played, if that was
  /// not this library's. Otherwise 0.
  uint32_t other_rules() const { return other_rules_; }

  /// Those that can change while it runs.
  void take_up(const Options& options);
  /// Lets go of an engine that may have stopped half-way. The next use makes another, and runs it
  /// from the checkpoint to the last tick or input that succeeded.
  void abandon() noexcept {
    simulation_.reset();
    ++revision_;
  }

  void step(Length length, const std::atomic<bool>& stop);
  void give(std::span<const Command> inputs) { give(inputs, options_.records_inputs); }
  void play(Recordings recordings);
  void watch(const EventMask& wanted);
  const EventMask& watched() const { return watch_; }

  // Each holds what has not been taken yet.
  std::vector<LoggedCommand>& recorded() { return recorded_; }
  std::vector<droves_event>& events() { return events_; }
  std::string& warnings();

 private:
  void give(std::span<const Command> inputs, bool is_recorded);
  void rebuild();
  void note_recorded_under(uint32_t rules);
  void keep_checkpoint();
  void give_due_inputs();
  void collect_events();
  droves_event event_of(const AgentEvent& agent_events) const;

  Options options_;
  uint64_t memory_budget_;
  InitialState checkpoint_;
  Catalogue catalogue_;
  std::vector<LoggedCommand> journal_;  ///< Since the checkpoint.
  uint32_t tick_;
  uint64_t revision_ = 1;
  uint32_t other_rules_ = 0;
  std::set<uint32_t> recorded_under_ = {kRulesRevision};
  EventMask watch_;
  std::optional<int> card_;
  std::unique_ptr<Simulation> simulation_;

  std::deque<LoggedCommand> to_play_;
  std::vector<LoggedCommand> recorded_;
  std::vector<droves_event> events_;
  std::string warnings_;
};

}  // namespace droves::capi
