// Links, the sums over them, two parents and death rules.
#include "tests/language/fixture.h"

namespace droves::language {
namespace {

using testing::AnyOf;
using testing::UnorderedElementsAre;

DROVES_LANGUAGE_SUITE(Links);

/// House `i` stands at (10 i, 0). `rest` goes on in the people's table.
std::string street(const std::string& rest) {
  return R"toml(
    params = { houses = 1, people = 0 }
    world = { size = [100, 50], day = 1000 }
    [kinds.house]
    start = "houses"
    place = ["10 * id", 0]
    vars = { wood = { start = 10, min = 0 }, beds = 2 }
    links.tenants = { from = "person.home" }
    derived = { living = "tenants.count", years = "tenants.sum(other.years * beds)", mean_y = "tenants.mean(other.dy)" }
    [kinds.person]
    start = "people"
    place = [3, 4]
    vars = { years = "id + 1", won = 0 }
    links = { home = { of = "house", limit = "beds" }, mate = { of = "kin", mutual = true }, pal = { of = "person" } }
    derived = { at = "if(home, home.id, -1)", with = "if(mate, mate.id, -1)", far = "home.distance", likes = "if(pal, pal.id, -1)" }
    senses.house = { of = "house", within = "inf" }
  )toml" +
         rest;
}

TEST_P(Links, AnEmptyOneReadsAsZeroEqualsOnlyNoneAndIsFarAway) {
  auto run = start(street(R"toml(
    rules = [{ do = ["home.wood += 1", "won = (mate == pal) + 2 * (mate == none) + 4 * (pal != self) + home.wood"] }]
  )toml"),
                   {{"people", 1}});
  EXPECT_EQ(run.tick().first("person", "won"), 6);
  EXPECT_EQ(run.first("person", "far"), 150);
  EXPECT_EQ(run.first("house", "wood"), 10);
}

TEST_P(Links, ALimitIsKeptByLotteryAndSumsFollowAtTheCommit) {
  auto run = start(street(R"toml(
    rules = [{ when = "not home", claim = "home = house", do = ["won = home.distance", "home.wood += years"] }]
  )toml"),
                   {{"people", 5}});
  EXPECT_THAT(run.tick(2).all("person", "won"), UnorderedElementsAre(5, 5, 0, 0, 0));
  const float years = run.first("house", "wood") - 10;
  EXPECT_EQ(run.first("house", "living"), 2);
  EXPECT_EQ(run.first("house", "years"), 2 * years);
  EXPECT_EQ(run.save_and_resume().first("house", "mean_y"), 4);
}

TEST_P(Links, OneWhoIsThereAlreadyWinsAndOneWhoLeavesMakesRoomInTheNextPhase) {
  auto run = start(street(R"toml(
    rules = [
      { when = "id < 2 or tick > 0", claim = "home = house", do = "won += 1" },
      { when = "id == 0 and tick >= 1", do = "home = none" },
    ]
  )toml"),
                   {{"people", 3}});
  EXPECT_THAT(run.tick(2).all("person", "won"), ElementsAre(2, 2, 0));
  EXPECT_THAT(run.all("person", "at"), ElementsAre(-1, 0, -1));
}

TEST_P(Links, NewbornsShareWhatRoomIsLeft) {
  std::string text = street("");
  text.insert(text.find("[kinds.person]"),
              "rules = [{ do = 'spawn(person, 1 + 3 * tick, home = self)' }]\n");
  auto run = start(text);
  EXPECT_THAT(run.tick(2).all("person", "at"), UnorderedElementsAre(0, 0, -1, -1, -1));
  EXPECT_EQ(run.first("person", "at"), 0);
}

/// Each claims the one that `wants` names.
std::string suitors(const std::string& wants, const std::string& more = "") {
  return street("senses.love = { of = 'person', within = 1, where = 'other.id == " + wants +
                "' }\n" + "rules = [{ when = 'tick == 0', claim = 'mate = love', do = 'won = 1' }" +
                more + "]");
}

TEST_P(Links, AMutualClaimSetsBothEndsAndNoneClearsBoth) {
  auto run = start(suitors("id + 1", ", { when = 'tick == 1 and id == 1', do = 'mate = none' }"),
                   {{"people", 2}});
  EXPECT_THAT(run.tick().all("person", "with"), ElementsAre(1, 0));
  EXPECT_THAT(run.all("person", "won"), ElementsAre(1, 0));
  EXPECT_THAT(run.tick().all("person", "with"), Each(-1));
}

TEST_P(Links, TwoClaimsThatNameEachOtherBothWin) {
  EXPECT_THAT(start(suitors("1 - id"), {{"people", 2}}).tick().all("person", "won"), Each(1));
}

TEST_P(Links, InARingOfThreeOneClaimWinsAndEachHasItsChance) {
  Values alone;
  for (uint64_t seed = 1; seed <= 60; ++seed) {
    const Values with =
        start(suitors("(id + 1) % 3"), {{"people", 3}}, seed).tick().all("person", "with");
    EXPECT_THAT(with, AnyOf(ElementsAre(1, 0, -1), ElementsAre(-1, 2, 1), ElementsAre(2, -1, 0)));
    alone.push_back(static_cast<float>(std::ranges::find(with, -1) - with.begin()));
  }
  for (const float id : {0.0F, 1.0F, 2.0F})
    EXPECT_THAT(how_many(alone, id), AsByChance(1.0 / 3, 60));
}

TEST_P(Links, OneIsATargetAtAnyDistanceAndCanBeSetOnAnother) {
  auto run = start(street(R"toml(
    senses.next = { of = "person", within = "inf", where = "other.id == 1" }
    actions.visit = { target = "pal", speed = 30, do = "target.pal = self" }
    rules = [{ on = "birth", do = "x = 3 + 60 * id" }, { when = "id == 0", do = "pal = next" }]
  )toml"),
                   {{"people", 2}});
  EXPECT_THAT(run.tick(2).all("person", "likes"), ElementsAre(1, -1));
  EXPECT_EQ(run.first("person", "x"), 33);
  EXPECT_THAT(run.tick().all("person", "likes"), ElementsAre(1, 0));
}

TEST_P(Links, ADeathRuleStillHasItsLinksAndThenLinksToItEmpty) {
  auto run = start(street(R"toml(
    senses.love = { of = "person", within = 1 }
    rules = [
      { when = "tick == 0", claim = "home = house" },
      { when = "tick == 0", claim = "mate = love" },
      { when = "tick == 1 and id == 1", do = "die('fate')" },
      { on = "death", do = ["home.wood += 5", "mate.won = years", "spawn(house, wood = years)"] },
    ]
  )toml"),
                   {{"people", 2}});
  EXPECT_THAT(run.tick(2).all("house", "wood"), ElementsAre(15, 2));
  EXPECT_THAT(run.all("house", "living"), ElementsAre(1, 0));
  EXPECT_THAT(run.all("person", "won"), ElementsAre(2));
  EXPECT_THAT(run.all("person", "with"), ElementsAre(-1));
}

TEST_P(Links, NoneDanglesOverfillsOrIsOneSidedInACrowdThatComesAndGoes) {
  const std::string text = R"toml(
    world = { size = 12, rules = [{ do = "spawn(house)" }] }
    [kinds.house]
    rules = [{ when = "random() < 0.1", do = "die()" }]
    [kinds.person]
    start = 60
    limit = 90
    links = { home = { of = "house", limit = 3 }, mate = { of = "kin", mutual = true } }
    derived = { at = "if(home, home.id, -1)", with = "if(mate, mate.id, -1)" }
    senses = { house = { of = "house", within = 5 }, love = { of = "kin", within = 2, best = "random()" } }
    brain.pick = { top = 3 }
    actions.move_in = { target = "house", reach = 9, claim = "home = target" }
    actions.wed = { target = "love", reach = 9, claim = "mate = target", begin = "heading = 0" }
    actions.roam = { move = "wander" }
    rules = [
      { when = "random() < 0.2", claim = "mate = love", do = "breed(2, home = home)" },
      { when = "random() < 0.1", do = "mate = none" },
      { when = "random() < 0.04", do = "die()" },
    ]
  )toml";
  for (uint64_t seed = 1; seed <= 3; ++seed) {
    auto run = start(text, {}, seed);
    double housed = 0;
    double paired = 0;
    for (int tick = 0; tick < 50; ++tick) {
      const Values ids = run.tick().all("person", "id");
      const Values homes = run.all("person", "at");
      const Values mates = run.all("person", "with");
      const Values houses = run.all("house", "id");
      for (size_t i = 0; i < ids.size(); ++i) {
        const auto partner = static_cast<size_t>(std::ranges::find(ids, mates[i]) - ids.begin());
        ASSERT_TRUE(mates[i] < 0 ||
                    (partner < ids.size() && partner != i && mates[partner] == ids[i]));
        ASSERT_TRUE(homes[i] < 0 ||
                    (how_many(houses, homes[i]) == 1 && how_many(homes, homes[i]) <= 3));
      }
      housed += static_cast<double>(ids.size()) - how_many(homes, -1);
      paired += static_cast<double>(ids.size()) - how_many(mates, -1);
    }
    EXPECT_GT(std::min(housed, paired), 250);
  }
}

