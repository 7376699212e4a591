#include "kernels/runtime/fast_engine.h"

#include <algorithm>
#include <utility>

#include "kernels/bytecode/memory_ops.h"
#include "kernels/runtime/commit.h"
#include "kernels/runtime/exchange.h"
#include "kernels/runtime/steps.h"
#include "kernels/runtime/tick.h"
#include "model/limits.h"

namespace droves::kernels {
namespace {

/// Ranks have 31 bits, and a tick has three commits. Past this they are handed out afresh.
constexpr uint32_t kRankLimit = 1U << 30U;
static_assert(uint64_t{kRankLimit} + 3 * uint64_t{limits::kAgents} < 1U << 31U);

/// Asks for the columns that are left out unless some agent has a value in them.
void note_optional_fields(const Model& model, const WorldState& state, LoweringOptions& options) {
  for (KindId kind = 0; kind < model.kinds.size(); ++kind) {
    if (model.kinds[kind].actions.empty() && !model.kinds[kind].conceives) continue;
    const std::vector<Field> fields = fields_of(model, model.kinds[kind]);
    for (size_t i = 0; i < fields.size(); ++i) {
      const Role role = fields[i].role;
      if (role != Role::Order && role != Role::Ordered && role != Role::MateId) continue;
      const std::vector<uint32_t>& column = state.kinds[kind].columns[i];
      if (std::ranges::count(column, 0) == std::ssize(column)) continue;
      (role == Role::MateId ? options.mate_ids : options.orders) = true;
    }
  }
}

bool has_same_tables(const Setup& a, const Setup& b) {
  return a.ground && b.ground && a.ground->tables == b.ground->tables;
}

class FastEngine final : public Engine {
 public:
  FastEngine(std::shared_ptr<const Model> model, const EngineOptions& options,
             DeviceFactory make_device)
      : model_(std::move(model)), options_(options), make_device_(std::move(make_device)) {}

  void start(std::span<const Setup> worlds) override {
    renew({worlds.begin(), worlds.end()}, {});
    state_->upload_rosters();
    make_room_for_requests(*state_);
    for (const Stage* step : {&state_->lowered.start, &state_->lowered.founding}) {
      read_map_inputs(*state_);
      state_->run(*step);
      commit(*state_, state_->lowered.tallies);
    }
    state_->run(state_->lowered.linking);
    state_->storage.set_capacity(kRosterTable, 0, 0);
    // No later queue is likely to be as long.
    for (const KindLayout& kind : state_->layout.kinds)
      state_->storage.set_capacity(kind.queue, 0, 0);
    state_->growths = 0;
  }

  void load(std::span<const WorldState> worlds) override {
    std::vector<Setup> setups;
    LoweringOptions options;
    for (const WorldState& state : worlds) {
      setups.push_back(state.setup);
      for (const Population& kind : state.kinds)
        options.long_ids = options.long_ids || kind.next_id >= kRankLimit;
      note_optional_fields(*model_, state, options);
    }
    renew(std::move(setups), std::move(options));
    restore(*state_, worlds);
    state_->growths = 0;
  }

  void run(Phase phase) override {
    if (phase == Phase::Dawn && ranks_run_out()) reload();
    state_->device->run_phase([&] { run_phase(*state_, phase); });
  }

  void tick() override {
    if (!fuses_phases()) return Engine::tick();
    if (ranks_run_out()) reload();
    run_tick(*state_);
  }

  bool fuses_phases() const override { return state_->layout.options.on_gpu; }
  void wait() override { state_->device->download({}); }
  std::optional<int> gpu() const override {
    return state_->device->own_memory() ? options_.card : std::nullopt;
  }

  Clock clock(uint32_t world) override { return state_->clocks[world]; }

  uint64_t count(uint32_t world, KindId kind) override {
    return state_->rows_of(kind, {world, world + 1}).size();
  }

  Metrics metrics(uint32_t world) override { return std::move(metrics_of({&world, 1}).front()); }
  std::vector<Metrics> metrics_of(std::span<const uint32_t> worlds) override {
    return take_metrics(*state_, worlds);
  }

  std::vector<Warning> warnings(uint32_t world) override {
    return read_warnings(*state_, world, state_->may_have_warned);
  }
  std::vector<Warning> recent_warnings(uint32_t world) override {
    return read_warnings(*state_, world, false);
  }

