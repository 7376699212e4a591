// The `[expect]` table, as it is loaded. tests/lab/ has what it means for a run.
#include "tests/scenario/loading.h"

namespace droves::test {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;

const std::string kWorld =
    "params = { most = 7 }\n"
    "world.vars = { rain = 1 }\n"
    "kinds.hare = { start = 3, vars = { fat = 1 } }\n"
    "metrics = { girth = 'mean(hare, fat) * world.rain' }\n"
    "[expect]\n";

std::vector<std::string> metric_names(const Model& model) {
  std::vector<std::string> names;
  for (const Metric& metric : model.metrics) names.push_back(metric.name);
  return names;
}

TEST(Expectations, ReadParamsThenCountsThenMetrics) {
  const Expectations loaded =
      load(kWorld + "a = { ever = '100 * most + 10 * hare + girth', from = 2, until = 'most' }")
          .expectations;
  const Expectation& only = loaded.list.at(0);
  const std::vector<double> row = {7, 3, 5};
  EXPECT_EQ(only.test, Expectation::Test::Ever);
  EXPECT_EQ(loaded.model->exprs.evaluate(only.condition, row), 735);
  EXPECT_EQ(loaded.model->exprs.evaluate(only.from, row), 2);
  EXPECT_EQ(loaded.model->exprs.evaluate(only.until, row), 7);
}

TEST(Expectations, AStringAloneMustAlwaysHoldOnEverySeed) {
  const Scenario scenario = load(kWorld + "alive = 'hare > 0 and hare < most'");
  const Expectation& only = scenario.expectations.list.at(0);
  EXPECT_EQ(only.test, Expectation::Test::Always);
  EXPECT_EQ(only.share, 1);
  EXPECT_EQ(only.text, "hare > 0 and hare < most");
  EXPECT_THAT(scenario.warnings, IsEmpty());
  EXPECT_EQ(load(scenario.text).expectations.list.at(0).text, only.text);
}

TEST(Expectations, WhatOnlyAnEngineKnowsGetsAColumnThatARunNeverShows) {
  const Scenario scenario =
      load(kWorld + "a = 'count(hare, (fat > mean(hare, fat))) < world.rain + day'");
  EXPECT_THAT(metric_names(*scenario.model), ::testing::ElementsAre("girth"));
  EXPECT_EQ(scenario.model->aggregates.size(), 1U);
  EXPECT_THAT(
      metric_names(*scenario.expectations.model),
      ::testing::ElementsAre("girth", "count(hare, (fat > mean(hare, fat)))", "world.rain", "day"));
}

TEST(Expectations, MistakesAreNamedWithTheirLine) {
  const auto errors = [](const std::string& line) { return errors_in(kWorld + line); };
  EXPECT_EQ(errors("a = 'har > 0'"), "t.toml:6:6: unknown name 'har'; did you mean 'hare'?");
  EXPECT_THAT(errors("a = 'fat > 0'"), HasSubstr("try mean(KIND, fat)"));
  EXPECT_THAT(errors("a = { seeds = 1 }"), HasSubstr("6:1: expectation 'a' needs exactly one of"));
  EXPECT_THAT(errors("a = { ever = 1, always = 1 }"), HasSubstr("needs exactly one of"));
  EXPECT_THAT(errors("a = { ever = 1, seeds = 95 }"), HasSubstr("from 0 to 1, not 95"));
  EXPECT_THAT(errors("a = { ever = 1, from = 9, until = 'most' }"), HasSubstr("runs backwards"));
  EXPECT_THAT(errors("a = { ever = 1, from = 'day' }"), HasSubstr("reads only params"));
  EXPECT_THAT(errors("a = { ever = 1, untill = 3 }"), HasSubstr("did you mean 'until'"));
  EXPECT_THAT(errors("'=1+1' = 'hare > 0'"), HasSubstr("cannot name an expectation"));
}

}  // namespace
}  // namespace droves::test
