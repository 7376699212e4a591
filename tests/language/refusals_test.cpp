// What an agent does once it has been refused a seat or a claim.
#include "tests/language/fixture.h"

namespace droves::language {
namespace {

DROVES_LANGUAGE_SUITE(Refusals);

/// One comes on each of the first 20 ticks, and each takes 4 at the one desk.
std::string clinic(const std::string& seat) {
  return R"toml(
    world = { vars.served = 0, rules = [{ when = "tick < 20", do = "spawn(patient)" }] }
    kinds.desk = { start = 1, place = [10, 10] }
    [kinds.patient]
    place = [10, 10]
    vars.turn = -1
    senses.it = { of = "desk", within = "inf" }
    actions.read = { weight = 0.1, lasts = 7 }
    [kinds.patient.actions.visit]
    target = "it"
    when = "turn < 0"
    lasts = 4
    do = ["turn = world.served", "world.served += 1"]
    seat = )toml" +
         seat;
}

TEST_P(Refusals, ASeatGoesToWhoeverHasWaitedLongest) {
  Values in_order(20);
  std::iota(in_order.begin(), in_order.end(), 0);
  for (const char* seat : {"'arrival'", "'decision'"}) {
    auto run = start(clinic(seat));
    EXPECT_EQ(run.tick(30).save_and_resume().tick(60).all("patient", "turn"), in_order) << seat;
  }
}

TEST_P(Refusals, TheTurnIsKeptByOneWhoIsBusyOrSeesOnlyFreeSeats) {
  const std::string patients = R"toml(
    world = { vars.served = 0, rules = [{ when = "tick < 20", do = "spawn(patient)" }] }
    kinds.desk = { start = 1, place = [10, 10] }
    kinds.patient = { place = [10, 10], vars.turn = -1 }
  )toml";
  const std::string visit =
      "when = 'turn < 0', lasts = 4, do = ['turn = world.served', 'world.served += 1'] }\n";
  const auto with = [&](const std::string& kind, const std::string& keys) {
    std::string text = patients;
    return text.insert(text.find(" }\n", text.find("kinds." + kind)), ", " + keys);
  };
  Values in_order(20);
  std::iota(in_order.begin(), in_order.end(), 0);
  for (const std::string& text :
       {with("patient",
             "brain.rethink = 7, actions.read = { weight = 0.1, lasts = inf, when = 'age > 0' }, "
             "senses.it = { of = 'desk', within = inf }, "
             "actions.visit = { target = 'it', seat = 'decision', " +
                 visit),
        with("patient",
             "senses.it = { of = 'desk', within = inf, where = 'other.free > 0' }, "
             "actions.visit = { target = 'it', seat = 'arrival', " +
                 visit),
        with("desk",
             "adverts.visit = { for = 'patient', within = 9, seat = 'decision', " + visit)}) {
    EXPECT_EQ(start(text).tick(120).all("patient", "turn"), in_order) << text;
  }
}

TEST_P(Refusals, AnEmptyStallDoesNotHideAnothersAdvert) {
  auto run = start(R"toml(
    [kinds.stall]
    start = 2
    place = ["10 + 10 * index", 10]
    vars.loaves = { start = "5 * index", min = 0 }
    adverts.buy = { for = "man", within = 50, claim = "target.loaves -= 1", do = "meals += 1" }
    [kinds.man]
    start = 1
    place = [8, 10]
    vars.meals = 0
  )toml");
  EXPECT_EQ(run.tick(40).first("man", "meals"), 5);
}

TEST_P(Refusals, ASequenceWaitsForItsClaimUnlessItsOwnStepsMightHelp) {
  const std::string man = R"toml(
    kinds.shelf = { start = 1, vars.bread = { min = 0 } }
    [kinds.man]
    start = 1
    vars = { meals = 0, bakes = 0 }
    senses.it = { of = "shelf", within = inf }
    brain = { type = "tree", root = "day" }
    nodes = { day.selector = ["meal", "bake"], meal.sequence = ["prepare", "eat"] }
    actions.eat = { target = "it", move = "stay", claim = "target.bread -= 2", do = "meals += 1" }
    actions.bake = { target = "it", move = "stay", lasts = 3, do = ["target.bread += 1", "bakes += 1"] }
  )toml";
  // He prepares, is refused, bakes twice in 6 ticks, prepares and eats.
  auto idle = start(man + "actions.prepare = {}");
  idle.tick(10);
  EXPECT_EQ(idle.first("man", "bakes"), 2);
  EXPECT_EQ(idle.first("man", "meals"), 1);
  // He prepares, is refused, prepares again and eats.
  auto useful =
      start(man + "actions.prepare = { target = 'it', move = 'stay', do = 'target.bread += 1' }");
  useful.tick(4);
  EXPECT_EQ(useful.first("man", "bakes"), 0);
  EXPECT_EQ(useful.first("man", "meals"), 1);
}

