// Many worlds in one engine, and ids too large to be their own ranks.
#include "tests/kernels/agreement.h"
#include "tests/scenario/make_setup.h"

namespace droves::test {
namespace {

void expect_same_world(const Model& model, Engine& lone, Engine& batch, uint32_t world) {
  const std::optional<Difference> difference =
      first_difference(model, lone.state(0), batch.state(world));
  EXPECT_EQ(difference ? difference->kind + " " + difference->field : "", "") << "world " << world;
  EXPECT_EQ(batch.metrics(world), lone.metrics(0)) << "world " << world;
  EXPECT_EQ(batch.warnings(world), lone.warnings(0)) << "world " << world;
}

void expect_batch_equals_lone_runs(const InitialState& initial, const std::vector<Setup>& setups,
                                   uint32_t ticks) {
  std::vector<std::unique_ptr<Engine>> lone;
  for (const Setup& setup : setups) {
    lone.push_back(engine_for(initial, kRef));
    lone.back()->start({&setup, 1});
    tick(*lone.back(), ticks);
  }
  for (const EngineSpec entry : and_gpu({{Backend::Cpu, 2}, kCudaOnHost})) {
    SCOPED_TRACE(entry.name());
    const std::unique_ptr<Engine> batch = engine_for(initial, entry);
    batch->start(setups);
    tick(*batch, ticks);
    for (uint32_t world = 0; world < setups.size(); ++world)
      expect_same_world(initial.model(), *lone[world], *batch, world);
  }
}

TEST(Worlds, EachHasItsOwnSeedParamsSizeAndDays) {
  const InitialState initial = open_initial_state("natural_selection");
  std::vector<droves::Setup> setups;
  for (uint64_t i = 0; i < 40; ++i) {
    const auto step = static_cast<float>(i);
    setups.push_back(make_setup(initial.model(), i,
                                {{"side", 8 + step},
                                 {"founders", 1 + step},
                                 {"food_per_day", i % 4 == 0 ? 0 : step},
                                 {"daily_energy", 20 + step}}));
  }
  expect_batch_equals_lone_runs(initial, setups, 150);
}

TEST(Worlds, RandomScenariosInBatches) {
  for (uint64_t seed = 1; seed <= 40; ++seed) {
    SCOPED_TRACE("droves selftest --show --seed " + std::to_string(seed));
    const InitialState initial = random_initial_state(seed);
    std::vector<droves::Setup> setups;
    for (uint64_t world = 0; world < 4; ++world)
      setups.push_back(make_setup(initial.model(), seed + 1000 * world));
    expect_batch_equals_lone_runs(initial, setups, 30);
  }
}

TEST(Worlds, StatesOfDifferentAgesLoadAsOneBatch) {
  for (uint64_t seed = 41; seed <= 60; ++seed) {
    SCOPED_TRACE("droves selftest --show --seed " + std::to_string(seed));
    const InitialState initial = random_initial_state(seed);
    const std::unique_ptr<Engine> lone = engine_for(initial, kRef);
    initial.begin(*lone);
    std::vector<WorldState> states;
    for (int i = 0; i < 3; ++i) {
      tick(*lone, 7);
      states.push_back(lone->state(0));
    }
    const std::unique_ptr<Engine> batch = engine_for(initial, kCpu);
    batch->load(states);
    tick(*batch, 10);
    for (uint32_t world = 0; world < states.size(); ++world) {
      lone->load({&states[world], 1});
      tick(*lone, 10);
      expect_same_world(initial.model(), *lone, *batch, world);
    }
  }
}

TEST(LongIds, CountOnPastEveryWidth) {
  // Ranks part from ids at 2^30; an id needs its second word at 2^32.
  for (const uint64_t next_id :
       {(uint64_t{1} << 30U) - 5, (uint64_t{1} << 32U) - 5, uint64_t{1} << 60U}) {
    uint64_t passed = 0;
    for (uint64_t seed = 1; seed <= 12; ++seed) {
      SCOPED_TRACE("from " + std::to_string(next_id) + ", random scenario " + std::to_string(seed));
      InitialState initial = random_initial_state(seed);
      const std::unique_ptr<Engine> engine = engine_for(initial, kRef);
      initial.begin(*engine);
      tick(*engine, 3);
      initial.saved = engine->state(0);
      for (KindId kind = 0; kind < initial.model().kinds.size(); ++kind) {
        // A snapshot in which a grid has any other is refused.
        if (!initial.model().kinds[kind].grid) initial.saved->kinds[kind].next_id = next_id;
      }
      const Comparison comparison = expect_same(initial, {kRef, kCpu, kCudaOnHost}, 30);
      passed +=
          comparison.results.front().coverage.births > 5 * initial.model().kinds.size() ? 1 : 0;
    }
    EXPECT_GE(passed, 4);
  }
}

}  // namespace
}  // namespace droves::test
