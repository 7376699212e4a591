// Links, grids, orders and rosters, as they are saved, edited and read from files.
#include <sstream>

#include "host/save/hash.h"
#include "host/scenario/text/attachments.h"
#include "host/sim/initial_state.h"
#include "host/sim/rewinder.h"
#include "host/sim/tables.h"
#include "tests/sim/support.h"

namespace droves::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const std::string kLinksSample = DROVES_SOURCE_DIR "/tests/sim/data/ties1";
constexpr KindId kPerson = 0;
constexpr KindId kTurf = 1;

std::string dump(Simulation& simulation, KindId kind = kPerson) {
  std::string text;
  write_agents(simulation, kind, [&](std::string_view line) { text += line; });
  return text;
}

std::vector<std::string> apply(Simulation& simulation, const Command& command) {
  return simulation.apply({&command, 1});
}

std::string sample_text(std::string_view from = "", std::string_view to = "") {
  std::string text = load_scenario(kLinksSample + ".toml").text;
  return text.replace(text.find(from), from.size(), to);
}

// The two wed on the first tick and conceive on the second, when an event orders the smith to walk.
TEST(Links, VersionOneOpensWithItsLinksOrderSireAndRoster) {
  const TemporaryFolder elsewhere;
  const std::string moved = elsewhere.write("a.snap", contents_of(kLinksSample + ".snap")).string();
  for (const Backend backend : kHostBackends) {
    Simulation simulation(open_initial_state(moved), {.backend = backend});
    step(simulation, 1);
    EXPECT_EQ(dump(simulation),
              "id,x,y,age,generation,action,bag[ore],bag[wood],goal,job,size,mate\n"
              "0,3,1,43,0,walk,2,0,9,smith,5,1\n"
              "1,2,1,3,0,rest,0,0,9,none,5,0\n"
              "2,2,1,0,1,,0,0,9,none,5,\n");
    EXPECT_EQ(dump(simulation), [&] {
      Simulation again(first_initial_state(open_initial_state(moved), "a.snap"));
      step(again, 3);
      return dump(again);
    }());
  }
}

TEST(Links, VersionOneOpensWithAnOrderInItsLogThatIsYetToBeTaken) {
  Simulation simulation(open_initial_state(DROVES_SOURCE_DIR "/tests/sim/data/order1.snap"));
  EXPECT_THAT(simulation.inputs().log,
              ElementsAre(LoggedCommand{2, Order{"person", 1, "walk", {{"goal", 7}}}}));
  step(simulation, 1);
  EXPECT_THAT(dump(simulation), HasSubstr("\n1,3,1,3,0,walk,0,0,7,"));
}

TEST(Links, AnOrderIsLoggedSavedAndReplayed) {
  for (const Backend backend : kHostBackends) {
    Simulation simulation(initial_state_of(sample_text("tick == 1\", for", "false\", for")),
                          {.backend = backend});
    apply(simulation, Order{"person", 1, "walk", {{"goal", 100}}});
    std::string bytes;
    encode_snapshot(simulation.snapshot(), [&](std::string_view part) { bytes += part; });
    const InitialState saved = resumed_state(decode_snapshot(bytes, "a"), "a");
    EXPECT_EQ(saved.inputs, simulation.inputs());
    step(simulation, 2);
    EXPECT_THAT(dump(simulation), HasSubstr("\n1,4,1,2,0,walk,0,0,10,"))
        << "the goal is held to its max";

    Simulation replay(first_initial_state(saved, "a"));
    run_log(replay, saved.inputs.log, 2);
    EXPECT_EQ(replay.hash(), simulation.hash());
  }
}

TEST(Links, CommandsThatCannotBeCarriedOutAreRefused) {
  Simulation simulation(initial_state_of(sample_text()));
  const auto refusal = [&](const Command& command) {
    return message_of<InputError>([&] { apply(simulation, command); });
  };
  EXPECT_THAT(refusal(Order{"person", 7, "walk"}), HasSubstr("not alive"));
  EXPECT_THAT(refusal(Order{"person", 0, "wlak"}), HasSubstr("did you mean 'walk'?"));
  EXPECT_THAT(refusal(Order{"person", 0, "", {{"size", 1}}}), HasSubstr("cannot set 'size'"));
  EXPECT_THAT(refusal(RemoveAgent{"turf", 0}), HasSubstr("is a grid"));
  EXPECT_THAT(refusal(SetParam{"cell", 2}), HasSubstr("change the grid 'turf'"));
  EXPECT_THAT(simulation.inputs().log, testing::IsEmpty());
}

