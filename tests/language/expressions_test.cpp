// Operators, functions, curves, params, and the names that every expression may read.
#include <numbers>

#include "tests/language/fixture.h"

namespace droves::language {
namespace {

DROVES_LANGUAGE_SUITE(Expressions);

struct Case {
  std::string expression;
  float value;
  float tolerance = 0;
};

/// Works out each case with `a` = 2, `b` = 3 and `c` = 0.5, first as params and then as vars, which
/// no back end can work out ahead of time.
void expect_values(const BackEnd& back_end, const std::vector<Case>& cases,
                   const std::string& preamble = "") {
  std::string vars = "[kinds.dot.vars]\n";
  std::string rules;
  for (size_t i = 0; i < cases.size(); ++i) {
    const std::string name = "v" + std::to_string(i);
    vars += name + " = -99\n";
    rules += "[[kinds.dot.rules]]\ndo = '" + name + " = " + cases[i].expression + "'\n";
  }
  const std::string inputs = "a = 2\nb = 3\nc = 0.5\n";
  const std::string dot = preamble + "\n[kinds.dot]\nstart = 1\n" + vars;
  for (const std::string& text : {dot + rules + "[params]\n" + inputs, dot + inputs + rules}) {
    Trial run(back_end, text, {}, 1);
    run.tick();
    for (size_t i = 0; i < cases.size(); ++i) {
      EXPECT_NEAR(run.first("dot", "v" + std::to_string(i)), cases[i].value, cases[i].tolerance)
          << cases[i].expression;
    }
    EXPECT_THAT(run.warnings(), IsEmpty());
  }
}

TEST_P(Expressions, OperatorsBindFromOrUpToPower) {
  expect_values(GetParam(), {{"a or b and 0", 1},
                             {"not a and 0", 0},
                             {"not a == b", 1},
                             {"a + 2 > b", 1},
                             {"a + b * 4", 14},
                             {"(a + b) * 4", 20},
                             {"a + 7 % b", 3},
                             {"-a % b", 1},
                             {"-a ^ 2", -4},
                             {"a * b ^ 2", 18},
                             {"a ^ -1", 0.5F}});
}

TEST_P(Expressions, OnlyPowerGroupsToTheRight) {
  expect_values(GetParam(), {{"10 - a - b", 5},
                             {"12 / a / b", 2},
                             {"12 / a * b", 18},
                             {"a * 5 % b", 1},
                             {"a ^ b ^ a", 512}});
}

TEST_P(Expressions, ComparisonsAndLogicGiveZeroOrOne) {
  expect_values(GetParam(), {{"a < b", 1},
                             {"a < 2", 0},
                             {"a <= 2", 1},
                             {"b <= a", 0},
                             {"b > a", 1},
                             {"a > 2", 0},
                             {"a >= 2", 1},
                             {"a >= b", 0},
                             {"a == 2", 1},
                             {"a == b", 0},
                             {"a != b", 1},
                             {"a != 2", 0},
                             {"a and b", 1},
                             {"a and 0", 0},
                             {"0 or -c", 1},
                             {"0 or a - 2", 0},
                             {"not c", 0},
                             {"not not b", 1}});
}

TEST_P(Expressions, ARemainderHasTheSignOfTheDivisor) {
  expect_values(GetParam(), {{"7 % b", 1},
                             {"-7 % b", 2},
                             {"7 % -b", -2},
                             {"-7 % -b", -1},
                             {"-6 % b", 0},
                             {"1.75 % c", 0.25F}});
}

TEST_P(Expressions, EveryOperationOnSmallNumbersRoundsToFloat32) {
  // (1 + 2^-12)^2 ends in 2^-24, so it rounds down to even. A fused multiply-add would leave that.
  expect_values(GetParam(), {{"1 + a / 33554432 - 1", 0},
                             {"(1 + a / 8192) * (1 + a / 8192) - 1.00048828125", 0},
                             {"5 / b", 5.0F / 3},
                             {"(a + b) / 3", 5.0F / 3}});
}

TEST_P(Expressions, ASmallWholePowerIsRepeatedMultiplication) {
  constexpr float kBase = 3 * 0.37F;
  expect_values(GetParam(), {{"(b * 0.37) ^ 3", kBase * kBase * kBase},
                             {"(b * 0.37) ^ b", kBase * kBase * kBase},
                             {"(-a) ^ b", -8},
                             {"b ^ 0", 1},
                             {"16 ^ c", 4}});
}

TEST_P(Expressions, ExactFunctions) {
  expect_values(GetParam(), {{"if(a, b, c)", 3},
                             {"if(a - 2, b, c)", 0.5F},
                             {"min(a, b, c, 7)", 0.5F},
                             {"max(a, c, b)", 3},
                             {"clamp(7, a, b)", 3},
                             {"clamp(c, a, b)", 2},
                             {"clamp(a, c, b)", 2},
                             {"lerp(a, b, c)", 2.5F},
                             {"lerp(a, b, 4)", 6},
                             {"abs(-a)", 2},
                             {"floor(a + c)", 2},
                             {"floor(-c)", -1},
                             {"round(a + c)", 3},
                             {"round(-c)", -1},
                             {"round(a + 0.4)", 2},
                             {"sqrt(8 * a)", 4},
                             {"hypot(b, 4)", 5}});
}

TEST_P(Expressions, TranscendentalFunctionsAndConstants) {
  using std::numbers::pi_v;
  expect_values(GetParam(), {{"exp(a * c)", std::numbers::e_v<float>, 3e-7F},
                             {"log(a)", std::numbers::ln2_v<float>, 1e-7F},
                             {"sin(pi / a / b)", 0.5F, 2e-7F},
                             {"cos(pi / b)", 0.5F, 2e-7F},
                             {"atan2(a, 0)", pi_v<float> / 2, 2e-7F},
                             {"atan2(-a, -a)", -0.75F * pi_v<float>, 3e-7F},
                             {"pi", pi_v<float>},
                             {"true", 1},
                             {"false", 0},
                             {"min(a, inf)", 2},
                             {"inf > a * 1e38 / 4", 1}});
}

TEST_P(Expressions, CurvesClampWhatGoesInAndWhatComesOut) {
  const std::string curves = R"toml(
    curves.bent = [[0, 0.25], [0.5, 0.5], [1, 0]]
    curves.steep = "4 * x - 1"
    curves.falling = "0.75 - x / 2"
  )toml";
  expect_values(GetParam(),
                {{"bent(c / 2)", 0.375F},
                 {"bent(c)", 0.5F},
                 {"bent(1.5 * c)", 0.25F},
                 {"bent(-a)", 0.25F},
                 {"bent(a)", 0},
                 {"steep(0.75 * c)", 0.5F},
                 {"steep(c / 4)", 0},
                 {"steep(1.5 * c)", 1},
                 {"falling(a)", 0.25F},
                 {"falling(-a)", 0.75F}},
                curves);
}

TEST_P(Expressions, TheWorldHasASizeAndAGround) {
  expect_values(GetParam(), {{"world.width", 100}, {"world.height", 100}});
  expect_values(GetParam(),
                {{"world.width", 30},
                 {"world.height", 20},
                 {"ground.red", 0x10},
                 {"ground.green", 0x80},
                 {"ground.blue", 0xff}},
                "world = { size = [30, 20], ground = '#1080ff' }");
}

TEST_P(Expressions, AParamFollowsThoseThatItIsWorkedOutFrom) {
  const std::string text = R"toml(
    params = { area = "side ^ 2", founders = 4, side = "8 * sqrt(founders)" }
    kinds.dot = { start = "founders", vars.room = "area" }
  )toml";
  EXPECT_EQ(start(text).all("dot", "room"), Values(4, 256));
  EXPECT_EQ(start(text, {{"founders", 9}}).all("dot", "room"), Values(9, 576));
}

