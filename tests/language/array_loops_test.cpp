// Arrays inside `each` and `best`, where one loop runs within another.
#include "tests/language/fixture.h"

namespace droves::language {
namespace {

DROVES_LANGUAGE_SUITE(ArrayLoops);

std::string with_rule(const std::string& keys) {
  return R"toml(
    labels = { three = 3, wide = 200 }
    world.vars.stock = { per = ["three", "wide"], start = 2, min = 0 }
    [kinds.a]
    start = 1
    vars.score = { per = "three", start = [1, 5, 2] }
    vars.t = { per = ["three", "three"], start = "1 + each + each2" }
    vars.row = { per = "three" }
    rules = [{ )toml" +
         keys + " }]";
}

Values elements(Trial& run, const std::string& array) {
  return {run.first("a", array + "[0]"), run.first("a", array + "[1]"),
          run.first("a", array + "[2]")};
}

TEST_P(ArrayLoops, BestRunsOverItsOwnLabelsInsideAnotherLoop) {
  auto run = start(with_rule(
      R"-(do = ["row = t[best(three, score)]", "t[each][each2] = best(three, score)"])-"));
  EXPECT_THAT(elements(run.tick(), "row"), ElementsAre(2, 3, 4));
  EXPECT_THAT(elements(run, "t[2]"), Each(1));
}

TEST_P(ArrayLoops, EachRowIsSetAtOnce) {
  auto run = start(with_rule(R"-(do = "t[each] = t[each] - total(t[each])")-"));
  EXPECT_THAT(elements(run.tick(), "t[0]"), ElementsAre(1 - 6, 2 - 6, 3 - 6));
  EXPECT_THAT(elements(run, "t[2]"), ElementsAre(3 - 12, 4 - 12, 5 - 12));
}

TEST_P(ArrayLoops, AnIndexThatALoopTakesPastTheEndReadsZeroAndWritesNothing) {
  auto run = start(with_rule(R"(do = "score[each] = score[each + 1]")"));
  EXPECT_THAT(elements(run.tick(), "score"), ElementsAre(5, 2, 0));
  auto table = start(with_rule(R"(do = "t[each][each - 1] = 0")"));
  EXPECT_THAT(elements(table.tick(), "t[0]"), ElementsAre(1, 2, 3));
  EXPECT_THAT(elements(table, "t[1]"), ElementsAre(0, 3, 4));
}

// Three claims for each column are within the limit, and 600 would not be.
TEST_P(ArrayLoops, AComputedRowReachesOnlyItsOwnColumn) {
  auto run =
      start(with_rule(R"(claim = "world.stock[tick + 1][7] -= 2", do = "t[tick + 1][2] = 0")"));
  run.tick(3);
  EXPECT_EQ(run.world_var("stock[0][7]"), 2);
  EXPECT_EQ(run.world_var("stock[1][7]") + run.world_var("stock[2][7]"), 0);
  EXPECT_EQ(run.world_var("stock[1][8]"), 2);
  EXPECT_THAT(elements(run, "t[0]"), ElementsAre(1, 2, 3));
  EXPECT_THAT(elements(run, "t[2]"), ElementsAre(3, 4, 0));
}

}  // namespace
}  // namespace droves::language
