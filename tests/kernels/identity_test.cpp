// The same bits on every back end, at any number of threads, with any instruction set.
#include <gmock/gmock.h>
#include <hwy/targets.h>

#include <cfenv>
#include <set>

#include "host/sim/simulation.h"
#include "host/verify/compare.h"
#include "tests/kernels/agreement.h"
#include "tests/kernels/scaled.h"

namespace droves::test {
namespace {

using testing::Each;
using testing::Gt;

TEST(Identity, BuiltInScenariosAsShipped) {
  for (const BuiltIn& built_in : built_in_scenarios()) {
    SCOPED_TRACE(built_in.name);
    const std::string name(built_in.name);
    if (kGridModels.contains(name) || name == "frontier" || kScales.contains(name)) continue;
    const Comparison comparison =
        expect_same_everywhere(name == "bench"       ? scaled(name, 300)
                               : name == "patchwork" ? scaled(name, 60)
                                                     : open_initial_state(name),
                               900);
    EXPECT_GT(comparison.results.front().coverage.births, 0);
  }
}

TEST(Identity, BuiltInMindsAndClassicsOverMoreThanADay) {
  for (const auto& [name, scale] : kScales) {
    SCOPED_TRACE(name);
    EXPECT_GT(expect_same_everywhere(scaled(name, 150), 300).agents, 100);
  }
  for (const std::string& name : kGridModels) expect_same_everywhere(scaled(name, 150), 100);
}

// Large camps that are quick to breed and split, and a raid that empties one.
TEST(Identity, TheFrontierThroughColoniesAndRuins) {
  const Overrides params = {{"camps", 2}, {"elbow_room", 4}, {"crowded", 12}, {"year", 6}};
  const InitialState initial = from_text(R"toml(
extends = "frontier"
events.raid = { at = "day == 5", where = "id == 0", do = "raid = 1" }
kinds.camp.more_rules = [{ do = "fertility = 15" }]
)toml",
                                         params);
  const ref::CoverageCounts ran = expect_same_everywhere(initial, 700).results.front().coverage;
  EXPECT_THAT((std::array{ran.death_rules, ran.two_parents, ran.contested_claims}), Each(Gt(0)));
}

TEST(Identity, TheColonyThroughItsFirstWallsAndFires) {
  const ref::CoverageCounts ran =
      expect_same_everywhere(open_initial_state("colony"), 260).results.front().coverage;
  EXPECT_THAT((std::array{ran.undos, ran.map_changes}), Each(Gt(0)));
}

TEST(Identity, BuiltInScenariosAt2000Agents) {
  for (const BuiltIn& built_in : built_in_scenarios()) {
    SCOPED_TRACE(built_in.name);
    EXPECT_GT(expect_same_everywhere(scaled(std::string(built_in.name), 2000), 25).agents, 1000);
  }
}

TEST(Identity, BuiltInScenariosAt100000Agents) {
  for (const BuiltIn& built_in : built_in_scenarios()) {
    SCOPED_TRACE(built_in.name);
    const InitialState initial =
        scaled(std::string(built_in.name), built_in.name == "bench" ? 143'000 : 115'000);
    EXPECT_GT(expect_same(initial, {{Backend::Cpu, 2}, kCudaOnHost},
                          kScales.contains(std::string(built_in.name)) ? 2 : 4)
                  .agents,
              100'000);
  }
}

TEST(Identity, RandomScenarios) {
  constexpr int kScenarios = 200;
  Coverage coverage;
  int alive = 0;
  for (uint64_t seed = 1; seed <= kScenarios; ++seed) {
    SCOPED_TRACE("droves selftest --show --seed " + std::to_string(seed));
    const Comparison comparison = expect_same_everywhere(random_initial_state(seed), 100);
    coverage.add(comparison);
    alive += comparison.agents > 0 ? 1 : 0;
  }

  const ref::CoverageCounts& ran = coverage.total();
  EXPECT_THAT(coverage.unused_ops(), testing::IsEmpty());
  EXPECT_THAT(ran.forms, Each(Gt(0)));
  EXPECT_THAT(ran.reducers, Each(Gt(0)));
  EXPECT_THAT(ran.statements, Each(Gt(0)));
  EXPECT_THAT((std::array{ran.births,
                          ran.contested_kills,
                          ran.contested_writes,
                          ran.contested_births,
                          ran.contested_seats,
                          ran.contested_claims,
                          ran.contested_bags,
                          ran.contested_pairs,
                          ran.contested_homes,
                          ran.rival_finds,
                          ran.two_parents,
                          ran.death_rules,
                          ran.orders,
                          ran.later_steps,
                          ran.long_plans,
                          ran.seam_crossings,
                          ran.detours,
                          ran.bent_steps,
                          ran.second_steps,
                          ran.low_parts,
                          ran.skipped_writes,
                          ran.held_back,
                          ran.seats_by_turn,
                          ran.pursuits,
                          ran.map_changes,
                          ran.stopped_steps,
                          ran.walks_compared,
                          ran.wakings,
                          coverage.buffer_growths()}),
              Each(Gt(0)));
  EXPECT_THAT((std::array{ran.contested_lists, ran.undos}), Each(Gt(0)));
  EXPECT_GE(alive, kScenarios * 4 / 5);
}

TEST(Identity, ASmallVarKeepsItsLowPartWhenItIsReadThroughATrait) {
  expect_same_everywhere(from_text(R"toml(
[traits.t]
start=5
vars.v="random()"
rules=[{do=["v += 0.00001", {when="tick==999", do="v *= 99999"}]}]
[kinds]
b.is="t"
c.is="t"
[kinds.a]
start=50
vars.w=0
senses.s={of="t",within="inf"}
rules=[{do="w += s.v - 0.5"}]
)toml"),
                         10);
}

// Lists, single claims and kills that all compete for too little.
TEST(Identity, JointClaimsUnderContention) {
  const InitialState initial = from_text(R"toml(
labels.goods = ["ore", "coal", "gem"]
world = { size = 12, vars.fuel = { min = 0, max = 40 }, rules = [{ do = ["fuel += 9", "spawn(cart, 3)"] }] }
[kinds.cart]
limit = 12
vars = { bag = { per = "goods", slots = 5, stack = 2, start = 1 }, tip = { start = 4, min = 0 } }
[kinds.miner]
start = 90
vars.got = 0
links.own = { of = "cart", limit = 2 }
senses.cart = { of = "cart", within = "inf" }
brain = { weighted = true, pick.top = 5 }
rules = [
  { when = "random() < 0.3", claim = ["world.fuel -= 1", "own.bag[id % 3] -= 1"], do = "own = none" },
  { when = "random() < 0.1", claim = "world.fuel -= 1 + id % 4", do = "got += 1" },
]
[kinds.miner.actions]
fill = { target = "cart", move = "stay", claim = ["target.bag[id % 3] += 1", "target.bag[tick % 3] += 0.5", "world.fuel -= 0.3"] }
drop = { target = "cart", move = "stay", claim = "target.bag[id % 3] += 1 + id % 2" }
rent = { target = "cart", move = "stay", lasts = 3, keep = "random() < 0.7", claim = ["own = target", "target.tip -= 1"], undo = "target.tip += 1" }
wreck = { target = "cart", move = "stay", weight = 0.1, claim = ["world.fuel -= 3", "target.tip -= 1"], do = "kill(target)" }
steal = { target = "cart", move = "stay", weight = 0.02, do = "kill(target)" }
)toml",
                                         {});
  const ref::CoverageCounts ran = expect_same_everywhere(initial, 100).results.front().coverage;
  EXPECT_THAT((std::array{ran.contested_lists, ran.contested_bags, ran.undos}), Each(Gt(0)));
}

// Many strips of cells, searches that take several rounds, crowds, and ties on a lattice.
constexpr std::string_view kSearches = R"toml(
params = { wide = 300, high = 300 }
[world]
size = ["wide", "high"]
edges = "EDGES"
[kinds.post]
start = 100
place = ["wide * (index % 10) / 10", "high * floor(index / 10) / 10"]
[kinds.dot]
start = 700
place = ["if(index < 100, wide, wide * round(20 * random()) / 20)", "if(index < 100, 0, high * random())"]
speed = "3 * (id % 3)"
vars = { rare = "random() < 0.01", far = "if(index % 50 == 0, 200, 10 * random())", sum = 0 }
actions.roam = { move = "wander" }
rules = [{ do = "sum += post.distance + odd.distance + none.distance + twin.distance + crowd.count + top.distance + next.distance" }]
[kinds.dot.senses]
post = { of = "post", within = "inf" }
odd = { of = "dot", within = "inf", where = "other.rare" }
none = { of = "dot", within = 1e30, where = "other.far < 0" }
next = { of = "dot", within = 150, where = "other.far > far" }
twin = { of = "dot", within = "inf", where = "other.index % 97 == index % 97" }
crowd = { of = "dot", within = "far" }
top = { of = "dot", within = "2 * far", best = "floor(other.far - distance / 5)" }
)toml";

