// Updates: a running or saved world goes on under another version of its scenario.
#include "tests/capi/support.h"

namespace droves::test {
namespace {

constexpr const char* kFirstVersion = R"toml(
labels.sides = ["red", "blue", "green"]
params = { gain = 1, spare = 0 }
world.vars.gold = 5
world.vars.leader = { label = "sides", start = "'blue'" }
kinds.hut = { start = 2, place = ["10 * index", 0] }
[kinds.man]
start = 3
place = ["index", 0]
genes.size = "2 + index"
vars.hp = "10 * (index + 1)"
vars.side = { label = "sides", start = "index" }
vars.debt = { per = "sides", start = { red = 1, blue = 2, green = 3 } }
links.home = { of = "hut" }
actions.nap = { lasts = 10, do = "hp += gain" }
)toml";

/// All is renamed, in ways that change its order too.
constexpr const char* kRenamed = R"toml(
labels.sides = [{ name = "navy", was = "blue" }, "green", "red"]
params = { boost = { value = 1, was = "gain" } }
world.vars = { wealth = { was = "gold" }, leader = { label = "sides" } }
kinds.tent = { was = "hut" }
[kinds.folk]
was = ["person", "man"]
genes.bulk = { was = "size" }
vars = { life = { was = "hp" }, hp = 7, side = { label = "sides" }, owed = { per = "sides", was = "debt" } }
links.camp = { of = "tent", was = "home" }
actions.doze = { was = "nap", lasts = 10, do = "life += boost" }
)toml";

std::vector<float> column_of(Sim& sim, const char* kind, const char* name) {
  std::vector<float> values;
  sim.read(kind, DROVES_BY_ID, Into(name, values));
  return values;
}

class Updates : public testing::Test {
 protected:
  Updates() {
    sim.load_text(kFirstVersion, 1, {{"gain", 4}, {"spare", 1}});
    sim.set("man", 2, "home", 1);
    sim.step(6);
  }

  std::string update_with(const std::string& more) { return sim.update_text(kFirstVersion + more); }

  Sim sim;
};

TEST_F(Updates, KeepAllThatIsRenamed) {
  EXPECT_EQ(sim.update_text(kRenamed),
            "the param 'spare', which was set, is gone\n"
            "'hp' of 'folk' is new, and has its start value\n");
  EXPECT_EQ(sim.param("boost"), 4);
  EXPECT_EQ(sim.var("wealth"), 5);
  EXPECT_EQ(sim.var("leader"), 0);
  EXPECT_THAT(column_of(sim, "folk", "bulk"), ElementsAre(2, 3, 4));
  EXPECT_THAT(column_of(sim, "folk", "side"), ElementsAre(2, 0, 1));
  EXPECT_THAT(column_of(sim, "folk", "hp"), ElementsAre(7, 7, 7));
  EXPECT_EQ(sim.get("folk", 0, "owed[navy]"), 2);
  EXPECT_EQ(sim.get("folk", 0, "owed[red]"), 1);
  EXPECT_EQ(sim.get("folk", 2, "camp"), 1);
  sim.step(4);  // The rest of the nap.
  EXPECT_THAT(column_of(sim, "folk", "life"), ElementsAre(14, 24, 34));
}

TEST_F(Updates, RenameOnlyOnce) {
  sim.update_text(kRenamed);
  const uint64_t hash = sim.hash();
  EXPECT_EQ(sim.update_text(std::string("name = 'again'\n") + kRenamed), "");
  EXPECT_EQ(sim.hash(), hash);
}

TEST_F(Updates, GiveANewVarItsUpdatedValueOnceAndOnlyInTheLiving) {
  const std::string more = R"toml(
vars.a_rank = { updated = "2 * morale" }
vars.morale = { start = 5, max = 12, updated = "hp / 2" }
[world.vars.tax]
updated = "gold + 1"
)toml";
  const std::string text = kFirstVersion + more;
  EXPECT_THAT(sim.update_text(text), HasSubstr("'morale' of 'man' is new, and has its updated"));
  sim.spawn("man");
  EXPECT_THAT(column_of(sim, "man", "morale"), ElementsAre(5, 10, 12, 5));
  EXPECT_THAT(column_of(sim, "man", "a_rank"), ElementsAre(10, 20, 24, 0));
  EXPECT_EQ(sim.var("tax"), 6);
  sim.set("man", 0, "morale", 1);
  sim.update_text("name = 'again'\n" + text);
  EXPECT_EQ(sim.get("man", 0, "morale"), 1);
}

