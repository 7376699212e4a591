// The CPU's sort of bids and births, against a comparison sort.
#include "kernels/cpu/key_sort.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <random>
#include <tuple>

namespace droves::kernels::cpu {
namespace {

void expect_sorted(KeySort& sort, const std::vector<uint64_t>& keys,
                   const std::vector<uint64_t>& ties) {
  std::vector<uint32_t> expected(keys.size());
  std::iota(expected.begin(), expected.end(), 1);
  std::ranges::stable_sort(expected, {}, [&](uint32_t ref) {
    return std::tuple(keys[ref - 1], ties.empty() ? 0 : ties[ref - 1]);
  });
  std::vector<uint32_t> order(keys.size());
  sort.run({keys.data(),
            ties.empty() ? nullptr : ties.data(),
            order.data(),
            {{0, static_cast<uint32_t>(keys.size())}}});
  EXPECT_EQ(order, expected) << keys.size() << " keys";
}

TEST(KeySort, OrdersKeysOfAnySpreadThenTiesThenRows) {
  KeySort sort;
  for (const uint32_t size : {0, 1, 7, 33, 1000, 70'000}) {
    std::mt19937_64 random(size);
    std::vector<uint64_t> ties(size);
    for (uint64_t& tie : ties) tie = random() % 3;
    const std::vector<std::function<uint64_t()>> spreads = {
        [&] { return random(); }, [] { return 5; },
        [&] { return random() % 2 == 0 ? 0 : UINT64_MAX; },
        [&] { return random() >> random() % 64; },
        [&] { return random() % 50 << 40U | random() % 9; }};
    for (const auto& spread : spreads) {
      std::vector<uint64_t> keys(size);
      std::ranges::generate(keys, spread);
      expect_sorted(sort, keys, {});
      expect_sorted(sort, keys, ties);
    }
  }
}

}  // namespace
}  // namespace droves::kernels::cpu
