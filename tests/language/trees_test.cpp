// Behaviour trees.
#include "tests/language/fixture.h"

namespace droves::language {
namespace {

DROVES_LANGUAGE_SUITE(Trees);

/// `alarm` can run on tick 2 alone, and `stuck` never. `slow` takes three ticks.
std::string tree(const std::string& nodes, const std::string& brain = "") {
  return R"toml(
    [kinds.dot]
    start = 1
    [kinds.dot.actions]
    a = {}
    b = {}
    c = {}
    alarm = { when = "tick == 2" }
    stuck = { when = false }
    slow = { lasts = 3 }
    [kinds.dot.brain]
    type = "tree"
    root = "top"
    )toml" +
         brain + "\n[kinds.dot.nodes]\n" + nodes;
}

TEST_P(Trees, ASelectorRunsItsFirstChildThatCan) {
  EXPECT_THAT(start(tree("top.selector = ['stuck', 'alarm', 'b', 'a']")).choices("dot", 4),
              ElementsAre("b", "b", "alarm", "b"));
}

TEST_P(Trees, ASequenceRunsItsChildrenInTurnAndStartsAgain) {
  auto run = start(tree("top.sequence = ['b', 'slow', 'b', 'a']"));
  EXPECT_THAT(run.choices("dot", 3), ElementsAre("b", "slow", "slow"));
  EXPECT_THAT(run.save_and_resume().choices("dot", 4), ElementsAre("slow", "b", "a", "b"));
}

TEST_P(Trees, ASelectorInASequenceRunsItsChildOnce) {
  auto run = start(tree("top.sequence = ['pick', 'slow']\npick.selector = ['stuck', 'a', 'b']"));
  EXPECT_THAT(run.choices("dot", 5), ElementsAre("a", "slow", "slow", "slow", "a"));
}

TEST_P(Trees, AnInterruptedSequenceStartsAfreshUnlessItResumes) {
  const std::string nodes = R"toml(
    top.selector = ["alarm", "leisure"]
    leisure.selector = ["job"]
    job.sequence = ["a", "slow", "b"]
  )toml";
  EXPECT_THAT(start(tree(nodes)).choices("dot", 5), ElementsAre("a", "slow", "alarm", "a", "slow"));
  EXPECT_THAT(start(tree(nodes + "job.resume = true")).choices("dot", 8),
              ElementsAre("a", "slow", "alarm", "slow", "slow", "slow", "b", "a"));
}

TEST_P(Trees, ANodeThatIsUsedTwiceHasAPlaceForEachUse) {
  auto run = start(tree("top.sequence = ['pair', 'c', 'pair']\npair.sequence = ['a', 'b']"));
  EXPECT_THAT(run.choices("dot", 6), ElementsAre("a", "b", "c", "a", "b", "a"));
}

TEST_P(Trees, ASequenceWhoseNextChildCannotRunStartsAfreshInTheSameDecision) {
  EXPECT_THAT(start(tree("top.sequence = ['a', 'b', 'stuck']")).choices("dot", 4),
              ElementsAre("a", "b", "a", "b"));
}

TEST_P(Trees, KeepTakesOverFromWhenOnceANodeIsEntered) {
  const std::string nodes = R"toml(
    top.selector = ["morning", "c"]
    morning.sequence = ["a", "slow", "b"]
    morning.when = "tick < 2"
  )toml";
  EXPECT_THAT(start(tree(nodes)).choices("dot", 3), ElementsAre("a", "slow", "c"));
  EXPECT_THAT(start(tree(nodes + "morning.keep = true")).choices("dot", 6),
              ElementsAre("a", "slow", "slow", "slow", "b", "c"));
}

TEST_P(Trees, ANodeThatFailsForgetsEvenThoseBelowItThatResume) {
  auto run = start(tree(R"toml(
    top.selector = ["outer", "c"]
    outer = { selector = ["job"], when = "tick != 2" }
    job = { sequence = ["a", "slow"], resume = true }
  )toml"));
  EXPECT_THAT(run.choices("dot", 4), ElementsAre("a", "slow", "c", "a"));
}

TEST_P(Trees, NothingInterruptsBetweenRethinks) {
  auto run = start(tree("top.selector = ['alarm', 'slow']", "rethink = 0"));
  EXPECT_THAT(run.choices("dot", 4), Each("slow"));
}

TEST_P(Trees, WithNothingToRunItEndsItsActionAndIdles) {
  auto run = start(R"toml(
    [kinds.dot]
    start = 1
    vars.worked = 0
    brain = { type = "tree", root = "top" }
    nodes.top = { when = "tick < 2", selector = ["work"] }
    actions.work = { lasts = 9, during = "worked += 1" }
  )toml");
  EXPECT_THAT(run.history("dot", "worked", 4), ElementsAre(1, 2, 2, 2));
}

TEST_P(Trees, ASequenceDoesNotRepeatItsFirstStepsWhileItLacksASeat) {
  for (const char* seat : {"arrival", "decision"}) {
    auto run = start(R"toml(
      kinds.tap = { start = 1, seats = 0, place = [5, 5] }
      [kinds.dot]
      start = 1
      place = [5, 5]
      vars.paid = 0
      brain = { type = "tree", root = "top" }
      nodes.top.sequence = ["pay", "drink"]
      senses.spot = { of = "tap", within = 1 }
      actions.pay.do = "paid += 1"
      actions.drink.target = "spot"
      actions.drink.seat = ')toml" +
                     std::string(seat) + "'");
    EXPECT_EQ(run.tick(4).first("dot", "paid"), 1) << seat;
  }
}

TEST_P(Trees, TheLoserOfASeatTakesTheNextBranchAtOnce) {
  auto run = start(R"toml(
    kinds.tap = { start = 1, place = [5, 5] }
    [kinds.dot]
    start = 3
    place = [5, 5]
    brain = { type = "tree", root = "top" }
    nodes.top.selector = ["drink", "queue"]
    senses.spot = { of = "tap", within = 1 }
    actions = { drink = { target = "spot", seat = "decision" }, queue = {} }
  )toml");
  EXPECT_THAT(run.tick().chosen("dot"), testing::UnorderedElementsAre("drink", "queue", "queue"));
}

}  // namespace
}  // namespace droves::language
