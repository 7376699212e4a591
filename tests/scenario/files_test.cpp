// Scenarios as files: their encodings, and how one extends another.
#include <filesystem>
#include <fstream>
#include <random>

#include "host/platform/read_file.h"
#include "host/platform/utf8_path.h"
#include "host/scenario/diagnostics.h"
#include "host/scenario/text/ascii_toml.h"
#include "host/scenario/text/encoding.h"
#include "host/scenario/text/toml_edit.h"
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

TEST(Encodings, Utf16HasSurrogatesOnlyInPairs) {
  using namespace std::string_literals;
  EXPECT_EQ(loader::decode("\xff\xfe\x3d\xd8\x07\xdc"s, "f"), "\U0001f407");
  EXPECT_THAT(refusal([] { loader::decode("\xff\xfe\x3d\xd8 \0"s, "f"); }), HasSubstr("binary"));
}

TEST(Encodings, WritingBackKeepsEveryOtherByte) {
  using namespace std::string_literals;
  const auto with_two = [](const std::string& bytes) {
    return with_value(bytes, "f", {"a"}, number_value(2));
  };
  // Windows-1252 leaves 0x81 and 0x9d undefined.
  EXPECT_EQ(with_two("#\x81\x9d\x80\r\n#\r#\na=1 #\x9d"), "#\x81\x9d\x80\r\n#\r#\na=2 #\x9d");
  const std::string utf16 = "\xff\xfe#\0\x3d\xd8\x07\xdc\r\0\n\0a\0=\0"s;
  EXPECT_EQ(with_two(utf16 + "1\0"s), utf16 + "2\0"s);
}

class Files : public ::testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(folder_); }

  std::string write(const std::string& name, const std::string& text) const {
    const std::filesystem::path path = folder_ / path_from_utf8(name);
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path, std::ios::binary) << text;
    return utf8_of(path);
  }
  std::string errors_at(const std::string& name) const {
    return refusal([&] { load_scenario((folder_ / name).string()); });
  }

 private:
  std::filesystem::path folder_ = std::filesystem::temp_directory_path() /
                                  ("droves-scenario-" + std::to_string(std::random_device()()));
};

