// The life of an action: when it may run, what it runs, and how it ends.
#include "tests/language/fixture.h"

namespace droves::language {
namespace {

DROVES_LANGUAGE_SUITE(Actions);

/// One agent at (10, 10) that rests unless it can work. The keys of `work` follow.
constexpr const char* kWorker = R"toml(
  [kinds.dot]
  start = 1
  place = [10, 10]
  vars = { log = 0, state = 0 }
  rules = [{ do = "state = doing(work) + 2 * (doing(work) and performing)" }]
  actions.rest.weight = 0.1
  [kinds.dot.actions.work]
)toml";

/// Appends a digit to `log`: 1 for `begin`, 2 for `during` and 3 for `do`.
constexpr const char* kLogged = R"toml(
  begin = "log = 10 * log + 1"
  during = "log = 10 * log + 2"
  do = "log = 10 * log + 3"
)toml";

std::string worker(const std::string& keys) { return kWorker + keys + kLogged; }

TEST_P(Actions, RunBeginDuringAndDoInOneTickByDefault) {
  EXPECT_THAT(start(worker("")).history("dot", "log", 2), ElementsAre(123, 123123));
}

TEST_P(Actions, LastSoManyPerformingTicks) {
  EXPECT_THAT(start(worker("to = [12, 10]\nlasts = 3")).history("dot", "log", 5),
              ElementsAre(0, 12, 122, 12223, 1222312));
}

TEST_P(Actions, TestUntilAfterDuringAndHaveNoOtherLimitThen) {
  EXPECT_THAT(start(worker("until = 'log > 12000'")).history("dot", "log", 4),
              ElementsAre(12, 122, 1222, 122223));
}

TEST_P(Actions, FinishByLastsOrUntilWhicheverComesFirst) {
  EXPECT_EQ(start(worker("lasts = 2\nuntil = 'tick == 9'")).tick(2).first("dot", "log"), 1223);
  EXPECT_EQ(start(worker("lasts = 9\nuntil = 'tick == 1'")).tick(2).first("dot", "log"), 1223);
}

TEST_P(Actions, DoNotFinishByUntilOnTheWay) {
  EXPECT_THAT(start(worker("to = [13, 10]\nuntil = 'true'")).history("dot", "log", 3),
              ElementsAre(0, 0, 123));
}

TEST_P(Actions, NeedWhenUntilTheyPerformAndFailAtOnceWithoutIt) {
  auto run = start(R"toml(
    [kinds.dot]
    start = 1
    brain.rethink = 0
    actions.rest.weight = 0.1
    actions.work = { to = [1000, 10], when = "tick < 2" }
  )toml");
  EXPECT_THAT(run.choices("dot", 3), ElementsAre("work", "work", "rest"));
}

TEST_P(Actions, NeedKeepOnlyOnceTheyPerformAndSkipDoWhenItFails) {
  auto run = start(worker("to = [12, 10]\nwhen = 'tick < 2'\nkeep = 'tick == 2'\nlasts = 9"));
  EXPECT_THAT(run.choices("dot", 4), ElementsAre("work", "work", "work", "rest"));
  EXPECT_EQ(run.first("dot", "log"), 122);
}

TEST_P(Actions, CoolDownForWholeTicksAfterAFinish) {
  EXPECT_THAT(start(worker("lasts = 2\ncooldown = 2")).choices("dot", 6),
              ElementsAre("work", "work", "rest", "rest", "work", "work"));
}

TEST_P(Actions, DoNotCoolDownAfterAnInterruption) {
  EXPECT_THAT(start(worker("lasts = 9\ncooldown = 5\nweight = 'tick != 1'")).choices("dot", 3),
              ElementsAre("work", "rest", "work"));
}

TEST_P(Actions, BeginAfreshAfterAnInterruption) {
  EXPECT_THAT(start(worker("lasts = 2\nweight = 'tick != 1'")).history("dot", "log", 4),
              ElementsAre(12, 12, 1212, 121223));
}

TEST_P(Actions, RunOutOfPatienceAndCoolDown) {
  auto run = start(worker("to = [90, 10]\npatience = 3\ncooldown = 2"));
  EXPECT_THAT(run.history("dot", "x", 9), ElementsAre(11, 12, 13, 13, 13, 14, 15, 16, 16));
  EXPECT_EQ(run.first("dot", "log"), 0);
}

TEST_P(Actions, RegainPatienceEachTimeTheyPerform) {
  // It is in reach on every other tick.
  const std::string keys = R"toml(
    to = ["10 + 5 * (tick % 2 == 0)", 10]
    speed = 0
    patience = 2
    cooldown = 50
    lasts = 3
  )toml";
  EXPECT_EQ(start(worker(keys)).tick(6).first("dot", "log"), 12223);
}

TEST_P(Actions, AreBeingDoneFromTheChoiceToTheEndOfTheFinishingTick) {
  EXPECT_THAT(start(worker("to = [12, 10]\nlasts = 2\ncooldown = 9")).history("dot", "state", 4),
              ElementsAre(1, 3, 3, 0));
}

TEST_P(Actions, AreStillBeingDoneAtDuskButNotAtTheNextDawn) {
  auto run = start(R"toml(
    world.day = 1
    [kinds.dot]
    start = 1
    vars = { dawn = -1, dusk = -1 }
    actions.work = {}
    rules = [
      { on = "dawn", do = "dawn = doing(work) + performing" },
      { on = "dusk", do = "dusk = doing(work) + performing" },
    ]
  )toml");
  EXPECT_EQ(run.tick(2).first("dot", "dusk"), 2);
  EXPECT_EQ(run.first("dot", "dawn"), 0);
}

