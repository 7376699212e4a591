// Writes to an agent's own values, to its target's and to the world's, and death.
#include "tests/language/fixture.h"

namespace droves::language {
namespace {

DROVES_LANGUAGE_SUITE(Writes);

TEST_P(Writes, RunInOrderAndSeeEachOthersWrites) {
  auto run = start(R"toml(
    [kinds.dot]
    start = 1
    vars.v = 0
    rules = [{ do = ["v = 5", "v += 2", "v *= v"] }, { when = "v == 49", do = "v -= 9" }]
  )toml");
  EXPECT_EQ(run.tick().first("dot", "v"), 40);
}

TEST_P(Writes, AVarIsClampedAtEveryWriteWithoutAWarning) {
  auto run = start(R"toml(
    [kinds.dot]
    start = 1
    vars.v = { start = 20, min = 0, max = 10 }
    rules = [{ do = ["v += 5", "v -= 3"] }]
  )toml");
  EXPECT_EQ(run.first("dot", "v"), 10);
  EXPECT_EQ(run.tick().first("dot", "v"), 7);
  EXPECT_THAT(run.warnings(), IsEmpty());
}

TEST_P(Writes, ABoundMayBeEachAgentsOwn) {
  auto run = start(R"toml(
    [kinds.dot]
    start = 3
    genes.size.start = "1 + id"
    vars.belly = { start = 0, max = "10 * size" }
    rules = [{ do = "belly += 25" }]
  )toml");
  EXPECT_THAT(run.tick().all("dot", "belly"), ElementsAre(10, 20, 25));
}

TEST_P(Writes, ABlockTestsItsWhenOnceWhereItStands) {
  auto run = start(R"toml(
    [kinds.dot]
    start = 3
    vars.v = 0
    [[kinds.dot.rules]]
    do = [
      "v = id",
      { when = "v > 0", do = ["v -= 2", { when = "v == 0", do = "v = 50" }, "v *= 2"] },
      "v += 1",
    ]
  )toml");
  EXPECT_THAT(run.tick().all("dot", "v"), ElementsAre(1, -1, 101));
}

/// Four agents write to one barn that holds 10 and sets its own stock to 20. Their `do` follows.
constexpr const char* kBarn = R"toml(
  [kinds.barn]
  start = 1
  vars = { stock = { start = 10, min = 0, max = 100 }, seen = 0 }
  actions.refill.do = "stock = 20"
  rules = [{ do = "seen = stock" }]
  [kinds.dot]
  start = 4
  senses.store = { of = "barn", within = "inf" }
  [kinds.dot.actions.visit]
  target = "store"
  move = "stay"
)toml";

std::string visitors(const std::string& statements) { return kBarn + ("do = " + statements); }

TEST_P(Writes, WritesToATargetAreSummedOverItsOwnAndSeenByTheNextPhase) {
  auto run = start(visitors("['target.stock += 2 * id', 'target.stock -= 1']"));
  EXPECT_EQ(run.tick().first("barn", "seen"), 20 + 12 - 4);
}

TEST_P(Writes, ASetOfATargetComesBeforeAllAdditions) {
  auto run =
      start(visitors("['target.stock += 1', { when = 'id == 2', do = 'target.stock = 50' }]"));
  EXPECT_EQ(run.tick().first("barn", "stock"), 54);
}

TEST_P(Writes, WritesToATargetAreClampedOnceAtTheEnd) {
  auto run = start(visitors("'target.stock += if(id % 2, -500, 501)'"));
  EXPECT_EQ(run.tick().first("barn", "stock"), 22);
  EXPECT_THAT(run.warnings(), IsEmpty());
}

TEST_P(Writes, AClampThatCutsASumWarnsOnce) {
  auto run = start(visitors("'target.stock -= 4 * tick'"));
  EXPECT_THAT(run.history("barn", "stock", 4), ElementsAre(20, 4, 0, 0));
  EXPECT_THAT(run.warnings(), ElementsAre(testing::Field(&Warned::tick, 2)));
}

TEST_P(Writes, AClampOfASetAloneDoesNotWarn) {
  auto run = start(visitors("'target.stock = 500'"));
  EXPECT_EQ(run.tick().first("barn", "stock"), 100);
  EXPECT_THAT(run.warnings(), IsEmpty());
}

TEST_P(Writes, OfOneAgentsSetsOfATargetTheLastStands) {
  auto run = start(visitors("['target.stock = 30', 'target.stock = 50', 'target.stock = 40']"));
  EXPECT_EQ(run.tick().first("barn", "stock"), 40);
}

TEST_P(Writes, WritesToTheWorldWaitForTheEndOfThePhase) {
  auto run = start(R"toml(
    world.vars.pot = 100
    [kinds.dot]
    start = 3
    vars = { acting = 0, ruling = 0 }
    actions.pay.do = ["world.pot += 10", "acting = world.pot"]
    rules = [{ do = "world.pot -= 1" }, { do = "ruling = world.pot" }]
  )toml");
  run.tick();
  EXPECT_EQ(run.all("dot", "acting"), Values(3, 100));
  EXPECT_EQ(run.all("dot", "ruling"), Values(3, 130));
  EXPECT_EQ(run.world_var("pot"), 127);
}

TEST_P(Writes, AWorldVarIsSetThenSummedThenClamped) {
  auto run = start(R"toml(
    world.vars.pot = { start = 0, max = 60 }
    [kinds.dot]
    start = 3
    rules = [{ do = "world.pot += 2 + 9 * tick" }, { when = "id == 1", do = "world.pot = 50" }]
  )toml");
  EXPECT_EQ(run.tick().world_var("pot"), 56);
  EXPECT_THAT(run.warnings(), IsEmpty());
  EXPECT_EQ(run.tick().world_var("pot"), 60);
  EXPECT_THAT(run.warnings(), SizeIs(1));
}

TEST_P(Writes, AgentsReadEachOtherAsThePhaseBegan) {
  auto run = start(R"toml(
    [kinds.dot]
    start = 2
    vars.v = "10 + id"
    senses.mate = { of = "dot", within = "inf" }
    rules = [{ do = "v = 0" }, { do = "v = mate.v" }]
  )toml");
  EXPECT_THAT(run.tick().all("dot", "v"), ElementsAre(11, 10));
}

TEST_P(Writes, TheListRunsToItsEndAfterDieButNoLaterRuleDoes) {
  auto run = start(R"toml(
    world = { day = 1, vars = { same_list = 0, next_rule = 0, dusk = 0 } }
    [kinds.dot]
    start = 5
    rules = [
      { when = "id < 2", do = ["die()", "world.same_list += 1"] },
      { do = "world.next_rule += 1" },
      { on = "dusk", do = "world.dusk += 1" },
    ]
  )toml");
  EXPECT_THAT(run.tick().all("dot", "id"), ElementsAre(2, 3, 4));
  EXPECT_EQ(run.world_var("same_list"), 2);
  EXPECT_EQ(run.world_var("next_rule"), 3);
  EXPECT_EQ(run.world_var("dusk"), 3);
}

TEST_P(Writes, TheKilledCanBeReadUntilTheCommit) {
  auto run = start(R"toml(
    kinds.loaf = { start = 1, place = [5, 5], vars.worth = 7 }
    [kinds.dot]
    start = 1
    place = [5, 5]
    vars.read = 0
    senses.meal = { of = "loaf", within = 1 }
    actions.eat = { target = "meal", do = "kill(target)" }
    rules = [{ do = "read = meal.worth" }]
  )toml");
  EXPECT_THAT(run.history("dot", "read", 2), ElementsAre(7, 0));
}

TEST_P(Writes, AKillStandsOnlyDirectlyInAnActionsDo) {
  EXPECT_NO_THROW(start(visitors("'kill(target)'")));
  EXPECT_THROW(start(visitors("[{ when = 'id > 0', do = 'kill(target)' }]")), InputError);
  EXPECT_THROW(start(kBarn + std::string("during = 'kill(target)'")), InputError);
}

}  // namespace
}  // namespace droves::language
