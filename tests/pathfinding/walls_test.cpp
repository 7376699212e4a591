// `blocked` and `pace`, through the loader and the engines.
#include <cmath>

#include "host/inspect/explain.h"
#include "tests/pathfinding/maps.h"
#include "tests/pathfinding/run.h"

namespace droves::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;

using Walls = OnHostBackEnds;
INSTANTIATE_TEST_SUITE_P(On, Walls, testing::Range(0, 3));

/// Walkers set out from the middles of tiles, at speeds from a crawl to far past the world's size.
constexpr std::string_view kPilgrims = R"-(
[kinds.flag]
start = 1
place = FLAG
rules = [{ on = "birth", do = ["x = floor(x) + 0.5", "y = floor(y) + 0.5"] }]
[kinds.pilgrim]
start = 60
speed = "if(id % 6 == 0, 1e6, 0.7 + id % 6)"
vars = { walked = 0, there = 0 }
senses.flag_ = { of = "flag", within = "inf" }
actions.go = { target = "flag_", reach = 0, do = "there = 1" }
rules = [{ on = "birth", do = ["x = floor(x) + 0.5", "y = floor(y) + 0.5"] }, { do = "walked += moved" }]
)-";

/// Returns how many could reach the flag.
int expect_pilgrims_arrive(const std::string& ground, const std::string& flag, uint64_t seed,
                           const std::function<bool(const Terrain&, int, int)>& is_blocked) {
  std::string text = ground + std::string(kPilgrims);
  text.replace(text.find("FLAG"), 4, flag);
  Outing run(kCpu, text, {}, seed);
  const std::shared_ptr<const Terrain> terrain = run.engine->state(0).setup.ground->terrain;
  const pathfinding::Map map(static_cast<int>(terrain->columns), static_cast<int>(terrain->rows),
                             false, [&](int x, int y) { return is_blocked(*terrain, x, y); });
  const auto tiles = [&](const std::string& kind) {
    const std::vector<float> xs = run.all(kind, "x");
    const std::vector<float> ys = run.all(kind, "y");
    std::vector<pathfinding::Tile> found;
    for (size_t i = 0; i < xs.size(); ++i)
      found.push_back({static_cast<int>(xs[i]), static_cast<int>(ys[i])});
    return found;
  };
  const std::vector<double> distances = map.distances_to(tiles("flag").at(0));
  std::vector<double> shortest;
  double longest = 0;
  for (const pathfinding::Tile tile : tiles("pilgrim")) {
    shortest.push_back(distances[map.number(tile)]);
    if (std::isfinite(shortest.back())) longest = std::max(longest, shortest.back());
  }
  for (int tick = 0; tick < longest + 2; ++tick) {
    for (const pathfinding::Tile tile : tiles("pilgrim")) EXPECT_TRUE(map.is_free(tile.x, tile.y));
    run.tick();
  }
  const std::vector<float> there = run.all("pilgrim", "there");
  const std::vector<float> walked = run.all("pilgrim", "walked");
  for (size_t i = 0; i < there.size(); ++i) {
    EXPECT_EQ(there[i], std::isfinite(shortest[i]) ? 1 : 0) << i;
    EXPECT_LE(walked[i], std::isfinite(shortest[i]) ? 1.05 * shortest[i] : 0) << i;
  }
  return static_cast<int>(std::ranges::count(there, 1));
}

TEST(Pilgrims, CrossGeneratedMaps) {
  int arrived = 0;
  uint64_t seed = 0;
  for (const std::string layout : {"continent", "islands", "inland", "continent", "islands"}) {
    arrived += expect_pilgrims_arrive(
        "world.size = [128, 128]\n[terrain]\nblocked = \"ground.water or ground.biome == "
        "'mountain'\"\n"
        "generate = { players = 2, layout = \"" +
            layout + "\" }\n",
        R"({ where = "ground.start == 0 and ground.start_distance == 0" })", ++seed,
        [](const Terrain& terrain, int x, int y) {
          const Biome biome = terrain.biomes[y * terrain.columns + x];
          return is_water(biome) || biome == Biome::Mountain;
        });
  }
  EXPECT_GT(arrived, 180);
  EXPECT_LT(arrived, 270);  // The rest are on other islands.
}

TEST(Pilgrims, ThreadAMazeThatAFormulaDraws) {
  // Each room opens to the left or upwards, so there is one way between any two.
  EXPECT_EQ(expect_pilgrims_arrive(
                R"-(
world.size = [41, 41]
[terrain]
tile = 1
blocked = """min(x, y) > 1 and if(floor(x) % 2 == floor(y) % 2, floor(x) % 2 == 1,
  floor(x) % 2 == (floor((x + 1) / 2) * (7 * floor((y + 1) / 2) + floor((x + 1) / 2))) % 5 % 2)"""
)-",
                "[40, 40]", 1,
                [](const Terrain&, int x, int y) {
                  const int column = (x + 1) / 2;
                  if (std::min(x, y) == 0) return false;
                  return x % 2 == y % 2
                             ? x % 2 == 1
                             : x % 2 == (column * ((y + 1) / 2) * 7 + column * column) % 5 % 2;
                }),
            60);
}

