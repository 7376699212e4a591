// Reading, inputs, events, snapshots, recordings and threads.
#include <random>
#include <set>
#include <thread>

#include "tests/capi/support.h"

namespace droves::test {
namespace {

class OnEachBackend : public testing::TestWithParam<int> {
 protected:
  Sim sim = pasture(GetParam());
};
INSTANTIATE_TEST_SUITE_P(Library, OnEachBackend,
                         testing::Values(DROVES_BACKEND_CPU, DROVES_BACKEND_REF,
                                         DROVES_BACKEND_CUDA_ON_HOST));

std::vector<std::string> events_in_words(Sim& sim) {
  const std::map<uint32_t, std::string> types = {{DROVES_BORN, "born"},
                                                 {DROVES_DIED, "died"},
                                                 {DROVES_ACTION_BEGAN, "began"},
                                                 {DROVES_ACTION_ENDED, "ended"},
                                                 {DROVES_EMITTED, "emitted"}};
  std::vector<std::string> lines;
  for (const droves_event& event : sim.take_events()) {
    std::ostringstream line;
    line << event.tick << " " << event.kind << event.id << " " << types.at(event.type) << " "
         << event.name << "/" << event.outcome << " at " << event.x << "," << event.y;
    lines.push_back(line.str());
  }
  return lines;
}

TEST(Library, RowsStayInOrderOfIdAfterAWatch) {
  Sim sim;
  sim.load("frontier");
  sim.step(60);
  std::vector<uint64_t> before;
  std::vector<uint64_t> after;
  sim.read("settler", DROVES_BY_ID, Into("id", before));
  sim.watch(nullptr, DROVES_DIED | DROVES_ACTION_BEGAN);
  sim.read("settler", DROVES_BY_ID, Into("id", after));
  EXPECT_TRUE(std::ranges::is_sorted(before));
  EXPECT_EQ(after, before);
}

TEST(Library, PeersDoNotSendEachOthersInputsBack) {
  Sim one = pasture();
  Sim other = pasture();
  for (Sim* sim : {&one, &other}) sim->set_option(DROVES_OPTION_RECORD_INPUTS, 1);
  one.spawn("cow", {});
  other.play_inputs(one.take_inputs());
  one.play_inputs(other.take_inputs());
  EXPECT_EQ(one.hash(), other.hash());
}

TEST(Library, DescribesItsScenario) {
  Sim sim = pasture();
  EXPECT_THAT(sim.names(DROVES_LIST_KINDS), ElementsAre("barn", "cow", "fly"));
  EXPECT_THAT(sim.names(DROVES_LIST_PARAMS), ElementsAre("brood", "gain", "side"));
  EXPECT_THAT(sim.names(DROVES_LIST_VARS), ElementsAre("gold", "graves", "mood"));
  EXPECT_THAT(sim.names(DROVES_LIST_METRICS), ElementsAre("buzz", "milk"));
  EXPECT_THAT(sim.names(DROVES_LIST_CAUSES), ElementsAre("burst", "killed"));
  EXPECT_THAT(sim.names(DROVES_LIST_ACTIONS, "cow"), ElementsAre("bolt", "graze"));
  EXPECT_THAT(
      sim.names(DROVES_LIST_COLUMNS, "cow"),
      testing::IsSupersetOf({"id", "x", "bulk", "milk", "action", "home", "feed", "look.red"}));
  EXPECT_THAT(sim.labels("cow", "mood"), ElementsAre("calm", "cross"));
  EXPECT_THAT(sim.labels(nullptr, "mood"), ElementsAre("calm", "cross"));
  EXPECT_THAT(sim.labels("cow", "milk"), IsEmpty());
  EXPECT_EQ(sim.shape("cow"), DROVES_SHAPE_SQUARE);
  EXPECT_EQ(sim.column_type("cow", "home"), DROVES_UINT64);
  EXPECT_EQ(sim.terrain().columns, 0);

  sim.step(3);
  sim.step_days(2);
  sim.step(4);
  const droves_world world = sim.world();
  EXPECT_EQ(std::tuple(world.tick, world.day, world.since_dawn, world.day_length),
            std::tuple(24, 2, 4, 10));
  EXPECT_EQ(std::tuple(world.width, world.height, world.wraps, world.backend),
            std::tuple(100, 50, 1, DROVES_BACKEND_CPU));
  EXPECT_THAT(sim.metrics(), ElementsAre(testing::IsNan(), 4 * 24));
  EXPECT_THAT(sim.explain("cow", 2), HasSubstr("cow:2 on tick 24, day 2: at (30, 20)"));
  EXPECT_THAT(sim.explain("cow", 2, DROVES_JSON), HasSubstr(R"("choice": "graze")"));
}

TEST(Library, LoadsTextAsItIsSavedAndWarnsOnce) {
  Sim sim;
  sim.load_text(
      "\xEF\xBB\xBFparams.n = 1\r\n[kinds.dot]\r\nstart = 'n'\r\nvars.v = 0\r\nrules = [{ do = 'v "
      "= 1 / v' }]\r\n",
      1, {{"n", 3}}, "dots.toml");
  sim.take_warnings();
  sim.step(2);
  EXPECT_EQ(sim.count("dot"), 3);
  EXPECT_THAT(sim.take_warnings(), testing::AllOf(HasSubstr("dots.toml:5"), HasSubstr("NaN")));
  sim.step(2);
  EXPECT_EQ(sim.take_warnings(), "");
}

TEST_P(OnEachBackend, ReadsFrames) {
  sim.set("cow", 2, "home", 0);
  sim.kill("cow", {1});
  sim.step(2);
  std::vector<uint64_t> ids, homes;
  std::vector<uint32_t> ages, actions;
  std::vector<float> x, feed, sizes;
  sim.read("cow", DROVES_BY_ID, Into("id", ids), Into("feed", feed), Into("x", x),
           Into("home", homes), Into("age", ages), Into("action", actions),
           Into("look.size", sizes));
  EXPECT_THAT(ids, ElementsAre(0, 2, 3));
  EXPECT_THAT(x, ElementsAre(10, 30, 40));
  EXPECT_THAT(homes, ElementsAre(DROVES_NOBODY, 0, DROVES_NOBODY));
  EXPECT_THAT(feed, ElementsAre(2, 9, 2));
  EXPECT_THAT(ages, ElementsAre(2, 2, 2));
  EXPECT_THAT(actions, ElementsAre(2, 2, 2));
  EXPECT_THAT(sizes, ElementsAre(4, 4, 4));
  EXPECT_EQ(sim.read("fly", DROVES_BY_ID, Into("x", x)), 0);
}

TEST(Library, SortsAFrameOfAgentsThatMove) {
  Sim sim("bench", 1, {{"n", 5000}});
  sim.step(3);
  std::vector<uint64_t> any, ids;
  std::vector<float> any_x, x;
  sim.read("blob", DROVES_ANY_ORDER, Into("id", any), Into("x", any_x));
  sim.read("blob", DROVES_BY_ID, Into("x", x), Into("id", ids));
  EXPECT_FALSE(std::ranges::is_sorted(any));
  std::map<uint64_t, float> expected;
  for (size_t row = 0; row < any.size(); ++row) expected[any[row]] = any_x[row];
  ASSERT_EQ(ids.size(), expected.size());
  size_t row = 0;
  for (const auto& [id, place] : expected) {
    ASSERT_EQ(std::pair(ids[row], x[row]), std::pair(id, place));
    ASSERT_EQ(sim.get("blob", id, "x"), place);
    ++row;
  }
}

TEST_P(OnEachBackend, OnlyACardHasDevicePointers) {
  const std::array names = {"x", "id", "look.size"};
  std::array<const void*, 3> pointers = {};
  size_t rows = 0;
  const droves_status status =
      droves_read_device(sim.handle(), "cow", names.data(), names.size(), pointers.data(), &rows);
  const bool on_card = GetParam() == DROVES_BACKEND_CUDA_ON_HOST;
  EXPECT_EQ(status, on_card ? DROVES_OK : DROVES_BAD_ARGUMENT);
  EXPECT_EQ(rows, on_card ? 4 : 0);
  EXPECT_EQ(std::set(pointers.begin(), pointers.end()).size(), on_card ? 3 : 1);
}

TEST_P(OnEachBackend, FindsAgentsInAreasAcrossTheSeam) {
  EXPECT_THAT(sim.find_in_circle("cow", 25, 20, 5), ElementsAre(1, 2));
  EXPECT_THAT(sim.find_in_circle("cow", 14, 23, 5), ElementsAre(0));
  EXPECT_THAT(sim.find_in_circle("cow", 14, 24, 5), IsEmpty());
  EXPECT_THAT(sim.find_in_circle("cow", 295, 20, 15), ElementsAre(0));
  EXPECT_THAT(sim.find_in_box("cow", 20, 20, 40, 21), ElementsAre(1, 2, 3));
  EXPECT_THAT(sim.find_in_box("cow", 20, 21, 40, 22), IsEmpty());
  EXPECT_THAT(sim.find_in_box("cow", -65, 0, 15, 50), ElementsAre(0, 3));
  EXPECT_THAT(sim.find_in_box("cow", -1000, -1000, 1000, 1000), ElementsAre(0, 1, 2, 3));
  sim.move("cow", 3, -1, 70);
  EXPECT_THAT(sim.find_in_box("cow", 99, 20, 99, 20), ElementsAre(3));
}

TEST_P(OnEachBackend, TakesEveryInput) {
  give_every_input(sim);
  expect_every_input_was_taken(sim);
  sim.set("cow", 4, "milk", 1000);
  sim.set_var("gold", 1000);
  sim.set("cow", 0, "home", -1);
  sim.set_param("side", 60);
  EXPECT_EQ(sim.get("cow", 4, "milk"), 50 * 3);
  EXPECT_EQ(sim.var("gold"), 50);
  EXPECT_EQ(sim.get("cow", 0, "home"), -1);
  EXPECT_EQ(sim.get("cow", 1, "x"), 77 - 60);
  EXPECT_EQ(sim.param("gain"), 2);
}

TEST(Library, MovesAnAgentOffTheWater) {
  Sim sim("frontier");
  sim.step(1);
  const droves_terrain terrain = sim.terrain();
  const droves_world world = sim.world();
  const auto tile_at = [&](double x, double y) {
    return static_cast<size_t>(y / world.height * terrain.rows) * terrain.columns +
           static_cast<size_t>(x / world.width * terrain.columns);
  };
  constexpr uint8_t kSea = 0, kRiver = 2;
  ASSERT_EQ(terrain.biomes[0], kSea);
  sim.move("settler", 0, 0, 0);
  EXPECT_GT(terrain.biomes[tile_at(sim.get("settler", 0, "x"), sim.get("settler", 0, "y"))],
            kRiver);
}

TEST_P(OnEachBackend, ReportsOnlyTheEventsThatAreWatchedFor) {
  sim.kill("cow", {2, 3});
  sim.step(3);
  EXPECT_THAT(sim.take_events(), IsEmpty());
  sim.watch("cow", DROVES_BORN | DROVES_DIED | DROVES_ACTION_BEGAN | DROVES_ACTION_ENDED);
  sim.set_param("brood", 1);
  sim.step(1);
  sim.order("cow", 1, "bolt");
  sim.set("cow", 0, "milk", 99);
  sim.step(2);
  sim.kill("cow", {sim.spawn("cow", {{"x", 1}, {"y", 2}})});
  EXPECT_THAT(events_in_words(sim),
              ElementsAre("3 cow0 began graze/0 at 10,20", "3 cow1 began graze/0 at 20,20",
                          "4 cow0 died burst/0 at 10,20", "4 cow1 ended graze/2 at 20,20",
                          "4 cow1 began bolt/0 at 20,20", "5 cow1 ended bolt/1 at 20,30",
                          "6 cow4 born /0 at 1,2", "6 cow4 died killed/0 at 1,2"));
  EXPECT_THAT(sim.take_events(), IsEmpty());

  sim.watch(nullptr, DROVES_BORN);
  sim.restore(sim.save());
  sim.step(1);
  EXPECT_THAT(events_in_words(sim), ElementsAre(testing::StartsWith("6 fly3 born")));
}

TEST_P(OnEachBackend, ReportsEmittedEventsAmongTheOthers) {
  sim.load(data_file("range.toml").c_str());
  EXPECT_THAT(sim.names(DROVES_LIST_EMITS),
              testing::UnorderedElementsAre("aim", "shot", "fell", "census"));
  sim.watch(nullptr, DROVES_EMITTED | DROVES_DIED);
  sim.step(1);
  sim.restore(sim.save());
  sim.step(2);
  EXPECT_THAT(events_in_words(sim),
              ElementsAre("1 archer0 emitted shot/0 at 10,10", "1 rat0 emitted fell/0 at 15,10",
                          "1 rat0 died archer.shoot/0 at 15,10", "2 archer0 emitted aim/0 at 10,10",
                          "2 world0 emitted census/0 at 0,0"));
  using testing::FieldsAre;
  EXPECT_THAT(
      sim.event_details(),
      ElementsAre(FieldsAre(0, 15, 10, 6.5, 2), FieldsAre(DROVES_NOBODY, 0, 0, 0, DROVES_NO_KIND),
                  FieldsAre(0, 10, 10, 0, 0), FieldsAre(0, 10, 30, 0, 1),
                  FieldsAre(DROVES_NOBODY, 0, 0, 1, DROVES_NO_KIND)));

  sim.load(data_file("range.toml").c_str());
  sim.watch("world", DROVES_EMITTED);
  sim.step(4);
  EXPECT_THAT(events_in_words(sim), ElementsAre("2 world0 emitted census/0 at 0,0"));
  EXPECT_THAT(sim.take_events(), IsEmpty());
  EXPECT_THAT(sim.event_details(), IsEmpty());
}

TEST_P(OnEachBackend, GoesOnFromASnapshotAsItWouldHave) {
  give_every_input(sim);
  const std::string saved = sim.save();
  sim.step(20);
  const uint64_t later = sim.hash();
  Sim other;
  for (Sim* each : {&sim, &other}) {
    each->restore(saved);
    expect_every_input_was_taken(*each);
    each->step(20);
    EXPECT_EQ(each->hash(), later);
  }
}

// Walkers on a map of which a param blocks more or less.
constexpr std::string_view kFlood = R"toml(
  params = { tide = 0.21, side = 64 }
  world.size = "side"
  terrain = { generate = {}, blocked = "ground.height < tide" }
  [kinds.crab]
  start = 50
  actions.cross = { to = ["side * random()", "side * random()"] }
)toml";

uint64_t hash_after(Sim& sim, uint32_t ticks) {
  sim.step(ticks);
  return sim.hash();
}

TEST_P(OnEachBackend, RestoresTheGroundThatItsSnapshotHad) {
  sim.load_text(kFlood, 1);
  const std::string low_tide = sim.save();
  sim.set_param("tide", 0.26);
  const std::string high_tide = sim.save();
  Sim peer;
  peer.load_text(kFlood, 2);
  const std::string other_map = peer.save();

  std::set<uint64_t> hashes;
  uint32_t watched = 0;
  for (const std::string& saved : {high_tide, low_tide, low_tide, other_map, high_tide}) {
    Sim fresh;
    fresh.set_option(DROVES_OPTION_BACKEND, DROVES_BACKEND_REF);
    fresh.restore(saved);
    sim.restore(saved);
    EXPECT_EQ(hash_after(sim, 10), hash_after(fresh, 10));
    // This has the engine compile the model anew, on the ground that it has.
    watched ^= DROVES_DIED;
    sim.watch("crab", watched);
    EXPECT_EQ(hash_after(sim, 10), hash_after(fresh, 10));
    hashes.insert(sim.hash());
  }
  EXPECT_EQ(hashes.size(), 3);
}

TEST(Library, LoadsTheSameScenarioAgainOnTheMapThatItHas) {
  Sim sim;
  sim.load_text(kFlood, 1);
  const uint16_t* heights = sim.terrain().heights;
  sim.load_text("# A comment changes nothing.\n" + std::string(kFlood), 1);
  EXPECT_EQ(sim.terrain().heights, heights);

  const std::string drawn = R"toml(
    kinds.crab = { start = 9, actions.cross.to = ["4 * random()", "3 * random()"] }
    [terrain]
    rows = ["....", ".~~.", "...."]
    symbols = { "." = {}, "~" = { biome = "lake" } }
    blocked = "ground.water")toml";
  const std::string with_gulls = std::string(kFlood) + "\n[kinds.gull]\nblocked = '0'\nstart = 1";
  const std::vector<std::tuple<std::string, uint64_t, Sim::Values>> loads = {
      {std::string(kFlood), 1, {}},
      {std::string(kFlood), 1, {{"side", 80}}},
      {std::string(kFlood), 2, {{"side", 80}}},
      {with_gulls, 2, {{"side", 80}}},
      {drawn, 1, {}},
      {drawn, 1, {}}};
  for (const auto& [text, seed, params] : loads) {
    Sim fresh;
    for (Sim* each : {&sim, &fresh}) each->load_text(text, seed, params);
    EXPECT_EQ(hash_after(sim, 10), hash_after(fresh, 10));
  }
}

