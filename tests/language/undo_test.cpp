// An action's `undo`, and reading its cooldown.
#include "tests/language/fixture.h"

namespace droves::language {
namespace {

DROVES_LANGUAGE_SUITE(Undo);
DROVES_LANGUAGE_SUITE(Cooldowns);

/// A smith borrows the tool of the nearest shed for ten ticks. `keys` are more of that action's.
std::string smithy(const std::string& keys, const std::string& more = "") {
  return R"toml(
    params.smiths = 1
    world.vars.undone = 0
    [kinds.shed]
    start = 2
    place = ["5 + 20 * index", 5]
    vars.tools = { start = "smiths", min = 0 }
    [kinds.smith]
    start = "smiths"
    place = [5, 5]
    speed = 0
    vars.made = 0
    senses.store = { of = "shed", within = 30 }
    actions.hide = { when = "made < 0", bucket = 1 }
    [kinds.smith.actions.forge]
    target = "store"
    when = "tick == 0"
    lasts = 10
    claim = "target.tools -= 1"
    undo = ["target.tools += 1", "world.undone += 1"]
    )toml" +
         keys + "\n" + more;
}

std::string at_tick_3(const std::string& kind, const std::string& statement) {
  return "[[kinds." + kind + ".rules]]\nwhen = 'tick == 3'\ndo = '" + statement + "'";
}

TEST_P(Undo, DoesNotRunAfterAFinish) {
  auto run =
      start(smithy("do = 'made += 1'", "[[kinds.smith.rules]]\nwhen = 'made'\ndo = 'die()'"));
  EXPECT_THAT(run.history("shed", "tools", 12), Each(0));
  EXPECT_EQ(run.count("smith"), 0);
  EXPECT_EQ(run.world_var("undone"), 0);
}

TEST_P(Undo, RunsOnceOnTheTickThatTheActionEndsForAnyReason) {
  for (const std::string& text : {
           smithy("", at_tick_3("smith", "made = -1")),
           smithy("keep = 'tick < 4'"),
           smithy("patience = 1", at_tick_3("smith", "x = 9")),
           smithy("",
                  "[kinds.smith.actions.nap]\nweight = 0\n"
                  "[events.e]\nat = 'tick == 4'\nfor = 'smith'\norder = 'nap'"),
           smithy("", "[[kinds.smith.rules]]\nwhen = 'tick == 4'\ndo = 'die()'"),
       }) {
    auto run = start(text);
    EXPECT_THAT(run.history("shed", "tools", 7), ElementsAre(0, 0, 0, 0, 1, 1, 1)) << text;
    EXPECT_EQ(run.world_var("undone"), 1);
  }
}

TEST_P(Undo, RunsWhenTheTargetIsGoneAndWritesToNobodyElse) {
  auto run =
      start(smithy("", "[[kinds.shed.rules]]\nwhen = 'tick == 3 and id == 0'\ndo = 'die()'"));
  EXPECT_THAT(run.tick(6).all("shed", "tools"), ElementsAre(1));
  EXPECT_EQ(run.world_var("undone"), 1);
}

TEST_P(Undo, ReturnsToTheAgentThatItBeganOnAfterASnapshotToo) {
  auto run = start(smithy("move = 'stay'\nkeep = 'tick < 8'", at_tick_3("smith", "x = 25")));
  EXPECT_THAT(run.tick(6).all("shed", "tools"), ElementsAre(0, 1));
  EXPECT_THAT(run.save_and_resume().tick(3).all("shed", "tools"), ElementsAre(1, 1));
}

TEST_P(Undo, DoesNotRunForAnActionThatNeverBegan) {
  auto on_its_way =
      start(smithy("reach = -1", "[[kinds.smith.rules]]\non = 'birth'\ndo = 'x = 9'"));
  EXPECT_EQ(on_its_way.tick(5).world_var("undone"), 0);
  auto refused = start(smithy("", "[[kinds.shed.rules]]\non = 'birth'\ndo = 'tools = 0'"));
  EXPECT_EQ(refused.tick(5).world_var("undone"), 0);
}

TEST_P(Undo, RunsForThoseWhoLoseTheKill) {
  auto run = start(smithy("do = 'kill(target)'"), {{"smiths", 3}});
  EXPECT_EQ(run.tick(9).world_var("undone"), 0);
  EXPECT_EQ(run.tick().world_var("undone"), 2);
  EXPECT_EQ(run.count("shed"), 1);
}

TEST_P(Undo, ComesBeforeTheNextActionsClaim) {
  auto run = start(smithy("", R"toml(
    [kinds.smith.actions.sharpen]
    target = "store"
    when = "tick == 4"
    bucket = 1
    claim = "target.tools -= 1"
    begin = "made = 7"
  )toml"));
  EXPECT_EQ(run.tick(5).first("smith", "made"), 7);
  EXPECT_EQ(run.first("shed", "tools"), 0);
}

TEST_P(Undo, ComesBeforeDeathRules) {
  auto run = start(R"toml(
    world.vars.left = 0
    [kinds.miner]
    start = 1
    vars.picks = { start = 1, min = 0 }
    actions.dig = { lasts = 9, claim = "picks -= 1", undo = "picks += 1" }
    rules = [{ when = "tick == 2", do = "die()" }, { on = "death", do = "world.left += picks" }]
  )toml");
  EXPECT_EQ(run.tick(2).first("miner", "picks"), 0);
  EXPECT_EQ(run.tick().world_var("left"), 1);
}

TEST_P(Undo, HasNothingToGiveBackIfTheClaimGoesWithTheKill) {
  auto run = start(R"toml(
    world.vars.flour = { start = 5, min = 0 }
    kinds.order.start = 1
    [kinds.baker]
    start = 5
    senses.next = { of = "order", within = "inf" }
    actions.bake = { target = "next", move = "stay", claim = "world.flour -= 1", do = "kill(target)", undo = "world.flour += 2" }
  )toml");
  EXPECT_EQ(run.tick(2).world_var("flour"), 4);
}

TEST_P(Cooldowns, CountDownToTheTickOfTheNextChoice) {
  auto run = start(R"toml(
    [kinds.gun]
    start = 1
    vars.shots = 0
    derived = { shoot = "cooldown(shoot)", never = "cooldown(rest)" }
    actions = { shoot = { cooldown = 3, do = "shots += 1" }, rest.weight = 0.1 }
  )toml");
  EXPECT_EQ(run.first("gun", "shoot"), 0);
  EXPECT_THAT(run.history("gun", "shoot", 6), ElementsAre(3, 2, 1, 0, 3, 2));
  EXPECT_EQ(run.first("gun", "shots"), 2);
  EXPECT_EQ(run.first("gun", "never"), 0);
}

TEST_P(Cooldowns, OfOthersCanBeSensed) {
  auto run = start(R"toml(
    kinds.gun = { start = 2, actions.shoot = { when = "id == 1", cooldown = 3 } }
    [kinds.scout]
    start = 1
    vars.seen = 0
    senses.reloading = { of = "gun", within = "inf", where = "other.cooldown(shoot) > 0" }
    rules = [{ do = "seen = 10 * reloading.id + reloading.cooldown(shoot)" }]
  )toml");
  EXPECT_THAT(run.history("scout", "seen", 5), ElementsAre(0, 13, 12, 11, 0));
}

TEST_P(Cooldowns, ACurveOfThatNameHidesThem) {
  auto run = start(R"toml(
    curves.cooldown = "1 - x"
    kinds.gun = { start = 1, derived = { a = "cooldown(b)", b = "0.25" } }
  )toml");
  EXPECT_EQ(run.first("gun", "a"), 0.75F);
}

TEST_P(Undo, ARefundCanReadTheTargetWhoseDeathEndsTheAction) {
  auto run = start(R"toml(
    world.vars.bank = { start = 10, min = 0 }
    [kinds.plot]
    start = 1
    place = [5, 5]
    vars.cost = 4
    rules = [{ when = "tick == 2", do = "die()" }]
    [kinds.builder]
    start = 2
    place = [5, 5]
    senses.site = { of = "plot", within = 3 }
    [kinds.builder.actions.build]
    target = "site"
    lasts = 10
    claim = "world.bank -= target.cost"
    undo = "world.bank += target.cost"
  )toml");
  EXPECT_EQ(run.tick(2).world_var("bank"), 2);
  EXPECT_EQ(run.tick().world_var("bank"), 10);
  EXPECT_EQ(run.tick(3).world_var("bank"), 10);
}

}  // namespace
}  // namespace droves::language
