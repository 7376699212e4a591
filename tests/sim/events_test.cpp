// The events that a scenario emits, as a `Simulation` gives them. Expected values are by hand.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <map>
#include <tuple>

#include "host/sim/commands.h"
#include "host/verify/random_scenario.h"
#include "tests/scenario/loading.h"
#include "tests/sim/support.h"

namespace droves::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> emitted_lines(Simulation& simulation) {
  const Model& model = simulation.model();
  const auto agent = [&](KindId kind, uint64_t id, float x, float y) {
    return kind == kNoKind ? "-" : fmt::format("{}{}@{:g},{:g}", model.kinds[kind].name, id, x, y);
  };
  std::vector<std::string> lines;
  for (const AgentEvent& each : simulation.take_events()) {
    lines.push_back(fmt::format("{} {} {} {} {:g}", each.tick,
                                agent(each.kind, each.id, each.x, each.y), model.emits[each.which],
                                agent(each.other_kind, each.other_id, each.other_x, each.other_y),
                                each.value));
  }
  return lines;
}

void expect_emitted(std::string_view text, int ticks, const std::vector<std::string>& lines) {
  for (const Backend backend : kHostBackends) {
    Simulation simulation(initial_state_of(text),
                          {.backend = backend, .threads = 1, .watched = kEmittedEvents});
    step(simulation, ticks);
    EXPECT_EQ(emitted_lines(simulation), lines) << name_of(backend);
    EXPECT_THAT(simulation.take_warnings(), testing::IsEmpty());
  }
}

TEST(Emit, NamesASenseALinkOrNobodyWhereItWasAsThePhaseBegan) {
  expect_emitted(R"-(
    world.size = 100
    [kinds.ant]
    start = 2
    place = ["10 + 10 * index", 5]
    senses.peer = { of = "ant", within = 30 }
    senses.unseen = { of = "ant", within = 1 }
    links.pal.of = "ant"
    rules = [{ do = ["x += 1", "emit('a', peer, x)", "emit('b', unseen, 1 / 0)",
                     { when = "id == 1", do = ["pal = peer", "emit('c', pal, -2)"] }] }]
    )-",
                 1,
                 {"0 ant0@11,5 a ant1@20,5 11", "0 ant0@11,5 b - 0", "0 ant1@21,5 a ant0@10,5 21",
                  "0 ant1@21,5 b - 0", "0 ant1@21,5 c ant0@10,5 -2"});
}

TEST(Emit, SelfIsWhereTheEmitterStandsAtThatStatement) {
  expect_emitted(R"-(
    world.size = 100
    [kinds.ant]
    start = 1
    place = [10, 5]
    rules = [{ do = ["x += 1", "emit('a', self)", "y += 2", "emit('b', self)"] }]
    )-",
                 1, {"0 ant0@11,5 a ant0@11,5 0", "0 ant0@11,7 b ant0@11,7 0"});
}

TEST(Emit, TheWorldsComeLastInTheirTickAndInOrderOfTime) {
  expect_emitted(R"-(
    world.day = 2
    world.rules = [{ on = "dusk", do = "emit('dusk', none, day + 7)" },
                   { do = "emit('tick', none, sum(cat, 2))" },
                   { on = "dawn", do = "emit('dawn')" }]
    [kinds.cat]
    start = 1
    place = [1, 2]
    rules = [{ on = "dusk", do = "die()" }, { on = "death", do = "emit('gone', self, age)" }]
    )-",
                 3,
                 {"0 - dawn - 0", "0 - tick - 2", "1 cat0@1,2 gone cat0@1,2 2", "1 - tick - 2",
                  "1 - dusk - 7", "2 - dawn - 0", "2 - tick - 0"});
}

TEST(Emit, EveryCellOfAStillGridIsHeardOnEveryTick) {
  for (const Backend backend : kHostBackends) {
    Simulation simulation(initial_state_of(R"-(
      world.size = 40
      kinds.cell = { grid = 1, vars.v = 0, rules = [{ do = ["v = around(v)", "emit('hum')"] }] }
      )-"),
                          {.backend = backend, .threads = 1, .watched = kEmittedEvents});
    step(simulation, 20);
    EXPECT_THAT(simulation.take_events(), testing::SizeIs(20 * 40 * 40)) << name_of(backend);
  }
}

TEST(Emit, MovesNoRandomNumberOfTheStatementsAfterIt) {
  const auto hash_with = [](const std::string& first) {
    Simulation simulation(initial_state_of("[kinds.a]\nstart = 5\nvars.v = 0\nrules = [{ do = [" +
                                           first + "'v += random()'] }]"),
                          {.backend = Backend::Cpu, .threads = 1, .watched = kEmittedEvents});
    step(simulation, 3);
    return simulation.hash();
  };
  EXPECT_EQ(hash_with("\"emit('roll', none, random())\", "), hash_with(""));
  EXPECT_EQ(hash_with("{ when = 'v > 1', do = \"emit('high')\" }, "), hash_with(""));
}