constexpr std::string_view kFeud = R"toml(
traits.fighter = { start = 2, place = [1, 1], vars.hp = 1 }
kinds.knight.is = "fighter"
[kinds.archer]
is = "fighter"
links.grudge = { of = "fighter" }
actions.aim = { target = "grudge", lasts = 9, undo = "target.hp += 1" }
)toml";

TEST(Links, OneToATraitHasAColumnForEachKindOfWhichOneIsSet) {
  for (const Backend backend : kHostBackends) {
    Simulation simulation(initial_state_of(kFeud), {.backend = backend});
    apply(simulation, SetValue{"archer", 0, "grudge.archer", 1});
    apply(simulation, SetValue{"archer", 1, "grudge.archer", 0});
    apply(simulation, SetValue{"archer", 1, "grudge.knight", 1});
    EXPECT_EQ(dump(simulation),
              "id,x,y,age,generation,action,hp,grudge.archer,grudge.knight\n"
              "0,1,1,0,0,,1,1,\n"
              "1,1,1,0,0,,1,,1\n");
    EXPECT_THAT(
        message_of<InputError>([&] { apply(simulation, SetValue{"archer", 0, "grudge", 1}); }),
        HasSubstr("name one, as in 'grudge.archer'"));
    apply(simulation, SetValue{"archer", 1, "grudge", -1});
    EXPECT_THAT(dump(simulation), testing::EndsWith(",1,,\n"));

    WorldState state = simulation.state();
    EXPECT_EQ(first_fault(simulation.model(), state), std::nullopt);
    state.kinds[0].columns[field_named(simulation.model(), 0, "links.grudge.knight")][0] = 1;
    EXPECT_NE(first_fault(simulation.model(), state), std::nullopt);
  }
}

TEST(Links, AGamesKillRunsTheVictimsUndo) {
  for (const Backend backend : kHostBackends) {
    Simulation simulation(initial_state_of(kFeud), {.backend = backend});
    apply(simulation, SetValue{"archer", 0, "grudge.knight", 1});
    step(simulation, 2);
    apply(simulation, Kill{"archer", {0}});
    EXPECT_THAT(dump(simulation, 1), testing::EndsWith(",2\n"));
  }
}

TEST(Links, RemovingAnAgentEmptiesTheLinksToIt) {
  for (const Backend backend : kHostBackends) {
    Simulation simulation(open_initial_state(kLinksSample + ".snap"), {.backend = backend});
    apply(simulation, RemoveAgent{"person", 0});
    EXPECT_THAT(dump(simulation), testing::EndsWith(",none,5,\n"));
  }
}

TEST(Links, AnEditKeepsLinksAndLaysAChangedGridAfresh) {
  Simulation simulation(open_initial_state(kLinksSample + ".snap"));
  const std::string before = dump(simulation);
  EXPECT_THAT(apply(simulation, ChangeScenario{sample_text(), {{"cell", 2}}}),
              ElementsAre(HasSubstr("the grid 'turf' has other cells")));
  EXPECT_EQ(std::ranges::count(dump(simulation, kTurf), '\n'), 1 + 25);
  EXPECT_EQ(dump(simulation), before);
  EXPECT_EQ(first_fault(simulation.model(), simulation.state()), std::nullopt);
  EXPECT_THAT(
      apply(simulation, ChangeScenario{sample_text("mutual = true", "limit = 1"), {{"cell", 2}}}),
      ElementsAre(HasSubstr("the link 'mate' of 'person' has changed")));
}

TEST(Links, AStateWithABadLinkOrGridIsRefused) {
  const InitialState initial = open_initial_state(kLinksSample + ".snap");
  const auto fault = [&](const auto& spoil) {
    WorldState state = initial.saved.value();
    spoil(state);
    return first_fault(initial.model(), state).value_or("");
  };
  const size_t mate = field_named(initial.model(), kPerson, "links.mate");
  for (const uint32_t linked : {0, 1, 99}) {
    EXPECT_THAT(fault([&](WorldState& state) { state.kinds[kPerson].columns[mate][0] = linked; }),
                HasSubstr("its link 'mate'"));
  }
  EXPECT_THAT(fault([](WorldState& state) { ++state.kinds[1].next_id; }),
              HasSubstr("must have 4 cells"));
}

