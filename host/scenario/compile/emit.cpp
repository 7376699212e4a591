// Lowers `emit`, by which a scenario reports events of its own.
#include <algorithm>

#include "host/scenario/compile/statements.h"
#include "host/scenario/limits.h"

namespace droves::loader {
namespace {

std::optional<uint32_t> emit_named(const Lowering& lowering, const Syntax& argument) {
  const std::string_view name = argument.name.text;
  if (argument.type != Syntax::Type::Label || name.empty()) {
    return refuse(lowering, argument.offset,
                  "an event's name goes in single quotes, as in emit('shot', target)");
  }
  std::vector<std::string>& names = lowering.context.model.emits;
  const auto index = static_cast<uint32_t>(std::ranges::find(names, name) - names.begin());
  if (index == limits::kNames) {
    return refuse(lowering, argument.offset, "a scenario may emit at most {} different events",
                  limits::kNames);
  }
  if (index == names.size()) names.emplace_back(name);
  return index;
}

}  // namespace

std::optional<Statement> lower_emit(const Lowering& lowering, const Syntax& call) {
  if (!check_arity(lowering, call, 1, 3)) return std::nullopt;
  for (const Syntax& argument : call.args) {
    if (!argument.key.text.empty())
      return refuse(lowering, argument.key.offset,
                    "emit() takes its arguments in order, as in emit('shot', target, 5)");
  }
  const std::optional<uint32_t> name = emit_named(lowering, call.args[0]);
  if (!name) return std::nullopt;
  Statement statement = {.type = Statement::Type::Emit, .index = *name};
  Context& context = lowering.context;
  const std::optional<KindId> kind = lowering.scope.kind;

  if (call.args.size() > 1) {
    const std::optional<AgentRefs> others = agents_or_none(lowering, call.args[1]);
    if (!others) return std::nullopt;
    for (const AgentRef& other : *others) statement.others.push_back(other.subject);
  }

  // Its draws have streams of their own, so that it moves none of those in the statements after it.
  RandomStreams streams(kind ? std::string_view(context.symbols.kinds[*kind].name) : "",
                        "[emit]" + context.model.emits[*name]);
  // It has no site, since a warning would depend on who is watching.
  statement.value.expr =
      call.args.size() > 2 ? lower({context, lowering.text, lowering.scope, streams}, call.args[2])
                           : constant(context, 0);
  return statement;
}

}  // namespace droves::loader
