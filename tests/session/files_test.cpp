// What reaches the disk: the scenario's file, agent files and the library.
#include <sys/resource.h>

#include <csignal>
#include <thread>

#include "host/platform/output_file.h"
#include "host/save/agent_file.h"
#include "host/scenario/text/toml_edit.h"
#include "render/session/scenario_file.h"
#include "tests/session/support.h"

namespace droves::test {
namespace {

namespace fs = std::filesystem;

const std::string kSampleLibrary = DROVES_SOURCE_DIR "/tests/session/data/version1";

TEST(Knobs, ListParamsAndCurvesAsTheyRun) {
  const std::string text = R"toml(
    params = { knee = 0.25, twice = "2 * knee" }
    curves = { bent = [[0, 0], ["knee", 1]], square = "x * x" }
    kinds.dot = {}
  )toml";
  const Scenario file = initial_state_of(text).scenario;
  const Knobs knobs = list_knobs(file, {{"knee", 0.5F}}, file);
  const ParamKnob& knee = knobs.params[0];
  EXPECT_EQ(std::tuple(knee.value, knee.in_file, knee.changed), std::tuple(0.5F, 0.25F, true));
  EXPECT_EQ(std::pair(knee.slider_min, knee.slider_max), std::pair(0.0F, 1.0F));
  EXPECT_EQ(std::pair(knobs.params[1].value, knobs.params[1].changed), std::pair(1.0, false));
  EXPECT_EQ(knobs.curves[0].points, (CurvePoints{{0, 0}, {0.5F, 1}}));
  EXPECT_EQ(knobs.curves[0].samples[16], 0.5F);
  EXPECT_EQ(knobs.curves[1].formula, "x * x");
  EXPECT_THAT(knobs.curves[1].points[4], ElementsAre(0.5F, 0.25F));
}

TEST(Knobs, ASwitchHasTwoPlacesAndIsWrittenBackAsOne) {
  const std::string text = "params = { on = true }\nkinds.dot = { start = 'on' }";
  TestSession viewer(text);
  const ParamKnob knob = viewer.settled().knobs->params[0];
  EXPECT_EQ(std::tuple(knob.is_switch, knob.slider_min, knob.slider_max),
            std::tuple(true, 0.0F, 1.0F));
  viewer.session.set_param("on", 0);
  viewer.session.post(&SessionController::write_back, "");
  viewer.session.wait();
  EXPECT_EQ(contents_of(viewer.path), replaced(text, "true", "false"));
}

TEST(TomlEdit, FindsThePlaceHoweverTheTableIsWritten) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"[p]\na.v = 1_0 # ten\n", "[p]\na.v = 0.1 # ten\n"},
      {"p = { a = { v = '1, # }' }, b = 2 }", "p = { a = { v = 0.1 }, b = 2 }"},
      {"[p.a] # head\nmin = 0\n", "[p.a] # head\nv = 0.1\nmin = 0\n"},
      {"[p]\na = { min = 0 }\n", "[p]\na = { v = 0.1, min = 0 }\n"},
      {"[p]\na.min = 0\n", "[p]\na.v = 0.1\na.min = 0\n"},
      {"p.b = 2\n", "p.a.v = 0.1\np.b = 2\n"},
      {"[p.b]\nv = 2\n", "p.a.v = 0.1\n[p.b]\nv = 2\n"},
      {"[q]\n[p.b]\nv = 2", "[q]\n[p.b]\nv = 2\n\n[p]\na.v = 0.1\n"},
      {"q = 1\n", "q = 1\n\n[p]\na.v = 0.1\n"}};
  for (const auto& [before, after] : cases) {
    EXPECT_EQ(with_value(before, "f", {"p", "a", "v"}, number_value(0.1F)), after);
  }
}

TEST(TomlEdit, KeepsTheLinesOfAnInlineTable) {
  const std::string before = "p = { # top\n  a = 1, # stays\n}\n";
  EXPECT_EQ(with_value(before, "f", {"p", "a"}, number_value(2)), replaced(before, "1", "2"));
  EXPECT_EQ(with_value(before, "f", {"p", "b"}, number_value(2)),
            "p = { # top\n  b = 2,\n  a = 1, # stays\n}\n");
}

