// The flags of `droves compare`, and its comparison of two settings. Given one setting, it compares
// back ends instead: see host/cli/compare.cpp.
#include <fmt/format.h>

#include <memory>
#include <set>
#include <utility>

#include "host/cli/console.h"
#include "host/cli/lab/study.h"
#include "host/cli/values.h"
#include "host/format/text.h"
#include "host/platform/terminal.h"
#include "host/report/ab_test.h"

namespace droves::cli {
namespace {

constexpr uint64_t kComparedSeeds = 40;

struct CompareFlags {
  StudyFlags study;
  std::string other;  ///< Empty if both sides have the first scenario.
  lab::AbOptions test;
  std::vector<BackendRequest> backends;
};

lab::StudyOptions options_of_side(const CompareFlags& flags, size_t side) {
  const RunSetup& setup = flags.study.setup;
  lab::StudyOptions options = flags.study.study;
  options.scenario = side == 1 && !flags.other.empty() ? flags.other : setup.scenario;
  options.overrides = setup.overrides;
  options.first_seed = setup.seed;
  options.length = setup.length;
  for (const lab::Variation& variation : std::exchange(options.variations, {})) {
    if (variation.list.size() != 2) {
      throw InputError({},
                       fmt::format("--vary: give a value for each side, as in {}=1,2. For more, "
                                   "use `droves sweep`",
                                   variation.param));
    }
    if (!options.overrides.emplace(variation.param, variation.list[side]).second)
      throw InputError({}, fmt::format("--vary: '{}' is already given a value", variation.param));
  }
  return options;
}

/// Shows one bar for each side, and only once the warnings that both have.
class SideObserver {
 public:
  lab::StudyObserver of(std::string_view side) {
    const auto on_warnings = [this](std::span<const Diagnostic> warnings) {
      for (const Diagnostic& warning : warnings) {
        if (!shown_.insert(describe(warning)).second) continue;
        if (progress_) progress_->clear();
        warn({&warning, 1});
      }
    };
    const auto on_progress = [this, side](double share) {
      if (interrupted()) throw Interruption{};
      if (share == 1) return progress_.reset();
      if (!progress_) progress_.emplace();
      progress_->show(share, [&] { return fmt::format("side {}", side); });
    };
    const auto on_start = [side](const lab::BatchWorkers& workers) {
      if (workers.backend_reason().empty()) return;
      note(fmt::format("using {} for {}: {}", name_of(workers.backend()), side,
                       workers.backend_reason()));
    };
    return {on_warnings, on_progress, on_start};
  }

 private:
  std::optional<Progress> progress_;
  std::set<std::string> shown_;
};

Exit compare_settings(const CompareFlags& flags) {
  if (flags.study.study.seeds < lab::kFewestPairs)
    throw InputError({}, fmt::format("--seeds: a comparison needs at least {}", lab::kFewestPairs));
  const lab::Resources resources = {flags.study.setup.simulation, flags.study.batch};
  SideObserver observer;
  lab::Study a(options_of_side(flags, 0), resources, observer.of("A"));
  lab::StudyOptions second = options_of_side(flags, 1);
  second.first_seed = a.seeds().first;
  lab::Study b(std::move(second), resources, observer.of("B"));

  report::OutputSet files;
  files.reserve_stdout_for_json(flags.study.json);
  for (const lab::Study* side : {&a, &b})
    files.protect_inputs(side->options().scenario, side->scenario());
  OutputFile* page = files.open_if("--report", flags.study.report);

  catch_interrupts();
  const lab::AbResult result = lab::run_ab_test(a, b, flags.test);
  if (page != nullptr) {
    page->write(report::html_of(result));
    page->commit();
  }
  (files.use_standard_output() ? print_aside : print)(flags.study.json ? report::json_of(result)
                                                                       : report::text_of(result));
  return result.passed() ? Exit::Done : Exit::DidNotHold;
}

Exit compare_either(const Flags& given, const CompareFlags& flags) {
  if (flags.other.empty() && flags.study.study.variations.empty()) {
    for (const char* flag : {"--seeds", "--tolerance", "--only", "--average", "--every",
                             "--max-agents", "--backend", "--batch"}) {
      if (!given.is_given(flag)) continue;
      throw InputError({},
                       fmt::format("{} is for comparing two settings: give a second scenario, or "
                                   "--vary PARAM=A,B. To compare back ends, list them in "
                                   "--backends",
                                   flag));
    }
    return compare_command(
        {flags.study.setup, flags.backends, flags.study.json, flags.study.report});
  }
  if (given.is_given("--backends"))
    throw InputError({}, "--backends is for one setting. Two settings run on one --backend");
  try {
    return compare_settings(flags);
  } catch (const Interruption&) {
    note("interrupted before there was an answer");
    return Exit::Interrupted;
  }
}

}  // namespace

void add_compare(CLI::App& program, Job& job) {
  Flags flags(program, "compare", "Compare two settings over many seeds, or back ends bit for bit",
              "  droves compare desert --vary food_per_day=40,30 --days 30\n"
              "  droves compare full.toml coarse.toml --seeds 40 --tolerance 10%\n"
              "  droves compare natural_selection --days 10\n"
              "  droves compare bench --set n=20000 --ticks 20 --backends cpu:1,cpu:4");
  const auto options = std::make_shared<CompareFlags>();
  add_study(flags, options->study, kComparedSeeds);
  flags.optional_positional("OTHER", options->other, "The scenario of side B, if it has its own");
  add_vary(flags, options->study, "PARAM=A,B", "Give a param one value on each side");
  flags.value("--tolerance", "PERCENT",
              "Exit with 1 if a mean changes by more than this, as in 10%",
              [options](Text text) { options->test.tolerance = parse_tolerance(text); });
  flags.value("--only", "MEASURE,...", "Compare only these kinds and metrics",
              [options](Text text) { options->test.only = parse_names(text); });
  flags.toggle("--average", options->test.averages,
               "Compare the mean of each run's rows, in place of its last");
  add_backends(flags, options->backends);
  flags.choose(job, [flags, options] { return compare_either(flags, *options); });
}

}  // namespace droves::cli
