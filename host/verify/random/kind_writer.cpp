// Writes one kind of a random scenario.
#include <fmt/format.h>

#include <ranges>

#include "host/verify/random/productions.h"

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
    "other.dt > 1 or distance < unit * dt|"
    "@{random|luck}() < @{0.5|other.$theirs}|distance > unit * @{0.5|$share}|$simple_test}";

constexpr std::string_view kClaim = R"-(claim = @{"$claim"|"$claim"|$joint_claims})-";
/// One that may go with a kill, as that on a mutual link may not.
constexpr std::string_view kJointClaim = R"-(claim = @{"$joint_claim"|$joint_claims})-";

class KindWriter {
 public:
  KindWriter(ScenarioWriter& writer, const Grammar& world, const KindSpec& spec,
             const KindSpecs& kinds)
      : writer_(writer),
        rng_(writer.rng()),
        spec_(spec),
        kinds_(kinds),
        extras_(extras_of(kinds)),
        world_(world) {
    add_changes(world_, spec);
    add_agent_statements(world_, spec, kinds);
    world_
        .add("speed", {"unit * @{0.1|0.3|0.5|1|2}", "unit * @{0.1|0.3|0.5|1|2}", "unit * ($share)",
                       "@{0|2.5 * world.width|$value}"})
        .add("ticks",
             {"@{0|1|2|3|5|2.5}", "@{2|4}", "1 + 5 * random()", "$term % 6", "@{inf|$value}"});
    world_.add("stock", {"$world_var"})
        .add("fact", {"@{f0|f1|f2|f3}", "@{f0|f1|f2}", "not @{f0|f2|v0}"});
    world_.add("portion", {"@{1|1|2|0.5|0.1|-1}", "3 * random()", "$term"});
    world_.add("claim", {"$stock @{-=|+=} $portion"}, 2);
    world_.add("write", {"$stock @{-=|+=} $portion"})
        .add("joint_claim", {"$write"}, 4)
        .add("joint_claims", {R"-(["$joint_claim", "$write"@{||, "$write"}])-"}, 6);
    if (spec.has_links)
      world_.add("joint_claims", {R"-("@{mate.|foe.|}bag[each] @{-=|+=} $portion")-"});
    if (spec.has_links)
      world_.add("stock", {"$linked.@{v0|bag[id % 3]}", spec.has_turf ? "turf.v0" : "bag[job]"});
    if (!spec.pal.empty()) world_.add("claim", {"$stock += $portion"});
    unlinked_ = reading(world_, "own", values_of(spec), 6);
    own_ = reading(world_, "own", reads_of(spec), 6).add("atom", {"$underfoot"}, 2);
    if (spec.has_moss)
      own_.add("atom",
               {"moss.@{scent|v0}(@{x + unit * cos(heading)|3 * x - wide|x / 0}, @{y|tick})"});

    const int senses = spec.actions.empty() ? rng_.between(0, 1) : rng_.between(1, 3);
    for (const std::string& name : numbered("s", senses))
      senses_.push_back({name, &rng_.pick(!extras_.empty() && rng_.percent(30) ? extras_ : kinds)});
    sensing_ = senses_.empty() ? own_ : reading(own_, "sensed", sense_reads(), 4);
  }

  void write() {
    write_header();
    write_slots();
    if (spec_.has_links) write_links();
    write_derived();
    for (size_t i = 0; i < senses_.size(); ++i) write_sense(i);
    for (const std::string& name : spec_.actions) write_action(name);
    if (!spec_.actions.empty() && spec_.brain == "utility" && rng_.percent(40)) write_advert();
    if (!spec_.actions.empty()) write_brain();
    write_life_cycle();
    for (int rules = rng_.between(1, 3); rules > 0; --rules) write_rule();
  }

 private:
  struct Sense {
    std::string name;
    const KindSpec* of;
  };

  static bool is_of(const KindSpec& spec, const std::string& kind) {
    return spec.name == kind || spec.name == "t";
  }

