// What fits the library into a game's loop: queued inputs, kept frames, targets, external actions,
// and the game's own files and job system.
#include <future>
#include <map>
#include <numbers>

#include "tests/capi/support.h"

namespace droves::test {
namespace {

using testing::FieldsAre;
using testing::FloatNear;

TEST(QueuedInputs, TakeEffectAfterTheStepAsIfGivenThen) {
  const auto give = [](Sim& sim) {
    sim.set_params({{"gain", 2}});
    sim.set_var("gold", 3);
    sim.reseed(9);
    sim.set("cow", 0, "milk", 50);
    sim.set_many("cow", {0, 1}, From("fed", std::vector<float>{1, 2}));
    sim.move("cow", 1, 77, 20);
    EXPECT_EQ(droves_slide(sim.handle(), "cow", 1, 1, 0, nullptr), DROVES_OK);
    sim.order("cow", 1, "bolt");
    EXPECT_EQ(droves_spawn(sim.handle(), "cow", nullptr, 0, nullptr, nullptr), DROVES_OK);
    sim.kill("cow", {2});
  };
  Sim plain = pasture();
  Sim queued = pasture();
  for (Sim* each : {&plain, &queued}) each->set_option(DROVES_OPTION_RECORD_INPUTS, 1);
  plain.step(7);
  give(plain);
  queued.step_async(7);
  give(queued);
  EXPECT_THAT(failure_of([&] { queued.hash(); }), HasSubstr("busy"));
  queued.wait();
  EXPECT_EQ(queued.get("cow", 1, "x"), 78);
  EXPECT_EQ(queued.hash(), plain.hash());
  EXPECT_EQ(queued.take_inputs(), plain.take_inputs());
}

TEST(QueuedInputs, SkipThoseWhoDiedDuringTheStep) {
  Sim sim = pasture();
  sim.set("cow", 0, "milk", 100);
  sim.step_async();
  sim.move("cow", 0, 1, 1);
  sim.set_many("cow", {0, 1}, From("fed", std::vector<float>{8, 9}));
  sim.kill("cow", {0, 2});
  sim.wait();
  EXPECT_EQ(sim.count("cow"), 2);
  EXPECT_EQ(sim.get("cow", 1, "fed"), 9);
}

TEST(QueuedInputs, ACallThatWaitsLeavesAnothersErrorToTheWait) {
  Sim sim = pasture();
  sim.step_async();
  sim.set("cow", 0, "bulk", 1);
  EXPECT_EQ(sim.spawn("cow"), 4);
  EXPECT_THAT(failure_of([&] { sim.wait(); }), HasSubstr("'bulk' is a gene"));
  sim.wait();
}

TEST(QueuedInputs, OneThatIsRefusedIsReportedByTheWaitAndStopsNoOther) {
  Sim sim = pasture();
  sim.step_async();
  EXPECT_THAT(failure_of([&] { sim.order("cow", 0, "fly"); }), HasSubstr("unknown name"));
  sim.set("cow", 0, "bulk", 1);
  sim.set_var("gold", 3);
  EXPECT_THAT(failure_of([&] { sim.wait(); }), HasSubstr("'bulk' is a gene"));
  EXPECT_EQ(sim.var("gold"), 3);
  EXPECT_EQ(sim.world().tick, 1);
}

TEST(QueuedInputs, ASpawnThatWantsItsIdWaitsForTheStep) {
  Sim sim = pasture();
  sim.set_param("brood", 2);
  sim.step_async(3);
  EXPECT_EQ(sim.spawn("fly"), 6);
  EXPECT_EQ(sim.world().tick, 3);
}

TEST(SetMany, SetsAllOrNone) {
  Sim sim = pasture();
  const Sim::Ids homes = {0, DROVES_NOBODY};
  sim.set_many("cow", {3, 1}, From("x", std::vector<float>{101, 7}),
               From("milk", std::vector<double>{500, 6}), From("home", homes));
  std::vector<float> x;
  std::vector<float> milk;
  Sim::Ids home;
  sim.read("cow", DROVES_BY_ID, Into("x", x), Into("milk", milk), Into("home", home));
  EXPECT_THAT(x, ElementsAre(10, 7, 30, 1));
  EXPECT_THAT(milk, ElementsAre(0, 6, 0, 100));
  EXPECT_THAT(home, ElementsAre(DROVES_NOBODY, DROVES_NOBODY, DROVES_NOBODY, 0));
  const uint64_t hash = sim.hash();
  EXPECT_EQ(
      failure_of([&] { sim.set_many("cow", {0, 9}, From("milk", std::vector<float>{1, 2})); }),
      "no such agent: cow 9 is not alive");
  EXPECT_EQ(sim.hash(), hash);
}

TEST(KeptFrames, AreInterpolatedTheShortWayRoundAndReadDuringAStep) {
  Sim sim;
  sim.load_text(R"toml(
world = { size = 100, edges = "wrap", rules = [{ when = "tick == 1", do = "spawn(dot, x = 50)" }] }
[kinds.dot]
start = 2
place = ["92 * index", 0]
vars.n = 0
rules = [{ do = ["x += 6", "n += 1", "heading = if(tick == 0, 3, -3)"] }]
)toml");
  sim.keep_frame("dot", {"n"});
  sim.step(1);
  sim.step(1);
  sim.step_async(1);
  std::vector<float> x;
  std::vector<float> n;
  std::vector<float> heading;
  sim.read_frame("dot", 0.5F, Into("x", x), Into("n", n), Into("heading", heading));
  EXPECT_THAT(x, ElementsAre(9, 1, 50));
  EXPECT_THAT(n, ElementsAre(2, 2, 0));
  EXPECT_THAT(heading[0], FloatNear(-std::numbers::pi_v<float>, 1e-5F));
  sim.read_frame("dot", 0, Into("x", x));
  EXPECT_THAT(x, ElementsAre(6, 98, 50));
  EXPECT_THAT(failure_of([&] { sim.read_frame("dot", 1, Into("look.size", x)); }),
              HasSubstr("'look.size' was not given to droves_keep_frame"));
  sim.wait();
  sim.read_frame("dot", 1, Into("x", x));
  EXPECT_THAT(x, ElementsAre(18, 10, 56));
}

class Guards : public testing::TestWithParam<int> {
 protected:
  static constexpr uint32_t kBat = 0;
  static constexpr uint32_t kGuard = 1;
  static constexpr uint32_t kRat = 3;

