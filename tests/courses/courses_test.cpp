#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "host/courses/search.h"
#include "host/terrain/refine.h"

namespace droves::courses {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::FloatNear;
using testing::Not;

/// The candidates are their own shortfalls, and 0 passes.
terrain::Refined<int> refined(const std::vector<int>& line, uint32_t most) {
  return terrain::refine(
      line[0], most,
      [](int value) { return terrain::Grade{value == 0, static_cast<float>(value)}; },
      [&](int, uint32_t nth) {
        return nth < line.size() ? std::optional(line[nth]) : std::nullopt;
      });
}

TEST(Refine, StopsAtTheFirstThatPassesAndElseKeepsTheNearest) {
  const auto outcome = [](terrain::Refined<int> made) {
    return std::pair(made.best, made.attempts);
  };
  EXPECT_EQ(outcome(refined({5, 7, 0, 1}, 9)), std::pair(0, 3U));
  EXPECT_EQ(outcome(refined({5, 2, 4, 0}, 3)), std::pair(2, 3U));
  EXPECT_EQ(outcome(refined({5, 6}, 9)), std::pair(5, 2U));
  EXPECT_EQ(outcome(refined({0, 0}, 9)), std::pair(0, 1U));
}

std::vector<Vec2> ring(int count, Vec2 centre, float radius) {
  std::vector<Vec2> points;
  for (int nth = 0; nth < count; ++nth)
    points.push_back(centre + Vec2::towards(2 * maths::kPi * static_cast<float>(nth) /
                                            static_cast<float>(count)) *
                                  radius);
  return points;
}

TEST(Road, OfARegularPolygonIsNearlyACircle) {
  // A B-spline's knot is (a + 4 b + c) / 6.
  const float radius = 100 * (2 + std::cos(2 * std::numbers::pi_v<float> / 24)) / 3;
  const terrain::Road road = terrain::trace_road(ring(24, {150, 150}, 100), 12);
  EXPECT_NEAR(road.length, 2 * std::numbers::pi * radius, 0.1);
  EXPECT_THAT(road.bends, Each(FloatNear(1 / radius, 0.03F / radius)));
  for (size_t nth = 0; nth < road.line.size(); ++nth) {
    ASSERT_NEAR(distance_between(road.line[nth], {150, 150}), radius, 0.02);
    ASSERT_NEAR(distance_between(road.line[nth], road.line[(nth + 1) % road.line.size()]),
                road.step(), 0.01);
  }
  EXPECT_NEAR(road.marks[6], road.length / 4, 0.05);
}

/// Whether two chords of the middle cross, by their orientations.
bool crosses_itself(const terrain::Road& road) {
  std::vector<std::array<double, 2>> line;
  for (size_t nth = 0; nth < road.line.size(); nth += 8)
    line.push_back({road.line[nth].x, road.line[nth].y});
  const auto is_left = [&](size_t chord, size_t point) {
    const double* from = line[chord].data();
    const double* to = line[(chord + 1) % line.size()].data();
    const double* at = line[point % line.size()].data();
    return (to[0] - from[0]) * (at[1] - from[1]) > (to[1] - from[1]) * (at[0] - from[0]);
  };
  for (size_t a = 0; a < line.size(); ++a) {
    for (size_t b = a + 2; b < line.size() - (a == 0 ? 1 : 0); ++b) {
      if (is_left(a, b) != is_left(a, b + 1) && is_left(b, a) != is_left(b, a + 1)) return true;
    }
  }
  return false;
}

TEST(Track, IsUnsoundIfItCrossesTouchesKinksOrLeaves) {
  const auto track = [](std::vector<Vec2> points) {
    return Track{{400, 400}, 12, std::move(points)};
  };
  const Track eight = track(
      {{30, 50}, {30, 350}, {150, 350}, {250, 50}, {370, 50}, {370, 350}, {250, 350}, {150, 50}});
  EXPECT_TRUE(crosses_itself(eight.road()));
  EXPECT_FALSE(is_valid(eight));
  const auto waisted = [&](float gap) {
    return track({{20, 50},
                  {20, 350},
                  {120, 350},
                  {200, 140 + gap},
                  {280, 350},
                  {380, 350},
                  {380, 50},
                  {280, 50},
                  {200, 260 - gap},
                  {120, 50}});
  };
  // The waist is 20 + 4 gap / 3 wide, and needs 25.2.
  EXPECT_TRUE(is_valid(waisted(6)));
  EXPECT_FALSE(is_valid(waisted(2)));
  EXPECT_TRUE(is_valid(track(ring(12, {200, 200}, 150))));
  EXPECT_FALSE(is_valid(track(ring(12, {150, 200}, 150))));
  EXPECT_FALSE(is_valid(track({{50, 50}, {350, 200}, {350, 200}, {350, 200}, {50, 350}})));
}

float turning_of(const Track& track) {
  const terrain::Road road = track.road();
  float sum = 0;
  for (const float bend : road.bends) sum += std::abs(bend) * road.step();
  return sum;
}

TEST(Track, NeverCrossesItselfHoweverItIsBent) {
  for (uint32_t seed = 0; seed < 24; seed += 3) {
    Rng rng(seed, "test");
    const uint32_t sections = 4 + seed;
    Track track = random_track({480, 320}, 12, sections, rng).value();
    Track eased = track;
    for (size_t nth = 0; nth < 2 * size_t{sections}; ++nth) {
      mutate(track, {nth % sections, 1}, rng);
      mutate(eased, {nth % sections, -0.3F}, rng);
    }
    EXPECT_FALSE(crosses_itself(track.road())) << seed;
    EXPECT_FALSE(crosses_itself(eased.road())) << seed;
    if (sections < 8) continue;
    EXPECT_GT(turning_of(track), 1.3F * turning_of(eased)) << seed;
  }
}

Level level_of(Level::Theme theme, int grade) { return {{{theme, grade, 11, 0}}}; }

Solution proof_of(const Level& level, const Overrides& physics) {
  return solve({"runners", "runner", physics}, level, 1);
}

// A jump lasts 2 * 14 / 35 = 0.8 s, and a tick more at the most. Feet are 0.675 wide.
TEST(Solution, AgreesWithTheLengthOfAJump) {
  const Level pit = level_of(Level::Theme::Pits, 3);
  const size_t edge = pit.rows().back().find("#....#") + 1;
  ASSERT_GT(edge, 0);
  EXPECT_THAT(proof_of(pit, {{"run_speed", 4.3F}}).inputs, Not(testing::IsEmpty()));
  const Solution slow = proof_of(pit, {{"run_speed", 3.4F}});
  EXPECT_THAT(slow.inputs, testing::IsEmpty());
  EXPECT_NEAR(slow.reached * static_cast<float>(pit.rows()[0].size()),
              static_cast<float>(edge) + 3.5F, 0.5F);
}

// It rises by leap ^ 2 / 70.
TEST(Solution, AgreesWithTheHeightOfAJump) {
  const Level wall = level_of(Level::Theme::Patrol, 1);
  EXPECT_THAT(proof_of(wall, {{"leap", 8.8F}, {"enemy_speed", 0}}).inputs, Not(testing::IsEmpty()));
  EXPECT_THAT(proof_of(wall, {{"leap", 7.9F}}).inputs, testing::IsEmpty());
}

TEST(Solution, IsFoundForEveryPieceAtEveryGrade) {
  for (const Level::Theme theme :
       {Level::Theme::Pits, Level::Theme::Hops, Level::Theme::Patrol, Level::Theme::Ambush}) {
    Level level;
    for (int grade = 0; grade < 5; ++grade)
      level.pieces.push_back({theme, grade, 11 - grade % 2, 7});
    EXPECT_THAT(proof_of(level, {}).inputs, Not(testing::IsEmpty())) << static_cast<int>(theme);
  }
}

TEST(Oddities, AreSpikesAndSectionsFarBelowTheRest) {
  Playtest playtest{.players = 100, .failures = std::vector<Vec2>(40)};
  playtest.sections.assign(12, {.entered = 50, .failed = 2, .fun = 5, .frustration = 1});
  EXPECT_THAT(outliers_of(playtest), Each(Outlier::None));
  playtest.sections[0].failed = 15;  // Over 35% of 40.
  playtest.sections[1].failed = 13;
  playtest.sections[2].fun = 1;
  playtest.sections[3].frustration = 5;
  std::vector<Outlier> found = outliers_of(playtest);
  found.resize(5);
  EXPECT_THAT(found, ElementsAre(Outlier::Spike, Outlier::None, Outlier::Dull, Outlier::Frustrating,
                                 Outlier::None));
}

}  // namespace
}  // namespace droves::courses
