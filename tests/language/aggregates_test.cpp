// Aggregates, the exactness of sums, and metrics.
#include "tests/language/fixture.h"

namespace droves::language {
namespace {

DROVES_LANGUAGE_SUITE(Aggregates);

/// Eight agents, with masses 2, 4, 4, 4, 5, 5, 7 and 9: their mean is 5 and their deviation 2.
constexpr const char* kEight = R"toml(
  [kinds.dot]
  start = 8
  vars.mass = "2 + 2 * (index > 0) + (index > 3) + 2 * (index > 5) + 2 * (index > 6)"
  [metrics]
)toml";

std::optional<double> over_eight(const BackEnd& back_end, const std::string& expression) {
  return Trial(back_end, kEight + ("it = '" + expression + "'"), {}, 1).tick().metric("it");
}

TEST_P(Aggregates, ReduceAllOfAKind) {
  EXPECT_EQ(over_eight(GetParam(), "count(dot)"), 8);
  EXPECT_EQ(over_eight(GetParam(), "sum(dot, mass)"), 40);
  EXPECT_EQ(over_eight(GetParam(), "mean(dot, mass)"), 5);
  EXPECT_EQ(over_eight(GetParam(), "sd(dot, mass)"), 2);
  EXPECT_EQ(over_eight(GetParam(), "lowest(dot, mass)"), 2);
  EXPECT_EQ(over_eight(GetParam(), "highest(dot, mass)"), 9);
  EXPECT_EQ(over_eight(GetParam(), "lowest(dot, -mass)"), -9);
  EXPECT_EQ(over_eight(GetParam(), "highest(dot, -mass)"), -2);
}

TEST_P(Aggregates, ReduceOnlyThoseThatPassACondition) {
  EXPECT_EQ(over_eight(GetParam(), "count(dot, mass > 5)"), 2);
  EXPECT_EQ(over_eight(GetParam(), "sum(dot, mass, mass > 5)"), 16);
  EXPECT_EQ(over_eight(GetParam(), "mean(dot, mass, mass > 5)"), 8);
  EXPECT_EQ(over_eight(GetParam(), "sd(dot, mass, mass > 5)"), 1);
  EXPECT_EQ(over_eight(GetParam(), "lowest(dot, mass, mass > 5)"), 7);
  EXPECT_EQ(over_eight(GetParam(), "highest(dot, mass, mass < 5)"), 4);
}

TEST_P(Aggregates, MayHoldOtherAggregates) {
  EXPECT_EQ(over_eight(GetParam(), "count(dot, mass > mean(dot, mass))"), 2);
}

TEST_P(Aggregates, OfNobodyAreZeroOrLeaveAMetricEmpty) {
  EXPECT_EQ(over_eight(GetParam(), "count(dot, mass > 9)"), 0);
  EXPECT_EQ(over_eight(GetParam(), "sum(dot, mass, mass > 9)"), 0);
  for (const std::string reducer : {"mean", "sd", "lowest", "highest"}) {
    const std::string of_nobody = reducer + "(dot, mass, mass > 9)";
    EXPECT_EQ(over_eight(GetParam(), of_nobody), std::nullopt) << reducer;
    EXPECT_EQ(over_eight(GetParam(), of_nobody + " + 1"), std::nullopt) << reducer;
  }
}

TEST_P(Aggregates, LoseNoSmallTermAmongHugeOnes) {
  EXPECT_EQ(over_eight(GetParam(), "sum(dot, if(id == 0, 1e18, if(id == 7, -1e18, 0.25)))"), 1.5);
}

TEST_P(Aggregates, NeitherCapNorRoundATerm) {
  EXPECT_EQ(over_eight(GetParam(), "sum(dot, -2 ^ 100)"), -8 * 0x1p100);
  EXPECT_EQ(over_eight(GetParam(), "sum(dot, 0.75 * 2 ^ -32)"), 6 * 0x1p-32);
}

TEST_P(Aggregates, KeepASmallDeviationAroundALargeMean) {
  EXPECT_EQ(over_eight(GetParam(), "sd(dot, 1e7 + mass)"), 2);
}

TEST_P(Aggregates, KeepTheirDigitsWhenAnExpressionReadsThem) {
  const std::string odd_total = "sum(dot, if(id == 0, 16777210, 1))";
  EXPECT_EQ(over_eight(GetParam(), odd_total), 16'777'217);
  EXPECT_EQ(over_eight(GetParam(), odd_total + " - 16777216"), 1);
}

TEST_P(Aggregates, AWorldVarKeepsItsDigitsWhenAnExpressionReadsIt) {
  auto run = start(R"toml(
    world = { vars.tally = 16777216, rules = [{ do = "tally += 1" }] }
    metrics = { plain = "world.tally", read = "world.tally - 16777216" }
    [kinds.dot]
  )toml");
  EXPECT_EQ(run.tick().metric("plain"), 16'777'217);
  EXPECT_EQ(run.metric("read"), 1);
  EXPECT_EQ(run.tick(2).metric("plain"), 16'777'219);
}

TEST_P(Aggregates, InAWorldRuleLeaveOutThoseKilledEarlierInTheTick) {
  auto run = start(R"toml(
    world = { vars.living = 0, rules = [{ do = "living = count(dot)" }] }
    [kinds.dot]
    start = 5
    actions.expire = { when = "id < 2", do = "die()" }
    rules = [{ when = "id == 2", do = "die()" }]
  )toml");
  EXPECT_EQ(run.tick().world_var("living"), 3);
  EXPECT_EQ(run.tick().world_var("living"), 2);
}

TEST_P(Aggregates, SeeAWorldVarThatAnEarlierStatementSet) {
  auto run = start(R"toml(
    kinds.dot.start = 5
    [world]
    vars = { bar = 0, before = 0, after = 0 }
    [[world.rules]]
    do = ["before = count(dot, id >= world.bar)", "bar = 3", "after = count(dot, id >= world.bar)"]
  )toml");
  EXPECT_EQ(run.tick().world_var("before"), 5);
  EXPECT_EQ(run.world_var("after"), 2);
}

TEST_P(Aggregates, AreNotAllowedInAnAgentsRule) {
  const std::string dot = "[kinds.dot]\nvars.v = 0\n";
  EXPECT_NO_THROW(start(dot + "rules = [{ do = 'v = 1' }]"));
  EXPECT_THROW(start(dot + "rules = [{ do = 'v = count(dot)' }]"), InputError);
}

TEST_P(Aggregates, AMetricSeesTheDayAfterItsDuskAndCountsWhatIsComplete) {
  auto run = start(R"toml(
    world.day = 3
    metrics = { days = "day", ticks = "tick", dots = "count(dot)" }
    kinds.dot = { start = 2, rules = [{ on = "dusk", do = "breed()" }] }
  )toml");
  run.tick(3);
  EXPECT_EQ(run.metric("ticks"), 3);
  EXPECT_EQ(run.metric("days"), 1);
  EXPECT_EQ(run.metric("dots"), 4);
}

}  // namespace
}  // namespace droves::language
