#include "kernels/runtime/fast_engine.h"

#include <algorithm>
#include <utility>

#include "kernels/bytecode/memory_ops.h"
#include "kernels/runtime/births.h"
#include "kernels/runtime/exchange.h"
#include "kernels/runtime/live.h"
#include "kernels/runtime/metrics.h"
#include "kernels/runtime/sensing.h"
#include "kernels/runtime/tick.h"
#include "model/limits.h"

namespace droves::kernels {
namespace {

/// Ranks have 31 bits, and a tick has three commits. Past this they are handed out afresh.
constexpr uint32_t kRankLimit = 1U << 30U;
static_assert(uint64_t{kRankLimit} + 3 * uint64_t{limits::kAgents} < 1U << 31U);

bool has_orders(const Model& model, const WorldState& state) {
  for (KindId kind = 0; kind < model.kinds.size(); ++kind) {
    if (model.kinds[kind].actions.empty()) continue;
    const std::vector<Field> fields = fields_of(model, model.kinds[kind]);
    for (const Field::Role role : {Field::Role::Order, Field::Role::Ordered}) {
      const std::vector<uint32_t>& column = state.kinds[kind].columns[field_for(fields, role)];
      if (std::ranges::count(column, 0) != std::ssize(column)) return true;
    }
  }
  return false;
}

class Pipeline final : public Engine {
 public:
  Pipeline(std::shared_ptr<const Model> model, const EngineOptions& options,
           TargetMaker make_target)
      : model_(std::move(model)),
        memory_budget_(options.memory_budget),
        activity_options_(options.activity_counts),
        card_(options.card),
        make_target_(std::move(make_target)) {}

  void start(std::span<const Setup> worlds) override {
    renew({worlds.begin(), worlds.end()}, {});
    machine_->upload_rosters();
    make_room_for_requests(*machine_);
    for (const Stage* step : {&machine_->plan.start, &machine_->plan.founding}) {
      machine_->run(*step);
      commit(*machine_, machine_->plan.tallies);
    }
    machine_->run(machine_->plan.linking);
    machine_->storage.set_capacity(kRosterTable, 0, 0);
    // No later queue is likely to be as long.
    for (const KindLayout& kind : machine_->plan.layout.kinds)
      machine_->storage.set_capacity(kind.queue, 0, 0);
    machine_->growths = 0;
  }

  void load(std::span<const WorldState> worlds) override {
    std::vector<Setup> setups;
    Shape shape;
    for (const WorldState& state : worlds) {
      setups.push_back(state.setup);
      for (const Population& kind : state.kinds)
        shape.long_ids = shape.long_ids || kind.next_id >= kRankLimit;
      shape.orders = shape.orders || has_orders(*model_, state);
    }
    renew(std::move(setups), std::move(shape));
    restore(*machine_, worlds);
    machine_->growths = 0;
  }

  void run(Phase phase) override {
    if (phase == Phase::Dawn && ranks_run_out()) reload();
    machine_->target->run_phase([&] { run_phase(*machine_, phase); });
  }

  void tick() override {
    if (!fuses_phases()) return Engine::tick();
    if (ranks_run_out()) reload();
    run_tick(*machine_);
  }

  bool fuses_phases() const override { return machine_->plan.layout.shape.on_device; }
  void wait() override { machine_->target->download({}); }
  std::optional<int> gpu() const override {
    return machine_->target->own_memory() ? card_ : std::nullopt;
  }

  Clock clock(uint32_t world) override { return machine_->clocks[world]; }

  uint64_t count(uint32_t world, KindId kind) override {
    return machine_->rows_of(kind, {world, world + 1}).size();
  }

  Metrics metrics(uint32_t world) override { return std::move(metrics_of({&world, 1}).front()); }
  std::vector<Metrics> metrics_of(std::span<const uint32_t> worlds) override {
    return take_metrics(*machine_, worlds);
  }

  std::vector<Warning> warnings(uint32_t world) override {
    return read_warnings(*machine_, world, machine_->may_have_warned);
  }
  std::vector<Warning> recent_warnings(uint32_t world) override {
    return read_warnings(*machine_, world, false);
  }

  std::vector<uint64_t> activity_counts(uint32_t world) override {
    if (!activity_options_) return {};
    return machine_->storage.download_longs(machine_->plan.layout.world.activity_counts,
                                            {world, world + 1});
  }

  std::vector<double> vars(uint32_t world) override {
    return download_wide(*machine_, {world, world + 1}, machine_->plan.layout.world.vars);
  }

  Frame frame(uint32_t world, KindId kind, std::span<const ExprId> exprs) override {
    return frame_of(*machine_, world, kind, work_out(world, kind, exprs));
  }

  WorldState state(uint32_t world) override { return state_of(*machine_, world); }
  Population agent(uint32_t world, KindId kind, uint64_t id) override {
    return agent_of(*machine_, world, kind, id);
  }

  Statistics statistics() override {
    Statistics statistics;
    statistics.buffer_growths = machine_->growths;
    statistics.bytes = machine_->storage.bytes();
    statistics.bytes_moved = machine_->bytes_moved;
    machine_->target->add_statistics(statistics);
    return statistics;
  }

  std::vector<SenseCost> take_sense_costs() override {
    return kernels::take_sense_costs(*machine_);
  }

  void read(KindId kind, std::span<const Reading> readings, std::span<void* const> to) override {
    read_columns(*machine_, kind, readings, columns_for(kind, readings), to);
  }

