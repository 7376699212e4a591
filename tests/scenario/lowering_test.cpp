// Every back end runs what the loader lowers, so comparing them cannot find a fault here. The
// expected values are worked by hand.
#include <cctype>
#include <cmath>
#include <fstream>
#include <set>
#include <sstream>

#include "cpu_ref/reference.h"
#include "host/verify/random_scenario.h"
#include "tests/scenario/loading.h"
#include "tests/scenario/make_setup.h"

namespace droves::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsSubsetOf;
using ::testing::SizeIs;

std::unique_ptr<Engine> started(const Scenario& scenario, int ticks = 0) {
  std::unique_ptr<Engine> engine = ref::make_engine(scenario.model, {});
  const Setup setup = make_setup(*scenario.model, 1);
  engine->start({&setup, 1});
  for (int tick = 0; tick < ticks; ++tick) engine->tick();
  return engine;
}

std::vector<double> metrics_after(int ticks, const std::string& text) {
  std::vector<double> values;
  for (const auto& value : started(load(text), ticks)->metrics(0)) values.push_back(value.value());
  return values;
}

std::set<uint64_t> streams_of(const Model& model) {
  std::set<uint64_t> streams;
  for (ExprId id = 0; id < model.exprs.size(); ++id) streams.insert(model.exprs[id].stream);
  streams.erase(0);
  return streams;
}

std::set<uint64_t> streams_in(const std::string& text) { return streams_of(*load(text).model); }

TEST(Lowering, ExpressionsHaveTheirValues) {
  const std::string head = R"-(
    params = { two = 2, half = 0.5, pi = 3 }
    world = { size = [30, 20], ground = "#10ff08" }
    [curves]
    ramp = [[0, 0], [0.5, 0.25], [1, 1]]
    late = [[0.25, 1], [0.75, "half"]]
    step = [[0, 0], [0.5, 0], [0.5, 1], [1, 1]]
    odd = [[0, 0.1], [0.3, 0.7], [0.9, 0.2], [1, 0.6]]
    steep = "two * x - 0.5"
    twice = "ramp(ramp(x))"
    sin = "1 - x"
    [metrics]
    m = )-";
  const std::vector<std::pair<std::string, float>> cases = {
      {"1 + two * 3", 7},
      {"(1 + two) * 3", 9},
      {"7 - two - 1", 4},
      {"8 / two / two", 2},
      {"-two ^ 2", -4},
      {"two ^ -1", 0.5F},
      {"two ^ 3 ^ 2", 512},
      {"two ^ 8", 256},
      {"3 * -two", -6},
      {"-7 % 3", 2},
      {"7 % -3", -2},
      {"1 + 7 % two", 2},
      {"1 or 0 and 0", 1},
      {"not 0 and 0", 0},
      {"not two == 3", 1},
      {"not not two", 1},
      {"(1 < two) < 1", 0},
      {"two + 1 >= 3", 1},
      {"two != 2", 0},
      {"true + true + false", 2},
      {"1e2 + .5 + 2.", 102.5F},
      {"min(5, two, 3, 4)", 2},
      {"max(1, two, 7)", 7},
      {"if(half, 3, 4)", 3},
      {"clamp(9, 0, two)", 2},
      {"lerp(two, 6, half)", 4},
      {"round(-2.5)", -3},
      {"hypot(3, two + two)", 5},
      {"inf > 3e38", 1},
      {"world.width - world.height", 10},
      {"ground.red + ground.green * 100 + ground.blue * half", 25520},
      // A scenario's own names hide built-in ones.
      {"pi", 3},
      {"sin(0.25)", 0.75F},
      // Curves clamp at both ends, are flat beyond their points, and are exact at them.
      {"ramp(half / 2)", 0.125F},
      {"ramp(0.75)", 0.625F},
      {"ramp(-two)", 0},
      {"ramp(two)", 1},
      {"late(0)", 1},
      {"late(half)", 0.75F},
      {"late(0.9)", 0.5F},
      {"step(0.49)", 0},
      {"step(half)", 1},
      {"odd(0)", 0.1F},
      {"odd(0.3)", 0.7F},
      {"odd(0.9)", 0.2F},
      {"odd(1)", 0.6F},
      {"steep(0.1)", 0},
      {"steep(half)", 0.5F},
      {"steep(0.9)", 1},
      {"twice(half)", 0.125F},
  };
  for (const auto& [expression, value] : cases) {
    EXPECT_THAT(metrics_after(0, head + '"' + expression + '"'), ElementsAre(value)) << expression;
  }
}