  Guards() {
    sim.set_option(DROVES_OPTION_BACKEND, GetParam());
    sim.load(data_file("guards.toml").c_str());
  }

  double guard(const char* name) { return sim.get("guard", 0, name); }

  Sim sim;
};
INSTANTIATE_TEST_SUITE_P(On, Guards,
                         testing::Values(DROVES_BACKEND_REF, DROVES_BACKEND_CPU,
                                         DROVES_BACKEND_CUDA_ON_HOST));

TEST_P(Guards, AKindThatIsTheGamesDrawsNoWarning) { EXPECT_EQ(sim.take_warnings(), ""); }

TEST_P(Guards, AnOrderTakesATargetWhichEventsAndColumnsName) {
  sim.watch("guard", DROVES_ACTION_BEGAN | DROVES_ACTION_ENDED);
  sim.order_at("guard", 0, "hunt", "bat", 1);
  sim.step();
  EXPECT_THAT((std::array{guard("target.bat"), guard("target.rat"), guard("mark.rat"), guard("y")}),
              ElementsAre(1, -1, 0, 20));
  sim.step(3);
  EXPECT_FALSE(sim.is_alive("bat", 1));
  EXPECT_EQ(sim.take_events().size(), 2);
  EXPECT_THAT(sim.event_details(), testing::Each(FieldsAre(1, 10, 30, 0, kBat)));
  EXPECT_THAT(failure_of([&] { sim.order_at("guard", 0, "wave", "bat", 0); }),
              HasSubstr("'wave' cannot be aimed at a 'bat'"));
}

TEST_P(Guards, ASecondOrderTurnsOneWhoHasBegunOnAnotherTarget) {
  sim.watch("rat", DROVES_DIED);
  sim.order_at("guard", 0, "hunt", "bat", 0);
  sim.step(2);
  sim.order_at("guard", 0, "hunt", "rat", 0);
  sim.step(4);
  EXPECT_EQ(sim.count("bat"), 2);
  EXPECT_EQ(sim.take_events().size(), 1);
  EXPECT_THAT(sim.event_details(), ElementsAre(FieldsAre(0, 15, 10, 0, kGuard)));
}

TEST_P(Guards, AnExternalActionPerformsUntilTheGameEndsIt) {
  sim.watch("guard", DROVES_EMITTED);
  sim.end_action("guard", 0, "wave");  // It is not waving yet.
  sim.order("guard", 0, "wave");
  sim.step(50);
  EXPECT_STREQ(sim.take_events().at(0).name, "wave");
  EXPECT_THAT(sim.event_details(), ElementsAre(FieldsAre(0, 15, 10, 0, kRat)));
  EXPECT_EQ(guard("waves"), 0);
  sim.end_action("guard", 0, "wave");
  sim.restore(sim.save());
  sim.step();
  EXPECT_EQ(guard("waves"), 1);

  sim.order("guard", 0, "wave");
  sim.step(5);
  sim.end_action("guard", 0, "wave", false);
  sim.step();
  EXPECT_THAT((std::array{guard("waves"), guard("undone"), guard("action.status")}),
              ElementsAre(1, 1, 0));
  EXPECT_THAT(failure_of([&] { sim.end_action("guard", 0, "hunt"); }),
              HasSubstr("not an external action"));
}

/// A cook serves guests at x = 0 and 1. `served` adds up their ids, plus 1, as digits.
constexpr const char* kKitchen = R"toml(
kinds.guest = { start = 2, place = ["index", 0], vars.chairs = 1 }
[kinds.cook]
start = 1
place = [5, 0]
vars = { served = 0, undone = 0, tired = 0 }
links.guest = { of = "guest" }
actions.rest = { weight = "2 * tired", lasts = 50 }
actions.sit = { target = "guest", weight = 0, seat = "decision", reach = 0, do = "served = target.id + 1" }
[kinds.cook.actions.serve]
target = "guest"
move = "stay"
external = true
weight = "1 - served"
do = "served = 10 * served + target.id + 1"
undo = "undone += 1"
)toml";

class Kitchen : public testing::TestWithParam<int> {
 protected:
  Kitchen() {
    sim.set_option(DROVES_OPTION_BACKEND, GetParam());
    sim.load_text(kKitchen);
    sim.set("cook", 0, "guest", 0);
    sim.watch("cook", DROVES_EMITTED);
  }

