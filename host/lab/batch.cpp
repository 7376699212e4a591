#include "host/lab/batch.h"

#include <algorithm>
#include <map>
#include <new>
#include <utility>

#include "host/lab/world.h"
#include "model/float_mode.h"

namespace droves::lab {
namespace {

/// Worlds of one model that either have all begun, or have not.
using Group = std::vector<World>;

// Costs, in agent-ticks. A world that has finished ticks on with the others, until that has wasted
// as much as moving them to a new engine would cost.
constexpr uint64_t kCostOfWorld = 4;
constexpr uint64_t kCostOfMovingAgent = 10;
constexpr uint64_t kCostOfEngine = 20'000;

bool is_running(const World& world) { return world.stage() == World::Stage::Running; }

double progress_of(const Group& group) {
  double runs = 0;
  for (const World& world : group) runs += is_running(world) ? world.progress() : 0;
  return runs;
}

class Batch {
 public:
  Batch(const BatchOptions& options, EngineCache& engines, const std::atomic<bool>& stop,
        const std::function<void(Outcome)>& deliver)
      : options_(options), engines_(engines), stop_(stop), deliver_(deliver) {}

  void add(Group group) {
    if (!group.empty()) waiting_.push_back(std::move(group));
  }

  std::vector<Job> run() {
    while (!waiting_.empty() && !stop_) {
      Group group = std::move(waiting_.back());
      waiting_.pop_back();
      if (!fits(group)) recover(group);
      requeue(std::move(group));
    }
    show_progress({});
    return std::move(too_large_);
  }

 private:
  bool fits(Group& group) {
    try {
      std::unique_ptr<Engine> engine =
          engines_.take(options_.backend, group.front().variant().model, options_.engine);
      advance(group, *engine);
      engines_.keep(std::move(engine));
      return true;
    } catch (const OutOfMemory&) {
      return false;
    } catch (const std::bad_alloc&) {
      return false;
    }
  }

  /// Until every world has finished, or those that have not are suspended.
  void advance(Group& group, Engine& engine) {
    const bool is_new = !group.front().has_begun();
    begin(group, engine);
    wasted_ = 0;
    if (is_new) observe(group, engine);
    while (std::ranges::any_of(group, is_running) && !stop_) {
      if (should_regroup(group, engine)) {
        for (uint32_t index = 0; index < group.size(); ++index) {
          if (is_running(group[index])) group[index].suspend(engine, index);
        }
        return;
      }
      engine.tick();
      observe(group, engine);
      show_progress(group);
    }
  }

  void show_progress(const Group& stepping) {
    if (options_.under_way == nullptr) return;
    double runs = progress_of(stepping);
    for (const Group& group : waiting_) runs += progress_of(group);
    const auto parts = static_cast<uint64_t>(runs * kPartsOfRun);
    *options_.under_way += parts - std::exchange(parts_shown_, parts);
  }

  static void begin(Group& group, Engine& engine) {
    std::vector<WorldState> states;
    std::vector<Setup> setups;
    for (World& world : group) {
      if (std::optional<WorldState> state = world.take_state()) states.push_back(std::move(*state));
      setups.push_back(world.setup());
    }
    if (states.empty()) {
      engine.start(setups);
    } else {
      engine.load(states);
    }
  }

  void observe(Group& group, Engine& engine) {
    std::vector<uint32_t> measured;
    for (uint32_t index = 0; index < group.size(); ++index) {
      if (!is_running(group[index])) continue;
      if (group[index].observe(engine, index)) measured.push_back(index);
      deliver_if_finished(group[index]);
    }
    std::vector<Metrics> metrics = engine.metrics_of(measured);
    size_t next = 0;
    for (uint32_t index = 0; index < group.size(); ++index) {
      if (!is_running(group[index])) continue;
      const bool has_metrics = next < measured.size() && measured[next] == index;
      group[index].record(engine, index, has_metrics ? std::move(metrics[next++]) : Metrics());
      deliver_if_finished(group[index]);
    }
  }