TEST(Lowering, FoldsConstantsAndWritesOutSmallPowers) {
  const Scenario scenario = load(R"-(
    params = { p = 2 }
    metrics = { a = "2 * 3 + 1", b = "p ^ 3", c = "p * p * p", d = "p ^ 9", e = "0 * p" })-");
  const Model& model = *scenario.model;
  const auto node = [&](size_t metric) { return model.exprs[model.metrics[metric].value.expr]; };
  EXPECT_EQ(node(0).form, Form::Constant);
  EXPECT_EQ(node(0).value, 7);
  EXPECT_EQ(model.metrics[1].value.expr, model.metrics[2].value.expr);
  EXPECT_EQ(node(3).op, Op::Power);
  EXPECT_EQ(node(4).op, Op::Multiply);  // Not 0: p may be set to inf.
}

TEST(Lowering, ADerivedValueReadsTheAgentThatItIsReadThrough) {
  // The fox is at 0. Hares 0, 1 and 2 are at 3, 6 and 9, with a bulk of 10, 20 and 30.
  const std::string text = R"-(
    [kinds.hare]
    start = 3
    place = ["3 + 3 * index", 0]
    dna = { start = "CGT", length = 5 }
    vars.size = "1 + index"
    derived.bulk = "10 * size"
    [kinds.fox]
    start = 1
    place = [0, 0]
    vars = { size = 15, a = 0, b = 0, c = 0, d = 0, e = 0 }
    derived = { bulk = "size", beaten = "other.bulk > bulk", meal = "target.bulk - bulk" }
    senses.prey = { of = "hare", within = 50, where = "beaten" }
    senses.none = { of = "hare", within = 2 }
    actions.eye = { target = "prey", move = "stay", do = "a = meal" }
    [[kinds.fox.rules]]
    do = ["b = prey.bulk + prey.id", "c = 100 * prey.count + prey.distance",
          "d = none + none.bulk + none.dna(1) + none.distance", "e = prey.dna(1, 4) + prey.dna(0)"]
    [metrics]
    a = "sum(fox, a)"
    b = "sum(fox, b)"
    c = "sum(fox, c)"
    d = "sum(fox, d)"
    e = "sum(fox, e)")-";
  EXPECT_THAT(metrics_after(1, text), ElementsAre(5, 21, 206, 2, 6));

  const Scenario scenario = load(text);
  const Kind& fox = scenario.model->kinds[0];
  ASSERT_THAT(fox.derived, SizeIs(1));
  EXPECT_EQ(fox.derived[0].name, "bulk");
  EXPECT_FALSE(fox.senses[0].counted);
  EXPECT_TRUE(fox.senses[1].counted);
}

TEST(Lowering, StartsFollowWhatTheyRead) {
  EXPECT_THAT(metrics_after(0, R"-(
    world.vars = { a = "b + 1", b = "world.c * 2", c = 3 }
    [kinds.dot]
    start = "world.a"
    place = ["z", 1]
    genes.g = "z + 1"
    vars = { a = { start = 99, max = "g + x" }, z = 4 }
    [metrics]
    a = "mean(dot, a)"
    n = "count(dot)")-"),
              ElementsAre(9, 7));
}

TEST(Lowering, IndexCountsChildrenOnlyWhereTheArgumentSaysIt) {
  // The parent with index 1 has children 0, 1 and 2: (0 + 1 + 2) + 3 * 10.
  EXPECT_THAT(metrics_after(1, R"-(
    kinds.egg.vars.v = 0
    [kinds.hen]
    start = 2
    derived.rank = "10 * index"
    rules = [{ when = "index == 1", do = "spawn(egg, 3, v = index + rank)" }]
    [metrics]
    m = "sum(egg, v)")-"),
              ElementsAre(33));
}

TEST(Lowering, InnerAggregatesComeFirst) {
  const std::string text = R"-(
    kinds.dot = { start = 5 }
    metrics.m = "sum(dot, id, id > mean(dot, id))")-";
  EXPECT_THAT(metrics_after(0, text), ElementsAre(3 + 4));
  EXPECT_EQ(load(text).model->aggregates[0].reducer, Reducer::Mean);
}

