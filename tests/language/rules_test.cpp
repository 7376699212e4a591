// When rules run, and the order of a tick.
#include "tests/language/fixture.h"

namespace droves::language {
namespace {

DROVES_LANGUAGE_SUITE(Rules);

TEST_P(Rules, ADayRunsDawnThenEachTickThenDusk) {
  auto run = start(R"toml(
    world.day = 2
    [kinds.dot]
    start = 1
    vars.log = 0
    actions.work.do = "log = 10 * log + 2"
    rules = [
      { on = "dusk", do = "log = 10 * log + 4" },
      { on = "tick", do = "log = 10 * log + 3" },
      { on = "dawn", do = "log = 1" },
      { on = "birth", do = "log = 9" },
    ]
  )toml");
  EXPECT_EQ(run.first("dot", "log"), 9);
  EXPECT_THAT(run.history("dot", "log", 3), ElementsAre(123, 123234, 123));
}

TEST_P(Rules, DuskStillBelongsToItsTickAndDay) {
  auto run = start(R"toml(
    [world]
    day = 4
    vars = { ticks = 0, days = 0, hour = 0 }
    rules = [{ on = "dusk", do = ["ticks = tick", "days = day", "hour = time"] }]
    [kinds.dot]
  )toml");
  EXPECT_EQ(run.tick(8).world_var("ticks"), 7);
  EXPECT_EQ(run.world_var("days"), 1);
  EXPECT_EQ(run.world_var("hour"), 0.75);
}

TEST_P(Rules, EveryCountsTicksOrForDawnAndDuskDays) {
  const std::string text = R"toml(
    world.day = 2
    [kinds.dot]
    start = 1
    vars = { ticks = 0, dawns = 0, dusks = 0 }
    rules = [
      { every = 3, do = "ticks += 1" },
      { on = "dawn", every = 2, do = "dawns += 1" },
      { on = "dusk", every = 2, do = "dusks += 1" },
    ]
  )toml";
  EXPECT_THAT(start(text).history("dot", "ticks", 7), ElementsAre(1, 1, 1, 2, 2, 2, 3));
  EXPECT_THAT(start(text).history("dot", "dawns", 7), ElementsAre(1, 1, 1, 1, 2, 2, 2));
  EXPECT_THAT(start(text).history("dot", "dusks", 7), ElementsAre(0, 1, 1, 1, 1, 2, 2));
}

TEST_P(Rules, TheWorldsGoFirstAndWriteAtOnce) {
  auto run = start(R"toml(
    kinds.dot = { start = 1, vars.seen = 0, rules = [{ do = "seen = world.level" }] }
    [world]
    vars.level = 1
    rules = [{ do = "level += 2" }, { when = "level == 3", do = "level *= 5" }]
  )toml");
  EXPECT_THAT(run.history("dot", "seen", 2), ElementsAre(15, 17));
}

TEST_P(Rules, EndDayMakesThisTickTheDaysLast) {
  auto run = start(R"toml(
    world = { day = 4, rules = [{ when = "tick == 1", do = "end_day()" }] }
    [kinds.dot]
    start = 1
    vars.log = 0
    rules = [
      { on = "dawn", do = "log = 100" },
      { do = "log += 4 * time" },
      { on = "dusk", do = "log += 10" },
    ]
  )toml");
  EXPECT_THAT(run.history("dot", "log", 7), ElementsAre(100, 111, 100, 101, 103, 116, 100));
  EXPECT_EQ(run.clock(), (Clock{.tick = 7, .day = 2, .since_dawn = 1}));
}

TEST_P(Rules, EndDayAtDawnLeavesADayOfOneTick) {
  auto run = start("world.rules = [{ on = 'dawn', do = 'end_day()' }]\n[kinds.dot]");
  EXPECT_EQ(run.tick(3).clock(), (Clock{.tick = 3, .day = 3, .since_dawn = 0}));
}

TEST_P(Rules, ThoseThatDieAtDawnDoNotAct) {
  auto run = start(R"toml(
    world.vars.acts = 0
    [kinds.dot]
    start = 3
    actions.work.do = "world.acts += 1"
    rules = [{ on = "dawn", when = "id == 1", do = "die()" }]
  )toml");
  EXPECT_EQ(run.tick().world_var("acts"), 2);
}

TEST_P(Rules, OnlyThoseThatLivedThroughATickAgeOrRunItsRules) {
  // Ids 0 to 3 are there from the start, from dawn, from the tick and from dusk.
  auto run = start(R"toml(
    [world]
    day = 1
    rules = [
      { on = "dawn", do = "spawn(dot)" },
      { on = "tick", do = "spawn(dot)" },
      { on = "dusk", do = "spawn(dot)" },
    ]
    [kinds.dot]
    start = 1
    vars = { in_tick = -1, at_dusk = -1 }
    rules = [{ do = "in_tick = age" }, { on = "dusk", do = "at_dusk = age" }]
  )toml");
  run.tick();
  EXPECT_THAT(run.all("dot", "in_tick"), ElementsAre(0, 0, -1, -1));
  EXPECT_THAT(run.all("dot", "at_dusk"), ElementsAre(1, 1, 0, -1));
  EXPECT_THAT(run.all("dot", "age"), ElementsAre(1, 1, 0, 0));
}

TEST_P(Rules, BirthRulesRunOnceAfterTheArguments) {
  auto run = start(R"toml(
    world.rules = [{ when = "tick == 0", do = "spawn(dot, 1, v = 5)" }]
    [kinds.dot]
    start = 1
    vars.v = 1
    dna.start = "AA"
    rules = [{ on = "birth", do = ["v *= 3", "x = v", "shift_dna(1, 2)"] }]
  )toml");
  run.tick(3);
  EXPECT_THAT(run.all("dot", "v"), ElementsAre(3, 15));
  EXPECT_THAT(run.all("dot", "x"), ElementsAre(3, 15));
  EXPECT_THAT(run.dna("dot"), ElementsAre("AG", "AG"));
}

TEST_P(Rules, BirthRulesChangeNothingButTheNewborn) {
  const auto at_birth = [](const std::string& statement) {
    return "world.vars.pot = 0\nkinds.dot.rules = [{ on = 'birth', do = '" + statement + "' }]";
  };
  EXPECT_NO_THROW(start(at_birth("x = world.pot")));
  for (const char* statement : {"world.pot += 1", "breed()", "spawn(dot)", "die()", "end_day()"}) {
    EXPECT_THROW(start(at_birth(statement)), InputError) << statement;
  }
}

}  // namespace
}  // namespace droves::language
