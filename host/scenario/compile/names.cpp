#include "host/scenario/compile/names.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>

#include "host/scenario/compile/agents.h"
#include "host/scenario/compile/calls.h"
#include "host/scenario/compile/expectations.h"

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

/// A param or a world var.
std::optional<ExprId> read_entry(Context& context, const Table& table, Form form,
                                 std::string_view name) {
  const auto index = table.index_of(name);
  if (!index) return std::nullopt;
  context.read.insert(table.find(name));
  return context.model.exprs.add({.form = form, .index = *index});
}

ExprId read_world(const Reading& reading, const Word& name) {
  Context& context = reading.context;
  const Table& vars = context.outline.world_vars;
  if (const auto var = read_entry(context, vars, Form::WorldVar, name.text)) return *var;
  if (name.text == "width") return context.model.exprs.add({.form = Form::Width});
  if (name.text == "height") return context.model.exprs.add({.form = Form::Height});
  Words known = vars.keys();
  append(known, {"width", "height"});
  return fail(reading, name.offset,
              fmt::format("the world has no '{}'{}", name.text, suggestion(name.text, known)));
}

ExprId read_ground(const Reading& reading, const Word& name) {
  const Words channels = {"red", "green", "blue"};
  for (size_t i = 0; i < channels.size(); ++i) {
    if (channels[i] == name.text) return reading.context.model.world.ground[i];
  }
  return fail(reading, name.offset,
              fmt::format("the ground has no '{}'{}", name.text, suggestion(name.text, channels)));
}

ExprId read_through(const Reading& reading, const Agent& agent, const Word& name) {
  Context& context = reading.context;
  if (const auto value = read_value(reading, agent, name))
    return guard_find(context, agent, *value);
  if (name.text == "distance") {
    return context.model.exprs.add({.form = Form::Distance, .subject = agent.subject});
  }
  const bool is_find = agent.subject.who == Who::Find;
  if (is_find && name.text == "count" && reading.scope.kind) {
    context.model.kinds[*reading.scope.kind].senses[agent.subject.sense].counted = true;
    return context.model.exprs.add({.form = Form::Count, .subject = agent.subject});
  }
  if (name.text == "free") {
    context.model.kinds[agent.kind].offers_seats = true;
    return guard_find(context, agent,
                      context.model.exprs.add({.form = Form::Free, .subject = agent.subject}));
  }

  const KindOutline& kind = context.outline.kinds[agent.kind];
  if (kind.senses.find(name.text) != nullptr) {
    return fail(reading, name.offset,
                fmt::format("'{}' is a sense, and an agent reads only its own", name.text));
  }
  Words known = value_names(kind);
  append(known, {"distance", "free"});
  if (is_find) known.emplace_back("count");
  return fail(
      reading, name.offset,
      fmt::format("kind '{}' has no '{}'{}", kind.name, name.text, suggestion(name.text, known)));
}

ExprId lower_dotted(const Reading& reading, const Syntax& syntax) {
  const std::string_view owner = syntax.owner.text;
  if (!require_running(reading, syntax.offset, owner)) return kNoExpr;
  if (owner == "world") return read_world(reading, syntax.name);
  if (owner == "ground") return read_ground(reading, syntax.name);
  const auto agent = agent_named(reading, owner, syntax.offset);
  return agent ? read_through(reading, *agent, syntax.name) : kNoExpr;
}

std::optional<ExprId> read_own(const Reading& reading, KindId kind, const Word& name) {
  if (const auto value = read_value(reading, {kind, reading.scope.subject}, name)) return value;
  if (reading.context.outline.kinds[kind].senses.find(name.text) == nullptr) return std::nullopt;
  const auto find = agent_named(reading, name.text, name.offset);
  if (!find) return kNoExpr;
  return reading.context.model.exprs.add({.form = Form::Found, .subject = find->subject});
}

/// The names that only one kind of place has. All are reserved, so none hides a scenario's own.
std::optional<ExprId> read_local(const Reading& reading, const Word& name) {
  const Scope& scope = reading.scope;
  ExprPool& pool = reading.context.model.exprs;
  if (name.text == "x" && scope.input) return scope.input;
  if (name.text == "index" && scope.salt == Salt::ChildIndex)
    return pool.add({.form = Form::ChildIndex});
  if (name.text == "distance" && scope.other) {
    return pool.add({.form = Form::Distance, .subject = {Who::Other}});
  }
  return std::nullopt;
}

std::optional<ExprId> read_built_in(const Reading& reading, const Word& name) {
  for (const auto& [word, value] : kConstants) {
    if (word == name.text) return constant(reading.context, value);
  }
  for (const auto& [word, form] : kClock) {
    if (word != name.text) continue;
    if (!require_running(reading, name.offset, word)) return kNoExpr;
    return reading.context.model.exprs.add({.form = form});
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
  const auto has_it = [&](const KindOutline& kind) { return contains(value_names(kind), name); };
  if (!scope.kind && std::ranges::any_of(outline.kinds, has_it)) {
    return fmt::format("'{}' is an agent's value, and {} has no agent{}", name, scope.place,
                       scope.aggregates ? fmt::format("; try mean(KIND, {})", name) : "");
  }
  if (name == "travel") return "'travel' stands only directly in an action's 'cost'";
  if (name == "free") return "'free' is read on another agent: 'other.free' or 'target.free'";
  for (const auto& [word, whose] : {std::pair{"other", scope.other}, {"target", scope.target}}) {
    if (whose && *whose != kUnknownKind && has_it(outline.kinds[*whose])) {
      return fmt::format("unknown name '{0}'; did you mean '{1}.{0}'?", name, word);
    }
  }
  if (contains(function_names(outline), name)) {
    return fmt::format("'{0}' is a function: write {0}(...)", name);
  }
  return fmt::format("unknown name '{}'{}", name, suggestion(name, names_in_scope(reading)));
}

}  // namespace

ExprId lower_name(const Reading& reading, const Syntax& syntax) {
  if (!is_bare_name(syntax)) return lower_dotted(reading, syntax);
  Context& context = reading.context;
  const Scope& scope = reading.scope;
  const Word& name = syntax.name;

  std::optional<ExprId> read = read_local(reading, name);
  if (!read && scope.row) read = read_column(context, name.text);
  if (!read && scope.kind) read = read_own(reading, *scope.kind, name);
  if (!read) read = read_entry(context, context.outline.params, Form::Param, name.text);
  if (!read && scope.bare_world_vars) {
    read = read_entry(context, context.outline.world_vars, Form::WorldVar, name.text);
  }
  if (!read) read = read_built_in(reading, name);
  return read ? *read : fail(reading, name.offset, explain_unknown(reading, name.text));
}

bool require_running(const Reading& reading, size_t offset, std::string_view what) {
  if (reading.scope.running) return true;
  fail(reading, offset,
       fmt::format("'{}' cannot stand in {}, which reads only params", what, reading.scope.place));
  return false;
}

std::optional<uint32_t> entry_named(const Reading& reading, const Syntax& argument,
                                    const Table& table, std::string_view what) {
  if (!is_bare_name(argument) || !argument.label.text.empty()) {
    fail(reading, argument.offset, fmt::format("expected the {}'s name here", what));
    return std::nullopt;
  }
  const std::string_view name = argument.name.text;
  if (const auto index = table.index_of(name)) return index;
  fail(reading, argument.offset,
       fmt::format("unknown {} '{}'{}", what, name, suggestion(name, table.keys())));
  return std::nullopt;
}

}  // namespace droves::loader
