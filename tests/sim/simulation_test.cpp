// Stepping a simulation, its commands, its warnings and its limits.
#include "host/sim/simulation.h"

#include <cfenv>

#include "host/sim/stop_condition.h"
#include "host/sim/tables.h"
#include "host/verify/benchmark.h"
#include "model/limits.h"
#include "tests/sim/support.h"

namespace droves::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr std::string_view kTunable = R"toml(
[params]
gain = { value = 1, min = 0, max = "most" }
most = 10
side = 100
hours = 10
letters = 4
[world]
size = ["side", "side"]
day = "hours"
vars = { total = 0 }
rules = [{ do = "total += gain" }]
[kinds.dot]
start = 2
place = ["10 + 60 * index", 5]
dna = { length = "letters" }
vars = { drawn = 0 }
actions = { draw = { do = "drawn = random() / 3" } }
[kinds.stone]
start = 7
)toml";

void command(Simulation& simulation, const std::vector<Command>& commands) {
  simulation.apply(commands);
}

TEST(Simulation, CountsTheTicksOfAgentsThatHaveActions) {
  Simulation simulation(initial_state_of(kTunable));
  step(simulation, 12);
  EXPECT_EQ(simulation.agent_ticks(), 2 * 12);
  EXPECT_EQ(simulation.row().clock, (Clock{12, 1, 2}));
  EXPECT_THAT(simulation.row().counts, ElementsAre(2, 7));
}

TEST(Simulation, NeitherHeedsNorChangesTheCallersRoundingMode) {
  const auto hash_under = [](int rounding) {
    std::fesetround(rounding);
    Simulation simulation(open_initial_state("natural_selection", 1, {{"side", 25.3F}}));
    step(simulation, 50);
    const uint64_t hash = simulation.hash();
    EXPECT_EQ(std::fegetround(), rounding);
    std::fesetround(FE_TONEAREST);
    return hash;
  };
  EXPECT_EQ(hash_under(FE_UPWARD), hash_under(FE_TONEAREST));
}

constexpr std::string_view kClockwork = R"toml(
params.eve = 0
[world]
day = 7
vars = { steps = 0, dawns = 0, even_dusks = 0, thirds = 0, fired_after = 0, read = 0, lever = 0 }
rules = [
  { do = ["steps += 1", "read = tick"] },
  { on = "dawn", do = "dawns += 1" },
  { on = "dusk", every = 2, do = "even_dusks += 1" },
  { every = 3, do = "thirds += 1" },
]
[events.late]
at = "day == eve"
do = "fired_after = steps"
[director.slow]
value = 0
band = [10, 20]
patience = 100
raise.lever = { min = 0, max = 100, rate = 1 }
[kinds.worker]
start = 1
vars = { worked = 0, drawn = 0, repeats = 0 }
actions.work = { lasts = 3, cooldown = 5, during = "worked += 1" }
derived.draw = "random()"
rules = [{ do = ["repeats += drawn == draw", "drawn = draw"] }]
[kinds.waverer]
start = 1
vars.turns = 0
brain.rethink = 5
actions.even = { lasts = inf, weight = "1 - turns % 2", begin = "turns += 1" }
actions.odd = { lasts = inf, weight = "turns % 2", begin = "turns += 1" }
[metrics]
now = "tick"
)toml";

/// As a snapshot would give it, if the world and all in it had stood still until this dawn.
InitialState aged_to(const Clock& clock, InitialState fresh) {
  InitialState initial = Simulation(std::move(fresh)).here();
  initial.saved->clock = clock;
  for (KindId kind = 0; kind < initial.model().kinds.size(); ++kind) {
    auto& ages = initial.saved->kinds[kind].columns[field_named(initial.model(), kind, "age")];
    std::ranges::fill(ages, clock.tick);
  }
  std::string bytes;
  encode_snapshot(snapshot_of(initial), [&](std::string_view more) { bytes += more; });
  return resumed_state(decode_snapshot(bytes, "old.snap"), "old.snap");
}

/// How many there are from `first` up to, but not at, `end`.
uint64_t multiples(uint64_t of, uint64_t first, uint64_t end) {
  return (end + of - 1) / of - (first + of - 1) / of;
}

