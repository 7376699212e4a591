// The four moves, and the edges of the world.
#include <cmath>
#include <numbers>

#include "tests/language/fixture.h"

namespace droves::language {
namespace {

DROVES_LANGUAGE_SUITE(Movement);

constexpr float kPi = std::numbers::pi_v<float>;
constexpr float kRounding = 1e-5F;

/// A walker at (10, 10) that faces east, and a post at (13, 14). The action's keys follow.
constexpr const char* kWalker = R"toml(
  kinds.post = { start = 1, place = [13, 14] }
  [kinds.walker]
  start = 1
  place = [10, 10]
  vars = { acts = 0, travelled = 0 }
  senses.post = { of = "post", within = 50 }
  rules = [{ on = "birth", do = "heading = 0" }, { do = "travelled = moved" }]
  [kinds.walker.actions.go]
  during = "acts += 1"
)toml";

std::string walker(const std::string& keys) { return kWalker + keys; }

void expect_at(Trial& run, float x, float y) {
  EXPECT_NEAR(run.first("walker", "x"), x, kRounding);
  EXPECT_NEAR(run.first("walker", "y"), y, kRounding);
}

TEST_P(Movement, ToStepsTowardsATargetOrAPointAndSetsTheHeading) {
  for (const char* goal : {"target = 'post'", "to = [13, 14]"}) {
    auto run = start(walker(goal));
    expect_at(run.tick(), 10.6F, 10.8F);
    EXPECT_NEAR(run.first("walker", "heading"), std::atan2(4, 3), kRounding);
    EXPECT_NEAR(run.first("walker", "travelled"), 1, kRounding);
  }
}

TEST_P(Movement, ToStopsHalfItsReachShort) {
  EXPECT_THAT(start(walker("to = [12.5, 10]")).history("walker", "x", 4),
              ElementsAre(11, 12, 12.25, 12.25));
  expect_at(start(walker("target = 'post'\nspeed = 9\nreach = 5")).tick(), 11.5F, 12);
}

TEST_P(Movement, ToNeverStepsBackwards) {
  auto run = start(walker("to = [10, 10.125]"));
  expect_at(run.tick(), 10, 10);
  EXPECT_FLOAT_EQ(run.first("walker", "heading"), maths::kPi / 2);
  EXPECT_EQ(run.first("walker", "acts"), 1);
}

TEST_P(Movement, ToPerformsOnlyInReachAndThenStandsStill) {
  const std::string text = walker("to = [16, 10]\nreach = 4\nlasts = 9");
  EXPECT_THAT(start(text).history("walker", "x", 4), ElementsAre(11, 12, 12, 12));
  EXPECT_THAT(start(text).history("walker", "acts", 4), ElementsAre(0, 1, 2, 3));
}

TEST_P(Movement, ToAimsAtWhereTheTargetStoodAndThenAtWhereItIs) {
  auto run = start(R"toml(
    kinds.hare = { start = 1, place = [11, 10], actions.run.to = [11, 90] }
    [kinds.walker]
    start = 1
    place = [10, 10]
    vars.acts = 0
    senses.prey = { of = "hare", within = 50 }
    actions.chase = { target = "prey", do = "acts += 1" }
  )toml");
  // From (10.75, 10), a quarter of a step is left for the way to (11, 11).
  const float share = 0.25F / std::hypot(0.25F, 1.0F);
  expect_at(run.tick(), 10.75F + 0.25F * share, 10 + share);
  EXPECT_EQ(run.first("walker", "acts"), 0);
}

TEST_P(Movement, ToFollowsATargetThatLeavesWhileItPerforms) {
  auto run = start(R"toml(
    kinds.hare = { start = 1, place = [10, 10], rules = [{ when = "tick == 0", do = "x = 13" }] }
    [kinds.walker]
    start = 1
    place = [10, 10]
    vars.acts = 0
    senses.prey = { of = "hare", within = 50 }
    actions.groom = { target = "prey", lasts = 9, during = "acts += 1" }
  )toml");
  EXPECT_THAT(run.history("walker", "acts", 5), ElementsAre(1, 1, 1, 2, 3));
  expect_at(run, 12.75F, 10);
}

TEST_P(Movement, AwayStepsByItsSpeedAndAlwaysPerforms) {
  auto run = start(walker("target = 'post'\nmove = 'away'\nspeed = 5"));
  expect_at(run.tick(), 7, 6);
  EXPECT_NEAR(std::cos(run.first("walker", "heading")), -0.6, kRounding);
  EXPECT_NEAR(std::sin(run.first("walker", "heading")), -0.8, kRounding);
  EXPECT_EQ(run.first("walker", "acts"), 1);
}

TEST_P(Movement, AwayFromItsOwnPlaceFollowsTheHeading) {
  expect_at(start(walker("to = [10, 10]\nmove = 'away'")).tick(), 11, 10);
}

TEST_P(Movement, StayIsTheDefaultWithNowhereToGoAndPerformsFromAfar) {
  for (const char* keys : {"", "target = 'post'\nmove = 'stay'"}) {
    auto run = start(walker(keys));
    expect_at(run.tick(), 10, 10);
    EXPECT_EQ(run.first("walker", "acts"), 1);
    EXPECT_EQ(run.first("walker", "travelled"), 0);
  }
}

TEST_P(Movement, AnActionsSpeedReplacesTheKinds) {
  auto run = start(R"toml(
    [kinds.walker]
    start = 2
    place = [10, 10]
    speed = "2 + id"
    actions.walk = { to = [90, 10], when = "tick == 0" }
    actions.dash = { to = [90, 10], when = "tick == 1", speed = 10 }
  )toml");
  EXPECT_THAT(run.tick().all("walker", "x"), ElementsAre(12, 13));
  EXPECT_THAT(run.tick().all("walker", "x"), ElementsAre(22, 23));
}

TEST_P(Movement, WanderTurnsEvenlyWithinItsTurnAndThenSteps) {
  const std::string crowd = R"toml(
    [kinds.dot]
    start = 1000
    place = [50, 50]
    speed = 2
    derived.astray = "hypot(x - 50 - 2 * cos(heading), y - 50 - 2 * sin(heading))"
    actions.roam.move = "wander"
    rules = [{ on = "birth", do = "heading = 0" }]
  )toml";
  for (const auto& [key, turn] : {std::pair{"", 0.3F}, std::pair{"turn = 1.5", 1.5F}}) {
    auto run = start(crowd + key);
    Values quarters = run.tick().all("dot", "heading");
    for (float& heading : quarters) heading = std::floor(2 * heading / turn);
    EXPECT_THAT(quarters, Each(testing::AnyOf(-2, -1, 0, 1)));
    for (const int quarter : {-2, -1, 0, 1}) {
      EXPECT_THAT(how_many(quarters, quarter), AsByChance(0.25, 1000));
    }
    EXPECT_THAT(run.all("dot", "astray"), Each(FloatNear(0, kRounding)));
  }
}

