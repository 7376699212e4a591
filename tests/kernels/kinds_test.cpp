// Many kinds of object, each too rare for most observers to see one.
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include "cmake/highway_dispatch.h"
#include "kernels/lower/lowered_model.h"
#include "tests/kernels/agreement.h"

namespace droves::test {
namespace {

// Guests and wares stand on a lattice, so many are equally near, or just at the end of a range.
// Some wares walk, and one kind is heaped on one spot.
constexpr std::string_view kMarket = R"toml(
params = {{ wide = 160, high = 160, guests = 1500, huddle = 0 }}
world = {{ size = ["wide", "high"], edges = "{edges}" }}
[traits.ware]
start = 12
place = [
  "if(index < 3 * huddle, round(8 * random()), wide * round(40 * random()) / 40)",
  "if(index < 3 * huddle, high - round(8 * random()), high * round(40 * random()) / 40)",
]
vars = {{ price = "floor(3 * random())", stock = 5 }}
seats = 2
[kinds.heap]
is = "ware"
start = 40
place = [2, "high - 1"]
[kinds.cart]
is = "ware"
vars.axles = 2
actions.roll.move = "wander"
[kinds.rarity]
is = "ware"
start = 0
[kinds.guest]
start = "guests"
place = [
  "if(random() < huddle, 8 * random(), wide * round(160 * random()) / 160)",
  "if(random() < huddle, high - 8 * random(), high * round(160 * random()) / 160)",
]
speed = "id % 3"
vars = {{ want = "random()", sight = "index % 6", seen = 0, crier = "random() < 0.02" }}
brain.needs.want = "want"
rules = [{{ do = ["want += 0.1", """seen += next.distance + next.price + dear.distance + dear.stock +
  cheap.count + cheap.sum(other.price) + cheap.distance + call.distance + match.y + cart.distance"""] }}]
[kinds.guest.senses]
next = {{ of = "ware", within = 5 }}
dear = {{ of = "ware", within = "sight", best = "other.price" }}
cheap = {{ of = "ware", within = 4, when = "index % 4", where = "other.price <= 2 * want" }}
match = {{ of = "ware", within = 5, where = "other.price == index % 3" }}
call = {{ of = "guest", within = 4, where = "other.crier" }}
cart = {{ of = "cart", within = "if(index == 7, 100, 3)" }}
[kinds.guest.actions]
roam = {{ move = "wander", weight = 0.1 }}
browse = {{ target = "next", lasts = 3, weight = "0.2 * target.price", do = "target.stock -= 1" }}
queue = {{ target = "dear", seat = "arrival", lasts = 2, weight = "0.4 * random()" }}
shun = {{ target = "match", move = "away", weight = "0.3 * random()" }}
steal = {{ target = "cheap", weight = "0.25 * random()", do = "kill(target)" }}
)toml";

constexpr std::string_view kStall = R"toml(
[kinds.stall{number}]
is = "ware"
adverts.buy = {{ for = "guest", within = 5, relief.want = {relief}, {more} }}
)toml";

InitialState market(std::string_view edges, int stalls, const Overrides& params = {}) {
  constexpr std::array kMore = {"lasts = 1", "lasts = 2", "seat = 'decision', lasts = 2",
                                "move = 'stay'"};
  std::string text = fmt::format(kMarket, fmt::arg("edges", edges));
  for (int i = 0; i < stalls; ++i) {
    text += fmt::format(kStall, fmt::arg("number", i), fmt::arg("more", kMore[i % kMore.size()]),
                        fmt::arg("relief", i % 3 == 0 ? "'0.3 * target.price'" : "0.5"));
  }
  return from_text(text, params);
}

TEST(ManyKinds, GiveTheSameBitsInWorldsOfEveryShape) {
  const std::vector<Overrides> shapes = {{},
                                         {{"huddle", 0.7F}},
                                         {{"wide", 8000}, {"high", 9}},
                                         {{"wide", 9}, {"high", 8000}},
                                         {{"wide", 1e7F}, {"high", 1e7F}, {"huddle", 1}}};
  for (const std::string_view edges : {"wall", "wrap"}) {
    for (size_t i = 0; i < shapes.size(); ++i) {
      SCOPED_TRACE(fmt::format("{}, shape {}", edges, i));
      const Comparison comparison = expect_same_everywhere(market(edges, 7, shapes[i]), 4);
      EXPECT_GT(comparison.results.front().coverage.rival_finds, 0);
    }
  }
}

TEST(ManyKinds, GiveTheSameBitsWithEveryInstructionSet) {
  const InitialState initial = market("wrap", 7);
  const uint64_t expected = hash_after(initial, kRef, 4);
  for (int64_t sets = hwy::SupportedTargets(); sets != 0; sets &= sets - 1) {
    hwy::SetSupportedTargetsForTest(sets);
    EXPECT_EQ(hash_after(initial, {Backend::Cpu, 3}, 4), expected)
        << kernels::cpu_instruction_set();
  }
  hwy::SetSupportedTargetsForTest(0);
}

#ifdef DROVES_FINDS_SIMD_TARGETS
TEST(InstructionSets, AreFoundAsHighwayFindsThem) {
  EXPECT_EQ(supported_simd_targets(), hwy::SupportedTargets() & (HWY_SSE4 | HWY_AVX2 | HWY_AVX3));
}
#endif

// Work is counted here, where a benchmark would time it.
TEST(ManyKinds, CostAnObserverNoColumnsAndNoReadsWhenTheyShareATrait) {
  const auto costs = [](int kinds) {
    std::string text = R"toml(
      world.size = [100, 100]
      traits.ware.vars.price = 1
      kinds.guest.senses.next = { of = "ware", within = 10 }
      kinds.guest.actions.visit = { target = "next", weight = "target.price + next.price" }
    )toml";
    for (int i = 0; i < kinds; ++i) text += fmt::format("kinds.ware{}.is = 'ware'\n", i);
    const InitialState initial = from_text(text);
    const kernels::LoweredModel lowered(initial.model(), {});
    std::vector<size_t> counts = {static_cast<size_t>(std::ranges::count(
        lowered.layout.columns, lowered.layout.kinds[0].agents, &kernels::Column::table))};
    for (const kernels::Stage* stage : {&lowered.decide, &lowered.move, &lowered.act}) {
      for (const kernels::Step& step : stage->steps) {
        if (const auto* run = std::get_if<kernels::Run>(&step))
          counts.push_back(run->program.instructions.size());
      }
    }
    return counts;
  };
  EXPECT_EQ(costs(100), costs(3));
}

}  // namespace
}  // namespace droves::test
