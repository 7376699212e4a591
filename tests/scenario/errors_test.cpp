// What the loader says of scenarios that are wrong.

#include "tests/scenario/messages.h"

namespace droves::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr const char* kHare = R"-(
params.burn = 1
world.vars.rain = 0
kinds.grass = {}
[kinds.hare]
dna.length = 4
genes.pace = 1
vars.energy = 1
derived.afraid = "near.distance < 2"
senses.near = { of = "hare", within = 5 }
)-";

TEST(Errors, InToml) {
  expect_each("", {
                      {"a=[1,@}", "not valid TOML"},
                      {"[params]\nburn = 0@,5", "decimal point"},
                      {"params = { burn = 0,5 @}", "decimal point"},
                      {"name = @“Hares”", "curly quote"},
                      {"params.burn = @−1", "plain minus"},
                      {"params.gr@öße = 1", "not valid TOML"},
                      {"@```toml\nname = \"a\"\n```", "Markdown"},
                      {"kinds.hare.speed = 2 @* pace", "goes in quotes"},
                      {"name = @2024-01-02", "no dates"},
                      {"format = @2", "only format = 1"},
                      {std::string("\x89PNG\r\n\x1a\n\0\0\0", 11), "binary file"},
                  });
}

TEST(Numbers, OneTooSmallToHoldIsZero) {
  const Scenario scenario =
      load("about = '1e-400'\nparams = { a = 1e-400, b = -2.5E-999, c = 1e-3 }");
  EXPECT_THAT(bare_setup(*scenario.model, 1).params, ElementsAre(0, 0, 0.001F));
  EXPECT_EQ(scenario.model->about, "1e-400");
}

TEST(Errors, InDirectors) {
  const std::string world = "world.vars = { rain = 0, sky = { per = 'l' } }\nlabels.l = ['a']\n";
  const std::string lever = "{ min = 0, max = 1, rate = 1 }";
  expect_each(world + "[director.d]\nvalue = 1\nband = [0, 2]\n",
              {{"@lags = 1", "did you mean 'lag'?"},
               {"lag = @-1", "below 0"},
               {"lag = @inf", "cannot be inf"},
               {"for = @'world'", "leave 'for' out"},
               {"raise.@d_push = " + lever, "kept by director 'd'"},
               {"raise.@p = " + lever + "\n[params]\np = 1", "is a param"},
               {"lag = '@day'", "reads only params"},
               {"for = '@camp'", "unknown kind 'camp'"},
               {"raise.@rian = " + lever, "the world has no var 'rian'; did you mean 'rain'?"},
               {"raise.@sky = " + lever, "one plain number"},
               {"raise.rain = " + lever + "\nlower.@rain = " + lever, "already a lever"},
               {"raise.@rain = { min = 0, max = 1 }", "a 'rate'"},
               {"raise.rain = { min = @2, max = 1, rate = 1 }", "above its 'max'"},
               {"raise.rain = { min = 0, max = 1, rate = @-1 }", "below 0"},
               {"[metrics]\n@d_inside = 1", "needs the name 'd_inside'"}});
  expect_each(world, {{"[director]\n@value = 1", "[director.NAME]"},
                      {"[director.@d]\nvalue = 1", "needs a 'band'"},
                      {"[director.@d]\nband = [0, 1]", "needs a 'value'"},
                      {"director.d = { value = 1, band = @3 }", "[low, high]"},
                      {"director.d = { value = 1, band = @[2, 1] }", "backwards"},
                      {"director.d = { value = 1, band = @[2, inf] }", "inf"},
                      {"metrics.m = 'best(@rain, 1)'", "the name of a list"}});
}

