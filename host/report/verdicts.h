// The words, JSON and parts of pages that the reports of all studies share, above all on how
// expectations fared.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "host/format/json_fwd.h"
#include "host/format/text.h"
#include "host/lab/study.h"
#include "host/report/page.h"

namespace droves::report {

/// To one decimal, and never 0% or 100% unless it is exactly that.
std::string percent_text(double share);
/// "a", "a and b", "a, b and c".
std::string listed(std::span<const std::string> words);
/// "day" or "tick".
std::string unit_text(Length length);
/// "seed 3" or "seeds 1 to 40".
std::string seeds_text(lab::Seeds seeds);
/// "side = 40, founders = 12".
std::string setting_text(const Overrides& setting);
Json seeds_json(lab::Seeds seeds);
Json setting_json(const Overrides& setting);

/// "always blob > 0, from day 3".
std::string test_text(const Expectations& all, size_t expectation);
/// When an expectation looks at a run: "each dusk", "every tick" or "every 5 ticks". `every` is the
/// ticks between rows, if they do not come daily.
std::string looks_text(const Expectation& expectation, std::optional<uint64_t> every);
/// The same for all of them, in sentences.
std::string looks_note(const lab::Study& study);
/// "on day 3, blob = 0".
std::string failure_text(const Expectations& all, size_t expectation,
                         const lab::Score::Failure& failure);
/// In quotes, since names such as `survives` read as part of a sentence.
std::string quoted_name(const Expectations& all, size_t expectation);
/// "'a' fails", or "'a' and 'b' fail".
std::string unmet_text(const Expectations& all, const lab::Tally& tally);

TextTable scores_table(const Expectations& all, const lab::Tally& tally,
                       std::optional<uint64_t> every);

/// For each kind of incident that the runs had, how many had it and which was first.
std::vector<std::string> incident_notes(const lab::Tally& tally);
/// The counts of explosions and of each kind of incident.
Json incidents_json(const lab::Tally& tally);

/// An expectation that failed on some seed, and how to see it.
struct FirstFailure {
  std::string text;
  std::string replay;
};
/// Empty if it held on every seed.
std::optional<FirstFailure> first_failure_of(const lab::Study& study, const Overrides& setting,
                                             const lab::Tally& tally, size_t expectation);

/// The table of scores, what is too close to call, and each first failure.
std::string scores_text(const lab::Study& study, const Overrides& setting, const lab::Tally& tally);
void add_scores_and_failures(Page& page, const lab::Study& study, const Overrides& setting,
                             const lab::Tally& tally);
Json scores_json(const lab::Study& study, const Overrides& setting, const lab::Tally& tally);

/// The first line of a study's text: its scenario, the length of its runs and their seeds.
std::string heading_text(const lab::Study& study, lab::Seeds seeds);
/// One line, with the members that every study has before these.
std::string study_json(const lab::Study& study, const Json& members);
Page study_page(const lab::Study& study, std::string_view command, Tone tone,
                std::string_view verdict, std::string_view rows_kept = {});
/// Ends the page with the params, of which those in `varied` had many values, and gives its HTML.
std::string finish_page(const lab::Study& study, Page& page,
                        std::span<const std::string> varied = {});

}  // namespace droves::report
