// Our own functions against the C library's double precision. Errors are in ulps: units in the last
// place of the float32 result, where 0.5 is correctly rounded.
#include "model/maths.h"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <numbers>
#include <vector>

namespace droves {
namespace {

constexpr float kInf = std::numeric_limits<float>::infinity();
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
constexpr float kHuge = std::numeric_limits<float>::max();
constexpr float kTiny = std::numeric_limits<float>::denorm_min();
constexpr auto kPi = std::numbers::pi_v<float>;

double ulps(float ours, double exact) {
  if (std::isnan(exact)) return std::isnan(ours) ? 0 : kInf;
  if (std::isnan(ours)) return kInf;
  if (ours == static_cast<float>(exact) && std::isinf(ours)) return 0;
  const int exponent = std::max(std::ilogb(exact), std::numeric_limits<float>::min_exponent - 1);
  return std::abs(ours - exact) / std::ldexp(1.0, exponent - 23);
}

/// About `count` floats of each sign, with sizes from `low` to `high`, as many in each power of
/// two.
std::vector<float> both_signs(float low, float high, uint32_t count = 500'000) {
  const uint32_t stride = (to_bits(high) - to_bits(low)) / count | 1U;
  std::vector<float> values;
  for (uint32_t bits = to_bits(low); bits <= to_bits(high); bits += stride) {
    values.insert(values.end(), {from_bits(bits), -from_bits(bits)});
  }
  return values;
}

template <class Ours, class Exact>
void expect_within(double bound, const std::vector<float>& values, Ours ours, Exact exact) {
  for (const float v : values) ASSERT_LE(ulps(ours(v), exact(v)), bound) << "at " << v;
}

template <class Ours, class Exact>
void expect_within(double bound, const std::vector<float>& firsts,
                   const std::vector<float>& seconds, Ours ours, Exact exact) {
  for (const float a : firsts) {
    for (const float b : seconds) {
      ASSERT_LE(ulps(ours(a, b), exact(a, b)), bound) << "at " << a << ", " << b;
    }
  }
}

double exact_sin(double v) { return std::sin(v); }
double exact_cos(double v) { return std::cos(v); }
double exact_pow(double base, double power) { return std::pow(base, power); }
float our_sin(float v) { return maths::sin(v); }
float our_cos(float v) { return maths::cos(v); }
float our_pow(float base, float power) { return maths::pow(base, power); }

TEST(Exp, IsAlmostCorrectlyRoundedFromUnderflowToOverflow) {
  expect_within(
      0.501, both_signs(kTiny, kHuge), [](float v) { return maths::exp(v); },
      [](double v) { return std::exp(v); });
}

TEST(Exp, SpecialValues) {
  EXPECT_EQ(maths::exp(0.0F), 1);
  EXPECT_EQ(maths::exp(kInf), kInf);
  EXPECT_EQ(maths::exp(-kInf), 0);
  EXPECT_TRUE(std::isnan(maths::exp(kNan)));
}

TEST(Tanh, IsAlmostCorrectlyRounded) {
  const auto ours = [](float v) { return maths::tanh(v); };
  const auto exact = [](double v) { return std::tanh(v); };
  expect_within(0.501, both_signs(kTiny, kHuge), ours, exact);
  expect_within(0.501, both_signs(0.0001F, 10), ours, exact);
}

TEST(Tanh, SpecialValues) {
  EXPECT_EQ(maths::tanh(0.0F), 0);
  EXPECT_EQ(maths::tanh(kInf), 1);
  EXPECT_EQ(maths::tanh(-kInf), -1);
  EXPECT_TRUE(std::isnan(maths::tanh(kNan)));
}

TEST(Log, IsAlmostCorrectlyRoundedAndNanBelowZero) {
  const auto ours = [](float v) { return maths::log(v); };
  const auto exact = [](double v) { return std::log(v); };
  expect_within(0.501, both_signs(kTiny, kHuge), ours, exact);
  expect_within(0.501, both_signs(0.99F, 1.01F), ours, exact);
}

TEST(Log, SpecialValues) {
  EXPECT_EQ(maths::log(1.0F), 0);
  EXPECT_EQ(maths::log(0.0F), -kInf);
  EXPECT_EQ(maths::log(-0.0F), -kInf);
  EXPECT_EQ(maths::log(kInf), kInf);
  EXPECT_TRUE(std::isnan(maths::log(-kInf)));
  EXPECT_TRUE(std::isnan(maths::log(kNan)));
}

TEST(SinAndCos, AreWithinTwoUlpsUpToAMillion) {
  for (const auto& angles : {both_signs(kTiny, 1), both_signs(1, 1e6F)}) {
    expect_within(2, angles, our_sin, exact_sin);
    expect_within(2, angles, our_cos, exact_cos);
  }
}

TEST(SinAndCos, KeepTheirDigitsNextToTheirZeros) {
  std::vector<float> angles;
  for (int quarter = 1; quarter <= 100'000; ++quarter) {
    angles.push_back(static_cast<float>(quarter * std::numbers::pi / 2));
  }
  expect_within(2, angles, our_sin, exact_sin);
  expect_within(2, angles, our_cos, exact_cos);
}

TEST(SinAndCos, StayOnTheUnitCircleAtAnySize) {
  for (const float angle : both_signs(1e-3F, kHuge)) {
    const float sine = maths::sin(angle);
    const float cosine = maths::cos(angle);
    ASSERT_LE(std::max(std::abs(sine), std::abs(cosine)), 1) << "at " << angle;
    ASSERT_NEAR(std::hypot(sine, cosine), 1, 2e-7) << "at " << angle;
  }
}

TEST(SinAndCos, SpecialValues) {
  EXPECT_EQ(maths::sin(0.0F), 0);
  EXPECT_EQ(maths::cos(0.0F), 1);
  for (const float angle : {kInf, -kInf, kNan}) {
    EXPECT_TRUE(std::isnan(maths::sin(angle)));
    EXPECT_TRUE(std::isnan(maths::cos(angle)));
  }
}

TEST(Atan2, IsWithinThreeUlps) {
  const auto ours = [](float y, float x) { return maths::atan2(y, x); };
  const auto exact = [](double y, double x) { return std::atan2(y, x); };
  expect_within(3, both_signs(kTiny, kHuge, 400), both_signs(kTiny, kHuge, 401), ours, exact);
  expect_within(3, both_signs(0.25F, 4, 500), both_signs(0.25F, 4, 501), ours, exact);
}

TEST(Atan2, SpecialValues) {
  EXPECT_EQ(maths::atan2(0.0F, 0), 0);
  EXPECT_EQ(maths::atan2(-0.0F, -0.0F), 0);
  EXPECT_EQ(maths::atan2(0.0F, 1), 0);
  EXPECT_EQ(maths::atan2(0.0F, -1), kPi);
  EXPECT_EQ(maths::atan2(-0.0F, -1), kPi);
  EXPECT_EQ(maths::atan2(-1.0F, 0), -kPi / 2);
  EXPECT_EQ(maths::atan2(kInf, kInf), kPi / 4);
  EXPECT_EQ(maths::atan2(kInf, 1), kPi / 2);
  EXPECT_EQ(maths::atan2(1.0F, kInf), 0);
}

TEST(Atan2, PassesNanOn) {
  for (const float other : {0.0F, 1.0F, -1.0F, kInf, kNan}) {
    EXPECT_TRUE(std::isnan(maths::atan2(kNan, other))) << other;
    EXPECT_TRUE(std::isnan(maths::atan2(other, kNan))) << other;
  }
}

TEST(Pow, IsAlmostCorrectlyRoundedUnlessThePowerIsSmallAndWhole) {
  std::vector<float> powers = both_signs(1e-3F, 300, 400);
  std::erase_if(powers, [](float power) { return power == std::floor(power); });
  powers.insert(powers.end(), {9, -9, 10, -10, 31, 0.5F, 1e9F});
  expect_within(0.51, both_signs(kTiny, kHuge, 400), powers, our_pow, exact_pow);
  expect_within(0.51, both_signs(0.5F, 2, 400), powers, our_pow, exact_pow);
}

TEST(Pow, MultipliesOutASmallWholePower) {
  for (const float base : both_signs(1e-3F, 1e3F, 2000)) {
    float product = 1;
    for (int times = 0; times <= maths::kSmallPower; ++times) {
      ASSERT_EQ(maths::pow(base, static_cast<float>(times)), product) << base << "^" << times;
      ASSERT_EQ(maths::pow(base, static_cast<float>(-times)), 1 / product);
      product *= base;
    }
  }
}

TEST(Pow, SpecialValuesAreThoseOfC) {
  expect_within(0, {0, 1, -1, kInf}, {0, 1, -1, 0.5F, -0.5F, 9, -9, 10, 1e30F, kInf, -kInf},
                our_pow, exact_pow);
  expect_within(0, {0.5F, -0.5F, 2, -2, -kInf}, {0, 2, 9, -9, 10, kInf, -kInf}, our_pow, exact_pow);
}

TEST(Pow, PassesNanOn) {
  EXPECT_TRUE(std::isnan(maths::pow(kNan, 2)));
  EXPECT_TRUE(std::isnan(maths::pow(kNan, 2.5F)));
  EXPECT_TRUE(std::isnan(maths::pow(2.0F, kNan)));
}

TEST(Hypot, IsAlmostCorrectlyRoundedAndNeverOverflowsOnTheWay) {
  expect_within(
      0.501, both_signs(kTiny, kHuge, 400), both_signs(kTiny, kHuge, 401),
      [](float a, float b) { return maths::hypot(a, b); },
      [](double a, double b) { return std::hypot(a, b); });
  EXPECT_EQ(maths::hypot(3.0F, -4), 5);
  EXPECT_EQ(maths::hypot(-kInf, 1), kInf);
}

/// `fmod` is exact, and has the sign of `a`.
float exact_modulo(float a, float b) {
  const double rest = std::fmod(static_cast<double>(a), static_cast<double>(b));
  const auto rounded = static_cast<float>(rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest);
  return rounded == b ? 0 : rounded;
}

TEST(Modulo, IsExactWhileTheQuotientIsBelowTwoToThe29) {
  expect_within(
      0, both_signs(1e-6F, 5e5F, 500), both_signs(1e-3F, 1e6F, 501),
      [](float a, float b) { return maths::modulo(a, b); }, exact_modulo);
}

TEST(Modulo, HasTheSignOfTheDivisorAndIsSmallerAtAnySize) {
  const std::vector<float> values = both_signs(kTiny, kHuge, 400);
  for (const float a : values) {
    for (const float b : values) {
      const double share = static_cast<double>(maths::modulo(a, b)) / b;
      ASSERT_TRUE(share >= 0 && share < 1) << a << " % " << b;
    }
  }
}

TEST(Modulo, IsNanWhereThereIsNoAnswer) {
  EXPECT_TRUE(std::isnan(maths::modulo(1.0F, 0)));
  EXPECT_TRUE(std::isnan(maths::modulo(kInf, 2)));
  EXPECT_TRUE(std::isnan(maths::modulo(kNan, 2)));
  EXPECT_TRUE(std::isnan(maths::modulo(2.0F, kNan)));
}

TEST(Round, IsThatOfC) {
  std::vector<float> values = both_signs(kTiny, kHuge);
  values.insert(values.end(), {0.5F, -0.5F, 2.5F, -2.5F, std::nextafter(0.5F, 0.0F), 0x1p23F - 0.5F,
                               0x1p23F + 1, kInf, -kInf, kNan});
  expect_within(
      0, values, [](float v) { return maths::round(v); }, [](double v) { return std::round(v); });
}

TEST(MinAndMax, PassNanOnFromEitherSide) {
  EXPECT_TRUE(std::isnan(maths::min(kNan, 1)));
  EXPECT_TRUE(std::isnan(maths::min(1.0F, kNan)));
  EXPECT_TRUE(std::isnan(maths::max(kNan, 1)));
  EXPECT_TRUE(std::isnan(maths::max(1.0F, kNan)));
}

TEST(Storable, GivesPlainZeroForWhatMayNotBeStored) {
  for (const float v : {kNan, kInf, -kInf, -0.0F}) EXPECT_EQ(to_bits(maths::storable(v)), 0U) << v;
  for (const float v : {kHuge, -kTiny}) EXPECT_EQ(maths::storable(v), v);
}

TEST(ToCount, RoundsDownAndSaturates) {
  for (const float v : {kNan, -kInf, -1.0F, 0.99F}) EXPECT_EQ(maths::to_count(v), 0U) << v;
  EXPECT_EQ(maths::to_count(2.99F), 2U);
  EXPECT_EQ(maths::to_count(0x1p32F - 256), 0xffffff00U);
  for (const float v : {0x1p32F, kInf}) EXPECT_EQ(maths::to_count(v), 0xffffffffU) << v;
}

}  // namespace
}  // namespace droves
