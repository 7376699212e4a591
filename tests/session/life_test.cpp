// What needs a session's edits: a life across a change of scenario, and steering.
#include "host/inspect/life.h"

#include "render/session/controller.h"
#include "tests/scenario/make_setup.h"
#include "tests/session/support.h"

namespace droves::test {
namespace {

Life life_in(const InitialState& end, const AgentId& agent) {
  return follow_life(first_initial_state(end, "saved"), {Backend::Cpu}, end.inputs.log, agent,
                     StopCondition({}, {end.clock().tick, Length::Unit::Ticks}));
}

TEST(Life, GoesOnWhenANewKindTakesItsKindsPlaceAndEndsWhenItsKindGoes) {
  const std::string aardvark = "[kinds.aardvark]\nstart = 2\nactions = { dig = {} }\n";
  TestSession viewer;
  viewer.session.post(&SessionController::step, 1);
  viewer.save(kAnts + aardvark);
  viewer.session.post(&SessionController::step, 2);
  viewer.save(aardvark);
  viewer.session.post(&SessionController::step, 1);
  ASSERT_THAT(viewer.errors(), IsEmpty());

  const Life ant = life_in(viewer.here(), {"ant", 1});
  ASSERT_EQ(ant.events.size(), 3);
  EXPECT_EQ(ant.events[1].name, "work");
  EXPECT_EQ(ant.events[1].times, 3);
  EXPECT_TRUE(ant.has_died());
  EXPECT_EQ(ant.events[2].first_tick, 3);

  const Life newcomer = life_in(viewer.here(), {"aardvark", 1});
  ASSERT_EQ(newcomer.events.size(), 2);
  EXPECT_EQ(newcomer.events[0].first_tick, 1);
  EXPECT_EQ(newcomer.events[1].times, 3);
}

TEST(Steering, TakesTwoPlainVarsAndKeepsInsideTheWorld) {
  const auto order_for = [](const std::string& to, const std::string& world = "") {
    const Scenario scenario = parse_scenario(
        "[world]\nsize = [20, 10]\n" + world +
            "\n[kinds.hero]\nvars = { a = 0, b = 0 }\ngenes = { g = { start = 1 } }\n"
            "actions.go = { to = " +
            to + " }",
        "hero.toml");
    return steering_order(*scenario.model, make_setup(*scenario.model, 1), {"hero", 4}, 23, 6);
  };
  EXPECT_EQ(order_for("['b', 'a']"), (Order{"hero", 4, "go", {{"b", 20}, {"a", 6}}}));
  EXPECT_EQ(order_for("['a', 'b']", "edges = 'wrap'").value().vars.at("a"), 3);
  for (const char* to : {"['a', 'a']", "['a + 1', 'b']", "['x', 'b']", "['a', 'g']", "[1, 2]"}) {
    EXPECT_EQ(order_for(to), std::nullopt) << to;
  }
}

}  // namespace
}  // namespace droves::test
