// Levels of detail: a kind's `every`, and `dt`.
#include <fmt/format.h>

#include "tests/language/fixture.h"

namespace droves::language {
namespace {

DROVES_LANGUAGE_SUITE(Turns);

/// `clock` adds up `dt`, and `last` is the tick of the latest turn.
std::string idlers(int count, const std::string& every, const std::string& more = "") {
  return fmt::format(R"toml(
    world = {{ size = 1000, day = 1000 }}
    [kinds.idler]
    start = {}
    place = [1, 1]
    every = "{}"
    vars = {{ turns = 0, clock = 0, last = 0, mail = 0 }}
    derived.since = "dt"
    rules = [{{ do = ["turns += 1", "clock += dt", "last = tick"] }}]
    {}
  )toml",
                     count, every, more);
}

TEST_P(Turns, TheNewbornTakeOneAndTheRestAreStaggeredById) {
  auto run = start(idlers(4, "4"));
  EXPECT_THAT(run.tick().all("idler", "turns"), Each(1));
  // On ticks 1 to 5, tick + id is a multiple of 4 for the ids 3, 2, 1, 0 and 3.
  EXPECT_THAT(run.tick(5).all("idler", "last"), ElementsAre(4, 3, 2, 5));
  EXPECT_THAT(run.all("idler", "turns"), ElementsAre(2, 2, 2, 3));
  EXPECT_THAT(run.all("idler", "since"), ElementsAre(2, 3, 4, 1));
}

TEST_P(Turns, DtAddsUpToRealTimeHoweverThePeriodChanges) {
  for (const char* every :
       {"7", "1 + 9 * random()", "if(tick % 20 < 10, 1, 16)", "tick + id + 1"}) {
    auto run = start(idlers(30, every));
    const Values last = run.tick(50).save_and_resume().tick(50).all("idler", "last");
    const Values clock = run.all("idler", "clock");
    for (size_t i = 0; i < last.size(); ++i) EXPECT_EQ(clock[i], last[i] + 1) << every;
  }
}

TEST_P(Turns, NobodyWaitsLongerThanItsPeriod) {
  // No tick after the first is a multiple of its period, so only the wait gives a turn.
  auto run = start(idlers(1, "if(tick % 2 == 0, 1000, 4)"));
  EXPECT_THAT(run.history("idler", "last", 10), ElementsAre(0, 0, 0, 0, 0, 5, 5, 5, 5, 9));
}

TEST_P(Turns, AWriteOrAnEventWakesOneThatWouldSleepForEver) {
  auto run = start(idlers(3, "inf", R"toml(
    [kinds.postman]
    start = 1
    senses.next = { of = "idler", within = "inf", where = "other.id == 1" }
    actions.post = { target = "next", move = "stay", when = "tick == 4", do = "target.mail += 1" }
    [events.call]
    at = "tick == 7"
    for = "idler"
    where = "id == 2"
    do = "mail = 5"
  )toml"));
  EXPECT_THAT(run.tick(20).all("idler", "last"), ElementsAre(0, 5, 7));
  EXPECT_THAT(run.all("idler", "mail"), ElementsAre(0, 1, 5));
  EXPECT_THAT(run.all("idler", "turns"), ElementsAre(1, 2, 2));
}

TEST_P(Turns, BetweenThemAnAgentAgesIsSensedAndCanBeKilled) {
  auto run = start(idlers(2, "inf", R"toml(
    [kinds.wolf]
    start = 1
    senses.prey = { of = "idler", within = "inf" }
    actions.bite = { target = "prey", move = "stay", when = "tick == 6", do = "kill(target)" }
  )toml"));
  EXPECT_THAT(run.tick(6).all("idler", "age"), ElementsAre(6, 6));
  EXPECT_THAT(run.tick().all("idler", "id"), ElementsAre(1));
}

TEST_P(Turns, StepsKeepRealTime) {
  for (const char* keys : {"", "radius = 0.1"}) {
    auto run =
        start(idlers(1, "8", fmt::format("{}\nactions.go = {{ to = [900, 1], speed = 2 }}", keys)));
    EXPECT_THAT(run.tick(24).first("idler", "x"), FloatNear(1 + 2 * 17, 1e-3)) << keys;
    EXPECT_THAT(run.tick().first("idler", "x"), FloatNear(1 + 2 * 25, 1e-3)) << keys;
  }
}

TEST_P(Turns, ALongStepEndsWhereItComesIntoReach) {
  for (const char* keys : {"", "radius = 0.1"}) {
    const std::string archer =
        fmt::format("{}\nactions.aim = {{ to = [41, 1], reach = 20, lasts = 99 }}", keys);
    for (const char* every : {"1", "64"})
      EXPECT_THAT(start(idlers(1, every, archer)).tick(70).first("idler", "x"), FloatNear(21, 1))
          << keys << every;
  }
}

TEST_P(Turns, ALongStepGoesRoundAWall) {
  auto run = start(idlers(1, "32", R"toml(
    actions.go = { to = [21, 1], reach = 0 }
    [terrain]
    tile = 2
    blocked = "x > 10 and x < 12 and y < 20"
  )toml"));
  // Round the wall's end is over 40, and under 50.
  EXPECT_GT(run.tick(33).first("idler", "y"), 5);
  EXPECT_THAT(run.tick(32).first("idler", "x"), FloatNear(21, 1e-3));
}

TEST_P(Turns, DurationsKeepRealTime) {
  // Turns come on ticks 0, 4, 8 and so on, and by then 1, 5, 9 ticks have passed.
  const auto first_mail = [&](const std::string& keys) {
    auto run = start(idlers(1, "4", keys));
    const Values mail = run.history("idler", "mail", 40);
    return std::ranges::find(mail, 1) - mail.begin();
  };
  EXPECT_EQ(first_mail(R"(actions.work = { lasts = 13, do = "mail += 1" })"), 12);
  EXPECT_EQ(first_mail(R"(actions.work = { lasts = 14, do = "mail += 1" })"), 16);
  EXPECT_EQ(first_mail(R"(actions.work = { cooldown = 9, do = "mail += 0.5" })"), 12);
  EXPECT_EQ(first_mail(R"toml(
    actions.go = { to = [900, 1], patience = 9, cooldown = 99 }
    actions.sulk = { weight = 0.1, do = "mail = 1" })toml"),
            12);
  // It rethinks on the first turn after tick 10.
  EXPECT_EQ(first_mail(R"toml(
    brain.rethink = 10
    actions.wait = { lasts = 99 }
    actions.work = { weight = 2, when = "tick > 0", do = "mail = 1" })toml"),
            12);
}

TEST_P(Turns, WalkingAndWorkingShareATurnAndWhatIsLeftGoesToTheNext) {
  const auto jobs = [&](const std::string& action) {
    return start(idlers(1, "16", "actions.work = " + action)).tick(1601).first("idler", "mail");
  };
  EXPECT_THAT(jobs(R"({ lasts = 20, do = "mail += 1" })"), FloatNear(1601.0F / 20, 1));
  // It arrives on the 24th tick, which is also the first of its 17 at work.
  EXPECT_THAT(
      jobs(
          R"-({ to = ["25.25 - 24.25 * (mail % 2)", 1], reach = 0.25, lasts = 17, do = "mail += 1" })-"),
      FloatNear(1601.0F / 40, 1.5));
  // A short job is done once in a turn, and banks no time: the turns are on ticks 16 to 1584.
  EXPECT_EQ(jobs(R"-({ lasts = "if(tick < 1590, 2, 40)", do = "mail += 1" })-"), 1584 / 16);
}

TEST_P(Turns, WhatASuddenTurnBeginsHasOneTickAndWhatGoesOnCatchesUp) {
  const auto x_after = [&](const std::string& when) {
    return start(idlers(1, "if(tick < 100, inf, 1)",
                        fmt::format(R"(actions.go = {{ to = [900, 1], when = "{}" }})", when)))
        .tick(101)
        .first("idler", "x");
  };
  EXPECT_EQ(x_after("tick >= 100"), 1 + 1);
  EXPECT_EQ(x_after("true"), 1 + 101);
}

TEST_P(Turns, ARuleWithAnIntervalRunsOnTheTurnAfterEachTime) {
  auto run = start(idlers(5, "4", R"toml(
    more_rules = [{ every = 10, do = "mail += 1" }, { on = "dawn", do = "mail += 100" }]
  )toml"));
  EXPECT_THAT(run.tick(95).all("idler", "mail"), Each(110));
}

TEST_P(Turns, WithoutEveryDtIsOneAndAParamMayTakeItsName) {
  const std::string kind = "kinds.a = { start = 1, vars.v = 0, rules = [{ do = 'v += dt' }] }\n";
  EXPECT_EQ(start(kind).tick(3).first("a", "v"), 3);
  EXPECT_EQ(start(kind + "params.dt = 0.5").tick(3).first("a", "v"), 1.5);
}

}  // namespace
}  // namespace droves::language
