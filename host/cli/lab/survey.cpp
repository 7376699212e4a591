#include "host/cli/lab/survey.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "host/cli/lab/verdicts.h"
#include "host/sim/text.h"
#include "model/draws.h"

namespace droves::cli {
namespace {

constexpr size_t kMostTraces = 5;
constexpr size_t kMostListed = 30;  ///< Settings, in the summary's table.
constexpr size_t kMostHeatCells = 12;
constexpr size_t kMostMappedFactors = 3;
constexpr size_t kMostPoints = 24;
/// Each sample has a value of its own, so they are pooled until a bin's share means something.
constexpr size_t kSampleBins = 6;

size_t bins_for(const lab::Design::Factor& factor, size_t most) {
  return factor.is_sampled ? std::min(most, kSampleBins) : most;
}

}  // namespace

bool is_charted(const lab::Design& design, uint64_t run) {
  if (design.settings() <= lab::kChartedRuns) return run < lab::kChartedRuns;
  return run < design.settings() && draws::mix(run) % design.settings() < lab::kChartedRuns;
}

Bins::Bins(const lab::Design::Factor& of, size_t most) : factor(&of), by_level(of.values.size()) {
  std::vector<size_t> order(of.values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t level) { return of.values[level]; });
  const size_t bins = std::min(most, order.size());
  for (size_t bin = 0; bin < bins; ++bin) {
    const size_t begin = bin * order.size() / bins;
    const size_t end = (bin + 1) * order.size() / bins;
    for (size_t i = begin; i < end; ++i) by_level[order[i]] = bin;
    const double low = of.values[order[begin]];
    const double high = of.values[order[end - 1]];
    const auto brief = [](double value) {
      return std::abs(value) < 1000 ? fmt::format("{:.3g}", value) : fmt::format("{:.0f}", value);
    };
    labels.push_back(low == high ? number_text(of.values[order[begin]])
                                 : brief(low) + " to " + brief(high));
    middles.push_back((low + high) / 2);
  }
}

Survey::Survey(const Study& study, const lab::Design& design) : study_(study), design_(design) {
  const Model& model = study.specimen().model();
  for (const Expectation& each : study.expectations().list) names_.push_back(each.name);
  for (const Kind& kind : model.kinds) names_.push_back(kind.name);
  for (const Metric& metric : model.metrics) names_.push_back(metric.name);
  if (design.factors().empty()) {
    traces_.push_back(study.trace(""));
    return;
  }
  const lab::Design::Factor& first = design.factors().front();
  for (const std::string& label : trace_bins_.emplace(first, kMostTraces).labels)
    traces_.push_back(study.trace(traces_.empty() ? first.name + " " + label : label));
}

void Survey::add(const lab::Outcome& outcome) {
  const uint64_t setting = design_.setting_of(outcome.run);
  if (setting == tallies_.size()) {
    tallies_.emplace_back();
    means_.resize(means_.size() + measures());
  }
  tallies_[setting].add(outcome);
  ++runs_;
  exploded_ += outcome.exploded ? 1 : 0;

  std::vector<double> values;
  for (const lab::Verdict& verdict : outcome.verdicts)
    values.push_back(verdict.result == lab::Verdict::Result::Held ? 1 : 0);
  if (outcome.last && !outcome.exploded) {
    for (const double cell : lab::cells_of(*outcome.last)) values.push_back(cell);
  }
  for (size_t i = 0; i < values.size(); ++i) {
    if (std::isnan(values[i])) continue;
    means_[setting * measures() + i].sum += values[i];
    ++means_[setting * measures() + i].count;
  }
  if (study_.wants_report() && is_charted(design_, outcome.run))
    traces_[trace_bins_ ? trace_bins_->of_setting(setting) : 0].history.add(outcome);
}

template <class Place>
std::vector<Survey::Mean> Survey::pooled(size_t measure, size_t places, Place place_of) const {
  std::vector<Mean> pools(places);
  for (uint64_t setting = 0; setting < tallies_.size(); ++setting) {
    const Mean& part = means_[setting * measures() + measure];
    pools[place_of(setting)].sum += part.sum;
    pools[place_of(setting)].count += part.count;
  }
  return pools;
}

/// Not an expectation that is switched off, nor a kind that is gone from every run.
bool Survey::is_telling(size_t measure) const {
  if (is_share(measure)) return study_.expectations().list[measure].share > 0;
  return pooled(measure, 1, [](uint64_t) { return 0U; }).front().sum != 0;
}

std::string Survey::title(size_t measure) const {
  return names_[measure] + (is_share(measure) ? ": % of runs that held" : ": mean at the end");
}

uint64_t Survey::balanced_settings() const {
  return static_cast<uint64_t>(std::ranges::count_if(tallies_, [&](const lab::Tally& tally) {
    return tally.unmet(study_.expectations()).empty();
  }));
}

std::string Survey::verdict() const {
  if (study_.expectations().list.empty() || runs_ == 0)
    return fmt::format("{} of {}.", counted(runs_, "run"), counted(tallies_.size(), "setting"));
  return fmt::format("Every expectation holds at {} of {}.", balanced_settings(),
                     counted(tallies_.size(), "setting"));
}

std::string Survey::detail() const {
  const std::string exploded =
      fmt::format("{} of {} exploded.", exploded_ == 0 ? "None" : std::to_string(exploded_),
                  counted(runs_, "run"));
  if (runs_ == design_.runs()) return exploded;
  return fmt::format("{} The sweep was stopped, with {} still to do.", exploded,
                     design_.runs() - runs_);
}

