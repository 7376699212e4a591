// Collision avoidance by `radius`, through the loader and the engines.
#include <cmath>

#include "tests/pathfinding/run.h"

namespace droves::test {
namespace {

using Crowds = OnHostBackEnds;
INSTANTIATE_TEST_SUITE_P(On, Crowds, testing::Range(0, 3));

constexpr std::string_view kCorridor = R"-(
params = { wide = 10, girth = 0.3 }
world.size = [90, 30]
terrain = { tile = 1, blocked = "abs(x - 45) < 15 and abs(y - 15) > wide / 2" }
[kinds.person]
start = 1000
place = ["45 + (id % 2 * 2 - 1) * (20 + 25 * random())", "30 * random()"]
radius = "girth"
speed = 0.25
vars = { to_x = "90 - x", to_y = "y" }
actions.cross = { to = ["to_x", "to_y"], reach = 1, do = "die()" }
)-";

struct Passage {
  int ticks = 0;
  double crushed = 0;  ///< The share of those seen in the corridor with another within 0.3.
};

Passage pass(float wide, float girth) {
  Outing run(kCpu, kCorridor, {{"wide", wide}, {"girth", girth}});
  Passage passage;
  int seen = 0;
  for (; run.engine->count(0, 0) != 0 && passage.ticks < 4000; passage.ticks += 100) {
    const std::vector<float> xs = run.tick(100).all("person", "x");
    const std::vector<float> ys = run.all("person", "y");
    for (size_t i = 0; i < xs.size(); ++i) {
      if (std::abs(xs[i] - 45) > 15) continue;
      bool crushed = false;
      for (size_t j = 0; j < xs.size() && !crushed; ++j)
        crushed = j != i && std::abs(xs[i] - xs[j]) < 0.3F &&
                  std::hypot(xs[i] - xs[j], ys[i] - ys[j]) < 0.3F;
      ++seen;
      passage.crushed += crushed ? 1 : 0;
    }
  }
  passage.crushed /= seen;
  return passage;
}

TEST(Corridor, TwoCrowdsOf500PassWithoutLockingOrPassingThroughEachOther) {
  // Alone, the furthest would take 360 ticks.
  const Passage broad = pass(10, 0.3F);
  EXPECT_LT(broad.ticks, 1000);
  EXPECT_LT(broad.crushed, 0.1);
  const Passage narrow = pass(2, 0.3F);
  EXPECT_LT(narrow.ticks, 4000);
  EXPECT_LT(narrow.crushed, 0.1);
  EXPECT_GT(pass(10, 0).crushed, 0.5);
}

TEST(Corridor, IsTheSameEverywhere) { expect_same_everywhere(from_text(kCorridor), 25); }

TEST_P(Crowds, TwoWhoMeetFromAnySideKeepClearAndBothArrive) {
  // Pairs, far apart. The second of each comes from one of 8 sides, on one of 9 parallel lines.
  Outing run = start(R"-(
world.size = [2000, 20]
[kinds.person]
start = 144
radius = 0.5
derived.pair = "floor(id / 2)"
derived.angle = "id % 2 * (1 + pair % 8) * 2 * pi / 9"
derived.aside = "id % 2 * (floor(pair / 8) - 4) * 0.25"
derived.meet_x = "10 + 25 * pair - aside * sin(angle)"
derived.meet_y = "10 + aside * cos(angle)"
place = ["meet_x - 6 * cos(angle)", "meet_y - 6 * sin(angle)"]
vars.there = 0
[kinds.person.actions.cross]
to = ["meet_x + 6 * cos(angle)", "meet_y + 6 * sin(angle)"]
speed = 0.2
reach = 0
do = "there = 1"
)-");
  for (int tick = 0; tick < 80; ++tick) {
    const std::vector<float> xs = run.tick().all("person", "x");
    const std::vector<float> ys = run.all("person", "y");
    for (size_t i = 0; i < xs.size(); i += 2)
      ASSERT_GT(std::hypot(xs[i] - xs[i + 1], ys[i] - ys[i + 1]), 0.85F) << i;
  }
  EXPECT_THAT(run.all("person", "there"), testing::Each(1));
}

TEST_P(Crowds, AWalkerGoesRoundAStandingBodyButNotRoundItsTarget) {
  Outing run = start(R"-(
world = { size = [20, 20], edges = "wrap" }
kinds.rock = { start = 2, place = ["3 * id", 10], radius = "1.5 - id" }
[kinds.person]
start = 1
place = [15, 10]
radius = 0.3
vars = { there = 0, nearest = 9 }
senses.far = { of = "rock", within = "inf", where = "other.id == 1" }
actions.go = { target = "far", speed = 0.2, reach = 0.1, do = "there = 1" }
rules = [{ do = "nearest = min(nearest, hypot(min(x, 20 - x), y - 10))" }]
)-");
  EXPECT_EQ(run.tick(80).first("person", "there"), 1);
  EXPECT_GT(run.first("person", "nearest"), 1.6F);
  EXPECT_THAT(run.all("rock", "x"), testing::ElementsAre(0, 3));
}

TEST_P(Crowds, ThoseOnOneSpotPart) {
  Outing run = start(R"-(
world.size = [50, 50]
kinds.person = { start = 2, place = [5, 25], radius = 0.5, actions.go = { to = [45, 25], speed = 0.2 } }
)-");
  const std::vector<float> xs = run.tick(50).all("person", "x");
  const std::vector<float> ys = run.all("person", "y");
  EXPECT_GT(std::hypot(xs[0] - xs[1], ys[0] - ys[1]), 0.9F);
}

TEST(Throng, EachWhoMakesForOneSpotArrivesOrGivesUp) {
  Outing run(kCpu, R"-(
world.size = [30, 30]
[kinds.person]
start = 60
radius = 0.3
vars = { there = 0, idle = 0 }
actions.go = { to = [15, 15], speed = 0.25, weight = 2, cooldown = 9999, do = "there = 1" }
actions.rest = { do = "idle = 1" }
)-");
  EXPECT_THAT(run.tick(600).all("person", "idle"), testing::Each(1));
  EXPECT_THAT(run.all("person", "there"), testing::IsSupersetOf({0, 1}));
}

TEST_P(Crowds, AnActionThatGetsNowhereFailsAndCoolsDown) {
  Outing run = start(R"-(
world.size = [20, 20]
kinds.rock = { start = 1, place = [10, 10], radius = 3 }
[kinds.person]
start = 1
place = [5, 10]
radius = 0.3
vars.sulked = 0
actions.go = { to = [9, 10], speed = 0.2, weight = 2, cooldown = 1000 }
actions.sulk = { do = "sulked = 1" }
)-");
  EXPECT_EQ(run.tick(100).first("person", "sulked"), 0);
  EXPECT_EQ(run.tick(30).first("person", "sulked"), 1);
}

}  // namespace
}  // namespace droves::test