TEST(Errors, InKeys) {
  expect_each(
      "",
      {
          {"[@kind.hare]", "unknown key 'kind' at the top level; did you mean 'kinds'?"},
          {"kinds.hare.@Speed = 1", "did you mean 'speed'? Case matters"},
          {"kinds.hare.vars.v = { @strat = 1 }", "did you mean 'start'?"},
          {"kinds.hare.brain.type = @\"gaop\"", "did you mean 'goap'?"},
          {"kinds.hare.brain.pick = @\"top\"", "{ top = N }"},
          {"kinds.hare.brain.weighted = @1", "must be true or false"},
          {"kinds.hare.vars = @3", "must be a table, not a number"},
          {"kinds.hare.speed = @[1]", "a number or an expression"},
          {"kinds.hare.speed = @nan", "not a number"},
          {"kinds.hare.start = @-1", "cannot be -1"},
          {"kinds.hare.look.color = @\"red\"", "#rrggbb"},
          {"kinds.hare.dna.start = \"AC@UG\"", "not 'U'"},
          {"kinds.hare.dna = { length = 2, start = @\"ACG\" }", "has 3 letters"},
          {"kinds.hare.dna.length = @1025", "1 to 1024"},
          {"kinds.hare.senses.@s = { of = \"hare\" }", "needs 'within'"},
          {"kinds.hare.senses.s = { of = \"@hair\", within = 1, where = \"other.v\" }",
           "unknown kind 'hair'"},
          {"kinds.hare.actions.a.move = @\"away\"", "needs a 'target' or a 'to'"},
          {"[kinds.hare.rules]\ndo = \"die()\"", "[[kinds.hare.rules]]"},
          {"kinds.hare.rules = [@{ when = 1 }]", "needs a 'do'"},
          {"world.rules = [{ name = \"a\", do = [] }, { name = @\"a\", do = [] }]", "two rules"},
          {"world.edges = @\"warp\"", "did you mean 'wrap'?"},
          {"world.size = @[0, 5]", "width is 0"},
          {"world.size = @[5, \"1 - 3\"]", "height is -2"},
          {"world.size = @[2,5, 10]", "[width, height]"},
          {"world.day = @0", "a day is 0 ticks"},
          {"params.@p = { min = 1 }", "needs a 'value'"},
          {"params.@p = { value = 0, min = 1 }", "below its min of 1"},
          {"curves.c = [[0.5, 0], @[0.2, 1]]", "left to right"},
          {"curves.c = @[[0, 0]]", "from 2 to 64 points"},
      });
}

TEST(Errors, InNames) {
  expect_each(kHare, {
                         {"vars.@age = 1", "reserved"},
                         {"vars.@\"top speed\" = 1", "cannot name a var"},
                         {"vars.@burn = 1", "already names a param"},
                         {"derived.@pace = 1", "already names a gene"},
                         {"[metrics]\n@hare = 1", "already names a kind"},
                         {"[metrics]\n@day = 1", "reserved"},
                         {"speed = \"2 * @enrgy\"", "unknown name 'enrgy'; did you mean 'energy'?"},
                         {"speed = \"near.@pase\"", "did you mean 'pace'?"},
                         {"speed = \"@nearr.pace\"", "did you mean 'near'?"},
                         {"speed = \"world.@rian\"", "did you mean 'rain'?"},
                         {"speed = \"@sqr(2)\"", "did you mean 'sqrt'?"},
                         {"speed = \"doing(@run)\"", "unknown action 'run'"},
                         {"speed = \"@rain\"", "write 'world.rain'"},
                         {"speed = \"@free\"", "'other.free'"},
                         {"speed = \"@dna(2, 3)\"", "letters are 0 to 3"},
                         {"actions.a = { target = \"@naer\", do = \"target.v = 1\" }",
                          "did you mean 'near'?"},
                         {"derived.@a = \"b\"\nderived.b = \"a + 1\"\nspeed = \"b\"",
                          "derived values: a -> b -> a"},
                         {"vars.@a = { max = \"b\" }\nvars.b = \"a\"", "a -> b -> a"},
                         {"[curves]\n@c = \"c(x)\"", "curves: c -> c"},
                     });
  expect_each("", {{"params = { @a = \"b\", b = \"c\", c = \"a\" }\nworld.day = \"a\"",
                    "a -> b -> c -> a"}});
}