TEST(TomlEdit, KeepsCommentsInsideAList) {
  const std::string before = "c = [\n  [0, 0.0], # low ]\n  [1, 1], # high\n] # end\n";
  const auto with = [&](const std::string& list) {
    return with_value(before, "f", {"c"}, document_of("c = " + list).items[0]);
  };
  EXPECT_EQ(with("[[0, 0], [1, 0.5]]"), replaced(before, "1, 1", "1, 0.5"));
  EXPECT_EQ(with("[[0, 1]]"), "c = [\n  # low ]\n  # high\n  [0, 1]] # end\n");
}

std::string with_line_ends(const std::string& text, const std::string& end) {
  std::string out;
  for (const char letter : text) out += letter == '\n' ? end : std::string(1, letter);
  return out;
}

/// Each byte is taken for the character with that number.
std::string as_utf16(const std::string& text, bool big_endian) {
  std::string out;
  for (const char letter : text)
    out += big_endian ? std::string{0, letter} : std::string{letter, 0};
  return out;
}

TEST(TomlEdit, KeepsTheEncodingAndTheLineEnds) {
  using Save = std::function<std::string(const std::string&)>;
  const auto utf8 = [](const std::string& text) { return replaced(text, "\xe9", "\xc3\xa9"); };
  const std::vector<Save> ways = {
      utf8,
      [](const auto& text) { return text; },
      [](const auto& text) { return with_line_ends(text, "\r"); },
      [&](const auto& text) { return "\xef\xbb\xbf" + with_line_ends(utf8(text), "\r\n"); },
      [](const auto& text) { return "\xff\xfe" + as_utf16(with_line_ends(text, "\r\n"), false); },
      [](const auto& text) { return "\xfe\xff" + as_utf16(text, true); },
      [](const auto& text) { return as_utf16(text, false); }};
  const std::string text = "# top\np = { help = 'caf\xe9', a = 1 } # stays\n";
  for (const Save& save : ways) {
    EXPECT_EQ(with_value(save(text), "f", {"p", "a"}, number_value(25)),
              save(replaced(text, "= 1", "= 25")));
    EXPECT_EQ(with_value(save(text), "f", {"q", "a"}, number_value(2)),
              save(text + "\n[q]\na = 2\n"));
  }
}

TEST(WriteBack, ChangesOnlyTheValues) {
  TestSession viewer;
  viewer.session.set_param("gain", 0.3F);
  viewer.session.set_curve("ramp", {{0, 0}, {0.4F, 0.1F}, {1, 1}});
  const Knobs before = *viewer.settled().knobs;
  EXPECT_TRUE(before.params[0].changed && before.curves[0].changed);
  viewer.session.post(&SessionController::write_back, "");
  viewer.check_files();
  viewer.session.post(&SessionController::step, 5);
  const Knobs after = *viewer.settled().knobs;
  EXPECT_FALSE(after.params[0].changed || after.curves[0].changed);
  EXPECT_EQ(contents_of(viewer.path),
            replaced(replaced(kAnts, "value = 2", "value = 0.3"), "[1, 1]", "[0.4, 0.1], [1, 1]"));
  Simulation fresh(open_initial_state(viewer.path));
  step(fresh, 5);
  EXPECT_EQ(viewer.hash(), fresh.hash());
}

TEST(WriteBack, CopiesABuiltInScenarioAndReplacesNoOtherFile) {
  const TemporaryFolder folder;
  const Scenario desert = load_scenario("desert");
  ScenarioFile file("desert", desert);
  const std::string taken = folder.write("taken.toml", "mine").string();
  EXPECT_THROW(file.write_back(desert, {}, taken), InputError);
  EXPECT_EQ(contents_of(taken), "mine");
  file.write_back(desert, {{"founders", 12}}, (folder.path() / "new.toml").string());
  EXPECT_EQ(contents_of(file.path()),
            replaced(contents_of(DROVES_SOURCE_DIR "/configs/desert.toml"), "[params]\n",
                     "[params]\nfounders = 12\n"));
}

