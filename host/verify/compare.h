// Differential testing: steps engines in lockstep, finds the first phase after which they disagree,
// and counts how much of the language the comparisons covered.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cpu_ref/reference.h"
#include "host/sim/backend.h"
#include "host/sim/initial_state.h"
#include "host/sim/stop_condition.h"
#include "host/verify/difference.h"

namespace droves {

struct Contender {
  std::string name;
  std::unique_ptr<Engine> engine;
  std::shared_ptr<const ref::CoverageCounts> coverage = {};  ///< Only the reference has these.
};

/// A back end and the threads that it is offered.
struct EngineSpec {
  Backend backend = Backend::Cpu;
  int threads = 1;

  /// Such as "ref" or "cpu:2".
  std::string name() const;
};

/// One for each entry. They share the budget evenly.
std::vector<Contender> make_contenders(const std::shared_ptr<const Model>& model,
                                       std::span<const EngineSpec> entries, uint64_t memory_budget);

struct Divergence {
  uint32_t tick = 0;
  /// A phase's name; or "start" before the first, and "warnings", "metrics", "whole ticks" or
  /// "events" after the last.
  std::string phase;
  std::array<std::string, 2> contenders;
  Difference difference;
};

/// "tick 3, phase move: hare 17, field x: ref has 1.5 ..., cpu:2 has ...".
std::string describe(const Divergence& divergence);

struct Comparison {
  /// One contender, where the comparison stopped.
  struct Result {
    std::string name;
    uint64_t hash = 0;
    double seconds = 0;  ///< In its phases alone.
    Statistics statistics = {};
    ref::CoverageCounts coverage = {};
  };

  std::optional<Divergence> divergence;
  Clock clock;          ///< After the last whole tick on which all agreed.
  uint64_t agents = 0;  ///< Alive then.
  std::vector<Result> results;
};

/// Loads the initial state into each contender, and compares the others with the first: the state
/// after every phase, the warnings after every tick, and the metrics after each day and at the end.
/// Those that fuse their phases then run again by whole ticks, and must end with the same of all
/// three. If the scenario emits events, all then run its first ticks again and compare those.
/// `should_continue` is asked after each tick, and may stop the comparison early.
Comparison compare(const InitialState& initial, std::span<const Contender> contenders,
                   Length length, const std::function<bool(const Clock&)>& should_continue = {});

class Coverage {
 public:
  void add(const Comparison& comparison);

  /// Each count is a sum over comparisons of the most that any contender reported.
  const ref::CoverageCounts& total() const { return total_; }
  uint64_t buffer_growths() const { return buffer_growths_; }
  /// The spellings of the operators and functions that never ran.
  std::vector<std::string> unused_ops() const;

 private:
  ref::CoverageCounts total_;
  uint64_t buffer_growths_ = 0;
};

}  // namespace droves
