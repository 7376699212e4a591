#include "host/scenario/compile/names.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>

#include "host/scenario/compile/arrays.h"
#include "host/scenario/compile/compile.h"
#include "host/scenario/compile/expressions.h"
#include "host/scenario/compile/functions.h"
#include "host/scenario/compile/terrain.h"
#include "host/scenario/compile/turns.h"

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
  const auto index = context.symbols.params.index_of(name);
  if (!index) return std::nullopt;
  context.read.insert(context.symbols.params.find(name));
  return context.model.exprs.add({.form = Form::Param, .index = *index});
}

Term read_world(const Lowering& lowering, const Syntax& syntax) {
  Context& context = lowering.context;
  const Word& name = syntax.name;
  if (const auto var = read_world_var(lowering, syntax)) return *var;
  if (name.text == "width" && syntax.args.empty())
    return context.model.exprs.add({.form = Form::Width});
  if (name.text == "height" && syntax.args.empty())
    return context.model.exprs.add({.form = Form::Height});
  Words known = context.symbols.world_vars.keys();
  append(known, {"width", "height"});
  return fail(lowering, name.offset, "the world has no '{}'{}", name.text,
              suggestion(name.text, known));
}

ExprId takes_no_brackets(const Lowering& lowering, const Word& name) {
  return fail(lowering, name.offset,
              "'{}' is not a var with a 'per', so it takes no square brackets", name.text);
}

Term read_through(const Lowering& lowering, const AgentRef& agent, const Syntax& syntax) {
  Context& context = lowering.context;
  const Word& name = syntax.name;
  if (const auto value = read_value(lowering, agent, syntax)) return *value;
  if (!syntax.args.empty()) return takes_no_brackets(lowering, name);
  if (name.text == "dx" || name.text == "dy") {
    return agent_node(context, Form::Offset, agent.subject, name.text == "dx" ? kX : kY);
  }
  if (name.text == "conceived") return agent_node(context, Form::Conceived, agent.subject);
  if (name.text == "dt") return read_dt(context, agent.kind, agent.subject);
  if (name.text == "free") {
    context.model.kinds[agent.kind].offers_seats = true;
    return agent_node(context, Form::Free, agent.subject);
  }
  const KindSymbols& kind = context.symbols.kinds[agent.kind];
  if (kind.senses.has(name.text)) {
    return fail(lowering, name.offset, "'{}' is a sense, and an agent reads only its own",
                name.text);
  }
  Words known = value_names(kind);
  append(known, {"distance", "free", "dx", "dy"});
  if (agent.subject.who == Who::Find) known.emplace_back("count");
  return fail(lowering, name.offset, "kind '{}' has no '{}'{}", kind.name, name.text,
              suggestion(name.text, known));
}

ExprId read_distance(const Lowering& lowering, const AgentRefs& agents) {
  Context& context = lowering.context;
  ExprPool& pool = context.model.exprs;
  const auto distance = [&](const AgentRef& agent) {
    return pool.add({.form = Form::Distance, .subject = agent.subject});
  };
  const Subject first = agents.front().subject;
  if (first.hops() == 0 && first.who == Who::Find) {
    context.model.kinds[lowering.scope.kind.value()].senses[first.which].measured = true;
    return distance(agents.front());
  }
  if (first.hops() == 0) return read_agents(lowering, agents, distance).expr;
  const ExprId width = pool.add({.form = Form::Width});
  return read_agents(lowering, agents, distance,
                     operation(context, Op::Add, width, pool.add({.form = Form::Height})))
      .expr;
}

Term lower_dotted(const Lowering& lowering, const Syntax& syntax) {
  const Word& first = syntax.owners.front();
  if (!require_running(lowering, syntax.offset, first.text)) return kNoExpr;
  if (is_of(syntax, "world")) return read_world(lowering, syntax);
  if (is_of(syntax, "ground"))
    return syntax.args.empty() ? lower_ground(lowering, syntax)
                               : takes_no_brackets(lowering, syntax.name);
  if (first.text == "self")
    return fail(lowering, first.offset, "an agent's own values need no 'self.'");
  if (const std::optional<ExprId> count = lower_reduction(lowering, syntax)) return *count;
  const AgentRefs agents = agents_named(lowering, syntax.owners, syntax.offset);
  if (!agents.empty() && syntax.name.text == "distance" && syntax.args.empty())
    return read_distance(lowering, agents);
  if (const std::optional<ExprId> memory = read_memory(lowering, agents, syntax)) return *memory;
  return read_agents(lowering, agents,
                     [&](const AgentRef& agent) { return read_through(lowering, agent, syntax); });
}