TEST(Simulation, CountsAndSchedulesExactlyWhereAFloatOrASignedWordCouldNot) {
  constexpr uint32_t kSpan = 60;
  constexpr uint32_t kDay = ((1U << 24U) - 20) / 7;
  for (const uint32_t first : {7 * kDay, (1U << 31U) - 20, limits::kTicks - kSpan}) {
    const InitialState initial =
        aged_to({first, kDay, 0}, initial_state_of(kClockwork, {{"eve", kDay + 5}}));
    for (const Backend backend : kHostBackends) {
      Simulation simulation(initial, {backend, 1});
      const Model& model = simulation.model();
      for (uint32_t done = 1; done <= kSpan; ++done) {
        simulation.step();
        const uint32_t tick = first + done;
        const uint32_t day = kDay + done / 7;
        SCOPED_TRACE(std::string(name_of(backend)) + ", tick " + std::to_string(tick));
        const WorldState state = simulation.state();
        const auto var = [&](const std::string& name) {
          const std::vector<Slot>& vars = model.world.vars;
          return state.vars.at(std::ranges::find(vars, name, &Slot::name) - vars.begin());
        };
        const auto bits = [&](const std::string& kind_name, const std::string& field) {
          const auto kind = static_cast<KindId>(
              std::ranges::find(model.kinds, kind_name, &Kind::name) - model.kinds.begin());
          return state.kinds[kind].columns.at(field_named(model, kind, field))[0];
        };
        ASSERT_EQ(state.clock, (Clock{tick, day, done % 7}));
        ASSERT_EQ(var("dawns"), (done + 6) / 7);
        ASSERT_EQ(var("even_dusks"), multiples(2, kDay, day));
        ASSERT_EQ(var("thirds"), multiples(3, first, tick));
        ASSERT_EQ(var("fired_after"), done > 35 ? 35 : 0);
        ASSERT_EQ(var("lever"), done / 7);
        ASSERT_EQ(var("read"), tick - 1);
        ASSERT_EQ(bits("worker", "age"), tick);
        ASSERT_EQ(from_bits(bits("worker", "worked")), 3 * (done / 8) + std::min(done % 8, 3U));
        ASSERT_EQ(from_bits(bits("worker", "repeats")), 0);
        ASSERT_EQ(from_bits(bits("waverer", "turns")), 1 + multiples(5, first + 1, tick));
        const std::string now = std::to_string(tick);
        ASSERT_THAT(metrics_line(model, simulation.row()),
                    testing::StartsWith(now + "," + std::to_string(day) + ",1,1," + now + ","));
      }
    }
  }
}

TEST(Commands, TakeEffectAtTheirTickAndAreLogged) {
  for (const Backend backend : kHostBackends) {
    Simulation simulation(initial_state_of(kTunable), {backend});
    step(simulation, 3);
    command(simulation, {SetParam{"gain", 20}, SetParam{"most", 20}});
    step(simulation, 2);
    EXPECT_THAT(simulation.state().vars, ElementsAre(3 * 1 + 2 * 20));
    EXPECT_THAT(simulation.snapshot().inputs.log,
                ElementsAre(LoggedCommand{3, SetParam{"gain", 20}},
                            LoggedCommand{3, SetParam{"most", 20}, true}));
  }
}

TEST(Commands, AReseedChangesLaterDrawsAlone) {
  Simulation kept(initial_state_of(kTunable));
  Simulation reseeded(initial_state_of(kTunable));
  command(reseeded, {Reseed{2}});
  EXPECT_EQ(reseeded.hash(), kept.hash());
  kept.step();
  reseeded.step();
  EXPECT_NE(reseeded.hash(), kept.hash());
}

TEST(Commands, ARefusedOneChangesNothing) {
  Simulation simulation(initial_state_of(kTunable));
  const std::vector<std::pair<SetParam, std::string>> cases = {
      {{"gain", 11}, "gain"}, {{"gian", 1}, "gian"}, {{"letters", 5}, "a fresh start"}};
  for (const auto& entry : cases) {
    EXPECT_THAT(message_of<InputError>([&] { command(simulation, {Reseed{9}, entry.first}); }),
                HasSubstr(entry.second));
  }
  simulation.step();
  EXPECT_THAT(simulation.inputs().log, IsEmpty());
  EXPECT_EQ(simulation.setup().seed, 1);
  EXPECT_THAT(simulation.state().vars, ElementsAre(1));
}

TEST(Commands, AShrinkingWorldBringsItsAgentsInside) {
  for (const auto& [edges, x] : {std::pair{"wall", 50.0F}, std::pair{"wrap", 20.0F}}) {
    std::string text(kTunable);
    text.insert(text.find("day ="), "edges = '" + std::string(edges) + "'\n");
    Simulation simulation(initial_state_of(text));
    command(simulation, {SetParam{"side", 50}});
    EXPECT_THAT(simulation.state().kinds[0].columns[kX], ElementsAre(to_bits(10), to_bits(x)));
  }
}