  Patterns sense_reads() {
    Patterns reads;
    for (const auto& [name, of] : senses_) {
      // A sense that is only counted or summed need not pick anyone.
      if (rng_.percent(20)) {
        reads.push_back(name + ".@{count|count|sum(other.v0)|mean(other.dx)}");
        continue;
      }
      reads.insert(reads.end(), {name, name + ".distance", name + "." + any_of(reads_of(*of))});
      // A sense that nobody counts may stop early, so some must be left that way.
      if (rng_.percent(40)) reads.insert(reads.end(), 2, name + ".count");
      if (rng_.percent(20)) reads.push_back(name + ".free");
      if (rng_.percent(25)) {
        reads.push_back(
            name + ".@{sum|mean}(@{other.v0|other.d@{x|y}|other.v0 * v0 / distance|random()})");
      }
      if (spec_.has_links && is_of(*of, spec_.name))
        reads.push_back("(mate @{==|!=} " + name + ")");
    }
    return reads;
  }

  void table(std::string_view name) {
    writer_.line(world_, fmt::format("\n[kinds.{}{}]", spec_.name, name));
  }
  void rule() { writer_.line(world_, fmt::format("\n[[kinds.{}.rules]]", spec_.name)); }

  void write_header() {
    table("");
    writer_.line(world_,
                 spec_.has_roster
                     ? R"-(start = { file = "founders.csv" })-"
                     : fmt::format(R"-(start = @{{{0}|{0}|"{0} + random()"}})-", spec_.start));
    if (spec_.has_links) writer_.line(world_, R"-(is = "t")-");
    if (writer_.is_for_game() && !senses_.empty())
      writer_.line(world_, R"-(expose = ["s0", "target"])-");
    if (spec_.is_open) {
      writer_.line(
          world_,
          fmt::format(R"-(limit = @{{{0}|{0}|{0}|"{0} - tick % 7"|"min({0}, 9 + 4 * tick)"|)-"
                      R"-("{0} * (1 - 0.3 * random())"}})-",
                      spec_.most));
    }
    writer_.maybe(60, reading(world_, "own", built_in_values_of(spec_), 3), kPlace);
    writer_.line(sensing_, R"-(speed = "$speed")-");
    writer_.line(world_, spec_.occupies_moss ? "occupies = \"moss\"\n$unblocked" : "$going");
    // The reference looks at every pair of bodies.
    if (spec_.most <= 300)
      writer_.maybe(
          30, own_,
          R"-(radius = "min(wide / 6, high / 6, @{unit * @{0.1|0.3|1}|unit * ($share)|min(id, 1) * ($value)})"
layer = @{0|0|1|"id % 2"|"$value"})-");
    if (writer_.maybe(
            25, unlinked_,
            R"-(every = @{2|3|"if(x < wide / 2, 1, 4)"|"1 + 4 * random()"|"$term % 5 + 0 * id"|)-"
            R"-("if(id % 5 == 0, inf, 2)"})-"))
      sensing_.add("atom", {"dt"});
    writer_.maybe(50, sensing_, R"-(turn = @{0|1|4|"$value"})-");
    writer_.maybe(60, own_, R"-(seats = @{2|3|2.5|"inf"|"$ticks"})-");
    writer_.maybe(20, own_,
                  R"-(look = { size = "$term", color = ["$term", 0, 255], )-"
                  R"-(icon = ["ant", ""], frame = "$term" })-");
    if (spec_.letters == 0) return;
    std::string start;
    for (int i = rng_.between(0, spec_.letters); i > 0; --i) start += "@{A|C|G|T}";
    if (rng_.percent(30)) start = "random";
    writer_.line(
        unlinked_,
        fmt::format(R"-(dna = {{ length = {}, start = "{}", mutation = "@{{0|0.1|$share}}" }})-",
                    spec_.letters, start));
  }

