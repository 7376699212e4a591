// Reports the result of tuning.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "host/format/json.h"
#include "host/format/text.h"
#include "host/lab/expectation_checker.h"
#include "host/report/figures.h"
#include "host/report/studies.h"
#include "host/report/verdicts.h"
#include "host/scenario/text/document.h"

namespace droves::report {
namespace {

/// More tries than this are a chart, not a table.
constexpr size_t kMostListedTries = 12;

/// The flags that have `test` make the same runs again.
std::string test_flags(const lab::Study& study, const lab::Trial& check) {
  const lab::BaseScenario& base = study.base();
  const lab::JobOptions& options = study.job_options();
  const Length length =
      options.fits_expectations
          ? lab::length_needed(base.variant(check.changes),
                               base.bare_setup(check.seeds.first, check.changes).params,
                               base.initial().clock())
          : options.length;
  return fmt::format("--{}s {}{} --seed {} --seeds {}", unit_text(length), length.amount,
                     options.every ? fmt::format(" --every {}", *options.every) : "",
                     check.seeds.first, check.seeds.count);
}

std::string tune_verdict(const lab::TuneResult& result) {
  const Overrides& changes = result.last().changes;
  if (!result.tuning.confirmed) return "No setting was found that meets every expectation.";
  if (changes.empty()) return "It meets every expectation as it is.";
  return fmt::format("It meets every expectation with {}.", setting_text(changes));
}

std::string detail_text(const lab::Study& study, const lab::TuneResult& result) {
  const lab::Tuning& tuning = result.tuning;
  const lab::Trial& shown = result.last();
  const std::string tried = counted(tuning.tries.size(), "setting");
  if (tuning.confirmed) {
    const size_t failed = tuning.checks.size() - 1;
    return fmt::format("Confirmed on {}, which the search had not seen. It tried {}{}.",
                       seeds_text(shown.seeds), tried,
                       failed == 0 ? "" : fmt::format(", and {} failed such a check", failed));
  }
  const std::string setting =
      shown.changes.empty() ? "the scenario as it is" : setting_text(shown.changes);
  const std::string unmet = unmet_text(study.expectations(), shown.tally);
  if (!tuning.checks.empty()) {
    return fmt::format(
        "Of {} tried, the best was {}. It passed in the search, but {} on {}, which "
        "were new to it.",
        tried, setting, unmet, seeds_text(shown.seeds));
  }
  const bool is_met = shown.tally.unmet(study.expectations()).empty();
  return fmt::format("Of {} tried, the nearest was {}, {}.", tried, setting,
                     is_met ? "which is outside the ranges" : "where " + unmet);
}

std::string advice_text(const lab::Study& study, const lab::Tuning& tuning) {
  std::string text =
      "Nothing was written. More --tries, more params or wider ranges may yet find one.";
  const auto exploded = static_cast<uint64_t>(std::ranges::count_if(
      tuning.tries, [](const lab::Trial& each) { return each.tally.exploded != 0; }));
  if (exploded == 0) return text;
  return fmt::format(
      "{} At {}, runs passed {} agents or the memory budget, and were ended: --max-agents and "
      "--memory allow more.",
      text, counted(exploded, "setting"),
      study.job_options().most_agents.value_or(lab::kUsualMostAgents));
}

TextTable changes_table(std::span<const lab::Axis> axes, const Overrides& changes) {
  TextTable table = {{"param", "was", "now", "searched"}};
  for (const lab::Axis& axis : axes) {
    const auto changed = changes.find(axis.name());
    table.push_back({axis.name(), exact_text(axis.value()),
                     changed == changes.end() ? "the same" : exact_text(changed->second),
                     fmt::format("{} to {}", exact_text(axis.low()), exact_text(axis.high()))});
  }
  return table;
}

Chart search_chart(const Expectations& all, const lab::Tuning& tuning) {
  Chart chart = {"Each setting that was tried", "try", "runs that held", true};
  for (size_t i = 0; i < all.list.size(); ++i) {
    if (all.list[i].share == 0) continue;
    Series& series = chart.series.emplace_back(Series{all.list[i].name, "dots"});
    for (const lab::Trial& tried : tuning.tries) {
      series.x.push_back(static_cast<double>(series.x.size() + 1));
      series.y.push_back(tried.tally.share(i));
    }
  }
  chart.reference_lines = needed_shares(all);
  return chart;
}

void add_search(Page& page, const Expectations& all, const lab::Tuning& tuning) {
  page.section("The search");
  if (tuning.tries.size() > kMostListedTries) {
    page.chart(search_chart(all, tuning));
    return;
  }
  TextTable table = {{"", "setting"}};
  for (const Expectation& each : all.list) table[0].push_back(each.name);
  std::vector<Tone> tones;
  for (const auto& [changes, seeds, tally] : tuning.tries) {
    const bool is_met = tally.unmet(all).empty();
    tones.push_back(is_met ? Tone::Good : Tone::Bad);
    table.push_back(
        {is_met ? "ok" : "FAILED", changes.empty() ? "as it was" : setting_text(changes)});
    for (const lab::Score& score : tally.scores)
      table.back().push_back(fmt::format("{} of {}", score.held, tally.runs));
  }
  page.table(table, "<<" + std::string(all.list.size(), '>'), {tones});
}

}  // namespace

// Before and after are run on the same seeds, so that what differs is the params' doing.
std::string html_of(lab::Study& study, const lab::TuneResult& result) {
  const lab::Tuning& tuning = result.tuning;
  const lab::Trial& shown = result.last();
  std::vector<lab::NamedHistory> histories = {study.new_history("before")};
  const lab::Tally before = study.assess({}, shown.seeds, histories.front());
  if (!shown.changes.empty())
    study.assess(shown.changes, shown.seeds, histories.emplace_back(study.new_history("after")));

  Page page = study_page(study, "tune", tuning.confirmed ? Tone::Good : Tone::Bad,
                         tune_verdict(result), detail_text(study, result));
  if (!tuning.confirmed) page.paragraph(advice_text(study, tuning));
  page.section(tuning.confirmed ? "What to change" : "The nearest miss");
  page.table(changes_table(result.axes, shown.changes), "<>>>");
  if (tuning.confirmed) {
    page.paragraph(result.file.empty() ? "As a scenario:" : "The file that it wrote:");
    page.code(tuned_toml(study, result));
  }
  if (!shown.changes.empty()) {
    page.section("Before", kScoresNote);
    add_scores(page, study.expectations(), before, study.job_options().every);
    page.section("After", "On the same seeds.");
  } else {
    page.section("Expectations", kScoresNote);
  }
  add_scores_and_failures(page, study, shown.changes, shown.tally);
  add_histories(page, study.scenario(), histories, {},
                {.palette = histories.size() == 2 ? "mended" : "distinct"});
  add_search(page, study.expectations(), tuning);
  std::vector<std::string> changed;
  for (const auto& [name, value] : shown.changes) changed.push_back(name);
  return finish_page(study, page, changed);
}

std::string text_of(const lab::Study& study, const lab::TuneResult& result) {
  const lab::Trial& shown = result.last();
  const std::string ending = !result.tuning.confirmed ? advice_text(study, result.tuning) + "\n"
                             : result.file.empty()    ? ""
                                                      : fmt::format("Wrote {}.\n", result.file);
  return fmt::format("{}{}\n{}\n\n{}\n{}\n{}", heading_text(study, study.seeds()),
                     tune_verdict(result), detail_text(study, result),
                     table_text(changes_table(result.axes, shown.changes), "<>>>"),
                     scores_text(study, shown.changes, shown.tally), ending);
}

std::string json_of(const lab::Study& study, const lab::TuneResult& result) {
  const lab::Trial& shown = result.last();
  Json members = {{"found", result.tuning.confirmed},
                  {"params", setting_json(shown.changes)},
                  {"tries", result.tuning.tries.size()},
                  {"checks", result.tuning.checks.size()},
                  {"judged_on", seeds_json(shown.seeds)},
                  {"expectations", scores_json(study, shown.changes, shown.tally)}};
  members.update(incidents_json(shown.tally));
  return study_json(study, members);
}

std::string tuned_toml(const lab::Study& study, const lab::TuneResult& result) {
  const lab::Trial& check = result.last();
  const lab::BaseScenario& base = study.base();
  std::string text = fmt::format(
      "# Written by droves tune. It met every expectation on seeds that the search had not seen:\n"
      "#\n#   droves test THIS_FILE {}\n\nextends = {}\n\n[params]\n",
      test_flags(study, check),
      loader::write_inline({.type = loader::Value::Type::Text, .text = result.extends}));
  const std::vector<double>& before = base.params();
  for (size_t i = 0; i < before.size(); ++i) {
    const std::string& name = base.model().params[i].name;
    if (check.changes.contains(name))
      text += fmt::format("{} = {} # was {}\n", name, exact_text(check.changes.at(name)),
                          exact_text(before[i]));
    if (base.fixed().contains(name))
      text += fmt::format("{} = {} # from --set\n", name, exact_text(before[i]));
  }
  return text;
}

void write_tuned(const lab::Study& study, lab::TuneResult& result, OutputFile& out,
                 const std::string& name) {
  if (!result.tuning.confirmed) return;
  result.extends = name_from(out, study.base().file());
  result.file = name;
  out.write(kTunedFooter.on(tuned_toml(study, result)));
  out.commit();
}

}  // namespace droves::report
