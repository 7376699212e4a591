// Reports the result of a sweep.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "host/format/json.h"
#include "host/format/text.h"
#include "host/report/figures.h"
#include "host/report/studies.h"
#include "host/report/verdicts.h"
#include "host/save/revisions.h"

namespace droves::report {
namespace {

constexpr size_t kMostListedSettings = 30;  ///< Settings, in the summary's table.
constexpr size_t kMostReported = 200;       ///< And in the report's.
constexpr size_t kMostHeatCells = 12;
constexpr size_t kMostMappedFactors = 3;
constexpr size_t kMostPoints = 24;
/// Each sample has a value of its own, so they are pooled until a bin's share means something.
constexpr size_t kSampleBins = 6;

size_t bins_for(const lab::Design::Factor& factor, size_t most) {
  return factor.is_sampled ? std::min(most, kSampleBins) : most;
}

std::string mean_title(const lab::SweepSummary& summary, size_t measure) {
  return summary.names()[measure] + ": mean at the end";
}

std::string sweep_verdict(const lab::Study& study, const lab::SweepSummary& summary) {
  const std::string settings = counted(summary.tallies().size(), "setting");
  if (!summary.is_judged())
    return fmt::format("{} of {}.", counted(summary.total().runs, "run"), settings);
  const uint64_t passing = summary.passing_settings();
  if (summary.tallies().size() == 1 && passing == 0)
    return unmet_text(study.expectations(), summary.tallies().front()) + ".";
  if (summary.tallies().size() == 1) return "Every expectation holds.";
  if (passing == 0) return fmt::format("None of the {} meets every expectation.", settings);
  return fmt::format("{} of {} {} every expectation.", passing, settings,
                     passing == 1 ? "meets" : "meet");
}

/// Where the settings that meet every expectation lie.
std::string passing_ranges_text(const lab::SweepSummary& summary) {
  std::vector<std::string> spans;
  for (const lab::Design::Factor& factor : summary.design().factors()) {
    double low = maths::infinity();
    double high = -low;
    for (size_t i = 0; i < summary.tallies().size(); ++i) {
      if (!summary.passes(i)) continue;
      low = std::min(low, factor.values[factor.level(i)]);
      high = std::max(high, factor.values[factor.level(i)]);
    }
    const auto text = [&](double value) {
      return factor.is_sampled ? lab::brief_text(value) : exact_text(value);
    };
    spans.push_back(low == high
                        ? fmt::format("{} = {}", factor.name, exact_text(low))
                        : fmt::format("{} from {} to {}", factor.name, text(low), text(high)));
  }
  return fmt::format("{} {}.",
                     summary.passing_settings() == 1 ? "It has" : "They are among those with",
                     listed(spans));
}

std::string nearest_miss_text(const lab::Study& study, const lab::SweepSummary& summary) {
  const uint64_t nearest = summary.nearest_to_passing();
  return fmt::format("The nearest has {}, where {}.",
                     setting_text(summary.design().setting(nearest)),
                     unmet_text(study.expectations(), summary.tallies()[nearest]));
}

std::string sweep_detail(const lab::Study& study, const lab::SweepSummary& summary) {
  std::string text;
  const auto say = [&](const std::string& sentence) {
    text += (text.empty() ? "" : "\n") + sentence;
  };
  if (summary.is_judged() && summary.tallies().size() > 1 &&
      summary.passing_settings() < summary.tallies().size())
    say(summary.passing_settings() == 0 ? nearest_miss_text(study, summary)
                                        : passing_ranges_text(summary));
  if (summary.is_judged()) say(looks_note(study));
  if (summary.total().exploded != 0)
    say(fmt::format("{} of {} exploded.", summary.total().exploded,
                    counted(summary.total().runs, "run")));
  for (const std::string& note : incident_notes(summary.total())) say(note);
  for (const auto& [revision, runs] : summary.runs_by_revision()) {
    if (revision == kRulesRevision) continue;
    say(fmt::format("{} of {} followed {}.", runs, counted(summary.total().runs, "run"),
                    against_current({revision})));
  }
  if (summary.total().runs != summary.design().runs())
    say(fmt::format("The sweep was stopped, with {} still to do.",
                    counted(summary.design().runs() - summary.total().runs, "run")));
  return text;
}

TextTable settings_table(const lab::SweepSummary& summary) {
  TextTable rows(summary.tallies().size() + 1);
  if (summary.is_judged()) {
    rows[0].emplace_back("");
    for (size_t i = 0; i < summary.tallies().size(); ++i)
      rows[i + 1].emplace_back(summary.passes(i) ? "ok" : "FAILED");
  }
  for (const lab::Design::Factor& factor : summary.design().factors()) {
    rows[0].push_back(factor.name);
    for (size_t i = 0; i < summary.tallies().size(); ++i)
      rows[i + 1].push_back(exact_text(factor.values[factor.level(i)]));
  }
  for (size_t measure = 0; measure < summary.first_metric(); ++measure) {
    if (!summary.is_informative(measure)) continue;
    rows[0].push_back(summary.is_share(measure) ? summary.names()[measure]
                                                : "mean " + summary.names()[measure]);
    for (size_t i = 0; i < summary.tallies().size(); ++i) {
      const lab::SweepSummary::Mean& mean = summary.mean(i, measure);
      rows[i + 1].push_back(summary.is_share(measure)
                                ? fmt::format("{} of {}", mean.sum, mean.count)
                            : mean.count == 0 ? "-"
                                              : fmt::format("{:.1f}", mean.value()));
    }
  }
  return rows;
}

std::string sweep_alignment(const lab::SweepSummary& summary, const TextTable& rows) {
  std::string letters(rows[0].size(), '>');
  if (summary.is_judged()) letters[0] = '<';
  return letters;
}

void add_heat_maps(const lab::Study& study, const lab::SweepSummary& summary, Page& page,
                   size_t across, size_t up) {
  const lab::Design::Factor& first = summary.design().factors()[across];
  const lab::Design::Factor& second = summary.design().factors()[up];
  const lab::Bins columns(first, bins_for(first, kMostHeatCells));
  const lab::Bins rows(second, bins_for(second, kMostHeatCells));
  const size_t width = columns.labels.size();
  std::vector<size_t> cells;
  for (uint64_t setting = 0; setting < summary.tallies().size(); ++setting)
    cells.push_back(rows.of_setting(setting) * width + columns.of_setting(setting));
  const std::string note = fmt::format(
      "{} Blue is darker for more.{}", summary.is_judged() ? kMapsNote : "",
      summary.design().factors().size() > 2 ? " Each cell pools the other params' values." : "");
  page.section(fmt::format("By {} and {}", first.name, second.name), up == 1 ? note : "");
  HeatMap map = {"", {first.name, columns.labels}, {second.name, rows.labels}};
  add_verdict_maps(page, study.expectations(), map, summary.tallies(), cells);

  // Metrics are many, so only the first pair of params gets their maps.
  const size_t end = up == 1 ? summary.measures() : summary.first_metric();
  for (size_t measure = study.expectations().list.size(); measure < end; ++measure) {
    if (!summary.is_informative(measure)) continue;
    std::vector<double> amounts;
    for (const lab::SweepSummary::Mean& mean :
         summary.pooled(measure, width * rows.labels.size(),
                        [&](uint64_t setting) { return cells[setting]; })) {
      amounts.push_back(mean.value());
    }
    map.title = mean_title(summary, measure);
    add_amount_map(page, map, amounts);
  }
}

void add_effects(const lab::Study& study, const lab::SweepSummary& summary, Page& page,
                 const lab::Design::Factor& factor) {
  const lab::Bins bins(factor, factor.is_sampled ? 2 * kSampleBins : kMostPoints);
  const auto bin_of = [&](uint64_t setting) { return bins.of_setting(setting); };
  Chart shares = {"Expectations by " + factor.name, factor.name, "runs that held", true};
  if (summary.design().factors().size() == 1)
    shares.reference_lines = needed_shares(study.expectations());
  std::vector<Chart> columns;
  for (size_t measure = 0; measure < summary.measures(); ++measure) {
    if (!summary.is_informative(measure)) continue;
    Series series = {summary.names()[measure], "marks"};
    const std::vector<lab::SweepSummary::Mean> means =
        summary.pooled(measure, bins.labels.size(), bin_of);
    for (size_t bin = 0; bin < means.size(); ++bin) {
      if (means[bin].count == 0) continue;
      if (summary.is_share(measure)) {
        add_share(series, bins.middles[bin], static_cast<uint64_t>(means[bin].sum),
                  means[bin].count);
      } else {
        series.x.push_back(bins.middles[bin]);
        series.y.push_back(means[bin].value());
      }
    }
    if (!summary.is_share(measure))
      columns.push_back({.title = mean_title(summary, measure),
                         .x_label = factor.name,
                         .is_count = measure < summary.first_metric()});
    (summary.is_share(measure) ? shares : columns.back()).series.push_back(series);
  }
  if (!shares.series.empty()) page.chart(shares);
  // With several factors, the heat maps have shown the columns already.
  if (summary.design().factors().size() > 1 && !shares.series.empty()) return;
  for (const Chart& chart : columns) page.chart(chart);
}

void add_settings(const lab::SweepSummary& summary, Page& page) {
  if (summary.tallies().size() > kMostReported) return;
  std::vector<Tone> tones;
  for (size_t i = 0; i < summary.tallies().size() && summary.is_judged(); ++i)
    tones.push_back(summary.passes(i) ? Tone::Good : Tone::Bad);
  const TextTable rows = settings_table(summary);
  page.section("Every setting");
  page.table(rows, sweep_alignment(summary, rows), {tones});
}

}  // namespace

std::string text_of(const lab::Study& study, const lab::SweepSummary& summary) {
  const std::string more = sweep_detail(study, summary);
  std::string text = fmt::format("{}{}\n{}", heading_text(study, study.seeds()),
                                 sweep_verdict(study, summary), more.empty() ? "" : more + "\n");
  if (summary.tallies().empty() || summary.tallies().size() > kMostListedSettings) return text;
  const TextTable rows = settings_table(summary);
  return text + "\n" + table_text(rows, sweep_alignment(summary, rows));
}

std::string json_of(const lab::Study& study, const lab::SweepSummary& summary) {
  std::vector<Json> settings;
  for (size_t i = 0; i < summary.tallies().size(); ++i) {
    const Overrides setting = summary.design().setting(i);
    Json members = {{"params", setting_json(setting)}, {"passed", summary.passes(i)}};
    members.update(incidents_json(summary.tallies()[i]));
    members["expectations"] = scores_json(study, setting, summary.tallies()[i]);
    settings.push_back(members);
  }
  Json revisions = Json::object();
  for (const auto& [revision, runs] : summary.runs_by_revision())
    revisions[std::to_string(revision)] = runs;
  Json members = {{"runs", summary.total().runs}, {"revisions", revisions}};
  members.update(incidents_json(summary.total()));
  members["settings"] = settings;
  return study_json(study, members);
}

std::string html_of(const lab::Study& study, const lab::SweepSummary& summary) {
  const uint64_t passing = summary.passing_settings();
  const Tone tone = passing == 0                          ? Tone::Bad
                    : passing == summary.tallies().size() ? Tone::Good
                                                          : Tone::Plain;
  Page page = study_page(study, "sweep", summary.is_judged() ? tone : Tone::Plain,
                         sweep_verdict(study, summary), sweep_detail(study, summary));
  const size_t factors = summary.design().factors().size();
  for (size_t up = 1; up < std::min(factors, kMostMappedFactors); ++up) {
    for (size_t across = 0; across < up; ++across) add_heat_maps(study, summary, page, across, up);
  }
  page.section("One param at a time",
               factors > 1
                   ? "Each point pools the other params' values, which share their seeds, so "
                     "its interval is only a guide."
               : summary.is_judged() ? "An upright bar is the 95% interval of the share."
                                     : "");
  for (const lab::Design::Factor& factor : summary.design().factors())
    add_effects(study, summary, page, factor);
  std::vector<std::string> varied;
  for (const lab::Design::Factor& factor : summary.design().factors())
    varied.push_back(factor.name);
  add_histories(page, study.scenario(), summary.histories(),
                factors == 0 ? study.params() : std::vector<double>{},
                summary.histories().size() > 1 ? Legend{varied.front(), "ordered"} : Legend{});
  add_settings(summary, page);
  return finish_page(study, page, varied);
}

}  // namespace droves::report