  /// Each start and bound reads only slots that were written before it, so there is no cycle.
  void write_slots() {
    Grammar earlier = reading(world_, "own", built_in_values_of(spec_), 3);
    earlier.add("own", {"@{x|y|heading}"})
        .add("start", {"$value", "$term + $draw", "2 * random()", "id % 3"});
    table(".genes");
    for (const std::string& gene : spec_.genes) {
      const std::string mutation =
          unlinked_.expand(R"-(chance = "$share", @{step|step|spread} = "@{0.1|1|$term}")-", rng_);
      writer_.line(earlier,
                   fmt::format(R"-({} = {{ start = "$start", {}{} }})-", gene, mutation, kBounds));
      earlier.add("own", {gene}, 3);
    }
    table(".vars");
    for (const std::string& var : spec_.vars) {
      writer_.line(earlier, fmt::format(R"-({} = {{ start = "$start"{} }})-", var, kBounds));
      earlier.add("own", {var}, 3);
    }
  }

  void write_links() {
    table(".links");
    writer_.line(world_, fmt::format(R"-(pal = {{ of = "{}" }})-", spec_.pal));
    writer_.line(world_,
                 fmt::format(R"-(home = {{ of = "{}", limit = @{{1|2|4|"id % 3 + v0 % 2"}} }})-",
                             spec_.home));
    for (size_t i = 0; i < spec_.incoming_links.size(); ++i) {
      writer_.line(world_,
                   fmt::format(R"-(from{} = {{ from = "{}" }})-", i, spec_.incoming_links[i]));
    }
  }

  /// Statements that link the agent to one of this kind, for which `name` stands.
  void add_link_statements(Grammar& grammar, const std::string& name, const KindSpec& of) const {
    grammar.add("witness", {name}, 2);
    if (!spec_.has_links) return;
    if (is_of(of, spec_.name))
      grammar.add("claim", {"mate = " + name}, 3).add("deed", {"conceive(" + name + ")"}, 2);
    for (const char* symbol : {"claim", "joint_claim"}) {
      if (is_of(of, spec_.home)) grammar.add(symbol, {"home = " + name}, 3);
      if (of.has_links) grammar.add(symbol, {"ward = " + name}, 2);
    }
    if (of.has_links) grammar.add("deed", {"foe = " + name}, 2);
    if (is_of(of, spec_.pal)) grammar.add("deed", {"pal = " + name}, 3);
  }

  void write_advert() {
    const KindSpec& owner = rng_.pick(kinds_);
    writer_.line(world_, fmt::format("\n[kinds.{}.adverts.for_{}]\nfor = \"{}\"", owner.name,
                                     spec_.name, spec_.name));
    const Grammar keys =
        reading(own_, "aimed", {"target." + any_of(reads_of(owner)), "target.distance"}, 4);
    writer_.line(keys, R"-(within = "unit * @{1|3}")-");
    writer_.line(keys, R"-(relief = { v0 = "@{1|$share}" })-");
    writer_.maybe(50, keys, R"-(when = "$likely")-");
    writer_.maybe(40, keys, R"-(consider = "$share")-");
    writer_.maybe(50, keys, R"-(seat = "@{arrival|decision}")-");
    writer_.maybe(50, keys, R"-(lasts = "$ticks")-");
    writer_.maybe(50, keys,
                  "claim = \"target." + any_of(writable_values_of(owner)) + " @{-=|+=} $portion\"");
  }

  void write_derived() {
    table(".derived");
    const Grammar stored = reading(world_, "own", stored_values_of(spec_), 6);
    std::string formula = "$value";
    for (const std::string& name : spec_.derived) {
      writer_.line(stored, fmt::format("{} = \"{}\"", name, formula));
      formula = "@{$value|" + name + " @{+|*} $term}";
    }
    // These three name only what every kind has, so that any sense or action can use them.
    writer_.line(stored, R"-(appeal = "other.v0 - @{distance|$term}@{| + $draw}")-");
    for (const std::string& fact : numbered("f", 4)) {
      writer_.line(stored, fact + R"-( = "@{$test|random() < 0.3|luck() < 0.3|false}")-");
    }
    writer_.line(stored, R"-(gain = "target.@{v0|distance|age} + $term")-");
    if (senses_.empty()) return;
    writer_.line(sensing_, R"-(alarm = "$sensed + $atom")-");
    sensing_.add("sensed", {"alarm"});
  }

