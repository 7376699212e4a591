// Reports the result of a stress test: each param's safe range, and the nearest break.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <map>
#include <utility>

#include "host/format/json.h"
#include "host/format/text.h"
#include "host/report/figures.h"
#include "host/report/studies.h"
#include "host/report/verdicts.h"

namespace droves::report {
namespace {

using End = lab::Edge::End;

constexpr size_t kMapCells = 7;
constexpr uint64_t kMapSeeds = 10;
constexpr std::string_view kRankingAlignment = "<>>><<";
constexpr std::string_view kNoSafeRange =
    "There is no safe range to measure: droves tune looks for one.";

/// "-40%", or the difference if there is no ratio to take.
std::string change_text(double from, double to) {
  if (from == 0) return (to < 0 ? "" : "+") + exact_text(to);
  const double percent = 100 * (to - from) / std::abs(from);
  return std::abs(percent) < 10 ? fmt::format("{:+.2g}%", percent)
                                : fmt::format("{:+.0f}%", percent);
}

std::string edge_text(const lab::Study& study, const lab::Tolerance& each, const lab::Edge& edge) {
  if (each.has_no_effect()) return "no result changed";
  if (!edge.beyond) return edge.has_doubt() ? "no break is confirmed" : "nothing fails";
  const double value = each.value_at(*edge.beyond);
  if (edge.end == End::Outgrew) return fmt::format("runs explode at {}", exact_text(value));
  return fmt::format("{} at {} ({})", unmet_text(study.expectations(), edge.beyond->tally),
                     exact_text(value), change_text(each.axis.value(), value));
}

/// The lower end is first.
std::pair<double, double> span_of(const lab::Tolerance& each, const lab::Probe& a,
                                  const lab::Probe& b) {
  const double first = each.value_at(a);
  const double second = each.value_at(b);
  return {std::min(first, second), std::max(first, second)};
}

std::string span_text(std::pair<double, double> span) {
  return fmt::format("{} to {}", exact_text(span.first), exact_text(span.second));
}

Json span_json(std::pair<double, double> span) {
  return {as_written(span.first), as_written(span.second)};
}

std::vector<std::pair<double, double>> doubtful_spans(const lab::Stress& found,
                                                      const lab::Tolerance& each) {
  if (!found.has_safe_ranges())
    return {span_of(each, each.below.furthest(), each.above.furthest())};
  std::vector<std::pair<double, double>> spans;
  for (const lab::Edge* edge : {&each.below, &each.above}) {
    if (edge->has_doubt()) spans.push_back(span_of(each, edge->safe, edge->furthest()));
  }
  return spans;
}

template <class Test>
bool any_edge(const lab::Stress& found, Test test) {
  return std::ranges::any_of(found.ranking, [&](const lab::Tolerance& each) {
    return test(each.below) || test(each.above);
  });
}

std::vector<std::string> params_without_effect(const lab::Stress& found) {
  std::vector<std::string> names;
  for (const lab::Tolerance& each : found.ranking) {
    if (each.has_no_effect()) names.push_back(each.axis.name());
  }
  return names;
}

std::string confidence_note(const lab::Study& study, const lab::Stress& found) {
  if (!found.has_safe_ranges()) {
    return fmt::format(
        "No range is called safe, because the scenario is too near what it needs for {} to "
        "confirm it at 95% confidence. More --seeds might.",
        seeds_text(found.baseline.seeds));
  }
  std::string text = fmt::format(
      "The ends of each safe range are confirmed at 95% confidence, on {} or more fresh seeds.",
      found.fewest_fresh_seeds);
  const auto& list = study.expectations().list;
  if (std::ranges::find(list, 1.0F, &Expectation::share) == list.end()) return text;
  const double share = std::pow(0.05, 1 / static_cast<double>(found.fewest_fresh_seeds));
  return fmt::format(
      "{} No sample can show that every seed holds: where all are needed, none failed, which shows "
      "that at least {} hold.",
      text, percent_text(std::floor(1000 * share) / 1000));
}

std::string fineness_note(const lab::Study& study, const lab::Stress& found) {
  double widest = 0;
  uint64_t values = 0;
  for (const lab::Tolerance& each : found.ranking) {
    widest = std::max(widest, each.widest_gap() / (each.axis.high() - each.axis.low()));
    values += each.safe_values().size();
  }
  if (widest == 0) return "";
  return fmt::format(
      "Inside, {} were probed on {}, at most {} of a param's range apart. A narrower band could be "
      "missed.",
      counted(values, "value"), seeds_text(study.seeds()),
      percent_text(std::ceil(1000 * widest) / 1000));
}

std::string combinations_note(const lab::Study& study, const lab::Combinations& found) {
  if (found.tried == 0) return "";
  if (found.broken) {
    return fmt::format("A range is safe only while the other params stay as they are: {} with {}.",
                       unmet_text(study.expectations(), found.broken->tally),
                       setting_text(found.broken->setting));
  }
  return fmt::format(
      "No break was found in {} of values from the safe ranges, with {} among them.{}",
      counted(found.tried, "combination"), counted(found.corners, "corner"),
      found.undecided == 0
          ? ""
          : fmt::format(" But {} of them exploded or stayed doubtful.", found.undecided));
}

std::string explosion_note(const lab::Study& study, const lab::Stress& found) {
  if (!any_edge(found, [](const lab::Edge& edge) { return edge.end == End::Outgrew; })) return "";
  return fmt::format(
      "Where runs explode they passed {} agents or the memory budget, and the search went no "
      "further. --max-agents and --memory allow more.",
      study.job_options().most_agents.value_or(lab::kUsualMostAgents));
}

Json probe_json(const lab::Study& study, const std::optional<lab::Probe>& probe) {
  if (!probe) return {};
  return {{"params", setting_json(probe->setting)},
          {"distance", probe->distance},
          {"judged_on", seeds_json(probe->seeds)},
          {"expectations", scores_json(study, probe->setting, probe->tally)}};
}

Json edge_json(const lab::Study& study, const lab::Edge& edge) {
  const std::string_view end = edge.end == End::Bound    ? "bound"
                               : edge.end == End::Breaks ? "breaks"
                                                         : "explodes";
  return {{"end", end}, {"at", probe_json(study, edge.beyond)}};
}

Json tolerance_json(const lab::Study& study, const lab::Stress& found, const lab::Tolerance& each) {
  return {
      {"param", each.axis.name()},
      {"value", as_written(each.axis.value())},
      {"safe", found.has_safe_ranges() ? span_json(span_of(each, each.below.safe, each.above.safe))
                                       : Json()},
      {"doubtful", json_array(doubtful_spans(found, each), span_json)},
      {"probes", each.safe_values().size()},
      {"widest_gap", each.widest_gap()},
      {"changed_results", !each.has_no_effect()},
      {"below", edge_json(study, each.below)},
      {"above", edge_json(study, each.above)}};
}

std::string stress_verdict(const lab::Study& study, const lab::Stress& found) {
  const std::string holds = found.has_safe_ranges() ? "It holds" : "It only just holds";
  const lab::Tolerance& first = found.ranking.front();
  const lab::Edge& edge = first.nearer();
  if (edge.end == End::Breaks) {
    return fmt::format("{}, but {} when {} {} from {} to {}.", holds,
                       unmet_text(study.expectations(), edge.furthest().tally), first.axis.name(),
                       &edge == &first.below ? "falls" : "rises", exact_text(first.axis.value()),
                       exact_text(first.value_at(edge.furthest())));
  }
  if (found.nearest) {
    return fmt::format("{}, but {} with {} together.", holds,
                       unmet_text(study.expectations(), found.nearest->tally),
                       setting_text(found.nearest->setting));
  }
  if (const auto idle = params_without_effect(found); idle.size() == found.ranking.size())
    return fmt::format("{}, and no result changed with {}.", holds, listed(idle));
  if (found.combinations.undecided != 0 || any_edge(found, std::mem_fn(&lab::Edge::has_doubt)))
    return holds + ", and no break was confirmed, but some values are doubtful.";
  return holds + ", and nothing that was tried breaks it.";
}

TextTable ranking_table(const lab::Study& study, const lab::Stress& found) {
  TextTable table = {{"param", "now", "safe range", "doubtful", "below that", "above that"}};
  for (const lab::Tolerance& each : found.ranking) {
    std::vector<std::string> doubtful;
    for (const auto& span : doubtful_spans(found, each)) doubtful.push_back(span_text(span));
    table.push_back({each.axis.name(), exact_text(each.axis.value()),
                     found.has_safe_ranges()
                         ? span_text(span_of(each, each.below.safe, each.above.safe))
                         : "none",
                     doubtful.empty() ? "none" : listed(doubtful),
                     edge_text(study, each, each.below), edge_text(study, each, each.above)});
  }
  return table;
}

/// Paragraphs on what the table rests on: the seeds, how finely it was probed, and combinations.
std::vector<std::string> evidence_notes(const lab::Study& study, const lab::StressResult& result) {
  const lab::Stress& found = result.found;
  const std::vector<std::string> idle = params_without_effect(found);
  std::vector<std::string> notes = {looks_note(study),
                                    confidence_note(study, found),
                                    fineness_note(study, found),
                                    combinations_note(study, found.combinations),
                                    idle.empty()
                                        ? ""
                                        : fmt::format("No result changed with {}: every value that "
                                                      "the expectations read stayed the same.",
                                                      listed(idle)),
                                    explosion_note(study, found)};
  std::erase(notes, "");
  std::ranges::move(incident_notes(result.all_runs), std::back_inserter(notes));
  return notes;
}

std::string nearest_text(const lab::Probe& nearest) {
  return fmt::format("The nearest break{}: {}",
                     nearest.setting.size() > 1 ? " moves several params at once" : "",
                     setting_text(nearest.setting));
}

Chart probes_chart(const lab::Study& study, const lab::Stress& found, const lab::Tolerance& each) {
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
  chart.reference_lines = needed_shares(study.expectations());
  chart.reference_lines.push_back({"now", each.axis.value(), true});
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
  const double low = std::max(-reach(each.below), each.axis.coordinate_of(each.axis.low()));
  const double high = std::min(reach(each.above), each.axis.coordinate_of(each.axis.high()));
  const double step = (high - low) / (kMapCells - 1);
  std::vector<double> values;
  for (size_t i = 0; i < kMapCells; ++i)
    values.push_back(each.axis.value_at(low + step * static_cast<double>(i), step / 8));
  return values;
}

/// This takes runs of its own.
void add_map(Page& page, lab::Study& study, const lab::Tolerance& across,
             const lab::Tolerance& up) {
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
  const std::vector<lab::Tally> tallies =
      lab::assess(study.lab(), settings, seeds, study.job_options());
  page.section(
      "The two that matter most",
      fmt::format("{} Each cell is on {}. The scenario has {}.", kMapsNote, seeds_text(seeds),
                  setting_text({{across.axis.name(), across.axis.value()},
                                {up.axis.name(), up.axis.value()}})));
  add_verdict_maps(page, study.expectations(), blank, tallies, cells);
}

Page stress_page(lab::Study& study, const lab::Stress& found, std::span<const std::string> notes) {
  const Tone tone = found.has_safe_ranges() ? Tone::Good : Tone::Plain;
  const bool together = found.nearest && found.nearest->setting.size() > 1;
  Page page = study_page(study, "stress", tone, stress_verdict(study, found),
                         together ? nearest_text(*found.nearest) + "." : "");
  page.section(
      "Safe ranges",
      "Each param is moved alone, and the one that breaks soonest is first. A bar is the safe "
      "range, in ratios of the present value.");
  TableStyle style = {.scale = {"\u00f710", "now", "\u00d710"}};
  for (const lab::Tolerance& each : found.ranking) {
    const double whole = 2 * std::log(10.0);
    style.bars.push_back({0.5 - each.below.safe.distance / whole,
                          0.5 + each.above.safe.distance / whole, std::nullopt, 0.5});
    style.tones.push_back(tone);
  }
  page.table(ranking_table(study, found), kRankingAlignment, style);
  for (const std::string& note : notes) page.paragraph(note);
  if (found.nearest) {
    page.section("At the nearest break: " + setting_text(found.nearest->setting), kScoresNote);
    add_scores_and_failures(page, study, found.nearest->setting, found.nearest->tally);
  }
  if (found.ranking.size() > 1) add_map(page, study, found.ranking[0], found.ranking[1]);
  page.section(
      "One param at a time",
      "Each mark is a setting that was tried, in its 95% interval. The safe range is shaded.");
  for (const lab::Tolerance& each : found.ranking) page.chart(probes_chart(study, found, each));
  return page;
}

std::string fails_already_text(const lab::Study& study, const lab::StressResult& result) {
  return unmet_text(study.expectations(), result.own) + " already.";
}

}  // namespace

std::string text_of(const lab::Study& study, const lab::StressResult& result) {
  const lab::Stress& found = result.found;
  if (!result.passed()) {
    return fmt::format("{}{} {}\n\n{}", heading_text(study, found.baseline.seeds),
                       fails_already_text(study, result), kNoSafeRange,
                       scores_text(study, {}, result.own));
  }
  std::string text =
      fmt::format("{}{}\n\n{}\n", heading_text(study, study.seeds()), stress_verdict(study, found),
                  table_text(ranking_table(study, found), kRankingAlignment));
  for (const std::string& note : evidence_notes(study, result)) text += note + "\n";
  if (!found.nearest) return text;
  return fmt::format("{}\n{}, on {}\n\n{}", text, nearest_text(*found.nearest),
                     seeds_text(found.nearest->seeds),
                     scores_text(study, found.nearest->setting, found.nearest->tally));
}

std::string json_of(const lab::Study& study, const lab::StressResult& result) {
  const lab::Stress& found = result.found;
  const lab::Combinations& together = found.combinations;
  const auto ranked = [&](const lab::Tolerance& each) {
    return tolerance_json(study, found, each);
  };
  Json members = {{"passed", result.passed()},
                  {"expectations", scores_json(study, {}, result.own)},
                  {"ranking", json_array(found.ranking, ranked)},
                  {"combinations",
                   {{"tried", together.tried},
                    {"corners", together.corners},
                    {"undecided", together.undecided},
                    {"at", probe_json(study, together.broken)}}},
                  {"nearest", probe_json(study, found.nearest)}};
  members.update(incidents_json(result.all_runs));
  return study_json(study, members);
}

std::string html_of(lab::Study& study, const lab::StressResult& result) {
  const lab::Stress& found = result.found;
  std::vector<lab::NamedHistory> histories = {study.new_history("as it is")};
  if (!result.passed()) {
    study.assess({}, found.baseline.seeds, histories.front());
    Page page =
        study_page(study, "stress", Tone::Bad, fails_already_text(study, result), kNoSafeRange);
    page.section("Expectations, on " + seeds_text(found.baseline.seeds), kScoresNote);
    add_scores_and_failures(page, study, {}, result.own);
    add_histories(page, study.scenario(), histories, study.params());
    return finish_page(study, page);
  }
  Page page = stress_page(study, found, evidence_notes(study, result));
  study.assess({}, study.seeds(), histories.front());
  if (found.nearest) {
    study.assess(found.nearest->setting, study.seeds(),
                 histories.emplace_back(study.new_history("at the nearest break")));
  }
  add_histories(page, study.scenario(), histories, {});
  return finish_page(study, page);
}

}  // namespace droves::report
