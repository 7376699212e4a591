#include "cpu_ref/reference.h"

#include <cstring>
#include <utility>

#include "cpu_ref/tick/exchange.h"
#include "cpu_ref/tick/links.h"
#include "cpu_ref/tick/phases.h"
#include "cpu_ref/tick/scope.h"
#include "cpu_ref/tick/statements.h"

namespace droves::ref {
namespace {

void dawn(World& world) {
  each_scope(world, [](const Scope& scope) { scope.self->moved = 0; });
  run_events(world);
  if (world.clock.since_dawn != 0) return;
  run_moment(world, Moment::Dawn);
  commit(world);
}

void dusk(World& world) {
  Clock& clock = world.clock;
  const bool last = world.day_ends || clock.since_dawn + 1 >= world.setup.day_length;
  if (last) {
    run_moment(world, Moment::Dusk);
    commit(world);
  }
  each_scope(world, [](const Scope& scope) {
    if (scope.self->current.status == Status::Finished) scope.self->current.end();
  });
  clock = {clock.tick + 1, last ? clock.day + 1 : clock.day, last ? 0 : clock.since_dawn + 1};
  world.day_ends = false;
}

void run_phase(World& world, Phase phase) {
  switch (phase) {
    case Phase::Dawn: dawn(world); break;
    case Phase::Sense: sense(world); break;
    case Phase::Decide: decide(world); break;
    case Phase::Move: move(world); break;
    case Phase::Act: act(world); break;
    case Phase::Rules: run_moment(world, Moment::Tick); break;
    case Phase::Commit:
      each_scope(world, [](const Scope& scope) { ++scope.self->age; });
      count_skipped_ticks(world);
      commit(world);
      break;
    case Phase::Dusk: dusk(world); break;
  }
  world.copied = false;
}

std::optional<double> measure(World& world, const Metric& metric) {
  const Expr& expr = world.model.exprs[metric.value.expr];
  if (expr.form == Form::Aggregate) return evaluate_aggregate(world, expr.index);
  if (expr.form == Form::WorldVar) return world.vars[expr.index];
  bool met_empty = false;
  const double value =
      to_double(Scope{.world = world, .met_empty = &met_empty}.exact(metric.value.expr));
  if (met_empty) return std::nullopt;
  if (maths::is_finite(value)) return value + 0.0;
  world.warn(metric.value.site, 0);
  return std::nullopt;
}

float frame_value(const Scope& scope, ExprId marked) {
  const DoubleFloat value = scope.exact(marked & ~kLowPart);
  return (marked & kLowPart) != 0 ? value.low : maths::storable(value.high);
}

template <class Value>
void write_on(char*& to, Value value) {
  std::memcpy(to, &value, sizeof value);
  to += sizeof value;
}

void read_column(World& world, KindId kind, Reading reading, char* to) {
  const std::vector<Field> fields = fields_of(world.model, world.model.kinds[kind]);
  for (Agent& agent : world.kinds[kind].agents) {
    if (reading.of == Reading::Of::Id) {
      write_on(to, agent.id);
    } else if (reading.of == Reading::Of::Expr) {
      write_on(to, frame_value({world, kind, &agent}, reading.index));
    } else if (const Field& field = fields[reading.index]; field.role == Field::Role::Link) {
      write_on(to, agent.links[field.index] - 1);
    } else {
      write_on(to, read_field(agent, field));
    }
  }
}

/// Worlds are independent, so they are run one after another.
class ReferenceEngine final : public Engine {
 public:
  ReferenceEngine(std::shared_ptr<const Model> model, const EngineOptions& options,
                  std::shared_ptr<CoverageCounts> coverage)
      : model_(std::move(model)), options_(options), coverage_(std::move(coverage)) {}

  void start(std::span<const Setup> setups) override {
    worlds_.clear();
    for (const Setup& setup : setups) {
      World& world = add_world(setup, setups.size());
      world.creating_grids = true;
      for (const Statements* step : {&model_->world.start, &model_->world.founding}) {
        run_statements({world}, *step);
        commit(world);
      }
      for (KindId kind = 0; kind < world.kinds.size(); ++kind) link_founders(world, kind);
      update_tallies(world);
    }
    coverage_->births = 0;
  }

  void load(std::span<const WorldState> states) override {
    worlds_.clear();
    for (const WorldState& state : states) {
      World& world = add_world(state.setup, states.size());
      restore(world, state);
      update_map(world);
      clear_dangling_references(world);
    }
  }

  void run(Phase phase) override {
    for (World& world : worlds_) run_phase(world, phase);
  }

  Clock clock(uint32_t world) override { return worlds_[world].clock; }

  uint64_t count(uint32_t world, KindId kind) override {
    return worlds_[world].kinds[kind].agents.size();
  }

  std::vector<std::optional<double>> metrics(uint32_t world) override {
    std::vector<std::optional<double>> values;
    for (const Metric& metric : model_->metrics) values.push_back(measure(worlds_[world], metric));
    return values;
  }

