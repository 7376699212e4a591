#include "host/report/verdicts.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <map>

#include "host/format/json.h"
#include "host/format/text.h"
#include "host/lab/expectation_checker.h"
#include "host/report/figures.h"

namespace droves::report {
namespace {

using Result = lab::Verdict::Result;

struct IncidentWords {
  lab::Incident incident;
  std::string_view key;
  std::string_view what;  ///< It follows "3 of 40 runs".
};
constexpr std::array<IncidentWords, 5> kIncidentWords = {{
    {lab::Incident::NotFinite, "not_finite", "gave NaN or infinity, which fails every expectation"},
    {lab::Incident::NoMap, "no_map", "had no map to begin on, which fails every expectation"},
    {lab::Incident::OutOfMemory, "out_of_memory",
     "exploded for want of memory, which --memory sets"},
    {lab::Incident::Overdraft, "overdrafts", "overdrew a bound, which --strict makes an error"},
    {lab::Incident::UnfairMap, "unfair_maps", "had an unfair map"},
}};

std::string_view name_of(Expectation::Test test) {
  switch (test) {
    case Expectation::Test::Always: return "always";
    case Expectation::Test::Ever: return "ever";
    case Expectation::Test::Finally: return "finally";
  }
  return {};
}

std::string_view name_of(Result result) {
  switch (result) {
    case Result::Held: return "held";
    case Result::Failed: return "failed";
    case Result::SawNoRow: return "no_row";
    case Result::Exploded: return "exploded";
    case Result::ConditionNotFinite:
    case Result::RunNotFinite: return "not_finite";
    case Result::NoMap: return "no_map";
  }
  return {};
}

std::string day_text(const Expectations& all, std::string_view word, ExprId day, float idle) {
  const Expr& expr = all.model->exprs[day];
  if (expr.form == Form::Param)
    return fmt::format(" {} {}", word, all.model->params[expr.index].name);
  if (expr.form != Form::Constant) return fmt::format(" {} a day that params set", word);
  return expr.value == idle ? "" : fmt::format(" {} day {}", word, expr.value);
}

std::string values_text(const Expectations& all, size_t expectation, const lab::Verdict& verdict) {
  const std::vector<std::string> names = lab::values_read(all, all.list[expectation]);
  std::string text;
  for (size_t i = 0; i < verdict.values.size(); ++i) {
    const double value = verdict.values[i];
    text += std::isnan(value) ? fmt::format(", {} is empty", names[i])
                              : fmt::format(", {} = {}", names[i], exact_text(value));
  }
  return text;
}

/// Things that a reader should know before trusting the table.
std::vector<std::string> caveats(const Expectations& all, const lab::Tally& tally) {
  std::vector<std::string> close;
  for (size_t i = 0; i < all.list.size(); ++i) {
    const lab::Interval interval = tally.interval(i);
    const float needed = all.list[i].share;
    if (interval.low < needed && needed < interval.high) close.push_back(quoted_name(all, i));
  }
  std::vector<std::string> notes;
  if (!close.empty()) {
    notes.push_back(
        fmt::format("For {}, the share needed is inside the interval, so more seeds could change "
                    "the result.",
                    listed(close)));
  }
  if (const uint64_t crowded = tally.exploded - tally.runs_with(lab::Incident::OutOfMemory);
      crowded != 0) {
    notes.push_back(
        fmt::format("{} exploded, which fails whatever was still open. --max-agents "
                    "sets how large a run may grow.",
                    counted(crowded, "run")));
  }
  std::ranges::move(incident_notes(tally), std::back_inserter(notes));
  return notes;
}

/// A path as one argument of a POSIX shell's command, which is not taken for a flag.
std::string path_word(const std::string& path) {
  constexpr std::string_view kPlain =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-./";
  std::string word = path.starts_with('-') ? "./" + path : path;
  if (word.find_first_not_of(kPlain) == std::string::npos) return word;
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

/// The command that shows one run in the viewer, and pauses it at that clock.
std::string replay_command(const lab::Study& study, uint64_t seed, const Overrides& setting,
                           const Clock& clock) {
  const lab::BaseScenario& base = study.base();
  std::string text = fmt::format("droves view {} --seed {}", path_word(base.file()), seed);
  for (const auto& [name, value] : base.with_fixed(setting))
    text += fmt::format(" --set {}={}", name, exact_text(value));
  const Clock start = base.initial().clock();
  const bool ends_day = clock.since_dawn == 0 && clock.day > start.day;
  return ends_day ? fmt::format("{} --days {}", text, clock.day - start.day)
                  : fmt::format("{} --ticks {}", text, clock.tick - start.tick);
}

/// Such as "100 days, on seeds 1 to 40".
std::string extent_text(const lab::Study& study, lab::Seeds seeds) {
  const Length length = study.job_options().length;
  return fmt::format("{}, on {}", counted(length.amount, unit_text(length)), seeds_text(seeds));
}

Json failure_json(const lab::Study& study, const Overrides& setting, size_t expectation,
                  const lab::Score::Failure& failure) {
  const Expectations& all = study.expectations();
  const auto& [seed, verdict, cause] = failure;
  const std::vector<std::string> names = lab::values_read(all, all.list[expectation]);
  Json values = Json::object();
  for (size_t i = 0; i < verdict.values.size(); ++i) {
    const double value = verdict.values[i];
    values[names[i]] = as_written(value);
  }
  return {{"seed", seed},
          {"cause", name_of(verdict.result)},
          {"message", failure_text(all, expectation, failure)},
          {"day", verdict.clock.day},
          {"tick", verdict.clock.tick},
          {"values", values},
          {"replay", replay_command(study, seed, setting, verdict.clock)}};
}

}  // namespace

std::string percent_text(double share) {
  const double tenths = std::round(1000 * share);
  return fmt::format("{}%",
                     (share > 0 && share < 1 ? std::clamp(tenths, 1.0, 999.0) : tenths) / 10);
}

std::string listed(std::span<const std::string> words) {
  std::string text;
  for (size_t i = 0; i < words.size(); ++i)
    text.append(i == 0 ? "" : i + 1 == words.size() ? " and " : ", ").append(words[i]);
  return text;
}

std::string unit_text(Length length) { return length.unit == Length::Unit::Days ? "day" : "tick"; }

std::string seeds_text(lab::Seeds seeds) {
  if (seeds.count == 1) return fmt::format("seed {}", seeds.first);
  return fmt::format("seeds {} to {}", seeds.first, seeds.first + (seeds.count - 1));
}

std::string setting_text(const Overrides& setting) {
  std::string text;
  for (const auto& [name, value] : setting)
    text += fmt::format("{}{} = {}", text.empty() ? "" : ", ", name, exact_text(value));
  return text;
}

Json seeds_json(lab::Seeds seeds) { return {{"seed", seeds.first}, {"seeds", seeds.count}}; }

Json setting_json(const Overrides& setting) {
  Json members = Json::object();
  for (const auto& [name, value] : setting) members[name] = as_written(value);
  return members;
}

std::string test_text(const Expectations& all, size_t expectation) {
  const Expectation& item = all.list[expectation];
  const std::string days =
      day_text(all, "from", item.from, 0) + day_text(all, "until", item.until, maths::infinity());
  std::string text =
      fmt::format("{} {}{}{}", name_of(item.test), item.text, days.empty() ? "" : ",", days);
  std::ranges::replace(text, '\n', ' ');
  return text;
}

std::string looks_text(const Expectation& expectation, std::optional<uint64_t> every) {
  if (expectation.every) every = *expectation.every;
  if (!every) return "each dusk";
  return *every == 1 ? "every tick" : fmt::format("every {} ticks", *every);
}

std::string looks_note(const lab::Study& study) {
  const Expectations& all = study.expectations();
  std::map<std::string, std::vector<std::string>> names_by_looks;
  for (size_t i = 0; i < all.list.size(); ++i) {
    if (all.list[i].share > 0)
      names_by_looks[looks_text(all.list[i], study.job_options().every)].push_back(
          quoted_name(all, i));
  }
  std::string text;
  for (const auto& [looks, names] : names_by_looks)
    text += fmt::format("{}{} looked at {}.", text.empty() ? "" : " ", listed(names), looks);
  return text;
}

std::string failure_text(const Expectations& all, size_t expectation,
                         const lab::Score::Failure& failure) {
  const lab::Verdict& verdict = failure.verdict;
  const Clock& clock = verdict.clock;
  switch (verdict.result) {
    case Result::SawNoRow:
      return fmt::format("no row fell in its days, and the run ended on day {}", clock.day);
    case Result::Exploded:
      return fmt::format("the run exploded after day {}, tick {}", clock.day, clock.tick);
    case Result::RunNotFinite:
    case Result::NoMap: return failure.cause;
    case Result::Held:
    case Result::Failed:
    case Result::ConditionNotFinite: break;
  }
  const bool is_ever = all.list[expectation].test == Expectation::Test::Ever;
  return fmt::format("{}on day {}{}{}{}", is_ever ? "it came nearest " : "", clock.day,
                     clock.since_dawn == 0 ? "" : fmt::format(" (tick {})", clock.tick),
                     values_text(all, expectation, verdict),
                     verdict.result == Result::ConditionNotFinite
                         ? ", and the condition gave NaN or infinity"
                         : "");
}

std::string quoted_name(const Expectations& all, size_t expectation) {
  return "'" + all.list[expectation].name + "'";
}

std::string unmet_text(const Expectations& all, const lab::Tally& tally) {
  std::vector<std::string> names;
  for (const size_t i : tally.unmet(all)) names.push_back(quoted_name(all, i));
  return listed(names) + (names.size() == 1 ? " fails" : " fail");
}

TextTable scores_table(const Expectations& all, const lab::Tally& tally,
                       std::optional<uint64_t> every) {
  TextTable table = {{"", "expectation", "test", "looked at", "held", "95% interval", "needed"}};
  for (size_t i = 0; i < all.list.size(); ++i) {
    const lab::Interval interval = tally.interval(i);
    const float needed = all.list[i].share;
    table.push_back({needed == 0           ? "off"
                     : tally.meets(all, i) ? "ok"
                                           : "FAILED",
                     all.list[i].name, test_text(all, i), looks_text(all.list[i], every),
                     fmt::format("{} of {} ({})", tally.scores[i].held, tally.runs,
                                 percent_text(tally.share(i))),
                     percent_text(interval.low) + " to " + percent_text(interval.high),
                     fmt::format("{:.6g}%", 100.0 * needed)});
  }
  return table;
}

std::vector<std::string> incident_notes(const lab::Tally& tally) {
  std::vector<std::string> notes;
  for (const IncidentWords& words : kIncidentWords) {
    const auto found = tally.incidents.find(words.incident);
    if (found == tally.incidents.end()) continue;
    const lab::IncidentCount& count = found->second;
    notes.push_back(fmt::format("{} of {} {}. With seed {}, {}.", count.runs,
                                counted(tally.runs, "run"), words.what, count.first_seed,
                                count.message));
  }
  return notes;
}

Json incidents_json(const lab::Tally& tally) {
  Json members = {{"exploded", tally.exploded}};
  for (const IncidentWords& words : kIncidentWords)
    members[std::string(words.key)] = tally.runs_with(words.incident);
  return members;
}

std::optional<FirstFailure> first_failure_of(const lab::Study& study, const Overrides& setting,
                                             const lab::Tally& tally, size_t expectation) {
  const Expectations& all = study.expectations();
  const std::optional<lab::Score::Failure>& failure = tally.scores[expectation].first_failure;
  if (!failure || all.list[expectation].share == 0) return std::nullopt;
  return FirstFailure{fmt::format("{} first fails with seed {}: {}.", quoted_name(all, expectation),
                                  failure->seed, failure_text(all, expectation, *failure)),
                      replay_command(study, failure->seed, setting, failure->verdict.clock)};
}

std::string scores_text(const lab::Study& study, const Overrides& setting,
                        const lab::Tally& tally) {
  const Expectations& all = study.expectations();
  std::string text = table_text(scores_table(all, tally, study.job_options().every), "<<<<>>>");
  for (size_t i = 0; i < all.list.size(); ++i) {
    if (const auto failure = first_failure_of(study, setting, tally, i))
      text += fmt::format("\n{} To watch it:\n  {}\n", failure->text, failure->replay);
  }
  for (const std::string& caveat : caveats(all, tally)) text += "\n" + caveat + "\n";
  return text;
}

void add_scores_and_failures(Page& page, const lab::Study& study, const Overrides& setting,
                             const lab::Tally& tally) {
  const Expectations& all = study.expectations();
  add_scores(page, all, tally, study.job_options().every);
  for (size_t i = 0; i < all.list.size(); ++i) {
    const std::optional<FirstFailure> failure = first_failure_of(study, setting, tally, i);
    if (!failure) continue;
    page.paragraph(failure->text + " To watch it:");
    page.code(failure->replay);
  }
  for (const std::string& caveat : caveats(all, tally)) page.paragraph(caveat);
}

Json scores_json(const lab::Study& study, const Overrides& setting, const lab::Tally& tally) {
  const Expectations& all = study.expectations();
  Json members = Json::object();
  for (size_t i = 0; i < tally.scores.size(); ++i) {
    const lab::Interval interval = tally.interval(i);
    const std::optional<lab::Score::Failure>& failure = tally.scores[i].first_failure;
    members[all.list[i].name] = {
        {"passed", tally.meets(all, i)},
        {"held", tally.scores[i].held},
        {"runs", tally.runs},
        {"share", tally.share(i)},
        {"interval", {interval.low, interval.high}},
        {"needed", all.list[i].share},
        {"looked_at", looks_text(all.list[i], study.job_options().every)},
        {"failure", failure ? failure_json(study, setting, i, *failure) : Json()}};
  }
  return members;
}

std::string heading_text(const lab::Study& study, lab::Seeds seeds) {
  return fmt::format("{}: {}\n", study.base().model().name, extent_text(study, seeds));
}

std::string study_json(const lab::Study& study, const Json& members) {
  const Length length = study.job_options().length;
  Json all = {{"scenario", study.base().model().name},
              {"seed", study.seeds().first},
              {"seeds", study.seeds().count},
              {unit_text(length) + "s", length.amount}};
  all.update(members);
  return json_line(all);
}

Page study_page(const lab::Study& study, std::string_view command, Tone tone,
                std::string_view verdict, std::string_view rows_kept) {
  const Model& model = study.base().model();
  const std::string fixed = setting_text(study.base().fixed());
  const std::string about = fmt::format("Runs of {}{}{}. {}", extent_text(study, study.seeds()),
                                        fixed.empty() ? "" : ", with ", fixed, model.about);
  return {command, model.name, about, tone, verdict, rows_kept};
}

std::string finish_page(const lab::Study& study, Page& page, std::span<const std::string> varied) {
  add_params(page, study.base().model(), study.params(), varied);
  return page.html();
}

}  // namespace droves::report
