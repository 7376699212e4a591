// Directors, against the rule in docs/director.md worked by hand. A day is one tick in all of them.
#include "tests/language/fixture.h"

namespace droves::language {
namespace {

DROVES_LANGUAGE_SUITE(Directors);

/// A fort whose value is its lever, in a band from 8 to 12.
std::string fort(const std::string& keys,
                 const std::string& lever = "min = 0, max = 20, rate = 2") {
  return R"toml(
params = { first = 0 }
world.day = 1
[kinds.fort]
start = 1
vars = { walls = "first", rust = 3 }
[director.might]
for = "fort"
band = [8, 12]
raise.walls = { )toml" +
         lever + " }\n" + keys +
         (keys.find("value") == std::string::npos ? "\nvalue = 'walls'" : "");
}

TEST_P(Directors, ALeverMovesAtItsRateFromAfarAndInProportionInside) {
  // At 9 it is half way from the middle to the foot, so it moves by half its rate; then by a
  // quarter.
  EXPECT_THAT(
      start(fort("", "min = 0, max = 20, rate = 1"), {{"first", 6}}).history("fort", "walls", 5),
      ElementsAre(7, 8, 9, 9.5, 9.75));
  EXPECT_THAT(start(fort(""), {{"first", 15}}).history("fort", "walls", 4),
              ElementsAre(13, 11, 10, 10));
}

TEST_P(Directors, ALoweringLeverMovesTheOtherWay) {
  Trial trial = start(fort("lower.rust = { min = 0, max = 5, rate = 0.5 }"));
  EXPECT_THAT(trial.history("fort", "rust", 3), ElementsAre(2.5, 2, 1.5));
}

TEST_P(Directors, ALeverBeyondItsEndComesBackNoFasterThanItsRate) {
  Trial trial = start(fort("value = 0", "min = 0, max = 4, rate = 2"), {{"first", 9}});
  EXPECT_THAT(trial.history("fort", "walls", 4), ElementsAre(7, 5, 4, 4));
}

TEST_P(Directors, ItEasesOffWhileTheValueIsOnItsWay) {
  // The value is 4, 5, 6, 7, 8. Four days on it will be 4 more, so the outlooks are 4, 9, 10,
  // 11, 12.
  Trial trial = start(fort("value = '4 + day'\nlag = 4"));
  EXPECT_THAT(trial.history("fort", "might_push", 5), ElementsAre(1, 0.5, 0, -0.5, -1));
}

TEST_P(Directors, ALongLagSmoothsTheSlope) {
  // With a lag of 8 the trend trails by 2 days. One step of 0.25 gives slopes of 0.125 and 0.0625.
  Trial trial = start(fort("value = '10 + 0.25 * (day > 0)'\nlag = 8"));
  EXPECT_THAT(trial.history("fort", "might_push", 3),
              ElementsAre(0, -(0.25 + 1) / 2, -(0.25 + 0.5) / 2));
}

TEST_P(Directors, DaysOfGraceAreNotJudged) {
  // It measures 0, 2, 4, 6, 8, 10.
  Trial trial = start(fort("grace = 2"));
  EXPECT_EQ(trial.tick(2).world_var("might_days_judged"), 0);
  EXPECT_EQ(trial.tick(4).world_var("might_days_judged"), 4);
  EXPECT_EQ(trial.metric("might_inside"), 0.5);
}

TEST_P(Directors, ItIsStuckOnlyOnceEveryLeverHasBeenAtItsEndForItsPatience) {
  // `walls` is at its end from the second dusk, and `rust` from the third.
  Trial trial = start(fort("patience = 2\nlower.rust = { min = 0, max = 5, rate = 1 }",
                           "min = 0, max = 4, rate = 2"));
  EXPECT_THAT(trial.history("fort", "might_strain", 4), ElementsAre(0, 0, 1, 2));
  EXPECT_EQ(trial.metric("might_stuck"), 0);
  EXPECT_EQ(trial.tick(3).metric("might_stuck"), 3);
}

TEST_P(Directors, ALeverThatCannotMoveIsSpentAndABackwardsBandIsStuck) {
  EXPECT_EQ(start(fort("", "min = 0, max = 20, rate = 0")).tick(3).metric("might_stuck"), 3);
  Trial trial = start("world.day = 1\ndirector.d = { value = 0, band = ['day', 1] }");
  EXPECT_EQ(trial.tick(5).metric("d_stuck"), 3);
}

TEST_P(Directors, AValueThatIsComingBackIsNotStuck) {
  Trial trial = start(fort("value = 'day'\nlag = 4\npatience = 0", "min = 0, max = 0, rate = 1"));
  EXPECT_THAT(trial.history("fort", "might_strain", 6), ElementsAre(1, 2, 3, 4, 0, 0));
}

TEST_P(Directors, OneThatDoesNotSteerStillJudges) {
  Trial trial = start(fort("steers = false"));
  EXPECT_EQ(trial.tick(3).first("fort", "walls"), 0);
  EXPECT_EQ(trial.metric("might_inside"), 0);
  EXPECT_EQ(trial.metric("might_stuck"), 0);
}

TEST_P(Directors, WhileItsWhenFailsItLetsGoAndThenBeginsAfresh) {
  Trial trial = start(fort("when = 'day != 2'"));
  EXPECT_THAT(trial.history("fort", "might_days", 4), ElementsAre(1, 2, 0, 1));
  EXPECT_EQ(trial.first("fort", "walls"), 6);
  EXPECT_EQ(trial.world_var("might_days_judged"), 3);
}

TEST_P(Directors, EachAgentOfATraitHasItsOwnBandAndResumes) {
  Trial trial = start(R"toml(
world.day = 1
traits.post = { start = 2, place = ["10 + 20 * index", 0], vars.men = 0 }
kinds = { fort.is = "post", tower.is = "post" }
[director.watch]
for = "post"
value = "men"
band = ["x - 5", "x + 5"]
raise.men = { min = 0, max = 99, rate = 5 }
)toml");
  trial.tick(3).save_and_resume().tick(4);
  EXPECT_THAT(trial.all("fort", "men"), ElementsAre(10, 30));
  EXPECT_THAT(trial.all("tower", "men"), ElementsAre(10, 30));
  // The near ones are inside from the second day of seven, and the far ones from the sixth.
  EXPECT_EQ(trial.world_var("watch_days_inside"), 2 * (6 + 2));
}

TEST_P(Directors, TheWorldsMayMeasureAnAggregateAndKeepsToItsVarsBounds) {
  Trial trial = start(R"toml(
world = { day = 1, vars.flow = { max = 2 }, rules = [{ do = "spawn(wolf, flow)" }] }
kinds.wolf = {}
[director.pack]
value = "count(wolf)"
band = [100, 200]
raise.flow = { min = 0, max = 9, rate = 1 }
)toml");
  EXPECT_EQ(trial.tick(4).metric("pack_value"), 0 + 1 + 2 + 2);
  EXPECT_EQ(trial.metric("pack_low"), 100);
  EXPECT_EQ(trial.metric("pack_stuck"), 3);
}

TEST_P(Directors, BestPicksTheFirstOfTheHighestLabels) {
  Trial trial = start(R"toml(
labels.trades = ["a", "b", "c", "d", "e"]
[kinds.hand]
start = 5
vars.skill = { per = "trades", start = "-abs(each - id)" }
derived = { calling = "best(trades, skill[each])", tied = "best(trades, each >= id)", is_c = "calling == 'c'" }
)toml");
  EXPECT_THAT(trial.all("hand", "calling"), ElementsAre(0, 1, 2, 3, 4));
  EXPECT_THAT(trial.all("hand", "tied"), ElementsAre(0, 1, 2, 3, 4));
  EXPECT_THAT(trial.all("hand", "is_c"), ElementsAre(0, 0, 1, 0, 0));
}

}  // namespace
}  // namespace droves::language