TEST(Reload, ShowsAnErrorWithItsLineAndRunsOn) {
  TestSession viewer;
  viewer.session.post(&SessionController::step, 2);
  const std::string broken = replaced(kAnts, "+= gain", "+= gian");
  viewer.save(broken);
  viewer.session.set_param("gain", 4);
  viewer.session.post(&SessionController::write_back, "");
  viewer.session.post(&SessionController::step, 2);
  const std::vector<Diagnostic> errors = viewer.settled().file_errors;
  ASSERT_EQ(errors.size(), 1);
  EXPECT_EQ(std::pair(errors[0].location.file, errors[0].location.line),
            std::pair(viewer.path, 16U));
  EXPECT_EQ(contents_of(viewer.path), broken);

  viewer.save(replaced(kAnts, "+= gain", "+= 10 * gain"));
  viewer.session.post(&SessionController::step, 1);
  EXPECT_THAT(viewer.settled().file_errors, IsEmpty());
  EXPECT_THAT(viewer.values("total"), Each(2 * 1 + 2 * 2 + 20));
}

TEST(Reload, KeepsALiveChangeUnlessTheFileChangesTheSameThing) {
  TestSession viewer;
  viewer.session.set_param("gain", 4);
  viewer.session.set_curve("ramp", {{0, 1}, {1, 1}});
  viewer.save(replaced(kAnts, "value = 2", "value = 8"));
  viewer.session.post(&SessionController::step, 1);
  EXPECT_THAT(viewer.values("total"), Each(8));
  viewer.session.set_param("gain", 6);
  viewer.save(replaced(replaced(kAnts, "value = 2", "value = 8"), "[1, 1]", "[1, 0.5]"));
  viewer.session.post(&SessionController::step, 1);
  EXPECT_THAT(viewer.values("total"), Each(8 + 6 * 0.25));
  viewer.save(replaced(kAnts, "value = 2, min = 0, max = 10", "value = 8, min = 7"));
  EXPECT_EQ(viewer.settled().knobs->params[0].value, 8);
}

TEST(Reload, NoticesByItselfThatAnExtendedFileWasSaved) {
  TestSession viewer;
  viewer.folder.write("base.toml", kAnts);
  viewer.save("extends = 'base.toml'");
  EXPECT_THAT(viewer.here().inputs.log, IsEmpty());
  viewer.folder.write("base.toml", replaced(kAnts, "value = 2", "value = 7"));
  while (viewer.session.view()->knobs->params[0].value != 7) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  EXPECT_EQ(viewer.here().inputs.log.size(), 1);
}

TEST(Reload, FollowsAMapAndItsTileset) {
  const auto tileset = [](const std::string& cost) {
    return "<tileset tilewidth='8' tileheight='8'><tile id='0'><properties>"
           "<property name='cost' value='" +
           cost + "'/></properties></tile></tileset>";
  };
  const std::string map = R"(<map width="2" height="1" tilewidth="8" tileheight="8">
    <tileset firstgid="1" source="a.tsx"/>
    <layer name="floor" width="2" height="1"><data encoding="csv">1,0</data></layer></map>)";
  const std::string dots = R"(
    world.size = [2, 1]
    kinds.dot = { start = 1, place = [0.5, 0.5], vars.paid = 0, rules = [{ do = "paid += COST" }] }
  )";
  TestSession viewer(replaced(dots, "COST", "0"));
  viewer.folder.write("a.tmx", map);
  viewer.folder.write("a.tsx", tileset("2"));
  viewer.save("terrain.map = 'a.tmx'" + replaced(dots, "COST", "ground.cost"));
  const auto paid_after_saving = [&](const std::string& name, const std::string& text) {
    viewer.session.wait();
    viewer.folder.write(name, text);
    viewer.check_files();
    viewer.session.post(&SessionController::step, 1);
    return viewer.values("paid");
  };
  EXPECT_THAT(paid_after_saving("unrelated.tsx", ""), ElementsAre(2));
  EXPECT_THAT(paid_after_saving("a.tsx", tileset("30")), ElementsAre(32));
  EXPECT_THAT(paid_after_saving("a.tmx", replaced(map, "1,0", "0,1")), ElementsAre(32));
  EXPECT_THAT(viewer.errors(), IsEmpty());
}

