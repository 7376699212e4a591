// Lotteries: for a kill, for a write, and for room to be born.
#include <numeric>

#include "tests/language/fixture.h"

namespace droves::language {
namespace {

DROVES_LANGUAGE_SUITE(Lotteries);

/// One new loaf on each tick, which three ants and two bees all reach at once.
constexpr const char* kScramble = R"toml(
  world.rules = [{ do = "spawn(loaf)" }]
  kinds.loaf = { start = 1, place = [5, 5] }
  [kinds.ant]
  start = 3
  place = [5, 5]
  vars = { won = 0, tried = 0 }
  senses.meal = { of = "loaf", within = 1 }
  actions.eat = { target = "meal", during = "tried += 1", do = ["won += 1", "kill(target)"] }
  [kinds.bee]
  start = 2
  place = [5, 5]
  vars.won = 0
  senses.meal = { of = "loaf", within = 1 }
  actions.eat = { target = "meal", do = ["kill(target)", "won += 1"] }
)toml";

Values wins_of_all(Trial& run) {
  Values wins = run.all("ant", "won");
  for (const float won : run.all("bee", "won")) wins.push_back(won);
  return wins;
}

TEST_P(Lotteries, AKillHasOneWinnerAndLosersSkipOnlyTheirDo) {
  auto run = start(kScramble);
  EXPECT_THAT(wins_of_all(run.tick()), testing::UnorderedElementsAre(1, 0, 0, 0, 0));
  EXPECT_THAT(run.all("ant", "tried"), ElementsAre(1, 1, 1));
  EXPECT_THAT(run.all("loaf", "id"), ElementsAre(1));
}

TEST_P(Lotteries, AKillIsFairBetweenIdsAndKinds) {
  auto run = start(kScramble);
  const Values wins = wins_of_all(run.tick(600));
  EXPECT_EQ(std::accumulate(wins.begin(), wins.end(), 0.0F), 600);
  for (const float won : wins) EXPECT_THAT(won, AsByChance(0.2, 600));
}

TEST_P(Lotteries, TheLoserOfAKillFailsWithNoCooldown) {
  auto run = start(R"toml(
    kinds.loaf = { start = 3, place = [5, 5] }
    [kinds.ant]
    start = 3
    place = [5, 5]
    vars = { ate_on = -1, busy = 0 }
    senses.meal = { of = "loaf", within = 1 }
    actions.eat = { target = "meal", cooldown = 9, do = ["kill(target)", "ate_on = tick"] }
    rules = [{ do = "busy = doing(eat)" }]
  )toml");
  EXPECT_THAT(run.tick().all("ant", "busy"), testing::UnorderedElementsAre(1, 0, 0));
  EXPECT_THAT(run.tick(2).all("ant", "ate_on"), testing::UnorderedElementsAre(0, 1, 2));
}

TEST_P(Lotteries, OnlyThoseThatFinishEnterForAKill) {
  auto run = start(R"toml(
    kinds.loaf = { start = 1, place = [5, 5] }
    [kinds.ant]
    start = 50
    place = [5, 5]
    vars.won = 0
    senses.meal = { of = "loaf", within = 1 }
    actions.eat = { target = "meal", lasts = "1 + (id != 7)", do = ["kill(target)", "won = 1"] }
  )toml");
  Values only_seven(50, 0);
  only_seven[7] = 1;
  EXPECT_EQ(run.tick(2).all("ant", "won"), only_seven);
}

TEST_P(Lotteries, AWinnerActsEvenIfItIsKilledInTheSamePhase) {
  auto run = start(R"toml(
    world.vars = { blows = 0, survivors = 0 }
    [kinds.duellist]
    start = 2
    place = [5, 5]
    senses.foe = { of = "duellist", within = 1 }
    actions.strike = { target = "foe", do = ["kill(target)", "world.blows += 1"] }
    rules = [{ do = "world.survivors += 1" }]
  )toml");
  EXPECT_EQ(run.tick().count("duellist"), 0U);
  EXPECT_EQ(run.world_var("blows"), 2);
  EXPECT_EQ(run.world_var("survivors"), 0);
}

TEST_P(Lotteries, OneOfSeveralSetsOfAVarWinsFairly) {
  auto run = start(R"toml(
    world.vars.voice = -1
    kinds.wall = { start = 1, vars.mark = -1 }
    [kinds.dot]
    start = 4
    senses.near = { of = "wall", within = "inf" }
    actions.write = { target = "near", move = "stay", do = ["target.mark = id", "world.voice = id"] }
  )toml");
  Values marks;
  Values voices;
  for (int tick = 0; tick < 400; ++tick) {
    marks.push_back(run.tick().first("wall", "mark"));
    voices.push_back(static_cast<float>(run.world_var("voice")));
  }
  for (const Values& winners : {marks, voices}) {
    EXPECT_THAT(winners, Each(testing::AnyOf(0, 1, 2, 3)));
    for (const int id : {0, 1, 2, 3}) EXPECT_THAT(how_many(winners, id), AsByChance(0.25, 400));
  }
}

TEST_P(Lotteries, BirthsPastTheLimitAreRefusedAndCounted) {
  auto run = start("kinds.dot = { start = 3, limit = 10, rules = [{ do = 'breed()' }] }");
  EXPECT_EQ(run.tick().count("dot"), 6U);
  EXPECT_EQ(run.refused("dot"), 0U);
  EXPECT_THAT(run.tick().all("dot", "id"), ElementsAre(0, 1, 2, 3, 4, 5, 6, 7, 8, 9));
  EXPECT_EQ(run.refused("dot"), 2U);
  EXPECT_EQ(run.tick().refused("dot"), 12U);
}

TEST_P(Lotteries, TheLimitHoldsAtTheStart) {
  auto run = start("kinds.dot = { start = 8, limit = 5 }");
  EXPECT_EQ(run.count("dot"), 5U);
  EXPECT_EQ(run.refused("dot"), 3U);
}

TEST_P(Lotteries, TheDeadMakeRoomInTheSameCommit) {
  auto run = start("kinds.dot = { start = 3, limit = 3, rules = [{ do = ['die()', 'breed()'] }] }");
  EXPECT_THAT(run.tick().all("dot", "id"), ElementsAre(3, 4, 5));
}

TEST_P(Lotteries, RoomToBeBornIsFairBetweenParentsStatementsAndChildren) {
  // Eight eggs ask on each tick, each with its own tag, and two are let in.
  auto run = start(R"toml(
    kinds.egg = { limit = 2, vars.tag = 0, rules = [{ do = "die()" }] }
    [kinds.hen]
    start = 2
    [[kinds.hen.rules]]
    do = ["spawn(egg, 2, tag = 4 * id + index)", "spawn(egg, 2, tag = 4 * id + 2 + index)"]
  )toml");
  Values tags;
  for (int tick = 0; tick < 400; ++tick) {
    const Values admitted = run.tick().all("egg", "tag");
    ASSERT_THAT(admitted, SizeIs(2));
    ASSERT_LT(admitted[0], admitted[1]);
    tags.insert(tags.end(), admitted.begin(), admitted.end());
  }
  for (int tag = 0; tag < 8; ++tag) EXPECT_THAT(how_many(tags, tag), AsByChance(0.25, 400)) << tag;
}

}  // namespace
}  // namespace droves::language