  std::array<double, 3> served_undone_and_announced() {
    return {sim.get("cook", 0, "served"), sim.get("cook", 0, "undone"),
            static_cast<double>(sim.take_events().size())};
  }

  Sim sim;
};
INSTANTIATE_TEST_SUITE_P(On, Kitchen,
                         testing::Values(DROVES_BACKEND_REF, DROVES_BACKEND_CPU,
                                         DROVES_BACKEND_CUDA_ON_HOST));

TEST_P(Kitchen, AnOrderWaitsForWhatTheGameHasJustFinished) {
  sim.step(3);
  for (const uint64_t next : {1, 1, 0}) {
    sim.end_action("cook", 0, "serve");
    sim.order_at("cook", 0, "serve", "guest", next);
    sim.step(3);
  }
  sim.end_action("cook", 0, "serve");
  sim.order("cook", 0, "rest");
  sim.step();
  sim.restore(sim.save());
  sim.step();
  EXPECT_THAT(served_undone_and_announced(), ElementsAre(1221, 0, 0));
  EXPECT_EQ(sim.get("cook", 0, "action"), 1);
  EXPECT_EQ(sim.get("cook", 0, "external_result"), 1);
}

TEST_P(Kitchen, SoDoesTheBrain) {
  sim.step(3);
  sim.end_action("cook", 0, "serve");
  sim.set("cook", 0, "tired", 1);
  sim.step(2);
  EXPECT_THAT(served_undone_and_announced(), ElementsAre(1, 0, 1));
}

TEST_P(Kitchen, AnotherTargetUndoesWhatHadBegunAndBeginsAgain) {
  sim.step(3);
  sim.order_at("cook", 0, "serve", "guest", 1);
  sim.step();
  sim.end_action("cook", 0, "serve");
  sim.step();
  EXPECT_THAT(served_undone_and_announced(), ElementsAre(2, 1, 2));
}

TEST_P(Kitchen, AnotherTargetGivesUpASeat) {
  sim.order_at("cook", 0, "sit", "guest", 0);
  sim.step();
  sim.order_at("cook", 0, "sit", "guest", 1);
  sim.step(10);
  EXPECT_EQ(sim.get("cook", 0, "served"), 2);
}

TEST_P(Guards, AQueuedLinkToOneWhoDiesInTheStepIsEmpty) {
  sim.order_at("guard", 0, "hunt", "bat", 0);
  sim.step_async(5);
  sim.order_at("guard", 0, "hunt", "rat", 0);
  sim.set_many("guard", {0}, From("waves", std::vector<float>{7}),
               From("victim.bat", std::vector<uint64_t>{0}));
  const std::array<droves_value, 2> values = {{{"victim.bat", 0}, {"waves", 8}}};
  EXPECT_EQ(droves_spawn(sim.handle(), "guard", values.data(), 2, nullptr, nullptr), DROVES_OK);
  sim.set("guard", 1, "victim.rat", 0);
  sim.set("guard", 1, "victim.bat", 0);
  sim.wait();
  for (const uint64_t id : {0, 1}) {
    EXPECT_EQ(sim.get("guard", id, "waves"), 7 + id);
    EXPECT_EQ(sim.get("guard", id, "victim.bat"), -1);
    EXPECT_EQ(sim.get("guard", id, "victim.rat"), -1);
  }
}

using Files = std::map<std::string, std::string>;

int32_t read_from_map(void* user, const char* path, const void** bytes, size_t* size) {
  const Files& files = *static_cast<Files*>(user);
  const auto found = files.find(path);
  if (found == files.end()) return 0;
  *bytes = found->second.data();
  *size = found->second.size();
  return 1;
}

TEST(AFileReader, SuppliesEveryFileInPlaceOfTheDisk) {
  Files files = {{"pak/a/top.toml", "extends = ['boids', '../b/base.toml']"},
                 {"pak/b/base.toml", "kinds.elf.start = { file = './elves.csv' }"},
                 {"pak/b/elves.csv", "x,y\n1,2\n3,4\n"},
                 {"pak/loop.toml", "extends = 'a/../loop.toml'"}};
  Sim sim;
  sim.set_file_reader(read_from_map, &files);
  sim.load("pak/a/top.toml");
  EXPECT_EQ(sim.get("elf", 1, "y"), 4);
  files["save"] = sim.save();
  sim.load("save");
  EXPECT_THAT(failure_of([&] { sim.load("pak/loop.toml"); }), HasSubstr("a cycle in 'extends'"));
  files.erase("pak/b/elves.csv");
  EXPECT_THAT(failure_of([&] { sim.update("pak/a/top.toml"); }), HasSubstr("elves.csv"));
  const std::string on_disk = data_file("pasture.toml");
  EXPECT_THAT(failure_of([&] { sim.load(on_disk.c_str()); }), HasSubstr("there is no file"));
  sim.set_file_reader(nullptr, nullptr);
  sim.load(on_disk.c_str());
}

using Job = void (*)(void*, uint32_t);

void run_backwards(void* calls, Job job, void* context, uint32_t count) {
  ++*static_cast<int*>(calls);
  while (count-- > 0) job(context, count);
}

void run_at_once(void* calls, Job job, void* context, uint32_t count) {
  ++*static_cast<int*>(calls);
  std::vector<std::future<void>> all(count);
  for (uint32_t i = 0; i < count; ++i) all[i] = std::async(std::launch::async, job, context, i);
}

TEST(AJobSystem, GivesTheSameBitsOnOneThreadOrOnSeveral) {
  const Sim::Values size = {{"n", 20'000}};
  Sim plain("bench", 1, size);
  plain.step(3);
  for (const droves_job_runner runner : {run_backwards, run_at_once}) {
    int calls = 0;
    Sim sim;
    sim.set_job_system(runner, &calls, 3);
    sim.load("bench", 1, size);
    sim.step(3);
    EXPECT_GT(calls, 9);
    EXPECT_EQ(sim.hash(), plain.hash());
  }
}

}  // namespace
}  // namespace droves::test
