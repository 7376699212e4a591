// What the GPU back ends must get right before they meet a card, and the mock executor's checks.
#include <gmock/gmock.h>

#include "host/sim/simulation.h"
#include "host/verify/benchmark.h"
#include "kernels/cuda/mock_executor.h"
#include "tests/kernels/agreement.h"
#include "tests/kernels/scaled.h"
#include "tests/scenario/make_setup.h"

namespace droves::test {
namespace {

using kernels::gpu::MockExecutor;
using kernels::gpu::ThreadLayout;

Measurement steady_ticks(const InitialState& initial, uint64_t warmup) {
  return measure(initial, *engine_for(initial, kCudaOnHost), warmup, 4);
}

TEST(GpuBackEnd, SizesAroundAWarpAndABlock) {
  constexpr std::string_view kText = R"toml(
    params = { n = 1 }
    [kinds.dot]
    start = "n"
    vars = { seen = 0 }
    senses.next = { of = "dot", within = 20 }
    actions.chase = { target = "next", do = ["kill(target)", "breed()"] }
    rules = [{ do = "seen += next.count" }]
    [metrics]
    spread = "sd(dot, x)"
  )toml";
  for (const float n : {0.0F, 1.0F, 32.0F, 33.0F, 128.0F, 129.0F, 257.0F}) {
    SCOPED_TRACE(n);
    expect_same_everywhere(from_text(kText, {{"n", n}}), 10);
  }
}

TEST(GpuBackEnd, ProgramsWithMoreValuesThanSharedMemoryHolds) {
  // Each var's new value is held until the program ends.
  for (const int vars : {120, 250, 500}) {
    std::string text = "[kinds.dot]\nstart = 200\n[kinds.dot.vars]\n";
    std::string rule = "[[kinds.dot.rules]]\ndo = [";
    for (int i = 0; i < vars; ++i) {
      text += "v" + std::to_string(i) + " = \"random()\"\n";
      rule += "\"v" + std::to_string(i) + " += v" + std::to_string((i + 1) % vars) + "\", ";
    }
    expect_same(from_text(text + rule + "]"), {kRef, kCpu, kCudaOnHost}, 2);
  }
  EXPECT_EQ(ThreadLayout(200, 96).threads, 128);
  EXPECT_EQ(ThreadLayout(200, 120).threads, 64);
  EXPECT_EQ(ThreadLayout(200, 250).threads, 32);
  EXPECT_EQ(ThreadLayout(200, 384).spill_words, 0);
  EXPECT_EQ(ThreadLayout(200, 500).spill_words, 500 * 256);
}

TEST(GpuBackEnd, ASteadyTickOfBenchIsFewLaunchesAndOneWait) {
  // By then there is as much food as there will be.
  const Measurement measured = steady_ticks(open_initial_state("bench", 1, {{"n", 4000}}), 200);
  const DeviceWork work = measured.device.value();
  EXPECT_LE(work.operations, 25 * measured.ticks);
  EXPECT_EQ(work.waits, measured.ticks);
  EXPECT_EQ(work.uploads, 0);
  EXPECT_LE(work.bytes_moved, 350 * measured.agent_ticks);
}

TEST(GpuBackEnd, ASteadyTickOfVillageWaitsOnceForAllItsLotteries) {
  const Measurement measured = steady_ticks(scaled("village", 7000), 6);
  EXPECT_LE(measured.device.value().operations, 70 * measured.ticks);
  EXPECT_EQ(measured.device.value().waits, measured.ticks);
}

TEST(GpuBackEnd, ASimulationsOwnChecksAddNoWaitAndNoAllocation) {
  Simulation simulation(open_initial_state("bench", 1, {{"n", 2000}}), {Backend::CudaOnHost});
  // Until the food has built up, its table grows.
  for (int i = 0; i < 200; ++i) simulation.step();
  const Statistics before = simulation.engine().statistics();
  for (int i = 0; i < 20; ++i) simulation.step();
  const Statistics after = simulation.engine().statistics();
  EXPECT_EQ(after.allocations, before.allocations);
  EXPECT_EQ(after.waits - before.waits, 20);
}

TEST(GpuBackEnd, AWarningFromTheEndOfTheLastTickIsNotLost) {
  const InitialState initial = from_text(R"toml(
    world.rules = [{ when = "tick == 2", do = "spawn(dot)" }]
    kinds.dot.vars = { bad = "1 / x / 0" }
  )toml");
  Simulation simulation(initial, {Backend::CudaOnHost});
  for (int i = 0; i < 3; ++i) simulation.step();
  const std::vector<Diagnostic> warnings = simulation.take_warnings();
  ASSERT_EQ(warnings.size(), 1);
  EXPECT_THAT(warnings[0].message, testing::HasSubstr("first on tick 2"));
}

TEST(GpuBackEnd, TheMetricsOfABatchComeBackInOneRead) {
  const InitialState initial = from_text(R"toml(
    params = { gain = 0 }
    kinds.dot = { start = 3, vars = { worth = "gain * (index + 1)" } }
    metrics = { all = "sum(dot, worth)", share = "1 / gain" }
  )toml");
  std::vector<droves::Setup> setups;
  std::vector<uint32_t> asked;
  for (uint32_t world = 0; world < 1000; ++world) {
    setups.push_back(make_setup(initial.model(), world, {{"gain", static_cast<float>(world % 5)}}));
    if (world != 5) asked.push_back(world);
  }
  for (const EngineSpec entry : and_gpu({kCpu, kCudaOnHost})) {
    const std::unique_ptr<Engine> engine = engine_for(initial, entry);
    engine->start(setups);
    engine->tick();
    const uint64_t waits = engine->statistics().waits;
    const std::vector<Metrics> all = engine->metrics_of(asked);
    for (size_t i = 0; i < asked.size(); ++i) EXPECT_EQ(all[i][0], 6 * (asked[i] % 5));
    // A division by 0 warns only in a world whose metrics were taken.
    for (uint32_t world = 0; world < 1000; ++world)
      EXPECT_EQ(engine->warnings(world).size(), world % 5 == 0 && world != 5 ? 1 : 0) << world;
    EXPECT_LE(engine->statistics().waits - waits, 2);
  }
}

// Lists that take several tiles, merges and stretches, with ties and a limit that rations.
TEST(GpuBackEnd, LongQueuesOfBirthsAndBids) {
  constexpr std::string_view kText = R"toml(
    params = { n = 1 }
    world.vars = { stock = { start = "n / 3", min = 0 } }
    [kinds.dot]
    start = "n"
    limit = "2 * n"
    vars = { got = 0 }
    rules = [{ claim = "world.stock -= 1", do = "got += 1" },
             { when = "tick == 0", do = "breed(1 + id % 2)" }]
  )toml";
  for (const float n : {2049.0F, 9000.0F, 140'000.0F}) {
    SCOPED_TRACE(n);
    EXPECT_EQ(expect_same(from_text(kText, {{"n", n}}), {kCpu, kCudaOnHost}, 1).agents, 2 * n);
  }
}

TEST(MockExecutor, RunsEveryThreadOnceOutOfOrderWithPoisonedRegisters) {
  std::vector<uint32_t> order;
  std::vector<uint32_t> found;
  const ThreadLayout layout(300, 1);
  MockExecutor().run_blocks(
      {layout.blocks, layout.threads, layout.shared_words * 4}, [&](const auto& block) {
        layout.each_item(block, [&](uint32_t item, kernels::gpu::Registers registers) {
          order.push_back(item);
          found.push_back(std::exchange(registers[0], item));
        });
      });
  EXPECT_THAT(found, testing::Each(0xcdcdcdcdU));
  EXPECT_FALSE(std::is_sorted(order.begin(), order.end()));
  std::sort(order.begin(), order.end());
  ASSERT_EQ(order.size(), 300);
  for (uint32_t i = 0; i < 300; ++i) EXPECT_EQ(order[i], i);
}

TEST(MockExecutor, PoisonsFreshMemoryAndRefusesWhatIsNotItsOwn) {
  MockExecutor executor;
  auto* memory = static_cast<uint32_t*>(executor.allocate(8));
  std::array<uint32_t, 2> words = {};
  executor.download(std::array{kernels::Download{memory, words}});
  EXPECT_THAT(words, testing::Each(0xcdcdcdcdU));
  EXPECT_THROW(executor.fill(memory, 0, 12), std::logic_error);
  EXPECT_THROW(executor.copy(memory, words.data(), 4), std::logic_error);
}

}  // namespace
}  // namespace droves::test
