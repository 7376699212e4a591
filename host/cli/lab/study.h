// What the commands `test`, `sweep`, `stress`, `tune` and `compare` share: their flags, the
// progress bar, the output files and the printing of a result. docs/lab.md describes them.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "host/cli/flags.h"
#include "host/cli/progress.h"
#include "host/lab/journal.h"
#include "host/report/output_set.h"
#include "host/report/studies.h"

namespace droves::cli {

/// Thrown out of the lab by Ctrl-C, SIGTERM or SIGHUP.
struct Interruption {};

struct StudyFlags {
  RunSetup setup;
  lab::StudyOptions study;  ///< Less what `setup` holds.
  std::optional<uint64_t> batch;
  bool resume = false;
  bool json = false;
  std::optional<std::string> report;
};

class StudyCommand {
 public:
  StudyCommand(const StudyFlags& flags, const lab::Resources& resources, lab::Ranks* ranks);

  lab::Study& study() { return study_; }
  report::OutputSet& files() { return files_; }
  /// What decides the outcome of a run, apart from its setting.
  lab::Identity identity() const;
  void end_progress() { progress_.reset(); }

  /// Only if `--report` was given.
  void write_report(const auto& result) {
    if (report_ == nullptr) return;
    report_->write(report::html_of(study_, result));
    report_->commit();
  }
  void print_result(const auto& result) {
    conclude(json_ ? report::json_of(study_, result) : report::text_of(study_, result));
  }

 private:
  lab::StudyObserver observer();
  void conclude(const std::string& text);

  bool json_;
  std::optional<Progress> progress_;
  uint64_t rounds_ = 0;  ///< That have ended.
  std::string machines_;
  lab::Study study_;
  Stopwatch stopwatch_;
  report::OutputSet files_;
  OutputFile* report_ = nullptr;
};

/// `seeds` is the default.
void add_study(Flags& flags, StudyFlags& options, uint64_t seeds);
void add_vary(Flags& flags, StudyFlags& options, Text form, Text help);
/// For `stress` and `tune`: `add_study`, and `--resume`.
void add_search(Flags& flags, StudyFlags& options);
/// If this is the command that is given, `job` is set to run it, and `command` must keep `options`
/// alive. Without `--days` or `--ticks`, runs are `usual` long, or as long as the expectations
/// need. Under mpirun only the first rank carries out `command`, and the others work for it.
void choose_study(Flags& flags, Job& job, StudyFlags& options,
                  const std::function<Exit(StudyCommand&)>& command,
                  std::optional<Length> usual = {});

/// Carries out `search` with its runs kept in a journal in the current folder, which is named for
/// all that decides them. A search depends on nothing but its runs, so doing it again from the
/// journal gives the same result. The journal is removed unless there is more to do.
Exit with_journal(StudyCommand& command, std::string_view name, std::span<const lab::Axis> axes,
                  const std::function<Exit()>& search);

}  // namespace droves::cli
