// The navigation grid and pathfinding, with no engine, against plain Dijkstra.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "host/terrain/pathfinding/build.h"
#include "host/terrain/pathfinding/whole_path.h"
#include "tests/pathfinding/maps.h"

namespace droves::pathfinding {
namespace {

using Mode = MoveRequest::Mode;

class Course {
 public:
  explicit Course(Map of, float tile = 1)
      : map(std::move(of)),
        table(build_nav_grid(map.columns, map.rows, map.wraps, map.blocked, {})),
        nav(table.data(), tile * static_cast<float>(map.columns),
            tile * static_cast<float>(map.rows), map.wraps),
        tile_(tile) {}

  Vec middle(Tile tile) const {
    return Vec{static_cast<float>(tile.x) + 0.5F, static_cast<float>(tile.y) + 0.5F} * tile_;
  }
  bool is_free(Vec place) const { return map.blocked[map.number(nav.tile_at(place))] == 0; }

  Tile any_free_tile() {
    for (;;) {
      const Tile tile{static_cast<int>(random() % map.columns),
                      static_cast<int>(random() % map.rows)};
      if (map.is_free(tile.x, tile.y)) return tile;
    }
  }

  /// The tiles walked. Every tick must end on a free one, and the last on the goal.
  double walked(Vec place, Vec goal, float tiles_a_tick, double shortest) const {
    double sum = 0;
    RouteCache memo;
    for (int tick = 0; place.x != goal.x || place.y != goal.y; ++tick) {
      const StepResult stride = walk(nav, place, {Mode::To, tiles_a_tick * tile_, 0, goal}, memo);
      const float apart = length(nav.offset(place, stride.position));
      if (!is_free(stride.position) || apart > stride.moved + 1e-3F * tile_ ||
          tick > 5 * shortest + 9) {
        ADD_FAILURE() << "at " << place.x << ", " << place.y << " on tick " << tick;
        break;
      }
      place = stride.position;
      sum += stride.moved / tile_;
    }
    return sum;
  }

  /// Returns how many of the walks had a way to go.
  int check_walks(int goals, int starts) {
    int walks = 0;
    for (int i = 0; i < goals; ++i) {
      const Tile goal = any_free_tile();
      const std::vector<double> distances = map.distances_to(goal);
      for (int j = 0; j < starts; ++j) {
        const Tile start = any_free_tile();
        const double shortest = distances[map.number(start)];
        EXPECT_EQ(nav.can_reach(middle(start), middle(goal), 0), std::isfinite(shortest));
        if (!std::isfinite(shortest) || shortest == 0) continue;
        ++walks;
        // 99 / 70 is the root of 2 to within 0.006%.
        const Route route = route_between(nav, start, goal);
        EXPECT_NEAR(route.cost / 70.0, shortest, 6e-5 * shortest);
        const Route guessed = route_between(nav, start, goal, route.cost + 30 * (j % 5) - 30);
        EXPECT_EQ(guessed.cost, route.cost);
        EXPECT_FALSE(guessed.first.comes_before(route.first) ||
                     route.first.comes_before(guessed.first));
        const float speed = std::array{0.3F, 1.0F, 7.0F, 1e30F}[j % 4];
        EXPECT_LE(walked(middle(start), middle(goal), speed, shortest), 1.15 * shortest);
      }
    }
    return walks;
  }

  const Map map;
  const Table table;
  const NavGrid nav;
  std::mt19937 random{1};

