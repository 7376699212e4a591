#include "host/cli/lab/tolerances.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "host/cli/lab/verdicts.h"
#include "host/format/json.h"
#include "host/format/text.h"

namespace droves::cli {
namespace {

using End = lab::Edge::End;

/// "-40%", or the difference if there is no ratio to take.
std::string change_text(double from, double to) {
  if (from == 0) return (to < 0 ? "" : "+") + exact_text(to);
  const double percent = 100 * (to - from) / std::abs(from);
  return std::abs(percent) < 10 ? fmt::format("{:+.2g}%", percent)
                                : fmt::format("{:+.0f}%", percent);
}

std::string edge_text(const Study& study, const lab::Tolerance& each, const lab::Edge& edge) {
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

std::string confidence_note(const Study& study, const lab::Stress& found) {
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

std::string fineness_note(const Study& study, const lab::Stress& found) {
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

std::string combinations_note(const Study& study, const lab::Combinations& found) {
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

std::string explosion_note(const Study& study, const lab::Stress& found) {
  if (!any_edge(found, [](const lab::Edge& edge) { return edge.end == End::Outgrew; })) return "";
  return fmt::format(
      "Where runs explode they passed {} agents or the memory budget, and the search went no "
      "further. --max-agents and --memory allow more.",
      study.terms().most_agents.value_or(lab::kUsualMostAgents));
}

Json probe_json(const Study& study, const std::optional<lab::Probe>& probe) {
  if (!probe) return {};
  return {{"params", setting_json(probe->setting)},
          {"distance", probe->distance},
          {"judged_on", seeds_json(probe->seeds)},
          {"expectations", scores_json(study, probe->setting, probe->tally)}};
}

Json edge_json(const Study& study, const lab::Edge& edge) {
  const std::string_view end = edge.end == End::Bound    ? "bound"
                               : edge.end == End::Breaks ? "breaks"
                                                         : "explodes";
  return {{"end", end}, {"at", probe_json(study, edge.beyond)}};
}

Json tolerance_json(const Study& study, const lab::Stress& found, const lab::Tolerance& each) {
  std::vector<Json> doubtful;
  for (const auto& span : doubtful_spans(found, each)) doubtful.push_back(span_json(span));
  return {
      {"param", each.axis.name()},
      {"value", as_written(each.axis.value())},
      {"safe", found.has_safe_ranges() ? span_json(span_of(each, each.below.safe, each.above.safe))
                                       : Json()},
      {"doubtful", doubtful},
      {"probes", each.safe_values().size()},
      {"widest_gap", each.widest_gap()},
      {"changed_results", !each.has_no_effect()},
      {"below", edge_json(study, each.below)},
      {"above", edge_json(study, each.above)}};
}

}  // namespace

std::string stress_verdict(const Study& study, const lab::Stress& found) {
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

TextTable ranking_table(const Study& study, const lab::Stress& found) {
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

std::vector<std::string> evidence_notes(const Study& study, const lab::Stress& found) {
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
  return notes;
}

std::string nearest_text(const lab::Probe& nearest) {
  return fmt::format("The nearest break{}: {}",
                     nearest.setting.size() > 1 ? " moves several params at once" : "",
                     setting_text(nearest.setting));
}

Json stress_json(const Study& study, const lab::Stress& found) {
  const lab::Combinations& together = found.combinations;
  return {{"ranking", json_array(found.ranking,
                                 [&](const lab::Tolerance& each) {
                                   return tolerance_json(study, found, each);
                                 })},
          {"combinations",
           {{"tried", together.tried},
            {"corners", together.corners},
            {"undecided", together.undecided},
            {"at", probe_json(study, together.broken)}}},
          {"nearest", probe_json(study, found.nearest)}};
}

}  // namespace droves::cli