TEST(Reload, ASliderMayChangeTheLengthOfDna) {
  TestSession viewer(
      "params = { n = 2 }\nkinds.dot = { start = 1, dna = { start = 'GT', length = 'n' } }");
  viewer.session.watch({.selected = AgentId{"dot", 0}});
  viewer.session.set_param("n", 3);
  EXPECT_EQ(viewer.settled().selected.value().info.genome.dna, "GTA");
}

TEST(AgentFile, NamesTheLineOfAFault) {
  const TemporaryFolder folder;
  const InitialState ants = initial_state_of(kAnts);
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "a.toml: an agent file needs a 'kind'"},
      {"format = 2\nlegs = 6", "a.toml:1:10: this version of Droves reads only format = 1"},
      {"kind = 3", "a.toml:1:8: 'kind' must be a string"},
      {"kind = 'bee'", "a.toml:1:1: there is no kind 'bee'"},
      {"kind = 'ant'\ngene = {}", "a.toml:2:1: an agent file has no key 'gene'; did you mean"},
      {"kind = 'ant'\ndna = 'ACXT'", "a.toml:2:10: DNA has only"},
      {"kind = 'ant'\ndna = 'ACT'", "a.toml:2:1: the DNA has 3 letters"},
      {"kind = 'ant'\n[genes]\nflair = 1e39", "a.toml:3:9: the gene 'flair' cannot be"},
      {"kind = 'ant'\n[genes]\nflare = 1", "a.toml:3:1: 'ant' has no gene 'flare'"}};
  for (const auto& entry : cases) {
    const std::string path = folder.write("a.toml", entry.first).string();
    EXPECT_THAT(message_of<InputError>([&] { read_agent(path, &ants.model()); }),
                HasSubstr(entry.second));
  }
}

/// Its log has every sort of command.
Generation sample_generation() {
  Simulation simulation(initial_state_of(kAnts));
  step(simulation, 4);
  InitialState start = simulation.here();
  const std::vector<Command> commands = {
      Populate{kQueen, 2},   DropAgent{{"ant"}, 3, 4},
      RemoveAgent{"ant", 2}, ChangeScenario{replaced(kAnts, "[1, 1]", "[1, 0.5]")},
      SetParam{"gain", 8},   Reseed{5}};
  simulation.apply(commands);
  step(simulation, 4);
  return {std::move(start), simulation.here()};
}

// The sample holds `kQueen` and `sample_generation`, as revision 1 of the rules saved them.
TEST(Library, ReadsWhatVersionOneWrote) {
  const Library library(kSampleLibrary);
  EXPECT_EQ(library.agents().agents.at(0).genome, kQueen);
  const Generation saved = library.load_generation("ants");
  Inputs inputs = sample_generation().end.inputs;
  inputs.revisions = {{0, 1}};
  EXPECT_EQ(saved.end.inputs, inputs);
  Simulation end(saved.end);
  EXPECT_THAT(end.state().kinds[0].ids, ElementsAre(3, 4));
  EXPECT_THAT(values_of(end, "total"), Each(4 * 8 * 0.25));
  EXPECT_EQ(replayed_hash(saved.end), Simulation(sample_generation().end).hash());
}

TEST(Library, KeepsNamesInOrderAndReplacesNoGeneration) {
  const TemporaryFolder folder;
  const Library library((folder.path() / "not yet").string());
  EXPECT_THAT(library.generation_names(), IsEmpty());
  for (const char* name : {"run 10", "run 9", "run 9"}) {
    library.save_generation(name, sample_generation());
  }
  EXPECT_THAT(library.generation_names(), ElementsAre("run 9", "run 9 (2)", "run 10"));
  for (const char* name : {"", "../out", ".hidden", "a\nb"}) {
    EXPECT_THROW(library.save_agent(name, kQueen), InputError);
  }
  const Genome odd = {"ant", {{"flair", 0.1F}, {"tiny", -1e-30F}, {"vast", 3e38F}}};
  library.save_agent("r\xc3\xa9ine v1.2", odd);
  EXPECT_EQ(library.agents().agents.at(0).name, "r\xc3\xa9ine v1.2");
  EXPECT_EQ(library.agents().agents.at(0).genome, odd);
}