  void write_sense(size_t index) {
    const Sense& sense = senses_[index];
    table(".senses." + sense.name);
    writer_.line(own_, fmt::format("of = \"{}\"", sense.of->name));
    // Looking at a whole crowd is more than the reference can afford.
    const bool crowded = spec_.most * sense.of->most > 8000;
    writer_.line(
        own_,
        crowded
            ? R"-(within = "unit * @{1|2|clamp($term, -1, 3)|if(id % 32 == 0, inf, 1)}")-"
            : R"-(within = "@{unit * @{1|2|3}|unit * @{1|2|3}|unit * clamp($term, 0.5, 4)|inf|)-"
              R"-(world.width / 2|@{0|-1|$value|if($test, inf, unit)}}")-");
    writer_.maybe(20, own_, R"-(shape = "square")-");
    writer_.maybe(20, own_, "sight = true");
    writer_.maybe(15, own_, R"-(cone = "@{1|3|2 * pi|id % 8}")-");
    // A sense may wait on any that is written after it.
    const bool is_gated = index + 1 < senses_.size() && rng_.percent(30);
    writer_.maybe(is_gated ? 100 : 30, own_,
                  is_gated ? "when = \"@{|not }" + senses_.back().name + "@{|.count < 2|.v0 > v0}\""
                           : R"-(when = "$likely")-");

    Grammar pair =
        reading(own_, "paired", {"other.$theirs", "other.$theirs", "distance", "appeal"}, 6);
    pair.add("theirs", reads_of(*sense.of)).add("filter", {std::string(kFilter)}, 4);
    if (spec_.has_links && is_of(*sense.of, spec_.name))
      pair.add("filter", {"other.mate @{==|!=} @{none|self|mate}"});
    if (spec_.has_links) pair.add("filter", {"other != @{pal|home}"});
    writer_.maybe(65, pair,
                  R"-(where = "@{$filter|$filter|$filter and $filter|$filter or $filter}")-");
    writer_.maybe(
        35, pair,
        R"-(best = "@{other.$theirs|floor(other.$theirs)|distance|appeal|$draw|$value}")-");
  }

  /// Adds reads of a target of this kind, and writes to it.
  Grammar aimed_at(const Grammar& grammar, const KindSpec& of) const {
    Grammar keys =
        reading(grammar, "aimed", {"target." + any_of(reads_of(of)), "@{target.distance|gain}"}, 3);
    keys.add("deed", {"target." + any_of(writable_values_of(of)) + " @{=|=|+=|-=} $value"}, 4);
    keys.add("stock", {"target." + any_of(writable_values_of(of))}, 4);
    add_link_statements(keys, "target", of);
    return keys;
  }

  /// Returns what the action's keys can read.
  Grammar write_aim(const Sense* target) {
    Grammar keys = target != nullptr ? aimed_at(sensing_, *target->of) : sensing_;
    if (target != nullptr) {
      writer_.line(keys, fmt::format("target = \"{}\"", target->name));
      writer_.maybe(35, keys, R"-(seat = "@{arrival|decision}")-");
    }
    const bool has_point =
        target == nullptr &&
        writer_.maybe(40, keys,
                      R"-(to = @{["world.width * random()", "world.height * luck()"]|)-"
                      R"-(["x + unit * normal()", "$value"]|[0, "world.height"]})-");
    if (target != nullptr || has_point) {
      writer_.maybe(45, keys, R"-(move = "@{to|away|away|away|wander|stay}")-");
      writer_.maybe(85, keys, R"-(reach = "@{unit * @{0.5|1|3}|unit * @{0.5|1|3}|0|$value}")-");
    } else {
      writer_.maybe(80, keys, R"-(move = "wander")-");
    }
    writer_.maybe(30, keys, R"-(speed = "$speed")-");
    return keys;
  }

