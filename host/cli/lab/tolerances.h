// What `stress` found, in words and as JSON.
#pragma once

#include <string>
#include <vector>

#include "host/cli/lab/study.h"
#include "host/lab/stress.h"

namespace droves::cli {

inline constexpr std::string_view kRankingAlignment = "<>>><<";

std::string stress_verdict(const Study& study, const lab::Stress& found);
TextTable ranking_table(const Study& study, const lab::Stress& found);
/// Paragraphs on what the table rests on: the seeds, how finely it was probed, and combinations.
std::vector<std::string> evidence_notes(const Study& study, const lab::Stress& found);
/// "The nearest break: side = 40".
std::string nearest_text(const lab::Probe& nearest);

/// The members `ranking`, `combinations` and `nearest`.
Json stress_json(const Study& study, const lab::Stress& found);

}  // namespace droves::cli