class Rosters : public testing::Test {
 protected:
  Scenario load(const std::string& table) {
    folder_.write("my folk/the people.csv", table);
    return load_scenario(folder_
                             .write("my folk/a.toml", R"toml(
      labels = { trades = ["none", "wood, cut"], goods = ["ore"] }
      [kinds.person]
      start = { file = "the people.csv" }
      place = [7, 8]
      dna.start = "CC"
      vars = { job = { label = "trades" }, wealth = { start = 3, max = 100 }, bag = { per = "goods" } }
      derived.rich = "wealth > 2 and job + total(bag) >= 0"
    )toml")
                             .string());
  }
  std::string people_from(const std::string& table, Backend backend = Backend::Cpu) {
    Simulation simulation({load(table)}, {.backend = backend});
    return dump(simulation);
  }
  std::string refusal(const std::string& table) {
    return message_of<InputError>([&] { load(table); });
  }

  TemporaryFolder folder_;
};

const std::string kPeople =
    "id,x,y,age,generation,action,dna,bag[ore],job,wealth,rich\n"
    "0,1.5,8,0,0,,CC,0,\"wood, cut\",-2.25,0\n"
    "1,7,8,12,0,,AT,1,none,3,1\n";

TEST_F(Rosters, GiveOneAgentForEachRowAndBlankCellsKeepTheirStarts) {
  for (const Backend backend : kHostBackends) {
    EXPECT_EQ(people_from("x,job,wealth,age,dna,bag[ore]\n1.5,\"wood, cut\",-2.25\n,,,12,at,1\n",
                          backend),
              kPeople);
  }
}

TEST_F(Rosters, ReadAsSpreadsheetsSaveThem) {
  const std::string plain =
      "X; Job ;wealth;age;dna;bag['ore'];\r\n1,5;Wood, cut;-2,25;;;;\r\n;;;;;;\r\n;;;12;AT;TRUE;";
  std::string wide = "\xff\xfe";
  for (const char letter : plain) wide += {letter == ';' ? '\t' : letter, '\0'};
  for (const std::string& table : {plain, "\xef\xbb\xbf" + plain, "sep=;\r\n" + plain, wide})
    EXPECT_EQ(people_from(table), kPeople);
}

TEST_F(Rosters, SignsInsideQuotesDoNotPartCells) {
  const std::string plain = people_from("x,wealth\n3,4\n");
  for (const char* table :
       {"x;wealth;\"# who, what, where, why\"\n3;4;a\n",
        "\"# a \"\"b\"\"; c; d;\ne\",x,wealth\na,3,4\n", "# 3\" nails\tx\twealth\na\t3\t4\n"})
    EXPECT_EQ(people_from(table), plain) << table;
}

TEST_F(Rosters, GroupedThousandsAreNeverSilentlyDecimals) {
  EXPECT_THAT(refusal("x;wealth\n3,5;1.200\n"), HasSubstr(":2:5: '1.200' looks like grouped"));
  EXPECT_THAT(refusal("x\twealth\n3.5\t1,200\n"), HasSubstr("'1,200' looks like grouped"));
  EXPECT_THAT(describe(load("x;wealth\n3;1.200\n").warnings.at(0)), HasSubstr("read as a decimal"));
  for (const char* plain :
       {"x;wealth\n3,5;1,200\n", "x;wealth\n3;0.125\n", "x,wealth\n3,1.200\n", "x,# name\n3,any\n"})
    EXPECT_THAT(load(plain).warnings, testing::IsEmpty()) << plain;
}

TEST_F(Rosters, ADumpReadsBack) {
  EXPECT_EQ(people_from(kPeople), kPeople);
  EXPECT_THAT(load(kPeople).warnings, testing::IsEmpty());
}