  void write_action(const std::string& name) {
    table(".actions." + name);
    const Sense* target = rng_.percent(65) ? &rng_.pick(senses_) : nullptr;
    const Sense mate = {"mate", &spec_};
    if (spec_.has_links && rng_.percent(12)) target = &mate;
    const Sense foe = {Grammar().expand("@{foe|ward|foe.foe}", rng_), extras_.data()};
    if (spec_.has_links && rng_.percent(12)) target = &foe;
    const Grammar keys = write_aim(target);
    writer_.maybe(40, keys, R"-(when = "$likely")-");
    writer_.maybe(25, keys, R"-(keep = "$likely")-");
    if (writer_.maybe(45, keys, R"-(lasts = "$ticks")-") && writer_.is_for_game())
      writer_.line(keys, "external = true");
    writer_.maybe(20, keys, R"-(until = "@{$test|random() < 0.3}")-");
    writer_.maybe(30, keys, R"-(patience = "$ticks")-");
    writer_.maybe(30, keys, R"-(cooldown = "$ticks")-");
    writer_.maybe(65, keys,
                  R"-(consider = @{"$share"|["$share", "$share"]|["$share", 0.5, "$share"]})-");
    writer_.maybe(40, keys, R"-(weight = @{0.5|2|"1 + random()"|"$value"})-");
    writer_.maybe(20, keys, R"-(bucket = @{1|-1|"$test"|"floor($term) % 3"})-");
    writer_.maybe(25, keys, "begin = $deeds");
    writer_.maybe(25, keys, "during = $deeds");
    const bool kills =
        target != nullptr && !target->of->is_grid &&
        writer_.maybe(40, keys, R"-(do = [@{|$deed_item, }"kill(target)", "@{$deed|$birth}"])-");
    if (!kills) writer_.maybe(75, keys, "do = $deeds");
    writer_.maybe(35, keys, kills ? kJointClaim : kClaim);
    writer_.maybe(25, target != nullptr ? aimed_at(own_, *target->of) : own_,
                  R"-(undo = ["$deed"@{|, "$deed"|, "$birth"}])-");
    if (spec_.brain != "goap") return;
    writer_.maybe(60, keys, R"-(needs = @{"$fact"|["f0", "@{f1|not f2}"]})-");
    writer_.maybe(95, keys,
                  R"-(gives = @{"$fact"|["f0", "@{f1|f3|not f2}"]|["f1", "@{f2|not f0}"]})-");
    writer_.maybe(70, keys, R"-(cost = @{0|2|"1 + travel"|"travel * $term"|"$value"})-");
  }

  void write_goals() {
    writer_.maybe(30, sensing_, R"-(depth = @{1|2|3|"1 + id % 4"|"9 + tick * $term"})-");
    table(".goals");
    for (const std::string& name : numbered("goal", rng_.between(2, 4))) {
      writer_.line(sensing_, name + R"-( = { want = @{"$fact"|["f1", "@{f0|f2|f3}"]})-"
                                    R"-(@{|, priority = "@{$share|$value}"} })-");
    }
  }

  /// A node lists only those after it, so there is no cycle; some are used twice.
  void write_tree() {
    writer_.line(sensing_, R"-(root = "n0")-");
    Grammar grammar = sensing_;
    grammar.add("child", spec_.actions);
    const Patterns nodes = numbered("n", rng_.between(2, 5));
    for (const std::string& name : std::views::reverse(nodes)) {
      table(".nodes." + name);
      writer_.line(grammar,
                   name == nodes.front()
                       ? R"-(selector = ["n1", "$child", "$child"])-"
                       : R"-(@{selector|sequence|sequence} = ["$child", "$child"@{|, "$child"}])-");
      writer_.maybe(50, grammar, R"-(when = "$likely")-");
      writer_.maybe(30, grammar, R"-(keep = "@{true|$likely}")-");
      writer_.maybe(40, grammar, "resume = true");
      grammar.add("child", {name}, 2);
    }
  }

