// The results of `test`, `sweep`, `stress` and `tune`: as text, as a line of JSON and as HTML.
#pragma once

#include <string>

#include "host/lab/study.h"
#include "host/lab/sweep_summary.h"
#include "host/report/output_set.h"

namespace droves::report {

// `html_of` needs a study that keeps histories. For a search it makes more runs, for the charts.

std::string text_of(const lab::Study& study, const lab::TestResult& result);
std::string json_of(const lab::Study& study, const lab::TestResult& result);
std::string html_of(const lab::Study& study, const lab::TestResult& result);
std::string junit_xml(const lab::Study& study, const lab::TestResult& result);

std::string text_of(const lab::Study& study, const lab::SweepSummary& summary);
std::string json_of(const lab::Study& study, const lab::SweepSummary& summary);
std::string html_of(const lab::Study& study, const lab::SweepSummary& summary);

std::string text_of(const lab::Study& study, const lab::StressResult& result);
std::string json_of(const lab::Study& study, const lab::StressResult& result);
std::string html_of(lab::Study& study, const lab::StressResult& result);

std::string text_of(const lab::Study& study, const lab::TuneResult& result);
std::string json_of(const lab::Study& study, const lab::TuneResult& result);
std::string html_of(lab::Study& study, const lab::TuneResult& result);
/// A scenario that extends the study's with the settings that were found.
std::string tuned_toml(const lab::Study& study, const lab::TuneResult& result);
/// Writes that to `out`, which the user knows as `name`, unless no settings were found.
void write_tuned(const lab::Study& study, lab::TuneResult& result, OutputFile& out,
                 const std::string& name);

}  // namespace droves::report