// Positions are whole, so that the distances are exact, and many are just on an edge.
TEST(Library, FindsTheSameAmongManyOnEveryLaterSearch) {
  constexpr int kSide = 100;
  for (const bool wraps : {false, true}) {
    Sim sim;
    sim.load_text(std::string(wraps ? "world.edges = 'wrap'" : "") + R"toml(
      world.size = 100
      [kinds.dot]
      start = 10000
      place = ["index % 100", "floor(index / 100)"]
      senses.next = { of = "dot", within = 2 }
      vars.gap = 0
      rules = [{ do = "gap = next.distance" }])toml");
    sim.step();
    const auto gap = [&](int a, int b) {
      return wraps ? std::min(std::abs(a - b), kSide - std::abs(a - b)) : std::abs(a - b);
    };
    for (int nth = 0; nth < 40; ++nth) {
      const int x = nth * 33 % kSide;
      const int y = nth * 49 % kSide;
      const int radius = nth % 14;
      Sim::Ids in_circle;
      Sim::Ids in_box;
      for (int id = 0; id < kSide * kSide; ++id) {
        const int dx = gap(id % kSide, x);
        const int dy = gap(id / kSide, y);
        if (dx * dx + dy * dy <= radius * radius) in_circle.push_back(id);
        if (std::max(dx, dy) <= radius) in_box.push_back(id);
      }
      const auto real = [](int whole) { return static_cast<float>(whole); };
      ASSERT_EQ(sim.find_in_circle("dot", real(x), real(y), real(radius)), in_circle);
      ASSERT_EQ(sim.find_in_box("dot", real(x - radius), real(y - radius), real(x + radius),
                                real(y + radius)),
                in_box);
    }
  }
}