  void write_brain() {
    table(".brain");
    writer_.line(sensing_, fmt::format("type = \"{}\"", spec_.brain));
    writer_.maybe(40, sensing_, R"-(rethink = "$ticks")-");
    writer_.maybe(35, sensing_, R"-(inertia = @{0.25|1|-0.5|"$value"})-");
    writer_.maybe(60, sensing_,
                  R"-(pick = @{"best"|{ top = @{2|3} }|{ top = "$ticks" }|)-"
                  R"-({ within = @{0|0.1|0.5} }|{ within = "$share" }})-");
    writer_.maybe(40, sensing_, "weighted = true");
    writer_.maybe(25, sensing_, "compensate = false");
    writer_.line(own_, R"-(needs = { v0 = "$share" })-");
    if (spec_.brain == "goap") write_goals();
    if (spec_.brain == "tree") write_tree();
  }

  void write_life_cycle() {
    if (spec_.is_open && rng_.percent(80)) {
      rule();
      writer_.line(sensing_, R"-(when = "random() < @{0.03|0.1|0.2}")-");
      writer_.line(sensing_, R"-(do = @{"breed()"|["$change", "$birth"]})-");
    }
    if (rng_.percent(70)) {
      rule();
      // The first kind must outlive the run; any other may be wiped out at a stroke.
      const bool leads = &spec_ == &kinds_.front();
      writer_.line(sensing_, leads ? R"-(when = "@{$rarely|age > 30 + id % 20}")-"
                                   : R"-(when = "@{$rarely|age > 12|tick % 40 == 25}")-");
      writer_.line(sensing_, R"-(do = "die()")-");
    }
    if (rng_.percent(30)) {
      rule();
      writer_.line(own_, R"-(on = "death")-");
      writer_.line(own_, R"-(do = ["$deed", "$deed"@{||, "$birth"}])-");
    }
    if (spec_.has_links && !senses_.empty()) {
      Grammar grammar = sensing_;
      const Sense& sense = rng_.pick(senses_);
      add_link_statements(grammar, sense.name, *sense.of);
      for (int rules = 0; rules < 2; ++rules) {
        rule();
        writer_.line(grammar, "when = \"random() < 0.4\"\ndo = \"$deed\"");
        writer_.line(grammar, kClaim);
      }
    }
    if (rng_.percent(40)) {
      rule();
      writer_.line(own_, "on = \"birth\"\ndo = $changes");
      writer_.maybe(40, own_, R"-(@{when = "$test"|every = 2})-");
    }
  }

  void write_rule() {
    rule();
    const bool is_daily = writer_.maybe(40, own_, R"-(on = "@{dawn|dusk}")-");
    const Grammar& grammar = is_daily ? own_ : sensing_;
    writer_.maybe(25, grammar, R"-(every = "$ticks")-");
    writer_.maybe(50, grammar, R"-(when = "$test")-");
    writer_.maybe(20, grammar, kClaim);
    writer_.line(grammar, "do = $deeds");
  }

  ScenarioWriter& writer_;
  Rng& rng_;
  const KindSpec& spec_;
  const KindSpecs& kinds_;
  KindSpecs extras_;
  std::vector<Sense> senses_;
  Grammar world_;     ///< Reads nothing of the agent.
  Grammar unlinked_;  ///< Reads its values too.
  Grammar own_;       ///< And its links.
  Grammar sensing_;   ///< And its senses.
};

}  // namespace

void write_kind(ScenarioWriter& writer, const Grammar& world, const KindSpec& spec,
                const KindSpecs& kinds) {
  KindWriter(writer, world, spec, kinds).write();
}

}  // namespace droves::grammar
