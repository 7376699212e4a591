// Paths, rays and walls.
#include <algorithm>

#include "tests/capi/support.h"

namespace droves::test {
namespace {

class TheMap : public testing::TestWithParam<int> {
 protected:
  TheMap() {
    sim.set_option(DROVES_OPTION_BACKEND, GetParam());
    sim.load(data_file("yard.toml").c_str());
  }

  std::vector<float> path(const char* kind = nullptr) {
    std::vector<float> numbers;
    for (const droves_point bend : sim.find_path({4.5F, 0.5F}, {6.5F, 0.5F}, kind))
      numbers.insert(numbers.end(), {bend.x, bend.y});
    return numbers;
  }

  Sim sim;
};
INSTANTIATE_TEST_SUITE_P(Library, TheMap,
                         testing::Values(DROVES_BACKEND_CPU, DROVES_BACKEND_REF,
                                         DROVES_BACKEND_CUDA_ON_HOST));

TEST_P(TheMap, APathGoesRoundTheWallUntilTheGapIsShut) {
  EXPECT_THAT(path(), ElementsAre(4.5, 0.5, 4.5, 7.5, 6.5, 7.5, 6.5, 0.5));
  EXPECT_THAT(path("gull"), ElementsAre(4.5, 0.5, 6.5, 0.5));
  EXPECT_EQ(std::ranges::count(sim.blocked(), 1), 7);
  sim.set_blocked(5.2F, 7.9F, true);
  EXPECT_THAT(path(), IsEmpty());
  EXPECT_TRUE(sim.is_blocked(5.5F, 7.5F, "dog"));
  EXPECT_FALSE(sim.is_blocked(5.5F, 7.5F, "gull"));
  EXPECT_EQ(sim.blocked().at(7 * 10 + 5), 1);
  sim.step(40);
  EXPECT_EQ(sim.get("dog", 0, "y"), 0.5);
  sim.set_blocked(5.2F, 7.9F, false);
  sim.step(33);
  EXPECT_EQ(sim.get("dog", 0, "x"), 6.5);
}

TEST_P(TheMap, ARayStopsAtTheFaceOfAWall) {
  for (const float far_x : {5.5F, 9.0F}) {
    const droves_point hit =
        sim.cast_ray({1, 1}, {far_x, 1 + (far_x - 1) / 2}).value_or(droves_point{});
    EXPECT_NEAR(hit.x, 5, 1e-5);
    EXPECT_NEAR(hit.y, 3, 1e-5);
  }
  EXPECT_FALSE(sim.cast_ray({1, 7.5F}, {9, 7.5F}));
}

TEST_P(TheMap, APlayersBodySlidesAlongAWall) {
  const droves_point end = sim.slide("player", 0, 3, 2);
  EXPECT_NEAR(end.x, 5 - 0.25, 1e-4);
  EXPECT_NEAR(end.y, 4.5, 1e-4);
  EXPECT_EQ(sim.get("player", 0, "x"), end.x);
}

TEST_P(TheMap, AWallOnAWalkerMovesItAndIsSavedAndReplayed) {
  sim.set_option(DROVES_OPTION_RECORD_INPUTS, 1);
  sim.step(4);
  sim.set_blocked(4.5F, 2.5F, true);
  EXPECT_TRUE(sim.is_blocked(4.5F, static_cast<float>(sim.get("dog", 0, "y"))));
  sim.step(1);
  EXPECT_FALSE(sim.is_blocked(static_cast<float>(sim.get("dog", 0, "x")),
                              static_cast<float>(sim.get("dog", 0, "y"))));
  sim.set_blocked(4.5F, 5.5F, true);
  sim.step(3);
  Sim resumed;
  resumed.restore(sim.save());
  Sim replayed(data_file("yard.toml").c_str());
  replayed.play_inputs(sim.take_inputs());
  replayed.step(8);
  for (Sim* each : {&sim, &resumed, &replayed}) each->step(12);
  EXPECT_EQ(resumed.hash(), sim.hash());
  EXPECT_EQ(replayed.hash(), sim.hash());
}

TEST(AWorldWithNoTerrain, IsOpenAndCannotBeWalled) {
  Sim sim = pasture();
  EXPECT_THAT(sim.find_path({1, 1}, {2, 3}), testing::SizeIs(2));
  EXPECT_FALSE(sim.cast_ray({1, 1}, {2, 3}));
  EXPECT_THAT(sim.blocked(), IsEmpty());
  EXPECT_NE(droves_set_blocked(sim.handle(), 1, 1, 1), DROVES_OK);
  EXPECT_THAT(droves_error(sim.handle()), HasSubstr("or cell.wall"));
}

}  // namespace
}  // namespace droves::test