TEST(Commands, ADayThatIsNowTooLongEndsWithTheNextTick) {
  Simulation simulation(initial_state_of(kTunable));
  step(simulation, 7);
  command(simulation, {SetParam{"hours", 4}});
  EXPECT_NO_THROW(resumed_state(simulation.snapshot(), "a.snap"));
  simulation.step();
  EXPECT_EQ(simulation.clock(), (Clock{8, 1, 0}));
}

// From tick 2, dots 1 and 2 divide by zero. From tick 0, three add 1 to a var that holds 2.
constexpr std::string_view kTroubled = R"toml([world.vars]
pot = { start = 0, max = 2 }
[kinds.dot]
start = 3
vars = { v = 0 }
rules = [{ when = "tick >= 2 and index > 0", do = "v = 1 / (x - x)" }, { do = "world.pot += 1" }]
)toml";

TEST(Warnings, ComeOnceEachWithTheirPlaceTickAndId) {
  Simulation simulation(initial_state_of(kTroubled));
  step(simulation, 4);
  const std::vector<Diagnostic> warnings = simulation.take_warnings();
  ASSERT_EQ(warnings.size(), 2);
  EXPECT_THAT(describe(warnings[0]), testing::ContainsRegex("test.toml:2:.*cut a sum.*tick 0"));
  EXPECT_THAT(describe(warnings[1]),
              testing::ContainsRegex("test.toml:6:.*x - x.*first on tick 2, lowest id 1"));
  command(simulation, {Reseed{2}});
  step(simulation, 2);
  EXPECT_THAT(simulation.take_warnings(), IsEmpty());
}

TEST(Warnings, StrictRefusesANonNumberButNotACutSum) {
  Simulation simulation(initial_state_of(kTroubled), {.strict = true});
  step(simulation, 2);
  EXPECT_THAT(message_of<InputError>([&] { simulation.step(); }), HasSubstr("NaN or infinity"));
}

TEST(Limits, TheClockStopsAtItsLastTick) {
  Snapshot snapshot = Simulation(initial_state_of(kTunable)).snapshot();
  snapshot.state.clock.tick = limits::kTicks - 1;
  Simulation simulation(resumed_state(snapshot, "a.snap"));
  EXPECT_NO_THROW(StopCondition(simulation.clock(), {1, Length::Unit::Ticks}));
  EXPECT_THROW(StopCondition(simulation.clock(), {2, Length::Unit::Ticks}), InputError);
  simulation.step();
  EXPECT_THROW(simulation.step(), InputError);
}

TEST(Limits, ABoomStopsAtTheBudgetAndNamesTheKind) {
  for (const Backend backend : kHostBackends) {
    Simulation simulation(initial_state_of("[kinds.weed]\nstart = 1\nrules = [{ do = 'breed()' }]"),
                          {.backend = backend, .memory_budget = 20'000'000});
    EXPECT_THAT(message_of<MachineError>([&] { step(simulation, 22); }), HasSubstr("'weed'"));
  }
}

TEST(StopCondition, CountsFromWhereTheRunBegins) {
  const StopCondition days({25, 2, 5}, {4, Length::Unit::Days});
  EXPECT_FALSE(days.reached({59, 5, 9}));
  EXPECT_TRUE(days.reached({60, 6, 0}));
  EXPECT_EQ(days.progress({35, 3, 5}, 10), 1.5 / 4);
  const StopCondition ticks({25, 2, 5}, {4, Length::Unit::Ticks});
  EXPECT_EQ(ticks.progress({26, 2, 6}, 10), 0.25);
  EXPECT_TRUE(ticks.reached({29, 2, 9}));
}

TEST(Benchmark, LeavesTheWarmUpOutOfItsCounts) {
  const InitialState initial = initial_state_of(kTunable);
  const std::unique_ptr<Engine> engine = make_engine(Backend::Cpu, initial.scenario.model, {});
  const Measurement measured = measure(initial, *engine, 3, 5);
  EXPECT_EQ(engine->clock(0).tick, 8);
  EXPECT_EQ(measured.agent_ticks, 2 * 5);
  EXPECT_EQ(measured.agents, 9);
  EXPECT_EQ(measure(initial, *engine, 3, 5, [](uint64_t done) { return done < 4; }).ticks, 1);
}

}  // namespace
}  // namespace droves::test
