// The interface that every back end implements. An engine steps some worlds of one model together,
// and lets a game read and edit a world in place.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "model/activity.h"
#include "model/agent_events.h"
#include "model/model.h"
#include "model/state.h"

namespace droves {

/// The phases of a tick, in order. `Dawn` and `Dusk` run on every tick: `Dawn` fires the scenario's
/// events, and `Dusk` advances the clock. When their rules run, each ends with a commit of its own.
/// `Commit` applies the tick's births and deaths.
enum class Phase : uint8_t { Dawn, Sense, Decide, Move, Act, Rules, Commit, Dusk };
inline constexpr std::array kPhases = {Phase::Dawn, Phase::Sense, Phase::Decide, Phase::Move,
                                       Phase::Act,  Phase::Rules, Phase::Commit, Phase::Dusk};

constexpr std::string_view name_of(Phase phase) {
  constexpr std::array<std::string_view, kPhases.size()> kNames = {
      "dawn", "sense", "decide", "move", "act", "rules", "commit", "dusk"};
  return kNames[static_cast<size_t>(phase)];
}

/// The first tick on which something went wrong at a site, and the lowest id affected on that tick
/// (0 for the world). At a `Slot::site`, a bound clipped a sum of writes. At a
/// `Brain::search_site`, a search for a plan was cut short. At any other site, a value was NaN or
/// infinite.
struct Warning {
  SiteId site = 0;
  uint32_t tick = 0;
  uint64_t id = 0;
  bool operator==(const Warning&) const = default;
};

/// What a back end has spent so far. Each fills in the part that applies to it.
struct Statistics {
  uint64_t bytes = 0;           ///< Held now, for state and working space.
  uint64_t buffer_growths = 0;  ///< Since the start, in the fast back ends.
  // Only the GPU back ends count the rest.
  uint64_t device_ops = 0;          ///< Kernels, fills and copies, to and from the host too.
  uint64_t generated_launches = 0;  ///< Of kernels that were compiled for the scenario.
  uint64_t uploads = 0;
  uint64_t waits = 0;
  uint64_t bytes_moved = 0;  ///< See `Traffic` in kernels/fusion/schedule.h.
  uint64_t allocations = 0;
};

/// A game's own threads. `run` calls `job(context, i)` for each `i` below `count`, in any order and
/// on any threads, and returns when all are done.
struct JobSystem {
  void (*run)(void* user, void (*job)(void*, uint32_t), void* context, uint32_t count) = nullptr;
  void* user = nullptr;
  bool operator==(const JobSystem&) const = default;
};

struct EngineOptions {
  int threads = 1;
  /// Bytes of this machine's memory that the engine, with one `WorldState` beside it, may use.
  uint64_t memory_budget = std::numeric_limits<uint64_t>::max();
  /// A step with less work than this, in instructions of bytecode times agents, stays on one
  /// thread. Comparisons set 0, so that small worlds use their threads too.
  uint64_t least_parallel_work = 500'000;
  std::optional<ActivityOptions> activity_counts = {};
  /// The GPU's ordinal. If it is empty, the engine takes the calling thread's current device.
  std::optional<int> card = {};
  JobSystem jobs = {};  ///< If it is set, `threads` counts its jobs, and no thread is started.
};

/// Some values of one kind's agents, by ascending id.
struct Frame {
  std::vector<uint64_t> ids;
  std::vector<std::vector<float>> columns;
};

/// Added to an `ExprId` in a frame, it asks for the value's low part.
inline constexpr ExprId kLowPart = 1U << 31U;

/// A column to read. Ids and links have 64 bits, and the rest 32. A link is read as its agent's id,
/// or as all ones.
struct Reading {
  enum class Of : uint8_t { Id, Field, Expr };

  Of of = Of::Id;
  uint32_t index = 0;  ///< Into `fields_of`, or an `ExprId` as for `Engine::frame`.
};

/// A new value for one of `fields_of`. That of a `Link` is a whole `Reference`, to a living agent.
struct Change {
  /// In place of a field: the running action loses the target that it has fixed.
  static constexpr size_t kLosesTarget = SIZE_MAX;

  size_t field = 0;
  uint64_t value = 0;
};

/// The pairs that a sense has looked at, counting only observers with over a thousand candidates.
struct SenseCost {
  KindId kind = 0;
  uint32_t sense = 0;
  uint64_t pairs = 0;
};

/// One value for each of the model's metrics.
using Metrics = std::vector<std::optional<double>>;

/// Call `start` or `load` first; either may be called again. After a MachineError, only they may
/// be called. The caller holds a `FloatMode` around every call.
class Engine {
 public:
  Engine() = default;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  virtual ~Engine() = default;

