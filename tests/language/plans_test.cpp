// The GOAP planner.
#include <map>
#include <random>

#include "tests/language/fixture.h"

namespace droves::language {
namespace {

DROVES_LANGUAGE_SUITE(Plans);

std::string planner(const std::string& keys) {
  return R"toml(
    [kinds.dot]
    start = 1
    place = [10, 0]
    brain.type = "goap"
    )toml" +
         keys;
}

TEST_P(Plans, TheCheapestIsTakenThoughItIsLongerAndLaterByName) {
  const std::string text = planner(R"toml(
    vars = { wood = 0, axe = 0, spent = 0 }
    goals.warm.want = ["wood"]
    actions.a_gather = { gives = ["wood"], cost = 8, do = ["wood = 1", "spent += 8"] }
    actions.borrow = { gives = ["axe"], do = ["axe = 1", "spent += 1"] }
    actions.chop = { needs = ["axe"], gives = ["wood"], cost = 4, do = ["wood = 1", "spent += 4"] }
  )toml");
  EXPECT_THAT(start(text).history("dot", "spent", 3), ElementsAre(1, 5, 5));
  EXPECT_THAT(start(text + "brain.depth = 1").history("dot", "spent", 2), ElementsAre(8, 8));
}

TEST_P(Plans, EqualCostsGoToFewerStepsAndThenByName) {
  auto run = start(planner(R"toml(
    vars = { wood = 0, axe = 0 }
    goals.warm.want = ["wood"]
    actions.borrow = { gives = ["axe"] }
    actions.chop = { needs = ["axe"], gives = ["wood"] }
    actions.gather = { gives = ["wood"], cost = 2 }
    actions.steal = { gives = ["wood"], cost = 2 }
  )toml"));
  EXPECT_THAT(run.choices("dot", 1), ElementsAre("gather"));
}

TEST_P(Plans, AStepMayUndoWhatAnEarlierOneGave) {
  auto run = start(planner(R"toml(
    vars = { coin = 0, bread = 0 }
    goals.stocked.want = ["coin", "bread"]
    actions.earn = { gives = ["coin"], do = "coin = 1" }
    actions.buy = { needs = ["coin"], gives = ["bread", "not coin"], do = ["bread = 1", "coin = 0"] }
  )toml"));
  EXPECT_THAT(run.choices("dot", 3), ElementsAre("earn", "buy", "earn"));
}

TEST_P(Plans, TravelIsFromOneStepsPlaceToTheNext) {
  auto run = start(planner(R"toml(
    vars = { key = 0, ore = 0, done = 0, walked = 0 }
    goals.win.want = ["done"]
    rules = [{ do = "walked += moved" }]
    [kinds.dot.actions]
    a1 = { to = [8, 0], reach = 0, gives = ["key"], cost = "travel", do = "key = 1" }
    a2 = { to = [13, 0], reach = 0, needs = ["key"], gives = ["done"], cost = "travel", do = "done = 1" }
    b1 = { to = [13, 0], reach = 0, gives = ["ore"], cost = "travel", do = "ore = 1" }
    b2 = { to = [14, 0], reach = 0, needs = ["ore"], gives = ["done"], cost = "travel", do = "done = 1" }
  )toml"));
  EXPECT_EQ(run.tick(9).first("dot", "walked"), 4);
  EXPECT_EQ(run.first("dot", "x"), 14);
}

constexpr const char* kMeadow = R"toml(
  vars.full = 0
  derived.at_meadow = "x >= 19"
  senses.tuft = { of = "grass", within = 3 }
  goals.fed.want = ["full"]
  actions.journey = { to = [20, 0], gives = ["at_meadow"] }
  actions.graze = { target = "tuft", needs = ["at_meadow"], gives = ["full"], cost = "travel + target.x", do = "full = 1" }
  [kinds.grass]
  place = [21, 0]
)toml";

TEST_P(Plans, ALaterStepNeedsNoFindWhileItsNeedsDoNotHold) {
  auto run = start(planner(kMeadow) + "start = 1");
  EXPECT_EQ(run.tick().first("dot", "x"), 11);
  EXPECT_EQ(run.tick(12).first("dot", "full"), 1);
}

TEST_P(Plans, AnUnrelatedActionIsNotUsedAsFiller) {
  for (const std::string obstacle : {"target = 'meal'", "when = false"}) {
    auto run = start(planner(R"toml(
      vars = { full = 0, amused = 0 }
      senses.meal = { of = "dot", within = 3 }
      goals.fed.want = ["full"]
      actions.hum = { gives = ["amused"], cost = 0.1 }
      actions.eat.gives = ["full"]
      actions.eat.)toml") +
                     obstacle);
    EXPECT_THAT(run.choices("dot", 2), Each("")) << obstacle;
  }
}

TEST_P(Plans, TheFirstGoalThatIsUnmetAndHasAPlanIsTaken) {
  auto run = start(planner(R"toml(
    vars = { met = 1, dream = 0, p = 0, q = 0, r = 0 }
    [kinds.dot.goals]
    done = { want = ["met"], priority = 9 }
    hopeless = { want = ["dream"], priority = 8 }
    idle = { want = ["r"], priority = 0 }
    one = { want = ["q"], priority = 2 }
    two = { want = ["p"], priority = 2 }
    [kinds.dot.actions]
    get_p = { gives = ["p"], do = "p = 1" }
    get_q = { gives = ["q"], do = "q = 1" }
    get_r = { gives = ["r"], do = "r = 1" }
  )toml"));
  EXPECT_THAT(run.choices("dot", 2), ElementsAre("get_q", "get_p"));
  EXPECT_EQ(run.tick(2).first("dot", "r"), 0);
}

TEST_P(Plans, ARunningActionYieldsToAnotherGoalButNotToACheaperPlan) {
  auto run = start(planner(R"toml(
    vars = { full = 0, safe = 0 }
    goals.fed.want = ["full"]
    goals.unhurt = { want = ["safe"], priority = "2 * (tick >= 3)" }
    actions.cook = { gives = ["full"], lasts = 9, cost = 5 }
    actions.snack = { gives = ["full"], when = "tick >= 1" }
    actions.hide = { gives = ["safe"], do = "safe = 1" }
  )toml"));
  EXPECT_THAT(run.choices("dot", 2), Each("cook"));
  EXPECT_THAT(run.save_and_resume().choices("dot", 3), ElementsAre("cook", "hide", "snack"));
}

/// A goal of so many chores, which cost 1 each and can be done in any order.
std::string chores(int count) {
  std::string goal = "brain.depth = 16\ngoals.tidy.want = [";
  std::string text;
  for (int i = 10; i < 10 + count; ++i) {
    const std::string var = "v" + std::to_string(i);
    goal += "'" + var + "',";
    text += "vars." + var + " = 0\nactions.do_" + var + ".gives = '" + var + "'\n";
  }
  return planner(goal + "]\n" + text);
}

TEST_P(Plans, StepsThatDoNotInteractAreTriedInOneOrderOnly) {
  const std::string permit =
      "vars.permit = 0\nactions.get.gives = 'permit'\n"
      "actions.do_v10.needs = 'permit'\n";
  auto nine = start(chores(8) + permit);
  EXPECT_THAT(nine.choices("dot", 1), ElementsAre("do_v11"));
  EXPECT_THAT(nine.warnings(), IsEmpty());
  auto hired = start(chores(7) + R"toml(
    actions.hire = { gives = ["v10", "v11", "v12", "v13", "v14", "v15", "v16"], cost = 6.5 }
  )toml");
  EXPECT_THAT(hired.choices("dot", 1), ElementsAre("hire"));
}

TEST_P(Plans, ASearchThatReachesItsLimitWarnsAndTakesTheBestSoFar) {
  // n chores have 2^n - 1 partial plans in name order, and the limit is 2^12.
  for (const int count : {12, 13}) {
    auto run = start(chores(count));
    EXPECT_THAT(run.choices("dot", 1), ElementsAre("do_v10"));
    EXPECT_THAT(run.warnings(), SizeIs(count - 12));
  }
}

TEST_P(Plans, ACostIsCheckedOnlyWhileItCanServeAGoalThatIsWanted) {
  auto run = start(planner(R"toml(
    vars.energy = 0
    derived.calm = "tick < 3"
    goals.rest.want = "calm"
    actions.nap = { gives = "calm", to = ["0 / energy", 0], cost = "1 / energy" }
  )toml"));
  EXPECT_THAT(run.tick(3).warnings(), IsEmpty());
  EXPECT_THAT(run.tick().warnings(), SizeIs(2));
}

/// Four facts and ten actions whose statements do just what they are said to give.
struct Puzzle {
  struct Step {
    Facts needs;
    Facts gives;
    uint32_t cost = 0;
  };

  explicit Puzzle(uint32_t seed) {
    std::mt19937 dice(seed);
    const auto some = [&](uint32_t odds) {
      Facts facts;
      for (uint32_t bit = 1; bit < 16; bit *= 2) {
        if (dice() % odds == 0) (dice() % 3 == 0 ? facts.no : facts.yes) |= bit;
      }
      return facts;
    };
    for (Step& step : steps) step = {some(4), some(4), static_cast<uint32_t>(1 + dice() % 9)};
    want = some(1);
    want = {(want.yes | 1U), want.no & ~1U};
  }

  /// Of the cheapest way from no facts at all, by relaxing every step until nothing changes.
  std::optional<uint32_t> least_cost() const {
    std::map<uint32_t, uint32_t> costs = {{0, 0}};
    std::optional<uint32_t> least;
    for (int round = 0; round < 16; ++round) {
      for (const auto& [facts, cost] : std::map(costs)) {
        if (want.hold_in(facts)) least = std::min(least.value_or(cost), cost);
        for (const Step& step : steps) {
          if (!step.needs.hold_in(facts)) continue;
          uint32_t& next = costs.try_emplace(step.gives.applied_to(facts), 999).first->second;
          next = std::min(next, cost + step.cost);
        }
      }
    }
    return least;
  }

  static std::string list(Facts facts, const char* denial, const char* yes, const char* no) {
    std::string text;
    for (uint32_t i = 0; i < 4; ++i) {
      const std::string name = "f" + std::to_string(i);
      if ((facts.yes >> i & 1U) != 0) text += "'" + name + yes + "',";
      if ((facts.no >> i & 1U) != 0) text += std::string("'") + denial + name + no + "',";
    }
    return text;
  }

  std::string text() const {
    std::string keys = "vars = { f0 = 0, f1 = 0, f2 = 0, f3 = 0, spent = 0 }\nbrain.depth = 16\n";
    keys += "goals.g.want = [" + list(want, "not ", "", "") + "]\n";
    for (size_t i = 0; i < steps.size(); ++i) {
      const std::string cost = std::to_string(steps[i].cost);
      keys += "actions.a" + std::to_string(i) + " = { cost = " + cost + ", needs = [" +
              list(steps[i].needs, "not ", "", "") + "], gives = [" +
              list(steps[i].gives, "not ", "", "") + "], do = [" +
              list(steps[i].gives, "", " = 1", " = 0") + "'spent += " + cost + "'] }\n";
    }
    return planner(keys);
  }

  std::array<Step, 10> steps;
  Facts want;
};

TEST_P(Plans, WhatIsSpentEqualsTheLeastByBruteForce) {
  int long_ones = 0;
  for (uint32_t seed = 1; seed <= 120; ++seed) {
    const Puzzle puzzle(seed);
    auto run = start(puzzle.text());
    const Values spent = run.history("dot", "spent", 12);
    EXPECT_EQ(spent.back(), puzzle.least_cost().value_or(0)) << puzzle.text();
    EXPECT_THAT(run.warnings(), IsEmpty());
    long_ones += distinct(spent) >= 3 ? 1 : 0;
  }
  EXPECT_GE(long_ones, 10);
}

}  // namespace
}  // namespace droves::language
