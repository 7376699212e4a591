#include "host/cli/report/figures.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "host/cli/lab/verdicts.h"
#include "host/scenario/order.h"

namespace droves::cli {
namespace {

std::string time_label(std::span<const Trace> traces) {
  return traces.front().history.in_ticks() ? "tick" : "day";
}

bool is_one_run(std::span<const Trace> traces) {
  return std::ranges::all_of(traces, [](const Trace& trace) { return trace.history.runs() <= 1; });
}

/// Whether the metric sums up something that children inherit.
bool is_trait(const Model& model, const Metric& metric) {
  const Expr& expr = model.exprs[metric.value.expr];
  if (expr.form != Form::Aggregate) return false;
  const Aggregate& aggregate = model.aggregates[expr.index];
  const auto read = [&](Form form) {
    return loader::indices_read(model.exprs, {aggregate.value.expr}, form);
  };
  return !read(Form::Dna).empty() || std::ranges::any_of(read(Form::Slot), [&](uint32_t slot) {
    return model.kinds[aggregate.kind].slots[slot].role == Slot::Role::Gene;
  });
}

bool has_any(const std::vector<double>& values) {
  return std::ranges::any_of(values, [](double value) { return value > 0 || value < 0; });
}

/// Leaves out a column that is zero or empty throughout.
void add_column(Page& page, const std::string& name, size_t column, std::span<const Trace> traces) {
  Chart chart = {name, time_label(traces)};
  bool is_blank = true;
  for (const auto& [label, history] : traces) {
    const auto curves = history.bands(column);
    is_blank = is_blank && !has_any(curves[0].values) && !has_any(curves[4].values);
    Series series = {label.empty() ? name : label, "line", curves[2].times, curves[2].values};
    if (history.runs() > 1) series.bands.push_back({curves[1].values, curves[3].values});
    if (history.runs() > 1 && traces.size() <= 2)
      series.bands.push_back({curves[0].values, curves[4].values});
    chart.series.push_back(std::move(series));
  }
  if (!is_blank) page.chart(chart);
}

template <class CurveOf>
Chart survival_chart(const std::string& title, std::span<const Trace> traces, CurveOf curve_of) {
  Chart chart = {title, time_label(traces), "share of runs", true};
  for (const auto& [label, history] : traces) {
    if (history.runs() == 0) continue;
    const lab::Curve curve = curve_of(history);
    chart.series.push_back({label.empty() ? "runs" : label, "steps", curve.times, curve.values});
  }
  return chart;
}

void add_survival(Page& page, const Scenario& scenario, std::span<const Trace> traces) {
  page.section("Survival");
  const std::vector<Expectation>& list = scenario.expectations.list;
  bool has_curve = false;
  for (size_t i = 0; i < list.size(); ++i) {
    if (list[i].test != Expectation::Test::Always || list[i].share == 0) continue;
    page.chart(survival_chart(fmt::format("{}: {} has held so far", list[i].name, list[i].text),
                              traces, [&](const lab::History& runs) { return runs.unbroken(i); }));
    has_curve = true;
  }
  const std::vector<Kind>& kinds = scenario.model->kinds;
  for (KindId kind = 0; kind < kinds.size() && !has_curve; ++kind) {
    const Chart chart = survival_chart(fmt::format("Any {} left", kinds[kind].name), traces,
                                       [&](const lab::History& runs) { return runs.alive(kind); });
    if (std::ranges::any_of(chart.series, has_any, &Series::y)) page.chart(chart);
  }
}

std::string band_note(std::span<const Trace> traces) {
  if (is_one_run(traces)) return "";
  uint64_t runs = 0;
  for (const Trace& trace : traces) runs += trace.history.runs();
  return fmt::format(
      "From {} runs. A line is the median, and {}. A run that exploded counts until "
      "it did.",
      runs,
      traces.size() <= 2 ? "its bands hold the middle 50% and 90% of the runs"
                         : "its band holds the middle half of the runs");
}

}  // namespace

void add_histories(Page& page, const Scenario& scenario, std::span<const Trace> traces) {
  const Model& model = *scenario.model;
  if (!is_one_run(traces)) add_survival(page, scenario, traces);
  page.section("Population", band_note(traces));
  for (size_t kind = 0; kind < model.kinds.size(); ++kind)
    add_column(page, model.kinds[kind].name, kind, traces);
  for (const bool traits : {true, false}) {
    page.section(traits ? "Trait drift" : "Metrics");
    for (size_t i = 0; i < model.metrics.size(); ++i) {
      if (is_trait(model, model.metrics[i]) == traits)
        add_column(page, model.metrics[i].name, model.kinds.size() + i, traces);
    }
  }
}

void add_scores(Page& page, const Expectations& all, const lab::Tally& tally) {
  std::vector<Gauge> gauges;
  for (size_t i = 0; i < all.list.size(); ++i) {
    const lab::Interval interval = tally.interval(i);
    gauges.push_back({interval.low, interval.high, tally.share(i), all.list[i].share,
                      tally.meets(all, i) ? Tone::Good : Tone::Bad});
  }
  page.table(scores_table(all, tally), kScoresAlignment, gauges);
}

void add_share(Series& series, double x, uint64_t held, uint64_t runs) {
  const lab::Interval interval = lab::wilson_interval(held, runs);
  series.x.push_back(x);
  series.y.push_back(static_cast<double>(held) / static_cast<double>(runs));
  series.bands.resize(1);
  series.bands[0].low.push_back(interval.low);
  series.bands[0].high.push_back(interval.high);
}

}  // namespace droves::cli
