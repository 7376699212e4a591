// The statistics of draws. Every input is fixed, so no test here fails by chance; the bounds are
// those that true randomness would pass all but about once in a million times.
#include "model/random.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/dna.h"

namespace droves {
namespace {

constexpr uint32_t kSamples = 1U << 18U;
constexpr double kDeviations = 5;

/// All that a draw depends on.
struct Source {
  uint64_t seed = 1;
  uint32_t nth = 0;
  uint32_t tick = 0;
  uint64_t id = 0;
  std::optional<uint64_t> salt = {};
};

uint32_t draw(const Source& source) {
  const uint64_t stream = draws::stream_named("blob", "rules.feed", source.nth);
  const uint32_t drawn =
      draws::bits(draws::key(draws::spread_seed(source.seed), stream, source.tick), source.id);
  return source.salt ? draws::salted(drawn, *source.salt) : drawn;
}

/// One input of a draw, counted upward.
struct Axis {
  const char* name;
  void (*set)(Source&, uint32_t);
};

constexpr std::array<Axis, 6> kAxes = {{
    {"Ids", [](Source& s, uint32_t i) { s.id = (s.id & ~0xffffffffULL) | i; }},
    {"HighIds", [](Source& s, uint32_t i) { s.id = join_words(low_word(s.id), i); }},
    {"Ticks", [](Source& s, uint32_t i) { s.tick = i; }},
    {"Streams", [](Source& s, uint32_t i) { s.nth = i; }},
    {"Seeds", [](Source& s, uint32_t i) { s.seed = i; }},
    {"Salts", [](Source& s, uint32_t i) { s.salt = i; }},
}};

void PrintTo(const Axis& axis, std::ostream* out) { *out << axis.name; }

std::vector<uint32_t> draws_along(const Axis& axis, Source source = {}) {
  std::vector<uint32_t> drawn(kSamples);
  for (uint32_t i = 0; i < kSamples; ++i) {
    axis.set(source, i);
    drawn[i] = draw(source);
  }
  return drawn;
}

template <class Value>
double average(size_t count, Value value) {
  double sum = 0;
  for (size_t i = 0; i < count; ++i) sum += value(i);
  return sum / static_cast<double>(count);
}

/// Chi-squared over 256 bins, in deviations from what chance gives. Too even is as bad as uneven.
template <class Bin>
double unevenness(size_t count, Bin bin_of) {
  std::array<double, 256> bins = {};
  for (size_t i = 0; i < count; ++i) ++bins.at(bin_of(i));
  const double expected = static_cast<double>(count) / bins.size();
  double chi_squared = 0;
  for (const double seen : bins) chi_squared += (seen - expected) * (seen - expected) / expected;
  return std::abs(chi_squared - 255) / std::sqrt(2 * 255.0);
}

void expect_independent(const uint32_t* first, const uint32_t* second, size_t count) {
  const double correlation =
      12 * average(count, [&](size_t i) {
        return (draws::uniform(first[i]) - 0.5) * (draws::uniform(second[i]) - 0.5);
      });
  EXPECT_NEAR(correlation, 0, kDeviations / std::sqrt(count));
  // Every other pair, so that with a lag of 1 no draw is counted twice.
  const auto square = [&](size_t i) { return first[2 * i] >> 28U << 4U | second[2 * i] >> 28U; };
  EXPECT_LT(unevenness(count / 2, square), kDeviations);
}

class DrawsAlong : public testing::TestWithParam<Axis> {
 protected:
  std::vector<uint32_t> drawn_ = draws_along(GetParam());
};
INSTANTIATE_TEST_SUITE_P(Neighbouring, DrawsAlong, testing::ValuesIn(kAxes),
                         testing::PrintToStringParamName());

TEST_P(DrawsAlong, AreEvenInEachByte) {
  for (const uint32_t shift : {0U, 8U, 16U, 24U}) {
    EXPECT_LT(unevenness(kSamples, [&](size_t i) { return drawn_[i] >> shift & 0xffU; }),
              kDeviations)
        << "from bit " << shift;
  }
}

TEST_P(DrawsAlong, AreIndependentOfTheirNeighbours) {
  for (const size_t lag : {1, 2, 3, 16, 256, 65536}) {
    SCOPED_TRACE("lag " + std::to_string(lag));
    expect_independent(drawn_.data(), drawn_.data() + lag, kSamples - lag);
  }
}

TEST_P(DrawsAlong, AreIndependentOfThoseOneStepAlongAnyOtherAxis) {
  for (const Axis& other : kAxes) {
    if (other.set == GetParam().set) continue;
    SCOPED_TRACE(other.name);
    Source here;
    Source next;
    other.set(here, 6);
    other.set(next, 7);
    expect_independent(draws_along(GetParam(), here).data(), draws_along(GetParam(), next).data(),
                       kSamples);
  }
}

TEST_P(DrawsAlong, GiveNormalsWithTheRightMomentsAndTails) {
  const auto expect_mean = [&](double mean, double variance, auto of) {
    const double seen = average(kSamples, [&](size_t i) { return of(draws::normal(drawn_[i])); });
    EXPECT_NEAR(seen, mean, kDeviations * std::sqrt(variance / kSamples));
  };
  // The even moments of a normal are 1, 3, 15 and 105.
  expect_mean(0, 1, [](double z) { return z; });
  expect_mean(1, 3 - 1, [](double z) { return z * z; });
  expect_mean(0, 15, [](double z) { return z * z * z; });
  expect_mean(3, 105 - 9, [](double z) { return z * z * z * z; });
  const double tails = std::erfc(3 / std::numbers::sqrt2);
  expect_mean(tails, tails * (1 - tails), [](double z) { return std::abs(z) > 3; });
}

TEST(Draws, DependOnWhichOfTwoAgentsIsTheOther) {
  std::vector<uint32_t> forward(kSamples);
  std::vector<uint32_t> backward(kSamples);
  for (uint32_t id = 0; id < kSamples; ++id) {
    forward[id] = draw({.id = id, .salt = id + 1});
    backward[id] = draw({.id = id + 1, .salt = id});
  }
  expect_independent(forward.data(), backward.data(), kSamples);
}

TEST(Draws, GiveNeighbouringIdsAnEqualShareOfLotteries) {
  const auto winner = [](size_t tick) {
    std::array<uint32_t, 256> lots = {};
    for (uint32_t id = 0; id < lots.size(); ++id) {
      lots.at(id) = draws::lot(draws::bits(draws::key(uint64_t{1}, 2, tick), id));
    }
    return std::min_element(lots.begin(), lots.end()) - lots.begin();
  };
  EXPECT_LT(unevenness(50'000, winner), kDeviations);
}

TEST(Uniform, ReachesZeroButNotOne) {
  EXPECT_EQ(draws::uniform(0U), 0);
  EXPECT_EQ(draws::uniform(0xffffffffU), 1 - 0x1p-24F);
}

TEST(Normal, IsFiniteAtBothEnds) {
  EXPECT_EQ(draws::normal(0U), 0);
  EXPECT_LE(std::abs(draws::normal(0xffffffffU)), std::sqrt(2 * 24 * std::numbers::ln2) + 1e-5);
}

TEST(Streams, DifferWhereverTheirNamesAreCut) {
  const std::set<uint64_t> streams = {
      draws::stream_named("ab", "c"),    draws::stream_named("a", "bc"),
      draws::stream_named("abc", ""),    draws::stream_named("", "abc"),
      draws::stream_named("ab", "c", 1), draws::stream_named("ba", "c")};
  EXPECT_EQ(streams.size(), 6U);
}

TEST(Mutation, ChangesALetterToEachOfTheOtherThreeEvenly) {
  constexpr float kChance = 0.03F;
  const std::vector<uint32_t> drawn = draws_along(kAxes[0]);
  for (uint32_t from = 0; from < 4; ++from) {
    for (uint32_t to = 0; to < 4; ++to) {
      const double expected = from == to ? 1 - kChance : kChance / 3;
      const double seen =
          average(kSamples, [&](size_t i) { return dna::inherit(from, kChance, drawn[i]) == to; });
      EXPECT_NEAR(seen, expected, kDeviations * std::sqrt(expected * (1 - expected) / kSamples));
    }
  }
}

}  // namespace
}  // namespace droves
