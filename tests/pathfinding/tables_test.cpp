// The navigation grid and pathfinding, with no engine, against plain Dijkstra.
#include <gmock/gmock.h>

#include "tests/pathfinding/course.h"

namespace droves::pathfinding {
namespace {

using Mode = MoveRequest::Mode;

constexpr double kNearlyShortest = 1.05;
constexpr double kNearlyQuickest = 1.15;

TEST(Tables, MazesAreWalkedByNearShortestPaths) {
  for (uint32_t seed = 0; seed < 3; ++seed)
    EXPECT_GT(Course(maze(41, seed), 2.5F).check_walks(2, 20, kNearlyShortest), 35);
}

TEST(Tables, NestedBaysAreLeftByTheirMouths) {
  // Each ring is a U, and faces the other way from the last.
  Course bays({61, 61, false, [](int x, int y) {
                 const int ring = std::max(std::abs(x - 30), std::abs(y - 30));
                 const int mouth = ring % 12 == 0 ? 30 - ring : 30 + ring;
                 return ring % 6 == 0 && ring > 0 && ring < 30 && y != mouth;
               }});
  EXPECT_GT(bays.check_walks(6, 40, kNearlyShortest), 230);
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
    walks += Course(map, std::array{1.0F, 3.7F, 0.013F, 4e5F, 0.1F}[i % 5])
                 .check_walks(2, 12, kNearlyShortest);
  }
  EXPECT_GT(walks, 4000);
}

TEST(Tables, AWoodOfManySectors) {
  std::mt19937 random(3);
  Course wood({150, 150, false, [&](int, int) { return random() % 100 < 4; }});
  EXPECT_GT(wood.check_walks(1, 12, kNearlyShortest), 10);
}

TEST(Tables, APassageThatWindsRoundATorus) {
  Course helix({40, 50, true, [](int x, int y) { return (x + y) % 10 < 3; }});
  EXPECT_GT(helix.check_walks(2, 20, kNearlyShortest), 35);
}

TEST(Tables, NoSpeedOrBearingLeadsThroughAWall) {
  // The wall's tiles touch only at their corners.
  Course course({20, 20, false, [](int x, int y) { return x == y; }});
  Route route;
  for (const Mode way : {Mode::Away, Mode::Wander}) {
    for (const float speed : {0.01F, 0.5F, std::sqrt(0.5F), 3.0F, 1e4F, 3e38F}) {
      for (int eighth = 0; eighth < 16; ++eighth) {
        StepResult stride{{7.5F, 4.5F}, maths::kPi / 8 * static_cast<float>(eighth)};
        for (int tick = 0; tick < 30; ++tick) {
          stride = walk(course.nav(), course.maps(), stride.position,
                        {way, speed, stride.heading, stride.position}, route);
          const Tile tile = course.nav().tile_at(stride.position);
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
    const Tile shore = course.nav().tile_at(nearest_free(course.nav(), course.middle(tile)));
    EXPECT_FALSE(pond(shore.x, shore.y));
    EXPECT_NEAR(std::hypot(shore.x - tile.x, shore.y - tile.y), nearest, 0.1);
  }
}

TEST(Tables, TheWholePathBendsRoundAWallsEnd) {
  Course course({9, 9, false, [](int x, int y) { return (x == 4 && y < 6) || y == 7; }});
  std::vector<float> numbers;
  for (const Vec bend : whole_path(course.maps(), {3.5F, 0.5F}, {5.5F, 0.5F}, 0, 0))
    numbers.insert(numbers.end(), {bend.x, bend.y});
  EXPECT_THAT(numbers, testing::ElementsAre(3.5, 0.5, 3.5, 6.5, 5.5, 6.5, 5.5, 0.5));
  EXPECT_TRUE(whole_path(course.maps(), {3.5F, 0.5F}, {3.5F, 8.5F}, 0, 0).empty());
}

TEST(Tables, SlowGroundIsCrossedByNearQuickestPaths) {
  std::mt19937 random(5);
  std::vector<float> patches(400);
  for (float& pace : patches) pace = 0.1F + static_cast<float>(random() % 100) / 110;
  const std::vector<std::function<float(int, int)>> grounds = {
      [&](int, int) { return patches[random() % 400]; },
      [&](int, int) { return random() % 2 == 0 ? 1 : 0.2F; },
      [&](int x, int y) { return patches[y / 5 * 20 + x / 5]; },
      [](int x, int y) { return x % 37 == 5 || y % 29 == 3 ? 2 : 0.5F; }};
  for (const auto& pace_at : grounds) {
    Map map(90, 70, false, [&](int, int) { return random() % 100 < 3; });
    for (int i = 0; i < 90 * 70; ++i) map.pace.push_back(pace_at(i % 90, i / 90));
    EXPECT_GT(Course(map).check_walks(2, 20, kNearlyQuickest), 35);
  }
}

/// An edit leaves behind the costs of portals that are gone, and the regions of such components.
Table without_leftovers(Table words) {
  const NavGrid nav(words.data());
  for (uint32_t sector = 0; sector < nav.sector_count(); ++sector) {
    const uint32_t portals = nav.sector(sector).portals_before(3) + nav.sector(sector).portals(3);
    for (uint32_t i = portals * (portals + 1) / 2; i < table::kCostsPerSector; ++i)
      words[words[table::kCosts] + sector * table::kCostsPerSector + i] = 0;
    for (uint32_t i = nav.sector(sector).components(); i < table::kMostComponents; ++i)
      words[table::kHeader + nav.columns * nav.rows + i * nav.sector_count() + sector] = 0;
  }
  return words;
}

TEST(Edits, LeaveTheTableThatAFreshBuildGives) {
  std::mt19937 random(11);
  for (int i = 0; i < 12; ++i) {
    Map map(1 + static_cast<int>(random() % 50), 1 + static_cast<int>(random() % 50), i % 2 == 0,
            [&](int, int) { return random() % 100 < 4U * i; });
    if (i % 3 == 0) map.pace.assign(map.blocked.size(), 1);
    Course course(map);
    // A GPU's copy is sent only the words that are said to have changed.
    Table copy = course.words();
    course.editor.table().take_changes();
    for (int round = 0; round < 10; ++round) {
      for (int edit = 0; edit <= round % 4; ++edit) {
        const Tile tile = course.any_tile();
        course.map.blocked[map.number(tile)] = static_cast<float>(random() % 2);
        if (!map.pace.empty())
          course.map.pace[map.number(tile)] = 0.5F * static_cast<float>(1 + random() % 4);
        course.copy(tile);
      }
      course.editor.finish();
      for (const auto& [first, end] : course.editor.table().take_changes())
        std::copy(course.words().begin() + first, course.words().begin() + end,
                  copy.begin() + first);
      ASSERT_TRUE(without_leftovers(copy) == Course(course.map).words())
          << i << " after round " << round;
    }
  }
}

TEST(Edits, ADoorRewritesOnlyTheSectorsRoundIt) {
  const auto words_written = [](int side) {
    Course rooms({side, side, false, [](int x, int y) {
                    return (x % 16 == 4) != (y % 16 == 4) && (x + y) % 16 != 12;
                  }});
    rooms.editor.table().take_changes();
    rooms.map.blocked[rooms.map.number({36, 40})] = 1;
    rooms.copy({36, 40});
    EXPECT_THAT(rooms.editor.finish(), testing::SizeIs(1));
    size_t words = 0;
    for (const auto& [first, end] : rooms.editor.table().take_changes()) words += end - first;
    return words;
  };
  // A page for each row of tiles within 7 of the door, and a few for its sector.
  EXPECT_LE(words_written(288), 24 * PagedTable::kPageWords);
}

TEST(Edits, AThousandOfThemLeaveWalksNearShortestAndNobodyInAWall) {
  std::mt19937 random(13);
  Course course({48, 40, false, [&](int, int) { return random() % 100 < 15; }});
  struct Walker {
    Vec at;
    Vec goal;
    Route route;
  };
  std::vector<Walker> walkers(4);
  for (Walker& walker : walkers) walker.at = walker.goal = course.middle(course.any_free_tile());
  int arrivals = 0;
  for (int edit = 0; edit < 1000; ++edit) {
    const Tile tile = course.any_tile();
    course.map.blocked[course.map.number(tile)] = random() % 100 < 20 ? 1 : 0;
    course.copy(tile);
    if (edit % 4 == 0) continue;
    course.editor.finish();
    for (Walker& walker : walkers) {
      const StepResult step = walk(course.nav(), course.maps(), walker.at,
                                   {.mode = Mode::To,
                                    .speed = 1,
                                    .goal = walker.goal,
                                    .may_change = true,
                                    .reviews = edit % 8 == 1},
                                   walker.route);
      walker.at = step.position;
      ASSERT_TRUE(course.is_free(walker.at));
      if (step.moved > 0) continue;
      arrivals += walker.at.x == walker.goal.x && walker.at.y == walker.goal.y ? 1 : 0;
      walker.goal = course.middle(course.any_free_tile());
    }
  }
  // Each has 750 steps, and the mean walk is some 25 tiles long.
  EXPECT_GT(arrivals, 80);
  EXPECT_GT(course.check_walks(2, 30, kNearlyShortest), 50);
}

}  // namespace
}  // namespace droves::pathfinding
