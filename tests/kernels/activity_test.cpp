// The activity counters behind `--activity`.
#include <gmock/gmock.h>

#include "tests/kernels/agreement.h"

namespace droves::test {
namespace {

std::unique_ptr<Engine> counting(const InitialState& initial, EngineSpec entry,
                                 ActivityOptions activity_counts, uint32_t ticks) {
  std::unique_ptr<Engine> engine = make_engine(entry.backend, initial.scenario.model,
                                               {entry.threads, kAnyMemory, 0, activity_counts});
  initial.begin(*engine);
  tick(*engine, ticks);
  return engine;
}

TEST(ActivityCounts, AreTheSameOnEveryBackEndAndChangeNoResult) {
  std::array<uint64_t, kActionCounterCount> seen = {};
  for (uint64_t seed = 1; seed <= 40; ++seed) {
    SCOPED_TRACE("droves selftest --show --seed " + std::to_string(seed));
    const InitialState initial = random_initial_state(seed);
    const Model& model = initial.model();
    const ActivityOptions activity_counts =
        seed % 4 == 0 ? ActivityOptions{0, 1} : ActivityOptions{};
    const auto reference = counting(initial, kRef, activity_counts, 45);
    for (const EngineSpec entry : and_gpu({{Backend::Cpu, 2}, kCudaOnHost})) {
      const auto engine = counting(initial, entry, activity_counts, 45);
      EXPECT_EQ(engine->activity_counts(0), reference->activity_counts(0)) << entry.name();
      EXPECT_EQ(engine->agent(0, 0, 1).columns, reference->agent(0, 0, 1).columns);
      EXPECT_EQ(engine->vars(0), reference->vars(0));
    }
    EXPECT_EQ(hash_state(model, reference->state(0)), hash_after(initial, kCpu, 45));
    const std::vector<uint64_t> counts = reference->activity_counts(0);
    const ActivityIndex index(model);
    for (KindId kind = 0; kind < model.kinds.size(); ++kind) {
      for (uint32_t i = 0; i < model.kinds[kind].actions.size() * kActionCounterCount; ++i) {
        seen[i % kActionCounterCount] += counts[index.counter(
            kind, i / kActionCounterCount, static_cast<ActionCounter>(i % kActionCounterCount))];
      }
    }
  }
  EXPECT_THAT(seen, testing::Each(testing::Gt(0)));
}

}  // namespace
}  // namespace droves::test
