// Comparing back ends, and choosing one for `auto`.
#include "host/verify/compare.h"

#include "host/sim/auto_backend.h"
#include "tests/sim/support.h"

namespace droves::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;

// Four dots stand in a row, two apart. Each adds 1 to the tally on every tick.
constexpr std::string_view kRow = R"toml(
[world]
day = 5
vars = { tally = 0 }
[kinds.dot]
start = 4
place = ["10 + 2 * index", 10]
vars = { mark = 1 }
senses = { next = { of = "dot", within = 3, where = "other.x > x" } }
actions = { watch = { when = "next.distance > 0", do = "world.tally += 1" } }
[metrics]
marks = "sum(dot, mark)"
)toml";

constexpr Length kTenTicks = {10, Length::Unit::Ticks};
using Spoil = std::function<void(FaultyEngine&)>;

Comparison compare_with_fault(Backend backend, const Spoil& spoil) {
  const InitialState initial = initial_state_of(kRow);
  auto faulty = std::make_unique<FaultyEngine>(make_engine(backend, initial.scenario.model, {}));
  spoil(*faulty);
  std::vector<Contender> contenders;
  contenders.push_back({"sound", make_engine(Backend::Ref, initial.scenario.model, {})});
  contenders.push_back({"witness", make_engine(Backend::Cpu, initial.scenario.model, {})});
  contenders.push_back({"faulty", std::move(faulty)});
  return compare(initial, contenders, kTenTicks);
}

std::string verdict(const Comparison& comparison) {
  return comparison.divergence ? describe(*comparison.divergence) : "the same";
}

/// Flips the lowest bit of one of dot 2's fields on tick 3.
Spoil flip_after(Phase when, const std::string& name) {
  const size_t field = field_named(initial_state_of(kRow).model(), 0, name);
  return [=](FaultyEngine& faulty) {
    faulty.after_phase = [=](Engine& engine, uint32_t tick, Phase phase) {
      if (tick != 3 || phase != when) return;
      const Change flip{field, engine.state(0).kinds[0].columns[field][2] ^ 1U};
      engine.put(0, 2, {&flip, 1});
    };
  };
}

TEST(Compare, NamesOneFlippedBitInEachPhaseOfEachBackEnd) {
  for (const Backend backend : kHostBackends) {
    for (const Phase phase : kPhases) {
      const Comparison comparison = compare_with_fault(backend, flip_after(phase, "mark"));
      EXPECT_EQ(verdict(comparison), "tick 3, phase " + std::string(name_of(phase)) +
                                         ": dot 2, field mark: sound has 1 (0x3f800000), "
                                         "faulty has 1.0000001 (0x3f800001)");
      EXPECT_EQ(comparison.results[0].hash, comparison.results[1].hash);
      EXPECT_NE(comparison.results[0].hash, comparison.results[2].hash);
    }
  }
}

TEST(Compare, SeesAFaultThatWouldBeGoneByTheEndOfTheTick) {
  EXPECT_EQ(
      verdict(compare_with_fault(Backend::Cpu, flip_after(Phase::Sense, "senses.next.distance"))),
      "tick 3, phase sense: dot 2, field senses.next.distance: sound has 2 (0x40000000), "
      "faulty has 2.0000002 (0x40000001)");
}

