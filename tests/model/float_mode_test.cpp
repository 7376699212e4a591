#include "model/float_mode.h"

#include <gtest/gtest.h>

#include <cfenv>
#include <cstdlib>

namespace droves {
namespace {

// 1 + 2^-30 lies between two floats, and 0.3 lies just above the nearest double.
TEST(FloatMode, RoundsArithmeticAndParsingToNearestAndThenRestoresTheMode) {
  const auto sum = [] {
    const volatile float tiny = 0x1p-30F;
    const volatile float result = 1 + tiny;
    return result;
  };
  std::fesetround(FE_UPWARD);
  {
    const FloatMode mode;
    EXPECT_EQ(sum(), 1);
    EXPECT_EQ(std::strtod("0.3", nullptr), 0x1.3333333333333p-2);
  }
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  EXPECT_EQ(sum(), 1 + 0x1p-23F);
  std::fesetround(FE_TONEAREST);
}

}  // namespace
}  // namespace droves
