// New agents: where they go, what they start with, and the order of their ids.
#include "tests/language/fixture.h"

namespace droves::language {
namespace {

DROVES_LANGUAGE_SUITE(Births);

TEST_P(Births, StartAgentsAreThereAtTickZero) {
  auto run = start("kinds.dot.start = 3\n[kinds.none]");
  EXPECT_EQ(run.count("none"), 0U);
  EXPECT_THAT(run.all("dot", "id"), ElementsAre(0, 1, 2));
  EXPECT_THAT(run.all("dot", "index"), ElementsAre(0, 1, 2));
  EXPECT_THAT(run.all("dot", "age"), ElementsAre(0, 0, 0));
  EXPECT_THAT(run.all("dot", "generation"), ElementsAre(0, 0, 0));
}

TEST_P(Births, PlacesAndHeadingsAreEvenByDefault) {
  auto run = start(R"toml(
    world.size = [40, 10]
    [kinds.dot]
    start = 2000
    derived.quarter = "floor(x / 20) + 2 * floor(y / 5)"
    derived.facing = "(cos(heading) > 0) + 2 * (sin(heading) > 0)"
  )toml");
  for (const int quarter : {0, 1, 2, 3}) {
    EXPECT_THAT(how_many(run.all("dot", "quarter"), quarter), AsByChance(0.25, 2000));
    EXPECT_THAT(how_many(run.all("dot", "facing"), quarter), AsByChance(0.25, 2000));
  }
}

TEST_P(Births, EdgePlacesAreOnAllFourWalls) {
  auto run = start(R"toml(
    world.size = [20, 20]
    kinds.dot = { start = 1000, place = "edge", derived.gap = "min(x, y, 20 - x, 20 - y)" }
  )toml");
  EXPECT_EQ(run.all("dot", "gap"), Values(1000, 0));
  for (const char* axis : {"x", "y"}) {
    EXPECT_THAT(how_many(run.all("dot", axis), 0), AsByChance(0.25, 1000));
    EXPECT_THAT(how_many(run.all("dot", axis), 20), AsByChance(0.25, 1000));
  }
}

TEST_P(Births, AStartValueReadsGenesAndOtherVarsWhateverTheirNames) {
  auto run = start(R"toml(
    [kinds.dot]
    start = 2
    genes.size.start = "2 + index"
    vars = { armour = "weight + 1", weight = "10 * size" }
  )toml");
  EXPECT_THAT(run.all("dot", "armour"), ElementsAre(21, 31));
}

TEST_P(Births, AChildHasItsParentsPlaceAndFreshVars) {
  auto run = start(R"toml(
    [kinds.dot]
    start = 1
    place = [3, 4]
    vars = { energy = 10, gift = 0 }
    [[kinds.dot.rules]]
    when = "age == 0"
    do = ["x += 5", "energy = 70", "breed(gift = energy + tick)"]
  )toml");
  run.tick(2);
  EXPECT_THAT(run.all("dot", "x"), ElementsAre(8, 13, 13));
  EXPECT_THAT(run.all("dot", "y"), ElementsAre(4, 4, 4));
  EXPECT_THAT(run.all("dot", "energy"), ElementsAre(70, 70, 10));
  EXPECT_THAT(run.all("dot", "gift"), ElementsAre(0, 70, 71));
  EXPECT_THAT(run.all("dot", "generation"), ElementsAre(0, 1, 2));
  EXPECT_EQ(distinct(run.all("dot", "heading")), 3U);
}

TEST_P(Births, ArgumentsAreWorkedOutWhereTheStatementStands) {
  auto run = start(R"toml(
    kinds.egg.vars = { yolk = { start = 0, max = 6 }, shell = "2 * yolk" }
    [kinds.hen]
    start = 1
    vars.store = 1
    rules = [{ do = ["store = 5", "spawn(egg, 3, yolk = store + index)", "store = 0"] }]
  )toml");
  run.tick();
  EXPECT_THAT(run.all("egg", "yolk"), ElementsAre(5, 6, 6));
  EXPECT_THAT(run.all("egg", "shell"), ElementsAre(10, 12, 12));
}

TEST_P(Births, ASpawnsCountIsRoundedDownAndOneByDefault) {
  const auto spawned = [](const std::string& statement) {
    return start("world.rules = [{ do = '" + statement + "' }]\n[kinds.dot]").tick().count("dot");
  };
  EXPECT_EQ(spawned("spawn(dot)"), 1U);
  EXPECT_EQ(spawned("spawn(dot, x = 4)"), 1U);
  EXPECT_EQ(spawned("spawn(dot, 2.9)"), 2U);
  EXPECT_EQ(spawned("spawn(dot, 0.9)"), 0U);
  EXPECT_EQ(spawned("spawn(dot, tick - 3)"), 0U);
}

TEST_P(Births, ASpawnIsPlacedByItsKindUnlessToldAndIsNotBred) {
  auto run = start(R"toml(
    kinds.egg.place = ["20 + index", 30]
    [kinds.hen]
    start = 1
    place = [3, 4]
    rules = [{ do = ["spawn(egg, 2)", "spawn(egg, 2, x = x, y = y + index)"] }]
  )toml");
  run.tick();
  EXPECT_THAT(run.all("egg", "x"), ElementsAre(20, 21, 3, 3));
  EXPECT_THAT(run.all("egg", "y"), ElementsAre(30, 30, 4, 5));
  EXPECT_THAT(run.all("egg", "index"), ElementsAre(0, 1, 0, 1));
  EXPECT_THAT(run.all("egg", "generation"), ElementsAre(0, 0, 0, 0));
}

TEST_P(Births, IdsGoByParentKindThenParentThenStatementThenIndex) {
  // The parents stand in the reverse order of their ids, and the kinds are written in reverse too.
  auto run = start(R"toml(
    world.rules = [{ do = "spawn(egg, 2, tag = index)" }]
    kinds.egg.vars.tag = 0
    [kinds.wren]
    start = 1
    actions.lay.do = "spawn(egg, 1, tag = 2000)"
    [kinds.duck]
    start = 2
    place = ["90 - 80 * id", "90 - 80 * id"]
    actions.lay.do = "spawn(egg, 1, tag = 1000 + 100 * id)"
    rules = [{ do = ["spawn(egg, 2, tag = 1010 + 100 * id + index)",
                     "spawn(egg, 1, tag = 1020 + 100 * id)"] }]
  )toml");
  EXPECT_THAT(run.tick().all("egg", "tag"),
              ElementsAre(0, 1, 1000, 1010, 1011, 1020, 1100, 1110, 1111, 1120, 2000));
}

TEST_P(Births, EachKindCountsItsOwnIdsAndNeverReusesOne) {
  auto run = start(R"toml(
    world.rules = [{ do = ["spawn(ant, 2)", "spawn(bee)"] }]
    kinds.ant.rules = [{ do = "die()" }]
    [kinds.bee]
  )toml");
  EXPECT_THAT(run.tick(3).all("ant", "id"), ElementsAre(4, 5));
  EXPECT_THAT(run.all("bee", "id"), ElementsAre(0, 1, 2));
}

TEST_P(Births, APopulationCanDoubleTickAfterTick) {
  // Each line of descent takes a step of one generation or none, so generations are binomial.
  auto run = start("kinds.dot = { start = 1, rules = [{ do = 'breed()' }] }");
  const Values generations = run.tick(12).all("dot", "generation");
  EXPECT_THAT(generations, SizeIs(4096));
  EXPECT_EQ(how_many(generations, 6), 924);
}

}  // namespace
}  // namespace droves::language