  /// Begins one world for each setup, at tick 0.
  virtual void start(std::span<const Setup> worlds) = 0;
  /// Continues from states that were taken between ticks and that fit the model. A target or a
  /// linked agent that is not among its kind's counts as gone.
  virtual void load(std::span<const WorldState> worlds) = 0;

  /// Runs one phase in every world. Phases must come in the order of `kPhases`.
  virtual void run(Phase phase) = 0;
  virtual void tick() {
    for (const Phase phase : kPhases) run(phase);
  }
  /// Whether `tick` runs other code than `run` does. It holds from `start` or `load` on.
  virtual bool fuses_phases() const { return false; }
  /// Returns once the engine has done all that it was asked. Only a GPU runs behind its caller.
  virtual void wait() {}
  /// The ordinal of the GPU that holds the worlds, if a real one does.
  virtual std::optional<int> gpu() const { return std::nullopt; }

  // Between ticks. All but `state` and `frame` are cheap enough for every tick.
  virtual Clock clock(uint32_t world) = 0;
  virtual uint64_t count(uint32_t world, KindId kind) = 0;
  /// A value is empty if it is not finite, as when it depends on a mean of nobody. A metric that is
  /// just a world var or an aggregate is a float64; any other is a `DoubleFloat`.
  virtual Metrics metrics(uint32_t world) = 0;
  /// The same for several worlds, which ascend. A GPU reads them all back at once.
  virtual std::vector<Metrics> metrics_of(std::span<const uint32_t> worlds) {
    std::vector<Metrics> all;
    for (const uint32_t world : worlds) all.push_back(metrics(world));
    return all;
  }
  /// By site, since `start` or `load`. Metrics add theirs when they are taken.
  virtual std::vector<Warning> warnings(uint32_t world) = 0;
  /// The same, but a GPU is not stopped for them, so those raised late in the last tick may be
  /// missing.
  virtual std::vector<Warning> recent_warnings(uint32_t world) { return warnings(world); }
  /// By `ActivityIndex`, since `start` or `load`. Empty unless the options asked for them.
  virtual std::vector<uint64_t> activity_counts(uint32_t world) = 0;
  virtual std::vector<double> vars(uint32_t world) = 0;
  /// The expressions need no sense, `other` or target. A value that is not finite is given as 0.
  /// Each gives its high part, unless it is marked with `kLowPart`.
  virtual Frame frame(uint32_t world, KindId kind, std::span<const ExprId> exprs) = 0;

  /// One of `Model::tables`, as it is until the next change.
  virtual const Table& table(uint32_t world, uint32_t index) = 0;

  // Between any two phases.
  virtual WorldState state(uint32_t world) = 0;
  /// As in `state`, but only this agent, or none if it is not alive. It costs a pass over the ids.
  virtual Population agent(uint32_t world, KindId kind, uint64_t id) = 0;
  virtual bool is_alive(uint32_t world, KindId kind, uint64_t id) {
    return !agent(world, kind, id).ids.empty();
  }
  virtual Statistics statistics() = 0;
  /// Since the last call. Empty for the reference, which looks at all pairs whatever the sense.
  virtual std::vector<SenseCost> take_sense_costs() { return {}; }

  // The rest is for an engine that has one world, between ticks. None of it copies the world.

  /// Fills an array for each reading with `count` values, in an order that is the engine's own.
  virtual void read(KindId kind, std::span<const Reading> readings, std::span<void* const> to) = 0;
  /// Where those columns are until the next change, in a GPU's memory for a GPU. Ids give
  /// their low words, and links may not be asked for. Empty if the engine keeps no columns.
  virtual std::optional<std::vector<const void*>> locate(KindId kind,
                                                         std::span<const Reading> readings) = 0;

  /// Unchecked. The agent is alive or, if `id` is the kind's next, is added with all else zero.
  virtual void put(KindId kind, uint64_t id, std::span<const Change> changes) = 0;
  /// These living agents die of `outside_cause`, and a commit follows. The options may not have
  /// asked for activity counts.
  virtual void kill(KindId kind, std::span<const uint64_t> ids) = 0;
  virtual void put_var(uint32_t var, double value) = 0;
  /// It may differ from the last only in its seed and its params.
  virtual void put_setup(const Setup& setup) = 0;
  virtual void set_memory_budget(uint64_t bytes) = 0;

  /// Chooses the events to collect. It holds across `load`, and may cost as much.
  virtual void watch(const EventMask& wanted) = 0;
  /// Since the last call or `load`. Each agent's events are in order of time, and no more is fixed.
  virtual std::vector<AgentEvent> take_events() = 0;
  /// Likewise, if lineage is watched: commit by commit, and then by kind and id.
  virtual std::vector<BirthRecord> take_births() = 0;
};

}  // namespace droves