TEST(Library, FindsEveryAgentByIdWhetherTheLivingAreDenseOrSparse) {
  for (const uint64_t step : {1U, 2U, 50U}) {
    Sim sim;
    sim.load_text(R"toml(
      params.step = 1
      kinds.dot = { start = 2000, rules = [{ when = "id % step", do = "die()" }] })toml",
                  1, {{"step", static_cast<double>(step)}});
    sim.step();
    for (uint64_t id = 0; id < 2100; ++id) {
      if (id >= 2000) sim.spawn("dot");
      ASSERT_EQ(sim.is_alive("dot", id), id >= 2000 || id % step == 0) << id;
    }
  }
}

TEST(Library, KeepsNoInputsUnlessAsked) {
  Sim sim = pasture();
  std::mt19937 random(1);
  const auto size_after = [&](int ticks) {
    for (int i = 0; i < ticks; ++i) {
      sim.move("barn", 0, static_cast<float>(random() % 10000) / 100, 1);
      sim.set_param("brood", static_cast<double>(random() % 1000) / 1000);
      sim.step();
    }
    return sim.save().size();
  };
  const size_t first = size_after(200);
  EXPECT_LT(size_after(1000), first + 30);
  EXPECT_EQ(sim.take_inputs(), "");
  sim.set_option(DROVES_OPTION_KEEP_HISTORY, 1);
  EXPECT_GT(size_after(1000), first + 2000);
}

