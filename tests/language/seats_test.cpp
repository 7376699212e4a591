// Seats, and the queue for them.
#include "tests/language/fixture.h"

namespace droves::language {
namespace {

using testing::UnorderedElementsAre;

DROVES_LANGUAGE_SUITE(Seats);

/// `sleep` and `bed` are more keys for that action and that sense.
std::string dormitory(const std::string& sleep, const std::string& bed = "") {
  return R"toml(
    params = { sleepers = 5, beds = 2, bunks = 1, far = 0 }
    kinds.bed = { start = "beds", seats = "bunks", place = ["50 + far", 50] }
    [kinds.guest]
    start = "sleepers"
    place = [50, 50]
    vars = { slept = 0, nights = 0, paced = 0, saw = 0 }
    rules = [{ do = "saw = cot.free" }]
    actions.pace = { weight = 0.1, do = "paced += 1" }
    [kinds.guest.senses.cot]
    of = "bed"
    within = "inf"
    )toml" +
         bed + R"toml(
    [kinds.guest.actions.sleep]
    target = "cot"
    when = "nights == 0"
    lasts = 4
    during = "slept += 1"
    do = "nights += 1"
    )toml" +
         sleep;
}

TEST_P(Seats, WhoeverTakesTheLastOneKeepsItThoughItsSenseNoLongerFindsIt) {
  auto run = start(dormitory("seat = 'decision'", "where = 'other.free > 0'"));
  // All ask for bed 0 on the first tick, and the losers for bed 1 on the second.
  EXPECT_THAT(run.tick().all("guest", "slept"), UnorderedElementsAre(1, 0, 0, 0, 0));
  EXPECT_THAT(run.tick(3).all("guest", "slept"), UnorderedElementsAre(4, 3, 0, 0, 0));
  EXPECT_THAT(run.save_and_resume().tick().all("guest", "slept"),
              UnorderedElementsAre(4, 4, 1, 0, 0));
  EXPECT_THAT(run.tick(7).all("guest", "nights"), Each(1));
}

TEST_P(Seats, TheLoserAtADecisionChoosesAgainAndTheLoserOnArrivalHasUsedItsTick) {
  auto early = start(dormitory("seat = 'decision'"));
  EXPECT_THAT(early.tick().all("guest", "paced"), UnorderedElementsAre(0, 1, 1, 1, 1));
  auto late = start(dormitory("seat = 'arrival'\ncooldown = 99"));
  EXPECT_THAT(late.tick(4).all("guest", "paced"), Each(0));
  EXPECT_THAT(late.tick().all("guest", "slept"), UnorderedElementsAre(4, 1, 0, 0, 0));
}

TEST_P(Seats, AreHeldOnTheWayOnlyIfTakenAtTheDecision) {
  auto early = start(dormitory("seat = 'decision'"), {{"far", 10}, {"bunks", 3}});
  EXPECT_THAT(early.tick(2).all("guest", "x"), UnorderedElementsAre(52, 52, 52, 50, 50));
  EXPECT_THAT(early.all("guest", "saw"), Each(0));
  auto late = start(dormitory("seat = 'arrival'"), {{"far", 10}, {"bunks", 3}});
  EXPECT_THAT(late.tick(2).all("guest", "x"), Each(52));
  EXPECT_THAT(late.all("guest", "saw"), Each(3));
  EXPECT_THAT(late.tick(8).all("guest", "slept"), UnorderedElementsAre(1, 1, 1, 0, 0));
}

TEST_P(Seats, AreRoundedDownAndMayBeNoneOrWithoutEnd) {
  for (const auto& [bunks, sleeping] :
       {std::pair{2.9F, 2}, {0.0F, 0}, {-1.0F, 0}, {maths::infinity(), 5}}) {
    auto run = start(dormitory("seat = 'arrival'"), {{"bunks", bunks}});
    EXPECT_EQ(how_many(run.tick().all("guest", "slept"), 1), sleeping) << bunks;
  }
}

TEST_P(Seats, OneWhoseHolderDiesIsTakenOnTheNextTick) {
  auto run = start(R"toml(
    kinds.bed = { start = 1, place = [5, 5] }
    [kinds.guest]
    start = 2
    place = [5, 5]
    vars.slept = 0
    senses.cot = { of = "bed", within = 1 }
    actions.sleep = { target = "cot", seat = "arrival", lasts = 99, during = "slept += 1" }
    rules = [{ when = "slept == 3", do = "die()" }]
  )toml");
  EXPECT_THAT(run.tick(3).all("guest", "slept"), ElementsAre(0));
  EXPECT_THAT(run.tick().all("guest", "slept"), ElementsAre(1));
}

