// `droves stress` finds how far each param can move before an expectation fails.
#include <memory>

#include "host/cli/lab/study.h"

namespace droves::cli {
namespace {

Exit stress_command(StudyCommand& command) {
  const std::vector<lab::Axis> axes = lab::stress_axes(command.study());
  return with_journal(command, "stress", axes, [&] {
    const lab::StressResult result = lab::run_stress(command.study(), axes);
    command.write_report(result);
    command.print_result(result);
    return result.passed() ? Exit::Done : Exit::DidNotHold;
  });
}

}  // namespace

void add_stress(CLI::App& program, Job& job) {
  Flags flags(program, "stress", "Find the nearest settings that break an expectation",
              "  droves stress natural_selection --vary food_per_day\n"
              "  droves stress mine.toml --report stress.html");
  const auto options = std::make_shared<StudyFlags>();
  add_vary(flags, *options, "PARAM[=LOW:HIGH]",
           "A param to search (default: all that have a min and a max)");
  add_search(flags, *options);
  choose_study(flags, job, *options,
               [options](StudyCommand& command) { return stress_command(command); });
}

}  // namespace droves::cli
