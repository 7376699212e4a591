// Reports the result of a test.
#include <fmt/format.h>

#include <algorithm>

#include "host/format/json.h"
#include "host/format/text.h"
#include "host/report/figures.h"
#include "host/report/studies.h"
#include "host/report/verdicts.h"

namespace droves::report {
namespace {

std::string test_verdict(const Expectations& all, const lab::Tally& tally) {
  const std::vector<size_t> unmet = tally.unmet(all);
  if (unmet.empty()) return "Every expectation holds.";
  if (unmet.size() > 1) return unmet_text(all, tally) + ".";
  return fmt::format("{}: it holds on {} of the seeds, and needs {:.6g}%.", unmet_text(all, tally),
                     percent_text(tally.share(unmet.front())),
                     100.0 * all.list[unmet.front()].share);
}

std::string junit_case(const lab::Study& study, const lab::Tally& tally, size_t index,
                       const std::vector<std::string>& row, double seconds) {
  const Expectations& all = study.expectations();
  const Expectation& expectation = all.list[index];
  const std::string score = markup_text(
      fmt::format("{}:{}: {}, looked at {}: held on {} seeds, 95% interval {}; needs {}",
                  expectation.location.file, expectation.location.line, row[2], row[3], row[4],
                  row[5], row[6]));
  const std::optional<FirstFailure> failure = first_failure_of(study, {}, tally, index);
  std::string rows_kept = failure ? markup_text(failure->text + "\n" + failure->replay) : "";
  for (const std::string& note : incident_notes(tally)) rows_kept += "\n" + markup_text(note);
  std::string inside = fmt::format("<system-out>{}\n{}</system-out>", score, rows_kept);
  if (expectation.share == 0) inside = "<skipped/>";
  if (!tally.meets(all, index))
    inside = fmt::format("<failure message=\"{}\">{}</failure>", score, rows_kept);
  return fmt::format(
      "    <testcase classname=\"{}\" name=\"{}\" time=\"{:.3f}\">\n      {}\n"
      "    </testcase>\n",
      markup_text(all.model->name), expectation.name, seconds, inside);
}

}  // namespace

// The expectations are judged on the same runs, so each is given an equal share of the time.
std::string junit_xml(const lab::Study& study, const lab::TestResult& result) {
  const lab::Tally& tally = result.tally;
  const double seconds = result.seconds;
  const Expectations& all = study.expectations();
  const TextTable scores = scores_table(all, tally, study.job_options().every);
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

std::string text_of(const lab::Study& study, const lab::TestResult& result) {
  return fmt::format("{}{}\n\n{}", heading_text(study, study.seeds()),
                     test_verdict(study.expectations(), result.tally),
                     scores_text(study, {}, result.tally));
}

std::string json_of(const lab::Study& study, const lab::TestResult& result) {
  Json members = {{"passed", result.passed}};
  members.update(incidents_json(result.tally));
  members["expectations"] = scores_json(study, {}, result.tally);
  return study_json(study, members);
}

std::string html_of(const lab::Study& study, const lab::TestResult& result) {
  Page page = study_page(study, "test", result.passed ? Tone::Good : Tone::Bad,
                         test_verdict(study.expectations(), result.tally));
  page.section("Expectations", kScoresNote);
  add_scores_and_failures(page, study, {}, result.tally);
  add_histories(page, study.scenario(), {&result.runs, 1}, study.params());
  return finish_page(study, page);
}

}  // namespace droves::report
