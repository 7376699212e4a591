// Grids, events and orders.
#include "tests/language/fixture.h"

namespace droves::language {
namespace {

DROVES_LANGUAGE_SUITE(Grids);
DROVES_LANGUAGE_SUITE(Events);

std::string turf(const std::string& edges) {
  return "world = { size = [5, 4], edges = '" + edges + R"toml(' }
    [kinds.turf]
    grid = 2
    vars = { grass = { start = "id", min = 0 }, at_birth = 0 }
    derived = { sides = "around(grass)", all = "around(grass, 8)" }
    rules = [{ on = "birth", do = "at_birth = around(1)" }]
  )toml";
}

TEST_P(Grids, CellsAreNumberedByLineAndTheLastMayBeCutShort) {
  auto run = start(turf("wall"));
  EXPECT_THAT(run.all("turf", "x"), ElementsAre(1, 3, 4.5, 1, 3, 4.5));
  EXPECT_THAT(run.all("turf", "y"), ElementsAre(1, 1, 1, 3, 3, 3));
  EXPECT_THAT(run.all("turf", "at_birth"), Each(0));
}

TEST_P(Grids, AroundIsTheMeanOverTheCellsThatAreThere) {
  auto walled = start(turf("wall"));
  EXPECT_THAT(walled.all("turf", "sides"), ElementsAre(2, 2, 3, 2, 3, 3));
  EXPECT_EQ(walled.first("turf", "all"), 8.0F / 3);
  EXPECT_EQ(start(turf("wrap")).first("turf", "sides"), (2 + 1 + 3 + 3) / 4.0F);
}

TEST_P(Grids, EveryAgentHasTheCellUnderItFromItsBirthOn) {
  auto run = start(turf("wall") + R"toml(
    [kinds.hare]
    start = 5
    place = [5, 4]
    vars = { born_on = 0, ate = 0, then_on = 0 }
    senses.plot = { of = "turf", within = 9 }
    rules = [
      { on = "birth", do = "born_on = turf.id" },
      { claim = "turf.grass -= 2", do = "ate = 1" },
      { do = ["x = 2", "then_on = turf.id"] },
    ]
  )toml");
  EXPECT_THAT(run.all("hare", "born_on"), Each(5));
  EXPECT_EQ(how_many(run.tick().all("hare", "ate"), 1), 2);
  EXPECT_THAT(run.all("hare", "then_on"), Each(4));
  EXPECT_THAT(run.save_and_resume().tick().all("turf", "grass"), ElementsAre(0, 1, 2, 3, 0, 1));
}

TEST_P(Grids, AGliderCrossesATorusAndComesHome) {
  auto run = start(R"toml(
    extends = "life"
    params.side = 6
    kinds.cell.vars.alive = "id == 1 or id == 8 or (id >= 12 and id <= 14)"
  )toml");
  const Values first = run.all("cell", "alive");
  const Values moved = run.tick(4).all("cell", "alive");
  for (size_t i = 0; i < 36; ++i)
    EXPECT_EQ(moved[(i / 6 + 1) % 6 * 6 + (i + 1) % 6], first[i]) << i;
  EXPECT_EQ(run.tick(20).all("cell", "alive"), first);
}

TEST_P(Grids, NoiseIsSmoothSpansItsRangeAndIsFixedByTheSeed) {
  const std::string text = "kinds.a = { start = 4000, derived.n = 'noise(id / 40 - 50, 0.3)' }";
  auto run = start(text);
  const Values noise = run.all("a", "n");
  // Between two draws that differ by at most 1, the slope is at most 1.5.
  for (size_t i = 1; i < noise.size(); ++i) ASSERT_NEAR(noise[i], noise[i - 1], 1.51 / 40);
  EXPECT_THAT(std::ranges::min(noise), testing::AllOf(testing::Ge(0), testing::Lt(0.2)));
  EXPECT_THAT(std::ranges::max(noise), testing::AllOf(testing::Gt(0.8), testing::Le(1)));
  EXPECT_EQ(run.tick(3).all("a", "n"), noise);
  EXPECT_NE(start(text, {}, 2).all("a", "n"), noise);
}

TEST_P(Events, FireOnceByNameBeforeDawnRulesEachWithItsCommit) {
  auto run = start(R"toml(
    world = { day = 2, vars.log = 0, rules = [{ on = "dawn", when = "day == 1", do = "log = 10 * log + 9" }] }
    kinds.a = {}
    events.second = { at = "count(a) > 0", do = "log = 10 * log + count(a)" }
    events.first = { at = "tick >= 2", do = ["log = 10 * log + 1", "spawn(a, 3)"] }
  )toml");
  EXPECT_EQ(run.tick(2).world_var("log"), 0);
  EXPECT_EQ(run.tick().world_var("log"), 139);
  EXPECT_EQ(run.save_and_resume().tick(3).world_var("log"), 139);
}

TEST_P(Events, ACountIsDrawnFairlyFromThoseWhoPass) {
  const std::string text = R"toml(
    kinds.a = { start = 8, vars.picked = 0 }
    events.draft = { at = "true", for = "a", where = "id % 2 == 0", count = 1.9, do = "picked += id + 1" }
  )toml";
  Values picks;
  for (uint64_t seed = 1; seed <= 80; ++seed) {
    const Values picked = start(text, {}, seed).tick(2).all("a", "picked");
    EXPECT_EQ(how_many(picked, 0), 7);
    picks.push_back(std::ranges::max(picked));
  }
  for (const float mark : {1.0F, 3.0F, 5.0F, 7.0F})
    EXPECT_THAT(how_many(picks, mark), AsByChance(0.25, 80));
}

std::string hand(const std::string& brain) {
  return R"toml(
    params.able = 1
    events.go = { at = "tick == 1", for = "a", order = "chore" }
    [kinds.a]
    start = 1
    derived.done = "false"
    goals.play = { want = "done" }
    nodes.day = { sequence = ["fun", "nap"] }
    actions.chore = { when = "able", lasts = 2, weight = 0.01 }
    actions.fun = { lasts = 3, gives = "done" }
    actions.nap = { weight = 0.1 }
    brain = { root = "day", type = ")toml" +
         brain + "\" }";
}

TEST_P(Events, AnOrderSilencesAnyBrainUntilItEnds) {
  for (const std::string brain : {"utility", "goap", "tree"}) {
    SCOPED_TRACE(brain);
    auto run = start(hand(brain));
    EXPECT_THAT(run.choices("a", 2), ElementsAre("fun", "chore"));
    // A sequence neither moves on for the order, nor remembers its place.
    EXPECT_THAT(run.save_and_resume().choices("a", 4), ElementsAre("chore", "fun", "fun", "fun"));
  }
}

TEST_P(Events, AnOrderThatIsNotAvailableIsDropped) {
  EXPECT_THAT(start(hand("tree"), {{"able", 0}}).choices("a", 4),
              ElementsAre("fun", "fun", "fun", "nap"));
}

}  // namespace
}  // namespace droves::language