TEST(Emit, AddsNoWorkUnlessItIsWatched) {
  const auto work_with = [](const std::string& first, Watched watched) {
    Simulation simulation(
        initial_state_of("world.vars.w = 0\nworld.rules = [{ do = [" + first + "'w += 1'] }]\n" +
                         "[kinds.a]\nstart = 50\nvars.v = 0\nrules = [{ do = [" + first +
                         "'v += 1'] }]"),
        {.backend = Backend::CudaOnHost, .watched = watched});
    const Statistics before = simulation.engine().statistics();
    step(simulation, 5);
    const Statistics after = simulation.engine().statistics();
    return std::tuple(after.device_ops - before.device_ops, after.bytes_moved - before.bytes_moved);
  };
  const std::string emit = "\"emit('hum', none, sin(tick))\", ";
  EXPECT_EQ(work_with(emit, {}), work_with("", {}));
  EXPECT_GT(work_with(emit, kEmittedEvents), work_with("", {}));
}

TEST(Emit, IsKeptOnlyWhileWatchedAndThroughAChangeOfScenario) {
  const std::string ticking = "world.rules = [{ do = \"emit('tick')\" }]\nkinds.a.start = 1\n";
  for (const Backend backend : kHostBackends) {
    Simulation simulation(initial_state_of(ticking), {backend, 1});
    simulation.step();
    simulation.watch(kEmittedEvents);
    simulation.step();
    EXPECT_THAT(emitted_lines(simulation), ElementsAre("1 - tick - 0"));
    const Command change =
        ChangeScenario{"kinds.a.start = 1\n[[world.rules]]\ndo = \"emit('tock')\""};
    simulation.apply({&change, 1});
    simulation.step();
    EXPECT_THAT(emitted_lines(simulation), ElementsAre("2 - tock - 0"));
    simulation.watch({});
    simulation.step();
    EXPECT_THAT(emitted_lines(simulation), testing::IsEmpty());
  }
}

TEST(Emit, SaysWhatIsWrongWithACall) {
  const auto errors_of = [](const std::string& statement, const std::string& on = "tick") {
    return errors_in(fmt::format(
        "[kinds.a]\nstart = 1\nvars.v = 0\nrules = [{{ on = '{}', do = \"{}\" }}]", on, statement));
  };
  EXPECT_THAT(errors_of("emit(v)"), HasSubstr("t.toml:4:"));
  EXPECT_THAT(errors_of("emit(v)"), HasSubstr("goes in single quotes"));
  EXPECT_THAT(errors_of("emit('')"), HasSubstr("goes in single quotes"));
  EXPECT_THAT(errors_of("emit('a', 5)"), HasSubstr("must be an agent"));
  EXPECT_THAT(errors_of("emit('a', target)"), HasSubstr("target"));
  EXPECT_THAT(errors_of("emit('a', none, value = 1)"), HasSubstr("arguments in order"));
  EXPECT_THAT(errors_of("emit('a', none, 1, 2)"), HasSubstr("emit"));
  EXPECT_THAT(errors_of("emit('a')", "birth"), HasSubstr("a birth rule can"));
  EXPECT_NE(errors_in("world.rules = [{ do = \"emit('a', self)\" }]"), "");
  std::string many = "[[world.rules]]\ndo = [";
  for (int i = 0; i <= 1000; ++i) many += fmt::format("\"emit('e{}')\",", i);
  EXPECT_THAT(errors_in(many + "]"), HasSubstr("at most 1000 different events"));
}

TEST(Watching, EveryBackEndGivesTheSameEventsAndBirthsOfRandomScenarios) {
  const Watched all = {0x1f, true};
  std::map<std::string, int> seen;
  for (uint64_t seed = 1; seed <= 50; ++seed) {
    SCOPED_TRACE("droves selftest --show --seed " + std::to_string(seed));
    InitialState initial = initial_state_of(random_scenario(seed));
    initial.inputs.seed = seed;
    Simulation reference(initial, {.backend = Backend::Ref, .watched = all});
    step(reference, 25);
    const std::vector<AgentEvent> events = reference.take_events();
    const std::vector<BirthRecord> births = reference.engine().take_births();
    for (const Backend backend : {Backend::Cpu, Backend::CudaOnHost}) {
      Simulation fast(initial, {.backend = backend, .threads = 1, .watched = all});
      step(fast, 25);
      EXPECT_TRUE(fast.take_events() == events) << name_of(backend);
      EXPECT_TRUE(fast.engine().take_births() == births) << name_of(backend);
      EXPECT_EQ(fast.hash(), reference.hash());
    }
    Simulation unwatched(initial, {Backend::Cpu, 1});
    step(unwatched, 25);
    EXPECT_EQ(unwatched.hash(), reference.hash());
    for (const AgentEvent& each : events) {
      if (each.type != AgentEvent::Type::Emitted) continue;
      ++seen[each.kind == kNoKind ? "world" : each.other_kind == kNoKind ? "alone" : "other"];
    }
    for (const BirthRecord& each : births)
      ++seen[each.mate != 0 ? "two parents" : each.parent_kind == kNoKind ? "none" : "one"];
  }
  EXPECT_THAT(seen, testing::SizeIs(6));
}

}  // namespace
}  // namespace droves::test