 private:
  float tile_;
};

TEST(Tables, MazesAreWalkedByNearShortestPaths) {
  for (uint32_t seed = 0; seed < 3; ++seed)
    EXPECT_GT(Course(maze(41, seed), 2.5F).check_walks(2, 20), 35);
}

TEST(Tables, NestedBaysAreLeftByTheirMouths) {
  // Each ring is a U, and faces the other way from the last.
  Course bays({61, 61, false, [](int x, int y) {
                 const int ring = std::max(std::abs(x - 30), std::abs(y - 30));
                 const int mouth = ring % 12 == 0 ? 30 - ring : 30 + ring;
                 return ring % 6 == 0 && ring > 0 && ring < 30 && y != mouth;
               }});
  EXPECT_GT(bays.check_walks(6, 40), 230);
}

TEST(Tables, ScatteredWallsOfAnyShapeOnFlatAndWrappedMaps) {
  std::mt19937 random(7);
  int walks = 0;
  for (int i = 0; i < 300; ++i) {
    const uint32_t share = i % 4 == 0 ? random() % 3 : random() % 40;
    const int columns = 1 + static_cast<int>(random() % 24);
    const int rows = 1 + static_cast<int>(random() % 24);
    const Map map(columns, rows, i % 3 == 0,
                  [&](int x, int y) { return x + y > 0 && random() % 100 < share; });
    walks += Course(map, std::array{1.0F, 3.7F, 0.013F, 4e5F, 0.1F}[i % 5]).check_walks(2, 12);
  }
  EXPECT_GT(walks, 4000);
}

TEST(Tables, AMapWithMoreHubsThanOneQueryHolds) {
  std::mt19937 random(3);
  Course wood({150, 150, false, [&](int, int) { return random() % 100 < 4; }});
  EXPECT_GT(wood.check_walks(1, 12), 10);
}

TEST(Tables, APassageThatWindsRoundATorus) {
  Course helix({40, 50, true, [](int x, int y) { return (x + y) % 10 < 3; }});
  EXPECT_GT(helix.check_walks(2, 20), 35);
}

TEST(Tables, NoSpeedOrBearingLeadsThroughAWall) {
  // The wall's tiles touch only at their corners.
  Course course({20, 20, false, [](int x, int y) { return x == y; }});
  RouteCache memo;
  for (const Mode way : {Mode::Away, Mode::Wander}) {
    for (const float speed : {0.01F, 0.5F, std::sqrt(0.5F), 3.0F, 1e4F, 3e38F}) {
      for (int eighth = 0; eighth < 16; ++eighth) {
        StepResult stride{{7.5F, 4.5F}, maths::kPi / 8 * static_cast<float>(eighth)};
        for (int tick = 0; tick < 30; ++tick) {
          stride = walk(course.nav, stride.position, {way, speed, stride.heading, stride.position},
                        memo);
          const Tile tile = course.nav.tile_at(stride.position);
          ASSERT_GT(tile.x, tile.y) << speed << " at " << eighth;
          ASSERT_TRUE(stride.position.x <= 20 && stride.position.y >= 0);
        }
      }
    }
  }
}

TEST(Tables, ABlockedTileHasTheNearestFreeOneForItsShore) {
  const auto pond = [](int x, int y) { return std::hypot(x - 15, y - 12) < 9; };
  const Course course({30, 30, false, pond});
  for (int i = 0; i < 900; ++i) {
    const Tile tile{i % 30, i / 30};
    double nearest = 99;
    for (int j = 0; j < 900; ++j) {
      if (!pond(j % 30, j / 30))
        nearest = std::min(nearest, std::hypot(j % 30 - tile.x, j / 30 - tile.y));
    }
    const Tile shore = course.nav.tile_at(course.nav.nearest_free(course.middle(tile)));
    EXPECT_FALSE(pond(shore.x, shore.y));
    EXPECT_NEAR(std::hypot(shore.x - tile.x, shore.y - tile.y), nearest, 0.1);
  }
}

TEST(Tables, TheWholePathBendsJustClearOfAWallsEnd) {
  const Course course({9, 9, false, [](int x, int y) { return (x == 4 && y < 6) || y == 7; }});
  std::vector<float> numbers;
  for (const Vec bend : whole_path(course.nav, {3.5F, 0.5F}, {5.5F, 0.5F}))
    numbers.insert(numbers.end(), {bend.x, bend.y});
  EXPECT_THAT(numbers, testing::ElementsAre(3.5, 0.5, 3.5, 6.125, 5.125, 6.125, 5.5, 0.5));
  EXPECT_TRUE(whole_path(course.nav, {3.5F, 0.5F}, {3.5F, 8.5F}).empty());
}

TEST(Tables, AMapOfTooManyCornersIsRefused) {
  const Map posts(1500, 1500, false, [](int x, int y) { return x % 4 == 1 && y % 4 == 1; });
  EXPECT_THAT(
      [&] { build_nav_grid(1500, 1500, false, posts.blocked, {"a.toml", 3}); },
      testing::ThrowsMessage<InputError>(testing::ContainsRegex("a.toml:3.*562500 corners")));
}

}  // namespace
}  // namespace droves::pathfinding