  void deliver_if_finished(World& world) {
    if (world.stage() == World::Stage::Finished) deliver_(world.take_outcome());
  }

  bool should_regroup(const Group& group, Engine& engine) {
    const size_t kinds = group.front().variant().model->kinds.size();
    uint64_t running = 0;
    uint64_t idle = 0;
    for (uint32_t index = 0; index < group.size(); ++index) {
      uint64_t& cost = is_running(group[index]) ? running : idle;
      cost += kCostOfWorld;
      for (KindId kind = 0; kind < kinds; ++kind) cost += engine.count(index, kind);
    }
    wasted_ += idle;
    splits_ = running > options_.most_agents && group.size() > 1;
    return splits_ || wasted_ > kCostOfEngine + kCostOfMovingAgent * running;
  }

  /// The engine failed part-way through a tick, so its worlds begin again in smaller groups.
  void recover(Group& group) {
    splits_ = true;
    if (group.size() > 1) {
      for (World& world : group) {
        if (is_running(world)) world.restart();
      }
    } else if (options_.has_all_memory) {
      group.front().run_out_of_memory();
      deliver_if_finished(group.front());
    } else {
      too_large_.push_back(group.front().job());
      group.clear();
    }
  }

  /// The first half is added last, so that runs end in much the order in which they were given.
  void requeue(Group group) {
    const auto running = static_cast<size_t>(std::ranges::count_if(group, is_running));
    const size_t first_size = splits_ ? (running + 1) / 2 : running;
    Group first;
    Group second;
    Group again;
    for (World& world : group) {
      if (is_running(world)) {
        (first.size() < first_size ? first : second).push_back(std::move(world));
      } else if (world.stage() == World::Stage::Overshot) {
        world.restart();
        again.push_back(std::move(world));
      }
    }
    add(std::move(second));
    add(std::move(first));
    add(std::move(again));
  }

  const BatchOptions& options_;
  EngineCache& engines_;
  const std::atomic<bool>& stop_;
  const std::function<void(Outcome)>& deliver_;
  std::vector<Group> waiting_;
  std::vector<Job> too_large_;
  uint64_t parts_shown_ = 0;
  uint64_t wasted_ = 0;
  bool splits_ = false;
};

}  // namespace

std::unique_ptr<Engine> EngineCache::take(Backend backend, std::shared_ptr<const Model> model,
                                          const EngineOptions& options) {
  const auto wanted = std::tuple(backend, model, options.threads);
  if (std::exchange(made_with_, wanted) != wanted) engine_.reset();
  if (!engine_) return make_engine(backend, std::move(model), options);
  engine_->set_memory_budget(options.memory_budget);
  return std::move(engine_);
}

// Compiling is a small part of a larger batch's cost, and another thread may need its memory.
void EngineCache::keep(std::unique_ptr<Engine> engine) {
  constexpr uint64_t kMostBytes = 1U << 24U;
  if (engine->statistics().bytes <= kMostBytes) engine_ = std::move(engine);
}

std::vector<Job> run_batch(const BaseScenario& base, const JobOptions& job_options,
                           const std::vector<Job>& jobs, const BatchOptions& options,
                           EngineCache& engines, const std::atomic<bool>& stop,
                           const std::function<void(Outcome)>& deliver) {
  const FloatMode mode;
  std::map<const Expectations*, Group> by_model;
  for (const Job& job : jobs) {
    try {
      World world(base, job_options, job);
      by_model[&world.variant()].push_back(std::move(world));
    } catch (const MapError& error) {
      deliver(outcome_without_map(base, job, error));
    }
  }
  Batch batch(options, engines, stop, deliver);
  for (auto& [variant, group] : by_model) batch.add(std::move(group));
  return batch.run();
}

}  // namespace droves::lab
