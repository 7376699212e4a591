// The statistics of an A/B test, against values worked by hand.
#include "host/lab/paired_test.h"

#include <gmock/gmock.h>

#include <cmath>
#include <limits>
#include <numbers>
#include <random>

namespace droves::lab {
namespace {

using Sample = std::vector<double>;

// The differences are 1 to 5: their mean is 3, its variance 0.5, and so t is the root of 18.
TEST(PairedTest, FivePairsByHand) {
  const double none = std::numeric_limits<double>::quiet_NaN();
  const PairedTest test =
      paired_test(Sample{8, 9, none, 10, 11, 12, 1}, Sample{9, 11, 5, 13, 15, 17, none});
  EXPECT_EQ(test.pairs, 5);
  EXPECT_EQ(test.mean_a, 10);
  EXPECT_EQ(test.mean_b, 13);
  EXPECT_DOUBLE_EQ(test.change.value(), 0.3);
  // With four degrees of freedom, p is 1 - s (3 - s^2) / 2, where s^2 = t^2 / (t^2 + 4).
  const double s = std::sqrt(18.0 / 22);
  EXPECT_NEAR(test.p.value(), 1 - s * (3 - s * s) / 2, 1e-12);
  const double reach = 2.7764451 / std::numbers::sqrt2;
  EXPECT_NEAR(test.difference_interval.value().low, 3 - reach, 1e-6);
  EXPECT_NEAR(test.difference_interval.value().high, 3 + reach, 1e-6);
  // Each difference is A less 7, so the ratio is 1 - 7 / A's mean, and that is 10 give or take
  // reach.
  EXPECT_NEAR(test.change_interval.value().low, 1 - 7 / (10 - reach), 1e-6);
  EXPECT_NEAR(test.change_interval.value().high, 1 - 7 / (10 + reach), 1e-6);
}

TEST(PairedTest, AFallIsNegativeWhateverTheSignOfTheMean) {
  const PairedTest test =
      paired_test(Sample{-8, -9, -10, -11, -12}, Sample{-9, -11, -13, -15, -17});
  EXPECT_DOUBLE_EQ(test.change.value(), -0.3);
  EXPECT_NEAR(test.change_interval.value().low, 7 / (10 + 2.7764451 / std::numbers::sqrt2) - 1,
              1e-6);
}

TEST(PairedTest, GivesOnlyWhatThePairsAllow) {
  const PairedTest around_zero = paired_test(Sample{-2, -1, 0, 1, 2}, Sample{-1, 0, 1, 2, 3});
  EXPECT_FALSE(around_zero.change || around_zero.change_interval);
  EXPECT_EQ(around_zero.p, 0);
  EXPECT_FALSE(paired_test(Sample{1, 1, 1, 1}, Sample{2, 2, 2, 2}).p);
  EXPECT_EQ(paired_test(Sample(7, 0.1), Sample(7, 0.1)).p, 1);
  EXPECT_FALSE(paired_test({}, {}).mean_a);
}

TEST(Holm, MultipliesByTheTestsThatAreLeftAndNeverFalls) {
  EXPECT_THAT(holm_adjusted(Sample{0.04, 0.01, 0.9, 0.03, 0.6}),
              testing::Pointwise(testing::DoubleEq(), Sample{0.12, 0.05, 1, 0.12, 1}));
}

// Of 2,000 trials at 5%, 100 are expected, with a deviation of 10.
TEST(PairedTest, FalseAlarmsAndMissedIntervalsComeAtTheStatedRate) {
  std::mt19937 random(1);
  const auto about = [&](double mean) {
    return mean + (static_cast<double>(random() % 2001) - 1000) / 100;
  };
  int alarms = 0;
  int misses = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    Sample p_values;
    for (int measure = 0; measure < 6; ++measure) {
      Sample a(20);
      Sample b(20);
      for (size_t i = 0; i < a.size(); ++i) {
        const double shared = about(0);
        a[i] = shared + about(20);
        b[i] = shared + about(measure == 0 ? 40 : 20);
      }
      const PairedTest test = paired_test(a, b);
      const Interval interval = test.change_interval.value();
      if (measure == 0) misses += interval.low > 1 || interval.high < 1 ? 1 : 0;
      if (measure != 0) p_values.push_back(test.p.value());
    }
    alarms += std::ranges::min(holm_adjusted(p_values)) < kSignificance ? 1 : 0;
  }
  EXPECT_NEAR(alarms, 100, 35);
  EXPECT_NEAR(misses, 100, 35);
}

}  // namespace
}  // namespace droves::lab