  std::optional<std::vector<const void*>> locate(KindId kind,
                                                 std::span<const Reading> readings) override {
    std::vector<const void*> places;
    for (const ColumnId column : columns_for(kind, readings))
      places.push_back(machine_->storage[column]);
    wait();
    return places;
  }

  void put(KindId kind, uint64_t id, std::span<const Change> changes) override {
    const auto is_order = [&](const Change& change) {
      return machine_->plan.layout.kinds[kind].fields[change.field].role == Field::Role::Order;
    };
    if (!machine_->plan.layout.shape.orders && std::ranges::any_of(changes, is_order)) {
      takes_orders_ = true;
      reload();
    }
    put_agent(*machine_, kind, id, changes);
  }

  void kill(KindId kind, std::span<const uint64_t> ids) override {
    kill_agents(*machine_, kind, ids);
  }

  void put_var(uint32_t var, double value) override {
    machine_->upload_by_world(machine_->plan.layout.world.vars[var],
                              [&](uint32_t) { return bit_cast<uint64_t>(value); });
  }

  void put_setup(const Setup& setup) override {
    machine_->setups.front() = setup;
    machine_->upload_setups();
  }

  void set_memory_budget(uint64_t bytes) override {
    memory_budget_ = bytes;
    if (machine_) machine_->memory_budget = bytes;
  }

  void watch(const EventMask& wanted) override {
    watch_ = wanted;
    if (machine_ && machine_->plan.layout.shape.watch != wanted) reload();
  }

  std::vector<AgentEvent> take_events() override {
    return std::exchange(machine_->agent_events, {});
  }

 private:
  std::vector<ColumnId> columns_for(KindId kind, std::span<const Reading> readings) {
    std::vector<ExprId> exprs;
    for (const Reading& reading : readings) {
      if (reading.of == Reading::Of::Expr) exprs.push_back(reading.index);
    }
    const ColumnId* worked_out = exprs.empty() ? nullptr : work_out(0, kind, exprs).data();
    const KindLayout& own = machine_->plan.layout.kinds[kind];
    std::vector<ColumnId> columns;
    for (const Reading& reading : readings) {
      switch (reading.of) {
        case Reading::Of::Id: columns.push_back(own.id.low); break;
        case Reading::Of::Field: columns.push_back(own.columns[reading.index]); break;
        case Reading::Of::Expr: columns.push_back(*worked_out++); break;
      }
    }
    return columns;
  }

  /// Returns the columns that hold the values. Each list of expressions is lowered once.
  std::span<const ColumnId> work_out(uint32_t world, KindId kind, std::span<const ExprId> exprs) {
    const auto [known, fresh] = frames_.try_emplace({kind, {exprs.begin(), exprs.end()}});
    if (fresh) {
      known->second = machine_->plan.add_frame(*model_, kind, exprs);
      machine_->storage.adopt_new_columns();
    }
    machine_->run(known->second.first, {world, world + 1});
    return known->second.second;
  }

  void renew(std::vector<Setup> setups, Shape shape) {
    shape.orders = shape.orders || takes_orders_ || gives_orders(*model_);
    shape.watch = watch_;
    shape.activity_counts = activity_options_;
    machine_.reset();  // First, so that two never share the memory.
    frames_.clear();
    machine_ = std::make_unique<Machine>(*model_, make_target_(), std::move(setups),
                                         std::move(shape), memory_budget_);
  }

  bool ranks_run_out() const {
    return std::any_of(machine_->herds.begin(), machine_->herds.end(), [](const Herd& herd) {
      return std::any_of(herd.ledgers.begin(), herd.ledgers.end(),
                         [](const Ledger& ledger) { return ledger.next_rank >= kRankLimit; });
    });
  }

  /// For new ranks or another shape. Both are rare, so a trip through the host will do.
  void reload() {
    std::vector<AgentEvent> agent_events = take_events();
    const auto saved = [&](ColumnId column) {
      return column == kNoColumn ? std::vector<uint32_t>()
                                 : machine_->storage.download(column, machine_->all_worlds());
    };
    const std::vector<uint32_t> raised = saved(machine_->plan.layout.world.warnings);
    const std::vector<uint32_t> counted = saved(machine_->plan.layout.world.activity_counts);
    std::vector<WorldState> states;
    states.reserve(machine_->worlds());
    for (uint32_t world = 0; world < machine_->worlds(); ++world) states.push_back(state(world));
    load(states);
    machine_->agent_events = std::move(agent_events);
    machine_->storage.upload(machine_->plan.layout.world.warnings, 0, raised);
    machine_->known_warnings.clear();
    if (activity_options_)
      machine_->storage.upload(machine_->plan.layout.world.activity_counts, 0, counted);
  }

  std::shared_ptr<const Model> model_;
  uint64_t memory_budget_;
  std::optional<ActivityOptions> activity_options_;
  std::optional<int> card_;
  EventMask watch_;
  bool takes_orders_ = false;  ///< One has been put, so more are likely.
  TargetMaker make_target_;
  std::unique_ptr<Machine> machine_;
  std::map<std::pair<KindId, std::vector<ExprId>>, std::pair<Stage, std::vector<ColumnId>>> frames_;
};

}  // namespace

std::unique_ptr<Engine> make_pipeline(std::shared_ptr<const Model> model,
                                      const EngineOptions& options, TargetMaker make_target) {
  return std::make_unique<Pipeline>(std::move(model), options, std::move(make_target));
}

bool gives_orders(const Model& model) {
  return std::ranges::any_of(model.events, [](const Event& event) {
    return std::ranges::any_of(event.calls,
                               [](const Event::Call& call) { return call.order.has_value(); });
  });
}

}  // namespace droves::kernels
