// The books that an engine keeps when it is asked to.
#include <gmock/gmock.h>

#include "tests/kernels/agreement.h"

namespace droves::test {
namespace {

std::unique_ptr<Engine> bookkeeper(const Origin& origin, Entry entry, Bookkeeping books,
                                   uint32_t ticks) {
  std::unique_ptr<Engine> engine =
      make_engine(entry.backend, origin.scenario.model, {entry.threads, kAnyMemory, 0, books});
  origin.begin(*engine);
  tick(*engine, ticks);
  return engine;
}

TEST(Books, AreTheSameOnEveryBackEndAndChangeNoResult) {
  std::array<uint64_t, kDeedCount> seen = {};
  for (uint64_t seed = 1; seed <= 40; ++seed) {
    SCOPED_TRACE("droves selftest --show --seed " + std::to_string(seed));
    const Origin origin = random_origin(seed);
    const Model& model = origin.model();
    const Bookkeeping books = seed % 4 == 0 ? Bookkeeping{0, 1} : Bookkeeping{};
    const auto reference = bookkeeper(origin, kRef, books, 45);
    for (const Entry entry : and_gpu({{Backend::Cpu, 2}, kCudaOnHost})) {
      const auto engine = bookkeeper(origin, entry, books, 45);
      EXPECT_EQ(engine->books(0), reference->books(0)) << entry.name();
      EXPECT_EQ(engine->agent(0, 0, 1).columns, reference->agent(0, 0, 1).columns);
      EXPECT_EQ(engine->vars(0), reference->vars(0));
    }
    EXPECT_EQ(hash_state(model, reference->state(0)), hash_after(origin, kCpu, 45));
    const std::vector<uint64_t> counts = reference->books(0);
    const BookIndex index(model);
    for (KindId kind = 0; kind < model.kinds.size(); ++kind) {
      for (uint32_t i = 0; i < model.kinds[kind].actions.size() * kDeedCount; ++i) {
        seen[i % kDeedCount] +=
            counts[index.deed(kind, i / kDeedCount, static_cast<Deed>(i % kDeedCount))];
      }
    }
  }
  EXPECT_THAT(seen, testing::Each(testing::Gt(0)));
}

}  // namespace
}  // namespace droves::test