const std::string kCouple = R"toml(
  params.mutation = 0
  [kinds.a]
  start = 2
  place = [1, 1]
  genes = { g = { start = "id", chance = "mutation", step = 10 }, h = "id" }
  dna.length = 20
  vars.litter = 0
  derived = { expecting = "conceived", letters = "dna(0, 20)" }
  senses.love = { of = "a", within = 1, when = "tick == 0" }
  rules = [
    { on = "birth", when = "id == 1", do = ["shift_dna(0, 1)", "shift_dna(19, 2)"] },
    { when = "id == 0", do = "conceive(love)" },
    { when = "id == 1", do = "die()" },
    { when = "id == 0 and (tick == 1 or tick == 2)", do = "breed(400, litter = tick)" },
  ]
)toml";

TEST_P(Links, EachGeneAndLetterComesFromEitherParentThoughOneHasDied) {
  auto run = start(kCouple);
  EXPECT_THAT(run.tick().save_and_resume().all("a", "expecting"), ElementsAre(1));
  const Values g = run.tick().all("a", "g");
  const Values h = run.all("a", "h");
  double both = 0;
  for (size_t i = 0; i < g.size(); ++i) both += g[i] * h[i];
  EXPECT_THAT(how_many(g, 1), AsByChance(0.5, 400));
  EXPECT_THAT(both, AsByChance(0.25, 400));
  for (const float sum : {1.0F, 2.0F, 3.0F})
    EXPECT_THAT(how_many(run.all("a", "letters"), sum), AsByChance(0.25, 400));

  // The copy is used up, so the second litter has one parent.
  EXPECT_EQ(run.first("a", "expecting"), 0);
  EXPECT_EQ(how_many(run.tick().all("a", "g"), 1), how_many(g, 1));
  EXPECT_EQ(run.count("a"), 801);
}

