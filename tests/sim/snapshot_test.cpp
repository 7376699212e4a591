// Saving and loading snapshots.
#include "host/save/snapshot.h"

#include "host/format/text.h"
#include "host/save/envelope.h"
#include "host/verify/random_scenario.h"
#include "model/limits.h"
#include "tests/sim/support.h"

namespace droves::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

const std::string kSample = DROVES_SOURCE_DIR "/tests/sim/data/version1.snap";
const std::string kMinds = DROVES_SOURCE_DIR "/tests/sim/data/minds1.snap";

std::string encoded(const Snapshot& snapshot) {
  std::string bytes;
  encode_snapshot(snapshot, [&](std::string_view part) { bytes += part; });
  return bytes;
}

InitialState reopened(const std::string& bytes) {
  return resumed_state(decode_snapshot(bytes, "a.snap"), "a.snap");
}

std::string refusal_of(const std::string& bytes) {
  return message_of<InputError>([&] { reopened(bytes); });
}

// A world of 4.9 by 1.4 once had 8 cells of 0.7 to a line. Each cell's `mark` is its id then. One
// ant links to cell 9 and aims at it, and the other to cell 15, which has no area.
TEST(Snapshot, LosesOnlyTheCellsThatHadNoArea) {
  Simulation resumed(open_initial_state(DROVES_SOURCE_DIR "/tests/sim/data/slivers2.snap"));
  const Model& model = resumed.model();
  const WorldState state = resumed.state();
  const KindId lot = find_named(model.kinds, "lot") - model.kinds.data();
  const Population& ants = state.kinds[1 - lot];
  const std::vector<uint32_t>& marks = state.kinds[lot].columns[field_named(model, lot, "mark")];
  ASSERT_EQ(marks.size(), 14);
  for (uint32_t id = 0; id < 14; ++id) EXPECT_EQ(from_bits(marks[id]), id + id / 7);
  EXPECT_THAT(ants.targets, ElementsAre(8 + 1, 13 + 1));
  const size_t home = field_for(fields_of(model, model.kinds[1 - lot]), Field::Role::Link);
  EXPECT_THAT(ants.columns[home], ElementsAre(8 + 1, 0));
  step(resumed, 20);
  EXPECT_EQ(resumed.state().kinds[lot].ids.size(), 14);
}

