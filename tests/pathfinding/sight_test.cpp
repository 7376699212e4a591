// Line of sight against a plain exact test, and the senses that use it.
#include "model/pathfinding/sight.h"

#include "host/inspect/explain.h"
#include "tests/pathfinding/course.h"
#include "tests/pathfinding/run.h"

namespace droves::test {
namespace {

using pathfinding::Tile;
using testing::ElementsAre;

/// A tile's side, in the units of the points below.
constexpr int kUnit = 8;

/// Tests each wall on its own: does it hold a point of the line, or does the line cross a corner
/// at which it meets another?
bool is_plainly_clear(const pathfinding::Map& map, Tile a, Tile b) {
  const auto side_of = [&](int x, int y) {
    return (b.x - a.x) * (y * kUnit - a.y) - (b.y - a.y) * (x * kUnit - a.x);
  };
  const int sign = (b.x - a.x) * (b.y - a.y) > 0 ? 1 : -1;
  const auto [left, right] = std::minmax({a.x / kUnit, b.x / kUnit});
  const auto [top, bottom] = std::minmax({a.y / kUnit, b.y / kUnit});
  for (int y = top; y <= bottom; ++y) {
    for (int x = left; x <= right; ++x) {
      if (map.is_free(x, y) || Tile{x, y} == Tile{a.x / kUnit, a.y / kUnit} ||
          Tile{x, y} == Tile{b.x / kUnit, b.y / kUnit})
        continue;
      const auto [least, most] =
          std::minmax({side_of(x, y), side_of(x + 1, y), side_of(x, y + 1), side_of(x + 1, y + 1)});
      if (least < 0 && most > 0) return false;
      if (x < right && y + sign * -1 >= top && y - sign <= bottom &&
          !map.is_free(x + 1, y - sign) && side_of(x + 1, sign > 0 ? y : y + 1) == 0)
        return false;
    }
  }
  return true;
}

TEST(LineOfSight, EqualsAPlainExactTestFromEitherEnd) {
  std::mt19937 random(2);
  pathfinding::Course course({12, 10, false, [&](int, int) { return random() % 100 < 20; }});
  const pathfinding::NavGrid nav = course.nav();
  // Odd coordinates lie on no edge, and their lines often pass through corners.
  const auto any_point = [&] {
    return Tile{static_cast<int>(random() % 48) * 2 + 1, static_cast<int>(random() % 40) * 2 + 1};
  };
  const auto spot = [&](Tile point) {
    return nav.spot_at({static_cast<float>(point.x) / kUnit, static_cast<float>(point.y) / kUnit});
  };
  int clear = 0;
  for (int i = 0; i < 20000; ++i) {
    const Tile a = any_point();
    const Tile b = any_point();
    const bool is_clear = is_plainly_clear(course.map, a, b);
    ASSERT_EQ(has_line_of_sight(nav, spot(a), spot(b)), is_clear)
        << a.x << " " << a.y << " to " << b.x << " " << b.y;
    ASSERT_EQ(has_line_of_sight(nav, spot(b), spot(a)), is_clear);
    clear += is_clear ? 1 : 0;
  }
  EXPECT_GT(clear, 4000);
  EXPECT_LT(clear, 16000);
}

TEST(LineOfSight, IsSymmetricAlongEdgesAndRoundATorus) {
  std::mt19937 random(4);
  pathfinding::Course course({8, 6, true, [&](int, int) { return random() % 100 < 25; }});
  const auto spot = [&](int nth) {
    const int row = nth / 16;
    return course.nav().spot_at(
        {0.5F * static_cast<float>(nth % 16), 0.5F * static_cast<float>(row)});
  };
  for (int a = 0; a < 192; ++a) {
    for (int b = 0; b < a; ++b)
      ASSERT_EQ(has_line_of_sight(course.nav(), spot(a), spot(b)),
                has_line_of_sight(course.nav(), spot(b), spot(a)));
  }
}

using Sight = OnHostBackEnds;
INSTANTIATE_TEST_SUITE_P(On, Sight, testing::Range(0, 3));

/// The guard faces east. Thief 0 is behind a wall, 1 is behind the guard, and 2 is in plain view.
constexpr std::string_view kYard = R"-(
world.size = [20, 20]
terrain = { tile = 1, blocked = "floor(x) == 7 and y > 9 and y < 12" }
[kinds.thief]
start = 3
place = ["if(index == 0, 8.5, if(index == 1, 1.5, 10.5))", "if(index == 2, 4.5, 10.5)"]
[kinds.guard]
start = 1
place = [5.5, 10.5]
senses.heard = { of = "thief", within = 9 }
senses.seen = { of = "thief", within = 9, sight = true }
senses.ahead = { of = "thief", within = 9, sight = true, cone = 2.1 }
vars = { heard_x = 0, seen_x = 0, ahead_x = 0, counts = 0, lines = 0 }
rules = [{ on = "birth", do = "heading = 0" }, { do = [
  "heard_x = heard.x", "seen_x = seen.x", "ahead_x = ahead.x",
  "counts = 100 * heard.count + 10 * seen.count + ahead.count",
  "lines = 10 * clear(x, y, 9, 10) + clear(x, y, 9, 4)"] }]
)-";

TEST_P(Sight, AWallOrAConeHidesTheNearerOnes) {
  Outing run = start(kYard);
  run.tick();
  EXPECT_EQ(run.first("guard", "heard_x"), 8.5F);
  EXPECT_EQ(run.first("guard", "seen_x"), 1.5F);
  EXPECT_EQ(run.first("guard", "ahead_x"), 10.5F);
  EXPECT_EQ(run.first("guard", "counts"), 321);
  EXPECT_EQ(run.first("guard", "lines"), 1);
}

TEST(Explanations, SayWhoAWallOrAConeHid) {
  const Outing run(kRef, kYard);
  const auto senses =
      explain(run.initial.scenario, run.engine->state(0), {"guard", 0}).value().senses;
  std::map<std::string, std::pair<size_t, size_t>> hidden;
  for (const auto& sense : senses) hidden[sense.name] = {sense.behind_walls, sense.outside_cone};
  using testing::Pair;
  EXPECT_THAT(hidden, ElementsAre(Pair("ahead", Pair(1, 1)), Pair("heard", Pair(0, 0)),
                                  Pair("seen", Pair(1, 0))));
}

TEST_P(Sight, TheLastSightingIsRememberedForAsLongAsItSays) {
  Outing run = start(R"-(
world.size = [20, 20]
terrain = { tile = 1, blocked = "floor(x) == 7 and y > 5" }
[kinds.thief]
start = 1
place = [6.5, 3.5]
rules = [{ when = "tick == 1", do = ["x = 9", "y = 15"] }]
[kinds.guard]
start = 1
place = [5.5, 10.5]
senses.foe = { of = "thief", within = 20, sight = true, remembers = 4 }
vars = { seen = 0, searched = 0, at = 0 }
rules = [{ when = "foe", do = "seen += 1" },
  { when = "foe.remembered and not foe", do = ["searched += 1", "at = 10 * foe.last_x + foe.last_y"] }]
)-");
  run.tick(10);
  EXPECT_EQ(run.first("guard", "seen"), 2);
  EXPECT_EQ(run.first("guard", "searched"), 4);
  EXPECT_EQ(run.first("guard", "at"), 68.5F);
}

TEST_P(Sight, AWallStopsReachAndWaterDoesNot) {
  Outing run = start(R"-(
world.size = [20, 20]
terrain = { tile = 1, blocked = "floor(x) == 10", opaque = "floor(x) == 10 and y < 10" }
[kinds.archer]
start = 4
place = ["8.5 + 4 * (index % 2)", "2.5 + 15 * floor(index / 2)"]
senses.foe = { of = "archer", within = 5 }
vars.shots = 0
actions.shoot = { target = "foe", reach = 5, do = "shots = 1" }
)-");
  EXPECT_THAT(run.tick(5).all("archer", "shots"), ElementsAre(0, 0, 1, 1));
}

}  // namespace
}  // namespace droves::test