TEST(Errors, SuggestANameOnlyIfItIsClose) {
  const auto said = [](const std::string& key) { return errors_in(kHare + key); };
  EXPECT_THAT(said("speed = 'sigmoid(1)'"), testing::EndsWith("unknown function 'sigmoid'"));
  EXPECT_THAT(said("speed = 'vx'"), testing::EndsWith("unknown name 'vx'"));
  EXPECT_THAT(said("speed = 'ground.black'"), testing::EndsWith("the ground has no 'black'"));
  EXPECT_THAT(said("colour = 1"), testing::EndsWith("unknown key 'colour' in kinds.hare"));
}

TEST(Errors, GiveTheCauseWhenANameIsNoSlip) {
  expect_each(kHare, {{"speed = '@sinh(1)'", "write '(exp(v) - exp(-v)) / 2'"},
                      {"speed = 'ground.@road_x(1)'", "has no 'road'"},
                      {"rules = [{ do = '@age = 1' }]", "counted by the engine"},
                      {"rules = [{ do = 'breed(@age = 1)' }]", "counted by the engine"},
                      {"rules = [{ do = '@day += 1' }]", "kept by the clock"},
                      {"rules = [{ do = 'world.@width = 1' }]", "the world's 'size'"}});
}

TEST(Errors, InArgumentsWithBrackets) {
  expect_each("labels.l = ['a', 'b']\n[kinds.k]\nvars = { v = 0, bag.per = 'l' }\n",
              {{"rules = [{ do = 'breed(@v[each] = bag[each])' }]", "has no 'per'"},
               {"rules = [{ do = 'breed(@bga[each] = bag[each])' }]", "did you mean 'bag'?"},
               {"rules = [{ do = 'breed(bag[@v] = 1)' }]", "a label or 'each'"},
               {"rules = [{ do = 'breed(bag[each] = 1, @bag[1] = 2)' }]", "set twice"},
               {"speed = 'if(@bag[0] = 1, 2, 3)'", "write '=='"}});
}

