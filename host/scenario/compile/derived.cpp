// Compiles derived values, which are inlined wherever they are read.
#include <fmt/format.h>

#include "host/scenario/compile/arrays.h"
#include "host/scenario/compile/functions.h"
#include "host/scenario/compile/names.h"
#include "host/scenario/keys.h"
#include "host/scenario/limits.h"
#include "host/scenario/topological_sort.h"

namespace droves::loader {
namespace {

uint32_t own_needs(const KindSymbols& kind, const Syntax& part) {
  if (part.type != Syntax::Type::Name && part.owners.empty()) return 0;
  const std::string_view first = part.owners.empty() ? part.name.text : part.owners.front().text;
  if (first == "other" || first == "distance") return uses::kOther;
  if (first == "target") return uses::kTarget;
  return kind.senses.has(first) ? uses::kSense : 0;
}

/// Visits the parts that are values: in `doing(rest)`, `rest` is an action. It also says whether
/// each is inside a sum over others, which brings its own `other`.
template <class Visit>
void for_each_value(const Context& context, const Syntax& syntax, bool summed, const Visit& visit) {
  visit(syntax, summed);
  const bool is_call = syntax.type == Syntax::Type::Call;
  const bool is_own = syntax.owners.empty() && (context.symbols.curves.has(syntax.name.text) ||
                                                function_called(context.symbols, syntax));
  if (is_call && !is_own && contains({"doing", "cooldown"}, syntax.name.text)) return;
  const bool sums =
      is_call && !syntax.owners.empty() && contains({"sum", "mean"}, syntax.name.text);
  for (const Syntax& index : syntax.indices) for_each_value(context, index, summed, visit);
  for (const Syntax& arg : syntax.args) for_each_value(context, arg, summed || sums, visit);
}

/// The same for a formula and for each function that it calls, at any depth, but for their
/// arguments.
template <class Visit>
void for_each_value_reached(Context& context, const Value& text, const Syntax& formula,
                            const Visit& visit) {
  std::set<std::pair<uint32_t, bool>> seen;
  std::vector<std::pair<uint32_t, bool>> pending;
  const Function* inside = nullptr;
  const auto follow = [&](const Syntax& part, bool summed) {
    if (inside != nullptr) count_term(context, text, 0);
    const std::optional<uint32_t> called = function_called(context.symbols, part);
    if (called && seen.emplace(*called, summed).second) pending.emplace_back(*called, summed);
    if (inside == nullptr || !part.owners.empty() ||
        !index_named(inside->parameters, part.name.text))
      visit(part, summed);
  };
  for_each_value(context, formula, false, follow);
  while (!pending.empty()) {
    const auto [index, summed] = pending.back();
    pending.pop_back();
    inside = &context.functions[index];
    if (inside->formula) for_each_value(context, *inside->formula, summed, follow);
  }
}

/// Finds the text of each element, which is the entry itself unless that is a table.
void find_texts(Context& context, const Value& entry, DerivedValue& value) {
  value.texts = {&entry};
  if (!is_table(&entry)) return;
  const Table table(entry, context.diagnostics);
  table.allow(keys::kDerived);
  value.per = axes_under(context.symbols.lists, table, context.diagnostics);
  value.texts.clear();
  const Value* formulas = table.find("is");
  const uint32_t size = element_count(context.symbols, value.per);
  if (formulas == nullptr) {
    context.diagnostics.error(table.location(), "'{}' needs 'is': its formula", entry.path);
  } else if (size > limits::kSlots) {
    context.diagnostics.error(table.location_of("per"), "'{}' has more than {} values", entry.path,
                              limits::kSlots);
  } else if (!value.per.empty() || !table.has("per")) {
    for (uint32_t element = 0; element < size; ++element) {
      count_term(context, *formulas, 0);
      const EachLabels labels = labels_of(context.symbols, value.per, element);
      value.texts.push_back(element_in(context, *formulas, labels).value);
    }
  }
}

/// `outer` gives the kinds of `other` and the target.
Term inline_derived(Context& context, const AgentRef& agent, uint32_t index, uint32_t element,
                    const Scope& outer) {
  DerivedValue& value = context.derived[agent.kind][index];
  if (!value.usable) return kNoExpr;
  const Value* text = value.texts[element];
  if (text == nullptr) return constant(context, 0);
  const std::optional<Syntax>& formula = value.formulas.at(text);
  if (!formula) return kNoExpr;
  const Scope scope{.description = "a derived value",
                    .kind = agent.kind,
                    .subject = agent.subject,
                    .senses = true,
                    .other = (value.needs & uses::kOther) != 0 ? outer.other : std::nullopt,
                    .target = (value.needs & uses::kTarget) != 0 ? outer.target : std::nullopt,
                    .target_is_kept = (value.needs & uses::kTarget) != 0 && outer.target_is_kept,
                    .salt = value.names_other ? Salt::OtherId : Salt::None,
                    .bound = {labels_of(context.symbols, value.per, element)}};
  const KindSymbols& kind = context.symbols.kinds[agent.kind];
  const Value& declared = kind.derived.entries()[index];
  const auto [entry, fresh] = value.lowered.try_emplace(
      {element, scope.subject, scope.other, scope.target, scope.target_is_kept});
  std::optional<Term>& lowered = entry->second;
  if (fresh) {
    RandomStreams streams(
        kind.name, "derived." + declared.key + brackets_of(context.symbols, scope.bound.each));
    lowered = lower_term({context, *text, scope, streams}, *formula);
  } else if (!lowered) {
    context.diagnostics.error(locate(declared.key_at),
                              "a cycle: '{}' reads itself, through a link or a bound",
                              declared.key);
  }
  return lowered.value_or(kNoExpr);
}

std::string_view name_of_need(uint32_t needs) {
  if ((needs & uses::kOther) != 0) return "'other' or 'distance'";
  return (needs & uses::kTarget) != 0 ? "'target'" : "a sense";
}

}  // namespace

std::optional<uint32_t> derived_named(const KindSymbols& kind, const Syntax& name) {
  const Value* entry = kind.derived.find(name.name.text);
  // Brackets after a plain one pick a label from a list of the same name.
  if (name.type != Syntax::Type::Name || (!name.args.empty() && !is_table(entry)))
    return std::nullopt;
  return kind.derived.index_of(name.name.text);
}

void analyse_derived(Context& context, KindId kind) {
  const KindSymbols& symbols = context.symbols.kinds[kind];
  std::vector<DerivedValue>& values = context.derived[kind];
  std::vector<DependencyNode> list;
  // Each value also needs whatever the values that it reads need.
  std::vector<std::vector<uint32_t>> shares;
  for (const Value& entry : symbols.derived.entries()) {
    list.push_back({entry.key, locate(entry.key_at), {}});
    shares.emplace_back();
    DerivedValue& value = values.emplace_back();
    find_texts(context, entry, value);
    const auto note = [&](const Syntax& part, bool summed) {
      if (!summed) value.needs |= own_needs(symbols, part);
      const std::optional<uint32_t> need = derived_named(symbols, part);
      if (!need || !part.owners.empty()) return;
      list.back().needs.push_back(*need);
      if (!summed) shares.back().push_back(*need);
    };
    for (const Value* text : value.texts) {
      if (text == nullptr || value.formulas.contains(text)) continue;
      const std::optional<Syntax>& formula = value.formulas[text] =
          syntax_of(*text, context.diagnostics);
      if (formula) for_each_value_reached(context, *text, *formula, note);
    }
    value.names_other = (value.needs & uses::kOther) != 0;
  }
  for (const uint32_t index : dependency_order(list, "derived values", context.diagnostics)) {
    values[index].usable = !values[index].texts.empty();
    for (const uint32_t need : shares[index]) values[index].needs |= values[need].needs;
  }
}

std::vector<Derived> compile_derived(Context& context, KindId kind) {
  const Scope anywhere{.description = {}, .other = kUnknownKind, .target = std::vector<KindId>()};
  const std::span<const Value> entries = context.symbols.kinds[kind].derived.entries();
  std::vector<Derived> plain;
  for (uint32_t index = 0; index < entries.size(); ++index) {
    const DerivedValue& value = context.derived[kind][index];
    for (uint32_t element = 0; element < value.texts.size(); ++element) {
      const auto [expr, list] = inline_derived(context, {kind}, index, element, anywhere);
      const bool reads_seats =
          expr != kNoExpr && (context.model.exprs.uses(expr) & uses::kFree) != 0;
      const EachLabels labels = labels_of(context.symbols, value.per, element);
      if (value.needs == 0 && !reads_seats)
        plain.push_back({entries[index].key + brackets_of(context.symbols, labels), expr, list});
    }
  }
  return plain;
}

Term read_derived(const Lowering& lowering, const AgentRef& agent, uint32_t index,
                  const Syntax& name) {
  const Scope& scope = lowering.scope;
  const bool is_own = agent.subject == Subject{};
  const uint32_t offered = (scope.senses ? uses::kSense : 0) | (scope.other ? uses::kOther : 0) |
                           (scope.target ? uses::kTarget : 0);
  const DerivedValue& value = lowering.context.derived[agent.kind][index];
  const uint32_t lacking = value.needs & ~(is_own ? offered : 0);
  if (value.texts.empty()) return kNoExpr;
  if (lacking == 0) {
    return read_element(lowering, value.per, name, [&](uint32_t element) {
      return inline_derived(lowering.context, agent, index, element, scope);
    });
  }
  return fail(lowering, name.name.offset, "'{}' reads {}, so it cannot be read {}", name.name.text,
              name_of_need(lacking),
              is_own ? fmt::format("in {}", scope.description) : "through another agent");
}

}  // namespace droves::loader
