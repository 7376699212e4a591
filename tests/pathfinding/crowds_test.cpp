// Collision avoidance by `radius`, through the loader and the engines.
#include <cmath>
#include <ctime>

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

/// The least distance between two agents of a kind.
float closest_pair(const Outing& run, const std::string& kind) {
  const std::vector<float> xs = run.all(kind, "x");
  const std::vector<float> ys = run.all(kind, "y");
  float least = maths::infinity();
  for (size_t i = 0; i < xs.size(); ++i) {
    for (size_t j = 0; j < i; ++j)
      least = std::min(least, std::hypot(xs[i] - xs[j], ys[i] - ys[j]));
  }
  return least;
}

/// A runner goes from (10, 20.3) to (30, 20.3), past guards at this place. It tries only once.
std::string runner_and(int guards, const std::string& place) {
  return R"-(
params = { stride = 0.2, girth = 0.5, level = 0 }
world.size = 40
[kinds.runner]
start = 1
radius = "girth"
layer = "level"
speed = "stride"
place = [10, 20.3]
vars = { took = 0, closest = 99, idle = 0 }
senses.guard = { of = "guard", within = 9 }
actions.go = { to = [30, 20.3], weight = 2, cooldown = 99999, do = "took = tick + 1" }
actions.rest = { do = "idle = 1" }
rules = [{ do = "closest = min(closest, guard.distance)" }]
[kinds.guard]
radius = 0.5
start = )-" +
         std::to_string(guards) + "\nplace = " + place;
}

/// `way` is the length of a walk that follows the guards' outline.
void expect_gets_round(Outing run, float way, float stride, float girth = 0.5F) {
  run.tick(static_cast<uint32_t>(std::ceil(1.15F * way / stride)) + 2);
  EXPECT_GT(run.first("runner", "took"), 0) << way << " at " << stride;
  EXPECT_GT(run.first("runner", "closest"), 0.95F * (0.5F + girth)) << way << " at " << stride;
}

TEST_P(Crowds, AWalkerGoesRoundALineOfAnyLength) {
  for (const int guards : {2, 9, 25}) {
    const float half = static_cast<float>(guards - 1) / 2;
    const std::string text =
        runner_and(guards, "[20, 'index + " + std::to_string(20 - half) + "']");
    for (const auto& [stride, girth] : {std::pair{0.2F, 0.5F}, {0.05F, 0.2F}, {1.0F, 1.5F}}) {
      // Up to the line, along it, round its end, and straight to the goal.
      const float way = 10 + half + 2 * (0.5F + girth) + std::hypot(10.0F, half);
      expect_gets_round(start(text, {{"stride", stride}, {"girth", girth}}), way, stride, girth);
    }
  }
}

TEST_P(Crowds, AWalkerFindsItsWayOutOfAPocket) {
  // A back of 7 at x = 20, and two arms of 6 that reach towards the runner.
  const std::string pocket = runner_and(19,
                                        "['if(index < 7, 20, 13 + floor((index - 5) / 2))', "
                                        "'if(index < 7, 17 + index, 17 + index % 2 * 6)']");
  for (const float stride : {0.1F, 0.8F})
    expect_gets_round(start(pocket, {{"stride", stride}}), 9 + 2 + 5 + 3.2F + 6 + 11, stride);
}

TEST_P(Crowds, AWalkerTurnsBackWhereALineMeetsAWall) {
  // The line runs from y = 13 to the wall at y = 22, which is the nearer end.
  const std::string walled =
      "terrain = { tile = 1, blocked = 'y > 22' }" + runner_and(10, "[20, '13 + index']");
  expect_gets_round(start(walled), 10 + 2 + 9 + 2 + std::hypot(10.0F, 8.0F), 0.2F);
}

TEST_P(Crowds, AWalkerGivesUpOnAGoalThatIsRingedByOthers) {
  // It gets there in 80 ticks, and two laps of radius 4 take 250.
  Outing run =
      start(runner_and(20, "['30 + 3 * cos(index * pi / 10)', '20.3 + 3 * sin(index * pi / 10)']"));
  EXPECT_EQ(run.tick(200).first("runner", "idle"), 0);
  EXPECT_EQ(run.tick(200).first("runner", "idle"), 1);
  EXPECT_EQ(run.first("runner", "took"), 0);
}

TEST_P(Crowds, AnAgentAvoidsOnlyThoseOfItsLayer) {
  const std::string line = runner_and(5, "[20, '18 + index']");
  // 19.5 in steps of 0.2.
  EXPECT_EQ(start(line, {{"level", 1}}).tick(99).first("runner", "took"), 98);
  EXPECT_EQ(start(line + "\nlayer = 2").tick(99).first("runner", "took"), 98);
  EXPECT_EQ(start(line + "\nlayer = 'index < 4'").tick(99).first("runner", "took"), 98);
  EXPECT_EQ(start(line + "\nlayer = 1", {{"level", 1}}).tick(99).first("runner", "took"), 0);
}

