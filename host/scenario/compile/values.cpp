// Lowers a read of a named value of the world or of one agent.
#include <fmt/format.h>

#include <array>

#include "host/scenario/compile/arrays.h"
#include "host/scenario/compile/expressions.h"
#include "host/scenario/compile/functions.h"
#include "host/scenario/compile/kinds.h"
#include "host/scenario/compile/names.h"

namespace droves::loader {
namespace {

constexpr std::array<std::pair<std::string_view, Form>, 6> kBuiltInValues = {{
    {"id", Form::Id},
    {"age", Form::Age},
    {"generation", Form::Generation},
    {"index", Form::Index},
    {"moved", Form::Moved},
    {"performing", Form::Performing},
}};

Term read_var(const Lowering& lowering, const std::optional<AgentRef>& owner, const VarSymbol& var,
              const Syntax& name) {
  if (var.entry != nullptr) lowering.context.read.insert(var.entry);
  return read_element(lowering, var.per, name, [&](uint32_t element) {
    return Term(read_slot(lowering.context, owner, var.first + element), var.list);
  });
}

std::optional<Term> read_link_or_built_in(const Lowering& lowering, const AgentRef& agent,
                                          const Word& name) {
  Context& context = lowering.context;
  const KindSymbols& kind = context.symbols.kinds[agent.kind];
  if (from_link_named(context, agent.kind, name.text) != nullptr) {
    return operation(context, Op::Greater, read_tally(lowering, agent, name, nullptr),
                     constant(context, 0));
  }
  if (kind.links.has(name.text)) {
    const std::optional<uint32_t> link = link_named(context, agent.kind, name.text);
    if (!link) return kNoExpr;
    if (agent.subject.hops() == limits::kLinkHops)
      return fail(lowering, name.offset, too_many_links());
    const Kind& holder = context.model.kinds[agent.kind];
    AgentRefs held;
    for (const uint32_t part : link_parts(holder, *link))
      held.push_back({holder.links[part].of, agent.subject.through(part)});
    return agent_exists(context, held);
  }
  for (const auto& [word, form] : kBuiltInValues) {
    if (word != name.text) continue;
    if (form == Form::Moved) context.model.kinds[agent.kind].reads_moved = true;
    return agent_node(context, form, agent.subject);
  }
  return std::nullopt;
}

ExprId apply_to_var(const Lowering& lowering, const Syntax& call,
                    const std::optional<AgentRef>& owner) {
  Context& context = lowering.context;
  const Syntax& name = call.args[0];
  const std::optional<KindId> kind = owner ? std::optional(owner->kind) : std::nullopt;
  const std::vector<VarSymbol>& all = context.symbols.variables_of(kind);
  const VarSymbol* var = find_var(all, name.name.text);
  if (var == nullptr || var->entry == nullptr) {
    return fail(lowering, name.name.offset, "{}() takes a var, and there is none named '{}'{}",
                call.name.text, name.name.text, suggestion(name.name.text, names_of(all)));
  }
  context.read.insert(var->entry);
  if (call.name.text == "room") {
    const auto room_in = [&](uint32_t element) -> Term {
      const uint32_t slot = var->first + element;
      ExprId most = max_of(context, kind, *var, slot);
      if (owner) most = substitute_subject(lowering, name.offset, most, Who::Self, owner->subject);
      const ExprId left = operation(context, Op::Subtract, most, read_slot(context, owner, slot));
      return operation(context, Op::Max, left, constant(context, 0));
    };
    return read_element(lowering, var->per, name, room_in).expr;
  }
  if (var->per.empty()) return fail(lowering, name.offset, "total() takes a var that has a 'per'");
  std::vector<ExprId> terms;
  terms.reserve(var->slots);
  for (uint32_t i = 0; i < var->slots; ++i)
    terms.push_back(read_slot(context, owner, var->first + i));
  return total_of(context, terms);
}

/// Whether the syntax is a name with no brackets that is neither an argument nor a derived value.
bool may_name_var(const Lowering& lowering, const Syntax& name) {
  if (name.type != Syntax::Type::Name || !name.args.empty()) return false;
  if (name.owners.empty() && is_argument(lowering.scope, name.name.text)) return false;
  return std::ranges::none_of(agents_if_named(lowering, name.owners), [&](const AgentRef& agent) {
    return lowering.context.symbols.kinds[agent.kind].derived.has(name.name.text);
  });
}

}  // namespace

ExprId read_slot(Context& context, const std::optional<AgentRef>& owner, uint32_t slot) {
  if (!owner) return context.model.exprs.add({.form = Form::WorldVar, .index = slot});
  return agent_node(context, Form::Slot, owner->subject, slot);
}

std::optional<Term> read_world_var(const Lowering& lowering, const Syntax& name) {
  const VarSymbol* var = find_var(lowering.context.symbols.world_variables, name.name.text);
  if (var == nullptr) return std::nullopt;
  return read_var(lowering, std::nullopt, *var, name);
}

std::optional<Term> read_value(const Lowering& lowering, const AgentRef& agent,
                               const Syntax& name) {
  Context& context = lowering.context;
  const KindSymbols& kind = context.symbols.kinds[agent.kind];
  if (const VarSymbol* var = find_var(kind.variables, name.name.text))
    return read_var(lowering, agent, *var, name);
  if (const std::optional<uint32_t> derived = derived_named(kind, name)) {
    context.read.insert(kind.derived.find(name.name.text));
    return read_derived(lowering, agent, *derived, name);
  }
  return name.args.empty() ? read_link_or_built_in(lowering, agent, name.name) : std::nullopt;
}

bool has_value(const KindSymbols& kind, std::string_view name) {
  return find_var(kind.variables, name) != nullptr || kind.derived.has(name) ||
         kind.links.has(name) ||
         std::ranges::any_of(kBuiltInValues, [&](const auto& each) { return each.first == name; });
}

Words value_names(const KindSymbols& kind) {
  Words names = names_of(kind.variables);
  for (const Table* table : {&kind.derived, &kind.links}) {
    for (const Value& entry : table->entries()) names.emplace_back(entry.key);
  }
  for (const auto& [word, form] : kBuiltInValues) names.push_back(word);
  return names;
}

ExprId lower_var_function(const Lowering& lowering, const Syntax& call) {
  if (!check_arity(lowering, call, 1, 1) || !require_running(lowering, call.offset, call.name.text))
    return kNoExpr;
  const Syntax& name = call.args[0];
  if (call.name.text == "total" && !may_name_var(lowering, name))
    return lower_total(lowering, call);
  if (name.type != Syntax::Type::Name ||
      (name.owners.empty() && is_argument(lowering.scope, name.name.text)))
    return fail(lowering, name.offset, "expected a var's name here");
  const Scope& scope = lowering.scope;
  const bool is_own = scope.kind && find_var(lowering.context.symbols.kinds[*scope.kind].variables,
                                             name.name.text) != nullptr;
  if (name.owners.empty() ? scope.bare_world_vars && !is_own : is_of(name, "world")) {
    return apply_to_var(lowering, call, std::nullopt);
  }
  const auto read = [&](const AgentRef& agent) { return apply_to_var(lowering, call, agent); };
  return read_agents(lowering, agents_named(lowering, name.owners, name.offset), read).expr;
}

}  // namespace droves::loader