TEST_F(Updates, ListWhatIsDropped) {
  EXPECT_EQ(sim.update_text(R"toml(
labels.sides = ["green", "red"]
params = { gain = 1, spare = 0 }
kinds.man.vars.side = { label = "sides", start = "'red'" }
)toml"),
            "'gold' of the world is gone\n'leader' of the world is gone\n"
            "the kind 'hut' is gone, with its agents\n"
            "the actions of 'man' have changed, so each decides anew\n"
            "the link 'home' of 'man' is gone\n"
            "'side' of 'man' has its start value where it was 'blue', which is gone\n"
            "'debt[blue]' of 'man' is gone\n'debt[green]' of 'man' is gone\n"
            "'debt[red]' of 'man' is gone\n'hp' of 'man' is gone\n'size' of 'man' is gone\n");
  EXPECT_THAT(column_of(sim, "man", "side"), ElementsAre(1, 1, 0));
}

TEST_F(Updates, CountANewFromLinkBeforeARuleReadsIt) {
  sim.update_text(R"toml(
kinds.man.links.home = { of = "hut" }
kinds.hut.links.folk = { from = "man.home" }
kinds.hut.rules = [{ when = "folk.count == 0", do = "die()" }]
)toml");
  sim.step();
  EXPECT_FALSE(sim.is_alive("hut", 0));
  EXPECT_TRUE(sim.is_alive("hut", 1));
}

TEST_F(Updates, ThatFailOrChangeNothingLeaveTheWorldAndItsEvents) {
  sim.watch("man", DROVES_DIED);
  sim.kill("man", {0});
  const std::string before = sim.save();
  EXPECT_EQ(update_with(""), "");
  EXPECT_THAT(failure_of([&] { update_with("speed = 'nope'"); }), HasSubstr("<text>:16:"));
  EXPECT_THAT(failure_of([&] { sim.update_text("params.gain = { value = 1, max = 2 }"); }),
              HasSubstr("gain"));
  EXPECT_THAT(failure_of([&] { sim.update_text("kinds = { a.was = 'man', b.was = 'man' }"); }),
              HasSubstr("'a' and 'b' cannot both have been 'man'"));
  EXPECT_EQ(sim.save(), before);
  EXPECT_EQ(sim.take_events().size(), 1);
}

TEST_F(Updates, KeepWatchesFramesAndRecordedInputs) {
  sim.set_option(DROVES_OPTION_RECORD_INPUTS, 1);
  sim.watch("man", DROVES_ACTION_ENDED);
  sim.keep_frame("man", {"hp"});
  sim.reseed(3);
  sim.update_text(kRenamed);
  sim.step(4);
  EXPECT_EQ(sim.take_events().size(), 3);
  std::vector<float> life;
  sim.read_frame("folk", 1, Into("life", life));
  EXPECT_THAT(life, ElementsAre(14, 24, 34));
  EXPECT_THAT(sim.take_inputs(), testing::Not(IsEmpty()));
}

TEST(Updating, KeepsTheFramesOfRenamedLinksAndOfAVarCalledAction) {
  Sim sim;
  sim.load_text("kinds.a = { start = 1, vars.action = 5, links.pal.of = 'a' }");
  sim.set("a", 0, "pal", 0);
  sim.keep_frame("a", {"pal", "values.action"});
  sim.update_text("kinds.a = { vars.action = 0, links.friend = { of = 'a', was = 'pal' } }");
  sim.restore(sim.save());
  std::vector<uint64_t> friends;
  std::vector<float> actions;
  sim.read_frame("a", 1, Into("friend", friends), Into("values.action", actions));
  EXPECT_THAT(friends, ElementsAre(0));
  EXPECT_THAT(actions, ElementsAre(5));
}

TEST(Updating, MovesEachElementByItsOwnLabelsAndOnlyOnce) {
  const std::string first = R"(labels.l = ["a", "b"]
      kinds.k = { start = 1, vars.r = { per = ["l", "l"], start = [[1, 2], [3, 4]] } })";
  const std::string renamed = R"(
      kinds.k.vars.s = { per = ["l", "l"], was = "r" })";
  const std::array<std::pair<const char*, std::array<double, 4>>, 2> cases = {
      {{R"(labels.l = [{ name = "a", was = "b" }, { name = "b", was = "a" }])", {4, 3, 2, 1}},
       {R"(labels.l = [{ name = "c", was = "b" }, "b", "a"])", {1, 0, 0, 0}}}};
  for (const auto& [labels, expected] : cases) {
    Sim sim;
    sim.load_text(first);
    for (const char* comment : {"", "# The next update."}) {
      sim.update_text(labels + renamed + comment);
      EXPECT_EQ((std::array{sim.get("k", 0, "s[a][a]"), sim.get("k", 0, "s[a][b]"),
                            sim.get("k", 0, "s[b][a]"), sim.get("k", 0, "s[b][b]")}),
                expected);
    }
    if (expected[1] == 0) {
      EXPECT_EQ(sim.get("k", 0, "s[c][c]"), 4);
    }
  }
}