InitialState searches(const std::string& edges, float wide = 300, float high = 300) {
  std::string text(kSearches);
  return from_text(text.replace(text.find("EDGES"), 5, edges), {{"wide", wide}, {"high", high}});
}

TEST(Identity, WideSearchesInWorldsOfEveryShape) {
  for (const std::string edges : {"wall", "wrap"}) {
    for (const auto& [wide, high] :
         {std::pair{300.0F, 300.0F}, {0.5F, 4000}, {4000, 0.5F}, {1e7F, 1e7F}}) {
      SCOPED_TRACE(edges + " " + std::to_string(wide));
      expect_same_everywhere(searches(edges, wide, high), 3);
    }
  }
}

// A tight crowd across the seam or in the open, among strays. It bursts, and gathers elsewhere.
constexpr std::string_view kCrowds = R"toml(
params = { side = 1, middle = 0, share = 1 }
[world]
size = ["side", "side"]
edges = "EDGES"
[kinds.dot]
start = 800
place = ["if(random() < share, middle + random() - 0.5, side * random())", "if(random() < share, middle + random() - 0.5, side * random())"]
speed = 0.01
radius = 0.004
vars = { rare = "random() < 0.02", sum = 0 }
actions.roam = { move = "wander" }
rules = [
  { do = "sum += any.distance + odd.distance + none.distance + close.count + top.distance" },
  { when = "tick == 2", do = ["x = side * random()", "y = side * random()"] },
  { when = "tick == 4", do = ["x = side / 3 + random()", "y = round(4 * random())"] },
  { when = "random() < 0.05", do = "breed()" },
]
[kinds.dot.senses]
any = { of = "dot", within = "inf" }
odd = { of = "dot", within = "inf", where = "other.rare" }
none = { of = "dot", within = "inf", where = "other.rare > 1" }
close = { of = "dot", within = 0.1 }
top = { of = "dot", within = 0.5, where = "other.rare", best = "other.x - x" }
)toml";

