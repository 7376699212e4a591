// NaN and infinity: they are never written, 0 stands in for them elsewhere, and the run warns.
#include "tests/language/fixture.h"

namespace droves::language {
namespace {

DROVES_LANGUAGE_SUITE(NotFinite);

testing::Matcher<Warned> WarningOf(const std::string& text, uint32_t tick, uint64_t id) {
  return testing::FieldsAre(testing::HasSubstr(text), tick, id);
}

TEST_P(NotFinite, IsNotStoredAndGivesOneWarningOfTheFirstTickAndLowestId) {
  auto run = start(R"toml(
    [kinds.dot]
    start = 6
    vars.v = 7
    rules = [{ do = "v = tick / (tick + id < 6)" }]
  )toml");
  EXPECT_THAT(run.tick().warnings(), IsEmpty());
  EXPECT_THAT(run.tick(3).all("dot", "v"), ElementsAre(3, 3, 3, 2, 1, 0));
  EXPECT_THAT(run.warnings(), ElementsAre(WarningOf("tick / (tick + id < 6)", 1, 5)));
}

TEST_P(NotFinite, TheLowestOfSeveralIdsIsNamed) {
  auto run =
      start("kinds.dot = { start = 300, vars.v = 0, rules = [{ do = 'v = sqrt(40 - id)' }] }");
  EXPECT_THAT(run.tick().warnings(), ElementsAre(WarningOf("sqrt(40 - id)", 0, 41)));
}

TEST_P(NotFinite, LeavesTheVarAsItWas) {
  auto run = start(R"toml(
    [kinds.dot]
    start = 1
    vars = { added = 7, scaled = 7, floored = { start = 7, min = 2 } }
    rules = [{ do = ["added += 5 + log(id)", "scaled *= 1 / id", "floored = 0 / id"] }]
  )toml");
  run.tick();
  EXPECT_EQ(run.first("dot", "added"), 7);
  EXPECT_EQ(run.first("dot", "scaled"), 7);
  EXPECT_EQ(run.first("dot", "floored"), 7);
  EXPECT_THAT(run.warnings(), SizeIs(3));
}

TEST_P(NotFinite, AWriteThatOverflowsIsNotStored) {
  auto run = start("kinds.dot = { start = 1, vars.v = 3e38, rules = [{ do = 'v *= 2' }] }");
  EXPECT_EQ(run.tick().first("dot", "v"), 3e38F);
  EXPECT_THAT(run.warnings(), SizeIs(1));
}

TEST_P(NotFinite, LeavesSharedVarsAndPlacesAsTheyWere) {
  auto run = start(R"toml(
    world = { vars = { set = 7, scaled = 7 }, rules = [{ do = "scaled *= 1 / tick" }] }
    kinds.post = { start = 1, vars.v = 7 }
    [kinds.dot]
    start = 1
    place = [5, 6]
    senses.it = { of = "post", within = "inf" }
    actions.poke = { target = "it", move = "stay", do = ["target.v = 0 / id", "world.set = 1 / id"] }
    rules = [{ do = "x = log(id)" }]
  )toml");
  EXPECT_EQ(run.tick().first("post", "v"), 7);
  EXPECT_EQ(run.world_var("set"), 7);
  EXPECT_EQ(run.world_var("scaled"), 7);
  EXPECT_EQ(run.first("dot", "x"), 5);
  EXPECT_THAT(run.warnings(), SizeIs(4));
}

TEST_P(NotFinite, AsAnArgumentLeavesTheChildWhatItWouldHaveHad) {
  auto run = start(R"toml(
    [kinds.dot]
    start = 1
    vars.v = 7
    genes.g = "3 + id"
    rules = [{ when = "tick == 0", do = "breed(v = 1 / id, g = 0 / id)" }]
  )toml");
  EXPECT_THAT(run.tick().all("dot", "v"), ElementsAre(7, 7));
  EXPECT_THAT(run.all("dot", "g"), ElementsAre(3, 3));
}

TEST_P(NotFinite, AsAClaimLoses) {
  auto run = start(R"toml(
    world.vars.stock = { start = 5, min = 0 }
    kinds.dot = { start = 1, vars.fed = 0, rules = [{ claim = "world.stock -= 0 / id", do = "fed = 1" }] }
  )toml");
  EXPECT_EQ(run.tick().first("dot", "fed"), 0);
  EXPECT_EQ(run.world_var("stock"), 5);
}

TEST_P(NotFinite, AsAGoalSendsNobodyToTheOrigin) {
  auto run = start(R"toml(
    kinds.dot = { start = 1, place = [5, 5], actions.go.to = ["0 / id", 50] }
  )toml");
  EXPECT_EQ(run.tick().first("dot", "x"), 5);
  EXPECT_EQ(run.first("dot", "y"), 6);
}

TEST_P(NotFinite, AMetricOfAMeanOfNobodyIsEmptyWithNoWarning) {
  auto run = start(R"toml(
    kinds.dot.vars.v = 1
    [metrics]
    scaled = "100 * mean(dot, v)"
    capped = "min(5, highest(dot, v))"
    guarded = "if(count(dot) > 0, mean(dot, v), 9)"
    total = "1 + sum(dot, v)"
  )toml");
  EXPECT_EQ(run.metric("scaled"), std::nullopt);
  EXPECT_EQ(run.metric("capped"), std::nullopt);
  EXPECT_EQ(run.metric("guarded"), 9);
  EXPECT_EQ(run.metric("total"), 1);
  EXPECT_THAT(run.warnings(), IsEmpty());
}

TEST_P(NotFinite, AValueThatIsNotUsedIsNotChecked) {
  auto run = start(R"toml(
    [kinds.dot]
    start = 2
    vars = { u = 0, v = 0, w = 0 }
    actions.never = { when = "id > 0", move = "wander", weight = "1 / id", speed = "1 / id" }
    rules = [
      { do = "u = if(id > 0, 4 / id, 9)" },
      { when = "id > 0", do = "v = 1 / id" },
      { do = ["w = min(3, 1 / id)", { when = "id > 0", do = "w += 1 / id" }] },
    ]
  )toml");
  EXPECT_THAT(run.tick().all("dot", "u"), ElementsAre(9, 4));
  EXPECT_THAT(run.all("dot", "w"), ElementsAre(3, 2));
  EXPECT_THAT(run.warnings(), IsEmpty());
}

TEST_P(NotFinite, NanAsAConditionIsFalse) {
  auto run = start(R"toml(
    [kinds.dot]
    start = 1
    vars = { ruled = 0, picked = 0, negated = 0, joined = 1 }
    derived.nan = "0 / id"
    rules = [
      { when = "nan", do = "ruled = 1" },
      { do = ["picked = if(nan, 1, 2)", "negated = not nan", "joined = nan or nan and 1"] },
    ]
  )toml");
  run.tick();
  EXPECT_EQ(run.first("dot", "ruled"), 0);
  EXPECT_EQ(run.first("dot", "picked"), 2);
  EXPECT_EQ(run.first("dot", "negated"), 1);
  EXPECT_EQ(run.first("dot", "joined"), 0);
  EXPECT_THAT(run.warnings(), IsEmpty());
}

TEST_P(NotFinite, IsNeverScored) {
  auto run = start(R"toml(
    [kinds.dot]
    start = 1
    actions.endless.weight = "1 / id"
    actions.muddled.consider = "0 / id"
    actions.plain.weight = 0.01
  )toml");
  EXPECT_THAT(run.tick().chosen("dot"), ElementsAre("plain"));
  EXPECT_THAT(run.warnings(),
              testing::UnorderedElementsAre(WarningOf("1 / id", 0, 0), WarningOf("0 / id", 0, 0)));
}

TEST_P(NotFinite, IsNeverMovedBy) {
  auto run = start(R"toml(
    [kinds.dot]
    start = 1
    place = [5, 5]
    actions.bolt = { move = "wander", speed = "1 / id" }
  )toml");
  EXPECT_EQ(run.tick().first("dot", "x"), 5);
  EXPECT_THAT(run.warnings(), ElementsAre(WarningOf("1 / id", 0, 0)));
}

TEST_P(NotFinite, IsCaughtAtBirthAndInWritesToOthers) {
  auto run = start(R"toml(
    world.vars.total = 0
    [kinds.dot]
    start = 3
    vars.v = "2 / (id - 1)"
    rules = [{ do = "world.total += 2 / id" }]
  )toml");
  EXPECT_THAT(run.all("dot", "v"), ElementsAre(-2, 0, 2));
  EXPECT_EQ(run.tick().world_var("total"), 3);
  EXPECT_THAT(run.warnings(), testing::UnorderedElementsAre(WarningOf("2 / (id - 1)", 0, 1),
                                                            WarningOf("2 / id", 0, 0)));
}

TEST_P(NotFinite, IsCaughtInMetricsAndTheirTerms) {
  auto run = start(R"toml(
    kinds.dot.start = 3
    metrics = { terms = "sum(dot, 2 / id)", whole = "1 / (count(dot) - 3)" }
  )toml");
  EXPECT_EQ(run.tick().metric("terms"), 3);
  EXPECT_EQ(run.metric("whole"), std::nullopt);
  EXPECT_THAT(run.warnings(), SizeIs(2));
}

TEST_P(NotFinite, InfinityIsGoodAsABound) {
  auto run = start(R"toml(
    [kinds.dot]
    start = 2
    limit = "inf"
    vars.seen = { start = 0, min = "-inf", max = "inf" }
    senses.anyone = { of = "dot", within = "inf" }
    rules = [{ do = ["seen = anyone.count", "breed()"] }]
  )toml");
  EXPECT_THAT(run.tick().all("dot", "seen"), ElementsAre(1, 1, 0, 0));
  EXPECT_THAT(run.warnings(), IsEmpty());
}

}  // namespace
}  // namespace droves::language
