// Lints: warnings about what is legal in a scenario, but probably not what was meant.
#include <fmt/format.h>

#include "host/scenario/compile/compile.h"
#include "host/scenario/compile/statements.h"
#include "host/scenario/topological_sort.h"

namespace droves::loader {
namespace {

void warn_of_unread(const Context& context, const Table& table, std::string_view what) {
  for (const Value& entry : table.entries()) {
    if (context.read.contains(&entry)) continue;
    context.diagnostics.warn(locate(entry.key_at), "nothing reads the {} '{}'", what, entry.key);
  }
}

/// One that needs only its agent is a column of `--dump`, and so has a use of its own.
void warn_of_unread_derived(const Context& context, KindId kind) {
  const std::span<const Value> entries = context.symbols.kinds[kind].derived.entries();
  for (size_t i = 0; i < entries.size(); ++i) {
    if (context.derived[kind][i].needs == 0 || context.read.contains(&entries[i])) continue;
    context.diagnostics.warn(locate(entries[i].key_at), "nothing reads the derived value '{}'",
                             entries[i].key);
  }
}

bool is_external(const KindSymbols& kind) { return kind.table.flag("external", false); }

void warn_at(const Context& context, SiteId site, std::string message) {
  context.diagnostics.warn(context.model.sites[site].location, std::move(message));
}

/// Only a constant counts: a param is there to be given other values.
bool is_below(const Context& context, const Formula& formula, float least) {
  return constant_value(context, formula.expr).value_or(least) < least;
}

bool is_zero(const Context& context, const Formula& formula) {
  return constant_value(context, formula.expr) == 0.0F;
}

void check_slot(const Context& context, const Slot& slot) {
  const float low = value_at_load(context, slot.min).value_or(-maths::infinity());
  const float high = value_at_load(context, slot.max).value_or(maths::infinity());
  const std::optional<float> start = constant_value(context, slot.start.expr);
  // A start of 0 may be the default, which a bound is free to move.
  if (low > high) {
    warn_at(context, slot.site,
            fmt::format("the min of '{}' is above its max, and wins", slot.name));
  } else if (start && *start != 0 && (*start < low || *start > high)) {
    warn_at(context, slot.start.site,
            fmt::format("'{}' starts at {}, outside its bounds, and will be clamped", slot.name,
                        *start));
  }
}

/// Some of an array's elements may be meant to stay as they are.
void check_mutation(const Context& context, const Kind& kind, const VarSymbol& gene) {
  bool is_half_given = false;
  for (const Slot& slot : std::span(kind.slots).subspan(gene.first, gene.slots)) {
    if (!is_zero(context, slot.chance) && !is_zero(context, slot.step)) return;
    is_half_given = is_half_given || is_zero(context, slot.chance) != is_zero(context, slot.step);
  }
  if (!is_half_given) return;
  warn_at(
      context, kind.slots[gene.first].site,
      fmt::format("gene '{}' never mutates: that takes both a 'chance' and a 'step' or 'spread'",
                  gene.name));
}

void check_chance(const Context& context, const Formula& chance) {
  if (constant_value(context, chance.expr).value_or(0) > 1) {
    warn_at(context, chance.site, "a chance runs from 0 to 1, so this is a certainty; 5% is 0.05");
  }
}

void check_rules(const Context& context, const std::vector<Rule>& rules) {
  for (const Rule& rule : rules) {
    if (is_below(context, rule.every, 1)) {
      warn_at(context, rule.every.site, "this rule never runs: 'every' is below 1");
    }
  }
}

void warn_if_negative(const Context& context, const Formula& formula) {
  if (is_below(context, formula, 0))
    warn_at(context, formula.site, "this is below 0, and counts as 0");
}

void check_action(const Context& context, const KindSymbols& kind, const Action& action) {
  const Table table = kind.actions.child(action.name);
  const auto warn = [&](std::string_view key, std::string_view message) {
    context.diagnostics.warn(table.location_of(key), "action '{}' {}", action.name, message);
  };
  if (constant_value(context, action.weight.expr).value_or(1) <= 0 && !is_external(kind) &&
      !context.ordered.contains({kind.name, action.name})) {
    warn("weight", "is never chosen: its weight is not above 0");
  }
  warn_if_negative(context, action.speed);
  warn_if_negative(context, action.lasts);
  if (action.move != Move::To && table.has("reach")) {
    warn("reach", "has no use for 'reach', which only move = \"to\" waits for");
  }
  if (action.move == Move::Stay && table.has("speed")) {
    warn("speed", "has no use for 'speed': give it a 'target', a 'to' or move = \"wander\"");
  }
  if (table.has("keep") && !can_last(context.model, action)) {
    warn("keep", "finishes on the tick that it first performs, so 'keep' is never tested");
  }
}

void check_kind(const Context& context, const Kind& kind, const KindSymbols& symbols) {
  if (!is_external(symbols)) warn_of_unread(context, symbols.vars, "var");
  warn_of_unread(context, symbols.senses, "sense");
  for (const Slot& slot : kind.slots) {
    check_slot(context, slot);
    check_chance(context, slot.chance);
  }
  for (const VarSymbol& var : symbols.variables) {
    if (var.is_gene) check_mutation(context, kind, var);
  }
  check_chance(context, kind.dna.mutation);
  check_rules(context, kind.rules);
  warn_if_negative(context, kind.seats);
  for (const Sense& sense : kind.senses) {
    if (!sense.link && is_below(context, sense.within, 0)) {
      warn_at(context, sense.within.site,
              fmt::format("sense '{}' finds nobody: 'within' is negative", sense.name));
    }
  }
  for (const Action& action : kind.actions) check_action(context, symbols, action);
  if (kind.actions.empty() && symbols.table.has("speed")) {
    context.diagnostics.warn(symbols.table.location_of("speed"),
                             "kind '{}' has a speed but no actions, and only an action moves it",
                             kind.name);
  }
}

void check_starts(const Context& context) {
  for (const Statement& statement : context.model.world.founding) {
    const Kind& kind = context.model.kinds[statement.index];
    const std::optional<float> start = value_at_load(context, statement.value.expr);
    const std::optional<float> limit =
        kind.limit ? value_at_load(context, kind.limit->expr) : std::nullopt;
    if (start && limit && maths::to_count(*start) > maths::to_count(*limit)) {
      warn_at(context, statement.value.site,
              fmt::format("'{}' starts with {}, but its limit lets in only {}", kind.name, *start,
                          *limit));
    }
  }
}

void warn_of_absent_kinds(const Context& context) {
  const Model& model = context.model;
  std::vector<bool> arrives(model.kinds.size());
  const auto note = [&](const Statement& statement) {
    if (statement.type == Statement::Type::Spawn) arrives[statement.index] = true;
  };
  for_each_statement(model, note);
  for (KindId kind = 0; kind < model.kinds.size(); ++kind) {
    const KindSymbols& symbols = context.symbols.kinds[kind];
    if (arrives[kind] || symbols.table.has("start") || is_external(symbols)) continue;
    context.diagnostics.warn(symbols.table.location(),
                             "there will never be a '{}': it has no 'start', and nothing spawns it",
                             symbols.name);
  }
  if (model.kinds.empty() && model.world.vars.empty()) {
    context.diagnostics.warn(context.symbols.top.location(),
                             "the scenario has no kinds, so nothing will happen");
  }
}

/// An action that neither travels nor lasts has ended by the time that a metric is taken.
void check_metric(const Context& context, const Metric& metric) {
  const Model& model = context.model;
  for (const uint32_t index : indices_read(model.exprs, {metric.value.expr}, Form::Aggregate)) {
    const Aggregate::Members& aggregate = model.aggregates[index].members.front();
    for (const uint32_t doing :
         indices_read(model.exprs, {aggregate.value.expr, aggregate.condition}, Form::Doing)) {
      if (((model.exprs.uses(aggregate.value.expr) | model.exprs.uses(aggregate.condition)) &
           uses::kLink) != 0)
        break;
      const Action& action = model.kinds[aggregate.kind].actions[doing];
      if (action.move == Move::To || can_last(model, action)) continue;
      warn_at(context, metric.value.site,
              fmt::format("doing({0}) is always false in a metric: '{0}' finishes within its tick. "
                          "Have a tick rule keep it in a var",
                          action.name));
    }
  }
}

}  // namespace

void lint_scenario(const Context& context) {
  const Model& model = context.model;
  warn_of_unread(context, context.symbols.params, "param");
  warn_of_unread(context, context.symbols.curves, "curve");
  warn_of_unread(context, context.symbols.functions, "function");
  warn_of_unread(context, context.symbols.world_vars, "world var");
  for (const Slot& var : model.world.vars) check_slot(context, var);
  check_rules(context, model.world.rules);
  for (KindId kind = 0; kind < model.kinds.size(); ++kind) {
    check_kind(context, model.kinds[kind], context.symbols.kinds[kind]);
    warn_of_unread_derived(context, kind);
  }
  check_starts(context);
  warn_of_absent_kinds(context);
  for (const Metric& metric : model.metrics) check_metric(context, metric);
}

}  // namespace droves::loader