Table Survey::table() const {
  const Expectations& all = study_.expectations();
  const size_t shown = all.list.size() + study_.specimen().model().kinds.size();
  Table rows(tallies_.size() + 1);
  for (const lab::Design::Factor& factor : design_.factors()) {
    rows[0].push_back(factor.name);
    for (size_t i = 0; i < tallies_.size(); ++i)
      rows[i + 1].push_back(number_text(factor.values[factor.level(i)]));
  }
  for (size_t measure = 0; measure < shown; ++measure) {
    if (!is_telling(measure)) continue;
    rows[0].push_back(is_share(measure) ? names_[measure] : "mean " + names_[measure]);
    for (size_t i = 0; i < tallies_.size(); ++i) {
      const Mean& mean = means_[i * measures() + measure];
      rows[i + 1].push_back(is_share(measure) ? fmt::format("{} of {}", mean.sum, mean.count)
                            : mean.count == 0 ? "-"
                                              : fmt::format("{:.1f}", mean.value()));
    }
  }
  for (size_t i = 0; i < tallies_.size() && !all.list.empty(); ++i)
    rows[i + 1].emplace_back(tallies_[i].unmet(all).empty() ? "ok" : "FAILED");
  if (!all.list.empty()) rows[0].emplace_back("");
  return rows;
}

std::string Survey::text() const {
  std::string text = fmt::format("{}: {}\n{} {}\n", study_.specimen().model().name,
                                 study_.extent_text(study_.seeds()), verdict(), detail());
  if (tallies_.empty() || tallies_.size() > kMostListed) return text;
  const Table rows = table();
  return text + "\n" + table_text(rows, std::string(rows[0].size(), '>'));
}

Json::Members Survey::json() const {
  std::vector<Json> settings;
  for (size_t i = 0; i < tallies_.size(); ++i) {
    const Overrides setting = design_.setting(i);
    settings.push_back(
        Json::object({{"params", setting_json(setting)},
                      {"passed", Json::boolean(tallies_[i].unmet(study_.expectations()).empty())},
                      {"exploded", Json::number(tallies_[i].exploded)},
                      {"expectations", scores_json(study_, setting, tallies_[i])}}));
  }
  return {{"runs", Json::number(runs_)},
          {"exploded", Json::number(exploded_)},
          {"settings", Json::array(settings)}};
}

void Survey::add_heat_maps(Page& page, size_t across, size_t up) const {
  const lab::Design::Factor& first = design_.factors()[across];
  const lab::Design::Factor& second = design_.factors()[up];
  const Bins columns(first, bins_for(first, kMostHeatCells));
  const Bins rows(second, bins_for(second, kMostHeatCells));
  const size_t width = columns.labels.size();
  const size_t shown = study_.expectations().list.size() + study_.specimen().model().kinds.size();
  for (size_t measure = 0; measure < (up == 1 ? measures() : shown); ++measure) {
    if (!is_telling(measure)) continue;
    HeatMap map = {title(measure),
                   {first.name, columns.labels},
                   {second.name, rows.labels},
                   is_share(measure)};
    for (const Mean& mean : pooled(measure, width * rows.labels.size(), [&](uint64_t setting) {
           return rows.of_setting(setting) * width + columns.of_setting(setting);
         })) {
      map.cells.push_back(mean.value());
    }
    page.heat_map(map);
  }
}

void Survey::add_effects(Page& page, const lab::Design::Factor& factor) const {
  const Bins bins(factor, factor.is_sampled ? 2 * kSampleBins : kMostPoints);
  const auto place_of = [&](uint64_t setting) { return bins.of_setting(setting); };
  Chart shares = {"Expectations by " + factor.name, factor.name, "runs that held", true};
  std::vector<Chart> columns;
  for (size_t measure = 0; measure < measures(); ++measure) {
    if (!is_telling(measure)) continue;
    Series series = {names_[measure], "marks"};
    const std::vector<Mean> means = pooled(measure, bins.labels.size(), place_of);
    for (size_t bin = 0; bin < means.size(); ++bin) {
      if (means[bin].count == 0) continue;
      if (is_share(measure)) {
        add_share(series, bins.middles[bin], static_cast<uint64_t>(means[bin].sum),
                  means[bin].count);
      } else {
        series.x.push_back(bins.middles[bin]);
        series.y.push_back(means[bin].value());
      }
    }
    if (!is_share(measure)) columns.push_back({title(measure), factor.name});
    (is_share(measure) ? shares : columns.back()).series.push_back(series);
  }
  if (!shares.series.empty()) page.chart(shares);
  // With several factors, the heat maps have shown the columns already.
  if (design_.factors().size() > 1 && !shares.series.empty()) return;
  for (const Chart& chart : columns) page.chart(chart);
}

Page Survey::page() const {
  const bool is_judged = !study_.expectations().list.empty();
  const uint64_t balanced = balanced_settings();
  const Tone tone = balanced == 0                 ? Tone::Bad
                    : balanced == tallies_.size() ? Tone::Good
                                                  : Tone::Plain;
  Page page = study_.page("sweep", is_judged ? tone : Tone::Plain, verdict(), detail());
  const size_t factors = design_.factors().size();
  page.section("Two params at a time",
               factors > 2 ? "Each cell pools the other params' values." : "");
  for (size_t up = 1; up < std::min(factors, kMostMappedFactors); ++up) {
    for (size_t across = 0; across < up; ++across) add_heat_maps(page, across, up);
  }
  page.section("One param at a time",
               factors > 1
                   ? "Each point pools the other params' values, which share their seeds, so "
                     "its band is only a guide."
                   : "A band is the 95% interval of the share.");
  for (const lab::Design::Factor& factor : design_.factors()) add_effects(page, factor);
  add_histories(page, study_.scenario(), traces_);
  page.section("Every setting");
  if (tallies_.size() <= kMostListed) {
    const Table rows = table();
    page.table(rows, std::string(rows[0].size(), '>'));
  }
  return page;
}

}  // namespace droves::cli
