// Set-ups that simulators of this sort are known to get wrong.
#include <cmath>

#include "tests/language/fixture.h"

namespace droves::language {
namespace {

DROVES_LANGUAGE_SUITE(Pitfalls);

TEST_P(Pitfalls, ARangeWiderThanTheTorusCountsEachOtherAgentOnce) {
  auto run = start(R"toml(
    world = { size = [10, 10], edges = "wrap" }
    [kinds.dot]
    start = 20
    vars.seen = 0
    senses.near = { of = "dot", within = 50 }
    rules = [{ do = "seen = near.count" }]
  )toml");
  EXPECT_EQ(run.tick().all("dot", "seen"), Values(20, 19));
}

TEST_P(Pitfalls, SensesCrossTheSeamOfATorusThatTheRangeDoesNotDivide) {
  auto run = start(R"toml(
    world = { size = [105, 105], edges = "wrap" }
    [kinds.dot]
    start = 2
    place = ["1 + 96 * index", 50]
    vars.gap = 0
    senses.near = { of = "dot", within = 10 }
    rules = [{ when = "near", do = "gap = near.distance" }]
  )toml");
  EXPECT_THAT(run.tick().all("dot", "gap"), ElementsAre(9, 9));
}

constexpr const char* kSurvey = R"toml(
  [kinds.dot.vars]
  seen = 0
  nearest = -1
  [[kinds.dot.rules]]
  when = "near"
  do = ["seen = near.count", "nearest = near.id"]
)toml";

struct Field {
  float width;
  float height;
  bool wraps;
  float within;
};

float gap(float a, float b, float side, bool wraps) {
  return wraps ? std::min(std::abs(a - b), side - std::abs(a - b)) : a - b;
}

void expect_same_as_all_pairs(Trial& run, const Field& field) {
  const Values x = run.all("dot", "x");
  const Values y = run.all("dot", "y");
  Values seen(x.size(), 0);
  Values nearest(x.size(), -1);
  for (size_t self = 0; self < x.size(); ++self) {
    float least = INFINITY;
    for (size_t other = 0; other < x.size(); ++other) {
      const float dx = gap(x[self], x[other], field.width, field.wraps);
      const float dy = gap(y[self], y[other], field.height, field.wraps);
      const float squared = dx * dx + dy * dy;
      if (other == self || squared > field.within * field.within) continue;
      ++seen[self];
      if (squared < least) nearest[self] = static_cast<float>(other);
      least = std::min(least, squared);
    }
  }
  ASSERT_GT(mean_of(seen), 1);
  EXPECT_EQ(run.all("dot", "seen"), seen);
  EXPECT_EQ(run.all("dot", "nearest"), nearest);
}

TEST_P(Pitfalls, ATinyRangeInATinyWorldFindsWhatAllPairsDo) {
  for (const bool wraps : {false, true}) {
    const std::string edges = wraps ? "world.edges = 'wrap'" : "";
    auto run = start(edges + R"toml(
      world.size = [1, 1]
      [kinds.dot]
      start = 500
      senses.near = { of = "dot", within = 0.05 }
    )toml" + kSurvey);
    expect_same_as_all_pairs(run.tick(), {1, 1, wraps, 0.05F});
  }
}

TEST_P(Pitfalls, AgentsOnTheSeamsOfATorusFindWhatAllPairsDo) {
  // A lattice with both edges of each side, so the seams hold two at each point and the corner
  // four.
  const std::string lattice = R"toml(
    params.range = 1
    world = { size = [12, 10], edges = "wrap" }
    [kinds.dot]
    start = "13 * 11"
    place = ["index % 13", "floor(index / 13)"]
    senses.near = { of = "dot", within = "range" }
  )toml";
  for (const float range : {1.0F, 2.5F, 5.0F, 6.0F}) {
    SCOPED_TRACE(range);
    auto run = start(lattice + kSurvey, {{"range", range}});
    expect_same_as_all_pairs(run.tick(), {12, 10, true, range});
  }
}

