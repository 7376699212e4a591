// The loader's messages about functions, arrays and fields.
#include "tests/scenario/messages.h"

namespace droves::test {
namespace {

TEST(Errors, InFunctions) {
  expect_each("",
              {{"functions.f = @'v * v'", "a function is a table"},
               {"functions.@f.of = ['v']", "needs 'is'"},
               {"functions.f = { of = ['v', '@v'], is = 1 }", "two arguments are named 'v'"},
               {"functions.f = { of = '@other', is = 1 }", "cannot name an argument"},
               {"functions.f = { of = 'v', is = 'v +@' }", "the text ends"},
               {"functions.f = { of = @[" + repeated("'v', ", 33) + "], is = 1 }", "at most 32"},
               {"curves.f = 'x'\nfunctions.@f.is = 1", "already names a curve"},
               {"functions.@f.is = 'f()'", "a cycle among functions or curves: f -> f"},
               {"curves.@c = 'f(x)'\nfunctions.f = { of = 'v', is = 'c(v)' }", "c -> f -> c"}});
  expect_each("kinds.k = { start = 1, vars.size = 0, links.pal.of = 'k', speed = 'f(size)' }\n",
              {{"functions.f = { of = ['a', 'b'], is = 1 }", "f() takes 2 arguments, not 1"},
               {"functions.f = { of = 'value', is = '@valeu' }", "did you mean 'value'?"},
               {"functions.f = { of = 'pal', is = '@pal.size' }", "never an agent"},
               {"functions.f = { of = 'v', is = '@v[0]' }", "takes no square brackets"}});
  expect_each("kinds.k.start = 1\nfunctions.f = { of = 'v', is = 'count(k, id > @v)' }\n",
              {{"metrics.m = 'mean(k, f(id))'", "cannot be read in an aggregate"},
               {"expect.e = 'f(k) > 0'", "is worked out where the function is called"}});
}

TEST(Errors, FunctionsThatMultiplyMeetALimit) {
  std::string text = "metrics.m = 'f40(tick)'\n[functions]\nf0 = { of = 'v', is = 'v' }\n";
  for (int i = 1; i <= 40; ++i) {
    const std::string call = "f" + std::to_string(i - 1) + "(v)";
    text += "f" + std::to_string(i) + " = { of = 'v', is = '" + call + " + " + call + "' }\n";
  }
  EXPECT_THAT(errors_in(text), testing::HasSubstr("has more than 100000 terms"));
}

TEST(Errors, InArrays) {
  const auto in_rule = [](const std::string& statement, const std::string& message) {
    return Case{"rules = [{ do = \"" + statement + "\" }]", message};
  };
  expect_each(
      "labels = { ab = ['a', 'b'], many = 65 }\n[kinds.k]\nvars.n = 0\nvars.v.per = 'ab'\n"
      "vars.t.per = ['ab', 'many']\n",
      {in_rule("n = @t['a']", "pick one, as in t['a']['0']"),
       in_rule("@t = 0", "set them all with t[each][each2]"),
       in_rule("breed(@v = 1)", "set them all with v[each]"),
       in_rule("n = v[0][@1]", "one index too many"),
       in_rule("n = t[0][@65]", "'many' has places 0 to 64"),
       in_rule("v = @t[0]", "each of 'many', where 'ab' is expected"),
       in_rule("n = @dot(t, v)", "NAME[each] is one row"),
       in_rule("n = dot(v, @n)", "this is one number"),
       in_rule("n = total(@v[0])", "this is one number"),
       in_rule("v[each] = @each2", "'each2' stands only"),
       {"vars.u.per = @['ab', 'ab', 'ab']", "one list or two, not 3"},
       {"vars.u.per = @8", "as in hidden = 8"},
       {"vars.@u.per = ['many', 'many']", "more than 4096 values"},
       {"vars.u = { per = 'ab', start = @[1, 2, 3] }", "needs 2 items"},
       {"vars.u = { per = ['ab', 'ab'], start.b = { @c = 1 } }", "unknown key 'c'"},
       {"vars.u = { per = ['ab', 'ab'], slots = @2 }", "one list of goods"},
       {"derived.@d.per = 'ab'", "needs 'is'"},
       {"derived.d = { per = @['many', 'many'], is = 1 }", "more than 4096 values"},
       {"derived.@d = { per = 'ab', is = [1, 'd[0]'] }", "a cycle"},
       {"genes.g = { chance = 1, step = 1, spread = @1 }", "a 'step' or by a 'spread'"}});
  expect_each("", {{"labels.n = @2.5", "from 1 to 256 labels, not 2.5"}});
}

TEST(Errors, InFields) {
  const auto in_rule = [](const std::string& keys, const std::string& message) {
    return Case{"rules = [{ " + keys + " }]", message};
  };
  expect_each(
      "kinds.ant.vars.v = 0\n[kinds.cell]\ngrid = 10\nvars.scent = 0\ngenes.g = 0\n"
      "derived.blur = 'around(scent)'\nsenses.guest = { of = 'ant', within = 1 }\n",
      {in_rule("do = 'diffuse(@scnet, 0.1)'", "did you mean 'scent'?"),
       in_rule("do = 'diffuse(@g, 0.1)'", "the cell's own vars"),
       in_rule("on = 'birth', do = '@diffuse(scent, 0.1)'", "a tick, dawn or dusk rule"),
       in_rule("when = 'guest', do = @'diffuse(scent, 0.1)'", "cannot depend on a sense"),
       in_rule("do = 'scent = cell.@scnet(0, 0)'", "did you mean 'scent'?"),
       in_rule("do = 'scent = cell.@blur(0, 0)'", "keep 'blur' in a var"),
       in_rule("do = 'scent = @cell.scent(0)'", "takes 2 arguments"),
       in_rule("do = 'spawn(ant, v = cell.scent(@random(), 0))'", "a birth rule can read"),
       {"vars.u = '@cell.scent(0, 0)'", "cannot be read at a point"},
       {"[world.vars]\nu = '@cell.scent(0, 0)'", "cannot be read at a point"},
       {"[[kinds.ant.rules]]\ndo = '@diffuse(v, 0.1)'", "a kind that has a 'grid'"}});
}

TEST(Errors, TheRatesOfOneVarMeetALimit) {
  EXPECT_THAT(errors_in("[kinds.cell]\ngrid = 10\nvars.v = 0\nrules = [{ do = [" +
                        repeated("'diffuse(v, x)', ", 500) + "] }]"),
              testing::HasSubstr("more than 400 levels"));
}

TEST(Warnings, OfFunctionsGenesAndRates) {
  expect_each("labels.ab = ['a', 'b']\n[kinds.cell]\ngrid = 10\n",
              {{"[functions]\n@f.is = 1", "nothing reads the function 'f'"},
               {"genes.@g = { per = 'ab', spread = 1 }", "gene 'g' never mutates"},
               {"vars.v = 0\nrules = [{ do = ['diffuse(v, @20)', 'v = v'] }]", "counts as 0.8"}},
              true);
}

}  // namespace
}  // namespace droves::test
