// The hash of a world's state.
#include "host/save/hash.h"

#include <set>

#include "tests/sim/support.h"

namespace droves::test {
namespace {

using namespace std::string_literals;

TEST(Hash, IsTheXxh3OfTheseBytes) {
  const InitialState initial = initial_state_of("[world.vars]\nv = 0\n[kinds.k]");
  WorldState state = Simulation(initial).state();
  state.clock = {0x0102, 2, 3};
  state.vars = {1};
  Population& agents = state.kinds[0];
  agents.next_id = 6;
  agents.ids = {5};
  for (std::vector<uint32_t>& column : agents.columns) column = {0};
  agents.columns[kY] = {to_bits(2)};

  const std::string one = "\1\0\0\0\0\0\0\0"s;
  const std::string clock = "\2\1\0\0\2\0\0\0\3\0\0\0"s;
  const std::string var = "\1" + one + "v" + "\0\0\0\0\0\0\xf0\x3f"s;
  const std::string kind = "\2" + one + "k" + "\6\0\0\0\0\0\0\0"s + std::string(8, '\0');
  const std::string ids = one + "\5\0\0\0\0\0\0\0"s;
  const std::string column = "\3" + one + "y" + one + "\0\0\0\x40"s;
  EXPECT_EQ(hash_state(initial.model(), state), hash_bytes(clock + var + kind + ids + column));
  EXPECT_EQ(hash_text(0xabc), "0000000000000abc");
}

TEST(Hash, ChangesWithEveryLastingPartOfTheState) {
  const InitialState initial =
      open_initial_state(DROVES_SOURCE_DIR "/tests/sim/data/version1.snap");
  const Model& model = initial.model();
  WorldState state = Simulation(initial).state();
  std::set<uint64_t> seen = {hash_state(model, state)};
  const auto changes_it = [&](auto& value) {
    ++value;
    const bool is_new = seen.insert(hash_state(model, state)).second;
    --value;
    return is_new;
  };
  Population& walkers = state.kinds[1];
  EXPECT_TRUE(changes_it(state.clock.tick));
  EXPECT_TRUE(changes_it(state.clock.day));
  EXPECT_TRUE(changes_it(state.clock.since_dawn));
  EXPECT_TRUE(changes_it(state.vars[0]));
  EXPECT_TRUE(changes_it(walkers.next_id));
  EXPECT_TRUE(changes_it(walkers.refused));
  EXPECT_TRUE(changes_it(walkers.ids[1]));
  EXPECT_TRUE(changes_it(walkers.targets[1]));
  const std::vector<Field> fields = fields_of(model, model.kinds[1]);
  for (size_t i = 0; i < fields.size(); ++i) {
    if (fields[i].span != Field::Span::Lasting) continue;
    EXPECT_TRUE(changes_it(walkers.columns[i][1])) << fields[i].name;
  }
}

TEST(Hash, IgnoresWhatIsNotUsed) {
  const std::string plain = "[kinds.dot]\nstart = 5\n[kinds.dot.actions.roam]\nmove = 'wander'\n";
  const auto hash_with = [&](const std::string& extra) {
    Simulation simulation(initial_state_of(plain + extra));
    for (int i = 0; i < 5; ++i) {
      simulation.step();
      simulation.row();
    }
    return simulation.hash();
  };
  for (const char* extra : {
           "[metrics]\nluck = 'random()'\npace = 'mean(dot, moved)'",
           "[params]\nspare = 3",
           "[world.vars]\nspare = 0",
           "[kinds.absent]",
           "[kinds.dot.vars]\nspare = 0",
           "[kinds.dot.senses]\nnear = { of = 'dot', within = 5 }",
           "[kinds.dot.actions.before_roam]\nwhen = false\ncooldown = 3\nlasts = 4",
       }) {
    EXPECT_EQ(hash_with(extra), hash_with("")) << extra;
  }
  EXPECT_NE(hash_with("[kinds.dot.vars]\nspare = 1"), hash_with(""));
}

}  // namespace
}  // namespace droves::test
