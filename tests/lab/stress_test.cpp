// The search of `stress`, against models whose chance of failure is a formula.
#include "host/lab/stress.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <functional>
#include <set>

#include "model/random.h"

namespace droves::lab {
namespace {

using ::testing::ElementsAre;
using ::testing::Key;

/// One expectation, which a run fails with a chance that depends on the params.
struct KnownModel {
  std::vector<Axis> axes;
  std::function<double(const Overrides&)> failure_chance;
  float share = 0.95F;
  /// Whether a seed's luck differs from one setting to the next, as it does in most worlds.
  bool is_chaotic = true;

  Tally tally(Overrides setting, Seeds seeds) const {
    uint64_t salt = 0;
    for (const Axis& axis : axes) {
      const double value = setting.emplace(axis.name(), axis.value()).first->second;
      if (is_chaotic) salt = draws::mix(salt + to_bits(value) + 1);
    }
    const double chance = failure_chance(setting);
    Tally all = {
        .runs = seeds.count, .scores = {{}}, .digest = to_bits(static_cast<float>(chance))};
    for (uint64_t seed = seeds.first; seed < seeds.first + seeds.count; ++seed) {
      const double luck = static_cast<double>(draws::spread_seed(seed ^ salt) >> 11U) * 0x1p-53;
      all.scores[0].held += luck >= chance ? 1 : 0;
    }
    return all;
  }