TEST(Pilgrims, LeaveABayThatFacesAwayFromTheFlag) {
  EXPECT_EQ(expect_pilgrims_arrive(R"-(
world.size = [40, 40]
terrain = { tile = 1, blocked = "floor(max(abs(x - 20), abs(y - 20))) == 15 and y > 5" }
)-",
                                   "[20, 38]", 1,
                                   [](const Terrain&, int x, int y) {
                                     return std::floor(std::max(std::abs(x - 19.5),
                                                                std::abs(y - 19.5))) == 15 &&
                                            y >= 5;
                                   }),
            60);
}

TEST_P(Walls, NobodyCrossesOneWhateverTheMoveAndSpeed) {
  Outing run = start(R"-(
world = { size = [20, 20], edges = "wrap" }
terrain = { tile = 1, blocked = "floor(x) == 5 or floor(x) == 10" }
[kinds.ant]
start = 60
place = [8, "20 * random()"]
speed = "10 ^ (id % 10 - 2)"
radius = 0.2
brain.pick = { top = 3 }
actions.roam = { move = "wander" }
actions.flee = { move = "away", to = [8, 3] }
actions.seek = { to = ["20 * random()", "20 * random()"], reach = 5, patience = 3 }
vars.walked = 0
rules = [{ do = "walked += moved" }]
)-");
  for (int tick = 0; tick < 40; ++tick)
    ASSERT_THAT(run.tick().all("ant", "x"), Each(testing::AllOf(testing::Ge(6), testing::Lt(10))));
  EXPECT_THAT(run.all("ant", "walked"), Each(testing::Gt(0.1F)));
}

constexpr std::string_view kLake = R"-(
world.size = [20, 20]
terrain = { tile = 1, blocked = "x > 10" }
)-";

TEST_P(Walls, AWandererBouncesAndAFugitiveTurns) {
  Outing run = start(std::string(kLake) + R"-(
[kinds.ball]
start = 1
place = [9, 5]
turn = 0
rules = [{ on = "birth", do = "heading = 0" }]
actions.roll = { move = "wander", speed = 3 }
[kinds.hare]
start = 1
place = [9, 5]
actions.flee = { move = "away", to = [6, 1], speed = 5 }
)-");
  run.tick();
  EXPECT_NEAR(run.first("ball", "x"), 8, 1e-4);
  EXPECT_NEAR(run.first("ball", "heading"), maths::kPi, 1e-4);
  EXPECT_NEAR(run.first("hare", "x"), 10, 1e-4);
  // It meets the wall 5 / 3 into its step, at 5 + 4 / 3, and runs along it for the rest.
  EXPECT_NEAR(run.first("hare", "y"), 5 + 4.0 / 3 + 10.0 / 3, 1e-3);
}

TEST_P(Walls, WalkersStartAreBornAndArePutAshore) {
  Outing run = start(std::string(kLake) + R"-(
[kinds.ant]
start = 400
actions.roam = { move = "wander", speed = 0 }
[kinds.bee]
start = 1
place = [15, 7.5]
vars.born_at = "x"
actions.roam = { move = "wander", speed = 0 }
rules = [{ when = "tick == 0", do = ["spawn(bee, x = 12, y = 3.5)", "x = 19"] }]
[kinds.lily]
start = 1
place = [15, 7.5]
)-");
  // Evenly over the land, and not heaped on the shore.
  const std::vector<float> xs = run.all("ant", "x");
  EXPECT_THAT(xs, Each(testing::Lt(10)));
  EXPECT_NEAR(std::ranges::count_if(xs, [](float x) { return x > 9; }), 40, 25);
  run.tick();
  EXPECT_THAT(run.all("bee", "x"), ElementsAre(9.875F, 9.875F));
  EXPECT_THAT(run.all("bee", "born_at"), ElementsAre(9.875F, 9.875F));
  EXPECT_EQ(run.first("lily", "x"), 15);
}

TEST_P(Walls, AStepPaysForEachTileThatItCrosses) {
  Outing run = start(R"-(
world.size = [20, 20]
terrain = { tile = 1, pace = "if(x < 4, 1, if(x < 12, 0.25, 0))" }
kinds.hiker = { is = "goer" }
kinds.bird = { is = "goer", pace = 1.5 }
[traits.goer]
start = 1
place = [0.5, 0.5]
speed = 2
actions = { far = { to = [19, 0.5], weight = 2 }, near = { to = [10, 0.5] } }
)-");
  // It can spend 8, and the first 3.5 take it to the slow ground.
  EXPECT_NEAR(run.tick(4).first("hiker", "x"), 4 + 0.25 * 4.5, 1e-4);
  EXPECT_EQ(run.first("bird", "x"), 12.5F);
  // Ground with no pace is blocked, so it never chose the far point.
  EXPECT_THAT(run.tick(30).first("hiker", "x"), FloatNear(10, 0.5F));
}

