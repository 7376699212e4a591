// Generated kernels against the reference. The emulator fails a run on any race or stray access.
#include <gmock/gmock.h>

#include "host/verify/benchmark.h"
#include "host/verify/compare.h"
#include "tests/gpu/emulator.h"
#include "tests/kernels/agreement.h"
#include "tests/kernels/scaled.h"

namespace droves::test {
namespace {

using testing::Each;
using testing::Gt;
using testing::IsEmpty;

constexpr EngineSpec kCuda = {Backend::Cuda};

Comparison expect_generated_code_agrees(const InitialState& initial, uint32_t ticks) {
  Comparison comparison = expect_same(initial, {kRef}, ticks);
  const Statistics& gpu = comparison.results.at(1).statistics;
  EXPECT_GE(gpu.generated_launches, 3 * ticks);
  EXPECT_THAT(kernels::take_gpu_notices(), IsEmpty());
  return comparison;
}

TEST(Generated, BuiltInScenarios) {
  for (const BuiltIn& built_in : built_in_scenarios()) {
    SCOPED_TRACE(built_in.name);
    EXPECT_GT(expect_generated_code_agrees(scaled(std::string(built_in.name), 400), 120).agents,
              100);
  }
}

TEST(Generated, RandomScenarios) {
  Coverage coverage;
  for (uint64_t seed = 1; seed <= 80; ++seed) {
    SCOPED_TRACE("droves selftest --show --seed " + std::to_string(seed));
    coverage.add(expect_generated_code_agrees(random_initial_state(seed), 50));
  }
  EXPECT_THAT(coverage.unused_ops(), IsEmpty());
  EXPECT_THAT(coverage.total().forms, Each(Gt(0)));
  EXPECT_THAT(coverage.total().statements, Each(Gt(0)));
}

TEST(Generated, SumsOverNeighboursTakeNoAtomics) {
  const InitialState initial =
      open_initial_state(DROVES_SOURCE_DIR "/bench/repulsion.toml", 1, {{"n", 1000}});
  expect_generated_code_agrees(initial, 5);
  const std::unique_ptr<Engine> engine = engine_for(initial, kCuda);
  initial.begin(*engine);
  tick(*engine, 4);
  engine->wait();
  counters_of();
  engine->tick();
  engine->wait();
  // Each particle has some 70 terms, and shares its cell with a few others.
  EXPECT_LT(counters_of().most_atomics_on_a_word, 10);
}

TEST(Generated, NoWordTakesAnAtomicFromEveryAgent) {
  constexpr uint64_t kAgents = 6400;
  const InitialState initial = from_text(R"toml(
    world = { size = [400, 400], vars = { till = 0, last = 0 } }
    [kinds.hive]
    start = 1
    vars = { honey = 0 }
    [kinds.bee]
    start = 6400
    radius = 0.1
    vars = { bad = 0 }
    senses.hive = { of = "hive", within = "inf" }
    actions.work = { target = "hive", reach = 1000, do = "target.honey += 1" }
    rules = [{ do = ["world.till += 1", "world.last = id", "bad = 1 / 0 * x", "breed()", "die()"] }]
    [metrics]
    mean_x = "mean(bee, x)"
    most_x = "highest(bee, x)"
    middle = "quantile(bee, x, 0.5)"
  )toml");
  const std::unique_ptr<Engine> engine =
      make_engine(Backend::Cuda, initial.scenario.model, {.activity_counts = ActivityOptions{}});
  counters_of();
  initial.begin(*engine);
  for (int i = 0; i < 4; ++i) {
    engine->tick();
    engine->metrics(0);
  }
  EXPECT_EQ(engine->vars(0)[1], 4 * kAgents);  // The till.
  // One for each warp, from each of a few instructions.
  EXPECT_LE(counters_of().most_atomics_on_a_word, 3 * kAgents / 32);
}

TEST(Generated, TheCountsThatBenchGivesAreTheDriversOwn) {
  constexpr uint64_t kTicks = 6;
  const InitialState initial = open_initial_state("bench", 1, {{"n", 10'000}});
  const std::unique_ptr<Engine> engine = engine_for(initial, kCuda);
  const std::unique_ptr<Engine> mock = engine_for(initial, kCudaOnHost);
  const auto after_warmup = [&](Engine& each) {
    initial.begin(each);
    tick(each, 30);
    each.wait();
    return each.statistics();
  };
  const Statistics before = after_warmup(*engine);
  const Statistics mock_before = after_warmup(*mock);
  const emulator::Counters first = counters_of();
  uint64_t agent_ticks = 0;
  for (uint64_t i = 0; i < kTicks; ++i) {
    agent_ticks += count_actors(initial.model(), *engine);
    engine->tick();
    mock->tick();
  }
  for (Engine* each : {engine.get(), mock.get()}) each->wait();
  const Statistics after = engine->statistics();
  const emulator::Counters last = counters_of();

  const auto operations = [](const emulator::Counters& all) {
    return all.kernels + all.fills + all.copies + all.uploads + all.downloads;
  };
  EXPECT_EQ(after.device_ops - before.device_ops, operations(last) - operations(first));
  EXPECT_EQ(after.waits - before.waits, last.waits - first.waits);
  EXPECT_EQ(after.generated_launches - before.generated_launches,
            last.ptx_kernels - first.ptx_kernels);
  EXPECT_EQ(last.uploads, first.uploads);
  const auto touched = static_cast<double>(last.bytes_touched - first.bytes_touched);
  EXPECT_NEAR(static_cast<double>(after.bytes_moved - before.bytes_moved), touched, 0.05 * touched);
  EXPECT_LE(touched, 350.0 * static_cast<double>(agent_ticks));
  for (const auto count : {&Statistics::device_ops, &Statistics::waits, &Statistics::bytes_moved})
    EXPECT_EQ(mock->statistics().*count - mock_before.*count, after.*count - before.*count);
}

// One goes up to the census, and one from there to the end of the tick.
TEST(Generated, ASteadyTickIsTwoLaunchesOfGraphs) {
  for (const char* name : {"bench", "village"}) {
    const InitialState initial = scaled(name, 1500);
    const std::unique_ptr<Engine> engine = engine_for(initial, kCuda);
    initial.begin(*engine);
    tick(*engine, 150);  // Until the population has settled.
    const emulator::Counters before = counters_of();
    tick(*engine, 20);
    const emulator::Counters after = counters_of();
    EXPECT_EQ(after.graph_launches - before.graph_launches, 40) << name;
    EXPECT_EQ(after.graphs_made, before.graphs_made) << name;
  }
}

TEST(Generated, TicksThatSeldomRepeatMakeFewGraphs) {
  // Each kind has a birth or a death on about every other tick, and falls from 300 to about 30.
  std::string text;
  std::string births;
  for (const std::string kind : {"a", "b", "c", "d"}) {
    births += "[[world.rules]]\nwhen = 'random() < 0.3'\ndo = 'spawn(" + kind + ")'\n";
    text +=
        "[kinds." + kind + "]\nstart = 300\nrules = [{ when = 'random() < 0.01', do = 'die()' }]\n";
  }
  const InitialState initial = from_text(text + births);
  const std::unique_ptr<Engine> engine = engine_for(initial, kCuda);
  initial.begin(*engine);
  tick(*engine, 400);  // Graphs that are lost while memory grows are outside the ration.
  const emulator::Counters before = counters_of();
  tick(*engine, 1000);
  const emulator::Counters after = counters_of();
  ASSERT_EQ(after.allocations, before.allocations);
  const uint64_t made = after.graphs_made - before.graphs_made;
  EXPECT_LE(made, 16 + 2000 / 256 + (after.graph_launches - before.graph_launches) / 32);
  EXPECT_EQ(hash_state(initial.model(), engine->state(0)), hash_after(initial, kRef, 1400));
}

TEST(Generated, NoParamSeedOrSizeIsCompiledIn) {
  const auto run = [](const InitialState& initial) {
    const std::unique_ptr<Engine> engine = engine_for(initial, kCuda);
    initial.begin(*engine);
    tick(*engine, 8);
    return counters_of().ptx_modules;
  };
  const uint64_t modules = run(open_initial_state("boids", 1, {{"birds", 100}}));
  EXPECT_EQ(run(open_initial_state("boids", 2, {{"birds", 900}})), modules);
}

}  // namespace
}  // namespace droves::test