  Stress search(Seeds seeds = {1, 40}) const {
    Expectations all;
    all.list.emplace_back().share = share;
    const auto assess = [&](std::span<const Overrides> settings, Seeds on) {
      std::vector<Tally> tallies;
      for (const Overrides& setting : settings) tallies.push_back(tally(setting, on));
      return tallies;
    };
    return stress(all, {assess, [](const Overrides&) { return true; }}, axes, seeds,
                  tally({}, seeds));
  }
};

Seeds seed_set(uint64_t nth) { return {1 + 1'000'000 * nth, 40}; }

TEST(BinomialTail, MatchesSumsWorkedByHand) {
  EXPECT_NEAR(binomial_tail(8, 10, 0.5), (45 + 10 + 1) / 1024.0, 1e-12);
  EXPECT_NEAR(binomial_tail(135, 135, 0.95), std::pow(0.95, 135), 1e-12);
  EXPECT_NEAR(binomial_tail(1, 20, 0.1), 1 - std::pow(0.9, 20), 1e-12);
  EXPECT_EQ(binomial_tail(0, 5, 0), 1);
  EXPECT_EQ(binomial_tail(1, 5, 0), 0);
}

TEST(StressSearch, SafeRangesRarelyPassTheTrueEdgeWhichIsInTheDoubtfulStretch) {
  struct Case {
    std::function<double(double)> chance;
    float share;
    double edge;
  };
  const std::vector<Case> cases = {
      {[](double p) { return p; }, 0.95F, 0.05},
      {[](double p) { return p; }, 0.5F, 0.5},
      {[](double p) { return 0.1 * p; }, 0.95F, 0.5},
      {[](double p) { return p * p * p * p; }, 0.9F, std::pow(0.1, 0.25)},
      {[](double p) { return p < 0.3 ? 0 : 0.06; }, 0.95F, 0.3},
  };
  for (const Case& each : cases) {
    for (const bool is_chaotic : {false, true}) {
      const KnownModel model = {{{"p", 0, 0, 1}},
                                [&](const Overrides& at) { return each.chance(at.at("p")); },
                                each.share,
                                is_chaotic};
      int too_wide = 0;
      int false_breaks = 0;
      double reach = 0;
      for (uint64_t set = 0; set < 60; ++set) {
        const Tolerance found = model.search(seed_set(set)).ranking.at(0);
        too_wide += found.value_at(found.above.safe) > each.edge ? 1 : 0;
        false_breaks += found.value_at(found.above.furthest()) < each.edge ? 1 : 0;
        reach += found.value_at(found.above.safe) / each.edge / 60;
      }
      SCOPED_TRACE(testing::Message() << "edge " << each.edge << ", chaotic " << is_chaotic);
      EXPECT_LE(too_wide, 3);
      EXPECT_LE(false_breaks, 3);
      // To call nothing safe would be no answer.
      EXPECT_GT(reach, 0.3);
    }
  }
}

TEST(StressSearch, FindsABandOfFivePercentOfTheRangeWhereverItLies) {
  for (const float own : {0.0F, 10.0F, 500.0F, 1000.0F}) {
    for (int start = 0; start <= 950; start += 7) {
      const auto low = static_cast<float>(start);
      if (own >= low && own <= low + 50) continue;
      const KnownModel model = {{{"a", own, 0, 1000}}, [&](const Overrides& at) {
                                  return at.at("a") > low && at.at("a") < low + 50 ? 1 : 0;
                                }};
      const Tolerance found = model.search().ranking.at(0);
      SCOPED_TRACE(testing::Message() << "from " << own << ", a band above " << low);
      ASSERT_EQ(found.nearer().end, Edge::End::Breaks);
      const std::vector<double> safe = found.safe_values();
      EXPECT_TRUE(own < low ? safe.back() <= low : safe.front() >= low + 50);
      EXPECT_LT(found.widest_gap(), 50);
    }
  }
}

TEST(StressSearch, BadLuckOnTheSeedsOfTheSearchDoesNotEndARange) {
  // With 1% of runs failing, 3 of 40 fail at about one setting in 130, and a scan has some 30.
  const KnownModel model = {{{"a", 1, 0, 1000}}, [](const Overrides&) { return 0.01; }};
  for (uint64_t set = 0; set < 60; ++set) {
    const Stress found = model.search(seed_set(set));
    EXPECT_FALSE(found.nearest) << set;
  }
}

TEST(StressSearch, FindsAFailingCornerAndNamesOnlyTheParamsThatItNeeds) {
  for (const size_t idle : {0U, 3U, 9U}) {
    KnownModel model = {{{"a", 1, 0, 2}, {"b", 1, 0, 2}}, [](const Overrides& at) {
                          return at.at("a") > 1.99 && at.at("b") < 0.01 ? 1 : 0;
                        }};
    for (size_t i = 0; i < idle; ++i) model.axes.emplace_back("idle" + std::to_string(i), 1, 0, 2);
    const Stress found = model.search();
    ASSERT_TRUE(found.nearest) << idle;
    ASSERT_THAT(found.nearest->setting, ElementsAre(Key("a"), Key("b")));
    EXPECT_EQ(model.failure_chance(found.nearest->setting), 1);
  }
}

TEST(StressSearch, FindsAFailingPatchThatTouchesNoCornerAndNoAxis) {
  const KnownModel model = {{{"a", 1, 0, 10}, {"b", 1, 0, 10}}, [](const Overrides& at) {
                              return std::hypot(at.at("a") - 6, at.at("b") - 6) < 1.5 ? 1 : 0;
                            }};
  EXPECT_EQ(model.failure_chance(model.search().nearest.value().setting), 1);
}

TEST(StressSearch, ABandThatOnlyACombinationHitsCutsThatParamsSafeRange) {
  // The band is made to fit between two values of the scan, round one that a combination has.
  std::set<double> alone;
  std::set<double> together;
  KnownModel model = {{{"a", 1, 0, 10}, {"b", 1, 0, 10}}, [&](const Overrides& at) {
                        (at.at("b") == 1 ? alone : together).insert(at.at("a"));
                        return 0;
                      }};
  model.search();
  const double hidden =
      *std::ranges::find_if(together, [&](double a) { return a > 5 && !alone.contains(a); });
  model.failure_chance = [&](const Overrides& at) { return at.at("a") == hidden ? 1 : 0; };
  const Tolerance found = model.search().ranking.at(0);
  EXPECT_EQ(found.value_at(found.above.furthest()), hidden);
  EXPECT_LT(found.value_at(found.above.safe), hidden);
}

TEST(StressSearch, CallsNoRangeSafeWhereTheScenarioItselfIsDoubtfulOrFails) {
  const auto finding = [](double chance) {
    return KnownModel{{{"a", 1, 0, 2}}, [=](const Overrides&) { return chance; }}
        .search()
        .baseline.finding;
  };
  EXPECT_EQ(finding(0.02), Finding::Safe);
  EXPECT_EQ(finding(0.05), Finding::Doubtful);
  EXPECT_EQ(finding(0.1), Finding::Broken);
}

TEST(StressSearch, DoesNotBlameAParamForARareFailureOfTheScenariosOwn) {
  const KnownModel model = {{{"a", 1, 0, 2}}, [](const Overrides&) { return 0.004; }, 1, false};
  int unmasked = 0;
  for (uint64_t set = 0; set < 60; ++set) {
    if (model.tally({}, seed_set(set)).scores[0].held != 40) continue;
    const Stress found = model.search(seed_set(set));
    EXPECT_FALSE(found.nearest) << set;
    unmasked += found.baseline.finding == Finding::Broken ? 1 : 0;
  }
  // 0.996^40 of the sets pass at first, and 1 - 0.996^270 of those then fail: 34 are expected.
  EXPECT_GT(unmasked, 20);
}

}  // namespace
}  // namespace droves::lab
