#include "host/scenario/compile/assignments.h"

#include <fmt/core.h>

#include "host/scenario/compile/agents.h"

namespace droves::loader {
namespace {

using Type = Statement::Type;

std::optional<Statement> refuse(const Reading& reading, size_t offset, std::string message) {
  fail(reading, offset, std::move(message));
  return std::nullopt;
}

std::optional<Statement> write_world(const Reading& reading, const Word& name) {
  const Table& vars = reading.context.outline.world_vars;
  if (const auto var = vars.index_of(name.text)) {
    return Statement{.type = reading.scope.kind ? Type::WriteWorld : Type::Assign, .index = *var};
  }
  if (reading.context.outline.params.find(name.text) != nullptr) {
    return refuse(reading, name.offset,
                  fmt::format("'{}' is a param, which a run cannot change", name.text));
  }
  return refuse(
      reading, name.offset,
      fmt::format("the world has no var '{}'{}", name.text, suggestion(name.text, vars.keys())));
}

std::optional<Statement> write_agent(const Reading& reading, const Syntax& subject) {
  const auto agent = agent_named(reading, subject.owner.text, subject.offset);
  if (!agent) return std::nullopt;
  const Word& name = subject.name;
  const auto slot = slot_to_set(reading, agent->kind, name);
  if (!slot) return std::nullopt;
  if (reading.context.outline.kinds[agent->kind].genes.find(name.text) != nullptr) {
    return refuse(reading, name.offset,
                  fmt::format("'{}' is a gene, which is fixed at birth; use a var", name.text));
  }
  if (agent->subject.who == Who::Self) return Statement{.type = Type::Assign, .index = *slot};
  if (*slot < kFirstGeneSlot) {
    return refuse(reading, name.offset,
                  fmt::format("only a target's vars can be written, not its '{}'", name.text));
  }
  return Statement{.type = Type::WriteTarget, .index = *slot};
}

std::optional<Statement> write_to(const Reading& reading, const Syntax& subject) {
  const std::string_view owner = subject.owner.text;
  if (owner == "world" || (owner.empty() && !reading.scope.kind))
    return write_world(reading, subject.name);
  if (owner.empty() || owner == "target" || owner == "self") return write_agent(reading, subject);
  return refuse(
      reading, subject.offset,
      fmt::format("nothing can be written through '{}': only through 'target' and 'world'", owner));
}

std::string explain_not_a_slot(const Outline& outline, const KindOutline& kind,
                               std::string_view name) {
  if (contains(value_names(kind), name) || kind.senses.find(name) != nullptr) {
    return fmt::format("'{}' is worked out, not stored, so it cannot be set", name);
  }
  if (outline.params.find(name) != nullptr) {
    return fmt::format("'{}' is a param, which a run cannot change", name);
  }
  if (outline.world_vars.find(name) != nullptr) {
    return fmt::format("kind '{0}' has no var '{1}'; the world's is 'world.{1}'", kind.name, name);
  }
  return fmt::format("kind '{}' has no var '{}'{}", kind.name, name,
                     suggestion(name, slot_names(kind)));
}

}  // namespace

std::optional<Statement> lower_assignment(const Reading& reading, const Syntax& subject,
                                          Assignment assignment, const Syntax& value) {
  const ExprId expr = lower(reading, value);
  std::optional<Statement> statement = write_to(reading, subject);
  if (!statement) return std::nullopt;
  if (assignment == Assignment::Multiply && statement->type != Type::Assign) {
    return refuse(reading, subject.offset,
                  "'*=' works only on one's own values: writes by others take '=', '+=' or '-='");
  }
  statement->assignment = assignment;
  statement->value = {expr, site_of(reading.context, reading.text)};
  return statement;
}

std::optional<uint32_t> slot_to_set(const Reading& reading, KindId kind, const Word& name) {
  const Outline& outline = reading.context.outline;
  if (const auto slot = slot_named(outline.kinds[kind], name.text)) return slot;
  fail(reading, name.offset, explain_not_a_slot(outline, outline.kinds[kind], name.text));
  return std::nullopt;
}

}  // namespace droves::loader