TEST(Library, ADamagedEntryIsReportedAndCostsNoOther) {
  const TemporaryFolder folder;
  const Library library(folder.path().string());
  for (const char* name : {"a", "b", "c"}) {
    library.save_agent(name, kQueen);
    library.save_generation(name, sample_generation());
  }
  folder.write("agents/b.toml", "kind = \"an");
  fs::resize_file(folder.path() / "generations/a/end.snap", 100);
  write_snapshot(Simulation(open_initial_state("desert", 2)).snapshot(),
                 (folder.path() / "generations/b/start.snap").string());

  const SavedAgents shelf = library.agents();
  EXPECT_EQ(shelf.agents.size(), 2);
  EXPECT_THAT(describe(shelf.faults.at(0)), HasSubstr("b.toml:1:"));
  EXPECT_THAT(message_of<InputError>([&] { library.load_generation("a"); }),
              HasSubstr("truncated"));
  EXPECT_THAT(message_of<InputError>([&] { library.load_generation("b"); }), HasSubstr("same run"));
  EXPECT_EQ(library.load_generation("c").end.clock().tick, 8);
}

/// While it lives, no file can grow past this size.
class FullDisk {
 public:
  explicit FullDisk(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit limit = {bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FullDisk() {
    setrlimit(RLIMIT_FSIZE, &before_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit before_ = {};
};

std::map<fs::path, std::string> all_in(const fs::path& folder) {
  std::map<fs::path, std::string> files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    files[entry.path()] = entry.is_directory() ? "" : contents_of(entry.path());
  }
  return files;
}

TEST(Library, AFullDiskIsReportedAndLeavesEveryFileAsItWas) {
  TestSession viewer;
  const Library& library = viewer.session.library();
  library.save_agent("queen", kQueen);
  viewer.session.post(&SessionController::save_generation, "first");
  viewer.session.set_param("gain", 3);
  viewer.session.post(&SessionController::step, 1);
  viewer.session.wait();
  const auto before = all_in(viewer.folder.path());
  std::string refusal;
  {
    const FullDisk full(20);
    refusal = message_of<MachineError>([&] { library.save_agent("queen", {"ant"}); });
    viewer.session.post(&SessionController::write_back, "");
    viewer.session.post(&SessionController::save_generation, "first");
    viewer.session.wait();
  }
  EXPECT_THAT(refusal, HasSubstr("cannot write"));
  EXPECT_THAT(viewer.errors(), ElementsAre(HasSubstr("my ants.toml"), HasSubstr("cannot write")));
  EXPECT_EQ(all_in(viewer.folder.path()), before);
}

TEST(Library, TheNextSaveClearsAwayWhatAKilledOneLeftButNotOneUnderWay) {
  const TemporaryFolder folder;
  const Library library(folder.path().string());
  const Generation generation = sample_generation();
  library.save_generation("a", generation);
  const fs::path shelf = folder.path() / "generations";
  const auto entries = [&] { return std::distance(fs::directory_iterator(shelf), {}); };
  const StagingFolder under_way(shelf);

  const auto die_in_the_second_file = [&] {
    const FullDisk full(fs::file_size(shelf / "a/end.snap") - 1);
    std::signal(SIGXFSZ, [](int) { std::raise(SIGKILL); });
    library.save_generation("b", generation);
  };
  for (int kills = 0; kills < 2; ++kills) {
    EXPECT_EXIT(die_in_the_second_file(), testing::KilledBySignal(SIGKILL), "");
    EXPECT_THAT(library.generation_names(), ElementsAre("a"));
    EXPECT_EQ(entries(), 3);
  }
  EXPECT_EQ(library.save_generation("b", generation), "b");
  EXPECT_EQ(entries(), 3);
  EXPECT_THAT(library.generation_names(), ElementsAre("a", "b"));
  EXPECT_TRUE(fs::exists(under_way.path()));
}

}  // namespace
}  // namespace droves::test
