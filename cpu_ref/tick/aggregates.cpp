// Evaluates aggregates: counts, sums, means and the like, over the agents of a world.
#include <algorithm>

#include "cpu_ref/tick/scope.h"
#include "model/sums.h"

namespace droves::ref {
namespace {

using Terms = std::vector<DoubleFloat>;

void evaluate_aggregates_in(World& world, ExprId id, std::map<uint32_t, double>& taken) {
  if (id == kNoExpr) return;
  const Expr& expr = world.model.exprs[id];
  if (expr.form == Form::Aggregate)
    taken[expr.index] = evaluate_aggregate(world, expr.index).value_or(0);
  for (const ExprId arg : expr.args) evaluate_aggregates_in(world, arg, taken);
}

/// The exact sum of the terms, or of their squares.
double sum_of_powers(const std::vector<float>& terms, uint32_t power) {
  std::array<ExactSum, bands::kCount> sums;
  for (const float term : terms) {
    if (term == 0) continue;
    const float scaled = bands::scaled(term);
    sums[bands::band_of(term)] += ExactSum::of(power == 2 ? scaled * scaled : scaled);
  }
  return bands::total(power, [&](uint32_t band) { return sums[band].value(); });
}

double exact_sum(const Terms& terms) {
  std::vector<float> parts;
  for (const auto [high, low] : terms) parts.insert(parts.end(), {high, low});
  return sum_of_powers(parts, 1);
}

double exact_mean(const Terms& terms) {
  return exact_sum(terms) / static_cast<double>(terms.size());
}

double deviation_of(const Terms& terms) {
  const double mean = exact_mean(terms);
  const DoubleFloat centre = from_double(mean);
  std::vector<float> offsets;
  for (const auto [high, low] : terms) offsets.push_back((high - centre.high) + (low - centre.low));
  return deviation(sum_of_powers(offsets, 2) / static_cast<double>(terms.size()), mean);
}

/// The nth lowest, from 1.
double nth_of(Terms terms, size_t nth) {
  std::ranges::sort(terms, [](DoubleFloat a, DoubleFloat b) { return extended::is_less(a, b); });
  return to_double(terms[std::clamp<size_t>(nth, 1, terms.size()) - 1]);
}

std::optional<double> reduce(World& world, const Aggregate& aggregate, const Terms& terms) {
  const Reducer reducer = aggregate.reducer;
  if (terms.empty() && reducer != Reducer::Count && reducer != Reducer::Sum) return std::nullopt;
  switch (reducer) {
    case Reducer::Count: return static_cast<double>(terms.size());
    case Reducer::Sum: return exact_sum(terms);
    case Reducer::Mean: return exact_mean(terms);
    case Reducer::Deviation: return deviation_of(terms);
    case Reducer::Lowest: return nth_of(terms, 1);
    case Reducer::Highest: return nth_of(terms, terms.size());
    case Reducer::Quantile: {
      // The lowest that at least this share of them do not exceed.
      const float share = Scope{world}.value(aggregate.share);
      return nth_of(terms, maths::to_count(maths::ceil(share * static_cast<float>(terms.size()))));
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<double> evaluate_aggregate(World& world, uint32_t index) {
  const Aggregate& wanted = world.model.aggregates[index];
  ++world.coverage->reducers[static_cast<size_t>(wanted.reducer)];
  std::map<uint32_t, double> inner;
  Terms terms;
  for (const auto& [of, term, condition] : wanted.members) {
    evaluate_aggregates_in(world, term.expr, inner);
    evaluate_aggregates_in(world, condition, inner);
    for (Agent& each : world.kinds[of].agents) {
      const Scope member{.world = world, .kind = of, .self = &each, .inner_aggregates = &inner};
      if (!each.dead && member.holds(condition)) terms.push_back(member.checked_exact(term));
    }
  }
  return reduce(world, wanted, terms);
}

}  // namespace droves::ref
