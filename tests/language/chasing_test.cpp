// Catching a target that moves, and facing one that does not.
#include "model/maths.h"
#include "tests/language/fixture.h"

namespace droves::language {
namespace {

DROVES_LANGUAGE_SUITE(Chasing);

/// The deer has a start of 10, and room to run for 200 ticks.
std::string hunt(const std::string& keys_of_wolf = "") {
  return R"toml(
    params = { dash = 1, trot = 1 }
    world.size = [2000, 10]
    [kinds.deer]
    start = 1
    place = [15, 5]
    speed = "trot"
    actions.flee = { to = [0, 5], move = "away" }
    [kinds.wolf]
    start = 1
    place = [5, 5]
    speed = "dash"
    derived.step = "moved"
    senses.prey = { of = "deer", within = "inf" }
    actions.bite = { target = "prey", do = "kill(target)" }
  )toml" +
         keys_of_wolf;
}

TEST_P(Chasing, TheFasterCatchesTheSlowerOnceItHasMadeUpTheGap) {
  for (const char* keys : {"", "radius = 0.1"}) {
    for (const auto& [dash, trot] : {std::pair{2.0, 0.3}, {5.0, 1.0}, {3.125, 3.0}, {100.0, 9.0}}) {
      auto run = start(hunt(keys), {{"dash", dash}, {"trot", trot}});
      const int ticks = static_cast<int>(std::ceil((10 - 0.5) / (dash - trot)));
      EXPECT_EQ(run.tick(ticks - 1).count("deer"), 1) << dash << keys;
      EXPECT_EQ(run.tick().count("deer"), 0) << dash << keys;
    }
  }
}

TEST_P(Chasing, OneThatIsNoFasterNeverCatches) {
  for (const double dash : {2.9, 3.0})
    EXPECT_EQ(start(hunt(), {{"dash", dash}, {"trot", 3}}).tick(200).count("deer"), 1);
}

TEST_P(Chasing, BothStepsTogetherAreWithinItsSpeed) {
  for (const char* keys : {"", "radius = 0.1"}) {
    // The first step ends at 14.75, and the deer at 18.
    auto run = start(hunt(keys), {{"dash", 11}, {"trot", 3}});
    EXPECT_EQ(run.tick().first("wolf", "x"), 16);
    EXPECT_EQ(run.first("wolf", "step"), 11);
    EXPECT_EQ(run.count("deer"), 1);
  }
}

std::string sentry(const std::string& keys) {
  return R"toml(
    kinds.foe = { start = 1, place = [50, 60] }
    [kinds.guard]
    start = 1
    place = [50, 50]
    senses.mark = { of = "foe", within = 30 }
  )toml" +
         keys;
}

TEST_P(Chasing, AnAgentFacesItsGoalThoughItTakesNoStep) {
  for (const char* keys : {"actions.shoot = { target = 'mark', reach = 20, lasts = inf }",
                           "radius = 1\nactions.shoot = { target = 'mark', reach = 20 }",
                           "actions.aim = { target = 'mark', speed = 0 }",
                           "actions.watch = { target = 'mark', move = 'stay' }",
                           "actions.watch = { to = [50, 99], move = 'stay' }"}) {
    auto run = start(sentry(keys));
    EXPECT_FLOAT_EQ(run.tick(2).first("guard", "heading"), maths::kPi / 2) << keys;
    EXPECT_EQ(run.first("guard", "y"), 50) << keys;
  }
}

TEST_P(Chasing, OneThatStaysAndSteersItselfIsNotTurned) {
  auto run = start(sentry(R"toml(
    rules = [{ on = "birth", do = "heading = 0" }]
    actions.sweep = { target = "mark", move = "stay", do = "heading += 0.25" }
  )toml"));
  EXPECT_EQ(run.tick(3).first("guard", "heading"), 0.75F);
}

}  // namespace
}  // namespace droves::language
