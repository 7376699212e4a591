#include "host/report/figures.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "host/format/text.h"
#include "host/lab/expectation_checker.h"
#include "host/report/verdicts.h"
#include "host/scenario/topological_sort.h"

namespace droves::report {
namespace {

std::string time_label(std::span<const lab::NamedHistory> histories) {
  return histories.front().history.in_ticks() ? "tick" : "day";
}

bool is_one_run(std::span<const lab::NamedHistory> histories) {
  return std::ranges::all_of(
      histories, [](const lab::NamedHistory& named) { return named.history.runs() <= 1; });
}

/// Whether the metric sums up something that children inherit.
bool is_inherited(const Model& model, const Metric& metric) {
  const Expr& expr = model.exprs[metric.value.expr];
  if (expr.form != Form::Aggregate) return false;
  const Aggregate::Members& aggregate = model.aggregates[expr.index].members.front();
  if ((model.exprs.uses(aggregate.value.expr) & uses::kLink) != 0) return false;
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

ReferenceLine needed_share(float share) {
  return {fmt::format("needs {:.6g}%", 100.0 * share), share};
}

/// The charts over time of one report.
struct Histories {
  Page& page;
  const Scenario& scenario;
  std::span<const lab::NamedHistory> histories;
  std::vector<lab::Threshold> thresholds;
  const Legend& legend;

  /// Leaves out a column that is zero or empty throughout.
  void add_column(const std::string& name, size_t column) const {
    Chart chart = {.title = name,
                   .x_label = time_label(histories),
                   .is_count = column < scenario.model->kinds.size(),
                   .legend = legend};
    bool is_blank = true;
    for (const auto& [label, history] : histories) {
      const auto curves = history.bands(column);
      is_blank = is_blank && !has_any(curves[0].values) && !has_any(curves[4].values);
      Series series = {label.empty() ? name : label, "line", curves[2].times, curves[2].values};
      // Bands that lie over each other turn to mud, so the more histories, the fewer and narrower.
      if (history.runs() > 1 && histories.size() != 2)
        series.bands.push_back({curves[1].values, curves[3].values});
      if (history.runs() > 1 && histories.size() <= 2)
        series.bands.push_back({curves[0].values, curves[4].values});
      chart.series.push_back(std::move(series));
    }
    for (const lab::Threshold& each : thresholds) {
      if (each.column == column && each.value != 0)
        chart.reference_lines.push_back(
            {scenario.expectations.list[each.expectation].name, each.value});
    }
    if (!is_blank) page.chart(chart);
  }

  template <class CurveOf>
  Chart survival_chart(const std::string& title, CurveOf curve_of) const {
    Chart chart = {title, time_label(histories), "share of runs", true};
    chart.legend = legend;
    for (const auto& [label, history] : histories) {
      const lab::Curve curve = history.runs() == 0 ? lab::Curve{} : curve_of(history);
      chart.series.push_back({label.empty() ? "runs" : label, "steps", curve.times, curve.values});
    }
    return chart;
  }

  /// False if no expectation has to hold always.
  bool add_unbroken() const {
    page.section("Survival", "The share of the runs in which an expectation has not failed yet.");
    const std::vector<Expectation>& list = scenario.expectations.list;
    bool has_curve = false;
    std::vector<std::string> unbroken;
    for (size_t i = 0; i < list.size(); ++i) {
      if (list[i].test != Expectation::Test::Always || list[i].share == 0) continue;
      Chart chart = survival_chart(fmt::format("{}: {}", list[i].name, list[i].text),
                                   [&](const lab::History& runs) { return runs.unbroken(i); });
      if (list[i].share < 1) chart.reference_lines.push_back(needed_share(list[i].share));
      has_curve = true;
      const auto falls = [](const Series& each) { return !each.y.empty() && each.y.back() < 1; };
      if (std::ranges::any_of(chart.series, falls)) {
        page.chart(chart);
      } else {
        unbroken.push_back(quoted_name(scenario.expectations, i));
      }
    }
    if (!unbroken.empty())
      page.paragraph(listed(unbroken) + " held to the end in all of these runs.");
    return has_curve;
  }

  void add_alive() const {
    page.section("Survival", "The share of the runs that have any of a kind.");
    const std::vector<Kind>& kinds = scenario.model->kinds;
    for (KindId kind = 0; kind < kinds.size(); ++kind) {
      const Chart chart =
          survival_chart(fmt::format("Any {} left", kinds[kind].name),
                         [&](const lab::History& runs) { return runs.alive(kind); });
      if (std::ranges::any_of(chart.series, has_any, &Series::y)) page.chart(chart);
    }
  }
};

std::string band_note(std::span<const lab::NamedHistory> histories) {
  if (is_one_run(histories)) return "";
  uint64_t runs = 0;
  for (const lab::NamedHistory& named : histories) runs += named.history.runs();
  return fmt::format("From {} runs. A line is the median, and {} of the runs.", runs,
                     histories.size() == 1   ? "its bands hold the middle 50% and 90%"
                     : histories.size() == 2 ? "its band holds the middle 90%"
                                             : "its band holds the middle half");
}

struct Count {
  uint64_t held = 0;
  uint64_t all = 0;
};

HeatMap::Cell share_cell(Count count, float needed) {
  if (count.all == 0) return {};
  const double share = static_cast<double>(count.held) / static_cast<double>(count.all);
  // 99.6% is not all, nor is 0.4% none.
  const double percent =
      count.held % count.all == 0 ? 100 * share : std::clamp(100 * share, 1., 99.);
  return {fmt::format("{:.0f}", percent),
          lab::reaches(count.held, count.all, needed) ? 1 : std::min(share / needed, 0.999)};
}

void add_balance_map(Page& page, HeatMap map, std::span<const Count> settings) {
  const bool is_pooled = std::ranges::any_of(settings, [](Count each) { return each.all > 1; });
  map.title = is_pooled ? "Every expectation: % of settings that meet them" : "Every expectation";
  for (const Count count : settings) {
    HeatMap::Cell& cell = map.cells.emplace_back(share_cell(count, 1));
    if (!is_pooled && count.all != 0) cell.text = count.held != 0 ? "ok" : "no";
  }
  page.heat_map(map);
}

}  // namespace

void add_histories(Page& page, const Scenario& scenario,
                   std::span<const lab::NamedHistory> histories, std::span<const double> params,
                   const Legend& legend) {
  const Model& model = *scenario.model;
  const Histories charts = {page, scenario, histories,
                            lab::thresholds(scenario.expectations, params), legend};
  if (!is_one_run(histories) && !charts.add_unbroken()) charts.add_alive();
  page.section("Population", band_note(histories));
  for (size_t kind = 0; kind < model.kinds.size(); ++kind)
    charts.add_column(model.kinds[kind].name, kind);
  for (const bool inherited : {true, false}) {
    page.section(
        inherited ? "Trait drift" : "Metrics",
        inherited ? "The metrics of what children inherit, for as long as any are alive." : "");
    for (size_t i = 0; i < model.metrics.size(); ++i) {
      if (is_inherited(model, model.metrics[i]) == inherited)
        charts.add_column(model.metrics[i].name, model.kinds.size() + i);
    }
  }
}

void add_verdict_maps(Page& page, const Expectations& all, const HeatMap& blank,
                      std::span<const lab::Tally> tallies, std::span<const size_t> cells) {
  HeatMap verdicts = blank;
  verdicts.is_verdict = true;
  const auto pooled = [&](auto count_of) {
    std::vector<Count> pools(blank.across.labels.size() * blank.up.labels.size());
    for (size_t i = 0; i < tallies.size(); ++i) {
      const Count part = count_of(tallies[i]);
      pools[cells[i]].held += part.held;
      pools[cells[i]].all += part.all;
    }
    return pools;
  };
  if (std::ranges::count_if(all.list, [](const auto& each) { return each.share > 0; }) > 1) {
    add_balance_map(page, verdicts, pooled([&](const lab::Tally& tally) {
                      return Count{tally.unmet(all).empty() ? 1U : 0U, 1};
                    }));
  }
  for (size_t i = 0; i < all.list.size(); ++i) {
    if (all.list[i].share == 0) continue;
    HeatMap map = verdicts;
    map.title = fmt::format("{}: % of runs that held ({})", all.list[i].name,
                            needed_share(all.list[i].share).label);
    const auto runs = [&](const lab::Tally& each) { return Count{each.scores[i].held, each.runs}; };
    for (const Count count : pooled(runs))
      map.cells.push_back(share_cell(count, all.list[i].share));
    page.heat_map(map);
  }
}

void add_amount_map(Page& page, HeatMap map, std::span<const double> amounts) {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (const double amount : amounts) {
    low = std::fmin(low, amount);
    high = std::fmax(high, amount);
  }
  for (const double amount : amounts) {
    HeatMap::Cell& cell = map.cells.emplace_back();
    if (std::isnan(amount)) continue;
    const bool is_whole = std::abs(amount) >= 100 && std::abs(amount) < 1e6;
    cell = {is_whole ? fmt::format("{:.0f}", amount) : fmt::format("{:.3g}", amount),
            high > low ? (amount - low) / (high - low) : 0.5};
  }
  page.heat_map(map);
}

void add_params(Page& page, const Model& model, std::span<const double> values,
                std::span<const std::string> varied) {
  if (model.params.empty()) return;
  TextTable table = {{"param", "value", ""}};
  for (size_t i = 0; i < model.params.size(); ++i) {
    const Param& param = model.params[i];
    const bool is_varied = std::ranges::find(varied, param.name) != varied.end();
    table.push_back({param.name, is_varied ? "varied" : exact_text(values[i]), param.help});
  }
  page.section("Params");
  page.table(table, "<><");
}

void add_scores(Page& page, const Expectations& all, const lab::Tally& tally,
                std::optional<uint64_t> every) {
  TableStyle style = {.scale = {"0%", "50%", "100%"}};
  for (size_t i = 0; i < all.list.size(); ++i) {
    const lab::Interval interval = tally.interval(i);
    style.bars.push_back({interval.low, interval.high, tally.share(i), all.list[i].share});
    style.tones.push_back(all.list[i].share == 0 ? Tone::Plain
                          : tally.meets(all, i)  ? Tone::Good
                                                 : Tone::Bad);
  }
  page.table(scores_table(all, tally, every), "<<=<>>>", style);
}

std::vector<ReferenceLine> needed_shares(const Expectations& all) {
  std::set<float> shares;
  for (const Expectation& each : all.list) {
    if (each.share > 0 && each.share < 1) shares.insert(each.share);
  }
  std::vector<ReferenceLine> reference_lines(shares.size());
  std::ranges::transform(shares, reference_lines.begin(), needed_share);
  return reference_lines;
}

void add_share(Series& series, double x, uint64_t held, uint64_t runs) {
  const lab::Interval interval = lab::wilson_interval(held, runs);
  series.x.push_back(x);
  series.y.push_back(static_cast<double>(held) / static_cast<double>(runs));
  series.bands.resize(1);
  series.bands[0].low.push_back(interval.low);
  series.bands[0].high.push_back(interval.high);
}

}  // namespace droves::report