TEST_P(Seats, OneThatIsGivenUpInADecisionGoesIntoThatTicksLottery) {
  auto run = start(R"toml(
    kinds.bed = { start = 1, place = [5, 5] }
    [kinds.guest]
    start = 2
    place = [5, 5]
    vars.slept = 0
    senses.cot = { of = "bed", within = 1 }
    [kinds.guest.actions.sleep]
    target = "cot"
    seat = "decision"
    when = "tick >= 3 * id"
    keep = "tick < 3 * id + 3"
    weight = "tick < 3 * id + 3"
    lasts = 99
    during = "slept += 1"
  )toml");
  EXPECT_THAT(run.tick(4).all("guest", "slept"), ElementsAre(3, 1));
}

TEST_P(Seats, ASitterWhoseSeatDiesMovesToAnother) {
  auto run = start(R"toml(
    [kinds.bed]
    start = 2
    place = ["5 + 0.1 * index", 5]
    vars.used = 0
    rules = [{ when = "id == 0 and tick == 1", do = "die()" }]
    [kinds.guest]
    start = 1
    place = [5, 5]
    senses.cot = { of = "bed", within = 1 }
    actions.sleep = { target = "cot", seat = "decision", lasts = 99, during = "target.used += 1" }
  )toml");
  EXPECT_THAT(run.tick(5).all("bed", "used"), ElementsAre(3));
}

TEST_P(Seats, AreFairBetweenIdsAndKindsAndWaysOfAsking) {
  auto run = start(R"toml(
    kinds.bench = { start = 1, seats = 2, place = [5, 5] }
    [kinds.ant]
    start = 3
    place = [5, 5]
    vars.sat = 0
    senses.spot = { of = "bench", within = 1 }
    actions.sit = { target = "spot", seat = "arrival", do = "sat += 1" }
    [kinds.bee]
    start = 2
    place = [5, 5]
    vars.sat = 0
    senses.spot = { of = "bench", within = 1 }
    actions.hover = { target = "spot", move = "stay", seat = "arrival", do = "sat += 1" }
  )toml");
  run.tick(500);
  for (const char* kind : {"ant", "bee"}) {
    for (const float sat : run.all(kind, "sat")) EXPECT_THAT(sat, AsByChance(0.4, 500));
  }
}

TEST_P(Seats, AreNeverOverfilledOrLeakedInACrowdThatComesAndGoes) {
  for (uint64_t seed = 1; seed <= 3; ++seed) {
    auto run = start(R"toml(
      params.open = 100
      world.size = 12
      world.rules = [{ do = ["spawn(guest, 2)", "spawn(table, random() < 0.2)"] }]
      [kinds.table]
      start = 8
      seats = "1 + id % 3"
      vars = { sitters = 0, fullest = 0 }
      rules = [
        { do = ["fullest = max(fullest, sitters - id % 3)", "sitters = 0"] },
        { when = "random() < 0.02", do = "die()" },
      ]
      [kinds.guest]
      start = 60
      brain.pick = { top = 2 }
      senses.near = { of = "table", within = 6, best = "random()" }
      senses.held = { of = "table", within = "inf", where = "other.free != 1 + other.id % 3" }
      vars.still_held = 0
      rules = [{ do = "still_held = held.count" }, { when = "random() < 0.03", do = "die()" }]
      [kinds.guest.actions]
      roam = { move = "wander", weight = 0.3 }
      book = { target = "near", seat = "decision", when = "tick < open", keep = "tick < open", lasts = "6 * random()", during = "target.sitters += 1" }
      drop_in = { target = "near", seat = "arrival", when = "tick < open", keep = "tick < open and random() < 0.9", lasts = 5, weight = "2 * random()", during = "target.sitters += 1" }
    )toml",
                     {}, seed);
    // `fullest` is 1 for a table that has been full, and more for one that has been overfull.
    for (int tick = 0; tick < 100; ++tick) {
      ASSERT_THAT(run.tick().all("table", "fullest"), Each(testing::Le(1)));
    }
    EXPECT_THAT(run.all("table", "fullest"), testing::Contains(1));
    EXPECT_THAT(run.all("guest", "still_held"), testing::Contains(testing::Gt(0)));
    EXPECT_THAT(run.tick(2).all("guest", "still_held"), Each(0));
  }
}

}  // namespace
}  // namespace droves::language
