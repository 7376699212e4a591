// Traits, sums over neighbours and adverts. The loader writes much of these out for every back end.
#include <array>
#include <cmath>

#include "tests/language/fixture.h"

namespace droves::language {
namespace {

using testing::UnorderedElementsAre;

DROVES_LANGUAGE_SUITE(Traits);

TEST_P(Traits, AKindIsLaidOverItsTraitsAndRulesAddUp) {
  auto run = start(R"toml(
    traits.living = { vars.log = 0, rules = [{ do = "log = 10 * log + 1" }] }
    traits.animal = { is = "living", start = 1, vars.belly = { start = 5, max = 3 }, rules = [{ do = "log = 10 * log + mark" }] }
    kinds.hare = { is = ["animal", "living"], derived.mark = 2, vars.belly = 1, rules = [{ do = "log = 10 * log + 3" }] }
    kinds.fox = { is = "animal", derived.mark = 7 }
  )toml");
  EXPECT_EQ(run.tick().first("hare", "log"), 123);
  EXPECT_EQ(run.first("fox", "log"), 17);
  EXPECT_EQ(run.first("hare", "belly"), 1);
  EXPECT_EQ(run.first("fox", "belly"), 3);
}

/// A deer and two hares, whose `size` is in different slots, east of a fox at (50, 50).
std::string game(const std::string& fox) {
  return R"toml(
    params = { deer_at = 4, hare_at = 3 }
    metrics = { sum = "sum(prey, size)", spread = "sd(prey, size)", median = "quantile(prey, -size, 0.5)" }
    traits.prey.vars.wounds = 0
    kinds.deer = { is = "prey", start = 1, place = ["50 + deer_at", 50], vars = { antlers = 1, size = 9 } }
    kinds.hare = { is = "prey", start = 2, place = ["50 + hare_at + 4 * id", 50], vars.size = "1 + id" }
    [kinds.fox]
    start = 1
    place = [50, 50]
    vars = { seen = 0, far = 0 }
  )toml" +
         fox;
}

TEST_P(Traits, ASenseFindsTheNearestOfAnyKindAndTiesGoByKindName) {
  const std::string text = game(R"toml(
    senses.meal = { of = "prey", within = 10 }
    rules = [{ do = ["seen = 10 * meal.size + meal.count", "far = meal.distance"] }]
  )toml");
  for (const auto& [deer_at, seen, far] :
       {std::array{4.0F, 13.0F, 3.0F}, {3, 93, 3}, {2, 93, 2}, {20, 12, 3}}) {
    auto run = start(text, {{"deer_at", deer_at}});
    EXPECT_EQ(run.tick().first("fox", "seen"), seen);
    EXPECT_EQ(run.first("fox", "far"), far);
  }
}

TEST_P(Traits, TheBestIsTakenAcrossKindsAndCanBeWrittenToAndKilled) {
  auto run = start(game(R"toml(
    senses.meal = { of = "prey", within = 10, best = "other.size" }
    actions.hunt = { target = "meal", reach = 20, lasts = 2, begin = "target.wounds += 1", do = ["seen = 10 * seen + target.size + target.wounds", "kill(target)"] }
  )toml"));
  EXPECT_THAT(run.history("fox", "seen", 6), ElementsAre(0, 10, 10, 103, 103, 1032));
  EXPECT_EQ(run.count("deer") + run.count("hare"), 0);
}

TEST_P(Traits, AFixedTargetKeepsItsKindWhenTheSenseTurnsToAnother) {
  auto run = start(game(R"toml(
    senses.meal = { of = "prey", within = 10, best = "if(tick == 0, -other.size, other.size)" }
    actions.watch = { target = "meal", seat = "decision", reach = 20, lasts = 3, during = "seen = target.size" }
  )toml"));
  EXPECT_THAT(run.tick().save_and_resume().history("fox", "seen", 3), ElementsAre(1, 1, 9));
}

TEST_P(Traits, AnAggregateTakesInEveryKind) {
  auto run = start(game(""));
  EXPECT_EQ(run.metric("sum"), 12);
  EXPECT_NEAR(run.metric("spread").value(), std::sqrt((25 + 9 + 4) / 3.0), 1e-6);
  EXPECT_EQ(run.metric("median"), -2);
}

TEST_P(Traits, AQuantileIsTheLowestValueThatThisShareDoesNotExceed) {
  const std::string text = R"toml(
    params.share = 0
    kinds.a = { start = 200, vars.v = "(id * 77 % 200 - 50) / 8" }
    metrics = { q = "quantile(a, v, share)", none = "quantile(a, v, 0.5, false)" }
  )toml";
  for (const auto& [share, rank] :
       {std::pair{0.0F, 1}, {0.25F, 50}, {0.251F, 51}, {0.5F, 100}, {1, 200}}) {
    EXPECT_EQ(start(text, {{"share", share}}).metric("q"), (rank - 1 - 50) / 8.0) << share;
  }
  EXPECT_EQ(start(text).metric("none"), std::nullopt);
}

TEST_P(Traits, SumsOverNeighboursTakeThoseWhoPassAndOffsetsCrossASeam) {
  auto run = start(R"toml(
    world = { size = 20, edges = "wrap" }
    [kinds.a]
    start = 5
    place = ["if(id == 4, 10, 18 + id)", 5]
    vars = { pull = 0, mean = 0 }
    senses.near = { of = "a", within = 2, where = "other.id != 1" }
    rules = [{ do = ["pull = near.sum(other.dx * (id + 1))", "mean = near.mean(other.id)"] }]
  )toml");
  EXPECT_THAT(run.tick().all("a", "pull"),
              ElementsAre(2, 2 * (-1 + 1 + 2), 3 * (-2 + 1), 4 * -1, 0));
  EXPECT_THAT(run.all("a", "mean"), ElementsAre(2, 5.0F / 3, 1.5F, 2, 0));
}

/// Well `i` is `2 + 2 i` east of everyone.
std::string wells(const std::string& advert, const std::string& more = "") {
  return R"toml(
    params.people = 1
    [kinds.person]
    start = "people"
    place = [0, 0]
    vars = { thirst = 0.9, dirt = 0.5, used = -1 }
    brain.needs = { thirst = "thirst", dirt = 0.25 }
    actions.idle = { weight = 0.3 }
    [kinds.well]
    start = 3
    place = ["2 + 2 * id", 0]
    vars.depth = "min(id, 1)"
    [kinds.well.adverts.draw]
    for = "person"
    within = 30
    reach = 30
    do = "used = target.id"
  )toml" +
         advert + "\n" + more;
}

TEST_P(Traits, AnAdvertScoresWorthTimesReliefAndRelievesAtTheFinish) {
  // 0.9 * 0.25 + 0.25 * 0.5 = 0.35 beats idling, and then 0.65 * 0.25 + 0.125 does not.
  auto run = start(wells("relief = { thirst = 0.25, dirt = 0.5 }"));
  EXPECT_THAT(run.choices("person", 2), ElementsAre("well.draw", "idle"));
  EXPECT_EQ(run.first("person", "thirst"), 0.9F - 0.25F);
  EXPECT_EQ(run.first("person", "dirt"), 0);
  EXPECT_EQ(run.first("person", "used"), 0);
}

TEST_P(Traits, TheBestOfferThenTheNearestCompetesAmongThoseThatPassWhen) {
  const std::string relief = "relief.thirst = '0.5 + 0.2 * target.depth'\n";
  EXPECT_EQ(start(wells(relief)).tick().first("person", "used"), 1);
  EXPECT_EQ(start(wells(relief + "when = 'target.id != 1 and thirst > 0'"))
                .tick()
                .first("person", "used"),
            2);
  EXPECT_EQ(start(wells(relief + "consider = '1 - target.distance / 6'\nweight = 9"))
                .tick()
                .first("person", "used"),
            0);
}

TEST_P(Traits, AnOfferWhoseSeatsAreTakenIsPassedOver) {
  auto run = start(wells("relief.thirst = 1\nseat = 'decision'\nlasts = 9"), {{"people", 4}});
  EXPECT_THAT(run.tick(4).chosen("person"),
              UnorderedElementsAre("well.draw", "well.draw", "well.draw", "idle"));
  EXPECT_THAT(run.tick(7).all("person", "used"), testing::IsSupersetOf({0, 1, 2}));
}

TEST_P(Traits, ANewObjectNeedsNoChangeToItsUsers) {
  auto run = start(wells("relief.thirst = 0.5", R"toml(
    [kinds.tap]
    start = 1
    place = [0, 0]
    adverts.sip = { for = "person", within = 1, relief.thirst = 0.9 }
  )toml"));
  EXPECT_THAT(run.choices("person", 1), ElementsAre("tap.sip"));
}

}  // namespace
}  // namespace droves::language
