// Actions that the game carries out, as far as the engine moves their agents.
#include "tests/language/fixture.h"

namespace droves::language {
namespace {

DROVES_LANGUAGE_SUITE(ExternalActions);

TEST_P(ExternalActions, OneThatDoesNotGoToItsTargetIsNoChase) {
  for (const auto& [move, x] : {std::pair{"stay", 10.0F}, {"away", 10.0F - 3 * 2}}) {
    auto run = start(std::string(R"toml(
      world.size = 100
      kinds.rat = { start = 1, place = [30, 50], actions.run = { to = [90, 50] } }
      [kinds.guard]
      start = 1
      place = [10, 50]
      speed = 2
      senses.rat = { of = "rat", within = "inf" }
      actions.hunt = { target = "rat", weight = 0 }
      actions.wave = { target = "rat", external = true, move = ")toml") +
                     move + "\" }");
    EXPECT_EQ(run.tick(3).first("guard", "x"), x) << move;
  }
}

}  // namespace
}  // namespace droves::language
