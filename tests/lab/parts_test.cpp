// The lab's arithmetic and its batches. The Python tests beside this file run its commands.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <set>

#include "host/lab/batch.h"
#include "host/lab/clock_history.h"
#include "host/lab/communicator.h"
#include "host/lab/design.h"
#include "host/lab/expectation_checker.h"
#include "host/save/hash.h"
#include "host/scenario/limits.h"

namespace droves::lab {
namespace {

using ::testing::ElementsAre;
using ::testing::Pair;

// Newcombe (1998), "Two-sided confidence intervals for the single proportion", table II.
TEST(Wilson, MatchesThePublishedExamples) {
  const auto check = [](uint64_t successes, uint64_t trials, double low, double high) {
    EXPECT_NEAR(wilson_interval(successes, trials).low, low, 5e-5);
    EXPECT_NEAR(wilson_interval(successes, trials).high, high, 5e-5);
  };
  check(81, 263, 0.2553, 0.3662);
  check(15, 148, 0.0624, 0.1605);
  check(0, 20, 0, 0.1611);
  check(1, 29, 0.0061, 0.1718);
}

TEST(Shares, AreMetExactlyAtTheDecimalThatWasWritten) {
  for (uint64_t percent = 1; percent <= 100; ++percent) {
    const auto share = static_cast<float>(static_cast<double>(percent) / 100);
    EXPECT_TRUE(reaches(percent, 100, share)) << percent;
    EXPECT_FALSE(reaches(1000 * percent - 1, 100'000, share)) << percent;
  }
}

std::set<int> strata(const std::vector<double>& units) {
  std::set<int> all;
  for (const double unit : units) all.insert(static_cast<int>(unit * double(units.size())));
  return all;
}

TEST(Sobol, BeginsAsPublishedAndFillsEveryStratum) {
  EXPECT_THAT(sobol(3, 8)[0], ElementsAre(0, 0.5, 0.75, 0.25, 0.375, 0.875, 0.625, 0.125));
  EXPECT_THAT(sobol(3, 8)[1], ElementsAre(0, 0.5, 0.25, 0.75, 0.375, 0.875, 0.125, 0.625));
  EXPECT_THAT(sobol(3, 8)[2], ElementsAre(0, 0.5, 0.25, 0.75, 0.625, 0.125, 0.875, 0.375));
  const std::vector<std::vector<double>> units = sobol(limits::kNames, 256);
  for (size_t dimension = 0; dimension < limits::kNames; ++dimension)
    EXPECT_EQ(strata(units[dimension]).size(), 256U) << dimension;
  for (const std::vector<double>& coordinates : sobol(16, 1024))
    EXPECT_EQ(strata(coordinates).size(), 1024U);
}

TEST(LatinHypercube, HasOneSampleInEachStratumAndUnrelatedDimensions) {
  constexpr uint64_t kSamples = 1000;
  const std::vector<double> a = latin_hypercube(0, kSamples, 1);
  const std::vector<double> b = latin_hypercube(1, kSamples, 1);
  EXPECT_EQ(strata(a).size(), kSamples);
  EXPECT_EQ(*strata(a).rbegin(), 999);
  double correlation = 0;
  for (size_t i = 0; i < kSamples; ++i) correlation += 12 * (a[i] - 0.5) * (b[i] - 0.5) / kSamples;
  EXPECT_LT(std::abs(correlation), 4 / std::sqrt(kSamples));
  EXPECT_NE(a, latin_hypercube(0, kSamples, 2));
}

TEST(Axis, HalvingIsAsFarAsDoublingAndValuesAreRound) {
  const Axis axis("food", 30, 0, 1000);
  EXPECT_NEAR(axis.coordinate_of(60), std::log(2), 0.01);
  EXPECT_NEAR(axis.coordinate_of(15), -std::log(2), 0.01);
  EXPECT_EQ(axis.value_at(axis.coordinate_of(41.234), 0.05), 40);
  EXPECT_EQ(axis.value_at(axis.coordinate_of(41.234), 0.001), 41.2F);
  EXPECT_EQ(axis.value_at(-100, 0), 0);
  EXPECT_EQ(axis.value_at(100, 0), 1000);
}

TEST(ClockHistory, GivesTheClockOfAnyPastTick) {
  Clock clock = {13, 4, 1};
  ClockHistory history(clock);
  std::vector<Clock> past = {clock};
  for (const uint32_t length : {3U, 3U, 1U, 5U, 5U, 2U}) {
    do {
      ++clock.tick;
      if (++clock.since_dawn == length) clock = {clock.tick, clock.day + 1, 0};
      history.observe(past.emplace_back(clock));
    } while (clock.since_dawn != 0);
  }
  for (const Clock& each : past) EXPECT_EQ(history.at(each.tick), each) << each.tick;
}

Outcome run_of(uint32_t days, uint64_t count) {
  Outcome outcome;
  for (uint32_t day = 1; day <= days; ++day) outcome.series.push_back({{day, day, 0}, {count}, {}});
  return outcome;
}

TEST(History, GivesQuantilesOnlyAtTimesThatNoRunHasThinnedOut) {
  History history;
  for (uint64_t count = 0; count < 100; ++count) history.add(run_of(1000, count));
  history.add(run_of(10, 100));
  const auto bands = history.bands(0);
  EXPECT_EQ(bands[0].times.front(), 4);
  EXPECT_EQ(bands[0].times.back(), 1000);
  for (size_t i = 0; i < bands.size(); ++i)
    EXPECT_NEAR(bands[i].values.front(), 100 * History::kQuantiles[i], 1e-9);
  EXPECT_DOUBLE_EQ(history.alive(0).values.back(), 0.99);
}

TEST(History, SurvivalFallsOnTheDayOfEachFailure) {
  History history;
  for (const uint32_t day : {3U, 0U, 7U, 3U}) {
    Outcome outcome = run_of(10, 1);
    outcome.verdicts = {
        {day == 0 ? Verdict::Result::Held : Verdict::Result::Failed, {day, day, 0}}};
    history.add(outcome);
  }
  EXPECT_THAT(history.unbroken(0).times, ElementsAre(0, 3, 7, 10));
  EXPECT_THAT(history.unbroken(0).values, ElementsAre(1, 0.5, 0.25, 0.25));
}

TEST(Thresholds, AreTheNumbersThatAColumnIsComparedWith) {
  const BaseScenario base = BaseScenario::from_bytes(R"(
    params.room = 7
    kinds = { ant = {}, bee = {} }
    [expect]
    a = "bee > 2 and (3 * room >= ant or ant < bee) and room > 1"
    b = { always = "ant < 9", seeds = 0 })",
                                                     false, "a.toml", {});
  const auto found = [&](std::span<const double> params) {
    std::vector<std::pair<size_t, double>> pairs;
    for (const Threshold& each : thresholds(base.expectations(), params))
      pairs.emplace_back(each.column, each.value);
    return pairs;
  };
  EXPECT_THAT(found(base.setup(1, {}).params), ElementsAre(Pair(1, 2), Pair(0, 21)));
  EXPECT_THAT(found({}), ElementsAre(Pair(1, 2)));
}

// The later a job is given, the shorter its days. They can end in the reverse order only if they
// are all stepped together.
TEST(Batch, StepsItsWorldsTogetherAndEachEndsAsItDoesAlone) {
  constexpr uint64_t kWorlds = 48;
  const BaseScenario base = BaseScenario::open("natural_selection");
  const JobOptions job_options = {.length = {1, Length::Unit::Days}, .hashes = true};
  std::vector<Job> jobs;
  for (uint64_t run = 0; run < kWorlds; ++run)
    jobs.push_back({run, run + 1, {{"daily_energy", static_cast<float>(2 * (kWorlds - run))}}});

  std::vector<uint64_t> hashes;
  for (const Job& job : jobs) {
    const auto lone = make_engine(Backend::Ref, base.initial().scenario.model, {});
    const droves::Setup setup = base.setup(job.seed, job.setting);
    lone->start({&setup, 1});
    while (lone->clock(0).day == 0) lone->tick();
    hashes.push_back(hash_state(base.model(), lone->state(0)));
  }
  // A batch on the same back end as the last is run by the same engine.
  EngineCache engines;
  for (const Backend backend :
       {Backend::Cpu, Backend::Cpu, Backend::CudaOnHost, Backend::CudaOnHost}) {
    uint64_t left = kWorlds;
    run_batch(base, job_options, jobs, {.backend = backend, .most_agents = 100'000}, engines, false,
              [&](const Outcome& outcome) {
                EXPECT_EQ(outcome.run, --left);
                EXPECT_EQ(outcome.hash, hashes[outcome.run]);
              });
    EXPECT_EQ(left, 0U);
  }
}

TEST(Batch, ShowsHowFarItsUnfinishedRunsHaveGot) {
  const BaseScenario base =
      BaseScenario::from_bytes("params.ticks = 1\nworld.day = 'ticks'", false, "a.toml", {});
  std::atomic<uint64_t> under_way = 0;
  std::vector<uint64_t> seen;
  EngineCache engines;
  run_batch(base, {{1, Length::Unit::Days}}, {{0, 1, {{"ticks", 4}}}, {1, 1, {{"ticks", 8}}}},
            {.most_agents = 1000, .under_way = &under_way}, engines, false,
            [&](const Outcome&) { seen.push_back(under_way); });
  // As of the tick before each one ended: 3/4 + 3/8 of a run, and then 7/8.
  EXPECT_THAT(seen, ElementsAre(1125, 875));
  EXPECT_EQ(under_way, 0U);
}

TEST(Batch, TakesAboutAsManyLaunchesForManyWorldsAsForOne) {
  const BaseScenario base = BaseScenario::open("natural_selection");
  const auto launches = [&](size_t worlds) {
    const auto engine = make_engine(Backend::CudaOnHost, base.initial().scenario.model, {});
    engine->start(std::vector(worlds, base.setup(1, {})));
    for (int tick = 0; tick < 10; ++tick) engine->tick();
    return engine->statistics().device_ops;
  };
  EXPECT_GT(launches(1), 0U);
  // A batch has a few more, to mask the worlds whose day has not begun or ended.
  EXPECT_LE(launches(200), launches(1) * 11 / 10);
}

}  // namespace
}  // namespace droves::lab
