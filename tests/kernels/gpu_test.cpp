// What the GPU pipeline must get right before it meets a card, and the mock card's own checks.
#include <gmock/gmock.h>

#include "kernels/cuda/mock_card.h"
#include "tests/kernels/agreement.h"

namespace droves::test {
namespace {

using kernels::Launch;
using kernels::on_host::Card;

TEST(GpuPipeline, SizesAroundAWarpAndABlock) {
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

TEST(GpuPipeline, ProgramsWithMoreValuesThanSharedMemoryHolds) {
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
  EXPECT_EQ(Launch(200, 96).threads, 128);
  EXPECT_EQ(Launch(200, 120).threads, 64);
  EXPECT_EQ(Launch(200, 250).threads, 32);
  EXPECT_EQ(Launch(200, 384).spill_words, 0);
  EXPECT_EQ(Launch(200, 500).spill_words, 500 * 256);
}

TEST(GpuPipeline, ASteadyTickAllocatesNothingAndSeldomWaits) {
  const Origin origin = open_origin("bench", 1, {{"n", 2000}});
  const std::unique_ptr<Engine> engine = engine_for(origin, kCudaOnHost);
  origin.begin(*engine);
  tick(*engine, 60);
  const Statistics before = engine->statistics();
  constexpr uint64_t kTicks = 20;
  tick(*engine, kTicks);
  const Statistics after = engine->statistics();
  EXPECT_EQ(after.allocations, before.allocations);
  // The status; then for each of two kinds, the births asked for and the rows left after the sort.
  EXPECT_EQ(after.waits - before.waits, kTicks * 5);
  EXPECT_LE(after.launches - before.launches, kTicks * 80);
}

template <class Body>
struct Work {
  Body body;
  const void* table;

  void operator()(uint32_t item, kernels::Registers registers) const { body(item, registers); }
  template <class Visit>
  void each_table(Visit visit) const {
    visit(table);
  }
};
template <class Body>
Work(Body, const void*) -> Work<Body>;

TEST(MockCard, RunsEveryThreadOnceOutOfOrderWithPoisonedRegisters) {
  Card card;
  std::vector<uint32_t> order;
  std::vector<uint32_t> found;
  card.launch(Launch(300, 1), Work{[&](uint32_t item, kernels::Registers registers) {
                                     order.push_back(item);
                                     found.push_back(std::exchange(registers[0], item));
                                   },
                                   card.allocate(4)});
  EXPECT_THAT(found, testing::Each(0xcdcdcdcdU));
  EXPECT_FALSE(std::is_sorted(order.begin(), order.end()));
  std::sort(order.begin(), order.end());
  ASSERT_EQ(order.size(), 300);
  for (uint32_t i = 0; i < 300; ++i) EXPECT_EQ(order[i], i);
}

TEST(MockCard, PoisonsFreshMemoryAndRefusesWhatIsNotItsOwn) {
  Card card;
  auto* memory = static_cast<uint32_t*>(card.allocate(8));
  std::array<uint32_t, 2> words = {};
  card.download(std::array{kernels::Download{memory, words}});
  EXPECT_THAT(words, testing::Each(0xcdcdcdcdU));
  EXPECT_THROW(card.fill(memory, 0, 12), std::logic_error);
  EXPECT_THROW(card.upload(memory, words.data(), 4), std::logic_error);
  EXPECT_THROW(card.launch(Launch(1, 0), Work{[](uint32_t, kernels::Registers) {}, words.data()}),
               std::logic_error);
}

TEST(MockCardDeathTest, TheHostCannotReadItsMemory) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  Card card;
  const volatile uint32_t* memory = static_cast<uint32_t*>(card.allocate(4));
  EXPECT_DEATH(static_cast<void>(*memory), "");
}

}  // namespace
}  // namespace droves::test