std::optional<Term> read_own(const Lowering& lowering, KindId kind, const Syntax& syntax) {
  if (const auto value = read_value(lowering, {kind, lowering.scope.subject}, syntax)) return value;
  if (!lowering.context.symbols.kinds[kind].senses.has(syntax.name.text) || !syntax.args.empty())
    return std::nullopt;
  return agent_exists(lowering.context, agents_named(lowering, {&syntax.name, 1}, syntax.offset));
}

/// A var with a `per`, or a label with the name of its list.
Term lower_indexed(const Lowering& lowering, const Syntax& syntax) {
  const Scope& scope = lowering.scope;
  std::optional<Term> read = scope.kind ? read_own(lowering, *scope.kind, syntax) : std::nullopt;
  if (!read && scope.bare_world_vars) read = read_world_var(lowering, syntax);
  if (read) return *read;
  const SymbolTable& symbols = lowering.context.symbols;
  if (const auto list = symbols.top.child("labels").index_of(syntax.name.text);
      list && syntax.args.size() == 1) {
    return {lower_term(lowering, syntax.args[0], list).expr, list};
  }
  const Syntax bare = {.type = Syntax::Type::Name, .offset = syntax.offset, .name = syntax.name};
  return lower_name(lowering, bare).expr == kNoExpr ? kNoExpr
                                                    : takes_no_brackets(lowering, syntax.name);
}

/// The names that only one kind of scope has. All are reserved, so none hides a scenario's own.
std::optional<ExprId> read_local(const Lowering& lowering, const Word& name) {
  const Scope& scope = lowering.scope;
  ExprPool& pool = lowering.context.model.exprs;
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

std::optional<Term> read_built_in(const Lowering& lowering, const Word& name) {
  for (const auto& [word, value] : kConstants) {
    if (word == name.text) return constant(lowering.context, value);
  }
  for (const auto& [word, form] : kClock) {
    if (word != name.text) continue;
    if (!require_running(lowering, name.offset, word)) return kNoExpr;
    return lowering.context.model.exprs.add({.form = form});
  }
  if (const std::optional<Term> each = read_each(lowering, name.text)) return each;
  if (name.text == "conceived" && lowering.scope.kind) {
    return agent_node(lowering.context, Form::Conceived, lowering.scope.subject);
  }
  // Whoever has a world var of this name, and no use for turns, means that.
  if (name.text == "dt" && lowering.scope.kind &&
      (!lowering.context.symbols.world_vars.has("dt") ||
       lowering.context.symbols.kinds[*lowering.scope.kind].table.has("every")))
    return read_dt(lowering.context, *lowering.scope.kind, lowering.scope.subject);
  if (name.text == "travel" && lowering.scope.travel) {
    return lowering.context.model.exprs.add({.form = Form::Travel});
  }
  return std::nullopt;
}

Words names_in_scope(const Lowering& lowering) {
  const Scope& scope = lowering.scope;
  const SymbolTable& symbols = lowering.context.symbols;
  Words names;
  if (scope.kind) {
    names = value_names(symbols.kinds[*scope.kind]);
    append(names, symbols.kinds[*scope.kind].senses.keys());
  }
  if (scope.row) {
    append(names, symbols.kind_names.keys());
    append(names, symbols.metrics.keys());
  }
  if (const CallArguments* arguments = scope.bound.arguments)
    append(names, names_of(arguments->function->parameters));
  append(names, symbols.params.keys());
  if (scope.bare_world_vars) append(names, symbols.world_vars.keys());
  if (scope.other) names.emplace_back("distance");
  if (scope.travel) names.emplace_back("travel");
  if (scope.input) names.emplace_back("x");
  for (const auto& [word, value] : kConstants) names.push_back(word);
  for (const auto& [word, form] : kClock) names.push_back(word);
  return names;
}

/// Says how to reach a name that has a meaning, but not on its own or not here.
std::string explain_unknown(const Lowering& lowering, std::string_view name) {
  const Scope& scope = lowering.scope;
  const SymbolTable& symbols = lowering.context.symbols;
  if (name == "distance") {
    return "'distance' alone stands only in a sense's 'where' and 'best'; elsewhere write "
           "'target.distance' or 'SENSE.distance'";
  }
  if (contains({"world", "ground", "other", "target", "self"}, name)) {
    return fmt::format("'{}' is not a value on its own", name);
  }
  if (scope.running && symbols.world_vars.has(name)) {
    return fmt::format("in {}, write 'world.{}'", scope.description, name);
  }
  if (symbols.kind_names.has(name)) {
    return fmt::format("'{0}' is a kind, not a value; count({0}) is how many there are", name);
  }
  const auto has_it = [&](const KindSymbols& kind) { return has_value(kind, name); };
  if (!scope.kind && std::ranges::any_of(symbols.kinds, has_it)) {
    return fmt::format("'{}' is an agent's value, and {} has no agent{}", name, scope.description,
                       scope.aggregates ? fmt::format("; try mean(KIND, {})", name) : "");
  }
  if (name == "none")
    return "'none' stands only where a link is set or compared; a label goes in single quotes";
  if (name == "each")
    return "'each' stands only in the keys of a value that has a 'per', in best(), and in a "
           "statement or an argument that sets NAME[each] and is no claim";
  if (name == "dt") return "'dt' is the ticks since an agent's last turn, so it needs an agent";
  if (name == "each2")
    return "'each2' stands only in the keys of a value whose 'per' has two lists, and in a "
           "statement or an argument that sets NAME[each][each2]";
  if (name == "travel") return "'travel' stands only directly in an action's 'cost'";
  if (name == "free") return "'free' is read on another agent: 'other.free' or 'target.free'";
  const std::optional<KindId> target =
      scope.target && !scope.target->empty() ? std::optional(scope.target->front()) : std::nullopt;
  for (const auto& [word, whose] : {std::pair{"other", scope.other}, {"target", target}}) {
    if (whose && *whose != kUnknownKind && has_it(symbols.kinds[*whose])) {
      return fmt::format("unknown name '{0}'; did you mean '{1}.{0}'?", name, word);
    }
  }
  const auto lists_it = [&](const LabelList& list) {
    return std::ranges::count(list.labels, name) != 0;
  };
  if (std::ranges::any_of(symbols.lists, lists_it)) {
    return fmt::format("unknown name '{0}'; the label goes in single quotes", name);
  }
  if (contains(function_names(symbols), name)) {
    return fmt::format("'{0}' is a function: write {0}(...)", name);
  }
  return fmt::format("unknown name '{}'{}", name, suggestion(name, names_in_scope(lowering)));
}

}  // namespace

