// Links that can hold any kind with a trait.
#include "tests/language/fixture.h"

namespace droves::language {
namespace {

DROVES_LANGUAGE_SUITE(TraitLinks);

/// The archer, the knight and the judges stand at x = 10, 20 and 30. `more` continues the judges'
/// table.
std::string court(const std::string& more, const std::string& fighters = "") {
  return R"toml(
    params.judges = 1
    [kinds.archer]
    is = "fighter"
    place = [10, 5]
    vars.hp = 3
    [kinds.knight]
    is = "fighter"
    place = [20, 5]
    vars = { armour = 1, hp = 8 }
    [traits.fighter]
    start = 1
    links = { rival = { of = "fighter" }, haters = { from = "judge.grudge" } }
    senses.foe = { of = "fighter", within = "inf" }
    derived = { hated = "haters.count", rival_hp = "rival.hp" }
    rules = [{ when = "tick == 0", do = "rival = foe" }, )toml" +
         fighters + R"toml(]
    [kinds.judge]
    start = "judges"
    place = [30, 5]
    links = { grudge = { of = "fighter" }, ward = { of = "fighter", limit = "floor(hp / 3)" } }
    derived = { seen = "grudge.hp", has = "grudge", gap = "grudge.distance", kept = "ward.hp" }
    senses.near = { of = "fighter", within = "inf", where = "other.hp == if(id < 5, 8, 3)" }
    )toml" +
         more;
}

const std::string kGrudge = R"({ when = "tick == 0", do = "grudge = near" })";

TEST_P(TraitLinks, HoldOneAgentOfAnyKind) {
  auto run = start(court("rules = [" + kGrudge + R"(,
    { when = "tick == 1 or tick == 2", do = "grudge = grudge.rival" },
    { when = "tick == 3", do = "grudge = none" }])"));
  EXPECT_THAT(run.history("judge", "seen", 2), ElementsAre(8, 3));
  EXPECT_EQ(run.first("judge", "gap"), 20);
  EXPECT_EQ(run.first("archer", "hated"), 1);
  EXPECT_EQ(run.first("knight", "hated"), 0);
  EXPECT_THAT(run.save_and_resume().history("judge", "seen", 2), ElementsAre(8, 0));
  EXPECT_EQ(run.first("judge", "has"), 0);
}

TEST_P(TraitLinks, CanBeWrittenThroughAndSetByOthers) {
  auto run = start(court("rules = [" + kGrudge + R"(,
    { when = "tick == 1", do = ["grudge.hp -= 1", "grudge.rival.hp += 2", "grudge.rival = grudge"] }])"));
  EXPECT_EQ(run.tick(2).first("knight", "hp"), 7);
  EXPECT_EQ(run.first("archer", "hp"), 5);
  EXPECT_EQ(run.first("knight", "rival_hp"), 7);
}

TEST_P(TraitLinks, AClaimThroughTwoOfThemIsGrantedOnce) {
  auto run = start(court("rules = [" + kGrudge + R"(,
    { when = "tick == 1", claim = "grudge.rival.hp += 2" },
    { when = "tick == 2", claim = ["grudge.rival.hp -= 1", "grudge.rival.rival.hp -= 3"] }])"));
  EXPECT_EQ(run.tick(2).first("archer", "hp"), 3 + 2);
  EXPECT_EQ(run.tick(1).first("archer", "hp"), 3 + 2 - 1);
  EXPECT_EQ(run.first("knight", "hp"), 8 - 3);
}

TEST_P(TraitLinks, AgentsOfTwoKindsWithOneIdAreNotTheSame) {
  auto run = start(court("vars.same = 0\nrules = [" + kGrudge + R"toml(,
    { do = "same = 10 * (grudge == near) + (grudge == grudge.rival)" }])toml"));
  EXPECT_EQ(run.tick(2).first("judge", "same"), 10);
}

TEST_P(TraitLinks, CanBeATargetAndAreClearedAtDeath) {
  auto run = start(court("rules = [" + kGrudge + R"toml(]
    actions.hunt = { target = "grudge.rival", speed = 10, do = "kill(target)" })toml"));
  EXPECT_THAT(run.history("judge", "x", 3), ElementsAre(30, 20, 10.25F));
  EXPECT_EQ(run.count("archer"), 0);
  EXPECT_EQ(run.count("knight"), 1);
  EXPECT_EQ(run.first("knight", "rival_hp"), 0);
}

TEST_P(TraitLinks, ALimitIsReadOnEachKind) {
  auto run = start(court("rules = [{ claim = 'ward = near' }]"), {{"judges", 10}});
  const Values kept = run.tick(2).all("judge", "kept");
  EXPECT_EQ(how_many(kept, 8.0F), 2);
  EXPECT_EQ(how_many(kept, 3.0F), 1);
}

TEST_P(TraitLinks, AClaimMovesOneFromKindToKind) {
  auto run =
      start(court("rules = [{ claim = 'ward = near', when = 'tick == 0' },"
                  "{ claim = 'ward = ward.rival', when = 'tick > 0' }]"));
  EXPECT_THAT(run.history("judge", "kept", 3), ElementsAre(8, 3, 8));
}

TEST_P(TraitLinks, CanBeGivenToANewborn) {
  auto run = start(court("", R"-({ when = "tick == 0", do = "spawn(judge, grudge = self)" })-"),
                   {{"judges", 0}});
  EXPECT_THAT(run.tick().all("judge", "seen"), ElementsAre(3, 8));
}

}  // namespace
}  // namespace droves::language
