// `droves stress`.
#include "host/lab/stress.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "host/cli/lab/search_journal.h"
#include "host/cli/lab/study.h"
#include "host/cli/lab/tolerances.h"
#include "host/cli/lab/verdicts.h"
#include "host/format/json.h"
#include "host/format/text.h"

namespace droves::cli {
namespace {

constexpr size_t kMapCells = 7;
constexpr uint64_t kMapSeeds = 10;

std::string stress_text(const Study& study, const lab::Stress& found,
                        std::span<const std::string> notes) {
  std::string text = fmt::format("{}\n\n{}\n", stress_verdict(study, found),
                                 table_text(ranking_table(study, found), kRankingAlignment));
  for (const std::string& note : notes) text += note + "\n";
  if (!found.nearest) return text;
  return fmt::format("{}\n{}, on {}\n\n{}", text, nearest_text(*found.nearest),
                     seeds_text(found.nearest->seeds),
                     scores_text(study, found.nearest->setting, found.nearest->tally));
}

Chart probes_chart(const Study& study, const lab::Stress& found, const lab::Tolerance& each) {
  const std::string& name = each.axis.name();
  std::map<double, const lab::Tally*> tried;
  for (const lab::Edge* edge : {&each.below, &each.above}) {
    for (const lab::Probe& probe : edge->probes) tried[probe.setting.at(name)] = &probe.tally;
  }
  Chart chart = {name, name, "runs that held", true};
  chart.is_log_x = tried.begin()->first > 0 && tried.rbegin()->first > 20 * tried.begin()->first;
  const std::vector<Expectation>& list = study.expectations().list;
  for (size_t i = 0; i < list.size(); ++i) {
    if (list[i].share == 0) continue;
    Series& series = chart.series.emplace_back(Series{list[i].name, "marks"});
    for (const auto& [value, tally] : tried)
      add_share(series, value, tally->scores[i].held, tally->runs);
  }
  chart.guides = needed_shares(study.expectations());
  chart.guides.push_back({"now", each.axis.value(), true});
  if (found.has_safe_ranges())
    chart.zone = {each.value_at(each.below.safe), each.value_at(each.above.safe)};
  return chart;
}

/// From a little beyond one edge to a little beyond the other.
std::vector<double> map_values(const lab::Tolerance& each) {
  const auto reach = [](const lab::Edge& edge) {
    return edge.end == lab::Edge::End::Breaks ? 1.4 * edge.distance()
                                              : std::min(edge.safe.distance, 0.7);
  };
  const double low = std::max(-reach(each.below), each.axis.place_of(each.axis.low()));
  const double high = std::min(reach(each.above), each.axis.place_of(each.axis.high()));
  const double step = (high - low) / (kMapCells - 1);
  std::vector<double> values;
  for (size_t i = 0; i < kMapCells; ++i)
    values.push_back(each.axis.value_at(low + step * static_cast<double>(i), step / 8));
  return values;
}

/// This takes runs of its own.
void add_map(Page& page, Study& study, const lab::Tolerance& across, const lab::Tolerance& up) {
  HeatMap blank = {"", {across.axis.name(), {}}, {up.axis.name(), {}}};
  const std::vector<double> columns = map_values(across);
  for (const double x : columns) blank.across.labels.push_back(exact_text(x));
  std::vector<Overrides> settings;
  std::vector<size_t> cells;
  size_t cell = 0;
  for (const double y : map_values(up)) {
    blank.up.labels.push_back(exact_text(y));
    for (const double x : columns) {
      const Overrides setting = {{across.axis.name(), x}, {up.axis.name(), y}};
      ++cell;
      if (!lab::is_allowed(study.base(), setting)) continue;
      settings.push_back(setting);
      cells.push_back(cell - 1);
    }
  }
  const lab::Seeds seeds = {study.seeds().first, std::min(study.seeds().count, kMapSeeds)};
  const std::vector<lab::Tally> tallies = lab::assess(study.lab(), settings, seeds, study.terms());
  page.section(
      "The two that matter most",
      fmt::format("{} Each cell is on {}. The scenario has {}.", kMapsNote, seeds_text(seeds),
                  setting_text({{across.axis.name(), across.axis.value()},
                                {up.axis.name(), up.axis.value()}})));
  add_verdict_maps(page, study.expectations(), blank, tallies, cells);
}

Page stress_page(Study& study, const lab::Stress& found, std::span<const std::string> notes) {
  const Tone tone = found.has_safe_ranges() ? Tone::Good : Tone::Plain;
  const bool together = found.nearest && found.nearest->setting.size() > 1;
  Page page = study.page("stress", tone, stress_verdict(study, found),
                         together ? nearest_text(*found.nearest) + "." : "");
  page.section(
      "Safe ranges",
      "Each param is moved alone, and the one that breaks soonest is first. A bar is the safe "
      "range, in ratios of the present value.");
  Trimmings trimmings = {.scale = {"\u00f710", "now", "\u00d710"}};
  for (const lab::Tolerance& each : found.ranking) {
    const double whole = 2 * std::log(10.0);
    trimmings.gauges.push_back({0.5 - each.below.safe.distance / whole,
                                0.5 + each.above.safe.distance / whole, std::nullopt, 0.5});
    trimmings.tones.push_back(tone);
  }
  page.table(ranking_table(study, found), kRankingAlignment, trimmings);
  for (const std::string& note : notes) page.paragraph(note);
  if (found.nearest) {
    page.section("At the nearest break: " + setting_text(found.nearest->setting), kScoresNote);
    add_scores_and_lapses(page, study, found.nearest->setting, found.nearest->tally);
  }
  if (found.ranking.size() > 1) add_map(page, study, found.ranking[0], found.ranking[1]);
  page.section(
      "One param at a time",
      "Each mark is a setting that was tried, in its 95% interval. The safe range is shaded.");
  for (const lab::Tolerance& each : found.ranking) page.chart(probes_chart(study, found, each));
  return page;
}

std::string heading_of(const Study& study, lab::Seeds seeds) {
  return fmt::format("{}: {}\n", study.base().model().name, study.extent_text(seeds));
}

/// `all_runs` is the tally of the search.
void conclude_stress(Study& study, const std::string& text, const lab::Tally& own,
                     const lab::Stress& found, const lab::Tally& all_runs) {
  Json members = {{"passed", !found.ranking.empty()},
                  {"expectations", scores_json(study, {}, own)}};
  members.update(stress_json(study, found));
  members.update(incidents_json(all_runs));
  study.conclude(text, members);
}

Exit refuse_unbalanced(Study& study, const lab::Probe& own) {
  const lab::Tally all_runs = study.all_runs();
  const std::string verdict =
      fmt::format("{} already.", unmet_text(study.expectations(), own.tally));
  const std::string advice = "There is no safe range to measure: droves tune looks for one.";
  if (study.wants_report()) {
    Trace trace = study.trace("as it is");
    study.assess({}, own.seeds, trace);
    Page page = study.page("stress", Tone::Bad, verdict, advice);
    page.section("Expectations, on " + seeds_text(own.seeds), kScoresNote);
    add_scores_and_lapses(page, study, {}, own.tally);
    add_histories(page, study.scenario(), {&trace, 1}, study.params());
    study.write_report(std::move(page));
  }
  conclude_stress(study,
                  fmt::format("{}{} {}\n\n{}", heading_of(study, own.seeds), verdict, advice,
                              scores_text(study, {}, own.tally)),
                  own.tally, {own}, all_runs);
  return Exit::DidNotHold;
}

void write_stress_report(Study& study, const lab::Stress& found,
                         std::span<const std::string> notes) {
  Page page = stress_page(study, found, notes);
  std::vector<Trace> traces = {study.trace("as it is")};
  study.assess({}, study.seeds(), traces.front());
  if (found.nearest) {
    study.assess(found.nearest->setting, study.seeds(),
                 traces.emplace_back(study.trace("at the nearest break")));
  }
  add_histories(page, study.scenario(), traces, {});
  study.write_report(std::move(page));
}

Exit search_for_breaks(Study& study, std::span<const lab::Axis> axes) {
  const lab::Seeds seeds = study.seeds();
  const lab::Tally own = lab::assess(study.lab(), Overrides{}, seeds, study.terms());
  if (!own.unmet(study.expectations()).empty())
    return refuse_unbalanced(study, {{}, 0, lab::Finding::Failed, seeds, own});

  study.limit_agents(own);
  const lab::Oracle oracle = {
      [&](std::span<const Overrides> settings, lab::Seeds on) {
        return lab::assess(study.lab(), settings, on, study.terms());
      },
      [&](const Overrides& setting) { return lab::is_allowed(study.base(), setting); }};
  const lab::Stress found = lab::stress(study.expectations(), oracle, axes, seeds, own);
  if (found.baseline.finding == lab::Finding::Broken)
    return refuse_unbalanced(study, found.baseline);

  const lab::Tally all_runs = study.all_runs();
  std::vector<std::string> notes = evidence_notes(study, found);
  std::ranges::move(incident_notes(all_runs), std::back_inserter(notes));
  if (study.wants_report()) write_stress_report(study, found, notes);
  conclude_stress(study, heading_of(study, seeds) + stress_text(study, found, notes), own, found,
                  all_runs);
  return Exit::Done;
}

Exit stress(Study& study) {
  study.require_expectations();
  const std::vector<lab::Axis> axes = lab::search_axes(study.base(), study.options().variations);
  lab::require_inside(axes);
  return with_journal(study, "stress", axes, [&] { return search_for_breaks(study, axes); });
}

}  // namespace

Exit stress_command(const StressOptions& options) { return conduct(options.study, stress); }

}  // namespace droves::cli