TEST_F(Files, AreReadToOneBytePastTheLimit) {
  const std::string digits = write("digits", "0123456789");
  const auto read = [&](uint64_t limit, uint64_t raised) {
    const FileContents file = read_file(digits, limit, [&](std::string_view) { return raised; });
    EXPECT_FALSE(file.error);
    return file.bytes + (file.is_too_large ? "..." : "");
  };
  EXPECT_EQ(read(10, 10), "0123456789");
  EXPECT_EQ(read(UINT64_MAX, 0), "0123456789");
  EXPECT_EQ(read(9, 9), "0123456789...");
  EXPECT_EQ(read(2, 5), "012345...");
  EXPECT_EQ(read(2, 10), "0123456789");
  const std::string many_blocks(200'000, 'a');
  EXPECT_EQ(read_file(write("long", many_blocks), 200'000).bytes, many_blocks);
  EXPECT_EQ(read_file(digits + ".absent", 10).error, std::errc::no_such_file_or_directory);
}

TEST_F(Files, AreLaidOverWhatTheyExtend) {
  write("lib/root.toml", "params = { a = { value = 1, max = 5 }, b = 1, c = 1 }");
  write("lib/base.toml", R"-(extends = "root.toml"
    kinds.k = { rules = [{ do = "die()" }, { do = "breed()" }], brain.pick.top = 2 })-");
  write("more.toml", "params = { b = 2, c = 2 }");
  const std::string path = write("top.toml", R"(extends = ["lib/base.toml", "more.toml"]
    params = { a = 3, c = 3 }
    kinds.k = { rules = [{ do = "x = 1" }], brain.pick.within = 0.1 })");
  const Scenario scenario = load_scenario(path);
  EXPECT_THAT(bare_setup(*scenario.model, 1).params, ElementsAre(3, 2, 3));
  EXPECT_EQ(scenario.model->kinds[0].rules.size(), 1);
  EXPECT_EQ(scenario.model->kinds[0].brain.pick, Brain::Pick::Within);
  EXPECT_THAT(scenario.text, Not(HasSubstr("extends")));
  EXPECT_THAT(refusal([&] { load_scenario(path, {{"a", 6}}); }), HasSubstr("max of 5"));
}

TEST_F(Files, MayHaveAnyLettersInTheirNames) {
  write("地図/öl.csv", "x\n1\n2\n");
  write("地図/база.toml", "kinds.k.start.file = 'öl.csv'");
  const Scenario scenario = load_scenario(write("Été.toml", "extends = '地図/база.toml'"));
  EXPECT_EQ(scenario.model->name, "Été");
  EXPECT_EQ(scenario.model->kinds[0].roster.rows, 2);
}

class InheritedRules : public Files {
 protected:
  void SetUp() override {
    write("base.toml", R"-(kinds.k = { start = 1, vars.v = 0, is = "t", rules = [
      { name = "a", do = "v += 1" },
      { do = ["v *= 2", "x = v"] },
    ] }
    traits = { t = {}, u = {} })-");
  }

  Scenario extending(const std::string& bases, const std::string& text) const {
    return load_scenario(write("top.toml", "name = 'n'\nextends = " + bases + "\n" + text));
  }
  /// The scenario is the same as one whose list is written out, and brings no warning.
  void expect_rules(const Scenario& scenario, const std::string& rules) const {
    EXPECT_EQ(scenario.text, extending("'base.toml'", "kinds.k.rules = [" + rules + "]").text);
    for (const Diagnostic& warning : scenario.warnings)
      EXPECT_THAT(warning.message, Not(HasSubstr("drop")));
  }

  const std::string first_ = "{ name = 'a', do = 'v += 1' },";
  const std::string second_ = "{ do = ['v *= 2', 'x = v'] },";
};

TEST_F(InheritedRules, OneCanBeAddedOrReplacedInItsPlace) {
  const auto with = [&](const std::string& rule) {
    return extending("'base.toml'", "kinds.k.more_rules = [" + rule + "]");
  };
  expect_rules(with("{ do = 'y = v' }"), first_ + second_ + "{ do = 'y = v' }");
  expect_rules(with("{ name = 'a', do = 'v += 5' }"), "{ name = 'a', do = 'v += 5' }," + second_);
  expect_rules(with("{ replaces = 1, do = [] }"), first_ + "{ do = [] }");
  expect_rules(extending("'base.toml'", "kinds.k.rules = [" + second_ + first_ + "]"),
               second_ + first_);
  EXPECT_THAT(refusal([&] { with("{ replaces = 2, do = [] }"); }),
              HasSubstr("top.toml:3:36: 'replaces'"));
  EXPECT_THAT(refusal([&] { with("{ name = 'b', do = [] }, { name = 'b', do = [] }"); }),
              HasSubstr("two rules are named 'b'"));
}

TEST_F(InheritedRules, ThoseOfSeveralFilesAddUpAndEachCountsOnce) {
  write("part.toml", "kinds.k.more_rules = [{ do = 'v += 3' }]");
  write("left.toml",
        "extends = ['base.toml', 'part.toml']\nkinds.k.more_rules = [{ do = 'v += 4' }]");
  write("right.toml",
        "extends = ['base.toml', './part.toml']\nkinds.k.more_rules = [{ do = 'v += 4' }]");
  expect_rules(extending("['left.toml', 'right.toml']", ""),
               first_ + second_ + "{ do = 'v += 3' }, { do = 'v += 4' }, { do = 'v += 4' }");
}

TEST_F(InheritedRules, TheWorldAndTraitsCanHaveMoreToo) {
  const Scenario scenario = extending(
      "'base.toml'",
      "world.more_rules = [{ do = 'end_day()' }]\ntraits.t.more_rules = [{ do = 'v = 0' }]");
  EXPECT_EQ(scenario.model->world.rules.size(), 1);
  EXPECT_EQ(scenario.model->kinds[0].rules.size(), 3);
}

TEST_F(InheritedRules, AListThatDropsSomeNamesThem) {
  write("part.toml", "kinds.k.more_rules = [{ name = 'extra', do = 'v += 3' }]");
  const Scenario scenario =
      extending("['base.toml', 'part.toml']", "kinds.k.rules = [{ do = 'y = v' }]");
  EXPECT_EQ(scenario.model->kinds[0].rules.size(), 1);
  EXPECT_THAT(describe(scenario.warnings.at(0)),
              testing::ContainsRegex("top.toml:3:9: .*drop 'a' .*base.toml:2.*'v .= 2' "
                                     ".*base.toml:3.*'extra' .*part.toml:1.*'more_rules'"));
  EXPECT_THAT(describe(extending("'base.toml'", "kinds.k.is = 'u'").warnings.at(0)),
              HasSubstr("drops 't'"));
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

TEST_F(Files, ANameInAnotherCaseThanInTheBaseIsWarnedOf) {
  write("base.toml", "world.vars.rain = 1\nmetrics = { wet = 'world.rain', n = 1, N = 2 }");
  const Scenario scenario =
      load_scenario(write("top.toml", "extends = 'base.toml'\nmetrics.Wet = 2"));
  ASSERT_EQ(scenario.warnings.size(), 1);
  EXPECT_THAT(describe(scenario.warnings[0]), HasSubstr("top.toml:2:9: 'Wet' and 'wet' ("));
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

/// The files of all built-in scenarios, in the folder.
class BuiltIns : public Files {
 protected:
  struct Copy {
    std::string name;
    std::string text;
    std::string scenario;  ///< The built-in one that it is, or is a part of.
  };

  void SetUp() override {
    for (const auto& [name, text] : built_in_scenarios())
      copies_.push_back({std::string(name) + ".toml", std::string(text), std::string(name)});
    for (const auto& [name, text] : built_in_parts())
      copies_.push_back(
          {std::string(name), std::string(text), std::string(name.substr(0, name.find('/')))});
    for (const Copy& copy : copies_) paths_[copy.name] = write(copy.name, copy.text);
  }

  /// The scenario in full, from which its hashes follow.
  Scenario load_copy(const Copy& copy) const {
    return load_scenario(paths_.at(copy.scenario + ".toml"));
  }

  /// Makes slips in each file: in every `stride`th of the places in turn, and then in all of them.
  /// `slip` gives what is typed in place of a byte, or nothing to leave it.
  template <class Slip>
  void expect_named(const std::string& cause, size_t stride, const Slip& slip) const {
    size_t places = 0;
    for (const Copy& copy : copies_) {
      const std::string code = without_prose(copy.text);
      std::string all = copy.text;
      for (size_t at = code.size(); at-- > 1;) {
        const std::string typed = slip(code, at);
        if (typed.empty()) continue;
        all.replace(at, 1, typed);
        if (places++ % stride == 0)
          expect_said(copy, std::string(copy.text).replace(at, 1, typed), cause, at);
      }
      if (all != copy.text) expect_said(copy, all, cause, 0);
      write(copy.name, copy.text);
    }
    EXPECT_GT(places, 300);
  }

  std::vector<Copy> copies_;

 private:
  /// With spaces in place of comments, and of the strings that are for people.
  static std::string without_prose(std::string text) {
    for (size_t at = 0; at < text.size();) {
      const size_t length = loader::opaque_length(std::string_view(text).substr(at));
      const std::string_view before = std::string_view(text).substr(0, at);
      if (text[at] == '#' ||
          (length > 1 && (before.ends_with("help = ") || before.ends_with("about = "))))
        text.replace(at, length, length, ' ');
      at += length;
    }
    return text;
  }

  void expect_said(const Copy& copy, const std::string& text, const std::string& cause,
                   size_t at) const {
    write(copy.name, text);
    std::string said;
    try {
      const Scenario scenario = load_copy(copy);
      for (const Diagnostic& warning : scenario.warnings) said += describe(warning);
    } catch (const InputError& error) {
      said = error.what();
    }
    const size_t line = text.rfind('\n', at) + 1;
    EXPECT_THAT(said, HasSubstr(cause)) << copy.name << ": " << text.substr(line, at + 20 - line);
  }

  std::map<std::string, std::string> paths_;
};

std::string as_utf16(std::string_view text, bool is_big_endian) {
  std::string bytes;
  for (const char16_t unit :
       std::filesystem::path(std::u8string(text.begin(), text.end())).u16string()) {
    const auto high = static_cast<char>(unit >> 8U);
    const auto low = static_cast<char>(unit & 0xffU);
    bytes += is_big_endian ? std::string{high, low} : std::string{low, high};
  }
  return bytes;
}

TEST_F(BuiltIns, AreTheSameInEveryEncoding) {
  std::map<std::string, std::string> clean;
  for (const BuiltIn& built_in : built_in_scenarios())
    clean[std::string(built_in.name)] = load_scenario(std::string(built_in.name)).text;
  for (size_t form = 0; form < 6; ++form) {
    for (const Copy& copy : copies_) {
      std::string windows;
      for (const char letter : copy.text) windows += letter == '\n' ? "\r\n" : std::string{letter};
      const std::string marked = "\xef\xbb\xbf" + (form % 2 == 0 ? windows : copy.text);
      const std::array forms = {windows,
                                marked,
                                as_utf16(marked, false),
                                as_utf16(marked, true),
                                as_utf16(windows, false),
                                as_utf16(copy.text, true)};
      write(copy.name, forms[form]);
    }
    for (const Copy& copy : std::span(copies_).first(clean.size()))
      EXPECT_EQ(load_copy(copy).text, clean.at(copy.scenario)) << copy.name << ", form " << form;
  }
}

bool is_among(char letter, std::string_view letters) {
  return letters.find(letter) != std::string_view::npos;
}

TEST_F(BuiltIns, WithADecimalCommaSayThatItIsOne) {
  expect_named("decimal", 2, [](const std::string& code, size_t at) {
    return code[at] == '.' && is_among(code[at + 1], "0123456789") ? "," : "";
  });
}

TEST_F(BuiltIns, WithACurlyQuoteSayThatItIsOne) {
  expect_named("curly quote", 29, [](const std::string& code, size_t at) {
    const bool opens = is_among(code[at - 1], " [(");
    if (code[at] == '"') return opens ? "“" : "”";
    return code[at] != '\'' ? "" : opens ? "‘" : "’";
  });
}

// A name of the scenario's own may have any case, so these are keys of the language.
TEST_F(BuiltIns, WithAKeyInAnotherCaseSayThatCaseMatters) {
  static const loader::Words kKeys = {
      "extends", "params",   "world",    "kinds",  "metrics",  "traits", "labels", "terrain",
      "curves",  "expect",   "director", "events", "value",    "min",    "max",    "start",
      "vars",    "genes",    "derived",  "senses", "actions",  "rules",  "links",  "adverts",
      "brain",   "of",       "within",   "where",  "when",     "do",     "on",     "is",
      "for",     "per",      "label",    "look",   "consider", "claim",  "from",   "grid",
      "edges",   "generate", "selector", "gives"};
  expect_named("Case matters", 13, [](const std::string& code, size_t at) {
    const size_t end = code.find_first_not_of("abcdefghijklmnopqrstuvwxyz", at);
    const bool is_key = end != at && end != std::string::npos && is_among(code[at - 1], "\n [.") &&
                        is_among(code[end], " .]") &&
                        loader::contains(kKeys, std::string_view(code).substr(at, end - at)) &&
                        (code.compare(end, 3, " = ") == 0 || code[code.rfind('\n', at) + 1] == '[');
    return is_key ? std::string{static_cast<char>(code[at] - 'a' + 'A')} : "";
  });
}

}  // namespace
}  // namespace droves::test