  std::vector<uint64_t> activity_counts(uint32_t world) override {
    if (!options_.activity_counts) return {};
    return state_->storage.download_longs(state_->layout.world.activity_counts, {world, world + 1});
  }

  std::vector<double> vars(uint32_t world) override {
    return download_wide(*state_, {world, world + 1}, state_->layout.world.vars);
  }

  Frame frame(uint32_t world, KindId kind, std::span<const ExprId> exprs) override {
    return frame_of(*state_, world, kind, evaluate(world, kind, exprs));
  }

  const Table& table(uint32_t world, uint32_t index) override {
    state_->maps->flush();
    return state_->maps->table(world, index);
  }

  WorldState state(uint32_t world) override { return state_of(*state_, world); }
  Population agent(uint32_t world, KindId kind, uint64_t id) override {
    return agent_of(*state_, world, kind, id);
  }
  bool is_alive(uint32_t world, KindId kind, uint64_t id) override {
    return row_of(*state_, world, kind, id).has_value();
  }

  Statistics statistics() override {
    Statistics statistics = state_->device->statistics();
    statistics.buffer_growths = state_->growths;
    statistics.bytes = state_->storage.bytes();
    statistics.bytes_moved = state_->bytes_moved;
    return statistics;
  }

  std::vector<SenseCost> take_sense_costs() override { return kernels::take_sense_costs(*state_); }

  void read(KindId kind, std::span<const Reading> readings, std::span<void* const> to) override {
    read_columns(*state_, kind, readings, columns_for(kind, readings), to);
  }

  std::optional<std::vector<const void*>> locate(KindId kind,
                                                 std::span<const Reading> readings) override {
    std::vector<const void*> addresses;
    for (const ColumnId column : columns_for(kind, readings))
      addresses.push_back(state_->storage[column]);
    wait();
    return addresses;
  }

  void put(KindId kind, uint64_t id, std::span<const Change> changes) override {
    const auto is_order = [&](const Change& change) {
      return change.field != Change::kLosesTarget &&
             state_->layout.kinds[kind].fields[change.field].role == Role::Order;
    };
    if (!state_->layout.options.orders && std::ranges::any_of(changes, is_order)) {
      takes_orders_ = true;
      reload();
    }
    put_agent(*state_, kind, id, changes);
  }

  void kill(KindId kind, std::span<const uint64_t> ids) override {
    kill_agents(*state_, kind, ids);
  }

  void put_var(uint32_t var, double value) override {
    state_->upload_by_world(state_->layout.world.vars[var],
                            [&](uint32_t) { return bit_cast<uint64_t>(value); });
    const std::vector<uint32_t>& inputs = model_->map_inputs.vars;
    if (const auto input = std::ranges::find(inputs, var); input != inputs.end())
      state_->maps->set_var(0, static_cast<size_t>(input - inputs.begin()),
                            static_cast<float>(value));
  }

  void put_setup(const Setup& setup) override {
    state_->setups.front() = setup;
    state_->upload_setups();
  }

  void set_memory_budget(uint64_t bytes) override {
    options_.memory_budget = bytes;
    if (state_) state_->memory_budget = bytes;
  }

  void watch(const EventMask& wanted) override {
    // A mask that wants nothing of its last kinds is the same as a shorter one.
    watch_ = wanted;
    while (!watch_.types.empty() && watch_.types.back() == 0) watch_.types.pop_back();
    if (state_ && state_->layout.options.watch != watch_) reload();
  }

  std::vector<AgentEvent> take_events() override { return std::exchange(state_->agent_events, {}); }
  std::vector<BirthRecord> take_births() override {
    return std::exchange(state_->birth_records, {});
  }

 private:
  std::vector<ColumnId> columns_for(KindId kind, std::span<const Reading> readings) {
    std::vector<ExprId> exprs;
    for (const Reading& reading : readings) {
      if (reading.of == Reading::Of::Expr) exprs.push_back(reading.index);
    }
    const ColumnId* evaluated = exprs.empty() ? nullptr : evaluate(0, kind, exprs).data();
    const KindLayout& own = state_->layout.kinds[kind];
    std::vector<ColumnId> columns;
    for (const Reading& reading : readings) {
      switch (reading.of) {
        case Reading::Of::Id: columns.push_back(own.id.low); break;
        case Reading::Of::Field: columns.push_back(own.columns[reading.index]); break;
        case Reading::Of::Expr: columns.push_back(*evaluated++); break;
      }
    }
    return columns;
  }

