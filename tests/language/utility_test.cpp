// The utility brain: scores, buckets, inertia, picks and rethinking.
#include "tests/language/fixture.h"

namespace droves::language {
namespace {

DROVES_LANGUAGE_SUITE(Utility);

/// Checks the score of an action with these keys against a rival just below it, then just above.
void expect_score(const BackEnd& back_end, const std::string& keys, double score,
                  const std::string& brain = "") {
  const std::string text = "[kinds.dot]\nstart = 2\nbrain = {" + brain + "}\n" +
                           "actions.tried = {" + keys + "}\nactions.rival.weight = '" +
                           std::to_string(score) + " + (id - 0.5) / 10000'";
  EXPECT_THAT(Trial(back_end, text, {}, 1).tick().chosen("dot"), ElementsAre("tried", "rival"))
      << keys;
}

TEST_P(Utility, AScoreIsTheWeightTimesTheCompensatedProduct) {
  expect_score(GetParam(), "", 1);
  expect_score(GetParam(), "weight = 3", 3);
  expect_score(GetParam(), "consider = 'id * 0 + 0.4'", 0.4);
  expect_score(GetParam(), "consider = [0.5, 0.4]", 0.2 + 0.8 * 0.5 * 0.2);
  expect_score(GetParam(), "consider = [0.5, 0.4, 1, 1], weight = 2", 2 * (0.2 + 0.8 * 0.75 * 0.2));
}

TEST_P(Utility, CompensationCanBeTurnedOff) {
  expect_score(GetParam(), "consider = [0.5, 0.4], weight = 2", 0.4, "compensate = false");
}

TEST_P(Utility, EachConsiderationIsClamped) {
  expect_score(GetParam(), "consider = ['4 + id', 0.5]", 0.5 + 0.5 * 0.5 * 0.5);
  auto run = start("kinds.dot = { start = 1, actions.work.consider = ['id - 1', 'id - 1'] }");
  EXPECT_THAT(run.tick().chosen("dot"), ElementsAre(""));
}

TEST_P(Utility, WithNothingToChooseTheAgentEndsItsActionAndIdles) {
  auto run = start(R"toml(
    [kinds.dot]
    start = 1
    vars.busy = 0
    actions.work = { weight = "1 - tick / 2", lasts = 9 }
    rules = [{ do = "busy = doing(work)" }]
  )toml");
  EXPECT_THAT(run.history("dot", "busy", 4), ElementsAre(1, 1, 0, 0));
}

TEST_P(Utility, OnlyTheHighestBucketWithAPositiveScoreCounts) {
  auto run = start(R"toml(
    [kinds.dot]
    start = 1
    brain.pick = { top = 3 }
    actions.panic = { bucket = 2, weight = "0.001 * (tick == 0)" }
    actions.feast = { weight = 100, when = "tick < 2" }
    actions.doze = { bucket = -1, weight = 1000 }
  )toml");
  EXPECT_THAT(run.choices("dot", 3), ElementsAre("panic", "feast", "doze"));
}

TEST_P(Utility, InertiaFavoursOnlyTheRunningAction) {
  const std::string text = R"toml(
    params.span = 9
    [kinds.dot]
    start = 1
    brain.inertia = 0.5
    actions.old.lasts = "span"
    actions.new.weight = "0.75 + 0.3 * tick"
  )toml";
  EXPECT_THAT(start(text).choices("dot", 4), ElementsAre("old", "old", "old", "new"));
  EXPECT_THAT(start(text, {{"span", 1}}).choices("dot", 2), ElementsAre("old", "new"));
}

TEST_P(Utility, EqualScoresRankTheRunningActionFirstAndThenByName) {
  auto run = start(R"toml(
    [kinds.dot]
    start = 1
    actions.c = { lasts = 3 }
    actions.b = { when = "tick > 0" }
    actions.a = { when = "tick > 0" }
  )toml");
  EXPECT_THAT(run.choices("dot", 4), ElementsAre("c", "c", "c", "a"));
}

constexpr const char* kTempted = R"toml(
  params = { period = 3, span = 99 }
  [kinds.dot]
  start = 3
  brain.rethink = "period"
  actions.old.lasts = "span"
  actions.new = { weight = "2 * (tick > 0)", lasts = 99 }
)toml";

TEST_P(Utility, AgentsRethinkInTurnByTickAndId) {
  auto run = start(kTempted);
  EXPECT_THAT(run.tick().chosen("dot"), ElementsAre("old", "old", "old"));
  EXPECT_THAT(run.tick().chosen("dot"), ElementsAre("old", "old", "new"));
  EXPECT_THAT(run.tick().chosen("dot"), ElementsAre("old", "new", "new"));
  EXPECT_THAT(run.tick().chosen("dot"), ElementsAre("new", "new", "new"));
}

