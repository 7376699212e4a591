#include "host/report/ab_test.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "host/format/json.h"
#include "host/report/page.h"
#include "host/report/verdicts.h"

namespace droves::report {
namespace {

using AbMeasure = lab::AbResult::Measure;

struct AbVerdictName {
  std::string_view key;  ///< Stable: JSON has it.
  std::string_view words;
};

const AbVerdictName& verdict_name(const AbMeasure& measure) {
  static constexpr std::array<AbVerdictName, 4> kNames = {{{"identical", "identical"},
                                                           {"chance", "could be chance"},
                                                           {"differs", "differs"},
                                                           {"too_few_values", "too few values"}}};
  return kNames[static_cast<size_t>(measure.verdict)];
}

bool is_different(const AbMeasure& measure) {
  return measure.verdict == AbMeasure::Verdict::Differs;
}
bool is_beyond_tolerance(const AbMeasure& measure) {
  return !measure.is_within_tolerance.value_or(true);
}

std::vector<std::string> measures_where(const lab::AbResult& result,
                                        bool (*test)(const AbMeasure&)) {
  std::vector<std::string> names;
  for (const AbMeasure& measure : result.measures) {
    if (test(measure)) names.push_back(measure.name);
  }
  return names;
}

std::string signed_percent(double share) { return fmt::format("{:+.1f}%", 100 * share); }

std::string ab_side_name(const lab::AbResult::Side& side) {
  std::string name = side.scenario;
  for (const auto& [param, value] : side.params)
    name += fmt::format(" --set {}={}", param, exact_text(value));
  return name;
}

std::string ab_heading(const lab::AbResult& result) {
  return fmt::format(
      "{} from {}, of {} each, compared {}.", counted(result.seeds.count, "seed"),
      result.seeds.first,
      counted(result.length.amount, result.length.unit == Length::Unit::Days ? "day" : "tick"),
      result.options.averages ? "by the mean of each run's rows" : "at the end");
}

std::string ab_verdict(const lab::AbResult& result) {
  if (std::ranges::count(result.measures, AbMeasure::Verdict::TooFewValues, &AbMeasure::verdict) ==
      std::ssize(result.measures))
    return "There are too few values to tell.";
  const std::vector<std::string> names = measures_where(result, is_different);
  if (names.empty()) return "No measure differs by more than chance.";
  return fmt::format("{} of {} {} by more than chance: {}.", names.size(),
                     counted(result.measures.size(), "measure"),
                     names.size() == 1 ? "differs" : "differ", listed(names));
}

std::string tolerance_verdict(const lab::AbResult& result) {
  if (!result.options.tolerance) return "";
  const std::string bound = fmt::format("{:.6g}%", 100 * *result.options.tolerance);
  if (result.passed()) return "Every measure of B is within " + bound + " of A.";
  const std::vector<std::string> names = measures_where(result, is_beyond_tolerance);
  if (names.empty()) return "The tolerance is not met, because some runs did not finish.";
  return fmt::format("B is not within {} of A in {}.", bound, listed(names));
}

TextTable ab_sides_table(const lab::AbResult& result) {
  TextTable table = {{"side", "setting", "time"}};
  for (const lab::AbResult::Side& side : result.sides)
    table.push_back(
        {table.size() == 1 ? "A" : "B", ab_side_name(side), duration_text(side.seconds)});
  return table;
}

TextTable ab_measures_table(const lab::AbResult& result) {
  TextTable table = {{"measure", "A", "B", "change", "95% interval", "p", "verdict"}};
  for (const AbMeasure& measure : result.measures) {
    const lab::PairedTest& test = measure.test;
    const std::optional<lab::Interval>& interval = test.change_interval;
    std::string p = "-";
    if (measure.adjusted_p)
      p = *measure.adjusted_p < 0.001 ? "<0.001" : fmt::format("{:.3f}", *measure.adjusted_p);
    const bool has_change = measure.verdict != AbMeasure::Verdict::Identical;
    table.push_back({measure.name, test.mean_a ? rounded_text(*test.mean_a) : "-",
                     test.mean_b ? rounded_text(*test.mean_b) : "-",
                     has_change && test.change ? signed_percent(*test.change) : "-",
                     has_change && interval
                         ? signed_percent(interval->low) + " to " + signed_percent(interval->high)
                         : "-",
                     p,
                     fmt::format("{}{}", verdict_name(measure).words,
                                 is_beyond_tolerance(measure) ? ", beyond the tolerance" : "")});
  }
  return table;
}

std::vector<std::string> ab_notes(const lab::AbResult& result) {
  std::vector<std::string> notes;
  const auto& [a, b] = result.sides;
  if (a.seconds > 0 && b.seconds > 0) {
    notes.push_back(fmt::format("{} ran {:.3g} times as fast as {}.",
                                b.seconds < a.seconds ? "B" : "A",
                                std::max(a.seconds, b.seconds) / std::min(a.seconds, b.seconds),
                                b.seconds < a.seconds ? "A" : "B"));
  }
  if (a.unfinished + b.unfinished != 0) {
    notes.push_back(
        fmt::format("{} of A and {} of B exploded or had no map. Their seeds are left out.",
                    counted(a.unfinished, "run"), b.unfinished));
  }
  for (const AbMeasure& measure : result.measures) {
    if (measure.one_sided <= a.unfinished + b.unfinished) continue;
    notes.push_back(fmt::format("On {}, only one side has a value of {}. It is compared on {}.",
                                counted(measure.one_sided, "seed"), measure.name,
                                counted(measure.test.pairs, "seed")));
  }
  if (!result.unmatched.empty())
    notes.push_back(fmt::format("Only one side has {}.", listed(result.unmatched)));
  return notes;
}

constexpr std::string_view kAbMethodNote =
    "The change is of B's mean from A's. p is from a paired t-test, with Holm's correction: if "
    "nothing really differs, the chance that any measure is said to is at most 5%.";

Json interval_json(const std::optional<lab::Interval>& interval) {
  return interval ? Json{{"low", interval->low}, {"high", interval->high}} : Json();
}

Json ab_measure_json(const AbMeasure& measure) {
  const lab::PairedTest& test = measure.test;
  return {{"type", measure.is_count ? "count" : "metric"},
          {"pairs", test.pairs},
          {"one_sided", measure.one_sided},
          {"a", test.mean_a},
          {"b", test.mean_b},
          {"change", test.change},
          {"change_interval", interval_json(test.change_interval)},
          {"difference_interval", interval_json(test.difference_interval)},
          {"p", test.p},
          {"adjusted_p", measure.adjusted_p},
          {"verdict", verdict_name(measure).key},
          {"within_tolerance", measure.is_within_tolerance}};
}

Json ab_side_json(const lab::AbResult::Side& side) {
  Json params = Json::object();
  for (const auto& [param, value] : side.params) params[param] = value;
  return {{"scenario", side.scenario},
          {"params", params},
          {"seconds", side.seconds},
          {"unfinished", side.unfinished}};
}

/// Each measure's interval, on a scale whose middle is no change.
TableStyle ab_table_style(const lab::AbResult& result) {
  double reach = 0.01;
  for (const AbMeasure& measure : result.measures) {
    if (const auto& interval = measure.test.change_interval)
      reach = std::max({reach, -interval->low, interval->high});
  }
  reach = std::min(reach, 1.0);
  const auto at = [&](double change) { return 0.5 + change / (2 * reach); };
  TableStyle style = {.scale = {signed_percent(-reach), "0", signed_percent(reach)}};
  for (const AbMeasure& measure : result.measures) {
    const bool is_bad =
        result.options.tolerance ? is_beyond_tolerance(measure) : is_different(measure);
    style.tones.push_back(is_bad ? Tone::Bad : Tone::Plain);
    const lab::Interval interval = measure.test.change_interval.value_or(lab::Interval{0, 0});
    const std::optional<double>& change = measure.test.change;
    style.bars.push_back({at(interval.low), at(interval.high),
                          change ? std::optional(at(*change)) : std::nullopt, 0.5});
  }
  return style;
}

}  // namespace

std::string text_of(const lab::AbResult& result) {
  std::string text = fmt::format("{}\n{}\n", ab_heading(result), ab_verdict(result));
  if (result.options.tolerance) text += tolerance_verdict(result) + "\n";
  text += section_text(ab_sides_table(result), "<<>") +
          section_text(ab_measures_table(result), "<>>>>><") + "\n";
  for (const std::string& note : ab_notes(result)) text += note + "\n";
  return text + "p is from a paired t-test, with Holm's correction for the number of measures.\n";
}

std::string json_of(const lab::AbResult& result) {
  const bool in_days = result.length.unit == Length::Unit::Days;
  return json_line({{"passed", result.passed()},
                    {"differ", measures_where(result, is_different)},
                    {"revision", kRulesRevision},
                    {"seed", result.seeds.first},
                    {"seeds", result.seeds.count},
                    {"days", in_days ? Json(result.length.amount) : Json()},
                    {"ticks", in_days ? Json() : Json(result.length.amount)},
                    {"average", result.options.averages},
                    {"significance", lab::kSignificance},
                    {"tolerance", result.options.tolerance},
                    {"a", ab_side_json(result.sides[0])},
                    {"b", ab_side_json(result.sides[1])},
                    {"measures", json_by_name(result.measures, ab_measure_json)},
                    {"unmatched", result.unmatched}});
}

std::string html_of(const lab::AbResult& result) {
  const bool is_judged = result.options.tolerance.has_value();
  const Tone tone = result.passed() ? Tone::Good : Tone::Bad;
  Page page("compare", result.sides[0].scenario, ab_heading(result), is_judged ? tone : Tone::Plain,
            is_judged ? tolerance_verdict(result) : ab_verdict(result),
            is_judged ? ab_verdict(result) : "");
  page.section("The two sides");
  page.table(ab_sides_table(result), "<=>");
  page.section("Counts and metrics", kAbMethodNote);
  page.table(ab_measures_table(result), "<>>>>><", ab_table_style(result));
  for (const std::string& note : ab_notes(result)) page.paragraph(note);
  return page.html();
}

}  // namespace droves::report
