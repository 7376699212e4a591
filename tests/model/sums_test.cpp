#include "model/sums.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <span>
#include <vector>

namespace droves {
namespace {

using Units = __int128_t;  // Of 2^-32.

ExactSum add_up(std::span<const float> terms) {
  ExactSum sum;
  for (const float term : terms) sum += ExactSum::of(term);
  return sum;
}

double total(const std::vector<float>& terms) { return add_up(terms).value(); }

double exact_total(const std::vector<float>& terms) {
  Units units = 0;
  for (const float term : terms) {
    units += static_cast<Units>(std::rint(std::clamp<double>(term, -0x1p62, 0x1p62) * 0x1p32));
  }
  return static_cast<double>(units) * 0x1p-32;
}

/// Of both signs, with sizes from 2^-40 up to 2^`top`.
std::vector<float> random_terms(std::mt19937& random, size_t count, int top) {
  std::uniform_real_distribution<float> mantissa(-1, 1);
  std::uniform_int_distribution<int> exponent(-40, top);
  std::vector<float> terms(count);
  for (float& term : terms) {
    const int twos = exponent(random);
    term = std::ldexp(mantissa(random), twos);
  }
  return terms;
}

TEST(ExactSum, IsExactWhileTheTotalFitsADouble) {
  for (uint32_t seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    const std::vector<float> terms = random_terms(random, 1000, 10);
    ASSERT_EQ(total(terms), exact_total(terms)) << "seed " << seed;
  }
}

TEST(ExactSum, IsWithinOneUlpOfALargerTotal) {
  for (uint32_t seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    const std::vector<float> terms = random_terms(random, 1000, 70);
    const double exact = exact_total(terms);
    ASSERT_NEAR(total(terms), exact, std::abs(exact) * 0x1p-52) << "seed " << seed;
  }
}

TEST(ExactSum, IsTheSameInAnyOrderAndAnyGrouping) {
  for (uint32_t seed = 0; seed < 50; ++seed) {
    std::mt19937 random(seed);
    std::vector<float> terms = random_terms(random, 1000, 70);
    const double in_order = total(terms);
    std::shuffle(terms.begin(), terms.end(), random);
    ExactSum in_parts = add_up(std::span(terms).subspan(seed));
    in_parts += add_up(std::span(terms).first(seed));
    ASSERT_EQ(in_parts.value(), in_order) << "seed " << seed;
  }
}

TEST(ExactSum, KeepsASmallTermBetweenHugeOnes) {
  EXPECT_EQ(total({0x1p60F, 0x1p-32F, -0x1p60F}), 0x1p-32);
  EXPECT_EQ(total({0x1p60F, -0x1p-32F, -0x1p60F}), -0x1p-32);
}

TEST(ExactSum, RoundsHalfAUnitAwayFromZero) {
  EXPECT_EQ(total({0x1p-33F}), 0x1p-32);
  EXPECT_EQ(total({-0x1p-33F}), -0x1p-32);
  EXPECT_EQ(total({std::nextafter(0x1p-33F, 0.0F)}), 0);
}

TEST(ExactSum, HoldsEachTermButNotTheTotal) {
  EXPECT_EQ(total({-std::numeric_limits<float>::infinity()}), -0x1p62);
  EXPECT_EQ(total(std::vector<float>(1024, 1e30F)), 0x1p72);
}

TEST(Deviation, TakesOffWhatRoundingTheMeanAdded) {
  // Members 1 and 1 + 2^-23: their mean rounds down to the first, so the offsets are 0 and 2^-23.
  EXPECT_EQ(deviation((0.0 + 0x1p-46) / 2, 1 + 0x1p-24), 0x1p-24);
  // A large mean keeps its digits, so the offsets of 2^24 and 2^24 + 2 are -1 and 1.
  EXPECT_EQ(deviation(1, 0x1p24 + 1), 1);
}

}  // namespace
}  // namespace droves