TEST_P(Expressions, TheClockCountsFromZero) {
  const std::string text = R"toml(
    world.day = 4
    [kinds.dot]
    start = 1
    vars = { ticks = 0, days = 0, hour = 0 }
    rules = [{ do = ["ticks = tick", "days = day", "hour = time"] }]
  )toml";
  EXPECT_THAT(start(text).history("dot", "ticks", 6), ElementsAre(0, 1, 2, 3, 4, 5));
  EXPECT_THAT(start(text).history("dot", "days", 6), ElementsAre(0, 0, 0, 0, 1, 1));
  EXPECT_THAT(start(text).history("dot", "hour", 6), ElementsAre(0, 0.25, 0.5, 0.75, 0, 0.25));
}

TEST_P(Expressions, ADayHasAHundredTicksByDefault) {
  auto run = start("kinds.dot.start = 1");
  EXPECT_EQ(run.tick(99).clock().day, 0U);
  EXPECT_EQ(run.tick().clock().day, 1U);
}

TEST_P(Expressions, ADerivedValueIsAlwaysCurrent) {
  auto run = start(R"toml(
    [kinds.dot]
    start = 1
    vars = { mass = 1, before = 0, after = 0 }
    derived.twice = "2 * mass"
    rules = [{ do = ["before = twice", "mass = 5", "after = twice"] }]
  )toml");
  EXPECT_EQ(run.tick().first("dot", "before"), 2);
  EXPECT_EQ(run.first("dot", "after"), 10);
}

TEST_P(Expressions, AFilesOwnNameHidesABuiltInOne) {
  auto run = start(R"toml(
    params.pi = 3
    curves.exp = "x / 2"
    kinds.dot = { start = 1, vars.mixed = "pi + exp(1)" }
  )toml");
  EXPECT_EQ(run.first("dot", "mixed"), 3.5F);
}

TEST_P(Expressions, ComparisonsDoNotChain) {
  EXPECT_NO_THROW(start("kinds.dot.vars.v = '(1 < 2) < 3'"));
  EXPECT_THROW(start("kinds.dot.vars.v = '1 < 2 < 3'"), InputError);
}

}  // namespace
}  // namespace droves::language