TEST(Errors, InSyntax) {
  expect_each(std::string(kHare) + "speed = ",
              {
                  {R"("1 < pace @< 3")", "do not chain"},
                  {R"-("(1 + 2@")-", "expected ')'"},
                  {R"("1 +@")", "the text ends"},
                  {R"("pace @= 1")", "write '=='"},
                  {R"-("if(@pace = 1, 2, 3)")-", "write '=='"},
                  {R"("pace @&& 1")", "write 'and'"},
                  {R"("0@,5 * pace")", "decimal point"},
                  {R"("@2pace")", "write '*'"},
                  {R"("@1e39")", "out of range"},
                  {R"-("@clamp(1, 2)")-", "takes 3 arguments, not 2"},
                  // The column is right in every kind of string.
                  {R"('1 + @nope')", "unknown name"},
                  {R"("1\t+\u0020@nope")", "unknown name"},
                  {"\"\"\"\n  1 + \\\n  2 +\n  @nope\"\"\"", "unknown name"},
                  {"'''1 +\n @nope'''", "unknown name"},
              });
  expect_each("", {{R"(params.p = { help = "größer", value = "1 + @nope" })", "unknown name"}});
}

TEST(Errors, InWhatMayBeReadWhere) {
  expect_each(
      kHare,
      {
          {R"(senses.s = { of = "hare", within = 1, where = "@near.distance" })",
           "cannot be read in a sense"},
          {R"(senses.s = { of = "hare", within = 1, when = "@other.pace" })", "'where' and 'best'"},
          {R"(senses.s = { of = "hare", within = 1, where = "other.@afraid" })",
           "through another agent"},
          {R"(look.size = "@afraid")", "'afraid' reads a sense"},
          {R"(vars.v = "@near")", "is a sense"},
          {R"(rules = [{ on = "dusk", when = "@near", do = [] }])", "in a dusk rule"},
          {R"(actions.a.when = "@target.pace")", "has a 'target'"},
          {R"-(speed = "@count(hare)")-", "only world rules and metrics"},
          {"[metrics]\nm = \"@energy\"", "try mean(KIND, energy)"},
          {"[metrics]\nm = \"@rain\"", "write 'world.rain'"},
          {"[metrics]\nm = \"count(hare, @near)\"", "is a sense"},
          {"[metrics]\nm = \"mean(grass, @dna(0))\"", "has no DNA"},
          {"[curves]\nc = \"x * @random()\"", "reads only params"},
      });
  expect_each("", {{R"(params.p = "@tick")", "reads only params"}});
}

TEST(Errors, InStatements) {
  expect_each(
      std::string(kHare) + "[kinds.hare.actions.a]\ntarget = \"near\"\n",
      {
          {R"(do = "@pace = 1")", "is a gene"},
          {R"(do = "@afraid = 1")", "cannot be set"},
          {R"(do = "@burn += 1")", "is a param"},
          {R"(do = "target.@x = 1")", "only another agent's vars"},
          {R"(do = "@target.energy *= 2")", "'*='"},
          {R"(do = "@near.energy = 2")", "only through 'target', a link and 'world'"},
          {R"(do = "energy @== 2")", "expected '='"},
          {R"-(do = "@end_day()")-", "only in a world rule"},
          {R"-(do = "@kill(near)")-", "kill(target)"},
          {R"-(begin = "@kill(target)")-", "only directly"},
          {R"-(do = [{ when = 1, do = "@kill(target)" }])-", "only directly"},
          {R"-(do = ["kill(target)", "@kill(target)"])-", "already kills"},
          {R"-(do = "breed(x = 1, @x = 2)")-", "set twice"},
          {R"-(do = "spawn(grass, 1, @energy = 2)")-", "'grass' has no var 'energy'"},
          {R"-(do = "@shift_dna(4, 1)")-", "letters are 0 to 3"},
          {R"-(do = "@bred()")-", "did you mean 'breed'?"},
          {"[[kinds.hare.rules]]\non = \"birth\"\ndo = \"@world.rain += 1\"", "newborn's own"},
      });
  expect_each("", {{R"-(world.rules = [{ do = "@die()" }])-", "a world rule has none"}});
}

constexpr const char* kTies = R"-(
labels = { trades = ["none", "smith"], goods = ["none", "ore"] }
traits.beast = { vars.size = 1 }
kinds.turf = { grid = 10 }
kinds.hut = { start = 1, is = "beast", links.folk = { from = "man.home" } }
[kinds.man]
is = "beast"
vars = { job = { label = "trades" }, bag = { per = "goods" } }
links = { home = { of = "hut", limit = 2 }, mate = { of = "kin", mutual = true }, pal = { of = "man" } }
senses.near = { of = "beast", within = 1 }
)-";

Case in_rule(const std::string& statement, const std::string& message,
             const std::string& on = "tick") {
  return {"rules = [{ on = '" + on + "', do = \"" + statement + "\" }]", message};
}

TEST(Errors, InLabels) {
  expect_each(
      kTies,
      {
          in_rule("job = @'ore'", "'ore' is not one of 'trades'"),
          in_rule("job = @'smyth'", "did you mean 'smith'?"),
          in_rule("job = @smith", "the label goes in single quotes"),
          in_rule("job = @'smith", "no closing quote"),
          in_rule("size = @'none'", "is in both 'goods' and 'trades'"),
          in_rule("size = bag[@job]", "mixes a label of 'goods' with one of 'trades'"),
          in_rule("size = bag[@2]", "places 0 to 1"),
          in_rule("size = @bag", "pick one, as in bag['none']"),
          in_rule("@size[0] = 1", "takes no square brackets"),
          in_rule("size = total(@size)", "a var that has a 'per'"),
          {"genes.g = { label = '@jobs' }", "no list 'jobs'"},
          {"[kinds.cart]\nvars.load = { slots = @2 }", "a bag needs 'per'"},
          {"[kinds.cart]\nvars.load = { per = 'goods', slots = 2, stack = @0 }", "more than 0"},
          {"[kinds.cart]\nvars.load = { per = 'goods', start = { @oer = 1 } }",
           "did you mean 'ore'?"},
      });
  expect_each("", {{"labels.a = ['x', @'x']", "twice"}, {"labels.a = @[]", "from 1 to 256"}});
}

