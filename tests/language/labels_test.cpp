// Labels, vars with a `per`, and bags.
#include "tests/language/fixture.h"

namespace droves::language {
namespace {

using testing::UnorderedElementsAre;

DROVES_LANGUAGE_SUITE(Labels);

const std::string kLists = R"toml(
  labels.trades = ["none", "farmer", "wood cutter"]
  labels.goods = ["food", "wood", "none"]
)toml";

TEST_P(Labels, AreTheirPlacesInTheListThatTheirUseCallsFor) {
  auto run = start(kLists + R"toml(
    [kinds.a]
    start = 1
    vars.job = { label = "trades", start = "'wood cutter'" }
    vars.load = { label = "goods", start = "if(job == 'none', 'food', 'none')" }
    derived = { idle = "'none' == job", named = "goods['none']", alone = "'farmer'" }
    rules = [{ do = "job += 5" }]
  )toml");
  EXPECT_EQ(run.first("a", "job"), 2);
  EXPECT_EQ(run.first("a", "load"), 2);
  EXPECT_EQ(run.first("a", "idle"), 0);
  EXPECT_EQ(run.first("a", "named"), 2);
  EXPECT_EQ(run.first("a", "alone"), 1);
  EXPECT_EQ(run.tick().first("a", "job"), 2) << "a label stays within its list";
}

TEST_P(Labels, AStatementThatSetsEachRunsForEveryLabelInTurn) {
  auto run = start(kLists + R"toml(
    world.vars.sold = { per = "goods" }
    [kinds.a]
    start = 1
    links.twin.of = "a"
    vars = { bag = { per = "goods", start = "1 + each" }, luck_in = { per = "goods" } }
    rules = [{ do = ["twin = self", "bag[each] += total(bag)", "world.sold[each] += each * bag[each]", "luck_in[each] = random()", "twin.luck_in[each] += 10"] }]
    derived.sold = "total(world.sold)"
  )toml");
  run.tick();
  // 1 + 6, then 2 + 12, then 3 + 24.
  EXPECT_EQ(run.first("a", "bag[food]"), 7);
  EXPECT_EQ(run.first("a", "bag[none]"), 27);
  EXPECT_EQ(run.first("a", "sold"), 14 + 2 * 27);
  EXPECT_NE(run.first("a", "luck_in[food]"), run.first("a", "luck_in[wood]"));
  EXPECT_GE(run.tick().first("a", "luck_in[none]"), 10);
}

TEST_P(Labels, AVarNamedEachIsAnOrdinaryIndex) {
  auto run = start(kLists + R"toml(
    [kinds.a]
    start = 1
    vars = { bag = { per = "goods" }, each = 1 }
    rules = [{ do = "bag[each] += 1" }]
  )toml");
  EXPECT_EQ(run.tick().first("a", "bag[wood]"), 1);
  EXPECT_EQ(run.first("a", "bag[food]"), 0);
}

TEST_P(Labels, EachElementHasItsOwnStartBoundsAndDraws) {
  auto run = start(kLists + R"toml(
    [kinds.a]
    start = 1
    vars.skill = { per = "trades", start = "10 + each", max = { farmer = 5 } }
    vars.luck_in = { per = "goods", start = "random()" }
    derived = { all = "total(skill)", left = "room(skill['farmer'])" }
  )toml");
  EXPECT_EQ(run.first("a", "all"), 10 + 5 + 12);
  EXPECT_EQ(run.first("a", "left"), 0);
  EXPECT_NE(run.first("a", "luck_in[food]"), run.first("a", "luck_in[wood]"));
}

TEST_P(Labels, AnIndexIsRoundedDownWorkedOutOnceAndMayPickNothing) {
  auto run = start(kLists + R"toml(
    world.vars.tally = { per = "goods" }
    [kinds.a]
    start = 5
    vars = { v = { per = "goods", start = "each + 1" }, seen = 0 }
    derived = { at = "id - 0.5", first_left = "if(v[0] > 0, 0, if(v[1] > 0, 1, 2))" }
    rules = [{ do = ["seen = v[at]", "world.tally[at] += 7", "v[first_left] = 0"] }]
  )toml");
  EXPECT_THAT(run.tick().all("a", "seen"), ElementsAre(0, 1, 2, 3, 0));
  EXPECT_THAT(run.all("a", "v[food]"), Each(0));
  EXPECT_THAT(run.all("a", "v[wood]"), Each(2));
  for (const char* name : {"tally[food]", "tally[wood]", "tally[none]"})
    EXPECT_EQ(run.world_var(name), 7);
}

TEST_P(Labels, GoodsFillWholeSlotsAndShareThem) {
  auto run = start(kLists + R"toml(
    [kinds.a]
    start = 1
    vars.bag = { per = "goods", slots = 3, stack = { food = 6, wood = 4 }, start = { food = 7 } }
    derived = { food_room = "room(bag['food'])", wood_room = "room(bag['wood'])" }
    rules = [{ do = ["bag['wood'] += 100", "bag['none'] += 1"] }]
  )toml");
  EXPECT_EQ(run.first("a", "food_room"), 18 - 7);
  EXPECT_EQ(run.first("a", "wood_room"), 4);
  EXPECT_EQ(run.tick().first("a", "bag[wood]"), 4);
  EXPECT_EQ(run.first("a", "bag[none]"), 0);
  EXPECT_EQ(run.first("a", "food_room"), 12 - 7);
}

std::string chest(const std::string& rest) {
  return kLists + R"toml(
    [kinds.chest]
    start = 1
    place = [5, 5]
    vars.bag = { per = "goods", slots = 2, stack = 6, start = { food = 1 } }
    [kinds.hand]
    place = [5, 5]
    vars.won = 0
    senses.box = { of = "chest", within = 1 }
  )toml" +
         rest;
}

