// Compiles derived values, which are inlined wherever they are read.
#include <fmt/format.h>

#include "host/scenario/compile/names.h"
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
  const bool is_curve = syntax.owners.empty() && context.symbols.curves.has(syntax.name.text);
  if (is_call && !is_curve && contains({"doing", "cooldown"}, syntax.name.text)) return;
  const bool sums = is_call && !syntax.owners.empty() && syntax.name.text != "dna";
  for (const Syntax& arg : syntax.args) for_each_value(context, arg, summed || sums, visit);
}

/// `outer` gives the kinds of `other` and the target.
Term inline_derived(Context& context, const AgentRef& agent, uint32_t index, const Scope& outer) {
  DerivedValue& value = context.derived[agent.kind][index];
  if (!value.usable || !value.syntax) return kNoExpr;
  const Scope scope{.description = "a derived value",
                    .kind = agent.kind,
                    .subject = agent.subject,
                    .senses = true,
                    .other = (value.needs & uses::kOther) != 0 ? outer.other : std::nullopt,
                    .target = (value.needs & uses::kTarget) != 0 ? outer.target : std::nullopt,
                    .target_is_kept = (value.needs & uses::kTarget) != 0 && outer.target_is_kept,
                    .salt = value.names_other ? Salt::OtherId : Salt::None};
  const KindSymbols& kind = context.symbols.kinds[agent.kind];
  const Value& text = kind.derived.entries()[index];
  const auto [entry, fresh] =
      value.lowered.try_emplace({scope.subject, scope.other, scope.target, scope.target_is_kept});
  std::optional<Term>& lowered = entry->second;
  if (fresh) {
    RandomStreams streams(kind.name, "derived." + text.key);
    lowered = lower_term({context, text, scope, streams}, *value.syntax);
  } else if (!lowered) {
    context.diagnostics.error(locate(text.key_at),
                              "a cycle: '{}' reads itself, through a link or a bound", text.key);
  }
  return lowered.value_or(kNoExpr);
}

std::string_view name_of_need(uint32_t needs) {
  if ((needs & uses::kOther) != 0) return "'other' or 'distance'";
  return (needs & uses::kTarget) != 0 ? "'target'" : "a sense";
}

}  // namespace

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
    value.syntax = syntax_of(entry, context.diagnostics);
    if (!value.syntax) continue;
    for_each_value(context, *value.syntax, false, [&](const Syntax& part, bool summed) {
      if (!summed) value.needs |= own_needs(symbols, part);
      const auto need = symbols.derived.index_of(part.name.text);
      if (!need || !is_bare_name(part)) return;
      list.back().needs.push_back(*need);
      if (!summed) shares.back().push_back(*need);
    });
    value.names_other = (value.needs & uses::kOther) != 0;
  }
  for (const uint32_t index : dependency_order(list, "derived values", context.diagnostics)) {
    values[index].usable = true;
    for (const uint32_t need : shares[index]) values[index].needs |= values[need].needs;
  }
}

std::vector<Derived> compile_derived(Context& context, KindId kind) {
  const Scope anywhere{.description = {}, .other = kUnknownKind, .target = std::vector<KindId>()};
  const std::span<const Value> entries = context.symbols.kinds[kind].derived.entries();
  std::vector<Derived> plain;
  for (uint32_t index = 0; index < entries.size(); ++index) {
    const auto [expr, list] = inline_derived(context, {kind}, index, anywhere);
    const bool reads_seats = expr != kNoExpr && (context.model.exprs.uses(expr) & uses::kFree) != 0;
    if (context.derived[kind][index].needs == 0 && !reads_seats)
      plain.push_back({entries[index].key, expr, list});
  }
  return plain;
}

Term read_derived(const Lowering& lowering, const AgentRef& agent, uint32_t index, size_t offset) {
  const Scope& scope = lowering.scope;
  const bool is_own = agent.subject == Subject{};
  const uint32_t offered = (scope.senses ? uses::kSense : 0) | (scope.other ? uses::kOther : 0) |
                           (scope.target ? uses::kTarget : 0);
  const uint32_t lacking =
      lowering.context.derived[agent.kind][index].needs & ~(is_own ? offered : 0);
  if (lacking == 0) return inline_derived(lowering.context, agent, index, scope);

  const std::string& name = lowering.context.symbols.kinds[agent.kind].derived.entries()[index].key;
  return fail(lowering, offset, "'{}' reads {}, so it cannot be read {}", name,
              name_of_need(lacking),
              is_own ? fmt::format("in {}", scope.description) : "through another agent");
}

}  // namespace droves::loader