TEST_P(Movement, WanderIsMirroredByEachWall) {
  // One agent half a unit from each wall, facing it: east, north, west, south.
  auto run = start(R"toml(
    world.size = [10, 10]
    [kinds.dot]
    start = 4
    place = ["5 + 4.5 * cos(id * pi / 2)", "5 + 4.5 * sin(id * pi / 2)"]
    speed = 2
    turn = 0
    derived.out = "hypot(x - 5, y - 5)"
    actions.roam.move = "wander"
    rules = [{ on = "birth", do = "heading = id * pi / 2" }]
  )toml");
  EXPECT_THAT(run.tick().all("dot", "out"), Each(FloatNear(3.5F, kRounding)));
  EXPECT_THAT(run.tick().all("dot", "out"), Each(FloatNear(1.5F, kRounding)));
}

TEST_P(Movement, AWallStopsOtherMoves) {
  expect_at(start(walker("to = [11, 10]\nmove = 'away'\nspeed = 25")).tick(), 0, 10);
  expect_at(start(walker("to = [10, 9]\nmove = 'away'\nspeed = 200")).tick(), 10, 100);
}

TEST_P(Movement, MovedIsOnlyAsFarAsTheWall) {
  auto run = start(walker("to = [11, 10]\nmove = 'away'\nspeed = 25"));
  EXPECT_THAT(run.history("walker", "travelled", 2), ElementsAre(10, 0));
}

TEST_P(Movement, ATorusIsCrossedTheShortWay) {
  const std::string torus = "world = { size = [30, 20], edges = 'wrap' }";
  auto run = start(torus + walker("to = [26, 10]\nspeed = 6"));
  EXPECT_THAT(run.history("walker", "x", 2), ElementsAre(4, 28));
  EXPECT_EQ(run.first("walker", "travelled"), 6);
  EXPECT_NEAR(std::abs(run.first("walker", "heading")), kPi, kRounding);
  expect_at(start(torus + walker("to = [10, 9]\nmove = 'away'\nspeed = 12")).tick(), 10, 2);
}

TEST_P(Movement, AWrittenPlaceIsClampedOrWrappedAtOnce) {
  const std::string dot = R"toml(
    world.size = [1024, 20]
    [kinds.dot]
    start = 3
    vars.seen = 0
    rules = [{ do = ["x = if(id == 0, -1e-6, 1030 - 1032 * (id - 1))", "seen = x"] }]
  )toml";
  EXPECT_THAT(start(dot).tick().all("dot", "seen"), ElementsAre(0, 1024, 0));
  EXPECT_THAT(start("world.edges = 'wrap'" + dot).tick().all("dot", "seen"),
              ElementsAre(testing::AllOf(testing::Ge(0), testing::Lt(1024)), 6, 1022));
}

TEST_P(Movement, MovedIsZeroBeforeMove) {
  auto run = start(R"toml(
    world.day = 1
    [kinds.dot]
    start = 1
    place = [10, 10]
    vars = { dawn = -1, acting = -1 }
    actions.go = { to = [9, 10], move = "away", when = "moved == 0", do = "acting = moved" }
    rules = [{ on = "dawn", do = "dawn = moved" }]
  )toml");
  EXPECT_THAT(run.history("dot", "x", 3), ElementsAre(11, 12, 13));
  EXPECT_EQ(run.first("dot", "dawn"), 0);
  EXPECT_EQ(run.first("dot", "acting"), 1);
}

}  // namespace
}  // namespace droves::language
