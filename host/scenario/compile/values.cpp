#include "host/scenario/compile/values.h"

#include <fmt/format.h>

#include <array>

#include "host/scenario/compile/calls.h"
#include "host/scenario/compile/derived.h"
#include "host/scenario/compile/links.h"
#include "host/scenario/compile/names.h"
#include "host/scenario/compile/vars.h"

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

Term read_var(const Reading& reading, const std::optional<Agent>& owner, const Stored& var,
              const Syntax& name) {
  if (var.entry != nullptr) reading.context.read.insert(var.entry);
  const auto read = [&](uint32_t slot) { return read_slot(reading.context, owner, slot); };
  return {read_element(reading, var, name, read), var.list};
}

std::optional<Term> read_worked_out(const Reading& reading, const Agent& agent, const Word& name) {
  Context& context = reading.context;
  const KindOutline& kind = context.outline.kinds[agent.kind];
  if (const auto index = kind.derived.index_of(name.text)) {
    context.read.insert(kind.derived.find(name.text));
    return read_derived(reading, agent, *index, name.offset);
  }
  if (from_link_named(context, agent.kind, name.text) != nullptr) {
    return operation(context, Op::Greater, count_linked(reading, agent, name),
                     constant(context, 0));
  }
  if (kind.links.find(name.text) != nullptr) {
    const std::optional<uint32_t> link = link_named(context, agent.kind, name.text);
    if (!link) return kNoExpr;
    if (agent.subject.hops() == limits::kLinkHops)
      return fail(reading, name.offset, too_many_links());
    return context.model.exprs.add({.form = Form::Found, .subject = agent.subject.through(*link)});
  }
  for (const auto& [word, form] : kBuiltInValues) {
    if (word != name.text) continue;
    if (form == Form::Moved) context.model.kinds[agent.kind].reads_moved = true;
    return context.model.exprs.add({.form = form, .subject = agent.subject});
  }
  return std::nullopt;
}

ExprId apply_to_var(const Reading& reading, const Syntax& call, const std::optional<Agent>& owner) {
  Context& context = reading.context;
  const Syntax& name = call.args[0];
  const std::vector<Stored>& all =
      owner ? context.outline.kinds[owner->kind].stored : context.outline.world_stored;
  const Stored* var = stored_named(all, name.name.text);
  if (var == nullptr || var->entry == nullptr) {
    return fail(reading, name.name.offset,
                fmt::format("{}() takes a var, and there is none named '{}'{}", call.name.text,
                            name.name.text, suggestion(name.name.text, names_of(all))));
  }
  context.read.insert(var->entry);
  if (call.name.text == "room") {
    return read_element(reading, *var, name, [&](uint32_t slot) {
      ExprId most = max_of(context, owner ? std::optional(owner->kind) : std::nullopt, *var, slot);
      if (owner) most = read_instead(reading, name.offset, most, Who::Self, owner->subject);
      const ExprId left = operation(context, Op::Subtract, most, read_slot(context, owner, slot));
      return operation(context, Op::Max, left, constant(context, 0));
    });
  }
  if (!var->per || !name.args.empty()) {
    return fail(reading, name.offset,
                "total() takes the name of a var that has a 'per', with no brackets");
  }
  std::vector<ExprId> terms;
  terms.reserve(var->slots);
  for (uint32_t i = 0; i < var->slots; ++i)
    terms.push_back(read_slot(context, owner, var->first + i));
  return sum_of(context, terms);
}

}  // namespace

