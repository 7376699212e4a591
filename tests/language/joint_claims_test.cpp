// Claims that win or lose together, with each other and with a kill.
#include "tests/language/fixture.h"

namespace droves::language {
namespace {

DROVES_LANGUAGE_SUITE(JointClaims);

/// `more` continues the bakers' table.
std::string bakery(const std::string& more) {
  return R"toml(
    params = { flour_in = 1, water_in = 1, bakers = 5, orders = 1 }
    world.size = [1000, 10]
    world.vars = { flour = { start = "flour_in", min = 0 }, water = { start = "water_in", min = 0 } }
    [kinds.order]
    start = "orders"
    place = ["2 * index", 5]
    vars.tip = { start = 1, min = 0 }
    [kinds.baker]
    start = "bakers"
    place = ["2 * (index % orders)", 5]
    vars.got = 0
    senses.next = { of = "order", within = 1 }
    )toml" +
         more;
}

const std::string kLoaf = R"(claim = ["world.flour -= 1", "world.water -= 1"], do = "got += 1")";

TEST_P(JointClaims, StockForOneLoafMakesExactlyOneOnTheFirstTick) {
  for (const std::string& baking :
       {"actions.bake = {" + kLoaf + "}", "actions.bake = { begin = 'got = 0', " + kLoaf + "}",
        "rules = [{" + kLoaf + "}]"}) {
    for (uint64_t seed = 1; seed <= 5; ++seed) {
      auto run = start(bakery(baking), {}, seed);
      EXPECT_EQ(total(run.tick().all("baker", "got")), 1) << baking;
      EXPECT_EQ(run.world_var("flour") + run.world_var("water"), 0);
      EXPECT_THAT(run.warnings(), IsEmpty());
    }
  }
}

TEST_P(JointClaims, ALoserTakesNothing) {
  auto run = start(bakery("actions.bake = {" + kLoaf + "}"), {{"flour_in", 4}, {"water_in", 2}});
  EXPECT_EQ(total(run.tick(3).all("baker", "got")), 2);
  EXPECT_EQ(run.world_var("flour"), 2);
  EXPECT_EQ(run.world_var("water"), 0);
}

TEST_P(JointClaims, ALoserStandsInNobodysWay) {
  // Ten bakers ask for each of twenty tips, and there is just enough flour for the winners.
  auto run = start(bakery(R"toml(
    actions.bake = { target = "next", claim = ["world.flour -= 1", "target.tip -= 1"], do = "got += 1" }
  )toml"),
                   {{"flour_in", 20}, {"bakers", 200}, {"orders", 20}});
  EXPECT_EQ(total(run.tick().all("baker", "got")), 20);
  EXPECT_THAT(run.all("order", "tip"), Each(0));
  EXPECT_EQ(run.world_var("flour"), 0);
}

TEST_P(JointClaims, HaveTheSameOddsAsSingleClaims) {
  auto run = start(bakery(R"toml(
    rules = [{ when = "id < 300", claim = ["world.flour -= 1", "world.water -= 1"], do = "got = 1" },
             { when = "id >= 300", claim = "world.flour -= 1", do = "got = 2" }]
  )toml"),
                   {{"flour_in", 200}, {"water_in", 1000}, {"bakers", 600}});
  const Values got = run.tick().all("baker", "got");
  EXPECT_EQ(how_many(got, 0.0F), 400);
  EXPECT_THAT(how_many(got, 1.0F), AsByChance(0.5, 200));
  EXPECT_EQ(run.world_var("water"), 1000 - how_many(got, 1.0F));
}

TEST_P(JointClaims, OneVarNamedTwiceIsNotOverdrawn) {
  auto run = start(bakery(R"toml(
    actions.bake = { claim = ["world.flour -= 2", "world.flour -= 1"], do = "got += 1" }
    actions.rest = { weight = 0.1 }
  )toml"),
                   {{"flour_in", 8}});
  EXPECT_EQ(total(run.tick(4).all("baker", "got")), 2);
  EXPECT_EQ(run.world_var("flour"), 2);
  EXPECT_THAT(run.chosen("baker"), Each("rest"));
}

TEST_P(JointClaims, ARefusedActionWaitsUntilAllOfItWouldFit) {
  auto run = start(bakery("actions.bake = {" + kLoaf + R"toml(}
    actions.rest = { weight = 0.1 }
    rules = [{ when = "tick == 2", do = "world.water += 1" }]
  )toml"),
                   {{"water_in", 0}, {"bakers", 1}});
  EXPECT_THAT(run.choices("baker", 4), ElementsAre("bake", "rest", "rest", "bake"));
  EXPECT_EQ(run.first("baker", "got"), 1);
}

const std::string kServe = R"toml(
  actions.serve = { target = "next", claim = "world.flour -= 1", do = ["kill(target)", "got += 1"] }
)toml";

