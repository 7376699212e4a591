// Diffusion, and reading a grid at a point.
#include "tests/language/fixture.h"

namespace droves::language {
namespace {

DROVES_LANGUAGE_SUITE(Fields);

/// A grid whose cells hold `scent`, and run these statements on each tick.
std::string field(const std::string& world, const std::string& first, const std::string& deeds) {
  return "metrics.total = 'sum(cell, scent)'\n" + world + "\n[kinds.cell]\ngrid = 1\n" +
         "vars.scent = '" + first + "'\nrules = [{ do = [" + deeds + "] }]\n";
}

TEST_P(Fields, ACellSharesItsRateBetweenItsFourSides) {
  const auto after_a_tick = [](const std::string& edges) {
    const std::string world = "world = { size = 3, edges = '" + edges + "' }";
    return start(field(world, "80 * (id == 0)", "'diffuse(scent, 0.5)'"))
        .tick()
        .all("cell", "scent");
  };
  EXPECT_THAT(after_a_tick("wall"), ElementsAre(60, 10, 0, 10, 0, 0, 0, 0, 0));
  EXPECT_THAT(after_a_tick("wrap"), ElementsAre(40, 10, 10, 10, 0, 0, 10, 0, 0));
}

TEST_P(Fields, TheTotalIsKeptForThousandsOfTicksAtAnyRate) {
  for (const std::string edges : {"wall", "wrap"}) {
    for (const std::string rate : {"0.00000008", "0.003", "0.3", "50 + 0 * tick", "random()"}) {
      SCOPED_TRACE(testing::Message() << edges << " " << rate);
      auto run = start(field("world = { size = [4, 3], edges = '" + edges + "' }",
                             "1000.1 * (id == 5)", "'diffuse(scent, " + rate + ")'"));
      // One float32 step of the first value is 0.00006.
      EXPECT_NEAR(run.tick(2000).metric("total").value(), 1000.1F, 0.0005);
      EXPECT_THAT(run.all("cell", "scent"), Each(testing::Ge(0)));
      if (rate.starts_with("0.00")) continue;
      EXPECT_THAT(run.all("cell", "scent"), Each(FloatNear(1000.1F / 12, 0.001F)));
    }
  }
}

TEST_P(Fields, ItComesFirstInItsPhaseAndSeveralCallsAddUp) {
  auto run = start(field("world.size = [2, 1]", "80 * (id == 0)",
                         "'scent *= 0.125', 'diffuse(scent, 0.25)', 'diffuse(scent, 0.25)'"));
  EXPECT_THAT(run.tick().all("cell", "scent"), ElementsAre(8.75, 1.25));
}

TEST_P(Fields, TwoCellsExchangeAtTheSlowerOfTheirRates) {
  auto run = start(field("world.size = [3, 1]", "80 * (id == 1)",
                         "{ when = 'id > 0', do = 'diffuse(scent, id / 4)' }"));
  EXPECT_THAT(run.tick().all("cell", "scent"), ElementsAre(0, 75, 5));
}

TEST_P(Fields, ItRunsOnlyWhenItsRuleIsDueAndOnEachElement) {
  auto run = start(R"toml(
    labels.gases = 2
    world = { size = [2, 1], vars.speed = { per = "gases", start = [0.5, 0.25] } }
    [kinds.cell]
    grid = 1
    vars.gas = { per = "gases", start = "64 * (id == 0)" }
    rules = [{ every = 2, do = "diffuse(gas, world.speed)" }]
  )toml");
  EXPECT_THAT(run.history("cell", "gas[0]", 3), ElementsAre(56, 56, 50));
  EXPECT_EQ(run.first("cell", "gas[1]"), 56.5);
}

TEST_P(Fields, NothingCrossesAWallUntilItOpensWhateverTheCellsSize) {
  for (const float side : {0.5F, 1.0F, 4.0F}) {
    SCOPED_TRACE(side);
    auto run = start(R"toml(
      params.side = 1
      world = { size = [8, 4], vars.shut = 1, rules = [{ do = "shut = tick < 300" }] }
      terrain = { tile = 1, blocked = "world.shut and floor(x) == 4" }
      metrics = { total = "sum(cell, scent)", beyond = "sum(cell, scent, x > 4)" }
      [kinds.cell]
      grid = "side"
      vars.scent = "8 * (x < 4)"
      rules = [{ do = "diffuse(scent, 0.5)" }]
    )toml",
                     {{"side", side}});
    const double total = 8 * 16 / (side * side);
    EXPECT_EQ(run.tick(301).metric("beyond"), 0);
    // One line of cells gives an eighth of its 8 to the next.
    EXPECT_EQ(run.tick().metric("beyond"), 4 / side);
    EXPECT_NEAR(run.save_and_resume().tick(50).metric("total").value(), total, total * 1e-6);
  }
}

TEST_P(Fields, AGridIsReadAtAnyPoint) {
  const auto reading = [](const std::string& edges) {
    return start("world = { size = [6, 4], edges = '" + edges + R"toml(' }
      labels.two = 2
      metrics.corner = "cell.number(5, 3) + cell.tens(3, 1) + cell.pair[1](3, 3)"
      [kinds.cell]
      grid = 2
      vars = { number = "id", pair = { per = "two", start = "100 * id * each" } }
      derived.tens = "10 * number"
      [kinds.dot]
      start = 5
      derived.read = "cell.number(2 * id - 1, 2.5)"
    )toml");
  };
  EXPECT_THAT(reading("wall").all("dot", "read"), ElementsAre(3, 3, 4, 5, 5));
  EXPECT_THAT(reading("wrap").all("dot", "read"), ElementsAre(5, 3, 4, 5, 3));
  EXPECT_EQ(reading("wall").metric("corner"), 415);
}

TEST_P(Fields, APointIsReadAsThePhaseBeganAndInFull) {
  auto run = start(field("world = { size = [3, 1], edges = 'wrap' }", "16777217 + id",
                         "'scent = 0', 'scent += cell.scent(x + 1, y)'") +
                   "derived.rest = 'scent - 16777217'");
  EXPECT_THAT(run.tick().all("cell", "rest"), ElementsAre(1, 2, 0));
}

}  // namespace
}  // namespace droves::language
