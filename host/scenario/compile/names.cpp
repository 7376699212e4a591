#include "host/scenario/compile/names.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>

#include "host/scenario/compile/agents.h"
#include "host/scenario/compile/calls.h"
#include "host/scenario/compile/expectations.h"
#include "host/scenario/compile/labels.h"
#include "host/scenario/compile/links.h"
#include "host/scenario/compile/terrain.h"
#include "host/scenario/compile/values.h"

namespace droves::loader {
namespace {

constexpr std::array<std::pair<std::string_view, float>, 4> kConstants = {{
    {"true", 1.0F},
    {"false", 0.0F},
    {"pi", maths::kPi},
    {"inf", std::numeric_limits<float>::infinity()},
}};

constexpr std::array<std::pair<std::string_view, Form>, 3> kClock = {{
    {"tick", Form::Tick},
    {"day", Form::Day},
    {"time", Form::Time},
}};

void append(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
}

std::optional<Term> read_param(Context& context, std::string_view name) {
  const auto index = context.outline.params.index_of(name);
  if (!index) return std::nullopt;
  context.read.insert(context.outline.params.find(name));
  return context.model.exprs.add({.form = Form::Param, .index = *index});
}

Term read_world(const Reading& reading, const Syntax& syntax) {
  Context& context = reading.context;
  const Word& name = syntax.name;
  if (const auto var = read_world_var(reading, syntax)) return *var;
  if (name.text == "width" && syntax.args.empty())
    return context.model.exprs.add({.form = Form::Width});
  if (name.text == "height" && syntax.args.empty())
    return context.model.exprs.add({.form = Form::Height});
  Words known = context.outline.world_vars.keys();
  append(known, {"width", "height"});
  return fail(reading, name.offset,
              fmt::format("the world has no '{}'{}", name.text, suggestion(name.text, known)));
}

ExprId takes_no_brackets(const Reading& reading, const Word& name) {
  return fail(
      reading, name.offset,
      fmt::format("'{}' is not a var with a 'per', so it takes no square brackets", name.text));
}

Term read_through(const Reading& reading, const Agent& agent, const Syntax& syntax) {
  Context& context = reading.context;
  const Word& name = syntax.name;
  if (const auto value = read_value(reading, agent, syntax)) return *value;
  if (!syntax.args.empty()) return takes_no_brackets(reading, name);
  if (name.text == "dx" || name.text == "dy") {
    return context.model.exprs.add(
        {.form = Form::Offset, .subject = agent.subject, .index = name.text == "dx" ? kX : kY});
  }
  if (name.text == "conceived")
    return context.model.exprs.add({.form = Form::Conceived, .subject = agent.subject});
  if (name.text == "free") {
    context.model.kinds[agent.kind].offers_seats = true;
    return context.model.exprs.add({.form = Form::Free, .subject = agent.subject});
  }
  const KindOutline& kind = context.outline.kinds[agent.kind];
  if (kind.senses.find(name.text) != nullptr) {
    return fail(reading, name.offset,
                fmt::format("'{}' is a sense, and an agent reads only its own", name.text));
  }
  Words known = value_names(kind);
  append(known, {"distance", "free", "dx", "dy"});
  if (agent.subject.who == Who::Find) known.emplace_back("count");
  return fail(
      reading, name.offset,
      fmt::format("kind '{}' has no '{}'{}", kind.name, name.text, suggestion(name.text, known)));
}

ExprId read_distance(const Reading& reading, const Agents& agents) {
  Context& context = reading.context;
  ExprPool& pool = context.model.exprs;
  const auto distance = [&](const Agent& agent) {
    return pool.add({.form = Form::Distance, .subject = agent.subject});
  };
  const Subject first = agents.front().subject;
  if (first.hops() == 0 && first.who == Who::Find) {
    context.model.kinds[reading.scope.kind.value()].senses[first.which].measured = true;
    return distance(agents.front());
  }
  if (first.hops() == 0) return read_agents(reading, agents, distance).expr;
  const ExprId width = pool.add({.form = Form::Width});
  return read_agents(reading, agents, distance,
                     operation(context, Op::Add, width, pool.add({.form = Form::Height})))
      .expr;
}

Term lower_dotted(const Reading& reading, const Syntax& syntax) {
  const Word& first = syntax.owners.front();
  if (!require_running(reading, syntax.offset, first.text)) return kNoExpr;
  if (is_of(syntax, "world")) return read_world(reading, syntax);
  if (is_of(syntax, "ground"))
    return syntax.args.empty() ? lower_ground(reading, syntax)
                               : takes_no_brackets(reading, syntax.name);
  if (first.text == "self")
    return fail(reading, first.offset, "an agent's own values need no 'self.'");
  if (const std::optional<ExprId> count = gather(reading, syntax)) return *count;
  const Agents agents = agents_named(reading, syntax.owners, syntax.offset);
  if (!agents.empty() && syntax.name.text == "distance" && syntax.args.empty())
    return read_distance(reading, agents);
  return read_agents(reading, agents,
                     [&](const Agent& agent) { return read_through(reading, agent, syntax); });
}

std::optional<Term> read_own(const Reading& reading, KindId kind, const Syntax& syntax) {
  if (const auto value = read_value(reading, {kind, reading.scope.subject}, syntax)) return value;
  if (reading.context.outline.kinds[kind].senses.find(syntax.name.text) == nullptr ||
      !syntax.args.empty())
    return std::nullopt;
  return is_somebody(reading.context, agents_named(reading, {&syntax.name, 1}, syntax.offset));
}

/// A var with a `per`, or a label with the name of its list.
Term lower_indexed(const Reading& reading, const Syntax& syntax) {
  const Scope& scope = reading.scope;
  std::optional<Term> read = scope.kind ? read_own(reading, *scope.kind, syntax) : std::nullopt;
  if (!read && scope.bare_world_vars) read = read_world_var(reading, syntax);
  if (read) return *read;
  const Outline& outline = reading.context.outline;
  if (const auto list = outline.top.child("labels").index_of(syntax.name.text)) {
    return {lower_term(reading, syntax.args[0], list).expr, list};
  }
  const Syntax bare = {.type = Syntax::Type::Name, .offset = syntax.offset, .name = syntax.name};
  return lower_name(reading, bare).expr == kNoExpr ? kNoExpr
                                                   : takes_no_brackets(reading, syntax.name);
}

/// The names that only one kind of place has. All are reserved, so none hides a scenario's own.
std::optional<ExprId> read_local(const Reading& reading, const Word& name) {
  const Scope& scope = reading.scope;
  ExprPool& pool = reading.context.model.exprs;
  if (name.text == "x" && scope.input) return scope.input;
  if (scope.tile && (name.text == "x" || name.text == "y"))
    return pool.add({.form = Form::Slot, .index = name.text == "x" ? kX : kY});
  if (name.text == "index" && scope.salt == Salt::ChildIndex)
    return pool.add({.form = Form::ChildIndex});
  if (name.text == "distance" && scope.other) {
    return pool.add({.form = Form::Distance, .subject = {Who::Other}});
  }
  return std::nullopt;
}

std::optional<Term> read_built_in(const Reading& reading, const Word& name) {
  for (const auto& [word, value] : kConstants) {
    if (word == name.text) return constant(reading.context, value);
  }
  for (const auto& [word, form] : kClock) {
    if (word != name.text) continue;
    if (!require_running(reading, name.offset, word)) return kNoExpr;
    return reading.context.model.exprs.add({.form = form});
  }
  if (const auto each = reading.scope.each; each && name.text == "each") {
    return Term(constant(reading.context, static_cast<float>(each->second)), each->first);
  }
  if (name.text == "conceived" && reading.scope.kind) {
    return reading.context.model.exprs.add(
        {.form = Form::Conceived, .subject = reading.scope.subject});
  }
  if (name.text == "travel" && reading.scope.travel) {
    return reading.context.model.exprs.add({.form = Form::Travel});
  }
  return std::nullopt;
}

Words names_in_scope(const Reading& reading) {
  const Scope& scope = reading.scope;
  const Outline& outline = reading.context.outline;
  Words names;
  if (scope.kind) {
    names = value_names(outline.kinds[*scope.kind]);
    append(names, outline.kinds[*scope.kind].senses.keys());
  }
  if (scope.row) {
    append(names, outline.kind_names.keys());
    append(names, outline.metrics.keys());
  }
  append(names, outline.params.keys());
  if (scope.bare_world_vars) append(names, outline.world_vars.keys());
  if (scope.other) names.emplace_back("distance");
  if (scope.travel) names.emplace_back("travel");
  if (scope.input) names.emplace_back("x");
  for (const auto& [word, value] : kConstants) names.push_back(word);
  for (const auto& [word, form] : kClock) names.push_back(word);
  return names;
}

/// Says how to reach a name that has a meaning, but not on its own or not here.
std::string explain_unknown(const Reading& reading, std::string_view name) {
  const Scope& scope = reading.scope;
  const Outline& outline = reading.context.outline;
  if (name == "distance") {
    return "'distance' alone stands only in a sense's 'where' and 'best'; elsewhere write "
           "'target.distance' or 'SENSE.distance'";
  }
  if (contains({"world", "ground", "other", "target", "self"}, name)) {
    return fmt::format("'{}' is not a value on its own", name);
  }
  if (scope.running && outline.world_vars.find(name) != nullptr) {
    return fmt::format("in {}, write 'world.{}'", scope.place, name);
  }
  if (outline.kind_names.find(name) != nullptr) {
    return fmt::format("'{0}' is a kind, not a value; count({0}) is how many there are", name);
  }
  const auto has_it = [&](const KindOutline& kind) { return has_value(kind, name); };
  if (!scope.kind && std::ranges::any_of(outline.kinds, has_it)) {
    return fmt::format("'{}' is an agent's value, and {} has no agent{}", name, scope.place,
                       scope.aggregates ? fmt::format("; try mean(KIND, {})", name) : "");
  }
  if (name == "none")
    return "'none' stands only where a link is set or compared; a label goes in single quotes";
  if (name == "each")
    return "'each' stands only in the keys of a var that has a 'per', in best(), and in a "
           "statement or an argument that sets NAME[each] and is no claim";
  if (name == "travel") return "'travel' stands only directly in an action's 'cost'";
  if (name == "free") return "'free' is read on another agent: 'other.free' or 'target.free'";
  const std::optional<KindId> target =
      scope.target && !scope.target->empty() ? std::optional(scope.target->front()) : std::nullopt;
  for (const auto& [word, whose] : {std::pair{"other", scope.other}, {"target", target}}) {
    if (whose && *whose != kUnknownKind && has_it(outline.kinds[*whose])) {
      return fmt::format("unknown name '{0}'; did you mean '{1}.{0}'?", name, word);
    }
  }
  const auto lists_it = [&](const LabelList& list) {
    return std::ranges::count(list.labels, name) != 0;
  };
  if (std::ranges::any_of(outline.lists, lists_it)) {
    return fmt::format("unknown name '{0}'; the label goes in single quotes", name);
  }
  if (contains(function_names(outline), name)) {
    return fmt::format("'{0}' is a function: write {0}(...)", name);
  }
  return fmt::format("unknown name '{}'{}", name, suggestion(name, names_in_scope(reading)));
}

}  // namespace

Term lower_name(const Reading& reading, const Syntax& syntax) {
  if (!syntax.owners.empty()) return lower_dotted(reading, syntax);
  if (!syntax.args.empty()) return lower_indexed(reading, syntax);
  Context& context = reading.context;
  const Scope& scope = reading.scope;
  const Word& name = syntax.name;
  std::optional<Term> read = read_local(reading, name);
  if (!read && scope.row) read = read_column(context, name.text);
  if (!read && scope.kind) read = read_own(reading, *scope.kind, syntax);
  if (!read) read = read_param(context, name.text);
  if (!read && scope.bare_world_vars) read = read_world_var(reading, syntax);
  if (!read) read = read_built_in(reading, name);
  return read ? *read : fail(reading, name.offset, explain_unknown(reading, name.text));
}

bool require_running(const Reading& reading, size_t offset, std::string_view what) {
  if (reading.scope.running) return true;
  fail(reading, offset,
       fmt::format("'{}' cannot stand in {}, which reads only params", what, reading.scope.place));
  return false;
}

std::optional<uint32_t> action_named(const Reading& reading, const Syntax& argument, KindId kind) {
  if (argument.type != Syntax::Type::Name || !argument.args.empty() || !argument.key.text.empty()) {
    fail(reading, argument.offset, "expected the action's name here");
    return std::nullopt;
  }
  const Table& actions = reading.context.outline.kinds[kind].actions;
  std::string name;
  for (const Word& word : words_of(argument))
    name.append(name.empty() ? "" : ".").append(word.text);
  if (const auto index = actions.index_of(name)) return index;
  fail(reading, argument.offset,
       fmt::format("unknown action '{}'{}", name, suggestion(name, actions.keys())));
  return std::nullopt;
}

std::vector<KindId> kinds_named(const Reading& reading, const Syntax& argument) {
  if (!is_bare_name(argument) || !argument.key.text.empty()) {
    fail(reading, argument.offset, "expected the kind's name here");
    return {};
  }
  return kinds_named(reading.context.outline, argument.name.text, reading.scope.kind, reading.text,
                     argument.offset, reading.context.report);
}

}  // namespace droves::loader
