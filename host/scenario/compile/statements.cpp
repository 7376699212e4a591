#include "host/scenario/compile/statements.h"

#include <algorithm>
#include <utility>

#include "host/scenario/compile/expressions.h"
#include "host/scenario/compile/fields.h"
#include "host/scenario/compile/kinds.h"
#include "host/scenario/compile/names.h"
#include "host/scenario/keys.h"

namespace droves::loader {
namespace {

using Type = Statement::Type;

/// The kind of the acting agent, unless it is a grid, whose cells never do this.
std::optional<KindId> acting_kind(const Lowering& lowering, const Syntax& call,
                                  std::string_view verb = {}) {
  const AgentRefs own = agents_named(lowering, {}, call.offset);
  if (own.empty() || (!verb.empty() && refuse_cells(lowering, call.offset, own[0].kind, verb)))
    return std::nullopt;
  return own[0].kind;
}

uint32_t cause_named(Context& context, std::string_view name) {
  std::vector<std::string>& causes = context.model.causes;
  const auto [known, fresh] =
      context.causes.try_emplace(std::string(name), static_cast<uint32_t>(causes.size()));
  if (fresh) causes.emplace_back(name);
  return known->second;
}

/// `args` may begin with a count.
Statement lower_birth(const Lowering& lowering, Type type, KindId kind,
                      std::span<const Syntax> args) {
  const bool has_count = !args.empty() && args[0].key.text.empty();
  const ExprId count = has_count ? lower(lowering, args[0]) : constant(lowering.context, 1);
  Statement statement = {.type = type, .index = kind, .value = formula_of(lowering, count)};
  lower_arguments(lowering, args.subspan(has_count ? 1 : 0), statement);
  return statement;
}

std::optional<Statement> lower_spawn(const Lowering& lowering, const Syntax& call) {
  if (!check_arity(lowering, call, 1, kAnyNumber)) return std::nullopt;
  const std::vector<KindId> kinds = kinds_named(lowering, call.args[0]);
  if (kinds.size() > 1)
    return refuse(lowering, call.args[0].offset,
                  "spawn() takes one kind, and several have this trait");
  if (kinds.empty() || refuse_cells(lowering, call.offset, kinds[0], "grow in number"))
    return std::nullopt;
  return lower_birth(lowering, Type::Spawn, kinds[0], std::span(call.args).subspan(1));
}

std::optional<Statement> lower_breed(const Lowering& lowering, const Syntax& call) {
  const auto kind = acting_kind(lowering, call, "breed");
  if (!kind) return std::nullopt;
  if (!call.args.empty() && call.args[0].key.text.empty() && is_bare_name(call.args[0]) &&
      !agents_if_named(lowering, {&call.args[0].name, 1}).empty()) {
    lowering.context.diagnostics.warn(
        locate(lowering.text, call.args[0].offset),
        "this is the number of children, and not a parent; for two parents, call conceive({}) "
        "and then breed()",
        call.args[0].name.text);
  }
  return lower_birth(lowering, Type::Breed, *kind, call.args);
}

std::optional<Statement> lower_conceive(const Lowering& lowering, const Syntax& call) {
  const auto kind = acting_kind(lowering, call, "breed");
  if (!kind || !check_arity(lowering, call, 1, 1)) return std::nullopt;
  const std::optional<Linked> partner = linked_by(lowering, call.args[0], *kind);
  if (!partner) return std::nullopt;
  if (partner->empty())
    return refuse(lowering, call.args[0].offset, "conceive() needs the other parent");
  lowering.context.model.kinds[*kind].conceives = true;
  return Statement{.type = Type::Conceive, .whose = *kind, .to = *partner};
}

std::optional<Statement> lower_shift_dna(const Lowering& lowering, const Syntax& call) {
  const auto kind = acting_kind(lowering, call);
  if (!kind || !check_arity(lowering, call, 2, 2)) return std::nullopt;
  const Formula letter = formula_of(lowering, lower(lowering, call.args[0]));
  const Formula by = formula_of(lowering, lower(lowering, call.args[1]));
  check_letters(lowering, call.offset, *kind, letter.expr, constant(lowering.context, 1));
  return Statement{.type = Type::ShiftDna, .value = by, .letter = letter};
}

std::optional<Statement> lower_die(const Lowering& lowering, const Syntax& call) {
  if (!acting_kind(lowering, call, "die") || !check_arity(lowering, call, 0, 1))
    return std::nullopt;
  if (call.args.empty())
    return Statement{.type = Type::Die,
                     .index = cause_named(lowering.context, lowering.scope.cause)};
  if (call.args[0].type != Syntax::Type::Label || call.args[0].name.text.empty()) {
    return refuse(lowering, call.args[0].offset,
                  "a cause goes in single quotes, as in die('starved')");
  }
  return Statement{.type = Type::Die,
                   .index = cause_named(lowering.context, call.args[0].name.text)};
}

std::optional<Statement> lower_kill(const Lowering& lowering, const Syntax& call) {
  if (call.args.size() != 1 || !is_bare_name(call.args[0]) || call.args[0].name.text != "target") {
    return refuse(lowering, call.offset, "an action can kill only its target: write kill(target)");
  }
  const AgentRefs victims = agents_named(lowering, {&call.args[0].name, 1}, call.args[0].offset);
  const auto is_cell = [&](const AgentRef& victim) {
    return refuse_cells(lowering, call.offset, victim.kind, "die");
  };
  if (victims.empty() || std::ranges::any_of(victims, is_cell)) return std::nullopt;
  return Statement{.type = Type::Kill,
                   .index = cause_named(lowering.context, lowering.scope.cause)};
}

std::optional<Statement> lower_end_day(const Lowering& lowering, const Syntax& call) {
  if (lowering.scope.kind)
    return refuse(lowering, call.offset, "end_day() stands only in a world rule");
  if (!check_arity(lowering, call, 0, 0)) return std::nullopt;
  return Statement{.type = Type::EndDay};
}

std::optional<Statement> lower_own_step(const Lowering& lowering, const Syntax& call) {
  if (!acting_kind(lowering, call, "move") || !check_arity(lowering, call, 1, 2))
    return std::nullopt;
  return lower_step(lowering, call);
}

std::optional<Statement> lower_jump(const Lowering& lowering, const Syntax& call) {
  const auto kind = acting_kind(lowering, call, "move");
  if (!kind || !check_arity(lowering, call, 0, 0)) return std::nullopt;
  if (!lowering.context.symbols.kinds[*kind].table.has("occupies"))
    return refuse(lowering, call.offset,
                  "jump() goes to an empty cell, so its kind needs occupies = \"GRID\"");
  return Statement{.type = Type::Jump};
}

struct StatementFunction {
  std::string_view name;
  std::optional<Statement> (*lower)(const Lowering&, const Syntax&);
};

constexpr auto kStatementFunctions = std::to_array<StatementFunction>({
    {"die", lower_die},
    {"kill", lower_kill},
    {"breed", lower_breed},
    {"conceive", lower_conceive},
    {"spawn", lower_spawn},
    {"shift_dna", lower_shift_dna},
    {"end_day", lower_end_day},
    {"step", lower_own_step},
    {"jump", lower_jump},
    {"diffuse", lower_diffuse},
    {"emit", lower_emit},
});

std::optional<Statement> lower_statement_call(const Lowering& lowering, const Syntax& call) {
  const std::string_view name = call.name.text;
  if (!call.owners.empty()) {
    return refuse(lowering, call.offset, "{}() cannot be done to another agent", name);
  }
  for (const StatementFunction& function : kStatementFunctions) {
    if (function.name == name) return function.lower(lowering, call);
  }

  return refuse(lowering, call.offset, "unknown statement '{}'{}", name,
                suggestion(name, statement_names()));
}

Statements lower_list(const Section& section, const Value* list, StatementList list_type,
                      RandomStreams& streams);

Statement lower_block(const Section& section, const Value& block, StatementList list_type,
                      RandomStreams& streams) {
  Context& context = section.context();
  const Table table(block, context.diagnostics);
  table.allow(keys::kBlock);
  const Value* when = table.find("when");
  if (when == nullptr || !table.has("do")) {
    context.diagnostics.error(table.location(), "a block of statements needs both 'when' and 'do'");
  }
  return {
      .type = Type::When,
      .condition = when != nullptr ? lower({context, *when, section.scope(), streams}) : kNoExpr,
      .body = lower_list(section, table.find("do"),
                         list_type == StatementList::Finish ? StatementList::Ordinary : list_type,
                         streams)};
}

void check_link(const Lowering& lowering, const Statement& statement, StatementList list_type) {
  const Link& link =
      lowering.context.model.kinds[lowering.scope.kind.value()].links[statement.index];
  Linked to;
  for (const LinkArgument& part : statement.links)
    to.insert(to.end(), part.to.begin(), part.to.end());
  if (list_type == StatementList::Birth &&
      (link.type != Link::Type::Plain || std::ranges::count(to, Subject{}) != 0)) {
    fail(lowering, 0,
         "a birth rule can set only a link with no limit that is not mutual, and only to another "
         "agent");
  } else if (link.type != Link::Type::Plain && !to.empty()) {
    fail(lowering, 0, "'{}' {}, so it is set by a claim: claim = \"{}\"", link.declared_name(),
         link.type == Link::Type::Mutual ? "is mutual" : "has a limit", lowering.text.text);
  }
}

void check_allowed_in(const Lowering& lowering, const Statement& statement, StatementList list_type,
                      const Statements& earlier) {
  const Type type = statement.is_simultaneous ? Type::Assign : statement.type;
  if (type == Type::SetLink) {
    check_link(lowering, statement, list_type);
  } else if (list_type == StatementList::Birth && type != Type::Assign && type != Type::ShiftDna) {
    fail(lowering, 0, "a birth rule can change only the newborn's own vars, links, place and DNA");
  } else if (list_type == StatementList::Death && type == Type::Die) {
    fail(lowering, 0, "in a death rule the agent is dead already");
  } else if (list_type == StatementList::Undo && type == Type::Die) {
    fail(lowering, 0, "die() cannot stand in an 'undo', which also runs when the agent has died");
  } else if (type == Type::Kill && list_type != StatementList::Finish) {
    fail(lowering, 0, "kill() stands only directly in an action's 'do'");
  } else if (type == Type::Kill && std::ranges::count(earlier, type, &Statement::type) != 0) {
    fail(lowering, 0, "this action already kills its target");
  }
}

Statements lower_list(const Section& section, const Value* list, StatementList list_type,
                      RandomStreams& streams) {
  Statements statements;
  for (const Value& item : one_or_many(list)) {
    if (item.type == Value::Type::Table) {
      statements.push_back(lower_block(section, item, list_type, streams));
      continue;
    }
    const Lowering lowering{section.context(), item, section.scope(), streams};
    for (Statement& statement : lower_text(lowering)) {
      check_allowed_in(lowering, statement, list_type, statements);
      statements.push_back(std::move(statement));
    }
  }
  return statements;
}

}  // namespace

Statements compile_statements(const Section& section, std::string_view key,
                              StatementList list_type) {
  RandomStreams streams = section.streams(key);
  return lower_list(section, section.table().find(key), list_type, streams);
}

Statements lower_text(const Lowering& lowering) {
  if (lowering.text.type != Value::Type::Text) {
    fail(lowering, 0, "'{}' must be a statement in quotes or {{ when = ..., do = ... }}, not {}",
         lowering.text.path, name_of(lowering.text.type));
    return {};
  }
  try {
    const StatementSyntax syntax = parse_statement(lowering.text.text);
    if (const std::optional<Assignment> assignment = syntax.assignment)
      return lower_assignments(lowering, syntax.subject, *assignment, syntax.value);
    if (std::optional<Statement> statement = lower_statement_call(lowering, syntax.subject))
      return {std::move(*statement)};
  } catch (const SyntaxError& error) {
    fail(lowering, error.offset(), error.what());
  }
  return {};
}

Words statement_names() { return names_of(kStatementFunctions); }

}  // namespace droves::loader
