#include "host/verify/compare.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "host/platform/stopwatch.h"
#include "host/save/hash.h"
#include "host/sim/events.h"
#include "model/float_mode.h"

namespace droves {
namespace {

/// Emitted events take a run of their own, so they are compared for no longer than this.
constexpr uint32_t kTicksOfEvents = 50;

/// Each step answers whether the contenders still agree.
class Lockstep {
 public:
  Lockstep(const InitialState& initial, std::span<const Contender> contenders)
      : model_(initial.model()), contenders_(contenders) {
    for (const Contender& contender : contenders_) {
      initial.begin(*contender.engine);
      comparison_.results.push_back({contender.name});
    }
    record_progress();
  }

  const Clock& clock() const { return comparison_.clock; }

  bool check_start() { return check_states("start"); }

  bool tick() {
    require_ticks(clock(), 1);
    for (const Phase phase : kPhases) {
      run(phase);
      if (!check_states(name_of(phase))) return false;
    }
    const bool day_ended = leader().clock(0).since_dawn == 0;
    if (!check_warnings("warnings") || (day_ended && !check_metrics())) return false;
    record_progress();
    return true;
  }

  bool check_metrics() {
    return check("metrics", [](Engine& engine) { return engine.metrics(0); }) &&
           check_warnings("metrics");
  }

  /// An engine that fuses its phases runs other code for a whole tick, so it goes over the run
  /// again.
  void check_whole_ticks(const InitialState& initial,
                         const std::function<bool(const Clock&)>& should_continue) {
    const auto fuses = [](const Contender& each) { return each.engine->fuses_phases(); };
    if (std::ranges::none_of(contenders_, fuses)) return;
    const WorldState state = leader().state(0);
    const Metrics metrics = leader().metrics(0);
    const std::vector<Warning> warnings = leader().warnings(0);
    for (const Contender& contender : contenders_ | std::views::filter(fuses)) {
      Engine& engine = *contender.engine;
      initial.begin(engine);
      while (engine.clock(0).tick < clock().tick) {
        engine.tick();
        if (engine.clock(0).since_dawn == 0) engine.metrics(0);  // For the warnings that they add.
        if (should_continue && !should_continue(engine.clock(0))) return;
      }
      constexpr std::string_view kPhase = "whole ticks";
      if (!agree(kPhase, contender, state, engine.state(0)) ||
          !agree(kPhase, contender, metrics, engine.metrics(0)) ||
          !agree(kPhase, contender, warnings, engine.warnings(0)))
        return;
    }
  }

  /// Watching changes the code that an engine runs, so all go over the start of the run again.
  void check_events(const InitialState& initial,
                    const std::function<bool(const Clock&)>& should_continue) {
    if (model_.emits.empty() || comparison_.divergence) return;
    const uint32_t ticks = std::min(clock().tick - initial.clock().tick, kTicksOfEvents);
    for (const Contender& contender : contenders_) {
      contender.engine->watch(kEmittedEvents.mask_for(model_));
      initial.begin(*contender.engine);
    }
    EventSort sort;
    for (uint32_t i = 0; i < ticks; ++i) {
      for (const Contender& contender : contenders_) contender.engine->tick();
      if (!check("events", [&](Engine& engine) { return sort.sorted(engine.take_events()); })) {
        comparison_.divergence.value().tick = initial.clock().tick + i;
        return;
      }
      if (should_continue && !should_continue(leader().clock(0))) return;
    }
    check_states("events");
  }

  Comparison finish() { return std::move(comparison_); }

  void take_results() {
    for (size_t i = 0; i < contenders_.size(); ++i) {
      Engine& engine = *contenders_[i].engine;
      comparison_.results[i].hash = hash_state(model_, engine.state(0));
      comparison_.results[i].statistics = engine.statistics();
      if (contenders_[i].coverage) comparison_.results[i].coverage = *contenders_[i].coverage;
    }
  }

 private:
  Engine& leader() const { return *contenders_.front().engine; }

  void record_progress() {
    comparison_.clock = leader().clock(0);
    comparison_.agents = count_agents(model_, leader());
  }

  void run(Phase phase) {
    for (size_t i = 0; i < contenders_.size(); ++i) {
      const Stopwatch stopwatch;
      contenders_[i].engine->run(phase);
      contenders_[i].engine->wait();
      comparison_.results[i].seconds += stopwatch.seconds();
    }
  }

  bool check_states(std::string_view phase) {
    return check(phase, [](Engine& engine) { return engine.state(0); });
  }

  bool check_warnings(std::string_view phase) {
    return check(phase, [](Engine& engine) { return engine.warnings(0); });
  }

  template <class Read>
  bool check(std::string_view phase, Read read) {
    const auto expected = read(leader());
    return std::ranges::all_of(contenders_.subspan(1), [&](const Contender& other) {
      return agree(phase, other, expected, read(*other.engine));
    });
  }

  template <class Value>
  bool agree(std::string_view phase, const Contender& other, const Value& expected,
             const Value& got) {
    std::optional<Difference> found = first_difference(model_, expected, got);
    if (!found) return true;
    comparison_.divergence = {clock().tick,
                              std::string(phase),
                              {contenders_.front().name, other.name},
                              std::move(*found)};
    return false;
  }

  const Model& model_;
  std::span<const Contender> contenders_;
  Comparison comparison_;
};

}  // namespace

std::string EngineSpec::name() const {
  const std::string plain(name_of(backend));
  return info_of(backend).is_threaded ? fmt::format("{}:{}", plain, threads) : plain;
}

std::vector<Contender> make_contenders(const std::shared_ptr<const Model>& model,
                                       std::span<const EngineSpec> entries,
                                       uint64_t memory_budget) {
  std::vector<Contender> contenders;
  for (const EngineSpec& entry : entries) {
    const EngineOptions options = {entry.threads, memory_budget / entries.size(), 0};
    if (entry.backend == Backend::Ref) {
      const auto coverage = std::make_shared<ref::CoverageCounts>();
      contenders.push_back(
          {entry.name(), ref::make_counting_engine(model, options, coverage), coverage});
    } else {
      contenders.push_back({entry.name(), make_engine(entry.backend, model, options)});
    }
  }
  return contenders;
}

std::string describe(const Divergence& divergence) {
  const Difference& found = divergence.difference;
  std::string owner = found.kind.empty() ? "the world" : found.kind;
  if (found.agent) owner += " " + std::to_string(*found.agent);
  return fmt::format("tick {}, phase {}: {}, field {}: {} has {}, {} has {}", divergence.tick,
                     divergence.phase, owner, found.field, divergence.contenders[0],
                     found.values[0], divergence.contenders[1], found.values[1]);
}

Comparison compare(const InitialState& initial, std::span<const Contender> contenders,
                   Length length, const std::function<bool(const Clock&)>& should_continue) {
  if (contenders.size() < 2) throw InputError({}, "a comparison needs at least two back ends");
  const FloatMode mode;
  const StopCondition finish(initial.clock(), length);
  Lockstep lockstep(initial, contenders);
  bool agree = lockstep.check_start();
  while (agree && !finish.reached(lockstep.clock())) {
    agree = lockstep.tick();
    if (agree && should_continue && !should_continue(lockstep.clock())) break;
  }
  agree = agree && lockstep.check_metrics();
  lockstep.take_results();
  if (agree && finish.reached(lockstep.clock())) {
    lockstep.check_whole_ticks(initial, should_continue);
    lockstep.check_events(initial, should_continue);
  }
  return lockstep.finish();
}

}  // namespace droves
