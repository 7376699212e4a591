// Bodies that are wider than a tile.
#include "model/pathfinding/wide_bodies.h"

#include "tests/pathfinding/course.h"
#include "tests/pathfinding/run.h"

namespace droves::pathfinding {
namespace {

using Mode = MoveRequest::Mode;

Table wide_table(const Course& course, uint32_t width) {
  const NavGrid ground = course.nav();
  NavEditor editor(NavShape{static_cast<uint32_t>(ground.columns),
                            static_cast<uint32_t>(ground.rows), ground.width, ground.height,
                            ground.wraps, false, true, width});
  for (uint32_t sector = 0; sector < ground.sector_count(); ++sector) editor.follow(ground, sector);
  editor.finish();
  return editor.table().release();
}

Vec any_free_point(Course& course) {
  const auto aside = [&] { return static_cast<float>(course.random() % 99) / 100 - 0.49F; };
  return course.middle(course.any_free_tile()) + Vec{aside(), aside()};
}

TEST(WideBodies, FitAGapOfTheirOwnWidthAndNoNarrower) {
  for (const int width : {2, 3, 13, 14, 20, 27, 39}) {
    for (const int gap : {width - 1, width}) {
      const Course course(
          {90, 45, false, [&](int x, int y) { return x == 45 && (y < 2 || y >= 2 + gap); }});
      const Table wide = wide_table(course, static_cast<uint32_t>(width));
      EXPECT_EQ(fits_through(NavGrid(wide.data()), {1, 20}, {89, 20}, 0), gap == width) << width;
    }
  }
}

TEST(WideBodies, ArriveAmongRocksWheneverTheyAreSaidToFit) {
  std::mt19937 random(1);
  int arrivals = 0;
  for (uint32_t i = 0; i < 60; ++i) {
    Course course({24, 16, i % 4 == 0, [&](int, int) { return random() % 100 < 2 + i % 10; }});
    const uint32_t width = 2 + i % 3;
    const Table wide = wide_table(course, width);
    Maps maps = course.maps();
    maps.paths = wide.data();
    for (int j = 0; j < 20; ++j) {
      Vec at = any_free_point(course);
      const MoveRequest request{.mode = Mode::To,
                                .speed = j % 3 == 0 ? 2 : 0.25F,
                                .goal = any_free_point(course),
                                .reach = std::array{0.1F, 1.0F, 3.0F, 0.5F}[j % 4],
                                .radius = 0.45F * static_cast<float>(width)};
      const auto is_available = [&] {
        return detail::end_for(course.nav(), at, request.goal, request.reach).x >= 0 &&
               fits_through(NavGrid(maps.paths), at, request.goal, request.reach);
      };
      const auto is_there = [&] {
        return length(course.nav().offset(at, request.goal)) <= request.reach &&
               is_unobstructed(course.nav(), at, request.goal);
      };
      // One that is squeezed in cannot tell.
      const bool is_sure = wide_region(NavGrid(maps.paths), at) != 0 && is_available();
      Route route;
      for (int tick = 0; is_available() && !is_there(); ++tick) {
        ASSERT_LT(tick, 600) << "map " << i << ", walk " << j;
        at = walk(course.nav(), maps, at, request, route).position;
      }
      EXPECT_TRUE(!is_sure || is_there()) << "map " << i << ", walk " << j;
      arrivals += is_there() ? 1 : 0;
    }
  }
  EXPECT_GT(arrivals, 500);
}

TEST(WideBodies, WanderAndFleeOnlyWhereTheyFit) {
  std::mt19937 random(2);
  for (uint32_t i = 0; i < 24; ++i) {
    Course course({20, 18, i % 4 < 2, [&](int, int) { return random() % 100 < 4; }}, 0.7F);
    const Table words = wide_table(course, 2 + i % 2);
    const NavGrid wide(words.data());
    Maps maps = course.maps();
    maps.paths = words.data();
    StepResult step{course.middle(course.any_free_tile())};
    Route route;
    uint32_t region = 0;
    for (int tick = 0; tick < 200; ++tick) {
      const MoveRequest request{tick % 50 < 25 ? Mode::Wander : Mode::Away,
                                tick % 7 == 0 ? 30 : 0.3F,
                                static_cast<float>(random() % 63) / 10,
                                {7, 7}};
      step = walk(course.nav(), maps, step.position, request, route);
      ASSERT_TRUE(step.position.x >= 0 && step.position.x <= wide.width &&
                  course.is_free(step.position));
      ASSERT_TRUE(region == 0 || region == wide.region(wide.tile_at(step.position)))
          << i << " on tick " << tick;
      region = wide.region(wide.tile_at(step.position));
    }
    EXPECT_NE(region, 0) << i;
  }
}

using Widths = test::OnHostBackEnds;
INSTANTIATE_TEST_SUITE_P(On, Widths, testing::Range(0, 3));

TEST_P(Widths, AWideBodyTakesTheGapThatItFits) {
  test::Outing run = start(R"-(
world.size = [30, 30]
terrain = { tile = 1, blocked = "floor(x) == 15 and floor(y) != 3 and (y < 22 or y > 26)" }
[kinds.beast]
start = 2
place = ["8.5 + 2 * index", 3.5]
radius = "if(id == 0, 1.4, 0.3)"
vars.lowest = 0
actions.go = { to = ["22.5 + 5 * id", 3.5], reach = 0 }
rules = [{ do = "lowest = max(lowest, y)" }]
)-");
  EXPECT_THAT(run.tick(70).all("beast", "x"), testing::ElementsAre(22.5F, 27.5F));
  EXPECT_NEAR(run.all("beast", "lowest").at(0), 24, 0.6);
  EXPECT_NEAR(run.all("beast", "lowest").at(1), 3.5, 0.4);
}

TEST_P(Widths, ARuleCannotPushOneThroughASlit) {
  test::Outing run = start(R"-(
world.size = [20, 10]
terrain = { tile = 1, blocked = "floor(x) == 10 and floor(y) != 5" }
[kinds.ox]
start = 1
radius = 1.5
place = [5, 5.5]
actions.idle = { move = "wander", speed = 0 }
rules = [{ do = "x += 0.3" }]
)-");
  EXPECT_NEAR(run.tick(40).first("ox", "x"), 9, 1e-3);
}

}  // namespace
}  // namespace droves::pathfinding
