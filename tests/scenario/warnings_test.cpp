// What the loader says of scenarios that are odd, but run.

#include "tests/scenario/messages.h"

namespace droves::test {
namespace {

TEST(Warnings, OfALeverWithNoRoom) {
  expect_each("world.vars.rain = { max = 1 }\n[director.d]\nvalue = 'rain'\nband = [0, 2]\n",
              {{"raise.@rain = { min = 5, max = 20, rate = 1 }", "no room"}}, true);
}

TEST(Warnings, NameWhatIsSuspect) {
  expect_each("[kinds.a]\nstart = 9\n",
              {
                  {"vars.@v = 1\nrules = [{ do = 'v += 1' }]", "nothing reads the var 'v'"},
                  {"senses.@s = { of = 'a', within = 1 }", "nothing reads the sense 's'"},
                  {"derived.@d = 'other.x'", "nothing reads the derived value 'd'"},
                  {"[params]\n@p = 1", "nothing reads the param 'p'"},
                  {"limit = 5", "its limit lets in only 5"},
                  {"speed = @2", "no actions"},
                  {"[kinds.@b]", "there will never be a 'b'"},
                  {"genes.@g = { chance = 0.1 }", "never mutates"},
                  {"genes.g = { chance = @5, step = 1 }", "5% is 0.05"},
                  {"genes.@g = { min = 2, max = 1 }", "above its max"},
                  {"genes.g = { start = @5, max = 1 }", "will be clamped"},
                  {"rules = [{ every = @0, do = 'die()' }]", "never runs"},
                  {"actions.b.weight = @0", "never chosen"},
                  {"[events.sale]\nat = @3\ndo = 'spawn(a)'", "a condition, not a time"},
                  {"actions.b.keep = @'x > 1'", "never tested"},
                  {"look.size = 'min(x, 0@,5)'", "a decimal takes a point"},
                  {"look.size = 'max(x * 0@,5, y)'", "a decimal takes a point"},
                  {"[metrics]\nm = 'sum(a, x * 0@,5)'", "a decimal takes a point"},
                  {"actions.b.consider = ['x', 0,@5]", "a decimal takes a point"},
                  {"[terrain]\nrows = ['o']\nsymbols.o.@Height = 1", "Case matters"},
                  {"actions.b = {}\n[metrics]\nm = @'count(a, doing(b))'", "always false"},
              },
              true);
}

TEST(Warnings, NameWhatIsSuspectInAMind) {
  const std::string tree = "brain = { type = 'tree', root = 'n' }\nnodes.n.selector = 'b'\n";
  const std::string goap =
      "brain.type = 'goap'\nvars.v = 0\ngoals.g.want = 'v'\nactions.b.gives = 'v'\n";
  const std::string gold = "[world.vars]\ngold = { min = 0 }";
  expect_each(
      "[kinds.a]\nstart = 9\n",
      {
          {"seats = @2", "no action takes a 'seat'"},
          {"actions.b.@cost = 1", "is for a brain of type \"goap\""},
          {tree + "actions.b.@weight = 2", "is for a brain of type \"utility\""},
          {tree + "actions = { b = {}, @c = {} }", "not in the tree"},
          {tree + "actions.b = {}\nnodes.@m.selector = 'b'", "not in the tree"},
          {goap + "goals.@h.want = 'not v'", "no action gives"},
          {goap + "actions.@c.gives = 'not v'", "leads to a goal"},
          {"actions.b.claim = @'world.gold += 1'\n" + gold, "always fits"},
          {"actions.b = { claim = 'world.gold -= 1', do = @'world.gold = 0' }\n" + gold,
           "without a claim"},
          {"actions.b = { claim = 'world.gold -= 1', do = [@'world.gold += -1', 'world.gold += 1'] "
           "}\n" +
               gold,
           "without a claim"},
          {"senses.s = { of = 'a', within = 1 }\nactions.b = { target = 's', begin = 'x = 1', "
           "claim = @'world.gold -= 1', do = 'kill(target)' }\n" +
               gold,
           "give it back in an 'undo'"},
          {"actions.b = { move = 'wander', speed = @-1 }", "counts as 0"},
          {"actions.b.claim = 'world.gold -= 1'\nactions.c.do = @'world.gold -= 1'\n" + gold,
           "without a claim"},
      },
      true);
}

TEST(Warnings, AreAbsentForWhatOnlyAnOrderOrANeedUses) {
  const std::string head =
      "events.e = { at = true, for = 'a', order = 'c' }\n[kinds.a]\nstart = 1\n";
  EXPECT_EQ(warnings_in(head + "actions.c.weight = 0\nvars.v = { need = { above = 1 } }"), "");
  EXPECT_EQ(warnings_in(head + "brain = { type = 'tree', root = 'n' }\nnodes.n.selector = "
                               "'b'\nactions = { b = {}, c = {} }"),
            "");
}

TEST(Warnings, AreAbsentFromTheBuiltInScenarios) {
  ASSERT_THAT(built_in_scenarios().size(), ::testing::Ge(2));
  for (const BuiltIn& built_in : built_in_scenarios()) {
    EXPECT_EQ(warnings_in("extends = '" + std::string(built_in.name) + "'"), "") << built_in.name;
  }
}

}  // namespace
}  // namespace droves::test