TEST_P(OnEachBackend, PlaysARecordingAgain) {
  Sim first = pasture();
  first.set_option(DROVES_OPTION_RECORD_INPUTS, 1);
  give_every_input(first);
  std::string recording = first.take_inputs();
  first.set("cow", 4, "mood", 1);
  recording += first.take_inputs();
  EXPECT_EQ(first.take_inputs(), "");

  sim.play_inputs(recording);
  sim.step(5);
  EXPECT_EQ(sim.hash(), first.hash());
  EXPECT_THAT(failure_of([&] { sim.play_inputs(recording); }),
              HasSubstr("bad input: the recording has an input for tick 0, and the clock is at 5"));
}

// Once a release writes this format, never run this again.
TEST(Library, DISABLED_WritesTheSamples) {
  Sim sim = pasture();
  sim.set_option(DROVES_OPTION_RECORD_INPUTS, 1);
  sim.set_option(DROVES_OPTION_KEEP_HISTORY, 1);
  give_every_input(sim);
  std::ofstream(data_file("version2.inputs"), std::ios::binary) << sim.take_inputs();
  std::ofstream(data_file("history2.snap"), std::ios::binary) << sim.save();
}

TEST(Library, SaysWhenAPeerHasAnotherRevisionOfTheRules) {
  Sim peer = pasture();
  peer.set_option(DROVES_OPTION_RECORD_INPUTS, 1);
  peer.set_var("gold", 1);
  Sim sim = pasture();
  sim.restore(peer.save());
  sim.play_inputs(peer.take_inputs());
  EXPECT_EQ(sim.other_revision(), 0);
  EXPECT_THAT(sim.take_warnings(), testing::Not(HasSubstr("revision")));

  const std::string cause = "revision 1 of the rules, and this Droves has revision " +
                            std::to_string(droves_rules_revision());
  sim.play_inputs(contents_of(data_file("version1.inputs")));
  EXPECT_EQ(sim.other_revision(), 1);
  EXPECT_THAT(sim.take_warnings(), HasSubstr("recorded under " + cause));
  sim.restore(contents_of(data_file("history1.snap")));
  EXPECT_EQ(sim.other_revision(), 1);
  EXPECT_THAT(sim.take_warnings(), HasSubstr("saved under " + cause));
  sim.restore(sim.save());
  EXPECT_EQ(sim.other_revision(), 0) << "whoever restores it now goes on as this one does";
}