TEST(Errors, InLinks) {
  expect_each(
      kTies,
      {
          in_rule("@home = near", "has a limit, so it is set by a claim"),
          in_rule("@mate = pal", "is mutual, so it is set by a claim"),
          in_rule("pal = @home", "must be a 'man', and is a 'hut'"),
          in_rule("pal = @3", "must be an agent"),
          in_rule("size = @home == pal", "a 'hut' is never a 'man'"),
          in_rule("size = home.@folk.size", "is many agents"),
          in_rule("size = pal.pal.pal.pal.@pal.size", "more than 4 links"),
          in_rule("pal.@mate = none", "only its own agent can set"),
          in_rule("breed(@mate = self)", "only a claim can set it"),
          in_rule("conceive(@home)", "must be a 'man'"),
          in_rule("size = @home.free", "seats are counted with the senses", "dawn"),
          in_rule("@pal = self", "only to another agent", "birth"),
          in_rule("@die()", "dead already", "death"),
          in_rule("die(@starved)", "single quotes"),
          {"genes.g = '@pal.size'", "a link cannot be read in a value at birth"},
          {"[kinds.cart]\nlinks.load = { of = 'beast' }\nrules = [{ do = 'load = @self' }]",
           "must be a 'hut' or 'man', and is a 'cart'"},
          {"[kinds.cart]\nlinks.load = { of = 'beast' }\nderived.d = 'load.@job'",
           "kind 'hut' has no 'job'"},
          {"[kinds.cart]\nlinks.load = { of = 'beast', mutual = @true }",
           "between agents of one kind"},
          {"rules = [{ claim = ['@mate = pal', 'size -= 1'] }]", "cannot go with another claim"},
          {"actions.a = { target = 'pal', claim = '@mate = target', do = 'kill(target)' }",
           "cannot go with another claim or a kill"},
          {"rules = [{ claim = ['home = near', '@home = pal.home'] }]", "'home' is set twice"},
          {"[kinds.cart]\nlinks.driver = { of = 'man', mutual = @true }",
           "between agents of one kind"},
          {"[kinds.cart]\nlinks.crew = { from = '@man.home' }", "holds a 'hut', not a 'cart'"},
          {"[kinds.cart]\nlinks = { up = { of = 'kin' }, down = { from = 'cart.up' } }\nderived.@n "
           "= 'down.sum(other.n)'",
           "a cycle"},
      });
}

TEST(Errors, InTraitsAdvertsGridsAndEvents) {
  expect_each(
      kTies,
      {
          in_rule("size = near.@job", "kind 'hut' has no 'job'"),
          in_rule("spawn(@beast)", "takes one kind"),
          in_rule("@spawn(turf)", "is a grid"),
          in_rule("size = @around(size)", "only in a kind that has a 'grid'"),
          {"[kinds.cart]\nis = '@baest'", "did you mean 'beast'?"},
          {"[traits.loop]\nis = '@loop'\n[kinds.cart]\nis = 'loop'", "a cycle among traits"},
          {"[traits.big]\nvars.@size = 2\n[kinds.cart]\nis = ['beast', 'big']", "set the same key"},
          {"[kinds.well.adverts.draw]\nfor = '@men'\nwithin = 1", "did you mean 'man'?"},
          {"[kinds.well.adverts.@draw]\nfor = 'man'", "needs 'within'"},
          {"[kinds.well.adverts.draw]\nfor = 'man'\nwithin = 1\nrelief.@thirst = 1",
           "has no var 'thirst'"},
          {"[kinds.well.adverts.draw]\nfor = 'man'\nwithin = 1\nwhen = @'target.x > near.x'",
           "cannot read a sense"},
          {"[kinds.folk]\nstart = @'my folk.csv'", "write start = { file = \"my folk.csv\" }"},
          {"[kinds.dust]\ngrid = @0.001", "it must have from 1 to 16777216"},
          {"[kinds.dust]\ngrid = 1\nstart = @3", "takes no 'start'"},
          {"[kinds.dust]\ngrid = 1\nrules = [{ do = '@x += 1' }]", "never move"},
          {"[events.raid]\nat = 1\nfor = 'man'\norder = @'flee'", "has no action 'flee'"},
          {"[events.raid]\nat = 1\ndo = 'spawn(man)'\ncount = @2", "needs a 'for'"},
      });
}

