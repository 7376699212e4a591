#include "host/verify/random/kind_writer.h"

#include <fmt/format.h>

#include <ranges>

#include "host/verify/random/phrases.h"

namespace droves::grammar {
namespace {

/// Lattices, seams and single points make ties, which only ids can break.
constexpr std::string_view kPlace =
    R"-(place = @{"edge"|$on_ground|$on_ground|["$spot", "$spot"]|)-"
    R"-(["unit * (index % 5)", "unit * floor(index / 5)"]|)-"
    R"-(["@{0|world.width|-1e-6}", "world.height * random()"]|[0, 0]|)-"
    R"-(["world.width / 2 + unit * normal()", "unit * $value"]})-";

constexpr std::string_view kBounds =
    R"-(@{||, min = @{0|-2|"-abs($term)"}|, max = @{1|20|"$value"}|)-"
    R"-(, min = @{0|-3}, max = @{1|5|"p0"}})-";

/// One-sided, two-sided, equality and pair-draw filters: the kernels scan each in its own way.
constexpr std::string_view kFilter =
    "@{other.$theirs $compare @{$number|p1}|other.free > 0|$own $compare @{$number|$draw}|"
    "$own $compare other.$theirs|other.$theirs $compare @{1.2 * $own|$own + 1}|"
    "$own >= p0 * other.$theirs|floor(other.$theirs) @{==|!=} floor($own)|other.id % 3 == id % 3|"
    "@{random|luck}() < @{0.5|other.$theirs}|distance > unit * @{0.5|$share}|$simple_test}";

constexpr std::string_view kClaim = R"-(claim = "$claim")-";

class KindWriter {
 public:
  KindWriter(Script& script, const Grammar& world, const Role& role, const Cast& cast)
      : script_(script),
        dice_(script.dice()),
        role_(role),
        cast_(cast),
        extras_(extras_of(cast)),
        world_(world) {
    add_changes(world_, role);
    add_agent_statements(world_, role, cast);
    world_
        .add("speed", {"unit * @{0.1|0.3|0.5|1|2}", "unit * @{0.1|0.3|0.5|1|2}", "unit * ($share)",
                       "@{0|2.5 * world.width|$value}"})
        .add("ticks",
             {"@{0|1|2|3|5|2.5}", "@{2|4}", "1 + 5 * random()", "$term % 6", "@{inf|$value}"});
    world_.add("stock", {"$world_var"})
        .add("fact", {"@{f0|f1|f2|f3}", "@{f0|f1|f2}", "not @{f0|f2|v0}"});
    world_.add("portion", {"@{1|1|2|0.5|0.1|-1}", "3 * random()", "$term"});
    world_.add("claim", {"$stock @{-=|+=} $portion"}, 2);
    if (role.has_ties)
      world_.add("stock", {"$linked.@{v0|bag[id % 3]}", role.has_turf ? "turf.v0" : "bag[job]"});
    if (!role.pal.empty()) world_.add("claim", {"$stock += $portion"});
    unlinked_ = reading(world_, "own", values_of(role), 6);
    own_ = reading(world_, "own", reads_of(role), 6).add("atom", {"$underfoot"}, 2);

    const int senses = role.actions.empty() ? dice_.between(0, 1) : dice_.between(1, 3);
    for (const std::string& name : numbered("s", senses))
      senses_.push_back(
          {name, &dice_.pick(!extras_.empty() && dice_.percent(30) ? extras_ : cast)});
    sensing_ = senses_.empty() ? own_ : reading(own_, "sensed", sense_reads(), 4);
  }

  void write() {
    write_header();
    write_slots();
    if (role_.has_ties) write_links();
    write_derived();
    for (const Sense& sense : senses_) write_sense(sense);
    for (const std::string& name : role_.actions) write_action(name);
    if (!role_.actions.empty() && role_.brain == "utility" && dice_.percent(40)) write_advert();
    if (!role_.actions.empty()) write_brain();
    write_life_cycle();
    for (int rules = dice_.between(1, 3); rules > 0; --rules) write_rule();
  }

 private:
  struct Sense {
    std::string name;
    const Role* of;
  };

  static bool is_of(const Role& role, const std::string& kind) {
    return role.name == kind || role.name == "t";
  }

