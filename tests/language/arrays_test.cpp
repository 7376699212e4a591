// Vectors and tables: vars, genes and derived values with a `per`.
#include <cmath>

#include "tests/language/fixture.h"

namespace droves::language {
namespace {

DROVES_LANGUAGE_SUITE(Arrays);

/// A table of three rows and two columns, and so one that a swap of its axes would upset.
std::string with_lists(const std::string& text) {
  return "labels = { rows = ['a', 'b', 'c'], two = 2 }\n" + text;
}

TEST_P(Arrays, ATableStartsFromAFormulaATableOrAList) {
  auto run = start(with_lists(R"toml(
    [world.vars]
    sums = { per = ["rows", "two"], start = "10 * each + each2" }
    some = { per = ["rows", "two"], start = { a = 7, c = { 1 = 5 } } }
    all = { per = ["rows", "two"], start = [[1, 2], [3, 4], "each2 + 5"], max = [9, 3, 9] }
  )toml"));
  const auto table = [&](const std::string& name) {
    std::vector<double> values;
    for (const char* element : {"[a][0]", "[a][1]", "[b][0]", "[b][1]", "[c][0]", "[c][1]"})
      values.push_back(run.world_var(name + element));
    return values;
  };
  EXPECT_THAT(table("sums"), ElementsAre(0, 1, 10, 11, 20, 21));
  EXPECT_THAT(table("some"), ElementsAre(7, 7, 0, 0, 0, 5));
  EXPECT_THAT(table("all"), ElementsAre(1, 2, 3, 3, 5, 6));
}

TEST_P(Arrays, AnIndexOutsideItsOwnListReadsAndWritesNothing) {
  auto run = start(with_lists(R"toml(
    world.vars.t = { per = ["rows", "two"], start = "1 + 10 * each + each2" }
    world.vars.hits = { per = ["rows", "two"] }
    metrics.hits = "total(world.hits)"
    [kinds.dot]
    start = 20
    vars.own = { per = ["rows", "two"] }
    derived = { i = "floor(id / 4) - 0.5", j = "id % 4 - 0.5", read = "world.t[i][j]", kept = "total(own)", found = "own[i][j]" }
    rules = [{ do = ["own[i][j] += read", "world.hits[i][j] += 1", "world.hits['a'][j] += 10"] }]
  )toml"));
  const Values expected = {0, 0, 0, 0, 0, 1, 2, 0, 0, 11, 12, 0, 0, 21, 22, 0, 0, 0, 0, 0};
  EXPECT_EQ(run.all("dot", "read"), expected);
  EXPECT_EQ(run.tick().save_and_resume().all("dot", "kept"), expected);
  EXPECT_EQ(run.all("dot", "found"), expected);
  EXPECT_EQ(run.metric("hits"), 6 + 100);
  EXPECT_EQ(run.world_var("hits[a][1]"), 51);
  EXPECT_EQ(run.world_var("hits[c][0]"), 1);
}

TEST_P(Arrays, ASenseLooksUpARelationEitherWayRound) {
  auto run = start(with_lists(R"toml(
    world.vars.hate = { per = ["rows", "rows"], start = { a = { b = 1, c = 1 }, b = { c = 1 } } }
    [kinds.dot]
    start = 3
    vars = { side = { label = "rows", start = "id" }, hates = 0, hated = 0 }
    senses.foe = { of = "kin", within = "inf", where = "world.hate[side][other.side]" }
    senses.threat = { of = "kin", within = "inf", where = "world.hate[other.side][side]" }
    rules = [{ do = ["hates = foe.count", "hated = threat.count"] }]
  )toml"));
  EXPECT_THAT(run.tick().all("dot", "hates"), ElementsAre(2, 1, 0));
  EXPECT_THAT(run.all("dot", "hated"), ElementsAre(0, 1, 2));
}

TEST_P(Arrays, EachLoopsOverARowAColumnTheDiagonalOrAll) {
  auto run = start(with_lists(R"toml(
    world.vars.t.per = ["rows", "rows"]
    [[world.rules]]
    do = ["t['a'][each] += 1", "t[each]['a'] += 10", "t[each][each] += 100", "t[each][each2] += 1000 * (each < each2)"]
  )toml"));
  EXPECT_EQ(run.tick().world_var("t[a][a]"), 111);
  EXPECT_EQ(run.world_var("t[a][c]"), 1001);
  EXPECT_EQ(run.world_var("t[c][a]"), 10);
  EXPECT_EQ(run.world_var("t[c][b]"), 0);
}

TEST_P(Arrays, AWholeArrayIsAssignedAllAtOnce) {
  auto run = start(with_lists(R"toml(
    world.vars.mix = { per = "rows", start = [1, 1, 2] }
    world.vars.usual.per = "rows"
    world.rules = [{ do = ["mix = mix / total(mix)", "usual = mean(dot, mix) + total(usual)"] }]
    [kinds.dot]
    start = 1
    vars.mix = { per = "rows", start = [2, 2, 4] }
    vars.in_turn = { per = "rows", start = 2 }
    rules = [{ do = ["mix = mix / total(mix)", "in_turn[each] = total(in_turn)"] }]
  )toml"));
  EXPECT_EQ(run.tick().first("dot", "mix[b]"), 0.25);
  EXPECT_EQ(run.first("dot", "mix[c]"), 0.5);
  EXPECT_EQ(run.first("dot", "in_turn[c]"), 6 + 10 + 2);
  EXPECT_EQ(run.world_var("mix[c]"), 0.5);
  EXPECT_EQ(run.world_var("usual[c]"), 4);
}

TEST_P(Arrays, ANetworkIsRowsDottedWithDerivedVectors) {
  auto run = start(with_lists(R"toml(
    [kinds.dot]
    start = 2
    genes.w = { per = ["rows", "two"], start = [[0.5, -1], [0.25, 0.5], [0, 2]] }
    genes.bias = { per = "rows", start = { c = -1 } }
    derived.input = { per = "two", is = [1, "id"] }
    derived.h = { per = "rows", is = "tanh(dot(w[each], input) + bias)" }
    derived.picked = "h[id + 1]"
    derived.strongest = "best(rows, h)"
  )toml"));
  const auto near_tanh = [](double v) {
    return FloatNear(static_cast<float>(std::tanh(v)), 1e-7F);
  };
  EXPECT_THAT(run.all("dot", "h[a]"), ElementsAre(near_tanh(0.5), near_tanh(-0.5)));
  EXPECT_THAT(run.all("dot", "picked"), ElementsAre(near_tanh(0.25), near_tanh(1)));
  EXPECT_THAT(run.all("dot", "strongest"), ElementsAre(0, 2));
}

TEST_P(Arrays, ArraysPassToFunctionsNewbornsAndSums) {
  auto run = start(with_lists(R"toml(
    functions.gap = { of = ["a", "b"], is = "sqrt(total((a - b) ^ 2))" }
    functions.twice = { of = "v", is = "2 * v" }
    [kinds.clan]
    vars.w.per = ["rows", "two"]
    links.members.from = "dot.home"
    derived.all = "total(members.sum(other.w))"
    [kinds.dot]
    start = 1
    genes.w = { per = ["rows", "two"], start = { a = [3, 0], c = [0, 4] } }
    links.home.of = "clan"
    senses.any = { of = "clan", within = "inf" }
    derived.apart = "gap(twice(twice(w)), home.w)"
    rules = [{ when = "tick == 0", do = "spawn(clan, w = twice(w))" }, { do = "home = any" }]
  )toml"));
  EXPECT_EQ(run.first("dot", "apart"), 20);
  EXPECT_EQ(run.tick(2).first("clan", "w[c][1]"), 8);
  EXPECT_EQ(run.first("dot", "apart"), 10);
  EXPECT_EQ(run.first("clan", "all"), 7);
}

TEST_P(Arrays, ATableOfMoreThanAListsLengthCanBeTotalled) {
  auto run = start(R"toml(
    labels.side = 24
    world.vars.t = { per = ["side", "side"], start = "each2" }
    metrics.all = "total(world.t)"
  )toml");
  EXPECT_EQ(run.metric("all"), 24 * 23 * 12);
}

TEST_P(Arrays, EachElementComesFromEitherParentOnItsOwn) {
  auto run = start(with_lists(R"toml(
    [kinds.dot]
    start = 2
    genes.w = { per = ["rows", "two"], start = "id" }
    senses.mate = { of = "kin", within = "inf" }
    derived.from_mate = "total(w)"
    rules = [{ do = [{ when = "id == 0", do = ["conceive(mate)", "breed(2000)"] }, "die()"] }]
  )toml"));
  const Values from_mate = run.tick().all("dot", "from_mate");
  EXPECT_THAT(how_many(from_mate, 3), AsByChance(20.0 / 64, 2000));
  EXPECT_THAT(how_many(from_mate, 6), AsByChance(1.0 / 64, 2000));
}

TEST_P(Arrays, ASpreadMutatesEachElementByANormalAmount) {
  auto run = start(with_lists(R"toml(
    [kinds.dot]
    start = 1
    genes.w = { per = "rows", start = 5, chance = [1, 1, 0.25], spread = [2, 2, 1] }
    derived = { near = "abs(w['a'] - 5) < 2", far = "w['a'] > 9", both = "w['a'] > 5 and w['b'] > 5" }
    rules = [{ do = ["breed(4000)", "die()"] }]
  )toml"));
  EXPECT_THAT(how_many(run.tick().all("dot", "near"), 1), AsByChance(0.6827, 4000));
  EXPECT_THAT(how_many(run.all("dot", "far"), 1), AsByChance(0.02275, 4000));
  EXPECT_THAT(how_many(run.all("dot", "both"), 1), AsByChance(0.25, 4000));
  EXPECT_THAT(how_many(run.all("dot", "w[c]"), 5), AsByChance(0.75, 4000));
}

}  // namespace
}  // namespace droves::language
