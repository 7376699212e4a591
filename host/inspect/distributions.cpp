#include "host/inspect/distributions.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "host/inspect/render_state.h"
#include "host/save/revisions.h"
#include "host/sim/simulation.h"

namespace droves {
namespace {

using Values = std::vector<double>;
using Numbers = std::map<std::string, std::optional<double>>;

std::optional<Values> values_of(Simulation& simulation, const AgentValue& which) {
  const Model& model = simulation.model();
  const auto kind = std::ranges::find(model.kinds, which.kind, &Kind::name);
  if (kind == model.kinds.end()) return std::nullopt;
  const std::optional<ExprId> expr = value_expr(model, *kind, which.name);
  if (!expr) return std::nullopt;
  const auto id = static_cast<KindId>(kind - model.kinds.begin());
  const auto parts = simulation.frame(id, std::array{*expr, *expr | kLowPart}).columns;
  Values values(parts[0].size());
  std::ranges::transform(parts[0], parts[1], values.begin(),
                         [](float high, float low) { return to_double({high, low}); });
  return values;
}

std::pair<double, double> range_of(const Values& a, const Values& b) {
  if (a.empty() && b.empty()) return {0, 0};
  const auto [low_a, high_a] = std::ranges::minmax(a.empty() ? b : a);
  const auto [low_b, high_b] = std::ranges::minmax(b.empty() ? a : b);
  return {std::min(low_a, low_b), std::max(high_a, high_b)};
}

/// If the range is a single value, all go in the middle bin.
Histogram sort_into_bins(const AgentValue& which, const Values& values,
                         std::pair<double, double> range) {
  const auto [low, high] = range;
  Histogram histogram = {which, values.size(), 0, 0, low, high, std::vector<uint64_t>(kBins)};
  if (values.empty()) return histogram;
  const double width = high - low;
  for (const double value : values) {
    const double share = width > 0 ? (value - low) / width : 0.5;
    ++histogram.bins[std::min(static_cast<size_t>(share * kBins), kBins - 1)];
    histogram.mean += value;
  }
  const auto count = static_cast<double>(values.size());
  histogram.mean /= count;
  double squares = 0;
  for (const double value : values) squares += (value - histogram.mean) * (value - histogram.mean);
  histogram.deviation = std::sqrt(squares / count);
  return histogram;
}

template <class Thing, class Number>
Numbers by_name(const std::vector<Thing>& things, const std::vector<Number>& values) {
  Numbers numbers;
  for (size_t i = 0; i < things.size(); ++i) numbers[things[i].name] = values[i];
  return numbers;
}

std::vector<NumberPair> pair_up(Numbers a, Numbers b) {
  for (const auto& entry : b) a.try_emplace(entry.first);
  std::vector<NumberPair> pairs;
  pairs.reserve(a.size());
  for (const auto& [name, value] : a) pairs.push_back({name, value, b[name]});
  return pairs;
}

std::vector<HistogramPair> pair_histograms(Simulation& a, Simulation& b) {
  std::vector<HistogramPair> pairs;
  for (const AgentValue& which : all_agent_values(a.model())) {
    const std::optional<Values> in_b = values_of(b, which);
    if (!in_b) continue;
    const Values in_a = values_of(a, which).value();
    const std::pair<double, double> range = range_of(in_a, *in_b);
    pairs.push_back({sort_into_bins(which, in_a, range), sort_into_bins(which, *in_b, range)});
  }
  return pairs;
}

}  // namespace

std::vector<AgentValue> all_agent_values(const Model& model) {
  std::vector<AgentValue> all;
  for (const Kind& kind : model.kinds) {
    for (const std::string& name : value_names(kind)) all.push_back({kind.name, name});
  }
  return all;
}

std::optional<Histogram> take_histogram(Simulation& simulation, const AgentValue& which) {
  const std::optional<Values> values = values_of(simulation, which);
  if (!values) return std::nullopt;
  return sort_into_bins(which, *values, range_of(*values, *values));
}

WorldDiff diff_worlds(Simulation& a, Simulation& b) {
  const MetricRow row_a = a.row();
  const MetricRow row_b = b.row();
  WorldDiff all;
  all.same_state = a.hash() == b.hash();
  all.same_scenario = a.scenario().text == b.scenario().text;
  all.revisions = {revisions_behind(a.inputs(), row_a.clock.tick),
                   revisions_behind(b.inputs(), row_b.clock.tick)};
  all.params = pair_up(by_name(a.model().params, a.setup().params),
                       by_name(b.model().params, b.setup().params));
  std::erase_if(all.params, [](const NumberPair& param) { return param.a == param.b; });
  all.counts =
      pair_up(by_name(a.model().kinds, row_a.counts), by_name(b.model().kinds, row_b.counts));
  all.metrics =
      pair_up(by_name(a.model().metrics, row_a.metrics), by_name(b.model().metrics, row_b.metrics));
  all.histograms = pair_histograms(a, b);
  return all;
}

std::string revisions_caveat(const WorldDiff& found) {
  const auto& [a, b] = found.revisions;
  if (a == b) return "";
  return "The first was run under " + revisions_text(a) + " of the rules and the second under " +
         revisions_text(b) + ", which alone can make them differ.";
}

}  // namespace droves