// Three ticks with gain = 2 and three with gain = 5, in days of four ticks. Both walkers start
// within reach of the post, so they lean on it from the first tick and never move.
TEST(Snapshot, ReadsWhatVersionOneWrote) {
  const Snapshot snapshot = read_snapshot(kSample);
  EXPECT_THAT(snapshot.scenario, HasSubstr("total += gain"));
  EXPECT_EQ(
      snapshot.inputs,
      (Inputs{7, {{"gain", 2}}, {{3, Reseed{8}}, {3, SetParam{"gain", 5}, true}}, "", {{0, 1}}}));
  EXPECT_EQ(snapshot.state.clock, (Clock{6, 1, 2}));
  EXPECT_EQ(snapshot.state.vars.at("total"), 3 * 2 + 3 * 5);

  const NamedPopulation& walkers = snapshot.state.kinds.at("walker");
  EXPECT_EQ(walkers.next_id, 2);
  EXPECT_THAT(walkers.ids, ElementsAre(0, 1));
  EXPECT_THAT(walkers.actions, ElementsAre("idle", "lean"));
  EXPECT_THAT(walkers.targets, ElementsAre(1, 1));
  EXPECT_THAT(walkers.columns.at("x"), ElementsAre(to_bits(14.5F), to_bits(15.5F)));
  EXPECT_THAT(walkers.columns.at("steps"), testing::Each(to_bits(6)));
  EXPECT_THAT(walkers.columns.at("action.name"), ElementsAre(2, 2));
  EXPECT_THAT(walkers.columns.at("dna.0"), testing::Each(0b01'11'00'10));

  Simulation resumed(open_initial_state(kSample));
  resumed.step();
  EXPECT_EQ(resumed.setup().seed, 8);
  EXPECT_THAT(resumed.state().vars, ElementsAre(26));
}

// The sample of version 1, which revision 2 carried on for two ticks with gain = 0.25.
TEST(Snapshot, ReadsWhatVersionTwoWrote) {
  const std::string file = DROVES_SOURCE_DIR "/tests/sim/data/version2.snap";
  const Snapshot snapshot = read_snapshot(file);
  EXPECT_THAT(snapshot.inputs.revisions, ElementsAre(RevisionChange{0, 1}, RevisionChange{6, 2}));
  EXPECT_EQ(snapshot.inputs.log.back(), (LoggedCommand{6, SetParam{"gain", 0.25}}));
  EXPECT_EQ(snapshot.state.clock, (Clock{8, 2, 0}));

  Simulation resumed(open_initial_state(file));
  resumed.step();
  EXPECT_THAT(resumed.state().vars, ElementsAre(21 + 3 * 0.25));
}

TEST(Snapshot, KeepsEveryDigitOfALoggedNumber) {
  Snapshot snapshot = read_snapshot(kSample);
  snapshot.inputs.log = {{1, SetParam{"gain", 0x1p40 + 1}},
                         {2, Order{"walker", 0, "", {{"steps", 20'000'001}}}}};
  EXPECT_EQ(decode_snapshot(encoded(snapshot), "a.snap").inputs, snapshot.inputs);
}

TEST(Snapshot, AFloat32OfVersionOneBecomesTheNumberThatWasWritten) {
  EXPECT_EQ(as_written(0.1F), 0.1);
  EXPECT_EQ(as_written(0x1p40F), 0x1p40);
}

TEST(Snapshot, ResumesInTheMiddleOfADayOnEveryOtherBackEnd) {
  const InitialState initial = open_initial_state("natural_selection", 3);
  Simulation straight(initial);
  step(straight, 300);
  for (const Backend first : kHostBackends) {
    Simulation before(initial, {first});
    step(before, 170);
    const std::string bytes = encoded(before.snapshot());
    for (const Backend second : kHostBackends) {
      Simulation after(reopened(bytes), {second});
      EXPECT_EQ(after.hash(), before.hash());
      step(after, 130);
      EXPECT_EQ(encoded(after.snapshot()), encoded(straight.snapshot()))
          << name_of(first) << " then " << name_of(second);
    }
  }
}

TEST(Snapshot, ReadsTheSeatGoalAndPlaceThatVersionOneWrote) {
  const NamedState saved = read_snapshot(kMinds).state;
  EXPECT_THAT(saved.kinds.at("guard").columns.at("action.seated"), ElementsAre(1));
  EXPECT_THAT(saved.kinds.at("guard").columns.at("nodes.live/shift"), ElementsAre(2));
  EXPECT_THAT(saved.kinds.at("miner").columns.at("action.goal"), ElementsAre(2));

  // Two more ticks of sleep, then the patrol.
  Simulation resumed(open_initial_state(kMinds));
  step(resumed, 3);
  EXPECT_THAT(resumed.snapshot().state.kinds.at("guard").columns.at("rounds"),
              ElementsAre(to_bits(1)));
}

TEST(Snapshot, RefusesASeatGoalOrPlaceThatNoRunCouldReach) {
  const auto refusal = [](const char* kind, const char* column, uint32_t bits) {
    Snapshot snapshot = read_snapshot(kMinds);
    snapshot.state.kinds.at(kind).columns.at(column)[0] = bits;
    return refusal_of(encoded(snapshot));
  };
  EXPECT_THAT(refusal("guard", "nodes.live/shift", 4), HasSubstr("cannot be 4"));
  EXPECT_THAT(refusal("guard", "action.name", 3), HasSubstr("no action that takes one"));
  EXPECT_THAT(refusal("miner", "action.goal", 3), HasSubstr("cannot be 3"));
  EXPECT_THAT(refusal("miner", "action.status", 0), HasSubstr("has a goal, but is idle"));
}

TEST(Snapshot, CarriesAllThatRandomScenariosKeep) {
  for (uint64_t seed = 1; seed <= 60; ++seed) {
    Simulation straight(initial_state_of(random_scenario(seed)), {Backend::Cpu});
    step(straight, 11);
    Simulation resumed(reopened(encoded(straight.snapshot())), {kHostBackends[seed % 3]});
    step(straight, 9);
    step(resumed, 9);
    EXPECT_EQ(resumed.hash(), straight.hash()) << "random scenario " << seed;
  }
}

TEST(Snapshot, CarriesColumnsOfManyBlocks) {
  Simulation large(initial_state_of("[kinds.dot]\nstart = 40000"), {Backend::Cpu});
  EXPECT_EQ(Simulation(reopened(encoded(large.snapshot())), {Backend::Cpu}).hash(), large.hash());
}

TEST(Snapshot, RefusesEveryTruncationAndEveryAlteredByte) {
  const std::string whole = contents_of(kSample);
  const TemporaryFolder folder;
  const auto refusal = [&](const std::string& bytes) {
    return message_of<InputError>([&] { open_initial_state(folder.write("a.snap", bytes)); });
  };
  for (size_t i = 1; i < whole.size(); ++i) {
    EXPECT_THAT(refusal(whole.substr(0, i)), HasSubstr("truncated")) << i;
  }
  for (size_t i = 0; i < whole.size(); ++i) {
    std::string altered = whole;
    altered[i] ^= 0x10;
    EXPECT_THAT(refusal(altered), HasSubstr("altered")) << i;
  }
}

TEST(Snapshot, NamesAVersionThatItCannotRead) {
  std::string bytes = contents_of(kSample);
  bytes[8] = 3;
  EXPECT_THAT(refusal_of(bytes), StartsWith("a.snap: the snapshot has format version 3"));
}

// These all have a good checksum, as if a faulty program had written them.
TEST(Snapshot, RefusesAStateThatNoRunCouldReach) {
  using Change = std::function<void(Snapshot&)>;
  const auto walkers = [](const std::function<void(NamedPopulation&)>& change) -> Change {
    return [=](Snapshot& snapshot) { change(snapshot.state.kinds.at("walker")); };
  };
  const auto set = [&](const std::string& column, uint32_t bits) {
    return walkers([=](NamedPopulation& agents) { agents.columns.at(column)[1] = bits; });
  };
  const std::vector<std::pair<Change, std::string>> cases = {
      {[](Snapshot& s) { s.state.clock.since_dawn = 4; }, "the clock cannot be"},
      {[](Snapshot& s) { s.state.clock.day = 5; }, "the clock cannot be"},
      {[](Snapshot& s) { s.state.clock.tick = limits::kTicks + 1; }, "the clock cannot be"},
      {[](Snapshot& s) { s.state.vars["total"] = maths::infinity(); }, "'total' cannot be inf"},
      {[](Snapshot& s) { s.state.vars["extra"] = 1; }, "the world has no var 'extra'"},
      {[](Snapshot& s) { s.state.vars.clear(); }, "var 'total' is missing"},
      {[](Snapshot& s) { s.state.kinds["ghost"] = {}; }, "there is no kind 'ghost'"},
      {[](Snapshot& s) { s.state.kinds.erase("post"); }, "the kind 'post' is missing"},
      {[](Snapshot& s) { s.state.kinds["post"].targets = {1}; }, "no action that holds a target"},
      {[](Snapshot& s) { s.inputs.log[0].tick = 4; }, "out of order"},
      {[](Snapshot& s) { s.inputs.log[1].tick = 7; }, "ahead of its clock"},
      {[](Snapshot& s) { s.inputs.log[1].command = SetParam{"grain", 1}; }, "grain"},
      {[](Snapshot& s) { s.inputs.revisions.clear(); }, "list of revisions"},
      {[](Snapshot& s) { s.inputs.revisions.push_back({7, 2}); }, "list of revisions"},
      {[](Snapshot& s) { s.inputs.revisions[0].revision = 0; }, "list of revisions"},
      {[](Snapshot& s) { s.scenario = "[kinds"; }, "a.snap:1"},
      {walkers([](auto& w) { w.ids[0] = 1; }), "the ids of 'walker' do not ascend"},
      {walkers([](auto& w) { w.next_id = 1; }), "the next id of 'walker' cannot be 1"},
      {walkers([](auto& w) { w.next_id = UINT64_MAX; }), "the next id of 'walker'"},
      {walkers([](auto& w) { w.columns["age"].pop_back(); }), "2 agents but 1 values of 'age'"},
      {walkers([](auto& w) { w.columns.erase("steps"); }), "'steps' of 'walker' is missing"},
      {walkers([](auto& w) { w.columns["extra"] = {}; }), "'walker' has no value 'extra'"},
      {walkers([](auto& w) { w.actions[1] = "fly"; }), "'walker' has no action 'fly'"},
      {walkers([](auto& w) { w.actions.resize(129); }), "too many actions"},
      {walkers([](auto& w) { w.targets.pop_back(); }), "2 agents but 1 values of 'target'"},
      {walkers([](auto& w) { w.targets[1] = 2; }), "walker 1: its target cannot be 1"},
      {set("steps", to_bits(maths::nan())), "walker 1: 'steps' cannot be nan"},
      {set("x", to_bits(-1)), "'x' cannot be -1"},
      {set("y", to_bits(10.5F)), "'y' cannot be 10.5"},
      {set("dna.0", 1U << 8U), "'dna.0' cannot be"},
      {set("action.name", 3), "'action.name' cannot be"},
      {set("action.name", 0), "it is busy, but has no action"},
      {set("action.name", 1), "its target cannot be 0"},
      {set("action.status", 0), "its target cannot be 0"},
      {set("action.status", 3), "'action.status' cannot be finished"},
  };
  for (const auto& [change, cause] : cases) {
    Snapshot snapshot = read_snapshot(kSample);
    change(snapshot);
    EXPECT_THAT(refusal_of(encoded(snapshot)), HasSubstr(cause));
  }
}

TEST(Snapshot, ChecksSizesBeforeItAllocates) {
  const auto with_words = [](const std::vector<uint64_t>& words) {
    std::string bytes;
    write_envelope([&](std::string_view part) { bytes += part; },
                   [&](Encoder& out) {
                     for (const uint64_t word : words) out(word);
                   });
    return bytes;
  };
  EXPECT_THAT(refusal_of(with_words({uint64_t{1} << 60U})), HasSubstr("longer than the contents"));
  EXPECT_THAT(refusal_of(with_words({0})), HasSubstr("end early"));
  EXPECT_THAT(refusal_of(with_words(std::vector<uint64_t>(20))), HasSubstr("past its end"));
  EXPECT_THROW(decode_snapshot(contents_of(kSample), "a.snap", 100), MachineError);
}

TEST(Restore, FindsColumnsAndActionsByNameInAnEditedScenario) {
  const InitialState edited = initial_state_of(R"toml(
    [kinds.walker]
    vars = { fresh = 3, steps = 0 }
    senses = { goal = { of = "walker", within = 1 } }
    actions = { amble = {}, brood = {}, lean = { target = "goal", lasts = 9 } }
  )toml");
  const Model& model = edited.model();
  const Restored restored =
      restore_state(model, current_setup(model, {}), read_snapshot(kSample).state);
  const auto column = [&](const char* name) {
    return restored.state.kinds[0].columns[field_named(model, 0, name)];
  };
  EXPECT_THAT(column("steps"), ElementsAre(to_bits(6), to_bits(6)));
  EXPECT_THAT(column("fresh"), ElementsAre(0, 0));
  EXPECT_THAT(column("action.name"), ElementsAre(3, 3));
  EXPECT_THAT(restored.mismatches, testing::UnorderedElementsAre("'walker' has no action 'idle'",
                                                                 "'fresh' of 'walker' is missing",
                                                                 "'walker' has no value 'dna.0'",
                                                                 "the world has no var 'total'",
                                                                 "there is no kind 'post'"));
}

}  // namespace
}  // namespace droves::test
