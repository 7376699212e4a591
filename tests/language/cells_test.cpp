// Agents on the cells of a grid: one to a cell, steps and jumps, square ranges and wide
// neighbourhoods. Also senses that wait on other senses, which such models lean on.
#include <cmath>

#include "tests/language/fixture.h"

namespace droves::language {
namespace {

DROVES_LANGUAGE_SUITE(Cells);

/// Ten cells by ten, each 2 wide. The text goes on in the kind `ant`.
std::string town(const std::string& ant, const std::string& edges = "wall") {
  return "world = { size = 20, edges = '" + edges +
         "' }\nkinds.lot.grid = 2\n[kinds.ant]\nderived.cell = 'lot.id'\n" + ant;
}

TEST_P(Cells, HoldOneAgentEachHoweverManyStartInOne) {
  Trial trial = start(town("start = 150\noccupies = 'lot'\nplace = [3.3, 3.3]"));
  EXPECT_EQ(trial.count("ant"), 100);
  EXPECT_EQ(distinct(trial.all("ant", "cell")), 100);
  for (const float x : trial.all("ant", "x")) EXPECT_EQ(std::fmod(x, 2.0F), 1);
}

TEST_P(Cells, StayApartThroughMovesBirthsDeathsAndASave) {
  Trial trial = start(town(R"toml(
    start = 60
    occupies = "lot"
    actions.roam = { move = "wander" }
    rules = [
      { when = "random() < 0.3", do = "step(lot, 8)" },
      { when = "random() < 0.2", do = "jump()" },
      { when = "random() < 0.2", do = "breed()" },
      { when = "random() < 0.1", do = "die()" },
    ])toml"));
  for (int tick = 0; tick < 30; ++tick) {
    if (tick == 15) trial.save_and_resume();
    const Values cells = trial.tick().all("ant", "cell");
    ASSERT_GT(cells.size(), 50);
    ASSERT_EQ(distinct(cells), cells.size());
  }
}

TEST_P(Cells, ThatWereHeldCannotBeEnteredEvenAsTheyAreLeft) {
  Trial trial = start(
      town("start = 3\noccupies = 'lot'\nplace = ['1 + 2 * id', 1]\nrules = [{ do = 'x += 2' }]"));
  EXPECT_THAT(trial.tick().all("ant", "x"), ElementsAre(1, 3, 7));
  EXPECT_THAT(trial.tick().all("ant", "x"), ElementsAre(1, 5, 9));
}

TEST_P(Cells, ThatTwoWantGoToEitherByChance) {
  constexpr int kTries = 200;
  double first_wins = 0;
  for (int seed = 0; seed < kTries; ++seed) {
    const Values xs = start(town("start = 2\noccupies = 'lot'\nplace = ['1 + 4 * id', 1]\nrules = "
                                 "[{ do = 'x = 3' }]"),
                            {}, seed)
                          .tick()
                          .all("ant", "x");
    ASSERT_THAT(xs, testing::AnyOf(ElementsAre(3, 5), ElementsAre(1, 3)));
    first_wins += xs[0] == 3 ? 1 : 0;
  }
  EXPECT_THAT(first_wins, AsByChance(0.5, kTries));
}

TEST_P(Cells, AJumpLandsOnAnyEmptyOneAlike) {
  constexpr int kTicks = 600;
  Trial trial = start(town(R"toml(
    start = 98
    occupies = "lot"
    place = ["1 + 2 * (id % 10)", "1 + 2 * floor(id / 10)"]
    rules = [{ when = "id == 0", do = "jump()" }])toml"));
  const Values cells = trial.history("ant", "cell", kTicks);
  EXPECT_EQ(distinct(cells), 3);
  for (const float cell : {0.0F, 98.0F, 99.0F})
    EXPECT_THAT(how_many(cells, cell), AsByChance(1.0 / 3, kTicks));
}

TEST_P(Cells, AFullGridIsShuffledIfAllJump) {
  Trial trial = start(town("start = 100\noccupies = 'lot'\nrules = [{ do = 'jump()' }]"));
  const Values before = trial.all("ant", "cell");
  const Values after = trial.tick().all("ant", "cell");
  EXPECT_EQ(distinct(after), 100);
  EXPECT_NE(after, before);
}

TEST_P(Cells, AStepGoesToEachNeighbourAlikeAndStopsAtAWall) {
  constexpr int kAnts = 4000;
  const auto expect_steps = [&](const std::string& step, const std::string& place,
                                const std::string& edges, const Values& cells) {
    const Values ends =
        start(town("start = 4000\nplace = " + place + "\nrules = [{ do = '" + step + "' }]", edges))
            .tick()
            .all("ant", "cell");
    EXPECT_EQ(distinct(ends), distinct(cells));
    for (const float cell : cells)
      EXPECT_THAT(how_many(ends, cell),
                  AsByChance(how_many(cells, cell) / static_cast<double>(cells.size()), kAnts));
  };
  expect_steps("step(lot)", "[10.5, 11.5]", "wall", {45, 54, 56, 65});
  expect_steps("step(lot, 8)", "[11, 11]", "wall", {44, 45, 46, 54, 56, 64, 65, 66});
  expect_steps("step(lot)", "[1, 1]", "wall", {0, 0, 1, 10});
  expect_steps("step(lot)", "[1, 1]", "wrap", {1, 9, 10, 90});
}

TEST_P(Cells, ASquareRangeIsTheMooreNeighbourhood) {
  const auto counts = [&](const std::string& keys, const std::string& edges) {
    const Values seen = start(town("start = 100\noccupies = 'lot'\nvars.seen = 0\nrules = [{ do = "
                                   "'seen = near.count' }]\nsenses.near = { of = 'ant', " +
                                       keys + " }",
                                   edges))
                            .tick()
                            .all("ant", "seen");
    return std::pair(std::ranges::min(seen), std::ranges::max(seen));
  };
  EXPECT_EQ(counts("within = 2", "wall"), std::pair(2.0F, 4.0F));
  EXPECT_EQ(counts("within = 2, shape = 'square'", "wall"), std::pair(3.0F, 8.0F));
  EXPECT_EQ(counts("within = 5.9, shape = 'square'", "wall"), std::pair(8.0F, 24.0F));
  EXPECT_EQ(counts("within = 6, shape = 'square'", "wrap"), std::pair(48.0F, 48.0F));
}

TEST_P(Cells, OfAnySideAreAsManyAsFitAndEachHasAllItsNeighbours) {
  for (const double side : {0.1, 0.7, 2.2, 100.0 / 97}) {
    for (const int across : {7, 13, 20}) {
      Trial trial = start(R"toml(
        params = { side = 1, across = 1 }
        world = { size = "across * side", edges = "wrap" }
        kinds.lot.grid = "side"
        [kinds.ant]
        start = 1000
        occupies = "lot"
        vars.seen = 0
        senses.moore = { of = "ant", within = "side", shape = "square" }
        senses.neumann = { of = "ant", within = "side" }
        rules = [{ do = "seen = 10 * moore.count + neumann.count" }])toml",
                          {{"side", side}, {"across", across}});
      EXPECT_THAT(trial.tick().all("ant", "seen"),
                  testing::AllOf(SizeIs(across * across), Each(84)))
          << across << " of " << side;
    }
  }
}

TEST_P(Cells, ASquareThatFindsNobodyGivesItsRangeAsDistance) {
  Trial trial =
      start(town("start = 1\nvars.far = 0\nrules = [{ do = 'far = near.distance' }]\nsenses.near = "
                 "{ of = 'ant', within = 3, shape = 'square' }"));
  EXPECT_EQ(trial.tick().first("ant", "far"), 3);
}

TEST_P(Cells, AChildBredBesideItsParentStaysThere) {
  Trial trial = start(
      town("start = 1\noccupies = 'lot'\nplace = [11, 11]\nrules = [{ do = 'breed(x = x + 2)' }]"));
  EXPECT_THAT(trial.tick().all("ant", "cell"), ElementsAre(55, 56));
}

TEST_P(Cells, AroundTakesInWiderSquares) {
  for (const int cells : {24, 48, 80}) {
    Trial trial = start(
        "world = { size = 12, edges = 'wrap' }\n[kinds.lot]\ngrid = 1\nvars.lit = 'id == 0'\nrules "
        "= [{ do = 'lit = around(lit, " +
        std::to_string(cells) + ")' }]");
    const Values lit = trial.tick().all("lot", "lit");
    EXPECT_EQ(how_many(lit, 1.0F / static_cast<float>(cells)), cells);
    EXPECT_EQ(how_many(lit, 0.0F), 144 - cells);
  }
}

TEST_P(Cells, ASenseMayWaitOnAnother) {
  Trial trial = start(R"toml(
    kinds.fox = { start = 1, place = [10, 10] }
    kinds.grass = { start = 3, place = ["12 + 8 * id", 10] }
    [kinds.hare]
    start = 2
    place = ["11 + 10 * id", 10]
    vars = { food = 0, nearer = 0 }
    senses.meal = { of = "grass", within = 50, when = "not threat" }
    senses.safe = { of = "grass", within = "threat.distance" }
    senses.threat = { of = "fox", within = 7 }
    rules = [{ do = ["food = meal.count", "nearer = safe.count"] }]
  )toml");
  EXPECT_THAT(trial.tick().all("hare", "food"), ElementsAre(0, 3));
  EXPECT_THAT(trial.all("hare", "nearer"), ElementsAre(1, 2));
}

}  // namespace
}  // namespace droves::language
