// Walkers that choose, keep and flee their targets among walls.
#include "tests/pathfinding/run.h"

namespace droves::test {
namespace {

using Purpose = OnHostBackEnds;
INSTANTIATE_TEST_SUITE_P(On, Purpose, testing::Range(0, 3));

/// Well 0 is 3 away by air and some 50 on foot. Well 1 is 8 away, in the open.
constexpr std::string_view kWells = R"-(
params.wells = 2
world.size = [30, 30]
terrain = { tile = 1, blocked = "floor(x) == 15 and y < 28" }
[traits.thirsty]
start = 1
place = [13.5, 2.5]
vars.drank_at = 0
actions.drink = { target = "water", when = "not drank_at", do = "drank_at = target.x" }
[kinds]
well = { start = "wells", place = ["16.5 - 11 * index", 2.5] }
crow = { is = "thirsty", senses.water = { of = "well", within = 9 } }
fox = { is = "thirsty", senses.water = { of = "well", within = 9, by = "walk" } }
)-";

TEST_P(Purpose, ASenseCanPickTheNearestOnFoot) {
  Outing run = start(kWells);
  EXPECT_EQ(run.tick(10).first("fox", "drank_at"), 5.5F);
  EXPECT_EQ(run.first("crow", "drank_at"), 0);
}

TEST_P(Purpose, WhatIsInReachOfTheBankIsNearOnFootWhereverTheFordIs) {
  for (const double ford : {18, 99}) {
    Outing run = start(R"-(
params.ford = 0
world.size = [40, 20]
terrain = { tile = 1, blocked = "x > 10 and x < 12 and y < ford", opaque = false }
[kinds.well]
start = 2
place = ["if(index, 5, 12.5)", "if(index, 15, 2.5)"]
[kinds.fox]
start = 1
place = [4, 2.5]
vars.drank_at = 0
senses.water = { of = "well", within = 99, by = "walk" }
actions.drink = { target = "water", reach = 3, do = "drank_at = target.x" }
)-",
                       {{"ford", ford}});
    EXPECT_EQ(run.tick(7).first("fox", "drank_at"), 12.5F) << ford;
  }
}

TEST_P(Purpose, ADetourMayLeadOutOfTheSensesRange) {
  for (const double wells : {1, 2}) {
    Outing run = start(kWells, {{"wells", wells}});
    EXPECT_EQ(run.tick(58).first("crow", "drank_at"), 16.5F);
  }
}

TEST_P(Purpose, AFugitiveRunsAlongAWallAndOutOfACorner) {
  Outing run = start(R"-(
world.size = [30, 30]
terrain = { tile = 1, blocked = "x > 20 or y > 20" }
[kinds.hare]
start = 2
place = [19.5, "10.5 + 9 * index"]
vars.furthest = 0
derived.threat_y = "10.5 + 7 * id"
actions.flee = { move = "away", to = [17.5, "threat_y"] }
rules = [{ do = "furthest = max(furthest, hypot(x - 17.5, y - threat_y))" }]
)-");
  EXPECT_THAT(run.tick(10).all("hare", "furthest"), testing::Each(testing::Gt(6)));
}

}  // namespace
}  // namespace droves::test
