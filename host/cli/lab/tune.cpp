// `droves tune` searches for settings that meet the expectations.
#include <memory>

#include "host/cli/lab/study.h"

namespace droves::cli {
namespace {

struct TuneOptions {
  StudyFlags study;
  std::string out;
  uint64_t tries = 200;
};

Exit tune_command(StudyCommand& command, const TuneOptions& options) {
  lab::Study& study = command.study();
  const std::vector<lab::Axis> axes = lab::tune_axes(study);
  OutputFile& out = command.files().open("--out", options.out, report::kTunedFooter.is_unedited());
  return with_journal(command, "tune", axes, [&] {
    lab::TuneResult result = lab::run_tune(study, axes, options.tries);
    report::write_tuned(study, result, out, options.out);
    command.write_report(result);
    command.print_result(result);
    return result.tuning.confirmed ? Exit::Done : Exit::DidNotHold;
  });
}

}  // namespace

void add_tune(CLI::App& program, Job& job) {
  Flags flags(program, "tune", "Find settings that meet the expectations",
              "  droves tune desert --vary food_per_day --vary founders --out oasis.toml");
  const auto options = std::make_shared<TuneOptions>();
  add_vary(flags, options->study, "PARAM[=LOW:HIGH]",
           "A param that may change (default: all that have a min and a max)");
  flags.required("--out", "FILE", "Write a scenario that extends this one with those settings",
                 [options](Text text) { options->out = text; });
  flags.whole("--tries", options->tries, 1, lab::kMostSettings, "About how many settings to try");
  add_search(flags, options->study);
  choose_study(flags, job, options->study,
               [options](StudyCommand& command) { return tune_command(command, *options); });
}

}  // namespace droves::cli
