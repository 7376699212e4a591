// `droves tune`.
#include "host/lab/tune.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "host/cli/lab/search_journal.h"
#include "host/cli/lab/study.h"
#include "host/cli/lab/verdicts.h"
#include "host/cli/outputs.h"
#include "host/format/json.h"
#include "host/format/text.h"
#include "host/scenario/text/document.h"

namespace droves::cli {
namespace {

/// More tries than this are a chart, not a table.
constexpr size_t kMostListedTries = 12;
constexpr Seal kTunedSeal = {"tune"};

std::string tuned_toml(const Study& study, const lab::Try& check, const OutputFile& out) {
  const lab::BaseScenario& base = study.base();
  std::string text = fmt::format(
      "# Written by droves tune. It met every expectation on seeds that the search had not seen:\n"
      "#\n#   droves test THIS_FILE {}\n\nextends = {}\n\n[params]\n",
      study.test_flags(check.changes, check.seeds),
      loader::write_inline(
          {.type = loader::Value::Type::Text, .text = name_from(out, base.file())}));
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

/// What there is to show: the last check, or else the nearest miss.
const lab::Try& final_try(const lab::Tuning& tuning) {
  return tuning.checks.empty() ? tuning.best : tuning.checks.back();
}

std::string verdict_text(const lab::Tuning& tuning) {
  const Overrides& changes = final_try(tuning).changes;
  if (!tuning.confirmed) return "No setting was found that meets every expectation.";
  if (changes.empty()) return "It meets every expectation as it is.";
  return fmt::format("It meets every expectation with {}.", setting_text(changes));
}

std::string detail_text(const Study& study, const lab::Tuning& tuning) {
  const lab::Try& shown = final_try(tuning);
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

std::string advice_text(const Study& study, const lab::Tuning& tuning) {
  std::string text =
      "Nothing was written. More --tries, more params or wider ranges may yet find one.";
  const auto exploded = static_cast<uint64_t>(std::ranges::count_if(
      tuning.tries, [](const lab::Try& each) { return each.tally.exploded != 0; }));
  if (exploded == 0) return text;
  return fmt::format(
      "{} At {}, runs passed {} agents or the memory budget, and were ended: --max-agents and "
      "--memory allow more.",
      text, counted(exploded, "setting"),
      study.terms().most_agents.value_or(lab::kUsualMostAgents));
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
    for (const lab::Try& tried : tuning.tries) {
      series.x.push_back(static_cast<double>(series.x.size() + 1));
      series.y.push_back(tried.tally.share(i));
    }
  }
  chart.guides = needed_shares(all);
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

// Before and after are run on the same seeds, so that what differs is the params' doing.
void write_report(Study& study, std::span<const lab::Axis> axes, const lab::Tuning& tuning,
                  const std::string& toml) {
  const lab::Try& shown = final_try(tuning);
  std::vector<Trace> traces = {study.trace("before")};
  const lab::Tally before = study.assess({}, shown.seeds, traces.front());
  if (!shown.changes.empty())
    study.assess(shown.changes, shown.seeds, traces.emplace_back(study.trace("after")));

  Page page = study.page("tune", tuning.confirmed ? Tone::Good : Tone::Bad, verdict_text(tuning),
                         detail_text(study, tuning));
  if (!tuning.confirmed) page.paragraph(advice_text(study, tuning));
  page.section(tuning.confirmed ? "What to change" : "The nearest miss");
  page.table(changes_table(axes, shown.changes), "<>>>");
  if (tuning.confirmed) {
    page.paragraph("The file that it wrote:");
    page.code(toml);
  }
  if (!shown.changes.empty()) {
    page.section("Before", kScoresNote);
    add_scores(page, study.expectations(), before, study.terms().every);
    page.section("After", "On the same seeds.");
  } else {
    page.section("Expectations", kScoresNote);
  }
  add_scores_and_lapses(page, study, shown.changes, shown.tally);
  add_histories(page, study.scenario(), traces, {},
                {.palette = traces.size() == 2 ? "mended" : "distinct"});
  add_search(page, study.expectations(), tuning);
  std::vector<std::string> changed;
  for (const auto& [name, value] : shown.changes) changed.push_back(name);
  study.write_report(std::move(page), changed);
}

Exit search_for_setting(Study& study, const TuneOptions& options, std::span<const lab::Axis> axes,
                        OutputFile& out) {
  const lab::Tally baseline = lab::assess(study.lab(), Overrides{}, study.seeds(), study.terms());
  study.limit_agents(baseline);
  const lab::Tuning tuning =
      lab::tune(study.lab(), axes, study.seeds(), study.terms(), baseline, options.tries);
  const lab::Try& shown = final_try(tuning);
  const std::string toml = tuned_toml(study, shown, out);
  if (tuning.confirmed) {
    out.write(kTunedSeal.on(toml));
    out.commit();
  }
  if (study.wants_report()) write_report(study, axes, tuning, toml);

  const std::string ending =
      tuning.confirmed ? fmt::format("Wrote {}.", options.out) : advice_text(study, tuning);
  Json members = {{"found", tuning.confirmed},
                  {"params", setting_json(shown.changes)},
                  {"tries", tuning.tries.size()},
                  {"checks", tuning.checks.size()},
                  {"judged_on", seeds_json(shown.seeds)},
                  {"expectations", scores_json(study, shown.changes, shown.tally)}};
  members.update(incidents_json(shown.tally));
  study.conclude(fmt::format("{}: {}\n{}\n{}\n\n{}\n{}\n{}\n", study.base().model().name,
                             study.extent_text(study.seeds()), verdict_text(tuning),
                             detail_text(study, tuning),
                             table_text(changes_table(axes, shown.changes), "<>>>"),
                             scores_text(study, shown.changes, shown.tally), ending),
                 members);
  return tuning.confirmed ? Exit::Done : Exit::DidNotHold;
}

Exit tune(Study& study, const TuneOptions& options) {
  study.require_expectations();
  if (study.base().initial().saved) {
    throw InputError({study.base().file()},
                     "tune writes a file that extends a scenario, and this is a snapshot");
  }
  const std::vector<lab::Axis> axes = lab::search_axes(study.base(), options.study.variations);
  lab::require_seeds({study.seeds().first, lab::seeds_for_tuning(study.seeds().count)});
  OutputFile& out =
      study.files().open("--out", options.out, std::bind_front(&Seal::is_intact, kTunedSeal));
  return with_journal(study, "tune", axes,
                      [&] { return search_for_setting(study, options, axes, out); });
}

}  // namespace

Exit tune_command(const TuneOptions& options) {
  return conduct(options.study, [&](Study& study) { return tune(study, options); });
}

}  // namespace droves::cli