  Patterns sense_reads() {
    Patterns reads;
    for (const auto& [name, of] : senses_) {
      reads.insert(reads.end(), {name, name + ".distance", name + "." + any_of(reads_of(*of))});
      // A sense that nobody counts may stop early, so some must be left that way.
      if (dice_.percent(40)) reads.insert(reads.end(), 2, name + ".count");
      if (dice_.percent(20)) reads.push_back(name + ".free");
      if (dice_.percent(25)) {
        reads.push_back(
            name + ".@{sum|mean}(@{other.v0|other.d@{x|y}|other.v0 * v0 / distance|random()})");
      }
      if (role_.has_ties && is_of(*of, role_.name)) reads.push_back("(mate @{==|!=} " + name + ")");
    }
    return reads;
  }

  void table(std::string_view name) {
    script_.line(world_, fmt::format("\n[kinds.{}{}]", role_.name, name));
  }
  void rule() { script_.line(world_, fmt::format("\n[[kinds.{}.rules]]", role_.name)); }

  void write_header() {
    table("");
    script_.line(world_,
                 role_.has_roster
                     ? R"-(start = { file = "founders.csv" })-"
                     : fmt::format(R"-(start = @{{{0}|{0}|"{0} + random()"}})-", role_.start));
    if (role_.has_ties) script_.line(world_, R"-(is = "t")-");
    if (role_.is_open) {
      script_.line(
          world_,
          fmt::format(R"-(limit = @{{{0}|{0}|{0}|"{0} - tick % 7"|"min({0}, 9 + 4 * tick)"|)-"
                      R"-("{0} * (1 - 0.3 * random())"}})-",
                      role_.most));
    }
    script_.maybe(60, reading(world_, "own", traits_of(role_), 3), kPlace);
    script_.line(sensing_, R"-(speed = "$speed")-");
    script_.line(world_, "$going");
    // The reference looks at every pair of bodies.
    if (role_.most <= 300)
      script_.maybe(30, own_,
                    R"-(radius = "@{unit * @{0.1|0.3|1}|unit * ($share)|min(id, 1) * ($value)}")-");
    script_.maybe(50, sensing_, R"-(turn = @{0|1|4|"$value"})-");
    script_.maybe(60, own_, R"-(seats = @{2|3|2.5|"inf"|"$ticks"})-");
    script_.maybe(20, own_, R"-(look = { size = "$term", color = ["$term", 0, 255] })-");
    if (role_.letters == 0) return;
    std::string start;
    for (int i = dice_.between(0, role_.letters); i > 0; --i) start += "@{A|C|G|T}";
    script_.line(
        unlinked_,
        fmt::format(R"-(dna = {{ length = {}, start = "{}", mutation = "@{{0|0.1|$share}}" }})-",
                    role_.letters, start));
  }

  /// Each start and bound reads only slots that were written before it, so there is no cycle.
  void write_slots() {
    Grammar earlier = reading(world_, "own", traits_of(role_), 3);
    earlier.add("own", {"@{x|y|heading}"})
        .add("start", {"$value", "$term + $draw", "2 * random()", "id % 3"});
    table(".genes");
    for (const std::string& gene : role_.genes) {
      const std::string mutation =
          unlinked_.expand(R"-(chance = "$share", step = "@{0.1|1|$term}")-", dice_);
      script_.line(earlier,
                   fmt::format(R"-({} = {{ start = "$start", {}{} }})-", gene, mutation, kBounds));
      earlier.add("own", {gene}, 3);
    }
    table(".vars");
    for (const std::string& var : role_.vars) {
      script_.line(earlier, fmt::format(R"-({} = {{ start = "$start"{} }})-", var, kBounds));
      earlier.add("own", {var}, 3);
    }
  }

  void write_links() {
    table(".links");
    script_.line(world_, fmt::format(R"-(pal = {{ of = "{}" }})-", role_.pal));
    script_.line(world_,
                 fmt::format(R"-(home = {{ of = "{}", limit = @{{1|2|4|"id % 3 + v0 % 2"}} }})-",
                             role_.home));
    for (size_t i = 0; i < role_.crowds.size(); ++i) {
      script_.line(world_, fmt::format(R"-(from{} = {{ from = "{}" }})-", i, role_.crowds[i]));
    }
  }