TEST(Updating, AnnouncesAnActionThatHasBecomeExternal) {
  Sim sim;
  sim.load_text("kinds.a = { start = 1, actions.wave.lasts = 10 }");
  sim.watch("a", DROVES_EMITTED);
  sim.step(2);
  sim.update_text("kinds.a.actions.wave.external = true");
  sim.step();
  EXPECT_EQ(sim.take_events().size(), 1);
}

TEST(Updating, ARenamedEventDoesNotFireAgain) {
  Sim sim;
  sim.load_text("world.vars.n = 0\nevents.flood = { at = 'true', do = 'world.n += 1' }");
  sim.step();
  EXPECT_EQ(sim.update_text("world.vars.n = 0\n"
                            "events.deluge = { was = 'flood', at = 'true', do = 'world.n += 1' }"),
            "");
  sim.step();
  EXPECT_EQ(sim.var("n"), 1);
}

TEST(Updating, SaysWhenItRounds) {
  Sim sim;
  sim.load_text("kinds.a = { start = 1, vars = { gold = 20000001, gems = 20000002 } }");
  EXPECT_EQ(sim.update_text("kinds.a = { vars = { gold = 1, gems = 1 }, rules = [{ do = "
                            "['gold = 2', 'gems = 2'] }] }"),
            "'gold' of 'a' now keeps about 7 digits, and has been rounded\n");
}

TEST(Updating, ANewVarReadsTheLabelThatReplacesOneThatIsGone) {
  Sim sim;
  sim.load_text("labels.l = ['a', 'b', 'c']\nkinds.k = { start = 1, vars.job.label = 'l' }");
  sim.update_text(R"(labels.l = ["b", "c"]
      kinds.k.vars = { job = { label = "l", start = "'c'" }, past = { label = "l", updated = "job" } })");
  EXPECT_EQ(sim.get("k", 0, "past"), 1);
}

TEST_F(Updates, LeaveASaveThatResumesAndDoesNotGrow) {
  sim.reseed(3);
  sim.update_text(kRenamed, {{"boost", 2}});
  const size_t size = sim.save().size();
  for (int i = 0; i < 20; ++i) sim.update_text("name = '" + std::to_string(i) + "'" + kRenamed);
  EXPECT_LE(sim.save().size(), size + 40);
  Sim other;
  other.restore(sim.save());
  EXPECT_EQ(other.world().seed, 3);
  EXPECT_EQ(other.param("boost"), 2);
  for (Sim* each : {&sim, &other}) each->step(9);
  EXPECT_EQ(other.hash(), sim.hash());
}

// The release that wrote version 1 saved this `pasture`.
TEST(AnOldSave, KeepsItsClockIdsAgesAndLinksUnderAPatchedScenario) {
  Sim sim;
  sim.restore(contents_of(data_file("gap1.snap")));
  const auto rows = [&] {
    std::tuple<Sim::Ids, std::vector<uint32_t>, Sim::Ids> all;
    auto& [ids, ages, homes] = all;
    sim.read("cow", DROVES_BY_ID, Into("id", ids), Into("age", ages), Into("home", homes));
    return all;
  };
  const auto before = rows();
  const std::vector<float> milk = column_of(sim, "cow", "milk");
  EXPECT_THAT(before, testing::FieldsAre(ElementsAre(0, 1, 4), ElementsAre(5, 5, 1),
                                         ElementsAre(0, DROVES_NOBODY, 0)));
  EXPECT_EQ(sim.update(data_file("pasture_patched.toml").c_str()),
            "'pride' of 'cow' is new, and has its updated value\n");
  EXPECT_EQ(rows(), before);
  EXPECT_EQ(sim.world().tick, 5);
  EXPECT_EQ(column_of(sim, "cow", "cream"), milk);
  sim.step();
  EXPECT_EQ(sim.get("cow", 0, "pride"), milk[0] / 2 + 1);
}

}  // namespace
}  // namespace droves::test