TEST(Errors, InLevelsOfDetail) {
  expect_each(kTies, {
                         {"[kinds.dust]\ngrid = 1\nevery = @2", "give its rules an 'every'"},
                         {"[kinds.cart]\nevery = @0", "cannot be 0"},
                         {"[kinds.cart]\nevery = @'wait'\nderived.wait = 'dt'", "cannot read 'dt'"},
                         {"[metrics]\nstep = '@dt'", "needs an agent"},
                         {"[world.vars]\ndt = 2\n[kinds.cart]\nspeed = '@dt'", "write 'world.dt'"},
                     });
}

TEST(Errors, InCellsAndGatedSenses) {
  expect_each(
      "kinds.lot.grid = 10\nkinds.rock = {}\n[kinds.ant]\n",
      {
          {"occupies = @'rock'", "names one kind that has a 'grid'"},
          {"grid = 5\noccupies = @'lot'", "whose cells never move"},
          {"occupies = 'lot'\n[kinds.bee]\noccupies = @'lot'", "'ant' occupies this grid already"},
          in_rule("@jump()", "its kind needs occupies"),
          in_rule("step(@rock)", "takes one kind that has a 'grid'"),
          in_rule("step(lot, @6)", "one of 4 cells, or 8"),
          {"grid = @0", "must be above 0"},
          {"grid = 5\nvars.v = '@around(x)'", "around() cannot be read in"},
          {"grid = 5\nderived.d = 'around(x, @9)'", "24, 48 or 80"},
          {"senses.s = { of = 'rock', within = 1, shape = @'sqare' }", "did you mean 'square'?"},
          {"senses.@a = { of = 'rock', within = 1, when = 'b' }\n"
           "senses.b = { of = 'rock', within = 'a.count' }",
           "a cycle among senses"},
      });
}

TEST(Names, TwoSensesAreStillComparedAsNumbersAndAFilesOwnNamesHideNewOnes) {
  EXPECT_EQ(errors_in(R"-(
    params = { none = 0, each = 1 }
    kinds.kin = { start = 1, vars = { dx = 1, conceived = 2 } }
    [kinds.a]
    senses = { b = { of = "kin", within = 1 }, c = { of = "a", within = 1 } }
    rules = [{ when = "b == c and b == none and b.dx + b.conceived > each", do = "die()" }]
  )-"),
            "");
}

TEST(Errors, InSeatsAndClaims) {
  expect_each(
      kHare,
      {
          {"actions.a.seat = @'arrival'", "needs a 'target'"},
          {"actions.a = { target = 'near', seat = @'arival' }", "did you mean 'arrival'?"},
          {"actions.a.target = '@hare'", "'near' looks at that kind"},
          {"actions.a.target = '@grass'", "add one with of = \"grass\""},
          {"senses.s = { of = 'wolf', within = 1, where = '@fangs' }\n[kinds.wolf]\nvars.fangs = 1",
           "did you mean 'other.fangs'?"},
          {"seats = '@near'", "cannot be read in a kind's seats"},
          {"actions.a.claim = '@x -= 1'", "a claim takes from a var"},
          {"actions.a.claim = '@world.rain = 1'", "a claim takes from a var"},
          {"actions.a.claim = ['world.rain -= 1', @2]", "must be"},
          {"actions.a.claim = ['world.rain -= 1', '@die()']", "a claim takes from a var"},
          {"actions.a.undo = '@die()'", "also runs when the agent has died"},
          {"actions.a.undo = 'energy = @near'", "cannot be read in an 'undo'"},
          {"actions.a = { target = 'near', undo = '@kill(target)' }",
           "directly in an action's 'do'"},
          {"actions.a.when = 'cooldown(@b)'", "unknown action 'b'"},
          {"rules = [{ on = 'birth', claim = @'world.rain -= 1' }]", "a birth rule cannot claim"},
          {"rules = [{ claim = '@target.energy -= 1' }]", "only in an action"},
      });
}

