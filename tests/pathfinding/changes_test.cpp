// Maps that change while the world runs, through the loader and the engines.
#include "tests/pathfinding/run.h"

namespace droves::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::FloatNear;

using Changes = OnHostBackEnds;
INSTANTIATE_TEST_SUITE_P(On, Changes, testing::Range(0, 3));

constexpr std::string_view kGatehouse = R"-(
labels.sides = ["friend", "foe"]
world = { size = [40, 20], vars.open = 0, rules = [{ do = "open = tick >= 10" }] }
terrain = { tile = 1, blocked = "floor(x) == 20 and (floor(y) != 17 or not world.open)" }
[traits.goer]
start = 2
place = [17.5, 17.5]
vars.side = { label = "sides", start = "index" }
actions.go = { to = [23.5, 17.5], reach = 0 }
[kinds]
guest = { is = "goer" }
guard = { is = "goer", blocked = "floor(x) == 20 and (floor(y) != 17 or side == 'foe')" }
)-";

TEST_P(Changes, ADoorOpensAtTheCommitAndALabelIsAKey) {
  Outing run = start(kGatehouse);
  EXPECT_THAT(run.tick(11).all("guest", "x"), Each(17.5F));
  EXPECT_THAT(run.all("guard", "x"), ElementsAre(23.5F, 17.5F));
  EXPECT_THAT(run.tick(2).all("guest", "x"), Each(testing::Gt(18)));
  EXPECT_THAT(run.tick(6).all("guest", "x"), Each(23.5F));
}

/// A mason walls off the column at 12 from the top down, at two tiles a tick, except for its end.
constexpr std::string_view kMason = R"-(
world.size = [24, 24]
terrain = { tile = 1, blocked = "cell.wall" }
[kinds.cell]
grid = 1
vars.wall = 0
rules = [{ when = "floor(x) == 12 and y < 2 * tick and y < 22", do = "wall = 1" }]
[kinds.ant]
start = 30
place = ["11 + random() * 3", "24 * random()"]
speed = 0.4
vars = { side = 0, trips = 0, walled_in = 0, shortcuts = 0, last_x = "x" }
actions.cross = { to = ["4 + 16 * side", 5], do = ["side = 1 - side", "trips += 1"] }
rules = [{ do = ["walled_in += ground.blocked", "shortcuts += tick > 13 and y < 21 and (x < 12) != (last_x < 12)", "last_x = x"] }]
)-";

TEST_P(Changes, AWallThatIsBuiltIsWalkedRoundAndBuriesNobody) {
  Outing run = start(kMason);
  // The way round is under 40 long, so it takes under 100 ticks.
  EXPECT_THAT(run.tick(220).all("ant", "trips"), Each(testing::Ge(2)));
  EXPECT_THAT(run.all("ant", "walled_in"), Each(0));
  EXPECT_THAT(run.all("ant", "shortcuts"), Each(0));
}

TEST_P(Changes, AWalkerTakesARoadOnceItIsLaid) {
  const auto ticks_taken = [](double laid) {
    Outing run = start(R"-(
params.laid = 0
world.size = [44, 8]
terrain = { tile = 1, pace = "if(cell.road, 4, 1)" }
kinds.cell = { grid = 1, vars.road = 0, rules = [{ do = "road = laid and floor(y) == 1" }] }
[kinds.cart]
start = 1
place = [1.5, 4.5]
vars.arrived = 0
actions.go = { to = [41.5, 4.5], when = "tick > 0 and not arrived", reach = 0, do = "arrived = tick" }
)-",
                       {{"laid", laid}});
    return run.tick(45).first("cart", "arrived");
  };
  EXPECT_NEAR(ticks_taken(0), 40, 1);
  // By Snell's law the least is 40 / 4 + 2 * 2.5 * sqrt(1 - 1 / 16), or 14.8.
  EXPECT_NEAR(ticks_taken(1), 16, 1);
}

TEST_P(Changes, ADoorThatOpensNearbyIsNoticedWithinEightTicks) {
  for (const double opens : {1, 5, 9, 14, 25, 33}) {
    Outing run = start(R"-(
params.opens = 0
world = { size = [40, 90], vars.open = 0, rules = [{ do = "open = tick >= opens" }] }
terrain = { tile = 1, blocked = "floor(x) == 20 and y < 88 and not (floor(y) == 5 and world.open)" }
kinds.man = { start = 1, place = [18.5, 5.5], actions.go = { to = [22.5, 5.5], reach = 0 } }
)-",
                       {{"opens", opens}});
    // It goes the long way, comes back, and has 4 more to go.
    EXPECT_EQ(run.tick(2 * static_cast<uint32_t>(opens + 9) + 4).first("man", "x"), 22.5F) << opens;
  }
}

TEST_P(Changes, AWallStopsARulesStepButNotItsPlacing) {
  Outing run = start(R"-(
world.size = [20, 20]
terrain = { tile = 1, blocked = "floor(x) == 10" }
[kinds.ball]
start = 3
place = [8.5, 5]
actions.idle = { move = "wander", speed = 0 }
rules = [{ when = "id == 0", do = "x += 4" }, { when = "id == 1", do = "x = 12.5" }, { when = "id == 2", do = "x -= 4" }]
)-");
  EXPECT_THAT(run.tick().all("ball", "x"),
              ElementsAre(testing::AllOf(testing::Gt(9.8F), testing::Lt(10)), 12.5F, 4.5F));
}

}  // namespace
}  // namespace droves::test