constexpr std::string_view kSharedGoal = R"-(
params = { units = 30, girth = 0.5, arm = 4, stride = 0.2, every = 0 }
world.size = 60
[kinds.unit]
start = "units"
radius = "girth"
speed = "stride"
place = ["25 - 3 * girth * floor(index / 6)", "26 + 3 * girth * (index % 6)"]
vars = { done = 0 }
[kinds.unit.actions.go]
to = [40, 30]
reach = "arm"
when = "not done and tick >= every * index"
cooldown = 99999
do = "done = 1"
)-";

TEST_P(Crowds, ACrowdFillsASharedGoalAndThenStandsStill) {
  for (const Overrides& params : std::vector<Overrides>{{},
                                                        {{"every", 30}},
                                                        {{"stride", 0.5}, {"every", 10}},
                                                        {{"units", 10}, {"arm", 2.2}},
                                                        {{"units", 50}, {"arm", 5.5}}}) {
    Outing run = start(kSharedGoal, params);
    EXPECT_THAT(run.tick(1200).all("unit", "done"), testing::Each(1));
    EXPECT_GT(closest_pair(run, "unit"), 0.85F);
    const std::vector<float> xs = run.all("unit", "x");
    EXPECT_EQ(run.tick(5).all("unit", "x"), xs);
  }
}

TEST_P(Crowds, AWalkerThatIsAloneStopsAtItsReach) {
  // It is 15 across and 4 down from the goal, so 58 steps bring it within 4.
  Outing run = start(kSharedGoal, {{"units", 1}});
  EXPECT_EQ(run.tick(57).first("unit", "done"), 0);
  EXPECT_EQ(run.tick().first("unit", "done"), 1);
}

constexpr std::string_view kGate = R"-(
params = { units = 100, girth = 0.4, stride = 0.2, guards = 0 }
world.size = 40
terrain = { tile = 1, blocked = "x > 20 and x < 21 and not (y > 20 and y < 20 + round(2 * girth))" }
kinds.guard = { start = "guards", radius = 0.5, place = [20.5, 20.5] }
[kinds.unit]
start = "units"
radius = "girth"
speed = "stride"
place = ["17 - 2.5 * girth * floor(index / 10)", "16 + 2.5 * girth * (index % 10)"]
vars.idle = 0
actions.go = { to = [38, 20], reach = 1, weight = 2, cooldown = 99999, do = "die()" }
actions.rest = { do = "idle = 1" }
)-";

TEST_P(Crowds, NobodyGivesUpInAQueueThatMoves) {
  // Each passes in the time that it takes to walk four radii, and the way is under 40 long.
  EXPECT_THAT(start(kGate).tick(100 * 8 + 200).all("unit", "x"), testing::IsEmpty());
  Outing slow = start(kGate, {{"units", 20}, {"girth", 0.8}, {"stride", 0.05}});
  EXPECT_THAT(slow.tick(20 * 64 + 800).all("unit", "x"), testing::IsEmpty());
}

TEST_P(Crowds, AQueueThatNeverMovesGivesUp) {
  Outing run = start(kGate, {{"units", 5}, {"guards", 1}});
  EXPECT_THAT(run.tick(1500).all("unit", "idle"), testing::ElementsAre(1, 1, 1, 1, 1));
}

TEST_P(Crowds, AllWaitTheirTurnAtACounter) {
  Outing run = start(R"-(
world.size = 40
[kinds.buyer]
start = 20
radius = 0.5
speed = 0.2
place = ["5 + 1.5 * (index % 5)", "17 + 1.5 * floor(index / 5)"]
actions.buy = { to = [20, 20], lasts = 40, cooldown = 99999, do = "die()" }
)-");
  // Even one at a time, each would be served and replaced within 60 ticks.
  EXPECT_THAT(run.tick(75 + 20 * 60).all("buyer", "x"), testing::IsEmpty());
}

constexpr std::string_view kHeap = R"-(
params.units = 400
world.size = 400
[kinds.unit]
start = "units"
radius = 0.4
speed = 0.2
place = [100, 200]
actions.go = { to = [390, 200] }
)-";

TEST(Heap, IsTheSameEverywhere) { expect_same_everywhere(from_text(kHeap), 60); }

TEST_P(Crowds, AHeapComesApart) {
  Outing run = start(kHeap, {{"units", 100}});
  EXPECT_GT(closest_pair(run.tick(400), "unit"), 0.72F);
}

TEST(Heap, CostsLinearTime) {
  const auto seconds = [](int units) {
    Outing run(kCpu, kHeap, {{"units", units}});
    const std::clock_t began = std::clock();
    run.tick(10);
    return static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC;
  };
  // Linear time would be 16 times as long, and quadratic 256 times.
  EXPECT_LT(seconds(64'000), 80 * seconds(4'000) + 0.5);
}

}  // namespace
}  // namespace droves::test