TEST(Errors, InTrees) {
  const std::string head = std::string(kHare) + "actions.hop = {}\nbrain.type = 'tree'\n";
  expect_each(head + "brain.root = 'top'\n",
              {
                  {"nodes.top.selector = ['@hpo']", "did you mean 'hop'?"},
                  {"nodes.top = { selector = 'hop', sequence = @'hop' }", "either a 'selector' or"},
                  {"nodes.top.sequence = @[]", "at least one node or action"},
                  {"nodes.@loop.sequence = 'top'\nnodes.top.selector = 'loop'", "loop"},
                  {"nodes.top.selector = 'hop'\nnodes.@hop.selector = 'top2'\nnodes.top2.selector "
                   "= 'top3'\n"
                   "actions.top3 = {}",
                   "already names an action"},
              });
  std::string doubling = "brain.root = @'n0'\nnodes.n40.selector = 'hop'\n";
  for (int i = 0; i < 40; ++i) {
    const std::string next = "'n" + std::to_string(i + 1) + "',";
    doubling += "nodes.n" + std::to_string(i) + ".sequence = [" + next + next + "]\n";
  }
  expect_each(head, {{"brain.root = @'hop'", "has no node 'hop'"}, {doubling, "more than 512"}});
  expect_each(kHare, {{"brain.type = @'tree'", "needs a 'root'"}});
}

TEST(Errors, InGoals) {
  std::string many;
  for (int i = 0; i <= 32; ++i) {
    const std::string name = "v" + std::to_string(100 + i);
    many += "vars." + name + " = 0\nactions.a" + name + ".needs = '" + (i == 32 ? "@" : "") + name +
            "'\n";
  }
  expect_each(std::string(kHare) + "brain.type = 'goap'\ngoals.calm.want = 'not afraid'\n",
              {
                  {"actions.a.gives = 'not @afriad'", "did you mean 'afraid'?"},
                  {"actions.a.needs = '@energy > 2'", "give this formula a name"},
                  {"actions.a.gives = ['afraid', '@not afraid']", "the opposite"},
                  {"derived.d = 'target.x'\nactions.a.needs = '@d'", "cannot be read in a fact"},
                  {"actions.a.when = '@travel < 2'", "only directly in an action's 'cost'"},
                  {"goals.@rich.priority = 1", "needs 'want'"},
                  {"brain.depth = @33", "from 1 to 32"},
              });
  expect_each(kHare, {{"brain.type = @'goap'", "needs 'goals'"}, {many, "at most 32 facts"}});
}

TEST(Errors, ArePlacedFarIntoALongLineOfALongFile) {
  expect_each(repeated("# größer\n", 300),
              {{"params.p = { help = '" + repeated("é€", 400) + "', value = '1 + @nope' }",
                "unknown name"}});
}

TEST(Errors, ComeAllAtOnceInTheOrderOfTheFile) {
  const std::string text = "metrics.m = \"aa + bb\"\nkinds.hare.sped = 1\nworld.size = [1, -1]";
  try {
    load(text, {{"p", 1}});
    FAIL();
  } catch (const InputError& error) {
    std::vector<uint32_t> lines;
    for (const Diagnostic& fault : error.faults()) lines.push_back(fault.location.line);
    EXPECT_THAT(lines, ElementsAre(0, 1, 1, 2, 3));
  }
}

/// "NAME1 = ...", "NAME2 = ..." and so on, where each `#` in the formula is the name before.
std::string chain(const std::string& name, int links, const std::string& formula) {
  std::string text;
  for (int link = 1; link <= links; ++link) {
    text += name + std::to_string(link) + " = \"";
    for (const char letter : formula)
      text += letter == '#' ? name + std::to_string(link - 1) : std::string{letter};
    text += "\"\n";
  }
  return text;
}

