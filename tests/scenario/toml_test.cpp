// The TOML that scenarios are written in: version 1.1, with any characters in its strings.
#include "host/scenario/text/encoding.h"
#include "tests/scenario/messages.h"

namespace droves::test {
namespace {

std::string about_of(const std::string& string) { return load("about = " + string).model->about; }

TEST(Toml, AnInlineTableMayHaveLinesCommentsAndATrailingComma) {
  const std::string spread = R"(kinds.ant = { # The "workers", {
    vars = {
      load = { start = 2, },

      pace = 1 # Größe
      ,
    },
    rules = [{
      do = "load += pace",
    },],
  })";
  EXPECT_EQ(load(spread).text, load("[kinds.ant]\nvars = { load = 2, pace = 1 }\n"
                                    "rules = [{ do = 'load += pace' }]")
                                   .text);
}

TEST(Toml, HasTheEscapesOfVersionOnePointOne) {
  EXPECT_EQ(about_of(R"("\x41\xe9\e")"), "Aé\033");
  EXPECT_EQ(load(load(R"(about = "\e\x00")").text).model->about, std::string("\033\0", 2));
}

TEST(Toml, EveryKindOfStringKeepsAnyCharacter) {
  std::string all = "é";
  for (uint32_t code = 0x80; code < 0x110000; code += code < 0x3100 ? 1 : 251) {
    if (code < 0xd800 || code > 0xdfff) all += loader::to_utf8(code);
  }
  for (const std::string quote : {"\"", "'", R"(""")", "'''"})
    EXPECT_EQ(about_of(quote + all + quote), all) << quote;
  EXPECT_EQ(about_of("\"\"\"a\\\n  é\\\n\n ア\"\"\""), "aéア");
  EXPECT_EQ(about_of(R"('é "\n" \')"), R"(é "\n" \)");
  EXPECT_EQ(about_of("'''\n'é'' \"\"\"\\\n'''''"), "'é'' \"\"\"\\\n''");
  EXPECT_EQ(about_of(R"("\\é")"), R"(\é)");
}

TEST(Toml, QuotedKeysAreToldApartByTheirCharacters) {
  const std::string head = "labels.l = ['é', 'è']\nworld.vars.v = { per = 'l', start = ";
  EXPECT_EQ(errors_in(head + R"({ "é" = 1, 'è' = 2 } })"), "");
  EXPECT_THAT(errors_in(head + R"({ "é" = 1, "\xe9" = 2 } })"), testing::HasSubstr("redefine"));
}

TEST(Toml, MessagesHaveTheLineAndColumnAsWritten) {
  expect_each("", {{"params = {\n  a = 1, # é\n  b = '2 * @nope',\n}", "unknown name"},
                   {R"(params.a = "1\x20+\x20@nope")", "unknown name"},
                   {R"(params.a = { help = 'é"\', @vlue = 1, value = 1 })", "unknown key"},
                   {"params.a = { help = \"\"\"\\\n é\"\"\", value = '@b' }", "unknown name"},
                   {"params = {\n  a = 1\n  @b = 2\n}", "expected comma"},
                   {"params = { a = 1,\n@, }", "saw comma"},
                   {"name = @07:32", "no dates or times"},
                   {"name = 'é' @é", "saw 'é'"},
                   {R"(name = "C:\@Übung")", R"('\Ü')"},
                   {"name = \"\"\"\\@é\"\"\"", "not valid TOML"},
                   {"name = 'é'@'", "not valid TOML"},
                   {"name = 1\"é\"", "not valid TOML"},
                   {"name = 'é", "not valid TOML"},
                   {"@é = 1", "not valid TOML"}});
}

}  // namespace
}  // namespace droves::test
