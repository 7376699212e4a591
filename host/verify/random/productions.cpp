#include "host/verify/random/productions.h"

#include <fmt/format.h>

namespace droves::grammar {
namespace {

void append(Patterns& list, const Patterns& more) {
  list.insert(list.end(), more.begin(), more.end());
}

/// `$ground` needs no agent, as `$underfoot` does.
void add_ground(Grammar& grammar, bool has_terrain) {
  if (!has_terrain) {
    grammar.add("ground", {"(ground.@{red|green|blue} / 100)"})
        .add("underfoot", {"x"})
        .add("on_ground", {R"("edge")"})
        .add("going", {""})
        .add("unblocked", {""});
    return;
  }
  grammar
      .add("layer", {"blocked", "opaque", "pace", "height", "slope", "water", "red",
                     "water_distance", "fresh_distance", "start", "start_distance"})
      .add("ground", {"ground.$layer(@{wide * random()|wide * normal()|$number}, @{high * "
                      "luck()|high|$number})"})
      .add("underfoot", {"ground.$layer", "ground.$layer(x + unit, y)",
                         "(ground.biome == '@{sea|meadow|forest}')"})
      .add("on_ground",
           {R"("starts")", R"({ rings = [1, 2], width = "min(wide, high) / 20" })",
            R"({ where = "not ground.water" })",
            R"({ where = "ground.start_distance == 0 or noise(x / unit, y / unit) < p1" })"})
      // A start is always left free.
      .add("obstacle", {"ground.water", "noise(x / unit, y / unit) > @{0.5|0.7}",
                        "floor(32 * x / wide) % 6 == 0 and floor(32 * y / high) % 9 != 4",
                        "(floor(32 * x / wide) + floor(32 * y / high)) % 11 == 0",
                        "noise(99 * x / wide, 99 * y / high) > 0.65"})
      .add("walls",
           {"ground.water", "(@{$obstacle|$obstacle or $obstacle}) and ground.start_distance != 0"})
      .add("building", {"masonry.wall", "masonry.stands", "world.w0 % 2 >= 1 and ($obstacle)",
                        "if(world.w0 > 1, masonry.wall, $obstacle)"})
      .add("pace", {"1 - 0.5 * ground.slope", "p1", "ground.height",
                    "if(ground.start_distance == 0, 1, 3 * noise(x / unit, y / unit) - 0.6)"})
      .add("unblocked", {"blocked = false\npace = 1"})
      .add("going", {"", "", "", R"(blocked = @{false|"$walls"})", R"(pace = @{1|"$pace"})"});
}

void add_atoms(Grammar& grammar) {
  grammar.add("number", {"0", "1", "2", "3", "7", "0.1", "0.25", "0.5", "1.5", "-1", "-0.3"}, 3)
      .add("number", {"true", "pi", "1e-40", "16777216", "3e38", "inf"})
      .add("number", {"4095", "5000.1", "16777217", "-20000003", "1099511627777"})
      .add("shared",
           {"p0", "p1", "p2", "tick", "day", "time", "world.width", "world.height", "$ground"})
      .add("draw", {"random()", "random()", "luck()", "normal()"})
      .add("atom", {"$number", "$number", "$shared", "$draw"});
}

/// Powers and curves repeat their argument, so they stand only in the lowest layer.
void add_terms(Grammar& grammar) {
  grammar.add("term", {"$atom"}, 10)
      .add("term", {"($atom @{+|-|*} $atom)"}, 6)
      .add("term", {"($atom / $atom)", "($atom % @{$atom|2|3|-1.5})", "(-$atom)",
                    "($atom ^ @{2|3|8|-2|0.5|11})", "($atom ^ $atom)", "($atom $compare $atom)",
                    "@{min|max}($atom, $atom)", "@{abs|floor|round}($atom)",
                    "@{sqrt|log}(@{$atom|abs($atom)})", "exp(@{$atom|-abs($atom)})",
                    "@{sin|cos|tanh}($atom)", "blend($atom, $atom)",
                    "@{atan2|hypot|noise}($atom, $atom)", "@{ramp|soft}($atom)"});
  grammar.add("value", {"$term"}, 5)
      .add("value", {"$term @{+|-|*} $term"}, 3)
      .add("value", {"if($simple_test, $term, $term)", "clamp($term, @{0|-2|$atom}, @{1|5|$atom})",
                     "lerp($term, $term, @{0.5|$atom})", "@{min|max}($term, $term, $atom)",
                     "($term + $term) % @{1|4|10}", "@{sin|cos|abs|floor}($term - $term)"});
  grammar.add("share", {"@{0.1|0.5|0.5|0.9|1}", "random()", "luck()", "@{ramp|soft}($atom)",
                        "abs(sin($term))", "0.3 + $term % 1", "$value"});
}

void add_tests(Grammar& grammar) {
  grammar.add("compare", {"<", "<=", ">", ">="}, 2)
      .add("compare", {"==", "!="})
      .add("simple_test", {"$term $compare $atom", "$term $compare $atom", "$term % 2 < 1",
                           "@{random|luck}() < @{0.3|0.7}", "$term"})
      .add("test", {"$simple_test"}, 3)
      .add("test", {"$simple_test @{and|or} $simple_test", "not $simple_test"})
      .add("likely", {"random() < 0.9", "$test or random() < 0.7", "tick % 11 != 5", "$test"})
      .add("rarely", {"random() < @{0.005|0.02|0.05}", "random() < 0.05 and ($test)"});
}

/// `$deeds` from `$deed`, and the like.
void add_lists(Grammar& grammar, const std::string& one) {
  const std::string quoted = "\"$" + one + "\"";
  grammar.add(one + "_item", {quoted}, 5)
      .add(one + "_item", {fmt::format(R"({{ when = "$test", do = ${}s }})", one)})
      .add(one + "s", {quoted, fmt::format("[${0}_item, ${0}_item]", one),
                       fmt::format("[${0}_item, ${0}_item, {1}]", one, quoted)});
}

/// None, or some of the newborn's values. No slot is named twice.
std::string arguments_for(const KindSpec& spec) {
  std::string text = "@{|||, x = $spot, y = $spot|, @{x|y|heading} = $value + index}";
  text += "@{|, " + any_of(spec.vars) + " = @{$value|index|$term + $draw}}";
  if (!spec.genes.empty()) text += "@{||, " + any_of(spec.genes) + " = $value}";
  if (spec.has_links) {
    text += "@{|||, job = 'b'|, bag['@{a|c}'] = $value}";
    text += "@{|||, net = world.odds + $draw|, net[each]['1'] = each}";
  }
  return text;
}

/// An agent of this kind, to which one of the spec's links can be set.
std::string agent_for(const KindSpec& spec, const std::string& kind) {
  Patterns agents = {"none"};
  if (spec.name == kind) agents.insert(agents.end(), {"self", "self", "mate", "mate.mate"});
  if (spec.pal == kind) agents.insert(agents.end(), {"pal", "pal", "mate.pal"});
  if (spec.home == kind) agents.insert(agents.end(), {"home", "home"});
  return any_of(agents);
}

std::string links_for(const KindSpec& child, const KindSpec* caller) {
  if (caller == nullptr || !child.has_links) return "";
  return "@{|, pal = " + agent_for(*caller, child.pal) +
         "}@{|, home = " + agent_for(*caller, child.home) + "}@{||, @{foe|ward} = @{self|foe|pal}}";
}

void add_spawns(Grammar& grammar, const KindSpecs& kinds, const KindSpec* caller) {
  grammar.add("spot",
              {"0", "world.width", "0.5 * world.height", "unit * index", "unit * 9 * random()"});
  for (const KindSpec& spec : kinds) {
    if (!spec.is_open) continue;
    grammar.add("spawn", {"spawn(" + spec.name + "@{|, 2|, 5|, clamp($term, -1, 4)}" +
                          arguments_for(spec) + links_for(spec, caller) + ")"});
  }
}

}  // namespace

Grammar common_grammar(bool has_terrain) {
  Grammar grammar;
  add_ground(grammar, has_terrain);
  add_atoms(grammar);
  add_terms(grammar);
  add_tests(grammar);
  return grammar;
}

Patterns built_in_values_of(const KindSpec& spec) {
  Patterns reads = {"@{id|index}", "@{age|generation}", "@{moved|performing}"};
  if (!spec.actions.empty()) reads.push_back("@{doing|cooldown}(" + any_of(spec.actions) + ")");
  if (spec.letters > 0) {
    // Only a constant range must lie within the DNA; the others run off both ends.
    reads.push_back(
        fmt::format("dna(@{{0|{}|0, {}|{}, {}|tick % 45 - 2|tick % 20 - 3, 19 * random()}})",
                    spec.letters - 1, spec.letters, spec.letters / 3, (spec.letters + 1) / 2));
  }
  return reads;
}

Patterns stored_values_of(const KindSpec& spec) {
  Patterns reads = built_in_values_of(spec);
  reads.emplace_back("@{x|y|heading}");
  for (const Patterns* names : {&spec.genes, &spec.vars, &spec.vars}) append(reads, *names);
  if (spec.has_links)
    append(reads, {"@{job|skill[job]|skill['c']}", "bag[@{'a'|'b'|job|tick % 5 - 1}]",
                   "net[@{'c'|job}][@{1|id % 3}]"});
  return reads;
}

Patterns values_of(const KindSpec& spec) {
  Patterns reads = stored_values_of(spec);
  append(reads, spec.derived);
  return reads;
}

Patterns reads_of(const KindSpec& spec) {
  Patterns reads = values_of(spec);
  if (spec.has_moss) reads.emplace_back("moss.@{v0|id|near|scent}");
  if (!spec.has_links) return reads;
  reads.emplace_back("@{mate.id|mate.@{v0|distance|dx|age|job}|conceived|kinship|thought[job]}");
  reads.emplace_back("@{@{foe|ward}.@{id|v0|distance|dx|foe.age}|foes.count}");
  if (!spec.pal.empty())
    reads.emplace_back("@{pal|home}@{.age|.v0|.distance|.dy|.bag[job]|.mate.x}");
  if (spec.has_turf) reads.emplace_back("turf.@{v0|id|distance|beside}");
  for (const std::string& crowd : numbered("from", static_cast<int>(spec.incoming_links.size()))) {
    reads.push_back(
        crowd +
        "@{|.count|.sum(other.v0)|.mean(other.dx - v0 * random())|.sum(other.mate.age + tick)}");
  }
  return reads;
}

Patterns writable_values_of(const KindSpec& spec) {
  Patterns stocks = spec.vars;
  if (spec.has_links) append(stocks, {"bag[@{'a'|'b'|id % 3|job}]", "@{bag[id % 4]|skill[job]}"});
  return stocks;
}

Grammar reading(Grammar grammar, const std::string& symbol, const Patterns& reads, int weight) {
  grammar.add(symbol, reads).add("atom", {"$" + symbol}, weight);
  return grammar;
}

void add_changes(Grammar& grammar, const KindSpec& spec) {
  grammar.add("var", spec.vars)
      .add("change", {"$var @{=|=|+=|-=} $value"}, 7)
      .add("change", {"$var *= @{0.9|-0.5|$term}", "$var = 0.5 * $var + $draw",
                      "@{heading @{=|+=|*=} $value|@{x|y} @{+=|-=} unit * $term|@{x|y} = $spot|"
                      "x = unit * round(x / unit)}"});
  if (spec.letters > 0) {
    grammar.add(
        "change",
        {fmt::format("shift_dna(@{{{}|(tick + id) % 43 - 1|{} * random()}}, @{{1|-1|$term}})",
                     spec.letters - 1, spec.letters)});
  }
  if (spec.has_links) {
    grammar.add("change", {"job = @{'a'|'c'|$term % 3}",
                           "@{skill|bag}[@{'b'|each|job|age % 2 + $term}] @{=|+=|-=} $value",
                           "skill @{=|+=} @{skill / total(skill)|thought|skill[2 - world.order]}"});
  }
  add_lists(grammar, "change");
}

void add_agent_statements(Grammar& grammar, const KindSpec& spec, const KindSpecs& kinds) {
  add_spawns(grammar, kinds, &spec);
  grammar.add("deed", {"$change"}, 6).add("deed", {"$world_var @{=|+=|-=} $value"}, 2);
  grammar.add("birth", {"$spawn"});
  grammar.add("witness", {"@{none|self}"})
      .add("deed", {"emit('@{ping|pong}'@{|, $witness|, $witness, $value})"});
  if (spec.has_links) grammar.add("witness", {"@{$linked|$linked|mate.pal}"});
  if (spec.has_moss) grammar.add("witness", {"moss"});
  if (spec.has_moss) grammar.add("deed", {"@{step(moss)|step(moss, 8)|moss.v0 = $value}"});
  if (spec.has_moss) grammar.add("deed", {"moss.scent += $share"});
  if (spec.occupies_moss) grammar.add("deed", {"jump()"}, 2);
  if (spec.is_open) {
    grammar.add("birth", {"breed()", "breed($var = $value@{|, x = x + unit * normal()})"}, 2);
    if (!spec.genes.empty()) grammar.add("birth", {"breed(" + any_of(spec.genes) + " = $value)"});
  }
  if (spec.has_links) {
    grammar.add("linked", {"@{pal|home|mate}", "@{pal|home|mate}", "pal.mate"})
        .add(
            "deed",
            {"$linked.@{v0|skill[job]} @{=|+=|-=} $value", "pal = " + agent_for(spec, spec.pal),
             "@{mate.pal = " + agent_for(spec, spec.pal) + "|@{home|mate} = none|conceive(mate)}"});
    grammar.add("linked", {"@{foe|ward|foe.foe}"})
        .add("deed", {"@{foe|foe|pal.foe|foe.foe} = @{self|pal|ward|foe.foe|foe.mate|none}"});
    if (spec.has_turf) grammar.add("deed", {"turf.v0 @{=|+=} $value"});
    if (spec.is_open)
      grammar.add("birth", {"breed(@{0|2|3|1 + id % 2}" + links_for(spec, &spec) + ")"}, 2);
  }
  add_lists(grammar, "deed");
  grammar.add("deed_item",
              {R"-({ when = "$rarely", do = @{"$birth"|["$birth", "$change", "$birth"]|)-"
               R"-("die(@{|'fate'})"|["die()", "$deed"]} })-"});
}

void add_world_statements(Grammar& grammar, const KindSpecs& kinds) {
  add_spawns(grammar, kinds, nullptr);
  grammar.add("deed", {"@{$world_var|$bare_var} @{=|=|+=|-=|*=} $value"}, 4)
      .add("deed", {"$spawn", "emit('@{ping|news}'@{|, none, $value})"})
      .add("deed", {"odds@{[each][each2] += $term|[tick % 4] = odds['a'] * $term| -= odds / (1 + "
                    "total(odds ^ 2)) * $term}"});
  add_lists(grammar, "deed");
}

std::string any_of(const Patterns& patterns) {
  std::string text;
  for (const std::string& pattern : patterns) text += (text.empty() ? "@{" : "|") + pattern;
  return text + "}";
}

}  // namespace droves::grammar