TEST_P(Utility, WithNoRethinkingAnAgentDecidesOnlyWhenItsActionEnds) {
  auto run = start(kTempted, {{"period", 0}, {"span", 3}});
  EXPECT_THAT(run.choices("dot", 4), ElementsAre("old", "old", "old", "new"));
}

constexpr double kCrowd = 2000;

/// A crowd choosing between scores of 1, 0.75, 0.25 and 0.
std::string crowd(const std::string& brain) {
  return R"toml(
    [kinds.dot]
    start = 2000
    actions.high = { weight = 1, lasts = 99 }
    actions.fair = { weight = 0.75, lasts = 99 }
    actions.low = { weight = 0.25, lasts = 99 }
    actions.none = { weight = "0 * id", lasts = 99 }
    [kinds.dot.brain]
  )toml" +
         brain;
}

void expect_shares(Trial& run, double high, double fair, double low) {
  const Names chosen = run.chosen("dot");
  EXPECT_THAT(how_many(chosen, "high"), AsByChance(high, kCrowd));
  EXPECT_THAT(how_many(chosen, "fair"), AsByChance(fair, kCrowd));
  EXPECT_THAT(how_many(chosen, "low"), AsByChance(low, kCrowd));
  EXPECT_EQ(how_many(chosen, "none"), 0);
}

TEST_P(Utility, TopDrawsEvenlyAmongSoManyWithAPositiveScore) {
  expect_shares(start(crowd("pick = 'best'")).tick(), 1, 0, 0);
  expect_shares(start(crowd("pick.top = 2")).tick(), 0.5, 0.5, 0);
  expect_shares(start(crowd("pick.top = 9")).tick(), 1.0 / 3, 1.0 / 3, 1.0 / 3);
}

TEST_P(Utility, WithinDrawsAmongThoseAtMostThatFarBehind) {
  expect_shares(start(crowd("pick.within = 0.24")).tick(), 1, 0, 0);
  expect_shares(start(crowd("pick.within = 0.25")).tick(), 0.5, 0.5, 0);
  expect_shares(start(crowd("pick.within = 5")).tick(), 1.0 / 3, 1.0 / 3, 1.0 / 3);
}

TEST_P(Utility, WeightedDrawsByScore) {
  expect_shares(start(crowd("pick.top = 3\nweighted = true")).tick(), 0.5, 0.375, 0.125);
  expect_shares(start(crowd("pick.top = 2\nweighted = true")).tick(), 4.0 / 7, 3.0 / 7, 0);
}

TEST_P(Utility, ADrawnActionGoesOnWhileTheSameOneLeads) {
  auto run = start(crowd("pick.top = 3"));
  const Names at_first = run.tick().chosen("dot");
  EXPECT_EQ(run.tick(3).save_and_resume().tick(3).chosen("dot"), at_first);
}

TEST_P(Utility, ANewLeaderKeepsItsOwnAgentsAndTheRestDrawAgain) {
  auto run = start(R"toml(
    [kinds.dot]
    start = 2000
    brain.pick.top = 2
    actions.early = { weight = 1, lasts = 99 }
    actions.late = { weight = "0.5 + tick", lasts = 99 }
  )toml");
  const Names before = run.tick().chosen("dot");
  const Names after = run.tick().chosen("dot");
  for (size_t id = 0; id < before.size(); ++id) {
    ASSERT_TRUE(before[id] == "early" || after[id] == "late") << id;
  }
  EXPECT_THAT(how_many(after, "late"), AsByChance(0.75, kCrowd));
}

TEST_P(Utility, ARunningActionThatIsDrawnAgainDoesNotBeginAgain) {
  auto run = start(R"toml(
    [kinds.dot]
    start = 200
    vars.begun = 0
    brain.pick.top = 2
    actions.early = { weight = 1, lasts = 99, begin = "begun += 1" }
    actions.late = { weight = "2 * tick", lasts = 99 }
  )toml");
  EXPECT_THAT(how_many(run.tick(2).chosen("dot"), "early"), AsByChance(0.5, 200));
  EXPECT_EQ(run.all("dot", "begun"), Values(200, 1));
}

TEST_P(Utility, AnActionThatIsNoLongerACandidateEnds) {
  auto run = start(R"toml(
    [kinds.dot]
    start = 200
    brain.pick.within = 0.3
    actions.steady = { weight = 1, lasts = 99 }
    actions.fading = { weight = "0.9 - 0.5 * tick", lasts = 99 }
  )toml");
  EXPECT_THAT(how_many(run.tick().chosen("dot"), "fading"), AsByChance(0.5, 200));
  EXPECT_EQ(how_many(run.tick().chosen("dot"), "fading"), 0);
}

}  // namespace
}  // namespace droves::language