constexpr std::string_view kRiver = R"-(
world.size = [20, 20]
terrain = { tile = 1, blocked = "x > 10 and x < 14" }
[kinds.well]
start = 3
place = ["if(index == 0, 15, if(index == 1, 11.5, 1))", 5.5]
)-";

TEST_P(Walls, OnlyASenseThatIsWalkedToSkipsOtherRegions) {
  Outing run = start(std::string(kRiver) + R"-(
[traits.looker]
start = 1
place = [9, 5.5]
senses.dry = { of = "well", within = "inf", where = "other.id != 1" }
vars = { seen = 0, dry_x = 0 }
rules = [{ do = ["seen = dry.count", "dry_x = dry.x"] }]
[kinds]
hiker = { is = "looker", actions.go = { target = "dry" } }
bird = { is = "looker", actions.go = { target = "dry" }, blocked = false }
scout = { is = "looker", actions.roam = { move = "wander" } }
tower = { is = "looker" }
)-");
  run.tick();
  EXPECT_EQ(run.first("hiker", "seen"), 1);
  EXPECT_EQ(run.first("hiker", "dry_x"), 1);
  for (const std::string kind : {"bird", "scout", "tower"}) {
    EXPECT_EQ(run.first(kind, "seen"), 2);
    EXPECT_EQ(run.first(kind, "dry_x"), 15);
  }
}

constexpr std::string_view kDrinkers = R"-(
[kinds.deer]
start = 2
place = [7, 5.5]
senses.water = { of = "well", within = 5 }
vars.drunk = 0
actions.drink = { target = "water", reach = "1.6 + 0.1 * id", do = "drunk = 1" }
)-";

TEST_P(Walls, ATargetInWaterIsChosenOnlyIfItIsWithinReachOfTheBank) {
  // The bank is at 9.875, which is 1.625 from the well.
  Outing run = start(std::string(kRiver) + std::string(kDrinkers));
  EXPECT_THAT(run.tick(5).all("deer", "drunk"), ElementsAre(0, 1));
  EXPECT_THAT(run.all("deer", "x"), ElementsAre(7, 9.875F));
}

TEST_P(Walls, AChaseFailsWhenItsQuarryCrossesTheWater) {
  Outing run = start(std::string(kRiver) + R"-(
[kinds.gull]
start = 1
place = [9, 5]
rules = [{ when = "tick == 1", do = "x = 16" }]
[kinds.dog]
start = 1
place = [1, 5]
links.quarry = { of = "gull" }
senses.bird = { of = "gull", within = 20 }
actions.chase = { target = "quarry" }
rules = [{ when = "bird", do = "quarry = bird" }]
)-");
  EXPECT_EQ(run.tick(6).first("dog", "x"), 2);
}

TEST(Explanations, NameTheWallAndGiveTheWholePath) {
  const Outing run(
      kRef, std::string(kRiver) + std::string(kDrinkers) + "actions.swim = { to = [12, 9] }");
  const auto of = [&](uint64_t id) {
    return explain(run.initial.scenario, run.engine->state(0), {"deer", id}).value();
  };
  EXPECT_EQ(of(0).actions.at(0).unavailable, "the sense 'water' found nothing: no path leads to 1");
  EXPECT_THAT(of(0).actions.at(1).unavailable.value(),
              HasSubstr("there is no way to within reach"));
  EXPECT_TRUE(of(0).route.empty());
  EXPECT_THAT(of(1).route, ElementsAre(ElementsAre(7, 5.5F), ElementsAre(9.875F, 5.5F)));
}

TEST(BadWalls, AreRefusedWithTheirLineAndCause) {
  const std::string ant = "[kinds.ant]\nstart = 1\nactions.roam = { move = \"wander\" }\n";
  const std::vector<std::array<std::string, 3>> cases = {
      {"[terrain]\nblocked = \"day > 3\"\n" + ant, "test.toml:2", "worked out for each tile"},
      {"[terrain]\npace = \"random()\"\n" + ant, "test.toml:2", "worked out for each tile"},
      {"[terrain]\nblocked = true\n" + ant, "test.toml:2", "nowhere to walk"},
      {"[terrain]\n" + ant + "vars.v = 1\nblocked = \"v\"", "test.toml:6",
       "those that have a 'label'"},
      {ant + "pace = 2", "test.toml:4", "needs a [terrain] table"},
      {"[terrain]\ntile = 4\nblocked = \"cell.wall\"\n[kinds.cell]\ngrid = 2\nvars.wall = 0\n" +
           ant,
       "test.toml:3", "a 'tile' of 2 or less"},
      {"[terrain]\nblocked = \"ground.opaque\"\n" + ant, "test.toml:2", "is not known yet"},
      {ant + "radius = -1", "test.toml:4", "cannot be -1"}};
  for (const auto& [text, where, cause] : cases) {
    EXPECT_THAT([&] { Outing(kRef, text); }, testing::ThrowsMessage<InputError>(testing::AllOf(
                                                 HasSubstr(where), HasSubstr(cause))));
  }
}

}  // namespace
}  // namespace droves::test
