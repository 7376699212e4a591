// Compiles the `[expect]` table, whose conditions are tested on a run's rows of metrics.
#include <array>
#include <cmath>
#include <utility>

#include "host/scenario/compile/compile.h"
#include "host/scenario/compile/section.h"
#include "host/scenario/keys.h"
#include "model/limits.h"

namespace droves::loader {
namespace {

using Test = Expectation::Test;

constexpr std::array<std::pair<std::string_view, Test>, 3> kTests = {{
    {"always", Test::Always},
    {"ever", Test::Ever},
    {"finally", Test::Finally},
}};

/// The kinds' counts are the first columns.
ExprId column(Context& context, size_t index) {
  return context.model.exprs.add(
      {.form = Form::Param, .index = static_cast<uint32_t>(context.model.params.size() + index)});
}

void compile_condition(const Section& section, Expectation& expectation) {
  const Section lowering =
      section.in({.description = "an expectation", .aggregates = true, .row = true});
  size_t given = 0;
  for (const auto& [key, test] : kTests) {
    if (!section.table().has(key)) continue;
    const Formula condition = lowering.formula(key, 0);
    expectation.test = test;
    expectation.condition = condition.expr;
    expectation.text = section.context().model.sites[condition.site].text;
    ++given;
  }
  if (given == 1) return;
  section.context().diagnostics.error(
      expectation.location, "expectation '{}' needs exactly one of 'always', 'ever' and 'finally'",
      expectation.name);
}

void compile_days(const Section& section, Expectation& expectation) {
  expectation.from = section.expr("from", 0);
  expectation.until = section.expr("until", maths::infinity());
  const std::optional<float> from = value_at_load(section.context(), expectation.from);
  const std::optional<float> until = value_at_load(section.context(), expectation.until);
  if (!from || !until || *from <= *until) return;
  section.error("until", "expectation '{}' runs backwards, from day {} until day {}",
                expectation.name, *from, *until);
}

float compile_share(const Section& section) {
  const float share = value_at_load(section.context(), section.expr("seeds", 1)).value_or(1);
  if (share >= 0 && share <= 1) return share;
  section.error("seeds",
                "'seeds' is the share of them that must pass, from 0 to 1, "
                "not {}; 95% is 0.95",
                share);
  return 1;
}

std::optional<uint32_t> compile_ticks_between_looks(const Section& section) {
  if (!section.table().has("every")) return std::nullopt;
  const double ticks = value_at_load(section.context(), section.expr("every", 1)).value_or(1);
  if (ticks >= 1 && ticks <= limits::kTicks && ticks == std::floor(ticks))
    return static_cast<uint32_t>(ticks);
  section.error("every", "'every' is a whole number of ticks, from 1 to {}, not {:g}",
                limits::kTicks, ticks);
  return std::nullopt;
}

}  // namespace

std::vector<Expectation> compile_expectations(Context& context) {
  const Section all(
      context, context.symbols.expectations,
      {.description = "an expectation's 'every', 'from', 'until' or 'seeds'", .running = false}, "",
      "expect.");
  std::vector<Expectation> list;
  for (const Value& entry : all.table().entries()) {
    const Section section = all.child(entry.key);
    section.table().allow(keys::kExpectation);
    Expectation& expectation = list.emplace_back();
    expectation.name = entry.key;
    expectation.location = locate(entry.key_at);
    compile_condition(section, expectation);
    compile_days(section, expectation);
    expectation.share = compile_share(section);
    expectation.every = compile_ticks_between_looks(section);
  }
  return list;
}

std::optional<ExprId> read_column(Context& context, std::string_view name) {
  const SymbolTable& symbols = context.symbols;
  if (const auto kind = symbols.kind_names.index_of(name)) return column(context, *kind);
  const auto metric = symbols.metrics.index_of(name);
  if (!metric) return std::nullopt;
  return column(context, symbols.kinds.size() + *metric);
}

ExprId through_column(const Lowering& lowering, const Syntax& syntax, ExprId term) {
  if (term == kNoExpr) return term;
  Context& context = lowering.context;
  if ((context.model.exprs.uses(term) & ~uses::kParam) == 0) return term;
  std::vector<Metric>& metrics = context.model.metrics;
  metrics.push_back({spelling(lowering.text.text, syntax), formula_of(lowering, term)});
  return column(context, context.symbols.kinds.size() + metrics.size() - 1);
}

}  // namespace droves::loader
