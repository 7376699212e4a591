// Claims: writes that are granted only if they fit.
#include "tests/language/fixture.h"

namespace droves::language {
namespace {

using testing::UnorderedElementsAre;

DROVES_LANGUAGE_SUITE(Claims);

/// `actions` are the hands', who all stand at the barn.
std::string barn(const std::string& actions) {
  return R"toml(
    params = { stock = 1, hands = 10 }
    [kinds.barn]
    start = 1
    place = [5, 5]
    vars.food = { start = "stock", min = 0, max = "60 + 4 * (id + 1)" }
    [kinds.hand]
    start = "hands"
    place = [5, 5]
    vars = { got = 0, tried = 0 }
    senses.store = { of = "barn", within = 1 }
    [kinds.hand.actions]
    )toml" +
         actions;
}

TEST_P(Claims, TenCannotEatOneLoaf) {
  auto run = start(barn(R"toml(
    eat = { target = "store", claim = "target.food -= 1", during = "tried += 1", do = "got += 1" }
  )toml"));
  EXPECT_EQ(total(run.tick(3).all("hand", "got")), 1);
  // Each tries until it is refused, which the winner is on its second try.
  EXPECT_EQ(total(run.all("hand", "tried")), 10 + 1);
  EXPECT_EQ(run.first("barn", "food"), 0);
  EXPECT_THAT(run.warnings(), IsEmpty());
}

TEST_P(Claims, AdditionsStopAtTheMax) {
  auto run = start(barn("haul = { target = 'store', claim = 'target.food += 2', do = 'got -= 2' }"),
                   {{"stock", 60}, {"hands", 5}});
  EXPECT_THAT(run.tick().all("hand", "got"), UnorderedElementsAre(-2, -2, 0, 0, 0));
  EXPECT_EQ(run.first("barn", "food"), 64);
}

TEST_P(Claims, TakingsAndAdditionsAreCountedApart) {
  // The even ids add 1 and the odd ones take 1, so the barn's one loaf goes to just one of them.
  auto run = start(barn(R"toml(
    swap = { target = "store", claim = "target.food += 1 - 2 * (id % 2)", do = "got += 1" }
  )toml"));
  EXPECT_EQ(total(run.tick().all("hand", "got")), 5 + 1);
  EXPECT_EQ(run.first("barn", "food"), 1 + 5 - 1);
}

TEST_P(Claims, OneThatCouldNotFitAloneStandsInNobodysWay) {
  auto run = start(barn(R"toml(
    eat = { target = "store", claim = "target.food -= if(id < 8, 9, 1)", do = "got += 1" }
  )toml"),
                   {{"stock", 2}});
  EXPECT_THAT(run.tick().all("hand", "got"), ElementsAre(0, 0, 0, 0, 0, 0, 0, 0, 1, 1));
}

TEST_P(Claims, TheLineClosesAtTheFirstThatDoesNotFit) {
  // Of 3, 3 and 1 from 4: the 1 loses only if it comes last, which is one order in three.
  double wins = 0;
  for (uint64_t seed = 1; seed <= 60; ++seed) {
    auto run = start(barn(R"toml(
      eat = { target = "store", claim = "target.food -= if(id < 2, 3, 1)", do = "got += 1" }
    )toml"),
                     {{"stock", 4}, {"hands", 3}}, seed);
    const Values got = run.tick().all("hand", "got");
    EXPECT_EQ(got[0] + got[1], 1);
    wins += got[2];
  }
  EXPECT_THAT(wins, AsByChance(2.0 / 3, 60));
}

TEST_P(Claims, WithABeginItIsSettledOnceAndFirstAndALoserRunsNothing) {
  auto run = start(barn(R"toml(
    [kinds.hand.actions.eat]
    target = "store"
    claim = "target.food -= 1"
    lasts = 3
    cooldown = 99
    begin = "got += 1"
    during = "tried += 1"
  )toml"),
                   {{"stock", 2}, {"hands", 3}});
  EXPECT_THAT(run.tick(5).all("hand", "tried"), UnorderedElementsAre(3, 3, 0));
  EXPECT_THAT(run.all("hand", "got"), UnorderedElementsAre(1, 1, 0));
}

TEST_P(Claims, ThoseBeforeDoAllowForThoseBeforeBegin) {
  auto run = start(barn(R"toml(
    early = { target = "store", when = "id < 2", claim = "target.food -= 1", begin = "got += 1" }
    late = { target = "store", when = "id >= 2", claim = "target.food -= 1", do = "got += 10" }
  )toml"),
                   {{"stock", 3}});
  EXPECT_EQ(total(run.tick().all("hand", "got")), 12);
  EXPECT_THAT(run.warnings(), IsEmpty());
}

TEST_P(Claims, OneOnAnAgentThatIsKilledInThePhaseLoses) {
  auto run = start(barn(R"toml(
    burn = { target = "store", when = "id == 0", do = "kill(target)" }
    eat = { target = "store", when = "id > 0", claim = "target.food -= 1", do = "got += 1" }
  )toml"),
                   {{"stock", 50}});
  EXPECT_THAT(run.tick().all("hand", "got"), Each(0));
}

TEST_P(Claims, OneBeforeBeginIsSettledBeforeAnyKill) {
  auto run = start(barn(R"toml(
    burn = { target = "store", when = "id == 0", do = "kill(target)" }
    eat = { target = "store", when = "id > 0", claim = "target.food -= 1", begin = "got += 1" }
  )toml"));
  EXPECT_EQ(total(run.tick().all("hand", "got")), 1);
}

TEST_P(Claims, AVarIsHeldToItsBoundAsAFloat) {
  // 0.8 + 0.2 is just over 1 until it is rounded to 32 bits.
  auto run = start(R"toml(
    kinds.cup = { start = 1, place = [5, 5], vars.tea = { start = 0.8, max = 1 } }
    [kinds.hand]
    start = 2
    place = [5, 5]
    senses.near = { of = "cup", within = 1 }
    actions.pour = { target = "near", claim = "target.tea += 0.2" }
  )toml");
  EXPECT_EQ(run.tick().first("cup", "tea"), 1);
  EXPECT_THAT(run.warnings(), IsEmpty());
}

TEST_P(Claims, ARuleReadsItsWhenAndAmountAsThePhaseBeginsAndRunsThoughItsAgentHasDied) {
  auto run = start(R"toml(
    world.vars = { gold = { start = 0, min = 0 }, paid = 0 }
    world.rules = [{ do = "gold = 7" }]
    [kinds.heir]
    start = 5
    vars.due = 2
    rules = [
      { do = ["due = 0", "die()"] },
      { when = "due > 0", claim = "world.gold -= due", do = "world.paid += 1" },
      { do = "world.paid += 100" },
    ]
  )toml");
  EXPECT_EQ(run.tick().world_var("gold"), 1);
  EXPECT_EQ(run.world_var("paid"), 3);
}

TEST_P(Claims, AnAgentsEarlierRuleComesFirst) {
  auto run = start(R"toml(
    world.vars.gold = { start = 1, min = 0 }
    [kinds.heir]
    start = 1
    vars.by = 0
    rules = [
      { on = "dawn", claim = "world.gold -= 1", do = "by += 1" },
      { on = "dawn", claim = "world.gold -= 1", do = "by += 10" },
    ]
  )toml");
  EXPECT_EQ(run.tick().first("heir", "by"), 1);
}

TEST_P(Claims, MoneyIsConservedInACrowd) {
  for (uint64_t seed = 1; seed <= 3; ++seed) {
    auto run = start(R"toml(
      world = { size = 10, vars.bank = { start = 100, min = 0 } }
      metrics.money = "sum(thief, purse) + sum(thief, loot) + world.bank"
      [kinds.thief]
      start = 80
      brain.pick = { top = 3 }
      vars = { purse = { start = 5, min = 0 }, loot = 0 }
      derived.greed = "1 + id % 4"
      senses.mark = { of = "thief", within = 3, best = "other.purse" }
      actions.roam = { move = "wander" }
      actions.rob = { target = "mark", reach = 2, claim = "target.purse -= greed", do = "loot += greed" }
      actions.beg = { target = "mark", reach = 2, lasts = 2, claim = "target.purse -= 1", begin = "loot += 1" }
      rules = [
        { claim = "world.bank -= greed", do = "purse += greed" },
        { when = "random() < 0.1", do = ["world.bank += loot", "loot = 0"] },
      ]
    )toml",
                     {}, seed);
    for (int tick = 0; tick < 60; ++tick) ASSERT_EQ(run.tick().metric("money"), 80 * 5 + 100);
    EXPECT_GT(total(run.all("thief", "loot")), 100);
    EXPECT_THAT(run.warnings(), IsEmpty());
  }
}

}  // namespace
}  // namespace droves::language
