#include "host/verify/random_scenario.h"

#include <fmt/format.h>

#include <array>
#include <span>

#include "host/verify/random/productions.h"

namespace droves {
namespace grammar {
namespace {

void write_params(ScenarioWriter& writer, const Grammar& grammar, const KindSpecs& kinds,
                  bool has_terrain) {
  // Ordinary, tiny, vast and oblong. The last two are too thin for a map.
  constexpr std::array<std::array<std::string_view, 2>, 10> kSizes = {{{"12", "10"},
                                                                       {"30", "30"},
                                                                       {"64", "64"},
                                                                       {"105", "41.5"},
                                                                       {"25", "17"},
                                                                       {"1", "1"},
                                                                       {"0.01", "0.02"},
                                                                       {"100000", "70000"},
                                                                       {"200", "3"},
                                                                       {"0.5", "90"}}};
  const auto& [width, height] =
      writer.rng().pick(std::span(kSizes).first(kSizes.size() - (has_terrain ? 2 : 0)));
  writer.line(grammar, fmt::format("\n[params]\nwide = {}\nhigh = {}", width, height));
  // About the gap between neighbours: ranges and speeds are measured in it.
  writer.line(
      grammar,
      fmt::format(
          R"-(unit = "@{{sqrt(wide * high / {0})|2 ^ round(log(wide * high / {0}) / log(4))}}")-",
          kinds.front().most));
  writer.line(grammar, R"-(p0 = @{1.2|2|3}
p1 = { value = @{0|0.3|0.7}, min = 0, max = 1 }
p2 = "p0 @{+|*|-} p1"

[labels]
abc = ["a", "b", "c"]
two = 2

[functions]
blend = { of = ["a", "b"], is = "@{a / (1 + abs(b))|if(a > b, a, p1)|soft(b) - a}" }
gap = { of = ["a", "b"], is = "sqrt(dot(a - b, a - b))" }

[curves]
ramp = @{[[0, 0], [0.6, 0.1], [1, 1]]|[[0.2, 1], [0.8, "p1"]]|[[0, 0.2], [0.5, 0.2], [0.5, 0.9]]}
soft = "@{1 / (1 + exp(-12 * (x - 0.5)))|1 - x ^ 2|p0 * x}")-");
}

void write_terrain(ScenarioWriter& writer, const Grammar& common) {
  writer.line(common, R"-(
[terrain]
tile = "min(wide, high) / 32"
generate = { layout = "@{continent|islands|inland}", players = @{1|2}, roughness = "p1" })-");
  writer.maybe(85, common, R"-(blocked = "$walls@{| or ($building)}")-");
  writer.maybe(50, common, R"-(pace = "@{$pace|$pace|1 + masonry.wall - masonry.wear / 4}")-");
  writer.maybe(30, common, R"-(opaque = "@{$obstacle|$building|ground.blocked or $obstacle}")-");
  writer.line(common, R"-(
[kinds.masonry]
grid = "min(wide, high) / @{4|7.5|16}"
vars = { wall = "random() < 0.15", wear = { min = 0, max = 3 }, smoke = "100 * (random() < 0.1)" }
derived.stands = "wall and wear < 2"
rules = [{ when = "random() < @{0|0.005|0.05}", do = "wall = not wall" }, { do = "diffuse(smoke, 0.5)" }])-");
}

/// A kind that is sure to meet the walls, and its own crowd.
void write_walkers(ScenarioWriter& writer, const Grammar& common, const KindSpecs& kinds) {
  writer.line(common, "\n[kinds.walker]\nsenses.any = { within = \"@{inf|wide / 4}\", of = \"" +
                          kinds.front().name + R"-("@{||, by = "walk"|, sight = true} })-");
  writer.maybe(40, common, R"-(blocked = "$walls or (masonry.stands and side != 'b')")-");
  writer.line(common, R"-(start = 24
speed = "wide * @{0.01|0.04|id / 30}"
radius = "wide * @{0.01|0.04|id % 3 / 50}"
layer = @{0|0|"id % 2"}
vars.side = { label = "abc", start = "id % 3" }
senses.foe = { of = "kin", within = "wide / 3", sight = true, cone = "@{2|id / 3}", remembers = "@{5|id % 4|inf}" }
rules = [{ when = "random() < 0.1", do = ["x += wide * normal() / 9", "y -= high / 20", "masonry.wear += clear(x, y, wide * random(), 0) - 0.5"] }]
brain = { pick = { top = 3 }, rethink = 9 }
actions.visit = { target = "any", reach = "wide * @{0|0.05|0.2|id / 200}" }
actions.search = { to = ["foe.last_x", "foe.last_y"], when = "foe.remembered", reach = "wide / 9" }
actions.shun = { target = "any", move = "away", lasts = 3 }
actions.cross = { to = ["wide * random()", "high * random()"], reach = "wide / 20" })-");
}

/// Returns the grammar that reads the vars as `world.NAME`.
Grammar write_world(ScenarioWriter& writer, const Grammar& common) {
  writer.line(common, R"-(
[world]
size = ["wide", "high"]
edges = "@{wall|wrap}"
day = @{1|3|7|10|25|60}
ground = @{"#208020"|["100 * p1", 40, "p2"]}

[world.vars])-");
  Grammar grammar = common;
  grammar.add("atom", {"$earlier_var"}).add("earlier_var", {"p0"});
  const Patterns vars = numbered("w", writer.rng().between(1, 3));
  for (const std::string& var : vars) {
    writer.line(grammar, var + R"-( = { start = "@{0|16777216|$value}")-"
                               R"-(@{||, min = 0|, min = -5, max = @{5|"9 + $term"}} })-");
    grammar.add("earlier_var", {var}, 2);
  }
  writer.line(common, R"-(tally = { per = "abc"@{|, min = 0, max = 9, start = 3} })-");
  writer.line(common, R"-(odds = { per = ["abc", "two"], start = @{"each + each2"|{ b = [1, 2] }} }
order = { per = "abc", start = "each" })-");
  Patterns reads(4, "world." + any_of(vars));
  reads.emplace_back("world.tally[@{'b'|tick % 4|3 * random()}]");
  reads.emplace_back("world.odds[@{'b'|tick % 4}][@{0|tick % 3}]");
  return reading(common, "world_var", reads, 1).add("bare_var", vars);
}

/// One over a random kind, which may hold another if `nests`.
std::string aggregate(Rng& rng, const Grammar& world, const KindSpecs& kinds, bool nests) {
  const KindSpecs extras = extras_of(kinds);
  const KindSpec& spec = rng.pick(!extras.empty() && rng.percent(30) ? extras : kinds);
  Grammar member = reading(world, "own", reads_of(spec), 8);
  if (nests) member.add("atom", {aggregate(rng, world, kinds, false)}, 3);
  member.add("kind", {spec.name});
  return member.expand(
      "@{count($kind@{|, $test})|@{sum|mean|sd|lowest|highest}($kind, @{$own|$value}@{|, $test})|"
      "@{sum|mean|sd|lowest|highest}($kind, $own - $atom)|"
      "@{mean($kind, $own)|quantile($kind, $own, @{0|0.5|0.9|1|p1}@{|, $test})}}",
      rng);
}

Grammar with_aggregates(Rng& rng, const Grammar& world, const KindSpecs& kinds) {
  Patterns aggregates;
  for (int i = 0; i < 6; ++i) aggregates.push_back(aggregate(rng, world, kinds, i % 2 == 0));
  return reading(world, "aggregate", aggregates, 4);
}

void write_world_rules(ScenarioWriter& writer, const Grammar& world, const KindSpecs& kinds) {
  Grammar grammar = with_aggregates(writer.rng(), world, kinds);
  add_world_statements(grammar, kinds);
  grammar.add("atom", {"$bare_var"});
  for (int rules = writer.rng().between(1, 3); rules > 0; --rules) {
    writer.line(grammar, "\n[[world.rules]]\ndo = $deeds");
    writer.maybe(40, grammar, R"-(on = "@{dawn|dusk}")-");
    writer.maybe(30, grammar, R"-(every = @{2|5|"1 + $term % 4"})-");
    writer.maybe(40, grammar, R"-(when = "$test")-");
  }
  writer.maybe(30, grammar, R"-(
[[world.rules]]
on = "@{tick|tick|dawn}"
when = "@{random() < 0.15|$test}"
do = "end_day()")-");
  // A run with nobody left in it would compare little.
  writer.maybe(90, grammar,
               fmt::format(R"-(
[[world.rules]]
name = "restock"
when = "count({0}) < {1}"
do = "spawn({0}, {1})")-",
                           kinds.front().name, kinds.front().most / 4));
}

void write_metrics(ScenarioWriter& writer, const Grammar& world, const KindSpecs& kinds) {
  const Grammar grammar = with_aggregates(writer.rng(), world, kinds);
  writer.line(grammar, "\n[metrics]");
  for (const std::string& name : numbered("m", writer.rng().between(1, 4))) {
    writer.line(grammar, name + R"-( = "@{$aggregate|$aggregate|$world_var|$value}")-");
  }
}

}  // namespace
}  // namespace grammar

std::string random_scenario(uint64_t seed) {
  using namespace grammar;
  ScenarioWriter writer(seed);
  const KindSpecs kinds = random_kind_specs(writer.rng());
  const bool has_terrain = seed % 4 == 0;
  const Grammar common = common_grammar(has_terrain);
  writer.line(common, fmt::format("name = \"random {}\"", seed));
  write_params(writer, common, kinds, has_terrain);
  if (has_terrain) write_terrain(writer, common);
  const Grammar world = write_world(writer, common);
  write_world_rules(writer, world, kinds);
  for (const KindSpec& spec : kinds) write_kind(writer, world, spec, kinds);
  write_shared_tables(writer, world, kinds);
  write_metrics(writer, world, kinds);
  if (has_terrain) write_walkers(writer, common, kinds);
  return writer.text() + attach_rosters(writer.rng(), kinds);
}

}  // namespace droves
