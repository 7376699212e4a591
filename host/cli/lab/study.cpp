#include "host/cli/lab/study.h"

#include <fmt/format.h>

#include <map>
#include <memory>
#include <utility>

#include "host/cli/console.h"
#include "host/cli/values.h"
#include "host/format/text.h"
#include "host/lab/ranks.h"
#include "host/platform/terminal.h"
#include "host/save/codec.h"
#include "host/save/hash.h"
#include "model/limits.h"

namespace droves::cli {
namespace {

constexpr uint64_t kSearchSeeds = 40;

Exit run_study(const StudyFlags& options, const std::function<Exit(StudyCommand&)>& command) {
  const std::unique_ptr<lab::Communicator> communicator = lab::join_ranks();
  lab::Resources resources = {options.setup.simulation, options.batch};
  if (const size_t copies = lab::unjoined_copies(); copies > 1) {
    note(
        fmt::format("this is one of {} tasks, and each will do all of its runs. To share them "
                    "out, start it with Open MPI's mpirun",
                    copies));
  }
  catch_interrupts();
  std::optional<lab::Ranks> ranks;
  if (communicator) {
    resources = lab::share_of_machine(resources, *communicator);
    if (communicator->rank() != 0) {
      lab::serve(*communicator, resources);
      return Exit::Done;
    }
    ranks.emplace(*communicator);
  }
  try {
    StudyCommand study(options, resources, ranks ? &*ranks : nullptr);
    return command(study);
  } catch (const Interruption&) {
    note("interrupted before there was an answer");
    return Exit::Interrupted;
  }
}

}  // namespace

StudyCommand::StudyCommand(const StudyFlags& flags, const lab::Resources& resources,
                           lab::Ranks* ranks)
    : json_(flags.json),
      machines_(ranks != nullptr ? " and " + counted(ranks->count(), "rank") : ""),
      study_(flags.study, resources, observer(), ranks) {
  files_.reserve_stdout_for_json(json_);
  files_.protect_inputs(flags.study.scenario, study_.scenario());
  report_ = files_.open_if("--report", flags.report);
}

lab::StudyObserver StudyCommand::observer() {
  const auto on_warnings = [this](std::span<const Diagnostic> warnings) {
    if (progress_) progress_->clear();
    warn(warnings);
  };
  const auto on_start = [this](const lab::BatchWorkers& workers) {
    if (!workers.backend_reason().empty())
      note(fmt::format("using {}: {}", name_of(workers.backend()), workers.backend_reason()));
    machines_ = fmt::format(" on {} with {}{}", name_of(workers.backend()),
                            counted(workers.batch_limits().batches, "thread"), machines_);
  };
  const auto on_progress = [this](double share) {
    if (interrupted()) throw Interruption{};
    // A search has many rounds, and each gets a bar and a clock of its own.
    if (share == 1) {
      ++rounds_;
      progress_.reset();
      return;
    }
    if (!progress_) progress_.emplace();
    progress_->show(share, [&] {
      return fmt::format("{}{} done", rounds_ == 0 ? "" : fmt::format("round {}, ", rounds_ + 1),
                         counted(study_.lab().runs(), "run"));
    });
  };
  return {on_warnings, on_progress, on_start};
}

lab::Identity StudyCommand::identity() const {
  const lab::JobOptions& runs = study_.job_options();
  const Overrides& fixed = study_.base().fixed();
  const std::map<std::string, float> rounded(fixed.begin(), fixed.end());
  return {{"the scenario", hash_text(hash_bytes(study_.base().bytes()))},
          {"--set", to_bytes(rounded) + to_bytes(fixed)},
          {"--seed", to_bytes(study_.seeds().first)},
          {"the runs' length", to_bytes(std::pair(runs.length.amount, runs.length.unit))},
          {"--every", to_bytes(runs.every)},
          {"--max-agents", to_bytes(runs.most_agents)}};
}

void StudyCommand::conclude(const std::string& text) {
  progress_.reset();
  (files_.use_standard_output() ? print_aside : print)(text);
  const uint64_t runs = study_.lab().runs();
  if (runs == 0) return;
  note(fmt::format("{} in {}{}", counted(runs, "run"), duration_text(stopwatch_.seconds()),
                   machines_));
}

void add_study(Flags& flags, StudyFlags& options, uint64_t seeds) {
  options.study.seeds = seeds;
  add_run_setup(flags, options.setup);
  flags.whole("--seeds", options.study.seeds, 1, lab::kMostRuns,
              "How many seeds, from --seed upward");
  flags.whole("--every", options.study.every, 1, limits::kTicks,
              "Take a row every N ticks, in place of one a day");
  flags.value(
      "--max-agents", "N", "A run that grows past this many agents has exploded",
      [&](Text text) { options.study.most_agents = parse_whole(text, 1, limits::kAgents); });
  add_backend(flags, options.setup.simulation);
  flags.whole("--batch", options.batch, 1, limits::kWorlds,
              "The most worlds to step together. It never changes a result");
  flags.toggle("--json", options.json, "Print the result as one JSON object");
  add_report(flags, options.report);
}

void add_vary(Flags& flags, StudyFlags& options, Text form, Text help) {
  flags.repeated("--vary", form, help,
                 [&](Text text) { options.study.variations.push_back(parse_variation(text)); });
}

void add_search(Flags& flags, StudyFlags& options) {
  // A search always resumes. It takes the flag so that a job script can give it to any study.
  flags.toggle("--resume", options.resume,
               "Keep the runs that the same search finished earlier, as it always does");
  add_study(flags, options, kSearchSeeds);
}

void choose_study(Flags& flags, Job& job, StudyFlags& options,
                  const std::function<Exit(StudyCommand&)>& command, std::optional<Length> usual) {
  flags.choose(job, [flags, &options, command, usual] {
    lab::StudyOptions& study = options.study;
    study.scenario = options.setup.scenario;
    study.overrides = options.setup.overrides;
    study.first_seed = options.setup.seed;
    study.length = usual;
    if (flags.is_given("--days") || flags.is_given("--ticks")) study.length = options.setup.length;
    study.keeps_histories = options.report.has_value();
    return run_study(options, command);
  });
}

}  // namespace droves::cli