  /// What ties the agent to one of this role, whom `name` stands for.
  void add_bonds(Grammar& grammar, const std::string& name, const Role& of) const {
    if (!role_.has_ties) return;
    if (is_of(of, role_.name))
      grammar.add("claim", {"mate = " + name}, 3).add("deed", {"conceive(" + name + ")"}, 2);
    if (is_of(of, role_.home)) grammar.add("claim", {"home = " + name}, 3);
    if (is_of(of, role_.pal)) grammar.add("deed", {"pal = " + name}, 3);
  }

  void write_advert() {
    const Role& owner = dice_.pick(cast_);
    script_.line(world_, fmt::format("\n[kinds.{}.adverts.for_{}]\nfor = \"{}\"", owner.name,
                                     role_.name, role_.name));
    const Grammar keys =
        reading(own_, "aimed", {"target." + any_of(reads_of(owner)), "target.distance"}, 4);
    script_.line(keys, R"-(within = "unit * @{1|3}")-");
    script_.line(keys, R"-(relief = { v0 = "@{1|$share}" })-");
    script_.maybe(50, keys, R"-(when = "$likely")-");
    script_.maybe(40, keys, R"-(consider = "$share")-");
    script_.maybe(50, keys, R"-(seat = "@{arrival|decision}")-");
    script_.maybe(50, keys, R"-(lasts = "$ticks")-");
    script_.maybe(50, keys,
                  "claim = \"target." + any_of(stocks_of(owner)) + " @{-=|+=} $portion\"");
  }

  void write_derived() {
    table(".derived");
    const Grammar stored = reading(world_, "own", stored_values_of(role_), 6);
    std::string formula = "$value";
    for (const std::string& name : role_.derived) {
      script_.line(stored, fmt::format("{} = \"{}\"", name, formula));
      formula = "@{$value|" + name + " @{+|*} $term}";
    }
    // These three name only what every kind has, so that any sense or action can use them.
    script_.line(stored, R"-(appeal = "other.v0 - @{distance|$term}@{| + $draw}")-");
    for (const std::string& fact : numbered("f", 4)) {
      script_.line(stored, fact + R"-( = "@{$test|random() < 0.3|luck() < 0.3|false}")-");
    }
    script_.line(stored, R"-(gain = "target.@{v0|distance|age} + $term")-");
    if (senses_.empty()) return;
    script_.line(sensing_, R"-(alarm = "$sensed + $atom")-");
    sensing_.add("sensed", {"alarm"});
  }

  void write_sense(const Sense& sense) {
    table(".senses." + sense.name);
    script_.line(own_, fmt::format("of = \"{}\"", sense.of->name));
    // Looking at a whole crowd is more than the reference can afford.
    const bool crowded = role_.most * sense.of->most > 8000;
    script_.line(
        own_,
        crowded
            ? R"-(within = "unit * @{1|2|clamp($term, -1, 3)|if(id % 32 == 0, inf, 1)}")-"
            : R"-(within = "@{unit * @{1|2|3}|unit * @{1|2|3}|unit * clamp($term, 0.5, 4)|inf|)-"
              R"-(world.width / 2|@{0|-1|$value|if($test, inf, unit)}}")-");
    script_.maybe(30, own_, R"-(when = "$likely")-");

    Grammar pair =
        reading(own_, "paired", {"other.$theirs", "other.$theirs", "distance", "appeal"}, 6);
    pair.add("theirs", reads_of(*sense.of)).add("filter", {std::string(kFilter)}, 4);
    if (role_.has_ties && is_of(*sense.of, role_.name))
      pair.add("filter", {"other.mate @{==|!=} @{none|self|mate}"});
    if (role_.has_ties) pair.add("filter", {"other != @{pal|home}"});
    script_.maybe(65, pair,
                  R"-(where = "@{$filter|$filter|$filter and $filter|$filter or $filter}")-");
    script_.maybe(
        35, pair,
        R"-(best = "@{other.$theirs|floor(other.$theirs)|distance|appeal|$draw|$value}")-");
  }