  std::vector<Warning> warnings(uint32_t world) override {
    std::vector<Warning> all;
    for (const auto& [site, warning] : worlds_[world].warnings) all.push_back(warning);
    return all;
  }

  Frame frame(uint32_t world, KindId kind, std::span<const ExprId> exprs) override {
    Frame frame;
    frame.columns.resize(exprs.size());
    for (Agent& agent : worlds_[world].kinds[kind].agents) {
      const Scope scope{worlds_[world], kind, &agent};
      frame.ids.push_back(agent.id);
      for (size_t i = 0; i < exprs.size(); ++i) {
        frame.columns[i].push_back(frame_value(scope, exprs[i]));
      }
    }
    return frame;
  }

  const Table& table(uint32_t world, uint32_t index) override {
    return worlds_[world].tables(index);
  }

  WorldState state(uint32_t world) override { return state_of(worlds_[world]); }
  std::vector<uint64_t> activity_counts(uint32_t world) override {
    return worlds_[world].activity_counts;
  }
  std::vector<double> vars(uint32_t world) override { return worlds_[world].vars; }

  Population agent(uint32_t world, KindId kind, uint64_t id) override {
    const Agent* found = worlds_[world].find(kind, id);
    return population_of(worlds_[world], kind, {found, found != nullptr ? 1U : 0U});
  }

  Statistics statistics() override {
    Statistics statistics;
    for (const World& world : worlds_) statistics.bytes += world.bytes();
    return statistics;
  }

  void read(KindId kind, std::span<const Reading> readings, std::span<void* const> to) override {
    for (size_t i = 0; i < readings.size(); ++i)
      read_column(worlds_.front(), kind, readings[i], static_cast<char*>(to[i]));
  }

  std::optional<std::vector<const void*>> locate(KindId /*kind*/,
                                                 std::span<const Reading> /*readings*/) override {
    return std::nullopt;
  }

  void put(KindId kind, uint64_t id, std::span<const Change> changes) override {
    World& world = worlds_.front();
    KindTable& table = world.kinds[kind];
    const bool is_new = id == table.next_id;
    if (is_new) {
      world.require_room_for(kind, 1);
      table.agents.push_back(blank_agent(model_->kinds[kind], table.next_id++));
    }
    Agent& agent = *world.find(kind, id);
    const std::vector<Field> fields = fields_of(*model_, model_->kinds[kind]);
    for (const auto& [field, value] : changes) {
      if (field == Change::kLosesTarget) {
        agent.current.fixed_target.reset();
        continue;
      }
      write_field(agent, fields[field], low_word(value));
      if (fields[field].role == Field::Role::Link) agent.links[fields[field].index] = value;
    }
    if (is_new) record_birth({world, kind, &agent});
    if (model_->kinds[kind].grid) update_map(world);
  }

  void kill(KindId kind, std::span<const uint64_t> ids) override {
    World& world = worlds_.front();
    for (const uint64_t id : ids) {
      Agent& agent = *world.find(kind, id);
      agent.dead = true;
      agent.cause = outside_cause(*model_);
    }
    commit(world);
    world.copied = false;
  }

  void put_var(uint32_t var, double value) override {
    worlds_.front().vars[var] = value;
    update_map(worlds_.front());
  }
  void put_setup(const Setup& setup) override { worlds_.front().setup = setup; }

  void set_memory_budget(uint64_t bytes) override {
    options_.memory_budget = bytes;
    for (World& world : worlds_) world.memory_budget = bytes;
  }

  void watch(const EventMask& wanted) override {
    watch_ = wanted;
    for (World& world : worlds_) world.watch = wanted;
  }

  std::vector<AgentEvent> take_events() override {
    return std::exchange(worlds_.front().agent_events, {});
  }
  std::vector<BirthRecord> take_births() override {
    return std::exchange(worlds_.front().birth_records, {});
  }

 private:
  World& add_world(const Setup& setup, size_t of) {
    World& world =
        worlds_.emplace_back(World{*model_, coverage_, options_.memory_budget / of, setup});
    world.vars.resize(model_->world.vars.size());
    world.kinds.resize(model_->kinds.size());
    world.activity_options = options_.activity_counts;
    world.watch = watch_;
    world.search_pool = worlds_.front().search_pool;
    update_map(world);
    if (options_.activity_counts)
      world.activity_counts.resize(world.activity_index.emplace(*model_).size());
    return world;
  }

  std::shared_ptr<const Model> model_;
  EngineOptions options_;
  EventMask watch_;
  std::shared_ptr<CoverageCounts> coverage_;
  std::vector<World> worlds_;
};

}  // namespace

std::unique_ptr<Engine> make_engine(std::shared_ptr<const Model> model,
                                    const EngineOptions& options) {
  return make_counting_engine(std::move(model), options, std::make_shared<CoverageCounts>());
}

std::unique_ptr<Engine> make_counting_engine(std::shared_ptr<const Model> model,
                                             const EngineOptions& options,
                                             std::shared_ptr<CoverageCounts> coverage) {
  return std::make_unique<ReferenceEngine>(std::move(model), options, std::move(coverage));
}

}  // namespace droves::ref