TEST_F(Rosters, FaultsAreNamedWithTheirFileAndLine) {
  EXPECT_THAT(refusal("x,wealth\n1,2\n1,lots\n"),
              HasSubstr("the people.csv:3:3: 'lots' is not a number"));
  EXPECT_THAT(refusal("wealth\n\"1,000\"\n"), HasSubstr("do not group thousands"));
  EXPECT_THAT(refusal("wealth\n1,5\n"), HasSubstr(":2:3: this row has 2 cells"));
  EXPECT_THAT(refusal("job\nnnoe\n"), HasSubstr("did you mean 'none'?"));
  EXPECT_THAT(refusal("dna\nACG\n"), HasSubstr("is 2 of the letters"));
  EXPECT_THAT(refusal("age\n-1\n"), HasSubstr("a whole number"));
  EXPECT_THAT(refusal("x,X\n"), HasSubstr("two columns"));
  EXPECT_THAT(refusal("x\n\"1\n"), HasSubstr(":2:1: this quote is never closed"));
  EXPECT_THAT(refusal("1,2\n3,4\n"), HasSubstr("the first row must name the columns"));
  EXPECT_THAT(refusal("PK\3\4"), HasSubstr("save it as CSV"));
  EXPECT_THAT(describe(load("x,welth\n1,2\n").warnings.at(0)), HasSubstr("did you mean 'wealth'?"));
  EXPECT_THAT(describe(load("wealth\n101\n").warnings.at(0)), HasSubstr("outside the bounds"));
}

TEST_F(Rosters, AColumnOfWordsBringsOneErrorWithTheWayOut) {
  std::string table = "x,age\n";
  for (int row = 0; row < 150; ++row) table += "1,adult\n";
  EXPECT_THAT(refusal(table),
              testing::AllOf(HasSubstr(":2:3: 'adult'"), HasSubstr("'age' has 150 such cells"),
                             testing::EndsWith("head it '# age'"), testing::Not(HasSubstr("\n"))));
  EXPECT_EQ(load(table.replace(2, 0, "# ")).model->kinds[kPerson].roster.rows, 150);
}

TEST_F(Rosters, NothingIsMisreadOrDroppedInSilence) {
  EXPECT_THAT(refusal("id,wealth\n1,2\n2,3\nTotal,5\n"),
              HasSubstr(":4:1: each row starts an agent"));
  EXPECT_THAT(refusal("job\nno\xcc\x88ne\n"), HasSubstr("NFD"));
  EXPECT_THAT(describe(load("x,rich\n1,1\n").warnings.at(0)), HasSubstr("'rich' is ignored"));
}

class LinkColumns : public testing::Test {
 protected:
  /// `house` has more keys of that kind. People come first by name, so they name agents to come.
  Scenario load(const std::string& people, const std::string& house = "start = 3") {
    folder_.write("people.csv", people);
    return load_scenario(folder_
                             .write("a.toml", R"toml(
      [kinds.folk]
      start.file = "people.csv"
      links.home = { of = "house", limit = "beds" }
      links.mate = { of = "kin", mutual = true }
      links.boss = { of = "kin" }
      links.shed = { of = "house", limit = 1 }
      [kinds.house]
      vars.beds = 2
      links.tenants.from = "folk.home"
      derived = { living = "tenants.count", row = "index" }
    )toml" + house)
                             .string());
  }
  std::string refusal(const std::string& people, const std::string& house = "start = 3") {
    return message_of<InputError>([&] { load(people, house); });
  }
  /// The last cells of each row of a dump, with a space after each row.
  static std::string last_cells(Simulation& simulation, KindId kind, int cells) {
    std::istringstream lines(dump(simulation, kind));
    std::string all;
    std::string line;
    for (std::getline(lines, line); std::getline(lines, line);) {
      size_t start = line.size();
      for (int cell = 0; cell < cells; ++cell) start = line.rfind(',', start - 1);
      all += line.substr(start + 1) + " ";
    }
    return all;
  }

  static constexpr KindId kHouse = 1;
  TemporaryFolder folder_;
};

