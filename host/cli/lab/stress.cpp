// `droves stress`.
#include "host/lab/stress.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "host/cli/lab/study.h"
#include "host/cli/lab/verdicts.h"
#include "host/sim/text.h"

namespace droves::cli {
namespace {

using End = lab::Edge::End;

constexpr std::string_view kRankingAlignment = "<>><<";
constexpr size_t kMapCells = 7;
constexpr uint64_t kMapSeeds = 10;

float safe_value(const lab::Tolerance& each, const lab::Edge& edge) {
  return edge.safe.setting.at(each.axis.name());
}

/// "-40%", or the difference if there is no ratio to take.
std::string change_text(float from, float to) {
  if (from == 0) return fmt::format("{:+}", to);
  const double percent = 100 * (double{to} - from) / std::abs(from);
  return std::abs(percent) < 10 ? fmt::format("{:+.2g}%", percent)
                                : fmt::format("{:+.0f}%", percent);
}

std::string edge_text(const Study& study, const lab::Axis& axis, const lab::Edge& edge) {
  if (!edge.beyond) return "nothing fails";
  const float value = edge.beyond->setting.at(axis.name());
  if (edge.end == End::Outgrew) return fmt::format("runs explode at {}", value);
  return fmt::format("{} at {} ({})", unmet_text(study.expectations(), edge.beyond->tally), value,
                     change_text(axis.value(), value));
}

Table ranking_table(const Study& study, const lab::Stress& found) {
  Table table = {{"param", "now", "safe range", "below that", "above that"}};
  for (const lab::Tolerance& each : found.ranking) {
    table.push_back(
        {each.axis.name(), number_text(each.axis.value()),
         fmt::format("{} to {}", safe_value(each, each.below), safe_value(each, each.above)),
         edge_text(study, each.axis, each.below), edge_text(study, each.axis, each.above)});
  }
  return table;
}

std::string verdict_text(const Study& study, const lab::Stress& found) {
  const lab::Tolerance& first = found.ranking.front();
  const lab::Edge& edge = first.nearer();
  if (edge.end != End::Breaks) return "It holds, and nothing that was tried breaks it.";
  return fmt::format("It holds, but {} when {} {} from {} to {}.",
                     unmet_text(study.expectations(), edge.beyond.value().tally), first.axis.name(),
                     &edge == &first.below ? "falls" : "rises", first.axis.value(),
                     edge.beyond.value().setting.at(first.axis.name()));
}

std::string explosion_note(const Study& study, const lab::Stress& found) {
  const bool outgrew = std::ranges::any_of(found.ranking, [](const lab::Tolerance& each) {
    return each.below.end == End::Outgrew || each.above.end == End::Outgrew;
  });
  if (!outgrew) return "";
  return fmt::format(
      "Where runs explode they passed {} agents, and the search went no further. "
      "--max-agents allows more.",
      study.terms().most_agents.value_or(lab::kUsualMostAgents));
}

std::string nearest_text(const lab::Probe& nearest) {
  return fmt::format("The nearest break{}: {}",
                     nearest.setting.size() > 1 ? " moves several params at once" : "",
                     setting_text(nearest.setting));
}

std::string stress_text(const Study& study, const lab::Stress& found) {
  std::string text = fmt::format("{}\n\n{}", verdict_text(study, found),
                                 table_text(ranking_table(study, found), kRankingAlignment));
  if (const std::string note = explosion_note(study, found); !note.empty())
    text += "\n" + note + "\n";
  if (!found.nearest) return text;
  return fmt::format("{}\n{}\n\n{}", text, nearest_text(*found.nearest),
                     scores_text(study, found.nearest->setting, found.nearest->tally));
}

Json probe_json(const Study& study, const lab::Probe& probe) {
  return Json::object({{"params", setting_json(probe.setting)},
                       {"distance", Json::number(probe.distance)},
                       {"expectations", scores_json(study, probe.setting, probe.tally)}});
}

Json edge_json(const Study& study, const lab::Edge& edge) {
  const std::string_view end = edge.end == End::Bound    ? "bound"
                               : edge.end == End::Breaks ? "breaks"
                                                         : "explodes";
  return Json::object(
      {{"end", Json::text(end)}, {"at", edge.beyond ? probe_json(study, *edge.beyond) : Json()}});
}

Json ranking_json(const Study& study, const lab::Stress& found) {
  const auto number = [](float value) { return Json::digits(number_text(value)); };
  std::vector<Json> items;
  for (const lab::Tolerance& each : found.ranking) {
    items.push_back(Json::object({{"param", Json::text(each.axis.name())},
                                  {"value", number(each.axis.value())},
                                  {"safe", Json::array({number(safe_value(each, each.below)),
                                                        number(safe_value(each, each.above))})},
                                  {"below", edge_json(study, each.below)},
                                  {"above", edge_json(study, each.above)}}));
  }
  return Json::array(items);
}

Chart probes_chart(const Study& study, const lab::Tolerance& each, const lab::Tally& baseline) {
  const std::string& name = each.axis.name();
  std::map<float, const lab::Tally*> tried = {{each.axis.value(), &baseline}};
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
  chart.zone = {safe_value(each, each.below), safe_value(each, each.above)};
  return chart;
}

/// From a little beyond one edge to a little beyond the other.
std::vector<float> map_values(const lab::Tolerance& each) {
  const auto reach = [](const lab::Edge& edge) {
    return edge.end == End::Breaks ? 1.4 * edge.distance() : std::min(edge.safe.distance, 0.7);
  };
  const double low = std::max(-reach(each.below), each.axis.place_of(each.axis.low()));
  const double high = std::min(reach(each.above), each.axis.place_of(each.axis.high()));
  const double step = (high - low) / (kMapCells - 1);
  std::vector<float> values;
  for (size_t i = 0; i < kMapCells; ++i)
    values.push_back(each.axis.value_at(low + step * static_cast<double>(i), step / 8));
  return values;
}

/// This takes runs of its own.
void add_map(Page& page, Study& study, const lab::Tolerance& across, const lab::Tolerance& up) {
  HeatMap blank = {"", {across.axis.name(), {}}, {up.axis.name(), {}}};
  const std::vector<float> columns = map_values(across);
  for (const float x : columns) blank.across.labels.push_back(number_text(x));
  std::vector<Overrides> settings;
  std::vector<size_t> cells;
  size_t cell = 0;
  for (const float y : map_values(up)) {
    blank.up.labels.push_back(number_text(y));
    for (const float x : columns) {
      const Overrides setting = {{across.axis.name(), x}, {up.axis.name(), y}};
      ++cell;
      if (!lab::is_allowed(study.specimen(), setting)) continue;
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

Page stress_page(Study& study, const lab::Stress& found, const lab::Tally& baseline) {
  const bool together = found.nearest && found.nearest->setting.size() > 1;
  Page page = study.page("stress", Tone::Good, verdict_text(study, found),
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
    trimmings.tones.push_back(Tone::Good);
  }
  page.table(ranking_table(study, found), kRankingAlignment, trimmings);
  page.paragraph(explosion_note(study, found));
  if (found.nearest) {
    page.section("At the nearest break: " + setting_text(found.nearest->setting), kScoresNote);
    add_scores_and_lapses(page, study, found.nearest->setting, found.nearest->tally);
  }
  if (found.ranking.size() > 1) add_map(page, study, found.ranking[0], found.ranking[1]);
  page.section(
      "One param at a time",
      "Each mark is a setting that was tried, in its 95% interval. The safe range is shaded.");
  for (const lab::Tolerance& each : found.ranking) page.chart(probes_chart(study, each, baseline));
  return page;
}

Exit refuse_unbalanced(Study& study, const lab::Tally& baseline, const Trace& trace,
                       const std::string& heading) {
  const std::string verdict =
      fmt::format("{} already.", unmet_text(study.expectations(), baseline));
  const std::string advice = "There is no safe range to measure: droves tune looks for one.";
  if (study.wants_report()) {
    Page page = study.page("stress", Tone::Bad, verdict, advice);
    page.section("Expectations", kScoresNote);
    add_scores_and_lapses(page, study, {}, baseline);
    add_histories(page, study.scenario(), {&trace, 1}, study.params());
    study.write_report(std::move(page));
  }
  study.conclude(
      fmt::format("{}{} {}\n\n{}", heading, verdict, advice, scores_text(study, {}, baseline)),
      {{"passed", Json::boolean(false)},
       {"expectations", scores_json(study, {}, baseline)},
       {"ranking", Json::array({})},
       {"nearest", Json()}});
  return Exit::DidNotHold;
}

Exit stress(Study& study) {
  study.require_expectations();
  const std::vector<lab::Axis> axes =
      lab::search_axes(study.specimen(), study.options().variations);
  lab::require_inside(axes);
  const std::string heading =
      fmt::format("{}: {}\n", study.specimen().model().name, study.extent_text(study.seeds()));
  std::vector<Trace> traces = {study.trace("as it is")};
  const lab::Tally baseline = study.assess({}, study.seeds(), traces.front());
  if (!baseline.unmet(study.expectations()).empty())
    return refuse_unbalanced(study, baseline, traces.front(), heading);

  study.limit_agents(baseline);
  const lab::Stress found = lab::stress(study.lab(), axes, study.seeds(), study.terms(), baseline);
  if (study.wants_report()) {
    Page page = stress_page(study, found, baseline);
    if (found.nearest) {
      study.assess(found.nearest->setting, study.seeds(),
                   traces.emplace_back(study.trace("at the nearest break")));
    }
    add_histories(page, study.scenario(), traces, {});
    study.write_report(std::move(page));
  }
  study.conclude(heading + stress_text(study, found),
                 {{"passed", Json::boolean(true)},
                  {"expectations", scores_json(study, {}, baseline)},
                  {"ranking", ranking_json(study, found)},
                  {"nearest", found.nearest ? probe_json(study, *found.nearest) : Json()}});
  return Exit::Done;
}

}  // namespace

Exit stress_command(const StressOptions& options) { return conduct(options.study, stress); }

}  // namespace droves::cli
