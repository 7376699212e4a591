#include "model/geometry.h"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "model/limits.h"

namespace droves {
namespace {

constexpr std::array kSides = {limits::kSmallestSide, 0.1F, 1.0F, 105.0F, 1024.0F, 1264.911F,
                               limits::kLargestSide};

testing::AssertionResult wraps_inside(float v, float side) {
  const float place = geometry::wrapped(v, side);
  if (!std::signbit(place) && place < side) return testing::AssertionSuccess();
  return testing::AssertionFailure() << v << " on a side of " << side << " gives " << place;
}

TEST(Wrapped, IsBelowTheWidthForAnyFloatAtAll) {
  for (const float side : kSides) {
    for (uint64_t bits = 0; bits <= 0xffffffffU; bits += 4099) {
      ASSERT_TRUE(wraps_inside(from_bits(static_cast<uint32_t>(bits)), side));
    }
    ASSERT_TRUE(wraps_inside(std::numeric_limits<float>::infinity(), side));
    ASSERT_TRUE(wraps_inside(-1e-6F, side));
    ASSERT_TRUE(wraps_inside(-0.0F, side));
  }
}

TEST(Wrapped, IsBelowTheWidthOnBothSidesOfEverySeam) {
  for (const float side : kSides) {
    for (int lap = -1000; lap <= 1000; ++lap) {
      const float seam = static_cast<float>(lap) * side;
      ASSERT_TRUE(wraps_inside(std::nextafter(seam, seam - side), side));
      ASSERT_TRUE(wraps_inside(seam, side));
      ASSERT_TRUE(wraps_inside(std::nextafter(seam, seam + side), side));
    }
  }
}

TEST(Wrapped, LeavesAPlaceInsideAlone) {
  for (const float side : kSides) {
    for (const float place : {0.0F, 1e-30F, side / 3, std::nextafter(side, 0.0F)}) {
      EXPECT_EQ(geometry::wrapped(place, side), place) << "on a side of " << side;
    }
  }
}

TEST(Wrapped, TakesOffWholeLaps) {
  EXPECT_EQ(geometry::wrapped(10.0F, 10), 0);
  EXPECT_EQ(geometry::wrapped(32.5F, 10), 2.5F);
  EXPECT_EQ(geometry::wrapped(-32.5F, 10), 7.5F);
}

TEST(Walled, IncludesBothWalls) {
  EXPECT_EQ(geometry::walled(-1.0F, 10), 0);
  EXPECT_EQ(geometry::walled(4.0F, 10), 4);
  EXPECT_EQ(geometry::walled(11.0F, 10), 10);
}

TEST(Shortest, CrossesTheSeamOnlyWhenThatIsShorter) {
  EXPECT_EQ(geometry::shortest(96.0F, 105), -9);
  EXPECT_EQ(geometry::shortest(-96.0F, 105), 9);
  EXPECT_EQ(geometry::shortest(52.0F, 105), 52);
}

TEST(PlainAngle, KeepsTheDirectionWithinHalfATurn) {
  for (int step = -1000; step <= 1000; ++step) {
    const float angle = static_cast<float>(step) / 50;
    const float plain = geometry::plain_angle(angle);
    ASSERT_LE(std::abs(plain), std::numbers::pi + 1e-5);
    ASSERT_NEAR(std::remainder(plain - angle, 2 * std::numbers::pi), 0, 1e-5);
  }
}

}  // namespace
}  // namespace droves