TEST_P(JointClaims, OnlyTheKillerPays) {
  auto run = start(bakery(kServe), {{"flour_in", 5}});
  EXPECT_EQ(total(run.tick().all("baker", "got")), 1);
  EXPECT_EQ(run.count("order"), 0);
  EXPECT_EQ(run.world_var("flour"), 4);
}

TEST_P(JointClaims, OnlyOneWhoPaysKills) {
  auto run = start(bakery(kServe), {{"flour_in", 7}, {"bakers", 100}, {"orders", 10}});
  EXPECT_EQ(total(run.tick().all("baker", "got")), 7);
  EXPECT_EQ(run.count("order"), 3);
  EXPECT_EQ(run.world_var("flour"), 0);
}

TEST_P(JointClaims, AKillerMayClaimFromItsVictimAndOthersMayNot) {
  auto run = start(bakery(R"toml(
    actions.rob = { target = "next", when = "id == 0", claim = "target.tip -= 1", do = ["kill(target)", "got = 1"] }
    actions.beg = { target = "next", when = "id != 0", claim = "target.tip -= 1", do = "got = 2" }
  )toml"));
  EXPECT_THAT(run.tick().all("baker", "got"), ElementsAre(1, 0, 0, 0, 0));
  EXPECT_EQ(run.count("order"), 0);
}

TEST_P(JointClaims, KillersWithAndWithoutClaimsHaveTheSameOdds) {
  const std::string rivals = bakery(R"toml(
    actions.buy = { target = "next", when = "id < 300", claim = "world.flour -= 1", do = ["kill(target)", "got = 1"] }
    actions.grab = { target = "next", when = "id >= 300", do = ["kill(target)", "got = 2"] }
  )toml");
  auto run = start(rivals, {{"flour_in", 300}, {"bakers", 600}, {"orders", 300}});
  const Values got = run.tick().all("baker", "got");
  EXPECT_EQ(how_many(got, 0.0F), 300);
  EXPECT_THAT(how_many(got, 1.0F), AsByChance(0.5, 300));
  EXPECT_EQ(run.world_var("flour"), 300 - how_many(got, 1.0F));

  auto broke = start(rivals, {{"flour_in", 0}, {"bakers", 600}, {"orders", 300}});
  EXPECT_EQ(how_many(broke.tick().all("baker", "got"), 2.0F), 300);
}

TEST_P(JointClaims, ALinkIsSetOnlyByOneWhoPays) {
  auto run = start(bakery(R"toml(
    links.job = { of = "order", limit = 2 }
    derived.has_job = "job != none"
    actions.sign = { target = "next", when = "not job", claim = ["job = target", "world.flour -= 1"] }
  )toml"),
                   {{"flour_in", 5}, {"bakers", 30}, {"orders", 2}});
  EXPECT_EQ(total(run.tick().all("baker", "has_job")), 2 * 2);
  EXPECT_EQ(run.world_var("flour"), 1);
}

TEST_P(JointClaims, EachMakesOneForEveryLabelAndTheyShareABagsSlots) {
  auto run = start(R"toml(
    labels.goods = ["ore", "coal"]
    world.vars.load = { per = "goods", start = { ore = 2, coal = 1 } }
    [kinds.cart]
    start = 1
    vars.bag = { per = "goods", slots = 7 }
    derived = { ore = "bag['ore']", coal = "bag['coal']" }
    [kinds.miner]
    start = 4
    senses.cart = { of = "cart", within = "inf" }
    actions.fill = { target = "cart", move = "stay", claim = "target.bag[each] += world.load[each]" }
  )toml");
  EXPECT_EQ(run.tick().first("cart", "ore"), 2 * 2);
  EXPECT_EQ(run.first("cart", "coal"), 2 * 1);
}

}  // namespace
}  // namespace droves::language