TEST_P(Refusals, OneWhoLeavesTheQueueGoesToItsBack) {
  auto run = start(R"toml(
    world.vars.served = 0
    kinds.desk = { start = 1, place = [10, 10] }
    [kinds.patient]
    start = 3
    place = [10, 10]
    vars.turn = -1
    senses.it = { of = "desk", within = "inf" }
    [kinds.patient.actions.visit]
    target = "it"
    when = "turn < 0 and tick >= id and not (id == 1 and tick == 5)"
    seat = "arrival"
    lasts = 10
    do = ["turn = world.served", "world.served += 1"]
  )toml");
  EXPECT_THAT(run.tick(30).all("patient", "turn"), ElementsAre(0, 2, 1));
}

TEST_P(Refusals, OneRefusedASeatAtItsDecisionFinishesSomethingElse) {
  auto run = start(R"toml(
    kinds.desk = { start = 1, seats = 0 }
    [kinds.man]
    start = 1
    vars.books = 0
    senses.it = { of = "desk", within = "inf" }
    actions.visit = { target = "it", seat = "decision" }
    actions.read = { weight = 0.1, lasts = 5, do = "books += 1" }
  )toml");
  EXPECT_EQ(run.tick(20).first("man", "books"), 4);
}

TEST_P(Refusals, AnotherActionIsTakenUntilTheClaimCouldFit) {
  for (const char* brain : {"",
                            "brain = { type = 'tree', root = 'day' }\n"
                            "nodes.day.selector = ['eat', 'bake']"}) {
    auto run = start(R"toml(
      world.vars.bread = { start = 0, min = 0 }
      [kinds.man]
      start = 1
      actions.eat = { claim = "world.bread -= 2", bucket = 1 }
      actions.bake = { do = "world.bread += 1" }
    )toml" + std::string(brain));
    EXPECT_THAT(run.choices("man", 2), ElementsAre("eat", "bake"));
    EXPECT_THAT(run.save_and_resume().choices("man", 5),
                ElementsAre("bake", "eat", "eat", "bake", "bake"));
  }
}

TEST_P(Refusals, AClaimOnATargetIsTestedAgainstThatTargetsBounds) {
  auto run = start(R"toml(
    [kinds.bin]
    start = 1
    vars = { size = 0, held = { max = "size" } }
    rules = [{ when = "tick == 2", do = "size = 1" }]
    [kinds.man]
    start = 1
    vars.size = 99
    senses.it = { of = "bin", within = "inf" }
    actions.put = { target = "it", move = "stay", claim = "target.held += 1", bucket = 1 }
    actions.rest = {}
  )toml");
  EXPECT_THAT(run.choices("man", 4), ElementsAre("put", "rest", "rest", "put"));
  EXPECT_EQ(run.first("bin", "held"), 1);
}

TEST_P(Refusals, AFullHouseIsNotAskedAgainUntilItHasRoom) {
  auto run = start(R"toml(
    [kinds.house]
    start = 1
    vars.beds = 0
    rules = [{ when = "tick == 2", do = "beds = 1" }]
    [kinds.man]
    start = 1
    links.home = { of = "house", limit = "beds" }
    senses.it = { of = "house", within = "inf" }
    actions.move_in = { target = "it", move = "stay", when = "not home", claim = "home = target", bucket = 1 }
    actions.rest = {}
  )toml");
  EXPECT_THAT(run.choices("man", 5), ElementsAre("move_in", "rest", "rest", "move_in", "rest"));
}

}  // namespace
}  // namespace droves::language
