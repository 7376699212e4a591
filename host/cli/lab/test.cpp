// `droves test`.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "host/cli/lab/study.h"
#include "host/cli/lab/verdicts.h"
#include "host/format/json.h"

namespace droves::cli {
namespace {

std::string verdict_text(const Expectations& all, const lab::Tally& tally) {
  const std::vector<size_t> unmet = tally.unmet(all);
  if (unmet.empty()) return "Every expectation holds.";
  if (unmet.size() > 1) return unmet_text(all, tally) + ".";
  return fmt::format("{}: it holds on {} of the seeds, and needs {:.6g}%.", unmet_text(all, tally),
                     percent_text(tally.share(unmet.front())),
                     100.0 * all.list[unmet.front()].share);
}

std::string junit_case(const Study& study, const lab::Tally& tally, size_t index,
                       const std::vector<std::string>& row, double seconds) {
  const Expectations& all = study.expectations();
  const Expectation& expectation = all.list[index];
  const std::string score = markup_text(
      fmt::format("{}:{}: {}, looked at {}: held on {} seeds, 95% interval {}; needs {}",
                  expectation.location.file, expectation.location.line, row[2], row[3], row[4],
                  row[5], row[6]));
  const std::optional<Lapse> lapse = lapse_of(study, {}, tally, index);
  std::string detail = lapse ? markup_text(lapse->text + "\n" + lapse->replay) : "";
  for (const std::string& note : incident_notes(tally)) detail += "\n" + markup_text(note);
  std::string inside = fmt::format("<system-out>{}\n{}</system-out>", score, detail);
  if (expectation.share == 0) inside = "<skipped/>";
  if (!tally.meets(all, index))
    inside = fmt::format("<failure message=\"{}\">{}</failure>", score, detail);
  return fmt::format(
      "    <testcase classname=\"{}\" name=\"{}\" time=\"{:.3f}\">\n      {}\n"
      "    </testcase>\n",
      markup_text(all.model->name), expectation.name, seconds, inside);
}

/// The expectations are judged on the same runs, so each is given an equal share of the time.
std::string junit_xml(const Study& study, const lab::Tally& tally, double seconds) {
  const Expectations& all = study.expectations();
  const TextTable scores = scores_table(all, tally, study.terms().every);
  std::string cases;
  for (size_t i = 0; i < all.list.size(); ++i)
    cases +=
        junit_case(study, tally, i, scores[i + 1], seconds / static_cast<double>(all.list.size()));
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite name=\"{}\" "
      "tests=\"{}\" failures=\"{}\" errors=\"0\" skipped=\"{}\" time=\"{:.3f}\">\n{}  "
      "</testsuite>\n</testsuites>\n",
      markup_text(all.model->name), all.list.size(), tally.unmet(all).size(),
      std::ranges::count(all.list, 0.0F, &Expectation::share), seconds, cases);
}

Exit test(Study& study, const TestOptions& options) {
  study.require_expectations();
  OutputFile* junit = options.junit ? &study.files().open("--junit", *options.junit) : nullptr;
  Trace trace = study.trace("");
  const Stopwatch stopwatch;
  const lab::Tally tally = study.assess({}, study.seeds(), trace);
  const bool passed = tally.unmet(study.expectations()).empty();
  const std::string verdict = verdict_text(study.expectations(), tally);

  if (junit != nullptr) {
    junit->write(junit_xml(study, tally, stopwatch.seconds()));
    junit->commit();
  }
  if (study.wants_report()) {
    Page page = study.page("test", passed ? Tone::Good : Tone::Bad, verdict);
    page.section("Expectations", kScoresNote);
    add_scores_and_lapses(page, study, {}, tally);
    add_histories(page, study.scenario(), {&trace, 1}, study.params());
    study.write_report(std::move(page));
  }
  Json members = {{"passed", passed}};
  members.update(incidents_json(tally));
  members["expectations"] = scores_json(study, {}, tally);
  study.conclude(
      fmt::format("{}: {}\n{}\n\n{}", study.base().model().name, study.extent_text(study.seeds()),
                  verdict, scores_text(study, {}, tally)),
      members);
  return passed ? Exit::Done : Exit::DidNotHold;
}

}  // namespace

Exit test_command(const TestOptions& options) {
  return conduct(options.study, [&](Study& study) { return test(study, options); });
}

}  // namespace droves::cli
