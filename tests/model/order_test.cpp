// Putting rows in order of id, and finding one among them.
#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>

#include "model/radix_sort.h"
#include "model/random.h"
#include "model/state.h"

namespace droves {
namespace {

TEST(RadixSort, AgreesWithAStableSortWhateverTheWidthOfTheKeys) {
  RadixSort sort;
  for (const size_t count : {3000U, 0U, 1U, 2U, 500U}) {
    for (uint32_t width = 1; width <= 64; ++width) {
      // The narrow keys lie on both sides of 2^32, and many of them are equal.
      std::vector<uint64_t> keys(count);
      for (size_t row = 0; row < count; ++row)
        keys[row] = 0xfffffffeU + (draws::mix(row + 1) >> (64 - width));
      std::vector<uint32_t> expected(count);
      std::iota(expected.begin(), expected.end(), 0);
      std::ranges::stable_sort(expected, {}, [&](uint32_t row) { return keys[row]; });
      ASSERT_TRUE(std::ranges::equal(sort.order_of(keys), expected)) << count << " of " << width;
    }
  }
}

TEST(Population, FindsEachIdOfEverySubsetOfTen) {
  constexpr uint64_t kFirst = 5;
  for (uint32_t subset = 0; subset < 1U << 10U; ++subset) {
    Population agents;
    std::vector<std::optional<size_t>> expected(kFirst + 12);
    for (uint32_t bit = 0; bit < 10; ++bit) {
      if ((subset >> bit & 1U) == 0) continue;
      expected[kFirst + bit] = agents.ids.size();
      agents.ids.push_back(kFirst + bit);
    }
    for (uint64_t id = 0; id < expected.size(); ++id) ASSERT_EQ(row_in(agents, id), expected[id]);
    ASSERT_EQ(row_in(agents, UINT64_MAX), std::nullopt);
  }
}

}  // namespace
}  // namespace droves
