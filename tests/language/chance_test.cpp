// What a draw depends on, and what it does not.
#include "tests/language/fixture.h"

namespace droves::language {
namespace {

DROVES_LANGUAGE_SUITE(Chance);

/// A thousand agents that store this in `v` on every tick of a three-tick day.
std::string storing(const std::string& expression) {
  return "world.day = 3\n[kinds.dot]\nstart = 1000\nvars.v = 0\nrules = [{ do = 'v = " +
         expression + "' }]\n";
}

double how_many_same(const Values& first, const Values& second) {
  double same = 0;
  for (size_t i = 0; i < first.size(); ++i) same += first[i] == second.at(i) ? 1 : 0;
  return same;
}

TEST_P(Chance, RandomAndLuckAreEvenFromZeroToOne) {
  for (const std::string draw : {"random()", "luck()"}) {
    const Values quarters = start(storing("floor(4 * " + draw + ")")).tick().all("dot", "v");
    EXPECT_THAT(quarters, Each(testing::AnyOf(0, 1, 2, 3)));
    for (const int quarter : {0, 1, 2, 3}) {
      EXPECT_THAT(how_many(quarters, quarter), AsByChance(0.25, 1000)) << draw;
    }
  }
}

TEST_P(Chance, NormalHasMeanZeroAndDeviationOne) {
  // Five standard errors: 5 / sqrt(1000) for the mean, and sqrt(2) times that for the mean square.
  EXPECT_NEAR(mean_of(start(storing("normal()")).tick().all("dot", "v")), 0, 0.16);
  EXPECT_NEAR(mean_of(start(storing("normal() ^ 2")).tick().all("dot", "v")), 1, 0.23);
}

TEST_P(Chance, RandomIsFreshEachTickAndLuckEachDay) {
  EXPECT_EQ(distinct(start(storing("random()")).history("dot", "v", 6)), 6U);
  const Values luck = start(storing("luck()")).history("dot", "v", 6);
  EXPECT_THAT(luck, ElementsAre(luck[0], luck[0], luck[0], luck[3], luck[3], luck[3]));
  EXPECT_NE(luck[0], luck[3]);
}

TEST_P(Chance, TwoDrawsInOneExpressionDiffer) {
  const Values lower = start(storing("random() < random()")).tick().all("dot", "v");
  EXPECT_THAT(how_many(lower, 1), AsByChance(0.5, 1000));
}

TEST_P(Chance, TheSeedFixesEveryDraw) {
  const auto with_seed = [](uint64_t seed) {
    return start(storing("random()"), {}, seed).tick().all("dot", "v");
  };
  EXPECT_EQ(how_many_same(with_seed(1), with_seed(1)), 1000);
  EXPECT_EQ(how_many_same(with_seed(1), with_seed(2)), 0);
  EXPECT_EQ(how_many_same(with_seed(1), with_seed(1 + (1ULL << 32U))), 0);
}

TEST_P(Chance, TheSameTextDrawsAfreshInAnotherKindOrKey) {
  auto run = start(R"toml(
    kinds.ant = { start = 50, vars = { u = "random()", v = "random()" } }
    kinds.bee = { start = 50, vars.u = "random()" }
  )toml");
  EXPECT_EQ(how_many_same(run.all("ant", "u"), run.all("ant", "v")), 0);
  EXPECT_EQ(how_many_same(run.all("ant", "u"), run.all("bee", "u")), 0);
}

TEST_P(Chance, ANamedRuleKeepsItsDrawsWhenItsTextChanges) {
  const auto draws_of = [](const std::string& rule) {
    const std::string text = "[kinds.dot]\nstart = 50\nvars.v = 0\nrules = [{ " + rule + " }]";
    return start(text).tick().all("dot", "v");
  };
  EXPECT_EQ(draws_of("name = 'roll', do = 'v = random()'"),
            draws_of("name = 'roll', do = 'v += random()'"));
  EXPECT_EQ(how_many_same(draws_of("do = 'v = random()'"), draws_of("do = 'v += random()'")), 0);
}

TEST_P(Chance, AnAgentsDrawsDoNotDependOnWhoElseThereIs) {
  const std::string dot = R"toml(
    [kinds.dot]
    start = "n"
    vars.v = 0
    actions.roam.move = "wander"
    rules = [{ do = "v += random()" }]
    [params]
    n = 1
  )toml";
  auto alone = start(dot);
  auto crowded = start("kinds.ant = { start = 9, vars.aside = 'random()' }" + dot, {{"n", 50}});
  EXPECT_EQ(alone.history("dot", "v", 5), crowded.history("dot", "v", 5));
  EXPECT_EQ(alone.history("dot", "x", 5), crowded.history("dot", "x", 5));
}

TEST_P(Chance, ADerivedValueHasOneDrawWhereverItIsRead) {
  auto run = start(R"toml(
    [kinds.dot]
    start = 50
    vars = { u = 0, v = 1 }
    derived.roll = "random()"
    rules = [{ do = "u = roll" }, { do = "v = roll" }]
  )toml");
  run.tick();
  EXPECT_EQ(distinct(run.all("dot", "u")), 50U);
  EXPECT_EQ(run.all("dot", "u"), run.all("dot", "v"));
}

TEST_P(Chance, ASenseDrawsForEachPair) {
  auto run = start(R"toml(
    kinds.food.start = 1000
    [kinds.dot]
    start = 10
    vars.seen = 0
    senses.meal = { of = "food", within = "inf", where = "random() < 0.3" }
    rules = [{ do = "seen = meal.count" }]
  )toml");
  const Values seen = run.tick().all("dot", "seen");
  for (const float count : seen) EXPECT_THAT(count, AsByChance(0.3, 1000));
  EXPECT_GT(distinct(seen), 1U);
}

TEST_P(Chance, AnAggregateDrawsForEachMember) {
  auto run = start("kinds.dot.start = 1000\nmetrics.some = 'count(dot, random() < 0.3)'");
  EXPECT_THAT(run.tick().metric("some"), testing::Optional(AsByChance(0.3, 1000)));
}

TEST_P(Chance, ASpawnDrawsForEachParentAndEachChild) {
  auto run = start(R"toml(
    kinds.egg.vars.v = 0
    kinds.hen = { start = 5, rules = [{ do = "spawn(egg, 4, v = random())" }] }
  )toml");
  EXPECT_EQ(distinct(run.tick().all("egg", "v")), 20U);
}

TEST_P(Chance, TheOrderOfKeysAndTablesChangesNothing) {
  auto one_way = start(R"toml(
    kinds.ant = { start = 20, vars = { u = "random()", v = "random()" } }
    [kinds.bee]
    start = 20
    brain.pick = { top = 2 }
    actions.east = { to = ["100 * random()", "100 * random()"], weight = "random()" }
    actions.roam = { move = "wander", weight = "random()" }
  )toml");
  auto other_way = start(R"toml(
    [kinds.bee]
    actions.roam = { weight = "random()", move = "wander" }
    actions.east = { weight = "random()", to = ["100 * random()", "100 * random()"] }
    brain.pick = { top = 2 }
    start = 20
    [kinds.ant]
    vars = { v = "random()", u = "random()" }
    start = 20
  )toml");
  EXPECT_EQ(one_way.tick(5).all("bee", "x"), other_way.tick(5).all("bee", "x"));
  EXPECT_EQ(one_way.all("ant", "u"), other_way.all("ant", "u"));
}

}  // namespace
}  // namespace droves::language