TEST_P(Labels, ClaimsToAddDifferentGoodsShareOneLottery) {
  // Each alone would fit the one empty slot.
  const std::string text = chest(R"toml(
    start = 2
    actions.put = { target = "box", claim = "target.bag[1 + id] += 2", do = "won = 1" }
  )toml");
  Values first_wins;
  for (uint64_t seed = 1; seed <= 20; ++seed) {
    auto run = start(text, {}, seed);
    EXPECT_THAT(run.tick().all("hand", "won"), UnorderedElementsAre(0, 1));
    EXPECT_EQ(run.first("chest", "bag[wood]") + run.first("chest", "bag[none]"), 2);
    first_wins.push_back(run.first("hand", "won"));
  }
  EXPECT_EQ(distinct(first_wins), 2);
}

TEST_P(Labels, ASlotThatWasGrantedBeforeBeginIsTakenBeforeDo) {
  auto run = start(chest(R"toml(
    start = 3
    [kinds.hand.actions]
    early = { target = "box", when = "id == 0", claim = "target.bag['wood'] += 1", begin = "won = 1" }
    late = { target = "box", when = "id == 1", claim = "target.bag['none'] += 1", do = "won = 1" }
  )toml"));
  EXPECT_THAT(run.tick().all("hand", "won"), ElementsAre(1, 0, 0));
}

TEST_P(Labels, ItemsAreConservedAndBagsNeverOverflowInACrowd) {
  const std::string text = kLists + R"toml(
    world.size = 8
    [kinds.trader]
    start = 60
    vars.bag = { per = "goods", slots = 3, stack = { food = 2, wood = 5 }, start = "floor(3 * random())" }
    derived.good = "floor(3 * luck())"
    derived.all = "total(bag)"
    derived.filled = "-floor(-bag['food'] / 2) - floor(-bag['wood'] / 5) + bag['none']"
    senses.near = { of = "trader", within = 2, best = "random()" }
    actions.give = { target = "near", reach = 3, when = "bag[good] >= 1", claim = "target.bag[good] += 1", do = "bag[good] -= 1" }
    actions.roam = { move = "wander", weight = 0.5 }
  )toml";
  for (uint64_t seed = 1; seed <= 3; ++seed) {
    auto run = start(text, {}, seed);
    const Values first = run.all("trader", "all");
    for (int tick = 0; tick < 40; ++tick) {
      ASSERT_EQ(total(run.tick().all("trader", "all")), total(first));
      ASSERT_THAT(run.all("trader", "filled"), Each(testing::Le(3)));
    }
    EXPECT_NE(run.all("trader", "all"), first);
    EXPECT_THAT(run.warnings(), IsEmpty());
  }
}

TEST_P(Labels, AnArgumentCanSetEveryLabel) {
  auto run = start(R"toml(
    labels.goods = ["food", "wood", "axe"]
    kinds.corpse.vars.bag = { per = "goods", start = 9 }
    [kinds.person]
    start = 1
    vars.bag = { per = "goods", start = "2 + each" }
    rules = [{ do = ["spawn(corpse, 2, bag[each] = bag[each] + 10 * index)", "breed(bag[1] = 7)"] }]
  )toml");
  EXPECT_THAT(run.tick().all("corpse", "bag[food]"), ElementsAre(2, 12));
  EXPECT_THAT(run.all("corpse", "bag[axe]"), ElementsAre(4, 14));
  EXPECT_THAT(run.all("person", "bag[wood]"), ElementsAre(3, 7));
}

}  // namespace
}  // namespace droves::language
