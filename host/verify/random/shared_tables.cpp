// Writes the parts of a random scenario that its kinds share: the trait, the grid, events, a
// director and CSV files.
#include <fmt/format.h>

#include "host/scenario/text/attachments.h"
#include "host/verify/random/productions.h"

namespace droves::grammar {
namespace {

void write_trait(ScenarioWriter& writer, const Grammar& world, const KindSpec& trait) {
  writer.line(world, R"-(
[traits.t.vars]
job = { label = "abc", start = "@{'b'|id % 3|floor(3 * random())}" }
skill = { per = "abc", start = @{"each + random()"|{ a = 1, c = "$term" }}@{|, max = 4|, min = 0, need = { above = "$share" }} }
bag = { per = "abc", slots = @{2|3|"1 + id % 4"}, stack = @{1|2|{ a = 3, b = 0.5 }}@{|, start = "id % 3"|, max = 3} }

[traits.t.genes]
net = { per = ["abc", "two"], start = @{"normal()"|"each - each2"|[[1, 2], 0, [3, "$term"]]}, chance = "$share", @{spread|spread|step} = @{0.3|1|"$term"} }

[traits.t.links]
mate = { of = "kin", mutual = true }
foe = { of = "t" }
ward = { of = "t", limit = @{1|"1 + id % 2"} }
foes = { from = "t.foe" })-");
  writer.line(reading(world, "own", values_of(trait), 6), R"-(
[traits.t.derived]
input = { per = "two", is = ["@{x|age|1}", "$term"] }
thought = { per = "abc", is = "tanh(dot(net[each], input))" }
kinship = "@{mate.v0 - v0|gap(net, mate.net)|mate.distance|room(bag[job])|total(mate.bag)|best(abc, skill[each] - bag[each] * random())|mate.mate == self|mate != none|foe == ward|not ward|foe.foe != self}"

[[traits.t.rules]]
when = "random() < 0.1"
do = "@{mate = none|bag[job] -= 1|job = (job + 1) % 3}")-");
}

void write_grid(ScenarioWriter& writer, const Grammar& world, const KindSpec& grid) {
  writer.line(reading(world, "own", values_of(grid), 6), R"-(
[kinds.turf]
grid = "max(wide, high) / @{1|3|5.5|6.2}"
vars.v0 = { start = "@{noise(x / unit, y / unit)|index|3}", min = 0@{|, max = 5} }
derived.beside = "around(@{v0|v0 + $term}@{|, 8})"
rules = [{ on = "@{tick|tick|dawn|birth}", do = "v0 @{=|+=} @{0.5 * beside|beside - v0|$value}" }])-");
}

/// A cellular automaton, most of whose rules soon leave most cells as they are.
void write_moss(ScenarioWriter& writer, const Grammar& world) {
  writer.line(world, R"-(
[kinds.moss]
grid = "max(wide, high) / @{2|9|17.5|21}"
vars.v0 = { start = "random() < @{0.01|0.3}", min = 0, max = 3 }
vars.scent = "@{id == 0|1000 * random()|normal()}"
derived.near = "around(@{v0|v0 == 1}@{||, 8|, 24})"
rules = [{ do = "v0 = @{if(v0, v0 + 1, near > 0)|max(v0, near > 0.3)|floor(v0 + near)|near|if(tick % 9, v0, near > 0)}" },
  { on = "@{tick|tick|dusk}"@{||, when = "v0 < 2"|, every = 3}, do = [@{|@{|"scent *= 0.9", }"diffuse(scent, @{0.2|1|p1|v0 / 3|scent|random()})"}] }])-");
}

void write_event(ScenarioWriter& writer, const Grammar& world, const std::string& name,
                 const KindSpecs& kinds) {
  writer.line(world, fmt::format(R"-(
[events.{}]
at = "@{{tick == @{{0|3|20|41}}|tick > 5 and random() < 0.1|day == 2|count({}) > 30|$test}}")-",
                                 name, kinds.front().name));
  Grammar grammar = world;
  if (writer.rng().percent(25)) {
    add_world_statements(grammar, kinds);
    return writer.line(grammar, "do = $deeds");
  }
  const KindSpec& spec = writer.rng().pick(kinds);
  const bool is_for_all = spec.has_links && writer.rng().percent(25);
  add_changes(grammar, spec);
  add_agent_statements(grammar, spec, kinds);
  grammar = is_for_all ? reading(world, "own", {"v0", "id", "(not mate)"}, 6)
                       : reading(grammar, "own", reads_of(spec), 6);
  writer.line(grammar, fmt::format("for = \"{}\"", is_for_all ? "t" : spec.name));
  writer.line(grammar,
              is_for_all ? R"-(do = "@{v0 += $value|die('all')|mate.v0 = id}")-" : "do = $deeds");
  writer.maybe(50, grammar, R"-(where = "$likely")-");
  writer.maybe(is_for_all ? 100 : 50, world, R"-(count = @{1|4|2.5|"$term % 9"})-");
  if (!is_for_all && !spec.actions.empty())
    writer.maybe(80, grammar, "order = \"" + any_of(spec.actions) + '"');
}

void write_director(ScenarioWriter& writer, const Grammar& world, const KindSpec& spec) {
  Grammar grammar = world;
  writer.line(world, "\n[director.d]");
  if (writer.rng().percent(70)) {
    grammar = reading(world, "own", reads_of(spec), 6);
    writer.line(grammar, fmt::format("for = \"{}\"", spec.name));
    grammar.add("lever", {"v0"});
  } else {
    grammar.add("atom", {"count(" + spec.name + ")"}).add("lever", {"w0"});
  }
  writer.line(grammar, R"-(value = "@{$value|$lever|$lever + $term}"
band = ["@{tick / 50|p0|p1 * $term}", "@{p0|4 + p1|tick + $term}"]
@{raise|lower}.$lever = { min = @{0|"-p0"}, max = @{3|"p0 + tick"}, rate = @{0.1|2|"p1"} })-");
  writer.maybe(60, grammar, "lag = @{1|9}");
  writer.maybe(40, grammar, "grace = 2\npatience = @{0|1}");
  writer.maybe(40, grammar, R"-(@{when|steers} = "$likely")-");
}

}  // namespace

void write_shared_tables(ScenarioWriter& writer, const Grammar& world, const KindSpecs& kinds) {
  for (const KindSpec& extra : extras_of(kinds))
    (extra.is_grid ? write_grid : write_trait)(writer, world, extra);
  if (kinds.front().has_moss) write_moss(writer, world);
  for (const std::string& name : numbered("e", writer.rng().between(-2, 3)))
    write_event(writer, world, name, kinds);
  if (writer.rng().percent(30)) write_director(writer, world, writer.rng().pick(kinds));
}

std::string attach_rosters(Rng& rng, const KindSpecs& kinds) {
  std::string text;
  for (const KindSpec& spec : kinds) {
    if (!spec.has_roster) continue;
    std::string table = spec.letters > 0 ? "x,v0,age,generation,dna\n" : "x,v0,age,generation\n";
    std::string row = "@{0|0.005|},@{|0.25|-3|1e6},@{0|5|},@{0|2}";
    for (int i = 0; i < spec.letters; ++i) row += i == 0 ? ",@{A|T}" : "@{A|C|G|T}";
    for (int i = 0; i < spec.start; ++i) table += Grammar().expand(row, rng) + '\n';
    text += loader::attached("kinds." + spec.name + ".start.file", table);
  }
  return text;
}

}  // namespace droves::grammar
