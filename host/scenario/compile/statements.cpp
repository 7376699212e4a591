#include "host/scenario/compile/statements.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "host/scenario/compile/agents.h"
#include "host/scenario/compile/assignments.h"
#include "host/scenario/compile/calls.h"
#include "host/scenario/compile/grids.h"
#include "host/scenario/compile/links.h"
#include "host/scenario/compile/names.h"
#include "model/limits.h"

namespace droves::loader {
namespace {

using Type = Statement::Type;

Formula formula_of(const Reading& reading, ExprId expr) {
  return {expr, site_of(reading.context, reading.text)};
}

/// The agent at work, unless it is a cell, which never does this.
std::optional<KindId> doer(const Reading& reading, const Syntax& call,
                           std::string_view counter = {}) {
  const Agents own = agents_named(reading, {}, call.offset);
  if (own.empty() || (!counter.empty() && refuse_cells(reading, call.offset, own[0].kind, counter)))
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
Statement lower_birth(const Reading& reading, Type type, KindId kind,
                      std::span<const Syntax> args) {
  const bool has_count = !args.empty() && args[0].key.text.empty();
  const ExprId count = has_count ? lower(reading, args[0]) : constant(reading.context, 1);
  Statement statement = {.type = type, .index = kind, .value = formula_of(reading, count)};
  lower_arguments(reading, args.subspan(has_count ? 1 : 0), statement);
  return statement;
}

std::optional<Statement> lower_spawn(const Reading& reading, const Syntax& call) {
  if (!check_arity(reading, call, 1, kAnyNumber)) return std::nullopt;
  const std::vector<KindId> kinds = kinds_named(reading, call.args[0]);
  if (kinds.size() > 1)
    return refuse(reading, call.args[0].offset,
                  "spawn() takes one kind, and several have this trait");
  if (kinds.empty() || refuse_cells(reading, call.offset, kinds[0], "grow in number"))
    return std::nullopt;
  return lower_birth(reading, Type::Spawn, kinds[0], std::span(call.args).subspan(1));
}

std::optional<Statement> lower_breed(const Reading& reading, const Syntax& call) {
  const auto kind = doer(reading, call, "breed");
  if (!kind) return std::nullopt;
  return lower_birth(reading, Type::Breed, *kind, call.args);
}

std::optional<Statement> lower_conceive(const Reading& reading, const Syntax& call) {
  const auto kind = doer(reading, call, "breed");
  if (!kind || !check_arity(reading, call, 1, 1)) return std::nullopt;
  const std::optional<Linked> partner = linked_by(reading, call.args[0], *kind);
  if (!partner) return std::nullopt;
  if (!*partner) return refuse(reading, call.args[0].offset, "conceive() needs the other parent");
  reading.context.model.kinds[*kind].conceives = true;
  return Statement{.type = Type::Conceive, .whom = **partner, .whose = *kind};
}

std::optional<Statement> lower_shift_dna(const Reading& reading, const Syntax& call) {
  const auto kind = doer(reading, call);
  if (!kind || !check_arity(reading, call, 2, 2)) return std::nullopt;
  const Formula letter = formula_of(reading, lower(reading, call.args[0]));
  const Formula by = formula_of(reading, lower(reading, call.args[1]));
  check_letters(reading, call.offset, *kind, letter.expr, constant(reading.context, 1));
  return Statement{.type = Type::ShiftDna, .value = by, .letter = letter};
}

std::optional<Statement> lower_die(const Reading& reading, const Syntax& call) {
  if (!doer(reading, call, "die") || !check_arity(reading, call, 0, 1)) return std::nullopt;
  if (call.args.empty())
    return Statement{.type = Type::Die, .index = cause_named(reading.context, reading.scope.cause)};
  if (call.args[0].type != Syntax::Type::Label || call.args[0].name.text.empty()) {
    return refuse(reading, call.args[0].offset,
                  "a cause goes in single quotes, as in die('starved')");
  }
  return Statement{.type = Type::Die,
                   .index = cause_named(reading.context, call.args[0].name.text)};
}

std::optional<Statement> lower_kill(const Reading& reading, const Syntax& call) {
  if (call.args.size() != 1 || !is_bare_name(call.args[0]) || call.args[0].name.text != "target") {
    return refuse(reading, call.offset, "an action can kill only its target: write kill(target)");
  }
  const Agents victims = agents_named(reading, {&call.args[0].name, 1}, call.args[0].offset);
  const auto is_cell = [&](const Agent& victim) {
    return refuse_cells(reading, call.offset, victim.kind, "die");
  };
  if (victims.empty() || std::ranges::any_of(victims, is_cell)) return std::nullopt;
  return Statement{.type = Type::Kill, .index = cause_named(reading.context, reading.scope.cause)};
}

std::optional<Statement> lower_end_day(const Reading& reading, const Syntax& call) {
  if (reading.scope.kind)
    return refuse(reading, call.offset, "end_day() stands only in a world rule");
  if (!check_arity(reading, call, 0, 0)) return std::nullopt;
  return Statement{.type = Type::EndDay};
}

struct Command {
  std::string_view name;
  std::optional<Statement> (*lower)(const Reading&, const Syntax&);
};

constexpr std::array<Command, 7> kCommands = {{
    {"die", lower_die},
    {"kill", lower_kill},
    {"breed", lower_breed},
    {"conceive", lower_conceive},
    {"spawn", lower_spawn},
    {"shift_dna", lower_shift_dna},
    {"end_day", lower_end_day},
}};

std::optional<Statement> lower_command(const Reading& reading, const Syntax& call) {
  const std::string_view name = call.name.text;
  if (!call.owners.empty()) {
    return refuse(reading, call.offset, fmt::format("{}() cannot be done to another agent", name));
  }
  for (const Command& command : kCommands) {
    if (command.name == name) return command.lower(reading, call);
  }

  return refuse(reading, call.offset,
                fmt::format("unknown statement '{}'{}", name, suggestion(name, statement_names())));
}

Statements lower_for_each_label(Reading reading, const StatementSyntax& syntax,
                                Assignment assignment, uint32_t list) {
  Statements all;
  for (uint32_t label = 0; label < reading.context.outline.lists[list].labels.size(); ++label) {
    reading.scope.each = {list, label};
    std::ranges::move(lower_assignment(reading, syntax.subject, assignment, syntax.value),
                      std::back_inserter(all));
  }
  return all;
}

Statements lower_text(const Reading& reading, bool is_claim = false) {
  if (reading.text.type != Value::Type::Text) {
    fail(reading, 0,
         fmt::format("'{}' must be a statement in quotes or {{ when = ..., do = ... }}, not {}",
                     reading.text.path, name_of(reading.text.type)));
    return {};
  }
  try {
    const StatementSyntax syntax = parse_statement(reading.text.text);
    if (const std::optional<Assignment> assignment = syntax.assignment) {
      const ListId list = is_claim ? ListId{} : list_gone_through(reading, syntax.subject);
      return list ? lower_for_each_label(reading, syntax, *assignment, *list)
                  : lower_assignment(reading, syntax.subject, *assignment, syntax.value);
    }
    if (std::optional<Statement> statement = lower_command(reading, syntax.subject))
      return {std::move(*statement)};
  } catch (const SyntaxError& error) {
    fail(reading, error.offset(), error.what());
  }
  return {};
}

Statements lower_list(const Section& section, const Value* list, Powers powers, Streams& streams);

Statement lower_block(const Section& section, const Value& block, Powers powers, Streams& streams) {
  Context& context = section.context();
  const Table table(block, context.report);
  table.allow({"when", "do"});
  const Value* when = table.find("when");
  if (when == nullptr || table.find("do") == nullptr) {
    context.report.error(table.location(), "a block of statements needs both 'when' and 'do'");
  }
  return {
      .type = Type::When,
      .condition = when != nullptr ? lower({context, *when, section.scope(), streams}) : kNoExpr,
      .body = lower_list(section, table.find("do"),
                         powers == Powers::Finish ? Powers::Ordinary : powers, streams)};
}

void check_link(const Reading& reading, const Statement& statement, Powers powers) {
  const Link& link = reading.context.model.kinds[reading.scope.kind.value()].links[statement.index];
  if (powers == Powers::Birth && (link.type != Link::Type::Plain || statement.to == Subject{})) {
    fail(reading, 0,
         "a birth rule can set only a link with no limit that is not mutual, and only to another "
         "agent");
  } else if (link.type != Link::Type::Plain && statement.to) {
    fail(reading, 0,
         fmt::format("'{}' {}, so it is set by a claim: claim = \"{}\"", link.name,
                     link.type == Link::Type::Mutual ? "is mutual" : "has a limit",
                     reading.text.text));
  }
}

void check_powers(const Reading& reading, const Statement& statement, Powers powers,
                  const Statements& earlier) {
  const Type type = statement.type;
  if (type == Type::SetLink) {
    check_link(reading, statement, powers);
  } else if (powers == Powers::Birth && type != Type::Assign && type != Type::ShiftDna) {
    fail(reading, 0, "a birth rule can change only the newborn's own vars, links, place and DNA");
  } else if (powers == Powers::Death && type == Type::Die) {
    fail(reading, 0, "in a death rule the agent is dead already");
  } else if (type == Type::Kill && powers != Powers::Finish) {
    fail(reading, 0, "kill() stands only directly in an action's 'do'");
  } else if (type == Type::Kill && std::ranges::count(earlier, type, &Statement::type) != 0) {
    fail(reading, 0, "this action already kills its target");
  }
}

Statements lower_list(const Section& section, const Value* list, Powers powers, Streams& streams) {
  Statements statements;
  for (const Value& item : one_or_many(list)) {
    if (item.type == Value::Type::Table) {
      statements.push_back(lower_block(section, item, powers, streams));
      continue;
    }
    const Reading reading{section.context(), item, section.scope(), streams};
    for (Statement& statement : lower_text(reading)) {
      check_powers(reading, statement, powers, statements);
      statements.push_back(std::move(statement));
    }
  }
  return statements;
}

bool is_claimable(const Statement& statement) {
  if (statement.type == Type::SetLink) return statement.to.has_value();
  const bool is_var = statement.type == Type::WriteWorld ||
                      (statement.type == Type::WriteAgent && statement.index >= kFirstGeneSlot);
  return is_var &&
         (statement.assignment == Assignment::Add || statement.assignment == Assignment::Subtract);
}

}  // namespace

Statements compile_statements(const Section& section, std::string_view key, Powers powers) {
  Streams streams = section.streams(key);
  return lower_list(section, section.table().find(key), powers, streams);
}

Claim compile_claim(const Section& section) {
  Context& context = section.context();
  const Value* text = section.table().find("claim");
  if (text == nullptr || !expect(*text, Value::Type::Text, context.report)) return {};
  Streams streams = section.streams("claim");
  const Reading reading{context, *text, section.scope(), streams};
  Claim claim = lower_text(reading, true);
  const size_t earlier = context.claims;
  for (Statement& statement : claim) {
    if (statement.type == Type::Assign) statement.type = Type::WriteAgent;
    if (!is_claimable(statement)) {
      fail(reading, 0,
           "a claim takes from a var, adds to one or sets a link, as in 'target.food -= 1', "
           "'world.guests += 1' or 'home = target'");
      return {};
    }
    context.claims += statement.span;
    if (statement.type == Type::SetLink) continue;
    // Whether the claim fits depends on the var, so that counts as read.
    const Outline& outline = context.outline;
    const std::vector<Stored>& vars = statement.type == Type::WriteWorld
                                          ? outline.world_stored
                                          : outline.kinds[statement.whose].stored;
    const Stored& var =
        *std::prev(std::ranges::upper_bound(vars, statement.index, {}, &Stored::first));
    context.read.insert(var.entry);
    if (statement.index != var.first)
      ++context.claims;  // A bag's additions share its first good's lottery.
  }
  if (earlier <= limits::kClaims && context.claims > limits::kClaims) {
    fail(reading, 0, fmt::format("a scenario may have at most {} claims", limits::kClaims));
  }
  return claim;
}

Words statement_names() {
  Words names;
  for (const Command& command : kCommands) names.push_back(command.name);
  return names;
}

}  // namespace droves::loader