TEST_P(Links, AGeneMutatesAfterItIsPicked) {
  const Values g = start(kCouple, {{"mutation", 1}}).tick(2).all("a", "g");
  for (const float value : {-10.0F, -9.0F, 10.0F, 11.0F})
    EXPECT_THAT(how_many(g, value), AsByChance(0.25, 400));
}

// The ant stands at x = 1, and the bees at 2 and 3.
TEST_P(Links, TwoSensesAreEqualOnlyIfTheyFoundTheSameAgent) {
  for (const auto& [test, holds] :
       std::vector<std::pair<std::string, float>>{{"near == far", 0},
                                                  {"near != far", 1},
                                                  {"far == far_bug", 1},
                                                  {"near == far_bug", 0},
                                                  {"bug == ant", 1},
                                                  {"bug == near", 0},
                                                  {"bug == far_bug", 0},
                                                  {"ant == near", 0},
                                                  {"blind == blind", 0},
                                                  {"blind == none", 1},
                                                  {"near == 1", 1},
                                                  {"(not near) == (not far)", 1}}) {
    auto run = start(R"toml(
      traits.insect = {}
      kinds.ant = { is = "insect", start = 1, place = [1, 0] }
      kinds.bee = { is = "insect", start = 2, place = ["2 + id", 0] }
      [kinds.watcher]
      start = 1
      place = [0, 0]
      vars.said = -1
      senses.near = { of = "bee", within = 9 }
      senses.far = { of = "bee", within = 9, best = "distance" }
      senses.blind = { of = "bee", within = 1 }
      senses.ant = { of = "ant", within = 9 }
      senses.bug = { of = "insect", within = 9 }
      senses.far_bug = { of = "insect", within = 9, best = "distance" }
      rules = [{ do = "said = )toml" +
                     test + "\" }]");
    EXPECT_EQ(run.tick().first("watcher", "said"), holds) << test;
  }
}

}  // namespace
}  // namespace droves::language