TEST(Limits, AreRefusedWithoutExhaustingStackOrTime) {
  const std::vector<Case> cases = {
      {repeated("a.", 100'000) + "a = 1", "nested more than 32"},
      {"a = " + repeated("[", 100'000), "nested more than 32"},
      {"#" + repeated("0123456789", 110'000), "larger than"},
      {repeated("k", 101) + " = 1", "at most 100 letters"},
      {"params.p = \"" + repeated("(", 100'000) + '"', "400 levels"},
      {"params.p = \"" + repeated("-", 100'000) + "1\"", "400 levels"},
      {"params.p = \"1" + repeated("+1", 100'000) + '"', "400 levels"},
      {"[params]\n" + chain("p", 1001, "1"), "the limit is 1000"},
      {"[kinds.a.derived]\nd0 = \"x\"\n" + chain("d", 60, "# + #"), "100000 terms"},
      {"[kinds.a.derived]\nd0 = \"x\"\n" + chain("d", 999, "# + 1"), "400 levels"},
      {"[curves]\nc0 = 1\n" + chain("c", 60, "#(0.1) * #(0.2)"), "1000000 terms"},
      {"world.rules = [" + repeated("{ do = 'spawn(a)' },", 513) + "]\n[kinds.a]", "limit is 512"},
      {"[metrics]\n" + chain("m", 200, "nope"), "stopped after 100 errors"},
  };
  for (const Case& one : cases) EXPECT_THAT(errors_in(one.text), HasSubstr(one.message));
}

TEST(Params, AreWorkedOutAndChecked) {
  const std::string text = R"-(
    world = { size = ["side", 2], day = "n" }
    kinds.a.dna.length = "letters"
    [params]
    side = "3 * sqrt(n)"
    n = { value = 4, min = 0, max = 100 }
    letters = "2 * pairs"
    pairs = 3)-";
  const Scenario scenario = load(text, {{"pairs", 5}});
  const Model& model = *scenario.model;
  const droves::Setup setup = bare_setup(model, 9, {{"pairs", 5}, {"n", 25}});
  EXPECT_THAT(setup.params, ElementsAre(10, 25, 5, 15));
  EXPECT_EQ(setup.width, 15);
  EXPECT_EQ(setup.day_length, 25);
  EXPECT_EQ(model.kinds[0].dna.start.size(), 10);
  std::vector<bool> shaping;
  for (const Param& param : model.params) shaping.push_back(param.shapes_state);
  EXPECT_THAT(shaping, ElementsAre(true, false, true, false));

  EXPECT_THAT(errors_in(text, {{"sied", 1}}), HasSubstr("did you mean 'side'?"));
  EXPECT_THAT(errors_in(text, {{"n", 101}}), HasSubstr("set to 101, above its max of 100"));
  EXPECT_THAT(errors_in(text, {{"n", maths::nan()}}), HasSubstr("NaN"));
  EXPECT_THAT(errors_in(text, {{"n", 0}}), HasSubstr("width is 0"));
  EXPECT_THAT(refusal([&] { bare_setup(model, 1); }), HasSubstr("6 letters long"));
}

TEST(Errors, LinksToTraitsCannotMultiplyWithoutLimit) {
  std::string text = "traits.t.links.next.of = 't'\n";
  for (const char* kind : {"a", "b", "c", "d", "e"})
    text += std::string("kinds.") + kind + ".is = 't'\n";
  EXPECT_EQ(errors_in(text + "metrics.m = 'sum(a, next.next.next.x)'"), "");
  EXPECT_THAT(errors_in(text + "metrics.m = 'sum(a, next.next.next.next.x)'"),
              HasSubstr("more than 256 chains of kinds"));
}

TEST(Errors, ALabelAfterADotIsShownInBrackets) {
  EXPECT_THAT(errors_in("labels.goods = ['ore']\n[kinds.a]\nvars.bag.per = 'goods'\nrules = [{ do "
                        "= 'bag.ore = 1' }]"),
              HasSubstr("write bag['ore']"));
}

}  // namespace
}  // namespace droves::test