Term lower_name(const Lowering& lowering, const Syntax& syntax) {
  if (!syntax.owners.empty()) return lower_dotted(lowering, syntax);
  if (is_argument(lowering.scope, syntax.name.text)) return read_argument(lowering, syntax);
  if (!syntax.args.empty()) return lower_indexed(lowering, syntax);
  Context& context = lowering.context;
  const Scope& scope = lowering.scope;
  const Word& name = syntax.name;
  std::optional<Term> read = read_local(lowering, name);
  if (!read && scope.row) read = read_column(context, name.text);
  if (!read && scope.kind) read = read_own(lowering, *scope.kind, syntax);
  if (!read) read = read_param(context, name.text);
  if (!read && scope.bare_world_vars) read = read_world_var(lowering, syntax);
  if (!read) read = read_built_in(lowering, name);
  return read ? *read : fail(lowering, name.offset, explain_unknown(lowering, name.text));
}

bool require_running(const Lowering& lowering, size_t offset, std::string_view what) {
  if (lowering.scope.running) return true;
  fail(lowering, offset, "'{}' cannot stand in {}, which reads only params", what,
       lowering.scope.description);
  return false;
}

std::optional<uint32_t> action_named(const Lowering& lowering, const Syntax& argument,
                                     KindId kind) {
  if (argument.type != Syntax::Type::Name || !argument.args.empty() || !argument.key.text.empty())
    return refuse(lowering, argument.offset, "expected the action's name here{}",
                  argument.type == Syntax::Type::Label ? ", without quotes" : "");
  const Table& actions = lowering.context.symbols.kinds[kind].actions;
  std::string name;
  for (const Word& word : words_of(argument))
    name.append(name.empty() ? "" : ".").append(word.text);
  if (const auto index = actions.index_of(name)) return index;
  return refuse(lowering, argument.offset, "unknown action '{}'{}", name,
                suggestion(name, actions.keys()));
}

std::vector<KindId> kinds_named(const Lowering& lowering, const Syntax& argument) {
  if (!is_bare_name(argument) || !argument.key.text.empty()) {
    fail(lowering, argument.offset, "expected the kind's name here");
    return {};
  }
  return kinds_named(lowering.context.symbols, argument.name.text, lowering.scope.kind,
                     lowering.text, argument.offset, lowering.context.diagnostics);
}

}  // namespace droves::loader
