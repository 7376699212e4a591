// `droves test` checks a scenario's expectations over many seeds.
#include <memory>

#include "host/cli/lab/study.h"

namespace droves::cli {
namespace {

constexpr uint64_t kTestSeeds = 100;

struct TestOptions {
  StudyFlags study;
  std::optional<std::string> junit;
};

Exit test_command(StudyCommand& command, const TestOptions& options) {
  command.study().require_expectations();
  OutputFile* junit = command.files().open_if("--junit", options.junit);
  const lab::TestResult result = lab::run_test(command.study());
  if (junit != nullptr) {
    junit->write(report::junit_xml(command.study(), result));
    junit->commit();
  }
  command.write_report(result);
  command.print_result(result);
  return result.passed ? Exit::Done : Exit::DidNotHold;
}

}  // namespace

void add_test(CLI::App& program, Job& job) {
  Flags flags(program, "test", "Check a scenario's expectations over many seeds",
              "  droves test natural_selection\n"
              "  droves test mine.toml --seeds 500 --junit results.xml --report test.html");
  const auto options = std::make_shared<TestOptions>();
  add_study(flags, options->study, kTestSeeds);
  flags.file("--junit", options->junit, "Write the result as JUnit XML");
  choose_study(flags, job, options->study,
               [options](StudyCommand& command) { return test_command(command, *options); });
}

}  // namespace droves::cli