  /// Returns what the action's keys can read.
  Grammar write_aim(const Sense* target) {
    Grammar keys = sensing_;
    if (target != nullptr) {
      keys = reading(keys, "aimed",
                     {"target." + any_of(reads_of(*target->of)), "@{target.distance|gain}"}, 3);
      keys.add("deed", {"target." + any_of(stocks_of(*target->of)) + " @{=|=|+=|-=} $value"}, 4);
      keys.add("stock", {"target." + any_of(stocks_of(*target->of))}, 4);
      add_bonds(keys, "target", *target->of);
      script_.line(keys, fmt::format("target = \"{}\"", target->name));
      script_.maybe(35, keys, R"-(seat = "@{arrival|decision}")-");
    }
    const bool has_point =
        target == nullptr &&
        script_.maybe(40, keys,
                      R"-(to = @{["world.width * random()", "world.height * luck()"]|)-"
                      R"-(["x + unit * normal()", "$value"]|[0, "world.height"]})-");
    if (target != nullptr || has_point) {
      script_.maybe(45, keys, R"-(move = "@{to|away|away|away|wander|stay}")-");
      script_.maybe(85, keys, R"-(reach = "@{unit * @{0.5|1|3}|unit * @{0.5|1|3}|0|$value}")-");
    } else {
      script_.maybe(80, keys, R"-(move = "wander")-");
    }
    script_.maybe(30, keys, R"-(speed = "$speed")-");
    return keys;
  }

  void write_action(const std::string& name) {
    table(".actions." + name);
    const Sense* target = dice_.percent(65) ? &dice_.pick(senses_) : nullptr;
    const Sense mate = {"mate", &role_};
    if (role_.has_ties && dice_.percent(12)) target = &mate;
    const Grammar keys = write_aim(target);
    script_.maybe(40, keys, R"-(when = "$likely")-");
    script_.maybe(25, keys, R"-(keep = "$likely")-");
    script_.maybe(45, keys, R"-(lasts = "$ticks")-");
    script_.maybe(20, keys, R"-(until = "@{$test|random() < 0.3}")-");
    script_.maybe(30, keys, R"-(patience = "$ticks")-");
    script_.maybe(30, keys, R"-(cooldown = "$ticks")-");
    script_.maybe(65, keys,
                  R"-(consider = @{"$share"|["$share", "$share"]|["$share", 0.5, "$share"]})-");
    script_.maybe(40, keys, R"-(weight = @{0.5|2|"1 + random()"|"$value"})-");
    script_.maybe(20, keys, R"-(bucket = @{1|-1|"$test"|"floor($term) % 3"})-");
    script_.maybe(25, keys, "begin = $deeds");
    script_.maybe(25, keys, "during = $deeds");
    const bool kills =
        target != nullptr && !target->of->is_grid &&
        script_.maybe(40, keys, R"-(do = [@{|$deed_item, }"kill(target)", "@{$deed|$birth}"])-");
    if (!kills) script_.maybe(75, keys, "do = $deeds");
    if (!kills) script_.maybe(35, keys, kClaim);
    if (role_.brain != "goap") return;
    script_.maybe(60, keys, R"-(needs = @{"$fact"|["f0", "@{f1|not f2}"]})-");
    script_.maybe(95, keys,
                  R"-(gives = @{"$fact"|["f0", "@{f1|f3|not f2}"]|["f1", "@{f2|not f0}"]})-");
    script_.maybe(70, keys, R"-(cost = @{0|2|"1 + travel"|"travel * $term"|"$value"})-");
  }

  void write_goals() {
    script_.maybe(30, sensing_, R"-(depth = @{1|2|3|"1 + id % 4"|"9 + tick * $term"})-");
    table(".goals");
    for (const std::string& name : numbered("goal", dice_.between(2, 4))) {
      script_.line(sensing_, name + R"-( = { want = @{"$fact"|["f1", "@{f0|f2|f3}"]})-"
                                    R"-(@{|, priority = "@{$share|$value}"} })-");
    }
  }

