// The flags of the lab's commands.
#include "host/cli/flags.h"

#include <memory>

#include "host/cli/lab/commands.h"
#include "host/cli/values.h"
#include "model/limits.h"

namespace droves::cli {
namespace {

constexpr uint64_t kTestSeeds = 100;
constexpr uint64_t kSearchSeeds = 40;

void add_study(Flags& flags, StudyOptions& options, uint64_t seeds) {
  options.seeds = seeds;
  add_run_setup(flags, options.setup);
  flags.whole("--seeds", options.seeds, 1, lab::kMostRuns, "How many seeds, from --seed upward");
  flags.value("--every", "N", "Take a row every N ticks, in place of one a day",
              [&](Text text) { options.every = parse_whole(text, 1, limits::kTicks); });
  flags.value("--max-agents", "N", "A run that grows past this many agents has exploded",
              [&](Text text) { options.most_agents = parse_whole(text, 1, limits::kAgents); });
  add_backend(flags, options.setup.simulation);
  flags.value("--batch", "N", "The most worlds to step together. It never changes a result",
              [&](Text text) { options.batch = parse_whole(text, 1, limits::kWorlds); });
  flags.toggle("--json", options.json, "Print the result as one JSON object");
  add_report(flags, options.report);
}

void add_vary(Flags& flags, StudyOptions& options, Text form, Text help) {
  flags.repeated("--vary", form, help,
                 [&](Text text) { options.variations.push_back(parse_variation(text)); });
}

/// For the commands that judge expectations. The job keeps the options alive.
template <class Options>
void choose_judging(Flags& flags, Job& job, const std::shared_ptr<Options>& options,
                    Exit (*command)(const Options&)) {
  flags.choose(job, [flags, options, command] {
    options->study.fits_expectations = !flags.is_given("--days") && !flags.is_given("--ticks");
    return command(*options);
  });
}

void add_test(CLI::App& program, Job& job) {
  Flags flags(program, "test", "Check a scenario's expectations over many seeds",
              "  droves test natural_selection\n"
              "  droves test mine.toml --seeds 500 --junit results.xml --report test.html");
  const auto options = std::make_shared<TestOptions>();
  add_study(flags, options->study, kTestSeeds);
  flags.value("--junit", "FILE", "Write the result as JUnit XML",
              [options](Text text) { options->junit = text; });
  choose_judging(flags, job, options, test_command);
}

void add_sampling(Flags& flags, lab::Sampling& sampling, Text flag, lab::Sampling::Method method,
                  Text help) {
  flags.value(flag, "N", help, [&sampling, method](Text text) {
    if (sampling.method != lab::Sampling::Method::None)
      throw InputError({}, "give only one of --lhs and --sobol");
    sampling = {method, parse_whole(text, 1, lab::kMostSettings)};
  });
}

void add_sweep(CLI::App& program, Job& job) {
  Flags flags(program, "sweep", "Run many settings on the same seeds, with a row for each run",
              "  droves sweep desert --vary food_per_day=20:60:10 --vary founders=5,10,20 "
              "--seeds 20 --csv runs.csv\n"
              "  droves sweep desert --vary side=20:80 --vary mutation --sobol 256 --csv runs.csv");
  const auto options = std::make_shared<SweepOptions>();
  add_vary(flags, options->study, "PARAM=VALUES",
           "LOW:HIGH:STEP, a list A,B,C, or a range LOW:HIGH to sample");
  add_sampling(flags, options->sampling, "--lhs", lab::Sampling::Method::LatinHypercube,
               "Sample the ranges at N points of a Latin hypercube");
  add_sampling(flags, options->sampling, "--sobol", lab::Sampling::Method::Sobol,
               "Sample the ranges at the first N points of Sobol's sequence");
  flags.required("--csv", "FILE", "Write a row for each run",
                 [options](Text text) { options->csv = text; });
  flags.value("--series", "FILE", "Write every row of every run too, as CSV",
              [options](Text text) { options->series = text; });
  flags.toggle("--resume", options->study.resume, "Keep the runs that an earlier sweep finished");
  add_study(flags, options->study, 1);
  flags.choose(job, [options] { return sweep_command(*options); });
}

/// A search always resumes. It takes the flag so that a job script can give it to any study.
void allow_resume(Flags& flags, StudyOptions& options) {
  flags.toggle("--resume", options.resume,
               "Keep the runs that the same search finished earlier, as it always does");
}

void add_stress(CLI::App& program, Job& job) {
  Flags flags(program, "stress", "Find the nearest settings that break an expectation",
              "  droves stress natural_selection --vary food_per_day\n"
              "  droves stress mine.toml --report stress.html");
  const auto options = std::make_shared<StressOptions>();
  add_vary(flags, options->study, "PARAM[=LOW:HIGH]",
           "A param to search (default: all that have a min and a max)");
  allow_resume(flags, options->study);
  add_study(flags, options->study, kSearchSeeds);
  choose_judging(flags, job, options, stress_command);
}

void add_tune(CLI::App& program, Job& job) {
  Flags flags(program, "tune", "Find settings that meet the expectations",
              "  droves tune desert --vary food_per_day --vary founders --out oasis.toml");
  const auto options = std::make_shared<TuneOptions>();
  add_vary(flags, options->study, "PARAM[=LOW:HIGH]",
           "A param that may change (default: all that have a min and a max)");
  flags.required("--out", "FILE", "Write a scenario that extends this one with those settings",
                 [options](Text text) { options->out = text; });
  flags.whole("--tries", options->tries, 1, lab::kMostSettings, "About how many settings to try");
  allow_resume(flags, options->study);
  add_study(flags, options->study, kSearchSeeds);
  choose_judging(flags, job, options, tune_command);
}

}  // namespace

void add_lab_commands(CLI::App& program, Job& job) {
  add_test(program, job);
  add_sweep(program, job);
  add_stress(program, job);
  add_tune(program, job);
}

}  // namespace droves::cli
