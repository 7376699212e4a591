// A look's icons and images.

#include "host/scenario/icons.h"
#include "host/scenario/text/attachments.h"
#include "host/terrain/pictures.h"
#include "tests/scenario/messages.h"

namespace droves::test {
namespace {

constexpr const char* kOneKind = "[kinds.a]\nstart = 1\n";

Look look_in(const std::string& text) { return load(kOneKind + text).model->kinds[0].look; }

std::string blank_png(int columns, int rows) {
  const terrain::Extent extent = {columns, rows};
  return terrain::png_of(terrain::Picture{extent, std::vector<Rgb>(extent.tiles())});
}

TEST(Looks, AnIconIsANameAnAliasOrAnEmoji) {
  if (all_icons().empty()) GTEST_SKIP() << "built without Unicode's list of emoji";
  const Look look =
      look_in(R"(look = { icon = ["wolf", "sheep", "\U0001F41C", ""], frame = "id" })");
  ASSERT_EQ(look.sprites.size(), 4U);
  EXPECT_EQ(look.sprites[0].emoji, "\xf0\x9f\x90\xba");  // U+1F43A
  EXPECT_EQ(look.sprites[1].emoji, "\xf0\x9f\x90\x91");  // U+1F411
  EXPECT_EQ(look.sprites[2].emoji, "\xf0\x9f\x90\x9c");
  EXPECT_EQ(look.sprites[3].emoji, "");
  EXPECT_NE(look.frame, kNoExpr);
}

TEST(Looks, AMisspeltIconGetsASuggestion) {
  if (all_icons().empty()) GTEST_SKIP() << "built without Unicode's list of emoji";
  expect_each(kOneKind,
              {{"look.icon = @'wolff'", "did you mean 'wolf'"},
               {"look.icon = @'evergreen'", "did you mean 'evergreen_tree'"},
               {"look = { frame = 0, icon = ['bed', @'Toilet'] }", "Case matters"}},
              true);
}

TEST(Looks, AColourTintsUnlessToldNotTo) {
  EXPECT_FALSE(look_in("look = { icon = 'ant' }").tints);
  EXPECT_TRUE(look_in("look = { icon = 'ant', color = '#ff0000' }").tints);
  EXPECT_FALSE(look_in("look = { icon = 'ant', color = '#ff0000', tint = false }").tints);
}

TEST(Looks, AnImageTakesThePlaceOfAnIconAndIsKeptInTheText) {
  const std::string png = blank_png(3, 2);
  const Scenario first = load(kOneKind + std::string("look = { icon = 'ant', image = 'no.png' }") +
                              loader::attached("kinds.a.look.image", png));
  const Look look = load(first.text).model->kinds[0].look;
  ASSERT_EQ(look.sprites.size(), 1U);
  ASSERT_NE(look.sprites[0].png, nullptr);
  EXPECT_EQ(*look.sprites[0].png, png);
  EXPECT_EQ(look.facing, Look::Facing::Right);
}

TEST(Looks, MistakesAreRefused) {
  const auto image_of = [](const std::string& bytes) {
    return "look.image = @'a.png'" + loader::attached("kinds.a.look.image", bytes);
  };
  expect_each(kOneKind,
              {{"look.icon = @3", "must be"},
               {"look.icon = @['ant', 'bug']", "needs a 'frame'"},
               {"look = { frame = 0, icon = @[" + repeated("'ant',", 65) + "] }", "at most 64"},
               {"look = { icon = 'ant', facing = @'down' }", "front"},
               {"look.image = @'nowhere.png'", "cannot read 'nowhere.png'"},
               {image_of("GIF89a"), "'a.png' is a GIF"},
               {image_of(blank_png(1025, 1)), "at most 1024"}});
}

TEST(Looks, AllKindsTogetherHaveALimit) {
  std::string text = "traits.t.look = { frame = 0, icon = [" + repeated("'ant',", 64) + "] }\n";
  for (int i = 0; i < 8; ++i) text += "kinds.k" + std::to_string(i) + ".is = 't'\n";
  EXPECT_EQ(errors_in(text), "");
  EXPECT_THAT(errors_in(text + "kinds.z.look.icon = 'ant'"), ::testing::HasSubstr("at most 512"));
}

}  // namespace
}  // namespace droves::test
