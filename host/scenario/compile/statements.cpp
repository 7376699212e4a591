#include "host/scenario/compile/statements.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "host/scenario/compile/agents.h"
#include "host/scenario/compile/assignments.h"
#include "host/scenario/compile/calls.h"
#include "host/scenario/compile/names.h"
#include "model/limits.h"

namespace droves::loader {
namespace {

using Type = Statement::Type;

std::optional<Statement> refuse(const Reading& reading, size_t offset, std::string message) {
  fail(reading, offset, std::move(message));
  return std::nullopt;
}

Formula formula_of(const Reading& reading, ExprId expr) {
  return {expr, site_of(reading.context, reading.text)};
}

std::vector<Argument> lower_arguments(const Reading& caller, KindId kind,
                                      std::span<const Syntax> args) {
  Reading reading = caller;
  reading.scope.salt = Salt::ChildIndex;
  std::vector<Argument> arguments;
  for (const Syntax& arg : args) {
    if (arg.label.text.empty()) {
      fail(reading, arg.offset, "expected 'NAME = value' here, to set one of the newborn's values");
      continue;
    }
    const Formula value = formula_of(reading, lower_labelled(reading, arg));
    const auto slot = slot_to_set(reading, kind, arg.label);
    if (!slot) continue;
    if (std::ranges::count(arguments, *slot, &Argument::slot) != 0) {
      fail(reading, arg.label.offset, fmt::format("'{}' is set twice", arg.label.text));
    }
    arguments.push_back({*slot, value});
  }
  return arguments;
}

std::optional<Statement> lower_spawn(const Reading& reading, const Syntax& call) {
  if (!check_arity(reading, call, 1, kAnyNumber)) return std::nullopt;
  const auto kind = entry_named(reading, call.args[0], reading.context.outline.kind_names, "kind");
  if (!kind) return std::nullopt;
  const bool has_count = call.args.size() > 1 && call.args[1].label.text.empty();
  const ExprId count = has_count ? lower(reading, call.args[1]) : constant(reading.context, 1);
  return Statement{.type = Type::Spawn,
                   .index = *kind,
                   .value = formula_of(reading, count),
                   .arguments = lower_arguments(reading, *kind,
                                                std::span(call.args).subspan(has_count ? 2 : 1))};
}

std::optional<Statement> lower_breed(const Reading& reading, const Syntax& call) {
  const auto parent = agent_named(reading, {}, call.offset);
  if (!parent) return std::nullopt;
  return Statement{.type = Type::Breed,
                   .index = parent->kind,
                   .value = formula_of(reading, constant(reading.context, 1)),
                   .arguments = lower_arguments(reading, parent->kind, call.args)};
}

std::optional<Statement> lower_shift_dna(const Reading& reading, const Syntax& call) {
  const auto agent = agent_named(reading, {}, call.offset);
  if (!agent || !check_arity(reading, call, 2, 2)) return std::nullopt;
  const Formula letter = formula_of(reading, lower(reading, call.args[0]));
  const Formula by = formula_of(reading, lower(reading, call.args[1]));
  check_letters(reading, call.offset, agent->kind, letter.expr, constant(reading.context, 1));
  return Statement{.type = Type::ShiftDna, .value = by, .letter = letter};
}

std::optional<Statement> lower_die(const Reading& reading, const Syntax& call) {
  if (!agent_named(reading, {}, call.offset) || !check_arity(reading, call, 0, 0))
    return std::nullopt;
  return Statement{.type = Type::Die};
}

std::optional<Statement> lower_kill(const Reading& reading, const Syntax& call) {
  if (call.args.size() != 1 || !is_bare_name(call.args[0]) || call.args[0].name.text != "target") {
    return refuse(reading, call.offset, "an action can kill only its target: write kill(target)");
  }
  if (!agent_named(reading, "target", call.args[0].offset)) return std::nullopt;
  return Statement{.type = Type::Kill};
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

constexpr std::array<Command, 6> kCommands = {{
    {"die", lower_die},
    {"kill", lower_kill},
    {"breed", lower_breed},
    {"spawn", lower_spawn},
    {"shift_dna", lower_shift_dna},
    {"end_day", lower_end_day},
}};

std::optional<Statement> lower_command(const Reading& reading, const Syntax& call) {
  const std::string_view name = call.name.text;
  if (!call.owner.text.empty()) {
    return refuse(reading, call.offset, fmt::format("{}() cannot be done to another agent", name));
  }
  for (const Command& command : kCommands) {
    if (command.name == name) return command.lower(reading, call);
  }
  if (name == "conceive") return refuse(reading, call.offset, "conceive() is not supported yet");
  return refuse(reading, call.offset,
                fmt::format("unknown statement '{}'{}", name, suggestion(name, statement_names())));
}

std::optional<Statement> lower_text(const Reading& reading) {
  if (reading.text.type != Value::Type::Text) {
    return refuse(
        reading, 0,
        fmt::format("'{}' must be a statement in quotes or {{ when = ..., do = ... }}, not {}",
                    reading.text.path, name_of(reading.text.type)));
  }
  try {
    const StatementSyntax syntax = parse_statement(reading.text.text);
    if (!syntax.assignment) return lower_command(reading, syntax.subject);
    return lower_assignment(reading, syntax.subject, *syntax.assignment, syntax.value);
  } catch (const SyntaxError& error) {
    return refuse(reading, error.offset(), error.what());
  }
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

void check_powers(const Reading& reading, Type type, Powers powers, const Statements& earlier) {
  if (powers == Powers::Birth && type != Type::Assign && type != Type::ShiftDna) {
    fail(reading, 0, "a birth rule can change only the newborn's own vars, place and DNA");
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
    if (std::optional<Statement> statement = lower_text(reading)) {
      check_powers(reading, statement->type, powers, statements);
      statements.push_back(std::move(*statement));
    }
  }
  return statements;
}

}  // namespace

Statements compile_statements(const Section& section, std::string_view key, Powers powers) {
  Streams streams = section.streams(key);
  return lower_list(section, section.table().find(key), powers, streams);
}

std::optional<Claim> compile_claim(const Section& section) {
  Context& context = section.context();
  const Value* text = section.table().find("claim");
  if (text == nullptr || !expect(*text, Value::Type::Text, context.report)) return std::nullopt;
  Streams streams = section.streams("claim");
  const Reading reading{context, *text, section.scope(), streams};
  if (++context.claims == limits::kClaims + 1) {
    return refuse(reading, 0,
                  fmt::format("a scenario may have at most {} claims", limits::kClaims));
  }
  std::optional<Claim> claim = lower_text(reading);
  if (!claim) return std::nullopt;
  if ((claim->type != Type::WriteTarget && claim->type != Type::WriteWorld) ||
      claim->assignment == Assignment::Set) {
    return refuse(reading, 0,
                  "a claim takes from or adds to a var of the target or the world, as in "
                  "'target.food -= 1' or 'world.guests += 1'");
  }
  // Whether the claim fits depends on the var, so that counts as read.
  const Outline& outline = context.outline;
  if (claim->type == Type::WriteWorld) {
    context.read.insert(&outline.world_vars.entries()[claim->index]);
  } else {
    const KindOutline& owner = outline.kinds[section.scope().target.value()];
    context.read.insert(&owner.vars.entries()[claim->index - first_var_slot(owner)]);
  }
  return claim;
}

Words statement_names() {
  Words names;
  for (const Command& command : kCommands) names.push_back(command.name);
  return names;
}

}  // namespace droves::loader
