// Rewinding, replaying and recovering, and the table of back ends.
#include "host/sim/rewinder.h"

#include "host/sim/commands.h"
#include "tests/sim/support.h"

namespace droves::test {
namespace {

/// Each tick adds `gain` to `total`.
constexpr std::string_view kCounter = R"toml(
[params]
gain = { value = 1, min = 0, max = 10 }
[world]
vars = { total = 0 }
rules = [{ do = "total += gain" }]
[kinds.dot]
start = 1
)toml";

double total_in(const Simulation& simulation) { return simulation.state().vars[0]; }

void set_gain(Rewinder& rewinder, double gain, const Rewinder::Callback& after = {}) {
  const Command command = SetParam{"gain", gain};
  rewinder.apply({&command, 1}, after);
}

void seek(Rewinder& rewinder, uint32_t tick) {
  rewinder.rewind(tick);
  while (rewinder.clock().tick < tick) rewinder.step();
}

TEST(Rewinder, GoesBackToAKeyframeAndReplaysTheCommandsAfterIt) {
  Rewinder rewinder(initial_state_of(kCounter), {Backend::Cpu}, 1'000'000);
  seek(rewinder, 70);
  set_gain(rewinder, 3);
  seek(rewinder, 100);
  rewinder.rewind(80);
  EXPECT_EQ(rewinder.clock().tick, 64);
  seek(rewinder, 80);
  EXPECT_EQ(total_in(rewinder.simulation()), 70 + 10 * 3);
  EXPECT_EQ(total_in(*rewinder.replay_to(100, {Backend::Ref})), 70 + 30 * 3);

  seek(rewinder, 10);
  EXPECT_THROW(set_gain(rewinder, 11), InputError);
  EXPECT_TRUE(rewinder.is_sound());
  EXPECT_EQ(rewinder.last_tick(), 100);
  set_gain(rewinder, 2);
  EXPECT_EQ(rewinder.last_tick(), 10);
  seek(rewinder, 100);
  EXPECT_EQ(total_in(rewinder.simulation()), 10 + 90 * 2);
}

TEST(Rewinder, LeavesAFailedChangeOutEvenIfTheSimulationKeepsNoLog) {
  const SimulationOptions options = {.backend = Backend::Cpu, .keeps_log = false};
  const auto fail = [] { throw std::bad_alloc(); };
  Rewinder rewinder(initial_state_of(kCounter), options);
  for (const double gain : {2, 3, 4}) {
    set_gain(rewinder, gain);
    rewinder.step();
    if (gain == 3) rewinder.forget_past();
  }
  EXPECT_EQ(rewinder.commands_since_first(), 1);
  EXPECT_THROW(rewinder.step(fail), std::bad_alloc);
  EXPECT_FALSE(rewinder.is_sound());
  rewinder.adopt(rewinder.replay_to(rewinder.last_tick(), options));
  EXPECT_THROW(set_gain(rewinder, 9, fail), std::bad_alloc);
  EXPECT_FALSE(rewinder.is_sound());
  rewinder.adopt(rewinder.replay_to(rewinder.last_tick(), options));
  rewinder.step();
  EXPECT_EQ(total_in(rewinder.simulation()), 2 + 3 + 4 + 4);
}

TEST(Rewinder, RecoversFromAScenarioThatIsRefusedAfterItHasReplacedTheOldOne) {
  Rewinder rewinder(initial_state_of(kCounter), {Backend::Cpu});
  seek(rewinder, 5);
  const Command change = ChangeScenario{std::string(kCounter) + "[kinds.spot]\nstart = 1\n"};
  EXPECT_THROW(rewinder.apply({&change, 1}, [] { throw InputError({}, "too large"); }), InputError);
  EXPECT_FALSE(rewinder.is_sound());
  seek(rewinder, 7);
  EXPECT_EQ(rewinder.simulation().model().kinds.size(), 1);
  EXPECT_EQ(total_in(rewinder.simulation()), 7);
}

TEST(Rewinder, EditsInPlaceReachTheSameHashAsOnACopyOrInAReplay) {
  const std::vector<Command> commands = {DropAgent{{"dot"}, 3, 4}, MoveAgent{"dot", 0, 5, 6},
                                         SetVar{"total", 40},      Reseed{9},
                                         SetParam{"gain", 2},      Spawn{"dot", {}, ""},
                                         Kill{"dot", {1}},         RemoveAgent{"dot", 0}};
  for (const Backend backend : kHostBackends) {
    Rewinder rewinder(initial_state_of(kCounter), {backend});
    for (const Command& command : commands) {
      rewinder.step();
      const Simulation copy(
          apply_commands(rewinder.simulation().here(), {&command, 1}, UINT64_MAX).initial,
          {Backend::Ref});
      rewinder.apply({&command, 1});
      EXPECT_EQ(rewinder.simulation().hash(), copy.hash());
    }
    const uint64_t hash = rewinder.simulation().hash();
    rewinder.rewind(0);
    seek(rewinder, rewinder.last_tick());
    EXPECT_EQ(rewinder.simulation().hash(), hash);
  }
}

TEST(Backends, EachIsAtItsOwnRowOfTheTable) {
  for (const BackendInfo& backend : all_backends()) {
    EXPECT_EQ(&info_of(backend.id), &backend);
    EXPECT_EQ(backend_named(backend.name), backend.id);
  }
}

}  // namespace
}  // namespace droves::test