  /// A node lists only those after it, so there is no cycle; some are used twice.
  void write_tree() {
    script_.line(sensing_, R"-(root = "n0")-");
    Grammar grammar = sensing_;
    grammar.add("child", role_.actions);
    const Patterns nodes = numbered("n", dice_.between(2, 5));
    for (const std::string& name : std::views::reverse(nodes)) {
      table(".nodes." + name);
      script_.line(grammar,
                   name == nodes.front()
                       ? R"-(selector = ["n1", "$child", "$child"])-"
                       : R"-(@{selector|sequence|sequence} = ["$child", "$child"@{|, "$child"}])-");
      script_.maybe(50, grammar, R"-(when = "$likely")-");
      script_.maybe(30, grammar, R"-(keep = "@{true|$likely}")-");
      script_.maybe(40, grammar, "resume = true");
      grammar.add("child", {name}, 2);
    }
  }

  void write_brain() {
    table(".brain");
    script_.line(sensing_, fmt::format("type = \"{}\"", role_.brain));
    script_.maybe(40, sensing_, R"-(rethink = "$ticks")-");
    script_.maybe(35, sensing_, R"-(inertia = @{0.25|1|-0.5|"$value"})-");
    script_.maybe(60, sensing_,
                  R"-(pick = @{"best"|{ top = @{2|3} }|{ top = "$ticks" }|)-"
                  R"-({ within = @{0|0.1|0.5} }|{ within = "$share" }})-");
    script_.maybe(40, sensing_, "weighted = true");
    script_.maybe(25, sensing_, "compensate = false");
    script_.line(own_, R"-(needs = { v0 = "$share" })-");
    if (role_.brain == "goap") write_goals();
    if (role_.brain == "tree") write_tree();
  }

  void write_life_cycle() {
    if (role_.is_open && dice_.percent(80)) {
      rule();
      script_.line(sensing_, R"-(when = "random() < @{0.03|0.1|0.2}")-");
      script_.line(sensing_, R"-(do = @{"breed()"|["$change", "$birth"]})-");
    }
    if (dice_.percent(70)) {
      rule();
      // The lead must outlive the run; any other kind may be wiped out at a stroke.
      const bool leads = &role_ == &cast_.front();
      script_.line(sensing_, leads ? R"-(when = "@{$rarely|age > 30 + id % 20}")-"
                                   : R"-(when = "@{$rarely|age > 12|tick % 40 == 25}")-");
      script_.line(sensing_, R"-(do = "die()")-");
    }
    if (dice_.percent(30)) {
      rule();
      script_.line(own_, R"-(on = "death")-");
      script_.line(own_, R"-(do = ["$deed", "$deed"@{||, "$birth"}])-");
    }
    if (role_.has_ties && !senses_.empty()) {
      Grammar grammar = sensing_;
      const Sense& sense = dice_.pick(senses_);
      add_bonds(grammar, sense.name, *sense.of);
      for (int rules = 0; rules < 2; ++rules) {
        rule();
        script_.line(grammar, "when = \"random() < 0.4\"\nclaim = \"$claim\"\ndo = \"$deed\"");
      }
    }
    if (dice_.percent(40)) {
      rule();
      script_.line(own_, "on = \"birth\"\ndo = $changes");
      script_.maybe(40, own_, R"-(@{when = "$test"|every = 2})-");
    }
  }

  void write_rule() {
    rule();
    const bool is_daily = script_.maybe(40, own_, R"-(on = "@{dawn|dusk}")-");
    const Grammar& grammar = is_daily ? own_ : sensing_;
    script_.maybe(25, grammar, R"-(every = "$ticks")-");
    script_.maybe(50, grammar, R"-(when = "$test")-");
    script_.maybe(20, grammar, kClaim);
    script_.line(grammar, "do = $deeds");
  }

  Script& script_;
  Dice& dice_;
  const Role& role_;
  const Cast& cast_;
  Cast extras_;
  std::vector<Sense> senses_;
  Grammar world_;     ///< Reads nothing of the agent.
  Grammar unlinked_;  ///< Reads its values too.
  Grammar own_;       ///< And its links.
  Grammar sensing_;   ///< And its senses.
};

}  // namespace

void write_kind(Script& script, const Grammar& world, const Role& role, const Cast& cast) {
  KindWriter(script, world, role, cast).write();
}

}  // namespace droves::grammar