TEST(Compare, NamesEachOtherPartOfTheState) {
  const std::vector<std::pair<std::function<void(WorldState&)>, std::string>> cases = {
      {[](WorldState& state) { state.clock.day += 1; },
       "phase start: the world, field clock: sound has tick 0, day 0, 0 since dawn, faulty has "
       "tick 0, day 1, 0 since dawn"},
      {[](WorldState& state) { state.vars[0] *= 2; },
       "phase act: the world, field tally: sound has 4, faulty has 8"},
      {[](WorldState& state) { state.vars[0] = -state.vars[0]; },
       "phase start: the world, field tally: sound has 0, faulty has -0"},
      {[](WorldState& state) { std::erase(state.kinds[0].ids, 1); },
       "phase start: dot 1, field id: sound has present, faulty has absent"},
      {[](WorldState& state) { state.kinds[0].ids.push_back(9); },
       "phase start: dot 9, field id: sound has absent, faulty has present"},
      {[](WorldState& state) { state.kinds[0].next_id = 5; },
       "phase start: dot, field next_id: sound has 4, faulty has 5"},
      {[](WorldState& state) { state.kinds[0].refused = 1; },
       "phase start: dot, field refused: sound has 0, faulty has 1"},
      {[](WorldState& state) { state.kinds[0].targets = {1}; },
       "phase start: dot 0, field action.target: sound has missing, faulty has id 0"},
      {[](WorldState& state) {
         for (auto& hits : state.kinds[0].hits) hits[1] = 0;
       },
       "phase sense: dot 1, field senses.next: sound has id 2, faulty has nobody"},
      {[](WorldState& state) {
         state.kinds[0].columns[kX][3] = 0;
         state.kinds[0].columns[kY][1] = 0;
       },
       "phase start: dot 1, field y: sound has 10 (0x41200000), faulty has 0 (0x00000000)"},
  };
  for (const auto& entry : cases) {
    const Spoil spoil = [&](FaultyEngine& faulty) { faulty.on_state = entry.first; };
    EXPECT_EQ(verdict(compare_with_fault(Backend::Ref, spoil)), "tick 0, " + entry.second);
  }
}

TEST(Compare, ChecksMetricsAtTheEndOfADay) {
  const Spoil spoil = [](FaultyEngine& faulty) {
    faulty.on_metrics = [](auto& metrics) { metrics[0].reset(); };
  };
  EXPECT_EQ(verdict(compare_with_fault(Backend::Ref, spoil)),
            "tick 4, phase metrics: the world, field metrics.marks: sound has 4, faulty has empty");
}

TEST(Compare, ChecksWarnings) {
  const Spoil spoil = [](FaultyEngine& faulty) {
    faulty.on_warnings = [](auto& warnings) { warnings.push_back({0, 0, 3}); };
  };
  EXPECT_THAT(verdict(compare_with_fault(Backend::Ref, spoil)),
              testing::AllOf(HasSubstr("tick 0, phase warnings"),
                             HasSubstr("sound has none, faulty has tick 0, id 3")));
}

TEST(Compare, AgreeingBackEndsEndWithTheHashOfAPlainRun) {
  const InitialState initial = initial_state_of(kRow);
  const std::vector<EngineSpec> entries = {
      {Backend::Ref}, {Backend::Cpu, 1}, {Backend::Cpu, 7}, {Backend::CudaOnHost}};
  const auto contenders = make_contenders(initial.scenario.model, entries, UINT64_MAX);
  const Comparison comparison = compare(initial, contenders, {2, Length::Unit::Days});
  Simulation alone(initial);
  step(alone, 10);
  EXPECT_EQ(verdict(comparison), "the same");
  EXPECT_EQ(comparison.clock, (Clock{10, 2, 0}));
  EXPECT_EQ(comparison.results[2].name, "cpu:7");
  for (const Comparison::Result& result : comparison.results) EXPECT_EQ(result.hash, alone.hash());

  const auto until_three = [](const Clock& clock) { return clock.tick < 3; };
  EXPECT_EQ(compare(initial, contenders, kTenTicks, until_three).clock.tick, 3);
  EXPECT_THROW(compare(initial, std::span(contenders).first(1), kTenTicks), InputError);
}

TEST(Coverage, CountsAnEventOnceHoweverManyContendersSawIt) {
  Comparison comparison;
  comparison.results.resize(2);
  comparison.results[0].coverage.births = 3;
  comparison.results[1].coverage.births = 3;
  comparison.results[1].coverage.ops[static_cast<size_t>(Op::Sqrt)] = 1;
  Coverage coverage;
  coverage.add(comparison);
  coverage.add(comparison);
  EXPECT_EQ(coverage.total().births, 6);
  EXPECT_THAT(coverage.unused_ops(), testing::AllOf(Contains("exp"), Not(Contains("sqrt"))));
}