TEST(Lowering, TheEdgeIsCoveredEvenly) {
  const std::vector<double> shares = metrics_after(0, R"-(
    world.size = [30, 10]
    kinds.dot = { start = 4000, place = "edge" }
    [metrics]
    a = "mean(dot, y == 0)"
    b = "mean(dot, y == 10)"
    c = "mean(dot, x == 0)"
    d = "mean(dot, x == 30)"
    e = "mean(dot, x < 15)"
    f = "mean(dot, y < 5)"
    g = "mean(dot, heading < -pi / 2)")-");
  const std::vector<double> expected = {0.375, 0.375, 0.125, 0.125, 0.5, 0.5, 0.25};
  EXPECT_THAT(shares, ::testing::Pointwise(::testing::DoubleNear(0.03), expected));
}

TEST(Lowering, DefaultsAreFilledIn) {
  const Scenario scenario = load(R"-(
    [kinds.dot]
    speed = 3
    limit = inf
    senses.near = { of = "dot", within = 1 }
    actions.a = { patience = "inf", cooldown = 0 }
    actions.b = { target = "near", until = "near.moved", speed = 2, cooldown = 4 }
    [kinds.still])-");
  const Model& model = *scenario.model;
  const auto value = [&](const Formula& formula) { return model.exprs.evaluate(formula.expr, {}); };
  const Kind& dot = model.kinds[0];
  const Action& a = dot.actions[0];
  const Action& b = dot.actions[1];
  EXPECT_EQ(model.name, "t");
  EXPECT_FALSE(dot.limit || a.patience || a.cooldown || model.kinds[1].reads_moved);
  EXPECT_TRUE(b.cooldown && dot.reads_moved);
  EXPECT_EQ(a.move, Move::Stay);
  EXPECT_EQ(b.move, Move::To);
  EXPECT_THAT((std::vector{value(a.speed), value(b.speed), value(a.lasts), value(b.lasts),
                           value(b.reach), value(dot.turn), value(dot.brain.rethink)}),
              ElementsAre(3, 2, 1, INFINITY, 0.5F, 0.3F, 1));
  EXPECT_EQ(model.sites[b.speed.site].key, "kinds.dot.actions.b.speed");
  EXPECT_EQ(model.sites[b.speed.site].location.line, 7);
  EXPECT_EQ(model.sites[b.reach.site].key, "kinds.dot.actions.b.reach");
}

TEST(Lowering, DrawsAreSaltedWhereTheyAreWritten) {
  const Scenario scenario = load(R"-(
    [kinds.dot]
    vars = { a = 0, b = 0 }
    derived = { own = "random()", paired = "if(luck(), distance, 0)" }
    senses.s = { of = "dot", within = "random()", where = "random()", best = "own" }
    senses.t = { of = "dot", within = 1, where = "paired", best = "other.own" }
    rules = [{ do = "breed(a = normal(), b = own)" }])-");
  const ExprPool& pool = scenario.model->exprs;
  const Kind& dot = scenario.model->kinds[0];
  const Expr own = pool[dot.senses[0].best.value().expr];
  const Expr others = pool[dot.senses[1].best.value().expr];
  const std::vector<Argument>& arguments = dot.rules[0].body[0].arguments;
  EXPECT_EQ(pool[dot.senses[0].within.expr].salt, Salt::None);
  EXPECT_EQ(pool[dot.senses[0].where].salt, Salt::OtherId);
  EXPECT_EQ(pool[pool[dot.senses[1].where].args[0]].salt, Salt::OtherId);
  EXPECT_EQ(own.salt, Salt::None);
  EXPECT_EQ(others.salt, Salt::None);
  EXPECT_EQ(others.subject.who, Who::Other);
  EXPECT_EQ(others.stream, own.stream);
  EXPECT_EQ(pool[arguments[0].value.expr].salt, Salt::ChildIndex);
  EXPECT_EQ(pool[arguments[1].value.expr].salt, Salt::None);
}

TEST(Streams, EachDrawHasItsOwn) {
  // Each kind draws its x, y and heading: 6. The rules draw 2, 2 and 1.
  EXPECT_THAT(streams_in(R"-(
    kinds.a.rules = [{ do = "x = random() + random()" }, { do = "x = random() + random()" }]
    kinds.b.rules = [{ do = "x = random()" }])-"),
              SizeIs(11));
}