  /// Returns the columns that hold the values. Each list of expressions is lowered once.
  std::span<const ColumnId> evaluate(uint32_t world, KindId kind, std::span<const ExprId> exprs) {
    const std::pair<KindId, std::vector<ExprId>> key = {kind, {exprs.begin(), exprs.end()}};
    auto known = frames_.find(key);
    if (known == frames_.end()) {
      known = frames_.emplace(key, state_->lowered.add_frame(kind, exprs)).first;
      state_->storage.adopt_new_columns();
    }
    if (std::ranges::any_of(state_->lowered.commits, &CommitInfo::reads_age))
      state_->catch_up_ages();
    state_->run(known->second.first, {world, world + 1});
    return known->second.second;
  }

  /// The lowered model is kept while it suits, and so is a CPU with the code that it has compiled.
  /// A CPU also keeps the terrain's tables. A GPU may have failed, so it is always opened afresh.
  void renew(std::vector<Setup> setups, LoweringOptions options) {
    options.orders = options.orders || takes_orders_;
    options.watch = watch_;
    options.activity_counts = options_.activity_counts;
    options.many_worlds = setups.size() > 1;
    options.on_gpu = lowered_for_.on_gpu;
    const bool suits = lowered_ && options == lowered_for_;
    const bool keeps_device = suits && !options.on_gpu;
    if (state_ && (options.on_gpu || !std::ranges::equal(setups, state_->setups, has_same_tables)))
      state_.reset();
    // What is replaced lasts until the new state has taken its terrain. That state has no agents
    // yet, so the two never share the memory.
    const auto old_model = suits ? nullptr : std::move(lowered_);
    auto old_device = keeps_device ? nullptr : std::move(device_);
    const std::unique_ptr<EngineState> old_state = std::move(state_);
    if (!old_state) old_device.reset();
    if (!keeps_device) device_ = make_device_();
    if (!suits) {
      frames_.clear();
      options.on_gpu = device_->as_gpu() != nullptr;
      lowered_for_ = options;
      lowered_ = std::make_unique<LoweredModel>(*model_, options);
    }
    state_ = std::make_unique<EngineState>(*lowered_, *device_, std::move(setups),
                                           options_.memory_budget,
                                           old_state ? old_state->maps.get() : nullptr);
  }

  bool ranks_run_out() const {
    return std::ranges::any_of(state_->kinds, [](const KindTable& kind_table) {
      return std::ranges::any_of(kind_table.counters, [](const KindCounters& counters) {
        return counters.next_rank >= kRankLimit;
      });
    });
  }

  /// For new ranks or other lowering options. Both are rare, so a trip through the host will do.
  void reload() {
    std::vector<AgentEvent> agent_events = take_events();
    std::vector<BirthRecord> birth_records = take_births();
    const auto saved = [&](ColumnId column) {
      return column == kNoColumn ? std::vector<uint32_t>()
                                 : state_->storage.download(column, state_->all_worlds());
    };
    const std::vector<uint32_t> raised = saved(state_->layout.world.warnings);
    const std::vector<uint32_t> counted = saved(state_->layout.world.activity_counts);
    std::vector<WorldState> states;
    states.reserve(state_->worlds());
    for (uint32_t world = 0; world < state_->worlds(); ++world) states.push_back(state(world));
    load(states);
    state_->agent_events = std::move(agent_events);
    state_->birth_records = std::move(birth_records);
    state_->storage.upload(state_->layout.world.warnings, 0, raised);
    state_->known_warnings.clear();
    if (options_.activity_counts)
      state_->storage.upload(state_->layout.world.activity_counts, 0, counted);
  }

  std::shared_ptr<const Model> model_;
  EngineOptions options_;
  EventMask watch_;
  bool takes_orders_ = false;  ///< One has been put, so more are likely.
  DeviceFactory make_device_;
  LoweringOptions lowered_for_;
  std::unique_ptr<LoweredModel> lowered_;
  std::unique_ptr<Device> device_;
  std::unique_ptr<EngineState> state_;
  std::map<std::pair<KindId, std::vector<ExprId>>, std::pair<Stage, std::vector<ColumnId>>> frames_;
};

}  // namespace

std::unique_ptr<Engine> make_fast_engine(std::shared_ptr<const Model> model,
                                         const EngineOptions& options, DeviceFactory make_device) {
  return std::make_unique<FastEngine>(std::move(model), options, std::move(make_device));
}

}  // namespace droves::kernels