InitialState crowds(const std::string& edges, float side, float middle, float share) {
  std::string text(kCrowds);
  return from_text(text.replace(text.find("EDGES"), 5, edges),
                   {{"side", side}, {"middle", middle}, {"share", share}});
}

TEST(Identity, CrowdsThatGetCellsOfTheirOwn) {
  for (const std::string edges : {"wall", "wrap"}) {
    SCOPED_TRACE(edges);
    expect_same_everywhere(crowds(edges, 200, 0, 0.8F), 7);
    expect_same_everywhere(crowds(edges, 1e7F, 300, 1), 7);
  }
}

// Work is counted here, where a benchmark would time it.
TEST(Cliffs, NoSearchLooksAtAWholeCrowdOrAtAllWhoAreNotEligible) {
  constexpr std::string_view kText = R"toml(
    params = { patch = 1, share = 1 }
    world.size = [1000, 1000]
    [kinds.dot]
    start = 4000
    place = ["500 * patch * random()", "500 * patch * random()"]
    vars = { rare = "random() < share", sum = 0 }
    senses.next = { of = "dot", within = "inf", where = "other.rare" }
    senses.all = { of = "dot", within = "inf", when = "index < 3" }
    rules = [{ do = "sum += next.distance + all.count" }]
  )toml";
  for (const EngineSpec entry : {kCpu, kCudaOnHost}) {
    for (const Overrides& params :
         {Overrides{{"patch", 0.001F}}, Overrides{{"share", 0}}, Overrides{{"share", 0.0005F}}}) {
      const InitialState initial = from_text(kText, params);
      const std::unique_ptr<Engine> engine = engine_for(initial, entry);
      initial.begin(*engine);
      tick(*engine, 2);
      const std::vector<SenseCost> costs = engine->take_sense_costs();
      ASSERT_EQ(costs.size(), 1);
      EXPECT_EQ(initial.model().kinds[0].senses[costs[0].sense].name, "all");
      EXPECT_EQ(costs[0].pairs, 2 * 3 * 4000);
    }
  }
}