std::optional<Element> element_of(const Reading& reading, const Stored& var, const Syntax& name) {
  const std::vector<LabelList>& lists = reading.context.outline.lists;
  if (var.per.has_value() == name.args.empty()) {
    fail(reading, name.name.offset,
         var.per ? fmt::format("'{0}' has a value for each of '{1}': pick one, as in {0}['{2}'], "
                               "or set them all with {0}[each]",
                               var.name, lists[*var.per].name, lists[*var.per].labels[0])
                 : fmt::format("'{}' has no 'per', so it takes no square brackets", var.name));
    return std::nullopt;
  }
  if (!var.per) return Element{var.first};
  const ExprId which = lower_term(outside_rows(reading), name.args[0], var.per).expr;
  if (which == kNoExpr) return std::nullopt;
  const std::optional<float> known = constant_value(reading.context, which);
  if (!known) return Element{var.first, which};
  if (*known >= 0 && *known < static_cast<float>(var.slots))
    return Element{var.first + maths::to_count(*known)};
  fail(reading, name.args[0].offset,
       fmt::format("'{}' has places 0 to {}, not {}", lists[*var.per].name, var.slots - 1, *known));
  return std::nullopt;
}

ExprId read_element(const Reading& reading, const Stored& var, const Syntax& name,
                    const std::function<ExprId(uint32_t)>& read) {
  Context& context = reading.context;
  const std::optional<Element> element = element_of(reading, var, name);
  if (!element) return kNoExpr;
  if (element->which == kNoExpr) return read(element->slot);
  const ExprId which = operation(context, Op::Floor, element->which);
  ExprId picked = constant(context, 0);
  for (uint32_t i = 0; i < var.slots; ++i) {
    const ExprId here =
        operation(context, Op::Equal, which, constant(context, static_cast<float>(i)));
    picked = operation(context, Op::If, here, read(var.first + i), picked);
  }
  return picked;
}

ExprId read_slot(Context& context, const std::optional<Agent>& owner, uint32_t slot) {
  if (!owner) return context.model.exprs.add({.form = Form::WorldVar, .index = slot});
  return context.model.exprs.add({.form = Form::Slot, .subject = owner->subject, .index = slot});
}

std::optional<Term> read_world_var(const Reading& reading, const Syntax& name) {
  const Stored* var = stored_named(reading.context.outline.world_stored, name.name.text);
  if (var == nullptr) return std::nullopt;
  return read_var(reading, std::nullopt, *var, name);
}

std::optional<Term> read_value(const Reading& reading, const Agent& agent, const Syntax& name) {
  const Stored* var =
      stored_named(reading.context.outline.kinds[agent.kind].stored, name.name.text);
  if (var != nullptr) return read_var(reading, agent, *var, name);
  return name.args.empty() ? read_worked_out(reading, agent, name.name) : std::nullopt;
}

bool has_value(const KindOutline& kind, std::string_view name) {
  return stored_named(kind.stored, name) != nullptr || kind.derived.find(name) != nullptr ||
         kind.links.find(name) != nullptr ||
         std::ranges::any_of(kBuiltInValues, [&](const auto& each) { return each.first == name; });
}

Words value_names(const KindOutline& kind) {
  Words names = names_of(kind.stored);
  for (const Table* table : {&kind.derived, &kind.links}) {
    for (const Value& entry : table->entries()) names.emplace_back(entry.key);
  }
  for (const auto& [word, form] : kBuiltInValues) names.push_back(word);
  return names;
}

ExprId lower_var_function(const Reading& reading, const Syntax& call) {
  if (!check_arity(reading, call, 1, 1) || !require_running(reading, call.offset, call.name.text))
    return kNoExpr;
  const Syntax& name = call.args[0];
  if (name.type != Syntax::Type::Name)
    return fail(reading, name.offset, "expected a var's name here");
  const Scope& scope = reading.scope;
  const bool is_own = scope.kind && stored_named(reading.context.outline.kinds[*scope.kind].stored,
                                                 name.name.text) != nullptr;
  if (name.owners.empty() ? scope.bare_world_vars && !is_own : is_of(name, "world")) {
    return apply_to_var(reading, call, std::nullopt);
  }
  const auto read = [&](const Agent& agent) { return apply_to_var(reading, call, agent); };
  return read_agents(reading, agents_named(reading, name.owners, name.offset), read).expr;
}

}  // namespace droves::loader
