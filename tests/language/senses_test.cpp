// What a sense finds, and what can be read of it.
#include "tests/language/fixture.h"

namespace droves::language {
namespace {

DROVES_LANGUAGE_SUITE(Senses);

/// An eye at (50, 50), and five marks whose ids are not in order of distance:
///   id        0   1   2   3   4
///   offset   +4  -2  +2  -6  +9
///   worth     3   1   1   3   5
constexpr const char* kRow = R"toml(
  world.size = [100, 80]
  [kinds.mark]
  start = 5
  place = ["50 + 4 * (id == 0) - 2 * (id == 1) + 2 * (id == 2) - 6 * (id == 3) + 9 * (id == 4)", 50]
  vars.worth = "1 + 2 * (id % 3 == 0) + 4 * (id == 4)"
  derived.price = "10 * worth"
  [kinds.eye]
  start = 1
  place = [50, 50]
  vars = { taste = 3, read = -1 }
)toml";

/// What the eye reads from the sense `it`, which has these keys.
float read(const BackEnd& back_end, const std::string& keys, const std::string& expression) {
  const std::string eye = "senses.it = { of = 'mark', " + keys + " }\n" +
                          "rules = [{ do = 'read = " + expression + "' }]";
  return Trial(back_end, kRow + eye, {}, 1).tick().first("eye", "read");
}

TEST_P(Senses, FindTheNearestAndThenTheLowestId) {
  EXPECT_EQ(read(GetParam(), "within = 20", "it"), 1);
  EXPECT_EQ(read(GetParam(), "within = 20", "it.id"), 1);
  EXPECT_EQ(read(GetParam(), "within = 20", "it.distance"), 2);
  EXPECT_EQ(read(GetParam(), "within = 20", "it.x"), 48);
  EXPECT_EQ(read(GetParam(), "within = 20", "it.price"), 10);
}

TEST_P(Senses, IncludeTheirRangeItself) {
  EXPECT_EQ(read(GetParam(), "within = 4", "it.count"), 3);
  EXPECT_EQ(read(GetParam(), "within = 3.9999", "it.count"), 2);
  EXPECT_EQ(read(GetParam(), "within = '2 * taste'", "it.count"), 4);
}

TEST_P(Senses, FilterByBothSidesAndTheDistance) {
  EXPECT_EQ(read(GetParam(), "within = 20, where = 'other.worth > taste'", "it.id"), 4);
  EXPECT_EQ(read(GetParam(), "within = 20, where = 'other.worth == taste'", "it.count"), 2);
  EXPECT_EQ(read(GetParam(), "within = 20, where = 'other.price > 10'", "it.count"), 3);
  EXPECT_EQ(read(GetParam(), "within = 20, where = 'distance > 4'", "it.id"), 3);
  EXPECT_EQ(read(GetParam(), "within = 20, where = 'other.x > x'", "it.id"), 2);
  EXPECT_EQ(read(GetParam(), "within = 20, where = 'taste > 3'", "it"), 0);
}

TEST_P(Senses, FindTheBestThenTheNearestThenTheLowestId) {
  EXPECT_EQ(read(GetParam(), "within = 20, best = 'other.worth'", "it.id"), 4);
  EXPECT_EQ(read(GetParam(), "within = 20, best = 'other.worth'", "it.distance"), 9);
  EXPECT_EQ(read(GetParam(), "within = 8, best = 'distance'", "it.id"), 3);
  EXPECT_EQ(read(GetParam(), "within = 20, best = 'other.x > x'", "it.id"), 2);
  EXPECT_EQ(read(GetParam(), "within = 20, best = '-other.worth'", "it.id"), 1);
}

TEST_P(Senses, ThatFindNothingReadZeroAndGiveTheirRangeAsDistance) {
  EXPECT_EQ(read(GetParam(), "within = 1.5", "it"), 0);
  EXPECT_EQ(read(GetParam(), "within = 1.5", "it.count"), 0);
  EXPECT_EQ(read(GetParam(), "within = 1.5", "it.x"), 0);
  EXPECT_EQ(read(GetParam(), "within = 1.5", "it.distance"), 1.5F);
  EXPECT_EQ(read(GetParam(), "within = 'inf', where = 'false'", "it.distance"), 100 + 80);
}

TEST_P(Senses, LookOnlyWhileTheirWhenHolds) {
  EXPECT_EQ(read(GetParam(), "within = 20, when = 'taste == 3'", "it.count"), 5);
  EXPECT_EQ(read(GetParam(), "within = 20, when = 'taste != 3'", "it + it.count"), 0);
  EXPECT_EQ(read(GetParam(), "within = 20, when = 'taste != 3'", "it.distance"), 20);
}

TEST_P(Senses, GiveZeroForADerivedValueOfNobody) {
  auto run = start(R"toml(
    kinds.mark.derived.price = "x + 10"
    [kinds.eye]
    start = 1
    vars.read = -1
    senses.it = { of = "mark", within = 5 }
    rules = [{ do = "read = it.price" }]
  )toml");
  EXPECT_EQ(run.tick().first("eye", "read"), 0);
}

TEST_P(Senses, ReachInACircleAndNotThroughWalls) {
  // Offsets (3, 4) and (4, 4) from the corner, and a third just across both walls.
  auto run = start(R"toml(
    kinds.mark = { start = 3, place = ["if(id == 2, 100, 3 + id)", "if(id == 2, 100, 4)"] }
    [kinds.eye]
    start = 1
    place = [0, 0]
    vars.seen = 0
    senses.it = { of = "mark", within = 5 }
    rules = [{ do = "seen = it.count" }]
  )toml");
  EXPECT_EQ(run.tick().first("eye", "seen"), 1);
}

TEST_P(Senses, AreExactInACrowdAndEachHasItsOwnRange) {
  auto run = start(R"toml(
    [kinds.dot]
    start = 1001
    place = ["if(id == 1000, 90, 10)", 10]
    vars = { seen = 0, nearest = -1 }
    senses.it = { of = "dot", within = "if(id == 1000, 80, 0)" }
    rules = [{ do = ["seen = it.count", "nearest = it.id"] }]
  )toml");
  Values seen(1001, 999);
  seen.back() = 1000;
  Values nearest(1001, 0);
  nearest.front() = 1;
  EXPECT_EQ(run.tick().all("dot", "seen"), seen);
  EXPECT_EQ(run.all("dot", "nearest"), nearest);
}

TEST_P(Senses, KeepTheDistanceAsSensedButReadValuesAsThePhaseBegan) {
  auto run = start(R"toml(
    [kinds.mark]
    start = 1
    place = [53, 50]
    vars.worth = 1
    actions.leave = { to = [90, 50], reach = 100, speed = 0, do = ["worth = 2", "x = 70"] }
    rules = [{ do = "worth = 3" }]
    [kinds.eye]
    start = 1
    place = [50, 50]
    vars = { acting = 0, ruling = 0, gap = 0, there = 0 }
    senses.it = { of = "mark", within = 5 }
    actions.look.do = "acting = it.worth"
    rules = [{ do = ["ruling = it.worth", "gap = it.distance", "there = it.x"] }]
  )toml");
  run.tick();
  EXPECT_EQ(run.first("eye", "acting"), 1);
  EXPECT_EQ(run.first("eye", "ruling"), 2);
  EXPECT_EQ(run.first("eye", "there"), 70);
  EXPECT_EQ(run.first("eye", "gap"), 3);
}

TEST_P(Senses, SeeWhatDawnAdded) {
  auto run = start(R"toml(
    world.rules = [{ on = "dawn", do = "spawn(mark, 3)" }]
    [kinds.mark]
    [kinds.eye]
    start = 1
    vars.seen = 0
    senses.it = { of = "mark", within = "inf" }
    rules = [{ do = "seen = it.count" }]
  )toml");
  EXPECT_EQ(run.tick().first("eye", "seen"), 3);
}

TEST_P(Senses, FollowAStillKindThatARuleMoves) {
  auto run = start(R"toml(
    kinds.mark = { start = 1, place = [90, 50], rules = [{ do = "x -= 19" }] }
    [kinds.eye]
    start = 1
    place = [50, 50]
    vars.seen = 0
    senses.it = { of = "mark", within = 3 }
    rules = [{ do = "seen = it" }]
  )toml");
  EXPECT_THAT(run.history("eye", "seen", 4), ElementsAre(0, 0, 1, 0));
}

TEST_P(Senses, CanBeReadOnlyInTheTickItself) {
  const std::string eye = R"toml(
    [kinds.eye]
    vars.v = 0
    senses.it = { of = "eye", within = 5 }
    derived.gap = "it.distance"
    [[kinds.eye.rules]]
    do = "v = gap"
  )toml";
  EXPECT_NO_THROW(start(eye + "on = 'tick'"));
  for (const std::string moment : {"dawn", "dusk", "birth"}) {
    EXPECT_THROW(start(eye + "on = '" + moment + "'"), InputError) << moment;
  }
}

}  // namespace
}  // namespace droves::language