// A dump ends with boss, home, mate and shed, or with living and row.
TEST_F(LinkColumns, NameAgentsByTheirIdColumnOrElseByNumber) {
  const Scenario scenario = load("id,boss,home,mate\nann,cy,2,bo\nbo,cy,2.0,\ncy,none,0,\n");
  EXPECT_THAT(scenario.warnings, testing::IsEmpty());
  for (const Backend backend : kHostBackends) {
    Simulation simulation({scenario}, {.backend = backend});
    EXPECT_EQ(last_cells(simulation, kPerson, 4), "2,2,1, 2,2,0, ,0,, ");
    EXPECT_EQ(last_cells(simulation, kHouse, 2), "1,0 0,1 2,2 ");
  }
  folder_.write("houses.csv", "id\n70\n050\n");
  Simulation simulation({load("home\n50\n70\n", "start.file = 'houses.csv'")});
  EXPECT_EQ(last_cells(simulation, kPerson, 3), "1,, 0,, ");
}

TEST_F(LinkColumns, KeepToLimitsAlikeOnEveryBackEnd) {
  std::string people = "home\n";
  for (int row = 0; row < 60; ++row) people += std::to_string(row % 20) + "\n";
  const Scenario scenario = load(people,
                                 "start = 20\nlimit = 11\n[metrics]\n"
                                 "housed = 'count(folk, home)'\n"
                                 "right = 'count(folk, home and home.index == id % 20)'");
  const uint64_t hash = Simulation({scenario}, {.backend = Backend::Ref}).hash();
  for (const Backend backend : kHostBackends) {
    Simulation simulation({scenario}, {.backend = backend});
    EXPECT_THAT(simulation.row().metrics, ElementsAre(2 * 11, 2 * 11));
    EXPECT_EQ(simulation.hash(), hash);
  }
}

TEST_F(LinkColumns, AreReadForAKindThatAReloadBrings) {
  Simulation simulation(initial_state_of("kinds.house = { start = 3, vars.beds = 2 }"));
  step(simulation, 2);
  apply(simulation, ChangeScenario{load("home,mate\n2,1\n0,\n").text, {}});
  EXPECT_EQ(last_cells(simulation, kPerson, 3), "2,1, 0,0, ");
}

TEST_F(LinkColumns, ADumpWithGapsInItsIdsReadsBackAndMayNameTheAbsent) {
  const Scenario scenario = load("id,action,boss,home\n4,,9,57\n9,,,1\n");
  EXPECT_THAT(describe(scenario.warnings.at(0)), HasSubstr(":2:6: no 'house' starts with the id"));
  Simulation simulation({scenario});
  EXPECT_EQ(last_cells(simulation, kPerson, 4), "1,,, ,1,, ");
}

TEST_F(LinkColumns, AStoredTableOpensWhateverItsLinksName) {
  const std::string text = "kinds.k = { start.file = 't.csv', links.boss.of = 'kin' }\n" +
                           loader::attached("kinds.k.start.file", "x,boss\n1,the king\n");
  Simulation simulation(initial_state_of(text));
  EXPECT_EQ(last_cells(simulation, 0, 1), " ");
}

TEST_F(LinkColumns, FaultsAreNamedWithTheirLine) {
  EXPECT_THAT(refusal("home\n0\n3\n"),
              HasSubstr("people.csv:3:1: no 'house' starts with the id '3'"));
  EXPECT_THAT(refusal("id,boss\n1,0\n"), HasSubstr(":2:3: no row of"));
  EXPECT_THAT(refusal("id,boss\na,\na,\nb,a\n"), HasSubstr(":4:3: more than one row"));
  EXPECT_THAT(refusal("mate\n0\n"), HasSubstr("names itself"));
  EXPECT_THAT(refusal("mate\n1\n2\n1\n"), HasSubstr(":3:1: the link is mutual"));
  EXPECT_THAT(refusal("shed\n1\n1\n"), HasSubstr(":3:1: more rows name '1'"));
}

TEST(Links, WhatTheEngineKeepsCannotBeSetAndSaysWhy) {
  Simulation simulation(initial_state_of("kinds.k = { start = 1, derived.d = 1 }"));
  const auto setting = [&](const std::string& name) {
    return message_of<InputError>([&] { apply(simulation, SetValue{"k", 0, name, 1}); });
  };
  EXPECT_THAT(setting("age"), HasSubstr("'age' is kept by the engine"));
  EXPECT_THAT(setting("d"), HasSubstr("'d' is worked out"));
}

}  // namespace
}  // namespace droves::test