TEST_P(Pitfalls, AgentsOnOnePointFleeEachOtherAndSpread) {
  auto run = start(R"toml(
    [kinds.dot]
    start = 100
    place = [50, 50]
    vars.seen = 0
    derived.out = "hypot(x - 50, y - 50)"
    senses.near = { of = "dot", within = 5 }
    actions.flee = { target = "near", move = "away", do = "seen = near.count" }
  )toml");
  run.tick();
  EXPECT_EQ(run.all("dot", "seen"), Values(100, 99));
  EXPECT_THAT(run.all("dot", "out"), Each(FloatNear(1, 1e-5F)));
  EXPECT_EQ(distinct(run.all("dot", "x")), 100U);
  EXPECT_GT(mean_of(run.tick(20).all("dot", "out")), 3);
}

TEST_P(Pitfalls, AKindThatDiedOutIsResumedAndSpawnedAgain) {
  auto run = start(R"toml(
    world.rules = [{ when = "tick == 3", do = "spawn(dot, 2)" }]
    metrics.mean_x = "mean(dot, x)"
    [kinds.dot]
    start = 5
    senses.near = { of = "dot", within = 5 }
    actions.roam.move = "wander"
    rules = [{ when = "tick == 0", do = "die()" }]
  )toml");
  run.tick(2).save_and_resume();
  EXPECT_THAT(run.all("dot", "x"), IsEmpty());
  EXPECT_EQ(run.metric("mean_x"), std::nullopt);
  EXPECT_THAT(run.tick(3).all("dot", "id"), ElementsAre(5, 6));
  EXPECT_THAT(run.warnings(), IsEmpty());
}

TEST_P(Pitfalls, ANewMetricOrRuleWithADrawLeavesEveryAgentAsItWas) {
  const std::string before = R"toml(
    [kinds.dot]
    start = 20
    vars = { aside = 0, wealth = "random()" }
    actions.roam.move = "wander"
  )toml";
  const std::string rules = R"toml(
    [[kinds.dot.rules]]
    do = "wealth += normal()"
    [[kinds.dot.rules]]
    when = "random() < 0.1"
    do = "breed()"
  )toml";
  auto plain = start(before + rules);
  auto extended = start(before + "[[kinds.dot.rules]]\ndo = 'aside = random()'" + rules +
                        "[metrics]\nnoise = 'random() + sum(dot, random())'");
  plain.tick(10);
  for (int tick = 0; tick < 10; ++tick) ASSERT_GT(extended.tick().metric("noise"), 0);
  for (const char* value : {"id", "x", "y", "heading", "wealth"}) {
    EXPECT_EQ(extended.all("dot", value), plain.all("dot", value)) << value;
  }
}

TEST_P(Pitfalls, ADrawInASpawnIsFreshForEachChild) {
  auto run = start(R"toml(
    world.rules = [{ do = "spawn(dot, 10, x = 40 * random())" }]
    [kinds.dot]
  )toml");
  const Values places = run.tick().all("dot", "x");
  EXPECT_EQ(distinct(places), 10U);
  EXPECT_THAT(places, Each(testing::Lt(40)));
}

TEST_P(Pitfalls, TwoThatSeekEachOtherMeetFromAnyDistance) {
  auto run = start(R"toml(
    [kinds.dot]
    start = 200
    place = ["10 + index % 2 * (0.1 + 0.13 * floor(index / 2))", "floor(index / 2)"]
    vars.met = 0
    senses.mate = { of = "dot", within = 20, where = "floor(other.id / 2) == floor(id / 2)" }
    actions.meet = { target = "mate", do = "met = 1" }
  )toml");
  EXPECT_EQ(run.tick(20).all("dot", "met"), Values(200, 1));
}