TEST_P(Actions, WorkOutTheirKeysOnEachTick) {
  EXPECT_THAT(
      start(worker("to = ['if(tick < 2, 90, 0)', 10]\nspeed = 'tick + 1'")).history("dot", "x", 3),
      ElementsAre(11, 13, 10));
  EXPECT_EQ(start(worker("lasts = 'if(tick < 2, 9, 3)'")).tick(3).first("dot", "log"), 12223);
}

TEST_P(Actions, HoldTheDrawsInToFromTheirChoice) {
  auto run = start(R"toml(
    [kinds.dot]
    start = 50
    place = [50, 50]
    actions.go.to = ["if(random() < 0.5, 0, 100)", 50]
  )toml");
  const Values places = run.tick(10).all("dot", "x");
  EXPECT_THAT(places, Each(testing::AnyOf(40, 60)));
  EXPECT_EQ(distinct(places), 2U);
}

TEST_P(Actions, HoldTheDrawsInLastsAndPatienceFromTheirChoice) {
  // Drawn afresh on each tick, hardly any would be left after ten.
  for (const std::string key : {"lasts", "to = [1000, 0]\npatience"}) {
    auto run = start(R"toml(
      metrics.left = "count(dot, doing(wait))"
      [kinds.dot]
      start = 400
      [kinds.dot.actions.wait]
      cooldown = 99
    )toml" + key + " = 'if(random() < 0.5, 1, 99)'");
    EXPECT_THAT(run.tick(10).metric("left"), testing::Optional(AsByChance(0.5, 400))) << key;
  }
}

/// A post at x = 12 and, from tick 1, another on the very spot where the agent then is.
constexpr const char* kTwoPosts = R"toml(
  world.rules = [{ when = "tick == 0", do = "spawn(post, 1, x = 11, y = 10)" }]
  [kinds.post]
  start = 1
  place = [12, 10]
  vars.visits = 0
  rules = [{ when = "id == 0 and tick == 3", do = "die()" }]
  [kinds.dot]
  start = 1
  place = [10, 10]
  vars.done = 0
  senses.near = { of = "post", within = 50 }
  [kinds.dot.actions.visit]
  target = "near"
  during = "target.visits += 1"
  do = "done += 1"
  lasts = 6
)toml";

TEST_P(Actions, FollowTheirSenseUntilTheyPerform) {
  EXPECT_THAT(start(kTwoPosts).tick(3).all("post", "visits"), ElementsAre(0, 2));
}

TEST_P(Actions, KeepTheirTargetOnceTheyPerformWithTo) {
  auto run = start(kTwoPosts + std::string("reach = 1"));
  EXPECT_THAT(run.tick(3).all("post", "visits"), ElementsAre(3, 0));
}

TEST_P(Actions, KeepTheirTargetThroughASave) {
  auto run = start(kTwoPosts + std::string("reach = 1"));
  EXPECT_THAT(run.tick().save_and_resume().tick(2).all("post", "visits"), ElementsAre(3, 0));
}

TEST_P(Actions, NeverFixTheirTargetWithOtherMoves) {
  auto run = start(kTwoPosts + std::string("move = 'stay'"));
  EXPECT_THAT(run.tick(3).all("post", "visits"), ElementsAre(1, 2));
}

TEST_P(Actions, FailWhenTheirFixedTargetDiesAndTheAgentDecidesAtOnce) {
  // Four ticks at the first post count for nothing; six at the second follow with no gap.
  auto run = start(kTwoPosts + std::string("reach = 1"));
  EXPECT_EQ(run.tick(9).first("dot", "done"), 0);
  EXPECT_EQ(run.tick().first("dot", "done"), 1);
  EXPECT_THAT(run.all("post", "visits"), ElementsAre(6));
}

TEST_P(Actions, NeedAFindUnlessTheirTargetIsFixed) {
  const std::string text = R"toml(
    params.post_x = 10
    kinds.post = { start = 1, place = ["post_x", 10] }
    [kinds.dot]
    start = 1
    place = [10, 10]
    senses.near = { of = "post", within = 50, when = "tick < 2" }
    actions.rest.weight = 0.1
    actions.visit = { target = "near", lasts = 3 }
  )toml";
  EXPECT_THAT(start(text).choices("dot", 4), ElementsAre("visit", "visit", "visit", "rest"));
  EXPECT_THAT(start(text, {{"post_x", 40}}).choices("dot", 3),
              ElementsAre("visit", "visit", "rest"));
}

TEST_P(Actions, ReadTheirTargetAsThePhaseBegan) {
  auto run = start(R"toml(
    kinds.post = { start = 1, place = [13, 10], vars.worth = 7 }
    [kinds.dot]
    start = 1
    place = [10, 10]
    vars = { got = 0, gap = 0 }
    senses.near = { of = "post", within = 50 }
    [kinds.dot.actions.visit]
    target = "near"
    when = "target.distance == 3"
    reach = 2
    do = ["target.worth = 0", "x = 0", "got = target.worth", "gap = target.distance"]
  )toml");
  EXPECT_EQ(run.tick().first("dot", "got"), 7);
  EXPECT_EQ(run.first("dot", "gap"), 2);
}

}  // namespace
}  // namespace droves::language
