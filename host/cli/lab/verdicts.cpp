#include "host/cli/lab/verdicts.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/cli/lab/study.h"
#include "host/lab/judge.h"
#include "host/sim/text.h"

namespace droves::cli {
namespace {

using Result = lab::Verdict::Result;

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
    const float value = verdict.values[i];
    text += std::isnan(value) ? fmt::format(", {} is empty", names[i])
                              : fmt::format(", {} = {}", names[i], value);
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
  if (tally.exploded != 0) {
    notes.push_back(
        fmt::format("{} exploded, which fails whatever was still open. --max-agents "
                    "sets how large a run may grow.",
                    counted(tally.exploded, "run")));
  }
  return notes;
}

Json failure_json(const Study& study, const Overrides& setting, size_t expectation,
                  const lab::Score::Failure& failure) {
  const Expectations& all = study.expectations();
  const auto& [seed, verdict] = failure;
  const std::vector<std::string> names = lab::values_read(all, all.list[expectation]);
  Json::Members values;
  for (size_t i = 0; i < verdict.values.size(); ++i) {
    const float value = verdict.values[i];
    values.emplace_back(names[i], Json::real(value));
  }
  return Json::object({{"seed", Json::number(seed)},
                       {"cause", Json::text(name_of(verdict.result))},
                       {"day", Json::number(verdict.clock.day)},
                       {"tick", Json::number(verdict.clock.tick)},
                       {"values", Json::object(values)},
                       {"replay", Json::text(study.replay_command(seed, setting, verdict.clock))}});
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

std::string seeds_text(lab::Seeds seeds) {
  if (seeds.count == 1) return fmt::format("seed {}", seeds.first);
  return fmt::format("seeds {} to {}", seeds.first, seeds.first + (seeds.count - 1));
}

std::string setting_text(const Overrides& setting) {
  std::string text;
  for (const auto& [name, value] : setting)
    text += fmt::format("{}{} = {}", text.empty() ? "" : ", ", name, value);
  return text;
}

Json setting_json(const Overrides& setting) {
  Json::Members members;
  for (const auto& [name, value] : setting) members.emplace_back(name, Json::real(value));
  return Json::object(members);
}

std::string path_word(const std::string& path) {
  constexpr std::string_view kPlain =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-./";
  std::string word = path.starts_with('-') ? "./" + path : path;
  if (word.find_first_not_of(kPlain) == std::string::npos) return word;
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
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

std::string failure_text(const Expectations& all, size_t expectation, const lab::Verdict& verdict) {
  const Clock& clock = verdict.clock;
  switch (verdict.result) {
    case Result::SawNoRow:
      return fmt::format("no row fell in its days, and the run ended on day {}", clock.day);
    case Result::Exploded:
      return fmt::format("the run exploded after day {}, tick {}", clock.day, clock.tick);
    case Result::Held:
    case Result::Failed: break;
  }
  const bool is_ever = all.list[expectation].test == Expectation::Test::Ever;
  return fmt::format("{}on day {}{}{}", is_ever ? "it came nearest " : "", clock.day,
                     clock.since_dawn == 0 ? "" : fmt::format(" (tick {})", clock.tick),
                     values_text(all, expectation, verdict));
}

std::string quoted_name(const Expectations& all, size_t expectation) {
  return "'" + all.list[expectation].name + "'";
}

std::string unmet_text(const Expectations& all, const lab::Tally& tally) {
  std::vector<std::string> names;
  for (const size_t i : tally.unmet(all)) names.push_back(quoted_name(all, i));
  return listed(names) + (names.size() == 1 ? " fails" : " fail");
}

Table scores_table(const Expectations& all, const lab::Tally& tally) {
  Table table = {{"", "expectation", "test", "held", "95% interval", "needed"}};
  for (size_t i = 0; i < all.list.size(); ++i) {
    const lab::Interval interval = tally.interval(i);
    const float needed = all.list[i].share;
    table.push_back({needed == 0           ? "off"
                     : tally.meets(all, i) ? "ok"
                                           : "FAILED",
                     all.list[i].name, test_text(all, i),
                     fmt::format("{} of {} ({})", tally.scores[i].held, tally.runs,
                                 percent_text(tally.share(i))),
                     percent_text(interval.low) + " to " + percent_text(interval.high),
                     fmt::format("{:.6g}%", 100.0 * needed)});
  }
  return table;
}

std::optional<Lapse> lapse_of(const Study& study, const Overrides& setting, const lab::Tally& tally,
                              size_t expectation) {
  const Expectations& all = study.expectations();
  const std::optional<lab::Score::Failure>& failure = tally.scores[expectation].first_failure;
  if (!failure || all.list[expectation].share == 0) return std::nullopt;
  return Lapse{fmt::format("{} first fails with seed {}: {}.", quoted_name(all, expectation),
                           failure->seed, failure_text(all, expectation, failure->verdict)),
               study.replay_command(failure->seed, setting, failure->verdict.clock)};
}

std::string scores_text(const Study& study, const Overrides& setting, const lab::Tally& tally) {
  const Expectations& all = study.expectations();
  std::string text = table_text(scores_table(all, tally), "<<<>>>");
  for (size_t i = 0; i < all.list.size(); ++i) {
    if (const auto lapse = lapse_of(study, setting, tally, i))
      text += fmt::format("\n{} To watch it:\n  {}\n", lapse->text, lapse->replay);
  }
  for (const std::string& caveat : caveats(all, tally)) text += "\n" + caveat + "\n";
  return text;
}

void add_scores_and_lapses(Page& page, const Study& study, const Overrides& setting,
                           const lab::Tally& tally) {
  const Expectations& all = study.expectations();
  add_scores(page, all, tally);
  for (size_t i = 0; i < all.list.size(); ++i) {
    const std::optional<Lapse> lapse = lapse_of(study, setting, tally, i);
    if (!lapse) continue;
    page.paragraph(lapse->text + " To watch it:");
    page.code(lapse->replay);
  }
  for (const std::string& caveat : caveats(all, tally)) page.paragraph(caveat);
}

Json scores_json(const Study& study, const Overrides& setting, const lab::Tally& tally) {
  const Expectations& all = study.expectations();
  Json::Members members;
  for (size_t i = 0; i < tally.scores.size(); ++i) {
    const lab::Interval interval = tally.interval(i);
    const std::optional<lab::Score::Failure>& failure = tally.scores[i].first_failure;
    members.emplace_back(
        all.list[i].name,
        Json::object(
            {{"passed", Json::boolean(tally.meets(all, i))},
             {"held", Json::number(tally.scores[i].held)},
             {"runs", Json::number(tally.runs)},
             {"share", Json::number(tally.share(i))},
             {"interval", Json::array({Json::number(interval.low), Json::number(interval.high)})},
             {"needed", Json::real(all.list[i].share)},
             {"failure", failure ? failure_json(study, setting, i, *failure) : Json()}}));
  }
  return Json::object(members);
}

}  // namespace droves::cli