TEST(Library, ReadsWhatEachVersionWrote) {
  for (const char* name : {"version1.inputs", "version2.inputs"}) {
    Sim player = pasture();
    player.play_inputs(contents_of(data_file(name)));
    player.step(5);
    expect_every_input_was_taken(player);
  }
  Sim sim = pasture();
  for (const char* name : {"history1.snap", "gap1.snap", "history2.snap"}) {
    sim.load(data_file(name).c_str());
    expect_every_input_was_taken(sim);
    EXPECT_EQ(sim.param("gain"), 2);
  }
}

TEST(Library, StepsOnAWorkerThread) {
  Sim sim = pasture();
  Sim plain = pasture();
  sim.step_async(30);
  EXPECT_THAT(failure_of([&] { sim.count("cow"); }), HasSubstr("busy: "));
  EXPECT_THAT(failure_of([&] { sim.load("boids"); }), HasSubstr("busy: "));
  while (!sim.poll()) std::this_thread::yield();
  sim.wait();
  plain.step(30);
  EXPECT_EQ(sim.hash(), plain.hash());

  sim.step_async(3'000'000'000);
  sim.stop();
  plain.step(sim.world().tick - 30);
  EXPECT_EQ(sim.hash(), plain.hash());
  sim.step_async(3'000'000'000);  // Destroying it stops it too.
}

TEST(Library, GivesTheSameBitsOnAnyNumberOfThreads) {
  std::set<uint64_t> hashes;
  std::set<std::tuple<std::vector<uint64_t>, std::vector<float>, std::vector<float>>> frames;
  for (const int threads : {1, 2, 5}) {
    Sim sim;
    sim.set_option(DROVES_OPTION_THREADS, threads);
    sim.load("bench", 1, {{"n", 70'000}});
    sim.step(3);
    hashes.insert(sim.hash());
    std::vector<uint64_t> ids;
    std::vector<float> x, y;
    sim.read("blob", DROVES_BY_ID, Into("id", ids), Into("x", x), Into("y", y));
    frames.emplace(ids, x, y);
  }
  EXPECT_EQ(hashes.size(), 1);
  EXPECT_EQ(frames.size(), 1);
}

/// A player walks about, gives orders, and now and then raids, recruits and kills.
void play_frontier(Sim& sim, std::vector<uint64_t>& hashes, size_t& deaths) {
  std::mt19937 random(7);
  sim.watch("settler", DROVES_DIED);
  sim.step();
  uint64_t player = DROVES_NOBODY;
  const float side = sim.world().width;
  for (int tick = 1; tick <= 10'000; ++tick) {
    const uint64_t camp = sim.find_in_box("camp", 0, 0, side, side).at(0);
    if (!sim.is_alive("settler", player))
      player = sim.spawn("settler", {{"years_old", 20}, {"camp", static_cast<double>(camp)}});
    const auto x =
        static_cast<float>(sim.get("camp", camp, "x") + static_cast<double>(random() % 9));
    sim.move("settler", player, x, static_cast<float>(sim.get("camp", camp, "y")));
    if (tick % 7 == 0) sim.order("settler", player, "rest");
    if (tick % 900 == 0) sim.kill("settler", {player});
    if (tick % 3000 == 0) sim.set("camp", camp, "raid", 0.25);
    if (tick % 500 == 0) sim.set_param("harvest", 1.2 + static_cast<double>(random() % 4) / 10);
    sim.step();
    deaths += sim.take_events().size();
    if (tick % 100 == 0) hashes.push_back(sim.hash());
  }
}

TEST(Library, TwoSimulationsStayInLockstepOnTwoThreads) {
  std::array<std::vector<uint64_t>, 2> hashes;
  std::array<size_t, 2> deaths = {};
  const auto play = [&](size_t which) {
    Sim sim("frontier", 1, {{"camps", 2}});
    play_frontier(sim, hashes[which], deaths[which]);
  };
  std::thread other([&] { EXPECT_EQ(failure_of([&] { play(1); }), "(nothing was thrown)"); });
  EXPECT_EQ(failure_of([&] { play(0); }), "(nothing was thrown)");
  other.join();
  EXPECT_EQ(hashes[0], hashes[1]);
  EXPECT_EQ(std::set(hashes[0].begin(), hashes[0].end()).size(), 100);
  EXPECT_EQ(deaths[0], deaths[1]);
  EXPECT_GT(deaths[0], 11);
}

}  // namespace
}  // namespace droves::test
