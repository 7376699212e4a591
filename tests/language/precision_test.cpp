// Large whole numbers, and small steps in a large world. Each expected value is worked out in
// integers or doubles.
#include <cmath>

#include "tests/language/fixture.h"

namespace droves::language {
namespace {

DROVES_LANGUAGE_SUITE(Precision);

using testing::DoubleNear;
using testing::Optional;

constexpr double kTrillion = 1099511627776;  // 2^40

TEST_P(Precision, CountersGoOnPastWhatAFloatHolds) {
  auto run = start(R"toml(
    params.float = 1099511627777
    [kinds.shop]
    start = 1
    vars = { up = 16777210, spelt = 20000000, down = "float", doubled = 3, capped = { start = 20000000, max = 20000007 } }
    rules = [{ do = ["up += 1", "spelt = spelt + 1", "down -= 3", "doubled = 2 * doubled + 1", "capped += 1"] }]
    [metrics]
    up = "sum(shop, up)"
    spelt = "sum(shop, spelt)"
    down = "sum(shop, down)"
    doubled = "sum(shop, doubled)"
    capped = "sum(shop, capped)"
  )toml");
  run.tick(20).save_and_resume().tick(19);
  EXPECT_EQ(run.metric("up"), 16777210 + 39);
  EXPECT_EQ(run.metric("spelt"), 20000000 + 39);
  EXPECT_EQ(run.metric("down"), kTrillion + 1 - 3 * 39);
  EXPECT_EQ(run.metric("doubled"), 2 * kTrillion - 1);
  EXPECT_EQ(run.metric("capped"), 20000007);
}

TEST_P(Precision, ArithmeticOnLargeNumbersIsExact) {
  auto run = start(R"toml(
    world.vars.n = 1099511627775
    [metrics]
    rest = "world.n % 1000"
    less = "world.n - 1099511627770"
    half = "floor(world.n / 2)"
    small = "floor(world.n / 2 ^ 30)"
    third = "(world.n + 1) / 3 * 3"
    nearest = "round(world.n / 2)"
    tests = "(world.n < 2 ^ 40) + 2 * (world.n == 2 ^ 40) + 4 * (world.n / 2 ^ 30 >= 1024)"
    least = "min(world.n, 2 ^ 40) + abs(-world.n) - max(world.n, 5)"
    power = "(world.n % 4) ^ (world.n % 50)"
    decimal = "floor(0.7 * (world.n % 1000 + 9225))"
  )toml");
  EXPECT_EQ(run.metric("rest"), 775);
  EXPECT_EQ(run.metric("less"), 5);
  EXPECT_EQ(run.metric("half"), kTrillion / 2 - 1);
  EXPECT_EQ(run.metric("small"), 1023);
  EXPECT_EQ(run.metric("third"), kTrillion);
  EXPECT_EQ(run.metric("nearest"), kTrillion / 2);
  EXPECT_EQ(run.metric("tests"), 1);
  EXPECT_EQ(run.metric("least"), kTrillion - 1);
  EXPECT_EQ(run.metric("power"), 847288609443);  // 3^25
  EXPECT_EQ(run.metric("decimal"), 7000);
}

TEST_P(Precision, TheClockAndAgesAreExactOnALongRun) {
  auto run = start(R"toml(
    world.vars = { fifths = 0, timed = 0, on_time = 0 }
    world.rules = [
      { when = "tick % 10 == 5", do = "fifths += 1" },
      { when = "tick == 3000000007", do = "on_time += 1" },
      { every = 3000000011, do = "timed = tick" },
    ]
    kinds.dot = { start = 1, vars = { last = 0, gap = 0 }, rules = [{ do = ["gap = tick - last", "last = tick"] }] }
    metrics.odd = "sum(dot, (age + tick) % 2)"
  )toml");
  run.save_and_resume([](WorldState& state) { state.clock.tick = 3'000'000'001; }).tick(20);
  EXPECT_EQ(run.world_var("fifths"), 2);
  EXPECT_EQ(run.world_var("on_time"), 1);
  EXPECT_EQ(run.world_var("timed"), 3'000'000'011);
  EXPECT_EQ(run.first("dot", "gap"), 1);
  EXPECT_EQ(run.metric("odd"), 1);
}

TEST_P(Precision, LargeIdsAreToldApart) {
  auto run = start(R"toml(
    world.rules = [{ when = "tick == 0", do = "spawn(dot, 9)" }]
    [kinds.dot]
    place = [5, 5]
    vars = { elders = 0, youngest = 0 }
    senses.elder = { of = "kin", within = 1, where = "other.id < id" }
    senses.young = { of = "kin", within = 1, best = "other.id" }
    rules = [{ do = ["elders = elder.count", "youngest = young.id - id"] }]
    [metrics]
    odd = "sum(dot, id % 2)"
    first = "lowest(dot, id)"
    last = "highest(dot, id)"
    middle = "quantile(dot, id, 0.5)"
    spread = "sd(dot, id)"
  )toml");
  run.save_and_resume([](WorldState& state) { state.kinds[0].next_id = 1'099'511'627'777; })
      .tick(2);
  EXPECT_EQ(run.metric("odd"), 5);
  EXPECT_EQ(run.metric("first"), kTrillion + 1);
  EXPECT_EQ(run.metric("last"), kTrillion + 9);
  EXPECT_EQ(run.metric("middle"), kTrillion + 5);
  EXPECT_THAT(run.metric("spread"), Optional(DoubleNear(std::sqrt(60.0 / 9), 1e-6)));
  EXPECT_THAT(run.all("dot", "elders"), ElementsAre(0, 1, 2, 3, 4, 5, 6, 7, 8));
  EXPECT_THAT(run.all("dot", "youngest"), ElementsAre(8, 7, 6, 5, 4, 3, 2, 1, -1));
}

TEST_P(Precision, MoneyIsKeptThroughWritesClaimsSumsAndBirths) {
  auto run = start(R"toml(
    world.vars.told = 0
    [kinds.bank]
    start = 1
    vars = { paid = 1000000001, vault = { start = 3000000002, min = 0 }, noted = 0 }
    links.clients.from = "man.bank"
    [kinds.heir]
    vars.purse = 0
    [kinds.man]
    start = 4
    vars = { purse = 0, others = 0 }
    links.bank.of = "bank"
    senses.it = { of = "bank", within = "inf" }
    senses.peer = { of = "kin", within = "inf" }
    rules = [
      { when = "tick == 0", do = "bank = it" },
      { when = "tick == 1", claim = "bank.vault -= 1000000001", do = "purse += 1000000001" },
      { when = "tick == 2", do = ["bank.paid += 1", "others = purse + peer.sum(other.purse)"] },
      { when = "tick == 2 and purse", do = ["bank.noted = purse", "world.told = purse", "spawn(heir, purse = purse + index)"] },
    ]
    [metrics]
    vault = "sum(bank, vault)"
    paid = "sum(bank, paid)"
    noted = "sum(bank, noted)"
    tallied = "sum(bank, clients.sum(other.purse))"
    sensed = "lowest(man, others)"
    inherited = "sum(heir, purse)"
  )toml");
  run.tick(3);
  EXPECT_EQ(run.metric("vault"), 1000000000);  // One coin too few for a third claim.
  EXPECT_EQ(run.metric("paid"), 1000000005);
  EXPECT_EQ(run.metric("noted"), 1000000001);
  EXPECT_EQ(run.world_var("told"), 1000000001);
  for (const char* name : {"tallied", "sensed", "inherited"})
    EXPECT_EQ(run.metric(name), 2000000002) << name;
}

TEST_P(Precision, SmallNumbersKeepTheirFloatResults) {
  auto run = start("kinds.dot = { start = 1, vars.v = 0, rules = [{ do = 'v += 0.1' }] }");
  float expected = 0;
  for (int i = 0; i < 100; ++i) expected += 0.1F;
  EXPECT_EQ(run.tick(100).first("dot", "v"), expected);
}

TEST_P(Precision, AggregatesTakeTermsOfAnySize) {
  for (const double size : {1e-30, 1e-12, 1e10, 1e19, 1e37}) {
    auto run = start(R"toml(
      params.size = 1
      kinds.dot.start = 2
      metrics = { sum = "sum(dot, size * (1 + 2 * id))", sd = "sd(dot, size * (1 + 2 * id))" }
    )toml",
                     {{"size", size}});
    EXPECT_THAT(run.metric("sum"), Optional(DoubleNear(4 * size, 1e-6 * size)));
    EXPECT_THAT(run.metric("sd"), Optional(DoubleNear(size, 1e-6 * size)));
  }
}

/// How far an agent at (80000, 80000), with these keys, goes in 500 ticks.
std::array<double, 2> journey(const BackEnd& back_end, const std::string& keys) {
  Trial run(back_end, R"toml(
    world.size = 100000
    metrics = { dx = "sum(cart, x - 80000)", dy = "sum(cart, y - 80000)" }
    [kinds.cart]
    start = 1
    place = [80000, 80000]
  )toml" + keys,
            {}, 1);
  run.tick(250).save_and_resume().tick(250);
  return {run.metric("dx").value(), run.metric("dy").value()};
}

TEST_P(Precision, SmallStepsAddUpFarFromTheOrigin) {
  for (const char* keys : {
           "actions.go = { to = [84000, 83000], speed = 0.002 }",
           "actions.go = { to = [76000, 77000], move = 'away', speed = 0.002 }",
           "radius = 0.5\nactions.go = { to = [84000, 83000], speed = 0.002 }",
           ("turn = 0\nactions.go = { move = 'wander', speed = 0.002 }\n"
            "rules = [{ on = 'birth', do = 'heading = atan2(3, 4)' }]"),
           "rules = [{ do = ['x += 0.0016', 'y = y + 0.0012'] }]",
       }) {
    EXPECT_THAT(journey(GetParam(), keys),
                ElementsAre(DoubleNear(0.8, 1e-4), DoubleNear(0.6, 1e-4)))
        << keys;
  }
}

TEST_P(Precision, APointBesideAnAgentIsNotRoundedFarFromTheOrigin) {
  auto run = start(R"toml(
    world.size = 100000
    [kinds.cart]
    start = 1
    place = [80000, 80000]
    actions.go = { to = ["x + 0.02", "y + 0.003"], reach = 0 }
    [metrics]
    east = "sum(cart, x - 80000)"
    south = "sum(cart, y - 80000)"
  )toml");
  run.tick(500);
  EXPECT_THAT(run.metric("east"), Optional(DoubleNear(10, 1e-3)));
  EXPECT_THAT(run.metric("south"), Optional(DoubleNear(1.5, 1e-3)));
}

TEST_P(Precision, TinyStepsAddUpInASmallVar) {
  auto run = start(R"toml(
    [kinds.ship]
    start = 1
    vars = { fuel = 4096.01, tank = { start = 3000, min = 0, max = 3500 } }
    rules = [{ do = ["fuel -= 0.0001", "tank += 0.0001"] }]
  )toml");
  run.tick(500).save_and_resume().tick(500);
  EXPECT_NEAR(run.first("ship", "fuel"), 4095.91, 1e-3);
  EXPECT_NEAR(run.first("ship", "tank"), 3000.1, 1e-3);
}

TEST_P(Precision, OneCoinOverAStackTakesAnotherSlot) {
  auto run = start(R"toml(
    labels.goods = ["gold", "wood"]
    [kinds.trader]
    start = 2
    vars.bag = { per = "goods", slots = 2, stack = { gold = 20000000, wood = 10 }, start.gold = "20000000 + index" }
    rules = [{ do = "bag['wood'] += 3" }]
  )toml");
  EXPECT_THAT(run.tick(5).all("trader", "bag[wood]"), ElementsAre(10, 0));
}

TEST_P(Precision, AMetricThatComparesTheMeanOfNobodyIsEmpty) {
  auto run = start(R"toml(
    kinds.ghost.vars.chill = 90
    metrics.cold = "100 * (mean(ghost, chill) > 50)"
    metrics.guarded = "count(ghost) > 0 and mean(ghost, chill) > 50"
  )toml");
  run.tick(1);
  EXPECT_EQ(run.metric("cold"), std::nullopt);
  EXPECT_EQ(run.metric("guarded"), 0);
}

TEST_P(Precision, SmallStepsCrossTheSeamOfALargeTorus) {
  auto run = start(R"toml(
    world = { size = 100000, edges = "wrap" }
    kinds.dot = { start = 1, place = [0, 5], rules = [{ do = "x -= 0.001" }] }
    metrics.x = "sum(dot, x)"
  )toml");
  EXPECT_THAT(run.tick(1000).metric("x"), Optional(DoubleNear(99999, 0.01)));
}

}  // namespace
}  // namespace droves::language
