// A scenario's own functions.
#include "tests/language/fixture.h"

namespace droves::language {
namespace {

DROVES_LANGUAGE_SUITE(Functions);

TEST_P(Functions, TakeArgumentsAndCallEachOtherAndCurves) {
  auto run = start(R"toml(
    params = { k = 3, nine = "square(k)" }
    curves = { half = "x / 2", dip = "square(x)" }
    [functions]
    square = { of = "v", is = "v * v" }
    length = { of = ["x", "y"], is = "sqrt(square(x) + square(y))" }
    quarter = { is = "half(0.5)" }
    [kinds.dot]
    start = 3
    derived = { a = "length(3 * id, 4 * id)", b = "nine + quarter() + dip(0.5)" }
  )toml");
  EXPECT_THAT(run.all("dot", "a"), ElementsAre(0, 5, 10));
  EXPECT_EQ(run.first("dot", "b"), 9.5);
}

TEST_P(Functions, AnArgumentIsWorkedOutOnceAndEachCallDrawsAfresh) {
  auto run = start(R"toml(
    functions = { none_left = { of = "v", is = "v - v" }, roll = { is = "random()" } }
    kinds.dot = { start = 100, derived = { same = "none_left(random())", two = "roll() == roll()" } }
  )toml");
  EXPECT_THAT(run.all("dot", "same"), Each(0));
  EXPECT_THAT(run.all("dot", "two"), Each(0));
}

TEST_P(Functions, AnArgumentHidesOtherNamesButNotFromDerivedValues) {
  auto run = start(R"toml(
    functions.f = { of = ["size", "friend"], is = "size + twice + (friend == 7)" }
    [kinds.dot]
    start = 1
    vars.size = 100
    links.friend.of = "kin"
    derived = { twice = "2 * size", result = "f(1, 7)" }
  )toml");
  EXPECT_EQ(run.first("dot", "result"), 202);
}

TEST_P(Functions, TakeAndGiveLabels) {
  auto run = start(R"toml(
    labels = { sides = ["red", "blue"], colours = ["blue", "green", "red"] }
    functions.rival = { of = "side", is = "if(side == 'red', 'blue', 'red')" }
    kinds.dot = { start = 2, vars.side = { label = "sides", start = "rival(sides[id])" } }
  )toml");
  EXPECT_THAT(run.all("dot", "side"), ElementsAre(1, 0));
}

TEST_P(Functions, ReadTheCallersSensesAndCandidates) {
  auto run = start(R"toml(
    functions.beyond = { of = "least", is = "other.x > least" }
    functions.gap = { of = "by", is = "next.x - x + by" }
    functions.weighed = { of = "by", is = "next.sum(other.x * by)" }
    [kinds.dot]
    start = 3
    place = ["10 * index", 0]
    vars = { seen = 0, summed = 0 }
    derived = { is_right = "beyond(x)", ahead = "gap(1)" }
    senses.next = { of = "kin", within = 50, where = "is_right" }
    rules = [{ do = ["seen = ahead", "summed = weighed(id + 1)"] }]
  )toml");
  EXPECT_THAT(run.tick().all("dot", "seen"), ElementsAre(11, 11, -19));
  EXPECT_THAT(run.all("dot", "summed"), ElementsAre(30, 40, 0));
}

TEST_P(Functions, EachCallHasItsOwnAggregatesAndSumsOverLinks) {
  auto run = start(R"toml(
    functions.above = { of = "least", is = "count(dot, id > least)" }
    functions.paid = { of = "rate", is = "staff.sum(other.id * rate)" }
    metrics.both = "10 * above(0) + above(mean(dot, id))"
    [kinds.boss]
    start = 1
    links.staff.from = "dot.chief"
    derived = { low = "paid(1)", high = "paid(10)" }
    [kinds.dot]
    start = 4
    links.chief.of = "boss"
    senses.any = { of = "boss", within = "inf" }
    rules = [{ do = "chief = any" }]
  )toml");
  EXPECT_EQ(run.tick().metric("both"), 32);
  EXPECT_EQ(run.first("boss", "low"), 6);
  EXPECT_EQ(run.first("boss", "high"), 60);
}

TEST_P(Functions, HideBuiltInOnes) {
  auto run = start(R"toml(
    functions = { dot = { of = "v", is = "v + 1" }, tanh = { of = ["a", "b"], is = "a * b" } }
    kinds.bug = { start = 1, derived.a = "tanh(dot(2), 5)" }
  )toml");
  EXPECT_EQ(run.first("bug", "a"), 15);
}

}  // namespace
}  // namespace droves::language