TEST_P(Pitfalls, FoodThatAppearsNearerIsEatenFirst) {
  auto run = start(R"toml(
    world.rules = [{ when = "tick == 1", do = "spawn(food, 1, x = 42, y = 50)" }]
    kinds.food = { start = 1, place = [77, 50] }
    [kinds.dot]
    start = 1
    place = [50, 50]
    senses.meal = { of = "food", within = 30 }
    actions.eat = { target = "meal", do = "kill(target)" }
  )toml");
  EXPECT_EQ(run.tick(2).first("dot", "x"), 52);
  EXPECT_THAT(run.tick(10).all("food", "x"), ElementsAre(77));
}

TEST_P(Pitfalls, AWorldVarReachesAChoiceThroughDerivedValuesOnTheNextTick) {
  auto run = start(R"toml(
    world = { vars.rain = 0, rules = [{ when = "tick == 3", do = "rain = 1" }] }
    [kinds.dot]
    start = 1
    derived = { wet = "world.rain", cold = "2 * wet", miserable = "cold > 1" }
    actions.play = { weight = 0.5, lasts = 100 }
    actions.hide.consider = "miserable"
  )toml");
  EXPECT_THAT(run.choices("dot", 5), ElementsAre("play", "play", "play", "play", "hide"));
}

TEST_P(Pitfalls, AnActionRunsOnPastItsWhenUntilItsUntil) {
  auto run = start(R"toml(
    [kinds.dot]
    start = 1
    vars = { hunger = 1, meals = 0 }
    [kinds.dot.actions.eat]
    when = "hunger > 0.7"
    until = "hunger <= 0"
    during = "hunger -= 0.25"
    do = "meals += 1"
  )toml");
  EXPECT_THAT(run.history("dot", "hunger", 5), ElementsAre(0.75, 0.5, 0.25, 0, 0));
  EXPECT_EQ(run.first("dot", "meals"), 1);
}

TEST_P(Pitfalls, ANewLeaderAmongTheTopThreeForcesANewDraw) {
  auto run = start(R"toml(
    [kinds.dot]
    start = 400
    brain.pick = { top = 3 }
    actions.dawdle = { weight = 0.01, lasts = 100 }
    actions.rival = { weight = "tick >= 3", lasts = 100 }
  )toml");
  EXPECT_EQ(how_many(run.tick(3).chosen("dot"), "dawdle"), 400);
  EXPECT_THAT(how_many(run.tick().chosen("dot"), "rival"), AsByChance(0.5, 400));
}

TEST_P(Pitfalls, ThreeConsiderationsOfAHalfAreCompensated) {
  // 0.125 + 0.875 * 2/3 * 0.125 = 0.197917
  auto run = start(R"toml(
    [kinds.dot]
    start = 2
    actions.three.consider = [0.5, 0.5, 0.5]
    actions.yardstick.weight = "if(id == 0, 0.19791, 0.19792)"
  )toml");
  EXPECT_THAT(run.tick().chosen("dot"), ElementsAre("three", "yardstick"));
}

TEST_P(Pitfalls, ATallyDoesNotStallWhereFloatsDo) {
  auto run = start(R"toml(
    world.vars.tally = 16777216
    metrics.total = "world.tally"
    kinds.dot = { start = 10, rules = [{ do = "world.tally += 1" }] }
  )toml");
  EXPECT_EQ(run.tick().metric("total"), 16'777'226);
}

TEST_P(Pitfalls, MutationChancesOfZeroAndOneAreCertain) {
  const std::string text = R"toml(
    params.chance = 0
    [kinds.dot]
    start = 200
    dna = { start = "ACGTACGTACGTACGTACGT", mutation = "chance" }
    rules = [{ do = ["breed()", "die()"] }]
  )toml";
  const std::string parent = "ACGTACGTACGTACGTACGT";
  EXPECT_EQ(start(text).tick().dna("dot"), Names(200, parent));
  const Names children = start(text, {{"chance", 1}}).tick().dna("dot");
  EXPECT_THAT(children, SizeIs(200));
  EXPECT_THAT(children, Each(testing::Pointwise(testing::Ne(), parent)));
}

}  // namespace
}  // namespace droves::language