TEST(Identity, EveryInstructionSet) {
  std::vector<InitialState> initial_states = {scaled("bench", 500), searches("wrap"),
                                              scaled("boids", 300)};
  for (const std::string& name : kGridModels) initial_states.push_back(scaled(name, 1400));
  for (uint64_t seed = 1; seed <= 12; ++seed) initial_states.push_back(random_initial_state(seed));
  std::vector<uint64_t> expected;
  expected.reserve(initial_states.size());
  for (const InitialState& initial : initial_states)
    expected.push_back(hash_after(initial, kRef, 15));

  // A lower bit is a wider set. Each round takes the widest that is left away.
  std::set<std::string> seen;
  for (int64_t sets = hwy::SupportedTargets(); sets != 0; sets &= sets - 1) {
    hwy::SetSupportedTargetsForTest(sets);
    if (!seen.insert(kernels::cpu_instruction_set()).second) continue;
    for (size_t i = 0; i < initial_states.size(); ++i) {
      EXPECT_EQ(hash_after(initial_states[i], kCpu, 15), expected[i])
          << kernels::cpu_instruction_set() << ", scenario " << i;
    }
  }
  hwy::SetSupportedTargetsForTest(0);
  EXPECT_GE(seen.size(), 2);
}

uint64_t bench_hash() {
  Simulation simulation(open_initial_state("bench", 1, {{"n", 20'000}}),
                        {.backend = Backend::Cpu, .threads = 3});
  for (int i = 0; i < 20; ++i) simulation.step();
  return simulation.hash();
}

TEST(Identity, TheHostsRoundingModeChangesNothing) {
  const uint64_t expected = bench_hash();
  Simulation simulation(open_initial_state("bench", 1, {{"n", 20'000}}),
                        {.backend = Backend::Cpu, .threads = 5});
  // The two new threads inherit the mode.
  std::fesetround(FE_UPWARD);
  for (int i = 0; i < 20; ++i) simulation.step();
  const int mode = std::fegetround();
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(simulation.hash(), expected);
  EXPECT_EQ(mode, FE_UPWARD);
}

// What users have saved or published depends on these. They change only with `kRulesRevision`.
TEST(Identity, PinnedHashes) {
  EXPECT_EQ(hash_text(bench_hash()), "c40af1a6d4d55a99");
  EXPECT_EQ(hash_text(hash_after(open_initial_state("natural_selection"), kCpu, 5000)),
            "20155d76afccb861");
}

}  // namespace
}  // namespace droves::test