TEST(Streams, OutlastEditsElsewhere) {
  const std::set<uint64_t> before = streams_in(R"-(
    [kinds.dot]
    vars = { v = "random()" }
    rules = [{ when = "luck() < 0.5", do = "v += random()" },
             { name = "n", do = "v = normal()" }])-");
  const std::set<uint64_t> after = streams_in(R"-(
    metrics.m = "mean(dot, random())"
    kinds.ant.vars.v = "random()"
    [kinds.dot]  # Reordered, respaced and added to.
    rules = [
      { do = "a = random()" },
      { name = "n", when = "random() < 0.1", do = "v = 2 * normal()" },
      { do = ["v+=random()"], on = "tick", when = "luck()<0.5" },
    ]
    vars = { v = { start = "random()", max = "1 + random()" }, a = "random()" })-");
  EXPECT_THAT(before, SizeIs(7));
  EXPECT_THAT(before, IsSubsetOf(after));
}

TEST(ResolvedText, LoadsToTheSameModel) {
  std::vector<std::string> texts = {R"(about = "\"q\" \\ \t \n \u00e9"
                                       params = { a = 1e-7, b = -inf, c = 1e30, d = true })"};
  for (const BuiltIn& built_in : built_in_scenarios()) {
    texts.push_back("extends = \"" + std::string(built_in.name) + '"');
  }
  for (uint64_t seed = 0; seed < 20; ++seed) texts.push_back(random_scenario(seed));
  const auto keys_of = [](const Model& model) {
    std::vector<std::string> keys = {model.name, model.about};
    for (const Site& site : model.sites) keys.push_back(site.key + " = " + site.text);
    return keys;
  };
  for (const std::string& text : texts) {
    const Scenario first = load(text);
    const Scenario second = parse_scenario(first.text, "elsewhere/other.toml");
    EXPECT_EQ(second.text, first.text);
    EXPECT_EQ(keys_of(*second.model), keys_of(*first.model));
    EXPECT_EQ(streams_of(*second.model), streams_of(*first.model));
    EXPECT_EQ(bare_setup(*second.model, 1).params, bare_setup(*first.model, 1).params);
  }
}

std::string reference_page() {
  std::ostringstream page;
  page << std::ifstream(DROVES_SOURCE_DIR "/docs/language.md").rdbuf();
  return page.str();
}

TEST(ReferencePage, ItsExamplesMakeOneLivingScenario) {
  const std::string page = reference_page();
  const std::string fence = "```toml";
  std::string joined;
  for (size_t at = page.find(fence); at != std::string::npos; at = page.find(fence, at)) {
    at += fence.size();
    const std::string example = page.substr(at, page.find("```", at) - at);
    if (example.find("extends") == std::string::npos) {
      joined += example;
    } else {
      EXPECT_EQ(errors_in(example), "");
    }
  }
  const Scenario scenario = load(joined);
  EXPECT_THAT(scenario.warnings, SizeIs(0));
  ASSERT_EQ(scenario.model->kinds.at(2).name, "hare");
  EXPECT_GT(started(scenario, 200)->count(0, 2), 0);
}

TEST(ReferencePage, ListsEveryFunction) {
  const std::string page = reference_page();
  for (const OpInfo& op : kOps) {
    const std::string spelling = op.spelling;
    if (std::isalpha(spelling[0]) == 0) continue;
    EXPECT_NE(page.find('`' + spelling + '('), std::string::npos) << spelling;
  }
}

TEST(RandomScenarios, AllLoadAndDiffer) {
  std::set<std::string> bodies;
  for (uint64_t seed = 0; seed < 200; ++seed) {
    const std::string text = random_scenario(seed);
    ASSERT_EQ(errors_in(text), "") << text;
    ASSERT_EQ(random_scenario(seed), text);
    bodies.insert(text.substr(text.find('\n')));
  }
  EXPECT_THAT(bodies, SizeIs(200));
}

TEST(RandomScenarios, StaySmallAndMostlyAlive) {
  int alive = 0;
  for (uint64_t seed = 0; seed < 30; ++seed) {
    const Scenario scenario = load(random_scenario(seed));
    const std::unique_ptr<Engine> engine = started(scenario, 100);
    uint64_t agents = 0;
    uint64_t cells = 0;
    uint64_t bricks = 0;
    for (KindId kind = 0; kind < scenario.model->kinds.size(); ++kind) {
      const std::string& name = scenario.model->kinds[kind].name;
      (name == "moss" ? cells : (name == "masonry" ? bricks : agents)) += engine->count(0, kind);
    }
    EXPECT_LE(agents, 320) << seed;
    EXPECT_LE(cells, 21 * 21) << seed;  // Nobody senses these, so they cost the reference little.
    EXPECT_LE(bricks, 32 * 32) << seed;
    alive += agents > 0 ? 1 : 0;
  }
  EXPECT_GE(alive, 27);
}

}  // namespace
}  // namespace droves::test