struct PretendGpu {
  bool has_driver = true;
  bool usable = true;
  double cpu_seconds = 0.004;
  double gpu_seconds = 0.001;
  Spoil spoil = [](FaultyEngine&) {};

  GpuAccess offer() const {
    return {[this] { return has_driver ? std::nullopt : std::optional<std::string>("no driver"); },
            [this](std::optional<int>) {
              EXPECT_GT(cpu_seconds, 0.001) << "a card must not be woken for a small world";
              return kernels::GpuProbe{usable, usable ? "Card" : "no card"};
            },
            [this](std::shared_ptr<const Model> model, const EngineOptions& options) {
              auto engine = std::make_unique<FaultyEngine>(
                  make_engine(Backend::CudaOnHost, std::move(model), options));
              spoil(*engine);
              return engine;
            },
            [this](Backend backend, Engine& engine) {
              // The first ticks are slow on a GPU, since they compile.
              const double extra = engine.clock(0).tick < 7 ? 1 : 0;
              engine.tick();
              return backend == Backend::Cuda ? gpu_seconds + extra : cpu_seconds;
            }};
  }
};

TEST(Auto, TakesAGpuOnlyIfItIsUsableMatchesAndIsFasterInATrial) {
  const Spoil full = [](FaultyEngine&) { throw MachineError("it is full"); };
  const std::vector<std::tuple<PretendGpu, Backend, std::string>> cases = {
      {{}, Backend::Cuda, "Card matched the CPU in a short trial, and took 1 ms a tick against 4"},
      {{.gpu_seconds = 0.005}, Backend::Cpu, "took 5 ms a tick against 4"},
      {{.cpu_seconds = 1e-5}, Backend::Cpu, "would not gain on a tick of 0.01 ms"},
      {{.has_driver = false}, Backend::Cpu, "no driver"},
      {{.usable = false}, Backend::Cpu, "no card"},
      {{.spoil = flip_after(Phase::Act, "mark")}, Backend::Cpu, "did not match"},
      {{.spoil = full}, Backend::Cpu, "the trial of a GPU failed: it is full"},
  };
  for (const auto& [gpu, backend, reason] : cases) {
    const BackendChoice choice = choose_backend(initial_state_of(kRow), {}, gpu.offer());
    EXPECT_EQ(choice.backend, backend) << reason;
    EXPECT_THAT(choice.reason, HasSubstr(reason));
    EXPECT_EQ(choice.engine->clock(0).tick, 0) << "the trial must leave no trace";
  }
}

TEST(Auto, TriesAStudyOnAWholeBatch) {
  PretendGpu gpu;
  GpuAccess offer = gpu.offer();
  offer.time_tick = [](Backend backend, Engine& engine) {
    EXPECT_EQ(engine.count(49, 0), 4);
    engine.tick();
    return backend == Backend::Cuda ? 0.001 : 0.004;
  };
  EXPECT_EQ(choose_for_batch(initial_state_of(kRow), {}, 50, offer).backend, Backend::Cuda);
}

/// One whose whole ticks leave out a phase.
class HastyEngine : public FaultyEngine {
 public:
  using FaultyEngine::FaultyEngine;

  bool fuses_phases() const override { return true; }
  void tick() override {
    for (const Phase phase : kPhases) {
      if (phase != Phase::Act) run(phase);
    }
  }
};

TEST(Compare, RunsAnEngineThatFusesItsPhasesByWholeTicksToo) {
  const InitialState initial = initial_state_of(kRow);
  std::vector<Contender> contenders;
  contenders.push_back({"sound", make_engine(Backend::Ref, initial.scenario.model, {})});
  contenders.push_back({"hasty", std::make_unique<HastyEngine>(
                                     make_engine(Backend::Cpu, initial.scenario.model, {}))});
  EXPECT_THAT(verdict(compare(initial, contenders, kTenTicks)),
              HasSubstr("tick 10, phase whole ticks"));
}

}  // namespace
}  // namespace droves::test
