// Scenarios as files: their encodings, and how one extends another.
#include <filesystem>
#include <fstream>
#include <random>

#include "tests/scenario/loading.h"

namespace droves::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

TEST(Encodings, ReadLikeTheCleanFile) {
  const std::u16string wide = u"about = \"é€\"\r\nparams.p = '''1 +\r\n2'''\r\n";
  std::string little = "\xff\xfe";
  std::string big = "\xfe\xff";
  for (const char16_t unit : wide) {
    little += {static_cast<char>(unit & 0xffU), static_cast<char>(unit >> 8U)};
    big += {static_cast<char>(unit >> 8U), static_cast<char>(unit & 0xffU)};
  }
  const std::string clean = "about = \"é€\"\nparams.p = '''1 +\n2'''\n";
  const std::vector<std::string> forms = {
      "\xef\xbb\xbf" + clean,
      little,
      big,
      little.substr(2),
      "about = \"\xe9\x80\"\r\nparams.p = '''1 +\r\n2'''",  // Windows-1252.
      "about = \"\"\"\\\r  é€\"\"\"\rparams.p = '''1 +\r2'''"};
  EXPECT_EQ(load(clean).model->about, "é€");
  for (const std::string& form : forms) EXPECT_EQ(load(form).text, load(clean).text);
}

class Files : public ::testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(folder_); }

  std::string write(const std::string& name, const std::string& text) const {
    const std::filesystem::path path = folder_ / name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text;
    return path.string();
  }
  std::string errors_at(const std::string& name) const {
    return refusal([&] { load_scenario((folder_ / name).string()); });
  }

 private:
  std::filesystem::path folder_ = std::filesystem::temp_directory_path() /
                                  ("droves-scenario-" + std::to_string(std::random_device()()));
};

TEST_F(Files, AreLaidOverWhatTheyExtend) {
  write("lib/root.toml", "params = { a = { value = 1, max = 5 }, b = 1, c = 1 }");
  write("lib/base.toml", R"-(extends = "root.toml"
    kinds.k = { rules = [{ do = "die()" }, { do = "breed()" }], brain.pick.top = 2 })-");
  write("more.toml", "params = { b = 2, c = 2 }");
  const std::string path = write("top.toml", R"(extends = ["lib/base.toml", "more.toml"]
    params = { a = 3, c = 3 }
    kinds.k = { rules = [{ do = "x = 1" }], brain.pick.within = 0.1 })");
  const Scenario scenario = load_scenario(path);
  EXPECT_THAT(make_setup(*scenario.model, 1).params, ElementsAre(3, 2, 3));
  EXPECT_EQ(scenario.model->kinds[0].rules.size(), 1);
  EXPECT_EQ(scenario.model->kinds[0].brain.pick, Brain::Pick::Within);
  EXPECT_THAT(scenario.text, Not(HasSubstr("extends")));
  EXPECT_THAT(refusal([&] { load_scenario(path, {{"a", 6}}); }), HasSubstr("max of 5"));
}

TEST_F(Files, ErrorsNameTheFileThatHoldsThem) {
  write("base.toml", "\nkinds.k.speed = '1 + nope'");
  write("top.toml", "extends = 'base.toml'\nkinds.k.turn = 1");
  EXPECT_THAT(errors_at("top.toml"), HasSubstr("base.toml:2:22: unknown name 'nope'"));

  write("a.toml", "extends = 'b.toml'");
  write("b.toml", "extends = './a.toml'");
  EXPECT_THAT(errors_at("a.toml"), HasSubstr("b.toml:1:11: a cycle in 'extends'"));

  write("c.toml", "extends = 'natural_selecton'");
  EXPECT_THAT(errors_at("c.toml"), HasSubstr("did you mean 'natural_selection'?"));
  EXPECT_THAT(errors_at("c"), HasSubstr("c.toml'?"));
  EXPECT_THAT(errors_at(""), HasSubstr("is a directory"));
}

TEST_F(Files, ADirectoryDoesNotHideABuiltInScenario) {
  write("bench/notes.txt", "");
  write("top.toml", "extends = 'bench'");
  EXPECT_THAT(errors_at("top.toml"), IsEmpty());
}

TEST_F(Files, ExtendsCannotFanOutWithoutEnd) {
  write("f0", "");
  for (int i = 1; i <= 40; ++i) {
    write("f" + std::to_string(i),
          "extends = [" + repeated("'f" + std::to_string(i - 1) + "',", 2) + "]");
  }
  EXPECT_THAT(errors_at("f40"), HasSubstr("more than 64 files"));
}

}  // namespace
}  // namespace droves::test
